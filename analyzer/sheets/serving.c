/* A server's tokens a second and latencies, from what its annotations say of each step. */
#include "analysis/steps/steps.h"
#include "analysis/tree/tree.h"
#include "base/sort.h"
#include "sheets/sheet.h"

#define PERCENTILE_COLUMNS(prefix, what)                       \
    {prefix "_p50_us", RTL_COL_US, "the median " what},        \
        {prefix "_p90_us", RTL_COL_US, "its 90th percentile"}, \
    {                                                          \
        prefix "_p99_us", RTL_COL_US, "its 99th"               \
    }

static const struct rtl_column summary_columns[] = {
    {"steps", RTL_COL_INTEGER, "that have requests"},
    {"tokens_per_second", RTL_COL_REAL, "read and made, over the periods of those steps"},
    {"output_tokens_per_second", RTL_COL_REAL, "made by decoding"},
    PERCENTILE_COLUMNS(
        "output_token",
        "time for each output token: from the last step that decoded to the end of its own"),
    PERCENTILE_COLUMNS("prefill", "period of a step that reads prompts"),
    {"decode_steps_held_up", RTL_COL_INTEGER,
     "that shared their step with a prefill, or had to wait for one"},
    {"held_up_us", RTL_COL_US, "what that added to the median decode step, in all"},
    {"host_between_steps_us", RTL_COL_US,
     "the host's median time from the end of one step's annotation to the next"},
    {"idle_between_steps_us", RTL_COL_US,
     "the GPU's median time from one step's work to the next one's"},
    {"padding_percent", RTL_COL_PERCENT,
     "of the tokens of the captured graphs that were replayed; it needs --capture-folder"},
};

static const struct rtl_column batch_columns[] = {
    {"phase", RTL_COL_TEXT, "prefill, decode or mixed"},
    {"batch_size", RTL_COL_INTEGER,
     "the requests of a decode step; else the new tokens, rounded up to a power of two"},
    {"steps", RTL_COL_INTEGER, "how many"},
    {"tokens", RTL_COL_INTEGER, "that they read and made"},
    {"tokens_per_second", RTL_COL_REAL, "over their periods"},
    PERCENTILE_COLUMNS("step", "period: the time for each output token, or the prefill time"),
    {"padding_percent", RTL_COL_PERCENT, "of the tokens of the captured graphs that were replayed"},
};

/* Times, each with a weight. */
struct samples {
    struct rtl_keyed *items;
    size_t count, capacity;
};

struct tally {
    int64_t steps, tokens, ns, used, captured;
};

struct serving {
    struct rtl_sheet_input *input;
    const struct rtl_steps *steps;
    bool out_of_memory;
};

static void add_sample(struct serving *serving, struct samples *samples, int64_t ns, int64_t weight)
{
    serving->out_of_memory |=
        weight && !RTL_PUSH(samples, (struct rtl_keyed){ns, (uint32_t)weight});
}

/* The least time that so many percent of the weight do not exceed; RTL_UNKNOWN for none. */
static int64_t percentile(struct serving *serving, struct samples *samples, int64_t percent)
{
    int64_t all = 0, sum = 0;
    serving->out_of_memory |= !rtl_sort_keyed(samples->items, samples->count);
    for (size_t i = 0; i < samples->count; i++)
        all += samples->items[i].index;
    for (size_t i = 0; i < samples->count; i++)
        if ((double)(sum += samples->items[i].index) * 100 >= (double)all * (double)percent)
            return samples->items[i].key;
    return RTL_UNKNOWN;
}

static void add_percentiles(struct serving *serving, struct rtl_table *table,
                            struct samples *samples)
{
    static const int64_t percents[] = {50, 90, 99};
    for (size_t i = 0; i < RTL_COUNT(percents); i++)
        rtl_table_integer(table, percentile(serving, samples, percents[i]));
}

static void count_step(const struct serving *serving, struct tally *tally, size_t index)
{
    const struct rtl_step *step = &serving->steps->list.items[index];
    const struct rtl_tree *tree = serving->input->sources->subjects[0].tree;
    const int64_t captured =
        tree && step->load.batch
            ? (int64_t)RTL_MIN(rtl_map_get(&tree->captured_batches, index), (uint64_t)INT32_MAX)
            : 0;
    tally->steps++;
    tally->tokens += step->load.tokens[RTL_PREFILL] + step->load.tokens[RTL_DECODE];
    tally->ns += step->length_ns;
    tally->used += captured ? step->load.batch : 0;
    tally->captured += captured;
}

static double per_second(int64_t tokens, int64_t ns)
{
    return ns ? 1e9 * rtl_ratio(tokens, ns) : NAN;
}

static double padding_of(const struct tally *tally)
{
    return tally->captured ? 100 - 100 * rtl_ratio(tally->used, tally->captured) : NAN;
}

static void add_summary(struct serving *serving, struct rtl_table *table)
{
    enum { OUTPUT, PREFILL, DECODE, HELD_UP, HOST, IDLE, LISTS };
    const struct rtl_step *steps = serving->steps->list.items;
    struct samples lists[LISTS] = {0};
    struct tally all = {0};
    int64_t made = 0, waited_ns = RTL_UNKNOWN,
            added_ns = 0; /* by prefills, since the last decoding */
    for (size_t i = 0; i < serving->steps->list.count; i++) {
        const struct rtl_step *step = &steps[i];
        const bool reads = step->load.requests[RTL_PREFILL],
                   decodes = step->load.requests[RTL_DECODE];
        if (!reads && !decodes)
            continue;
        const int64_t ns = step->length_ns + RTL_MAX(waited_ns, 0);
        count_step(serving, &all, i);
        made += step->load.tokens[RTL_DECODE];
        add_sample(serving, &lists[OUTPUT],
                   ns / RTL_MAX(step->load.tokens[RTL_DECODE] /
                                    RTL_MAX(step->load.requests[RTL_DECODE], 1),
                                1),
                   step->load.tokens[RTL_DECODE]);
        add_sample(serving, &lists[PREFILL], step->length_ns, reads);
        add_sample(serving, &lists[reads || waited_ns > 0 ? HELD_UP : DECODE], ns, decodes);
        waited_ns = decodes ? 0 : waited_ns == RTL_UNKNOWN ? waited_ns : ns;
        if (i)
            add_sample(serving, &lists[HOST], step->start_ns - step[-1].end_ns, 1);
        if (i && step->on_busiest.count && step[-1].on_busiest.count)
            add_sample(serving, &lists[IDLE],
                       RTL_MAX(step->on_busiest.start_ns - step[-1].on_busiest.end_ns, 0), 1);
    }
    const int64_t usual_ns = percentile(serving, &lists[DECODE], 50);
    for (size_t i = 0; usual_ns != RTL_UNKNOWN && i < lists[HELD_UP].count; i++)
        added_ns += RTL_MAX(lists[HELD_UP].items[i].key - usual_ns, 0);
    rtl_table_integer(table, all.steps);
    rtl_table_real(table, per_second(all.tokens, all.ns));
    rtl_table_real(table, per_second(made, all.ns));
    add_percentiles(serving, table, &lists[OUTPUT]);
    add_percentiles(serving, table, &lists[PREFILL]);
    rtl_table_integer(table, (int64_t)lists[HELD_UP].count);
    rtl_table_integer(table,
                      usual_ns == RTL_UNKNOWN && lists[HELD_UP].count ? RTL_UNKNOWN : added_ns);
    rtl_table_integer(table, percentile(serving, &lists[HOST], 50));
    rtl_table_integer(table, serving->input->coverage.gaps_are_idle
                                 ? percentile(serving, &lists[IDLE], 50)
                                 : RTL_UNKNOWN);
    rtl_table_real(table, padding_of(&all));
    for (size_t i = 0; i < LISTS; i++)
        free(lists[i].items);
}

static int64_t batch_of(const struct rtl_step_load *load)
{
    int64_t size = 1;
    while (size < load->tokens[RTL_PREFILL] + load->tokens[RTL_DECODE])
        size *= 2;
    return load->requests[RTL_PREFILL] ? size : load->requests[RTL_DECODE];
}

/* `order` has the steps by phase and batch size. */
static void add_batches(struct serving *serving, struct rtl_table *table,
                        const struct samples *order)
{
    const struct rtl_step *steps = serving->steps->list.items;
    struct samples periods = {0};
    for (size_t first = 0, end = 0; first < order->count; first = end) {
        const struct rtl_step_load *load = &steps[order->items[first].index].load;
        struct tally tally = {0};
        for (periods.count = 0;
             end < order->count && order->items[end].key == order->items[first].key; end++) {
            count_step(serving, &tally, order->items[end].index);
            add_sample(serving, &periods, steps[order->items[end].index].length_ns, 1);
        }
        rtl_table_text(table, rtl_step_phase(load));
        rtl_table_integer(table, batch_of(load));
        rtl_table_integer(table, tally.steps);
        rtl_table_integer(table, tally.tokens);
        rtl_table_real(table, per_second(tally.tokens, tally.ns));
        add_percentiles(serving, table, &periods);
        rtl_table_real(table, padding_of(&tally));
    }
    free(periods.items);
}

static bool add(struct rtl_sheet_input *input, struct rtl_error *err)
{
    const struct rtl_steps *steps = rtl_sheet_find_steps(input, err);
    struct serving serving = {input, steps, false};
    struct samples order = {0};
    for (uint32_t i = 0; steps && i < steps->list.count; i++) {
        const struct rtl_step_load *load = &steps->list.items[i].load;
        const char *phase = rtl_step_phase(load);
        serving.out_of_memory |=
            phase &&
            !RTL_PUSH(&order, (struct rtl_keyed){(int64_t)*phase << 40 | batch_of(load), i});
    }
    if (order.count) {
        struct rtl_table *summary = rtl_book_add(input->book, "serving", summary_columns,
                                                 RTL_COUNT(summary_columns)),
                         *batches = rtl_book_add(input->book, "serving_by_batch", batch_columns,
                                                 RTL_COUNT(batch_columns));
        serving.out_of_memory |= !summary || !batches || !rtl_sort_keyed(order.items, order.count);
        if (!serving.out_of_memory) {
            add_summary(&serving, summary);
            add_batches(&serving, batches, &order);
        }
    }
    free(order.items);
    return steps && (!serving.out_of_memory || rtl_fail_memory(err));
}

static bool is_wanted(const struct rtl_sheet_input *input)
{
    return !input->options->compat;
}

const struct rtl_sheet rtl_sheet_serving = {
    .name = "serving", .need = RTL_NEEDS_GPU_WORK, .wanted = is_wanted, .add = add};
