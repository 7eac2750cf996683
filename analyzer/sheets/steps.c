/* Each step's phase and time. */
#include "sheets/sheet.h"

static const struct rtl_column columns[] = {
    {"step", RTL_COL_INTEGER, "its number, from 0, as --steps takes it"},
    {"phase", RTL_COL_TEXT, "prefill, decode or mixed, if its annotation says"},
    {"start_ms", RTL_COL_MS, "its start, from the first step's"},
    {"length_us", RTL_COL_US, "its period on the busiest GPU, until that begins the next step"},
    {"host_us", RTL_COL_US,
     "the host's time to the next step's start; of the last, to its own end"},
    {"busy_us", RTL_COL_US, "GPU time of the work that it launched, on the busiest GPU"},
    {"idle_us", RTL_COL_US, "what that leaves of its length"},
    {"gpu_span_us", RTL_COL_US, "from the start of its first GPU work to the end of its last"},
    {"gpu_events", RTL_COL_INTEGER, "its kernels, copies and fills"},
    {"batch_size", RTL_COL_INTEGER, "its new tokens"},
    {"prefill_requests", RTL_COL_INTEGER, "requests whose prompt it reads"},
    {"decode_requests", RTL_COL_INTEGER, "requests for which it makes a token"},
    {"name", RTL_COL_TEXT, "its marker"},
    {"found_by", RTL_COL_TEXT, "annotations, profiler steps, marker ranges or repeating kernels"},
};

static void add_row(const struct rtl_sheet_input *input, const struct rtl_steps *steps,
                    size_t index, struct rtl_table *table)
{
    const struct rtl_step *step = &steps->list.items[index];
    const char *phase = rtl_step_phase(&step->load);
    int64_t span_ns = step->gpu_end_ns - step->gpu_start_ns;
    const int64_t numbers[] = {
        step->start_ns - steps->list.items->start_ns,
        step->length_ns,
        step->host_ns,
        step->busy_ns,
        input->coverage.gaps_are_idle ? RTL_MAX(step->length_ns - step->busy_ns, 0) : RTL_UNKNOWN,
        span_ns,
        step->work_count,
        step->load.batch ? step->load.batch : RTL_UNKNOWN,
        phase ? step->load.requests[RTL_PREFILL] : RTL_UNKNOWN,
        phase ? step->load.requests[RTL_DECODE] : RTL_UNKNOWN};
    rtl_table_integer(table, (int64_t)index);
    rtl_table_text_or_empty(table, phase);
    for (size_t i = 0; i < RTL_COUNT(numbers); i++)
        rtl_table_integer(table, numbers[i]);
    rtl_table_text_or_empty(table, rtl_trace_text(input->trace, step->name));
    rtl_table_text(table, steps->source);
}

static bool fill(struct rtl_sheet_input *input, struct rtl_table *table, struct rtl_error *err)
{
    const struct rtl_steps *steps = rtl_sheet_find_steps(input, err);
    for (size_t i = 0; steps && i < steps->list.count; i++)
        add_row(input, steps, i, table);
    if (steps && !steps->list.count && !input->list->is_exhaustive)
        rtl_book_remark(input->book, "steps is left out: the trace " RTL_NO_STEPS);
    return steps;
}

static bool is_wanted(const struct rtl_sheet_input *input)
{
    return !input->options->compat;
}

const struct rtl_sheet rtl_sheet_steps = {
    .name = "steps",
    .need = RTL_NEEDS_GPU_WORK,
    RTL_COLUMNS(columns),
    .omitted_if_empty = true,
    .wanted = is_wanted,
    .fill = fill,
};
