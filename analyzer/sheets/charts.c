/* The pictures of a report's page, and the tables that only they need. */
#include "sheets/charts.h"
#include "analysis/categories.h"
#include "model/selection.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_SPANS = 40000, MOST_STREAMS = 64, HISTOGRAMS = 8, BINS = 40 };

static const struct rtl_column span_columns[] = {
    {"gpu", RTL_COL_INTEGER, NULL},    {"start_ms", RTL_COL_MS, NULL},
    {"end_ms", RTL_COL_MS, NULL},      {"busy", RTL_COL_FRACTION, NULL},
    {"events", RTL_COL_INTEGER, NULL}, {"category", RTL_COL_TEXT, NULL},
    {"longest", RTL_COL_TEXT, NULL},   {"stream", RTL_COL_INTEGER, NULL},
};

struct drawing {
    struct rtl_sheet_input *input;
    struct rtl_map categories; /* by name */
    bool shows_streams;
};

static const char *category_of(struct drawing *drawing, const struct rtl_op *op)
{
    if (op->kind != RTL_OP_KERNEL)
        return "Copies and fills";
    uint64_t *known = rtl_map_at(&drawing->categories, op->name);
    if (known && !*known)
        *known = (uintptr_t)rtl_kernel_category(rtl_trace_text(drawing->input->trace, op->name));
    return known ? (const char *)(uintptr_t)*known : "";
}

static struct rtl_table *add_table(struct drawing *drawing, const char *name,
                                   const struct rtl_column *columns, size_t count)
{
    struct rtl_table *table = rtl_book_add(drawing->input->book, name, columns, count);
    if (table)
        table->is_for_charts = true;
    return table;
}

static int64_t stream_of(const struct drawing *drawing, const struct rtl_queue *queue)
{
    return !drawing->shows_streams        ? RTL_UNKNOWN
           : queue->stream != RTL_UNKNOWN ? queue->stream
                                          : queue->id;
}

/* Gives each queue its lane, and returns how many there are; 0 when out of memory. */
static size_t number_lanes(const struct drawing *drawing, uint32_t *lanes)
{
    const struct rtl_trace *trace = drawing->input->trace;
    struct rtl_strtab keys = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < trace->queues.count; i++) {
        const int64_t key[] = {trace->queues.items[i].gpu,
                               stream_of(drawing, &trace->queues.items[i])};
        ok = rtl_strtab_intern(&keys, key, sizeof key, &lanes[i]);
        lanes[i]--;
    }
    const size_t count = ok ? keys.entries.count : 0;
    rtl_strtab_free(&keys);
    return count;
}

/* The work that starts in one lane in one slot of time. */
struct span {
    const struct rtl_op *longest;
    int64_t start_ns, end_ns, busy_ns, events;
};

static void add_span(struct drawing *drawing, struct rtl_table *table, const struct span *span,
                     int64_t origin_ns)
{
    const struct rtl_trace *trace = drawing->input->trace;
    rtl_table_integer(table, trace->gpus.items[rtl_op_gpu(trace, span->longest)].id);
    rtl_table_integer(table, span->start_ns - origin_ns);
    rtl_table_integer(table, span->end_ns - origin_ns);
    rtl_table_real(
        table,
        round(100 * RTL_MIN(rtl_ratio(span->busy_ns, span->end_ns - span->start_ns), 1.0)) / 100);
    rtl_table_integer(table, span->events);
    rtl_table_text(table, category_of(drawing, span->longest));
    rtl_table_text(table, rtl_trace_text(trace, span->longest->name));
    rtl_table_integer(table, stream_of(drawing, &trace->queues.items[span->longest->queue]));
}

static void widen(struct span *span, const struct rtl_op *op)
{
    if (!span->longest)
        *span = (struct span){op, op->start_ns, op->end_ns, 0, 0};
    if (op->end_ns - op->start_ns > span->longest->end_ns - span->longest->start_ns)
        span->longest = op;
    span->start_ns = RTL_MIN(span->start_ns, op->start_ns);
    span->end_ns = RTL_MAX(span->end_ns, op->end_ns);
    span->busy_ns = rtl_add_capped(span->busy_ns, op->end_ns - op->start_ns);
    span->events++;
}

/* A short trace shows each event; a long one, the events of equal slots of time together. */
static bool draw_timeline(struct drawing *drawing)
{
    const struct rtl_trace *trace = drawing->input->trace;
    const int64_t origin_ns = rtl_selection_origin(drawing->input->trace);
    uint32_t *lanes = calloc(trace->queues.count, sizeof *lanes);
    drawing->shows_streams = true;
    size_t lane_count = lanes ? number_lanes(drawing, lanes) : 0;
    if (lane_count > MOST_STREAMS) {
        drawing->shows_streams = false;
        lane_count = number_lanes(drawing, lanes);
    }
    /* The first lane is that of no known queue, and mostly empty. */
    const size_t slots = RTL_MAX(MOST_SPANS / (RTL_MAX(lane_count, (size_t)2) - 1), (size_t)1),
                 count = RTL_MAX(slots * lane_count, (size_t)MOST_SPANS);
    struct rtl_table *table = add_table(drawing, "timeline", span_columns, RTL_COUNT(span_columns));
    struct span *spans = table && lane_count ? calloc(count, sizeof *spans) : NULL, whole = {0};
    if (!spans) {
        free(lanes);
        return false;
    }
    for (size_t i = 0; i < trace->ops.count; i++)
        widen(&whole, &trace->ops.items[i]);
    const int64_t slot_ns = (whole.end_ns - whole.start_ns) / (int64_t)slots + 1;
    for (size_t i = 0; i < trace->ops.count; i++) {
        const struct rtl_op *op = &trace->ops.items[i];
        if (op->kind != RTL_OP_OTHER)
            widen(&spans[trace->ops.count <= MOST_SPANS
                             ? i
                             : lanes[op->queue] * slots +
                                   (size_t)((op->start_ns - whole.start_ns) / slot_ns)],
                  op);
    }
    for (size_t i = 0; i < count; i++)
        if (spans[i].longest)
            add_span(drawing, table, &spans[i], origin_ns);
    free(spans);
    free(lanes);
    rtl_book_chart(drawing->input->book,
                   (struct rtl_chart){"timeline",
                                      "Timeline",
                                      table,
                                      {"gpu", "start_ms", "end_ms", "busy", "events", "category",
                                       "longest", "stream"}});
    return true;
}

static void add_histogram(struct rtl_table *table, const char *name, const struct rtl_group *group)
{
    const double low = log((double)RTL_MAX(group->stats.min, 1)),
                 width = (log((double)group->stats.max + 1) - low) / BINS;
    int64_t counts[BINS] = {0};
    for (size_t i = 0; i < group->series.count; i++)
        counts[(size_t)RTL_MIN(
            width > 0 ? (log((double)RTL_MAX(group->series.items[i], 1)) - low) / width : 0,
            BINS - 1.0)]++;
    for (int bin = 0; bin < BINS; bin++) {
        rtl_table_text(table, name);
        rtl_table_real(table, round(exp(low + bin * width)));
        rtl_table_integer(table, counts[bin]);
    }
}

static bool draw_durations(struct drawing *drawing)
{
    static const struct rtl_column time_columns[] = {{"category", RTL_COL_TEXT, NULL},
                                                     {"time", RTL_COL_DURATION, NULL}};
    static const struct rtl_column bin_columns[] = {{"kernel", RTL_COL_TEXT, NULL},
                                                    {"from", RTL_COL_DURATION, NULL},
                                                    {"calls", RTL_COL_INTEGER, NULL}};
    const struct rtl_trace *trace = drawing->input->trace;
    struct rtl_table *times =
                         add_table(drawing, "categories", time_columns, RTL_COUNT(time_columns)),
                     *bins = add_table(drawing, "histograms", bin_columns, RTL_COUNT(bin_columns));
    struct rtl_groups kernels = {0}, categories = {0};
    if (!times || !bins)
        return false;
    for (size_t i = 0; i < trace->ops.count; i++) {
        const struct rtl_op *op = &trace->ops.items[i];
        const char *category = op->kind == RTL_OP_OTHER ? NULL : category_of(drawing, op);
        if (category)
            rtl_groups_add(&categories, category, strlen(category) + 1, op->end_ns - op->start_ns);
        if (op->kind == RTL_OP_KERNEL)
            rtl_groups_add(&kernels, &op->name, sizeof op->name, op->end_ns - op->start_ns);
    }
    rtl_groups_rank(&categories);
    rtl_groups_rank(&kernels);
    for (size_t i = 0; i < categories.all.count; i++) {
        rtl_table_text(times, categories.all.items[i].key);
        rtl_table_integer(times, categories.all.items[i].stats.sum);
    }
    for (size_t i = 0; i < RTL_MIN(kernels.all.count, (size_t)HISTOGRAMS); i++)
        add_histogram(bins, rtl_trace_text(trace, *(const rtl_str *)kernels.all.items[i].key),
                      &kernels.all.items[i]);
    struct rtl_book *book = drawing->input->book;
    rtl_book_chart(book,
                   (struct rtl_chart){"bars", "Time by category", times, {"category", "time"}});
    rtl_book_chart(book, (struct rtl_chart){"columns",
                                            "Step times",
                                            rtl_book_table(book, rtl_sheet_steps.name),
                                            {"step", "length_us", "busy_us"}});
    rtl_book_chart(
        book, (struct rtl_chart){
                  "histograms", "Durations of the top kernels", bins, {"kernel", "from", "calls"}});
    return rtl_sheet_end_groups(times, &categories) && rtl_sheet_end_groups(bins, &kernels);
}

bool rtl_sheet_add_charts(struct rtl_sheet_input *input, struct rtl_error *err)
{
    struct drawing drawing = {.input = input};
    const bool ok = draw_timeline(&drawing) && draw_durations(&drawing);
    rtl_book_chart(input->book,
                   (struct rtl_chart){"roofline",
                                      "Roofline",
                                      rtl_book_table(input->book, rtl_sheet_unified.name),
                                      {"name", "FLOPS/Byte", "TFLOPS/s_mean", "Pct Roofline_mean",
                                       "Kernel Time (µs)_sum", "Input Dims"}});
    rtl_map_free(&drawing.categories);
    return ok || rtl_fail_memory(err);
}
