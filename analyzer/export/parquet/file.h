/* One of a dataset's tables as a Parquet file. */
#ifndef RTL_EXPORT_PARQUET_FILE_H
#define RTL_EXPORT_PARQUET_FILE_H

#include "analysis/dataset/dataset.h"
#include "io/output.h"

bool parquet_write_table(struct rtl_dataset *dataset, const struct rtl_strtab *strings,
                         enum rtl_relation relation, struct rtl_output *out, struct rtl_error *err);

#endif
