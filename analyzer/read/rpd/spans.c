/* The collector's index of when each block of rows happened, by which a time range reads few rows.
 */
#include "model/selection.h"
#include "read/rpd/rpd.h"

enum column { IS_OP, FIRST_ID, LAST_ID, START, END, KERNELS, COLUMNS };

struct reading {
    struct rpd *rpd;
    bool is_unsound;
};

static bool take_span(void *context, const struct rtl_field *row, struct rtl_error *err)
{
    struct reading *reading = context;
    for (enum column column = 0; column < COLUMNS; column++)
        reading->is_unsound |= !row[column].is_integer || row[column].integer < 0;
    reading->is_unsound |= !rtl_times_possible(row[START].integer, row[END].integer);
    return RTL_PUSH(&reading->rpd->spans,
                    (struct rpd_span){row[FIRST_ID].integer, row[LAST_ID].integer,
                                      row[START].integer, row[END].integer, row[KERNELS].integer,
                                      row[IS_OP].integer != 0}) ||
           rtl_fail_memory(err);
}

static int by_id(const void *left, const void *right)
{
    const struct rpd_span *a = left, *b = right;
    return a->is_op != b->is_op ? RTL_ORDER(a->is_op, b->is_op)
                                : RTL_ORDER(a->first_id, b->first_id);
}

bool rpd_read_spans(struct rpd *rpd, struct rtl_error *err)
{
    struct reading reading = {.rpd = rpd};
    struct rtl_query query = rtl_query_of(rpd->database, "rtl_span");
    rtl_query_select(&query, RTL_MAIN_TABLE, "is_op first_id last_id start end kernels");
    rpd->spans.count = 0;
    const bool ok = !rtl_database_has_table(rpd->database, "rtl_span") ||
                    rtl_query_run(&query, rpd->trace->path, take_span, &reading, err);
    rpd->spans.count *= ok && !reading.is_unsound;
    RTL_SORT(&rpd->spans, by_id);
    for (size_t i = 0; i < rpd->spans.count; i++)
        rtl_note_start(rpd->trace, rpd->spans.items[i].start_ns);
    return ok;
}

bool rpd_run_selected(struct rpd *rpd, struct rtl_query *query, bool of_ops,
                      rtl_field_visitor *visit, void *context, struct rtl_error *err)
{
    struct rtl_selection *selection = rpd->trace->selection;
    if (!selection || !rpd->spans.count)
        return rtl_query_run(query, rpd->trace->path, visit, context, err);
    const int64_t least_id = RTL_MAX(query->first_rowid, 1);
    bool ok = true;
    query->last_rowid = 0;
    for (size_t i = 0; ok && i <= rpd->spans.count; i++) {
        const struct rpd_span *span = i < rpd->spans.count && rpd->spans.items[i].is_op == of_ops
                                          ? &rpd->spans.items[i]
                                          : NULL;
        if (span && span->start_ns < selection->end_ns && span->end_ns >= selection->start_ns) {
            query->first_rowid =
                query->last_rowid ? query->first_rowid : RTL_MAX(span->first_id, least_id);
            query->last_rowid = span->last_id;
            continue;
        }
        selection->kernels_left_out += span ? span->kernels : 0;
        ok = !query->last_rowid || rtl_query_run(query, rpd->trace->path, visit, context, err);
        query->last_rowid = 0;
    }
    return ok;
}
