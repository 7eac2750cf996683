/* How the traced time divides into kernels, copies and gaps. */
#include "analysis/intervals.h"
#include "model/selection.h"
#include "sheets/sheet.h"

enum { EVERY_GPU = -1 };

struct work {
    struct rtl_intervals kernels, memory;
    struct rtl_interval span; /* from the first start to the last end */
    bool is_there;
};

struct dividing {
    struct rtl_trace *trace;
    bool by_gpu;
    RTL_ARRAY(struct work) works; /* by GPU, or else one for all */
    struct rtl_gpu_list gpus;
};

static const struct rtl_column columns[] = {
    {"gpu", RTL_COL_INTEGER, "the GPU"},
    {"type", RTL_COL_TEXT, "which part of the time"},
    {"time ms", RTL_COL_MS, "its length; overlapping work counts once"},
    {"percent", RTL_COL_PERCENT, "its share of total_time"},
};

static void widen(struct rtl_interval *interval, int64_t start, int64_t end)
{
    interval->start = RTL_MIN(interval->start, start);
    interval->end = RTL_MAX(interval->end, end);
}

/* The processes' lives where the file gives them, and otherwise all its events. */
static struct rtl_interval traced_time(const struct rtl_sheet_input *input)
{
    const struct rtl_trace *trace = input->trace;
    struct rtl_interval whole = {RTL_TIME_LIMIT, -RTL_TIME_LIMIT};
    for (size_t i = 0; i < trace->processes.count; i++) {
        const struct rtl_process *process = &trace->processes.items[i];
        if (process->start_ns != process->end_ns &&
            rtl_times_possible(process->start_ns, process->end_ns))
            widen(&whole, process->start_ns, process->end_ns);
    }
    if (whole.start >= whole.end)
        whole = input->contents.slices;
    widen(&whole, input->contents.ops.start, input->contents.ops.end);
    rtl_selection_clip(trace->selection, &whole.start, &whole.end);
    return whole;
}

static void take_op(void *context, const struct rtl_op *op)
{
    struct dividing *dividing = context;
    struct rtl_trace *trace = dividing->trace;
    const uint32_t gpu = dividing->by_gpu ? rtl_op_gpu(trace, op) : 0;
    int64_t start = op->start_ns, end = op->end_ns;
    if (op->kind == RTL_OP_OTHER)
        return;
    struct work *work =
        RTL_EXTEND(&dividing->works, (size_t)gpu + 1) ? &dividing->works.items[gpu] : NULL;
    rtl_selection_clip(trace->selection, &start, &end);
    if (work && !work->is_there) {
        work->is_there = RTL_PUSH(&dividing->gpus, gpu);
        work->span = (struct rtl_interval){start, end};
    }
    if (work)
        widen(&work->span, start, end);
    if (!work || !work->is_there ||
        !rtl_intervals_add(op->kind == RTL_OP_KERNEL ? &work->kernels : &work->memory, start, end))
        trace->out_of_memory = true;
}

static void add_rows(struct rtl_sheet_input *input, struct rtl_table *table, int64_t gpu,
                     struct work *work)
{
    enum { ROWS_FOR_EVERY_GPU = 5 };
    const struct rtl_interval whole = traced_time(input);
    const int64_t total_ns = whole.end - whole.start, span_ns = work->span.end - work->span.start;
    const bool idle = input->coverage.gaps_are_idle;
    int64_t kernel_ns = 0, memory_ns = 0, busy_ns = 0;
    table->out_of_memory |= !(rtl_intervals_length(&work->kernels, &kernel_ns) &&
                              rtl_intervals_length(&work->memory, &memory_ns) &&
                              rtl_intervals_take(&work->kernels, &work->memory) &&
                              rtl_intervals_length(&work->kernels, &busy_ns));
    const struct {
        const char *type;
        int64_t ns;
    } rows[] = {
        {"total_time", total_ns},
        {"kernel", kernel_ns},
        {"memory", rtl_if_recorded(input->trace, RTL_RECORDS_COPIES, memory_ns)},
        {"busy_time", busy_ns},
        {idle ? "idle" : "unaccounted", total_ns - busy_ns},
        {"work_span", span_ns},
        {idle ? "idle_in_work_span" : "unaccounted_in_work_span", span_ns - busy_ns},
    };
    for (size_t i = 0; i < (gpu == EVERY_GPU ? ROWS_FOR_EVERY_GPU : RTL_COUNT(rows)); i++) {
        if (gpu != EVERY_GPU)
            rtl_table_integer(table, input->trace->gpus.items[gpu].id);
        rtl_table_text(table, rows[i].type);
        rtl_table_integer(table, rows[i].ns);
        rtl_table_real(table, rtl_percent(rows[i].ns, total_ns));
    }
}

static bool fill(struct rtl_sheet_input *input, struct rtl_table *table, bool by_gpu,
                 struct rtl_error *err)
{
    struct dividing dividing = {.trace = input->trace, .by_gpu = by_gpu};
    const bool ok = rtl_sheet_scan_ops(input, 0, take_op, &dividing, err);
    rtl_sheet_sort_gpus(input->trace, &dividing.gpus);
    for (size_t i = 0; ok && i < dividing.gpus.count; i++)
        add_rows(input, table, by_gpu ? (int64_t)dividing.gpus.items[i] : EVERY_GPU,
                 &dividing.works.items[dividing.gpus.items[i]]);
    if (ok && !by_gpu && !dividing.gpus.count)
        add_rows(input, table, EVERY_GPU, &(struct work){0});
    for (size_t i = 0; i < dividing.works.count; i++) {
        rtl_intervals_free(&dividing.works.items[i].kernels);
        rtl_intervals_free(&dividing.works.items[i].memory);
    }
    free(dividing.works.items);
    free(dividing.gpus.items);
    return ok;
}

static bool fill_whole(struct rtl_sheet_input *input, struct rtl_table *table,
                       struct rtl_error *err)
{
    return fill(input, table, false, err);
}

static bool fill_by_gpu(struct rtl_sheet_input *input, struct rtl_table *table,
                        struct rtl_error *err)
{
    return fill(input, table, true, err);
}

/* TraceLens has no such sheet, but its one timeline misleads when there are several GPUs. */
static bool wants_by_gpu(const struct rtl_sheet_input *input)
{
    return !input->options->compat || input->contents.has_several_gpus;
}

const struct rtl_sheet rtl_sheet_gpu_timeline = {
    .name = "gpu_timeline",
    .need = RTL_NEEDS_GPU_WORK,
    .columns = columns + 1,
    .column_count = RTL_COUNT(columns) - 1,
    .scans = true,
    .fill = fill_whole,
};

const struct rtl_sheet rtl_sheet_gpu_timeline_by_gpu = {
    .name = "gpu_timeline_by_gpu",
    .need = RTL_NEEDS_GPU_WORK,
    RTL_COLUMNS(columns),
    .wanted = wants_by_gpu,
    .scans = true,
    .fill = fill_by_gpu,
};
