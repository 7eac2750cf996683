/* Writes the traces of many ranks as one, on one clock. */
#ifndef RTL_REWRITE_MERGE_H
#define RTL_REWRITE_MERGE_H

#include "export/export.h"
#include "inputs/ranks.h"
#include "model/table.h"

/* Each goes further than the one before. */
enum rtl_alignment { RTL_ALIGN_NOT, RTL_ALIGN_BY_DATE, RTL_ALIGN_BY_COLLECTIVES };

struct rtl_merge_options {
    const struct rtl_exporter *exporter;
    const char *path;
    enum rtl_alignment alignment;
    bool keeps_frames; /* Python's */
};

/* For ranks that have been read. Adds the sheet `offsets` and any remarks to the caller's book. */
bool rtl_merge(struct rtl_rank_traces *ranks, const struct rtl_merge_options *options,
               struct rtl_book *book, struct rtl_error *err);

#endif
