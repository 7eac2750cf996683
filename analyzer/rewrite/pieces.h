/* A loaded trace whose events are assigned to numbered parts, written some parts at a time.
 */
#ifndef RTL_REWRITE_PIECES_H
#define RTL_REWRITE_PIECES_H

#include "base/sort.h"
#include "export/export.h"

/* Each gives a part's number, or -1 for none. */
struct rtl_assigner {
    const void *context;
    ptrdiff_t (*of_time)(const void *context, int64_t start_ns, int64_t end_ns);
    ptrdiff_t (*of_op)(const void *context, const struct rtl_op *op);
};

struct rtl_pieces;

/*
 * Chrome JSON that stays Chrome JSON is read again, so that its records are copied as they stand.
 * The caller destroys `*pieces` whatever the outcome.
 */
bool rtl_pieces_assign(struct rtl_trace *trace, const struct rtl_exporter *exporter,
                       const struct rtl_assigner *assigner, struct rtl_pieces **pieces,
                       struct rtl_error *err);
/* Writes parts [first, end), with all names of processes and threads, and counts the events. */
bool rtl_pieces_write(struct rtl_pieces *pieces, size_t first, size_t end, const char *path,
                      int64_t *events, struct rtl_error *err);
void rtl_pieces_destroy(struct rtl_pieces *pieces); /* accepts NULL */

#endif
