/* How the traced time divides into kernels, copies and gaps. */
#include "analysis/intervals.h"
#include "model/selection.h"
#include "sheets/sheet.h"

enum { EVERY_GPU = -1 };

struct division {
    int64_t kernel_ns, memory_ns, busy_ns;
    struct rtl_interval work; /* from the first start to the last end */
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
static struct rtl_interval traced_time(const struct rtl_trace *trace)
{
    struct rtl_interval whole = {RTL_TIME_LIMIT, -RTL_TIME_LIMIT};
    for (size_t i = 0; i < trace->processes.count; i++) {
        const struct rtl_process *process = &trace->processes.items[i];
        if (process->start_ns != process->end_ns &&
            rtl_times_possible(process->start_ns, process->end_ns))
            widen(&whole, process->start_ns, process->end_ns);
    }
    bool knows_lives = whole.start < whole.end;
    for (size_t i = 0; !knows_lives && i < trace->slices.count; i++)
        widen(&whole, trace->slices.items[i].start_ns, trace->slices.items[i].end_ns);
    for (size_t i = 0; i < trace->ops.count; i++)
        widen(&whole, trace->ops.items[i].start_ns, trace->ops.items[i].end_ns);
    rtl_selection_clip(trace->selection, &whole.start, &whole.end);
    return whole;
}

static struct division divide(struct rtl_trace *trace, int64_t gpu)
{
    struct division division = {.work = {RTL_TIME_LIMIT, -RTL_TIME_LIMIT}};
    struct rtl_intervals kernels = {0}, memory = {0}, busy = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < trace->ops.count; i++) {
        const struct rtl_op *op = &trace->ops.items[i];
        if (op->kind == RTL_OP_OTHER || (gpu != EVERY_GPU && rtl_op_gpu(trace, op) != gpu))
            continue;
        int64_t start = op->start_ns, end = op->end_ns;
        rtl_selection_clip(trace->selection, &start, &end);
        widen(&division.work, start, end);
        ok = rtl_intervals_add(op->kind == RTL_OP_KERNEL ? &kernels : &memory, start, end) &&
             rtl_intervals_add(&busy, start, end);
    }
    trace->out_of_memory |= !(ok && rtl_intervals_length(&kernels, &division.kernel_ns) &&
                              rtl_intervals_length(&memory, &division.memory_ns) &&
                              rtl_intervals_length(&busy, &division.busy_ns));
    rtl_intervals_free(&kernels);
    rtl_intervals_free(&memory);
    rtl_intervals_free(&busy);
    return division;
}

static void add_rows(struct rtl_sheet_input *input, struct rtl_table *table, int64_t gpu,
                     int64_t total_ns)
{
    enum { ROWS_FOR_EVERY_GPU = 5 };
    struct division division = divide(input->trace, gpu);
    bool idle = input->coverage.gaps_are_idle;
    int64_t span_ns = division.work.end - division.work.start;
    const struct {
        const char *type;
        int64_t ns;
    } rows[] = {
        {"total_time", total_ns},
        {"kernel", division.kernel_ns},
        {"memory", rtl_if_recorded(input->trace, RTL_RECORDS_COPIES, division.memory_ns)},
        {"busy_time", division.busy_ns},
        {idle ? "idle" : "unaccounted", total_ns - division.busy_ns},
        {"work_span", span_ns},
        {idle ? "idle_in_work_span" : "unaccounted_in_work_span", span_ns - division.busy_ns},
    };
    for (size_t i = 0; i < (gpu == EVERY_GPU ? ROWS_FOR_EVERY_GPU : RTL_COUNT(rows)); i++) {
        if (gpu != EVERY_GPU)
            rtl_table_integer(table, input->trace->gpus.items[gpu].id);
        rtl_table_text(table, rows[i].type);
        rtl_table_integer(table, rows[i].ns);
        rtl_table_real(table, rtl_percent(rows[i].ns, total_ns));
    }
}

static bool fill_whole(struct rtl_sheet_input *input, struct rtl_table *table,
                       struct rtl_error *err)
{
    (void)err;
    struct rtl_interval whole = traced_time(input->trace);
    add_rows(input, table, EVERY_GPU, whole.end - whole.start);
    return true;
}

static bool fill_by_gpu(struct rtl_sheet_input *input, struct rtl_table *table,
                        struct rtl_error *err)
{
    struct rtl_interval whole = traced_time(input->trace);
    struct rtl_gpu_list gpus = {0};
    bool ok = rtl_sheet_busy_gpus(input->trace, false, &gpus);
    for (size_t i = 0; ok && i < gpus.count; i++)
        add_rows(input, table, gpus.items[i], whole.end - whole.start);
    free(gpus.items);
    return ok || rtl_fail_memory(err);
}

/* TraceLens has no such sheet, but its one timeline misleads when there are several GPUs. */
static bool wants_by_gpu(const struct rtl_sheet_input *input)
{
    return !input->options->compat || rtl_sheet_has_several_gpus(input);
}

const struct rtl_sheet rtl_sheet_gpu_timeline = {
    .name = "gpu_timeline",
    .need = RTL_NEEDS_GPU_WORK,
    .columns = columns + 1,
    .column_count = RTL_COUNT(columns) - 1,
    .fill = fill_whole,
};

const struct rtl_sheet rtl_sheet_gpu_timeline_by_gpu = {
    .name = "gpu_timeline_by_gpu",
    .need = RTL_NEEDS_GPU_WORK,
    RTL_COLUMNS(columns),
    .wanted = wants_by_gpu,
    .fill = fill_by_gpu,
};
