/* From a launch to the end of its work: T = A (the call) + Q (waiting) + K (on the GPU). */
#include "model/links.h"
#include "sheets/sheet.h"
#include "text/pattern.h"

enum measure { TOTAL, CALL, QUEUE, WORK, MEASURES };
enum verdict { UNTESTED, NO, YES };

/* clang-format off */
#define MEASURE_COLUMNS(letter, what)                                       \
    {letter "Avg_ns", RTL_COL_NS, what ": mean"},                           \
    {letter "Med_ns", RTL_COL_NS, what ": median"},                         \
    {letter "Min_ns", RTL_COL_NS, what ": least"},                          \
    {letter "Max_ns", RTL_COL_NS, what ": most"},                           \
    {letter "StdDev_ns", RTL_COL_NS, what ": standard deviation, over n"}
/* clang-format on */

static const struct rtl_column columns[] = {
    {"PID", RTL_COL_INTEGER, "the calling process"},
    {"TID", RTL_COL_INTEGER, "the calling thread"},
    {"DevId", RTL_COL_INTEGER, "the kernel's GPU; 0 for a copy or for no work"},
    {"Count", RTL_COL_INTEGER, "pairs of call and work, or calls without work"},
    {"QCount", RTL_COL_INTEGER, "how many of them have work"},
    MEASURE_COLUMNS("T", "A + Q + K"),
    MEASURE_COLUMNS("A", "the call's duration"),
    MEASURE_COLUMNS("Q", "from the call's end to the work's start, or 0"),
    MEASURE_COLUMNS("K", "the work's duration"),
    {"API Name", RTL_COL_TEXT, "the function, or (submission) if calls were not traced"},
    {"Kernel Name", RTL_COL_TEXT, "the kernel or copy"},
};

/* Compared as bytes. */
struct row_key {
    int64_t pid, tid, device;
    rtl_str call, work;
};

struct row {
    struct row_key key;
    struct rtl_series series[MEASURES];
};

struct pairing {
    struct rtl_sheet_input *input;
    struct rtl_pattern *exclude;
    struct rtl_map excluded_names, launch_names;
    uint32_t *calls;  /* as rtl_find_launchers gives them */
    size_t *earliest; /* for each slice, its first op as an index + 1 */
    struct rtl_strtab keys;
    RTL_ARRAY(struct row) rows;
    size_t unlinked;
    bool out_of_memory;
};

static bool names_a_launch(const char *name)
{
    static const char *const others[] = {"hipMemset", "hipMemsetD32Async", "hipMemcpyHtoDAsync",
                                         "hipMemcpyDtoHAsync"};
    for (size_t i = 0; i < RTL_COUNT(others); i++)
        if (strcmp(name, others[i]) == 0)
            return true;
    const char *launch = strcasestr(name, "launch");
    return launch && (strcasestr(launch, "kernel") || strcasestr(name, "GraphLaunch"));
}

static bool is_launch(struct pairing *pairing, rtl_str name)
{
    uint64_t verdict = rtl_map_get(&pairing->launch_names, name);
    if (verdict == UNTESTED) {
        verdict = names_a_launch(rtl_trace_text(pairing->input->trace, name)) ? YES : NO;
        pairing->out_of_memory |= !rtl_map_put(&pairing->launch_names, name, verdict);
    }
    return verdict == YES;
}

static bool is_left_out(struct pairing *pairing, const struct rtl_op *op)
{
    if (op->kind == RTL_OP_OTHER || !pairing->exclude)
        return op->kind == RTL_OP_OTHER;
    rtl_str name = rtl_sheet_kernel_name(pairing->input, op);
    uint64_t verdict = rtl_map_get(&pairing->excluded_names, name);
    if (verdict == UNTESTED) {
        verdict = rtl_pattern_found(pairing->exclude, rtl_trace_text(pairing->input->trace, name))
                      ? YES
                      : NO;
        pairing->out_of_memory |= !rtl_map_put(&pairing->excluded_names, name, verdict);
    }
    return verdict == YES;
}

static const struct rtl_slice *call_of(const struct pairing *pairing, const struct rtl_op *op)
{
    const struct rtl_trace *trace = pairing->input->trace;
    const uint32_t number = pairing->calls[op - trace->ops.items];
    return number ? &trace->slices.items[number - 1] : NULL;
}

static void add_pair(struct pairing *pairing, const struct rtl_slice *call, const struct rtl_op *op)
{
    const struct rtl_trace *trace = pairing->input->trace;
    struct row_key key = {rtl_thread_pid(trace, call->thread),
                          trace->threads.items[call->thread].tid, 0, call->name,
                          op ? rtl_sheet_kernel_name(pairing->input, op) : 0};
    if (op && op->kind == RTL_OP_KERNEL)
        key.device = rtl_sheet_gpu_number(pairing->input, rtl_op_gpu(trace, op));
    rtl_str number;
    if (!rtl_strtab_intern(&pairing->keys, &key, sizeof key, &number) ||
        !RTL_EXTEND(&pairing->rows, number)) {
        pairing->out_of_memory = true;
        return;
    }
    struct row *row = &pairing->rows.items[number - 1];
    int64_t values[MEASURES] = {[CALL] = call->end_ns - call->start_ns};
    if (op) {
        values[QUEUE] = RTL_MAX(op->start_ns - call->end_ns, 0);
        values[WORK] = op->end_ns - op->start_ns;
        values[TOTAL] = rtl_add_capped(values[CALL] + values[QUEUE], values[WORK]);
    }
    row->key = key;
    for (size_t measure = 0; measure < MEASURES; measure++)
        if (op || measure == CALL)
            pairing->out_of_memory |= !RTL_PUSH(&row->series[measure], values[measure]);
}

static bool admits(struct pairing *pairing, const struct rtl_slice *call, const struct rtl_op *op)
{
    /* In a program that uses HSA alone, no name says that a call launches. */
    return pairing->input->options->launches.every_call || is_launch(pairing, call->name) ||
           (call->domain == RTL_DOMAIN_HSA && op->kind == RTL_OP_KERNEL);
}

static void pair_op(struct pairing *pairing, size_t index)
{
    struct rtl_trace *trace = pairing->input->trace;
    const struct rtl_op *op = &trace->ops.items[index];
    const struct rtl_slice *call = call_of(pairing, op);
    if (!call && op->flags & RTL_OP_NO_CALL) {
        const struct rtl_slice submission = {op->launch_ns, op->launch_ns, .thread = op->thread,
                                             .name = rtl_trace_string(trace, "(submission)")};
        add_pair(pairing, &submission, op);
    } else if (!call) {
        pairing->unlinked += op->kind == RTL_OP_KERNEL;
    } else if (admits(pairing, call, op)) {
        size_t *earliest = &pairing->earliest[call - trace->slices.items];
        if (!*earliest || op->start_ns < trace->ops.items[*earliest - 1].start_ns)
            *earliest = index + 1;
        if (pairing->input->options->launches.every_op)
            add_pair(pairing, call, op);
    }
}

static void pair_all(struct pairing *pairing)
{
    const struct rtl_trace *trace = pairing->input->trace;
    const struct rtl_launch_options *options = &pairing->input->options->launches;
    for (size_t i = 0; i < trace->ops.count; i++)
        if (!is_left_out(pairing, &trace->ops.items[i]))
            pair_op(pairing, i);
    for (size_t i = 0; i < trace->slices.count; i++) {
        const struct rtl_slice *call = &trace->slices.items[i];
        size_t earliest = pairing->earliest[i];
        if (earliest && !options->every_op)
            add_pair(pairing, call, &trace->ops.items[earliest - 1]);
        else if (!earliest && options->every_call && rtl_is_runtime_call(call))
            add_pair(pairing, call, NULL);
    }
    if (pairing->unlinked)
        rtl_book_remark(pairing->input->book,
                        "api_kernel_summary leaves out %zu kernels whose call is not in the trace",
                        pairing->unlinked);
}

static int by_key(const void *left, const void *right, void *trace)
{
    const struct row_key *a = &((const struct row *)left)->key,
                         *b = &((const struct row *)right)->key;
    if (a->pid != b->pid)
        return RTL_ORDER(a->pid, b->pid);
    if (a->tid != b->tid)
        return RTL_ORDER(a->tid, b->tid);
    if (a->device != b->device)
        return RTL_ORDER(a->device, b->device);
    int order = strcmp(rtl_trace_text(trace, a->call), rtl_trace_text(trace, b->call));
    return order ? order : strcmp(rtl_trace_text(trace, a->work), rtl_trace_text(trace, b->work));
}

static void add_row(const struct rtl_trace *trace, struct rtl_table *table, struct row *row)
{
    rtl_table_integer(table, row->key.pid);
    rtl_table_integer(table, row->key.tid);
    rtl_table_integer(table, row->key.device);
    rtl_table_integer(table, (int64_t)row->series[CALL].count);
    rtl_table_integer(table, (int64_t)row->series[QUEUE].count);
    for (size_t measure = 0; measure < MEASURES; measure++) {
        struct rtl_stats stats = rtl_stats_of(&row->series[measure]);
        rtl_table_real(table, stats.mean);
        rtl_table_real(table, stats.median);
        rtl_table_integer(table, stats.min);
        rtl_table_integer(table, stats.max);
        rtl_table_real(table, stats.deviation);
        free(row->series[measure].items);
    }
    rtl_table_text(table, rtl_trace_text(trace, row->key.call));
    rtl_table_text(table, rtl_trace_text(trace, row->key.work));
}

static bool fill(struct rtl_sheet_input *input, struct rtl_table *table, struct rtl_error *err)
{
    struct rtl_trace *trace = input->trace;
    const char *pattern = input->options->launches.exclude;
    struct pairing pairing = {.input = input};
    if (pattern && *pattern && !rtl_pattern_compile(pattern, &pairing.exclude, err))
        return false;
    pairing.earliest = calloc(trace->slices.count + 1, sizeof *pairing.earliest);
    bool ok = (pairing.earliest || rtl_fail_memory(err)) &&
              rtl_find_launchers(trace, RTL_PROGRAMS_CALL, &pairing.calls, err);
    if (ok)
        pair_all(&pairing);
    if (pairing.rows.count)
        qsort_r(pairing.rows.items, pairing.rows.count, sizeof *pairing.rows.items, by_key, trace);
    for (size_t i = 0; i < pairing.rows.count; i++)
        add_row(trace, table, &pairing.rows.items[i]);
    table->out_of_memory |= pairing.out_of_memory;
    ok = ok && rtl_pattern_check_searches(pairing.exclude, err);
    rtl_pattern_destroy(pairing.exclude);
    free(pairing.rows.items);
    free(pairing.earliest);
    rtl_strtab_free(&pairing.keys);
    free(pairing.calls);
    rtl_map_free(&pairing.excluded_names);
    rtl_map_free(&pairing.launch_names);
    return ok;
}

const struct rtl_sheet rtl_sheet_launches = {
    .name = "api_kernel_summary",
    .need = RTL_NEEDS_LAUNCHES,
    RTL_COLUMNS(columns),
    .fill = fill,
};
