/* One column of one row group, as Parquet's pages. The numbers are those of parquet.thrift. */
#ifndef RTL_EXPORT_PARQUET_CHUNK_H
#define RTL_EXPORT_PARQUET_CHUNK_H

#include "export/parquet/thrift.h"
#include "model/table.h"

enum parquet_type { PARQUET_INT64 = 2, PARQUET_DOUBLE = 5, PARQUET_BYTE_ARRAY };

struct chunk {
    /* The caller sets these, and the values as analysis/dataset/dataset.h gives them. */
    const struct rtl_column *column;
    const struct rtl_strtab *strings;
    int64_t *values;
    size_t count;

    struct bytes pages, least, most;
    size_t nulls, unpacked_size, dictionary_size;
    int encoding;
};

enum parquet_type parquet_type_of(const struct rtl_column *column);

/* Fills the pages, and spoils the values. A lack of memory is noted in `pages`. */
void chunk_encode(struct chunk *chunk);
/* Adds its ColumnChunk, for pages that begin at `offset` in the file. */
void chunk_describe(const struct chunk *chunk, int64_t offset, struct bytes *footer);
void chunk_free(struct chunk *chunk);

#endif
