/* Sums of the ops, and when each block of rows happened. */
#include "collector/sinks/database/totals.h"

#include "model/event.h"

enum { MOST_HELD_OPS = 1 << 15, BLOCK_IDS = 1 << 13 };

#define VOIDING(name, event, table)                     \
    "CREATE TRIGGER " name " AFTER " event " ON " table \
    " BEGIN DELETE FROM rtl_total; DELETE FROM rtl_busy; DELETE FROM rtl_span; END"

/* A range may get its end after it is stored. */
static const char widening[] =
    "CREATE TRIGGER IF NOT EXISTS rtl_work_widen AFTER UPDATE OF end ON rtl_api BEGIN "
    "UPDATE rtl_span SET end = max(end, new.end) WHERE is_op = 0 AND first_id = "
    "(SELECT max(first_id) FROM rtl_span WHERE is_op = 0 AND first_id <= new.id); END";

void totals_open(struct totals *totals, struct rtl_rpd_writer *writer)
{
    static const char *const steps[] = {
        "DROP TRIGGER IF EXISTS rtl_total_insert",
        "DROP TRIGGER IF EXISTS rtl_total_update",
        "DROP TRIGGER IF EXISTS rtl_total_delete",
        "DROP TRIGGER IF EXISTS rtl_span_insert",
        "DROP TRIGGER IF EXISTS rtl_span_update",
        widening,
        "CREATE TABLE IF NOT EXISTS rtl_work_busy (gpu INTEGER, start INTEGER, run BLOB)",
    };
    for (size_t i = 0; i < RTL_COUNT(steps); i++)
        rtl_rpd_run(writer, steps[i], "");
    /* In this order, since a kill may have left the ops half grafted. */
    totals->is_off = !rtl_rpd_number(writer, "SELECT 1 FROM rtl_total", "") &&
                     rtl_rpd_number(writer, "SELECT 1 FROM rocpd_op", "");
}

static struct total *total_of(struct totals *totals, const struct rtl_rpd_op *op)
{
    /* A copy's description is its type, and a kernel may have any name. */
    const uint64_t key =
        ((uint64_t)op->description << 1 | (op->description == op->type)) << 16 | (uint16_t)op->gpu;
    uint64_t *number = rtl_map_at(&totals->numbers, key);
    if (!number)
        return NULL;
    if (!*number) {
        size_t work = 0;
        while (work < totals->works.count && totals->works.items[work].gpu != op->gpu)
            work++;
        if (!RTL_EXTEND(&totals->works, work + 1) ||
            !RTL_PUSH(&totals->sums, (struct total){.description = op->description,
                                                    .type = op->type,
                                                    .gpu = op->gpu,
                                                    .min_ns = INT64_MAX,
                                                    .start_ns = INT64_MAX,
                                                    .work = work}))
            return NULL;
        totals->works.items[work].gpu = op->gpu;
        *number = totals->sums.count;
    }
    return &totals->sums.items[*number - 1];
}

static struct time_span *span_of(struct totals *totals, int64_t id, bool is_op)
{
    const int64_t block = id / BLOCK_IDS * 2 + is_op;
    size_t *last = &totals->last_spans[is_op];
    if (*last < totals->spans.count && totals->spans.items[*last].block == block)
        return &totals->spans.items[*last];
    uint64_t *number = rtl_map_at(&totals->span_numbers, (uint64_t)block);
    if (!number ||
        (!*number && !RTL_PUSH(&totals->spans, (struct time_span){block, .start_ns = INT64_MAX})))
        return NULL;
    *number = *number ? *number : totals->spans.count;
    return &totals->spans.items[*last = *number - 1];
}

/* Readers trust no spans with a negative start, which stands for a row that they would drop. */
static void widen_span(struct time_span *span, struct rtl_rpd_writer *writer, int64_t start_ns,
                       int64_t end_ns)
{
    if (!span) {
        rtl_rpd_fail_memory(writer);
        return;
    }
    span->start_ns = RTL_MIN(span->start_ns,
                             start_ns > 0 && rtl_times_possible(start_ns, end_ns) ? start_ns : -1);
    span->end_ns = RTL_MAX(span->end_ns, end_ns);
}

void totals_add_call(struct totals *totals, struct rtl_rpd_writer *writer,
                     const struct rtl_rpd_api *row)
{
    if (!totals->is_off)
        widen_span(span_of(totals, row->id, false), writer, row->start, row->end);
}

void totals_add(struct totals *totals, struct rtl_rpd_writer *writer, const struct rtl_rpd_op *op)
{
    if (totals->is_off)
        return;
    struct total *total = total_of(totals, op);
    struct time_span *span = span_of(totals, op->id, true);
    widen_span(span, writer, op->start, op->end);
    if (span)
        span->kernels += op->description != op->type;
    /* From a damaged spool. Readers leave such an op out, and trust no sums with a negative. */
    if (total && (!rtl_times_possible(op->start, op->end) || total->gpu != op->gpu)) {
        total->min_ns = -1;
        return;
    }
    if (!total || !RTL_PUSH(&totals->works.items[total->work].intervals,
                            (struct rtl_interval){op->start, op->end})) {
        rtl_rpd_fail_memory(writer);
        return;
    }
    const int64_t duration_ns = op->end - op->start;
    total->count++;
    total->total_ns = rtl_add_capped(total->total_ns, duration_ns);
    total->min_ns = RTL_MIN(total->min_ns, duration_ns);
    total->max_ns = RTL_MAX(total->max_ns, duration_ns);
    total->start_ns = RTL_MIN(total->start_ns, op->start);
    total->end_ns = RTL_MAX(total->end_ns, op->end);
    if (++totals->ops == MOST_HELD_OPS)
        totals_write(totals, writer);
}

/* A later block may fill any gap, so the intervals are kept until the end. */
static void write_work(struct gpu_work *work, struct rtl_rpd_writer *writer)
{
    struct rtl_packed_run run = {0};
    if (!work->intervals.count)
        return;
    if (rtl_pack_intervals(work->intervals.items, work->intervals.count, &run))
        rtl_rpd_run(writer, "INSERT INTO rtl_work_busy VALUES (?, ?, ?)", "llb", work->gpu,
                    run.start, run.bytes, run.size);
    else
        rtl_rpd_fail_memory(writer);
    free(run.bytes);
    work->intervals.count = 0;
}

void totals_write(struct totals *totals, struct rtl_rpd_writer *writer)
{
    for (size_t i = 0; i < totals->sums.count; i++) {
        const struct total *total = &totals->sums.items[i];
        rtl_rpd_run(writer,
                    "INSERT INTO rtl_total VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9) "
                    "ON CONFLICT DO UPDATE SET count = count + ?4, total = total + ?5, "
                    "min = min(min, ?6), max = max(max, ?7), start = min(start, ?8), "
                    "end = max(end, ?9)",
                    "lllllllll", total->description, total->type, total->gpu, total->count,
                    total->total_ns, total->min_ns, total->max_ns, total->start_ns, total->end_ns);
    }
    for (size_t i = 0; i < totals->works.count; i++)
        write_work(&totals->works.items[i], writer);
    for (size_t i = 0; i < totals->spans.count; i++) {
        const struct time_span *span = &totals->spans.items[i];
        rtl_rpd_run(
            writer,
            "INSERT INTO rtl_span VALUES (?1, ?2, ?2 + ?3, ?4, ?5, ?6) ON CONFLICT DO UPDATE SET "
            "start = min(start, ?4), end = max(end, ?5), kernels = kernels + ?6",
            "llllll", span->block & 1, span->block / 2 * BLOCK_IDS, (int64_t)BLOCK_IDS - 1,
            span->start_ns, span->end_ns, span->kernels);
    }
    rtl_map_free(&totals->numbers);
    rtl_map_free(&totals->span_numbers);
    totals->numbers = totals->span_numbers = (struct rtl_map){0};
    totals->sums.count = totals->spans.count = totals->ops = 0;
}

struct sweeping {
    struct rtl_rpd_writer *writer;
    struct rtl_sweep sweep;
};

static void sweep_run(void *context, sqlite3_stmt *row)
{
    struct sweeping *sweeping = context;
    const struct rtl_packed_run run = {sqlite3_column_int64(row, 0),
                                       (uint8_t *)sqlite3_column_blob(row, 1),
                                       (size_t)sqlite3_column_bytes(row, 1)};
    if (!run.bytes || !rtl_sweep_add(&sweeping->sweep, run))
        rtl_rpd_fail_memory(sweeping->writer);
}

/* Sorting the runs themselves would copy them all. */
static void fetch_run(void *context, sqlite3_stmt *row)
{
    rtl_rpd_each_row(((struct sweeping *)context)->writer,
                     "SELECT start, run FROM rtl_work_busy WHERE rowid = ?",
                     sqlite3_column_int64(row, 0), sweep_run, context);
}

/* A run that adds to a finished file began after all the work in it. */
static void sweep_gpu(void *writer, sqlite3_stmt *row)
{
    const int64_t gpu = sqlite3_column_int64(row, 0);
    struct sweeping sweeping = {.writer = writer};
    rtl_rpd_each_row(writer, "SELECT rowid FROM rtl_work_busy WHERE gpu = ? ORDER BY start", gpu,
                     fetch_run, &sweeping);
    rtl_rpd_run(writer,
                "INSERT INTO rtl_busy VALUES (?1, ?2) ON CONFLICT DO UPDATE SET busy = busy + ?2",
                "ll", gpu, rtl_sweep_finish(&sweeping.sweep));
}

void totals_finish(struct totals *totals, struct rtl_rpd_writer *writer)
{
    static const char *const steps[] = {"DROP TABLE rtl_work_busy",
                                        "DROP TRIGGER rtl_work_widen",
                                        VOIDING("rtl_total_insert", "INSERT", "rocpd_op"),
                                        VOIDING("rtl_total_update", "UPDATE", "rocpd_op"),
                                        VOIDING("rtl_total_delete", "DELETE", "rocpd_op"),
                                        VOIDING("rtl_span_insert", "INSERT", "rtl_api"),
                                        VOIDING("rtl_span_update", "UPDATE", "rtl_api")};
    totals_write(totals, writer);
    rtl_rpd_flush(writer);
    rtl_rpd_each_row(writer, "SELECT DISTINCT gpu FROM rtl_work_busy", 0, sweep_gpu, writer);
    for (size_t i = 0; i < RTL_COUNT(steps); i++)
        rtl_rpd_run(writer, steps[i], "");
}

void totals_free(struct totals *totals)
{
    for (size_t i = 0; i < totals->works.count; i++)
        free(totals->works.items[i].intervals.items);
    free(totals->works.items);
    free(totals->sums.items);
    free(totals->spans.items);
    rtl_map_free(&totals->span_numbers);
    rtl_map_free(&totals->numbers);
}
