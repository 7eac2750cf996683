/* XLA's collectives, by instruction. */
#include <math.h>
#include <stdlib.h>

#include "sheets/jax/jax.h"

static const struct kind {
    const char *name;
    bool gathers; /* so that its operands are one GPU's part of the whole */
    int passes;   /* over the bus, each of (n - 1) / n of the data; 0 for one of all */
} kinds[] = {
    {"all-reduce", false, 2}, {"all-gather", true, 1},          {"reduce-scatter", false, 1},
    {"all-to-all", false, 1}, {"collective-permute", false, 0}, {"collective-broadcast", false, 0},
};

static const struct rtl_column columns[] = {
    {"collective", RTL_COL_TEXT, "its kind"},
    {"hlo_module", RTL_COL_TEXT, "its program"},
    {"hlo_op", RTL_COL_TEXT, "its instruction"},
    {"Input Dims", RTL_COL_TEXT, "the sizes of its operands"},
    {"Input type", RTL_COL_TEXT, "their types"},
    {"Group size", RTL_COL_INTEGER, "the GPUs that take part in each"},
    {"Full msg size (MB)", RTL_COL_REAL, "2^20 bytes of the whole data"},
    {"count", RTL_COL_INTEGER, "how often it ran"},
    {"algo bw (GB/s)", RTL_COL_REAL, "2^30 bytes of that data a second, at the mean latency"},
    {"bus bw (GB/s)", RTL_COL_REAL, "what that puts on each link"},
    {"kernel time ms per gpu", RTL_COL_MS, "a GPU's time in it, waiting included"},
};

static const struct kind *kind_of(const struct rtl_hlo_instruction *instruction)
{
    for (size_t i = 0; instruction && i < RTL_COUNT(kinds); i++)
        if (strstr(instruction->opcode, kinds[i].name) || strstr(instruction->name, kinds[i].name))
            return &kinds[i];
    return NULL;
}

static const char *instruction_key(struct rtl_jax_view *view, uint32_t index, const void *context)
{
    const struct rtl_xla_site *site = &view->xla.sites.items[index];
    (void)context;
    if (!view->texts[index].is_listed || !kind_of(site->instruction) ||
        strcmp(site->category, RTL_XLA_COMMUNICATION) != 0)
        return NULL;
    return rtl_jax_text(view, rtl_arena_format(&view->arena, "%s %s %s", site->module,
                                               site->instruction->name, view->texts[index].dims));
}

/* A GPU's nth kernel is of the nth run. The last GPU to come waits for none, and so is the fastest.
 */
static size_t find_latencies(struct rtl_jax_view *view, const struct rtl_kernel_set *set,
                             int64_t *gpus)
{
    size_t runs = 0, run = 0;
    *gpus = 0;
    for (size_t i = 0; i < set->members.count; i++, run++) {
        const struct rtl_op *op = set->members.items[i]->op;
        if (!i || rtl_op_gpu(view->input->trace, op) !=
                      rtl_op_gpu(view->input->trace, set->members.items[i - 1]->op)) {
            run = 0;
            ++*gpus;
        }
        double ns = (double)(op->end_ns - op->start_ns);
        view->values[run] = run < runs ? fmin(view->values[run], ns) : ns;
        runs = RTL_MAX(runs, run + 1);
    }
    return runs;
}

static void add_row(struct rtl_jax_view *view, const struct rtl_kernel_set *set,
                    struct rtl_table *table)
{
    uint32_t index = set->members.items[0]->site;
    const struct rtl_xla_site *site = &view->xla.sites.items[index];
    const struct kind *kind = kind_of(site->instruction);
    int64_t gpus;
    size_t runs = find_latencies(view, set, &gpus);
    const struct rtl_statistics latency = rtl_statistics_of(view->values, runs);
    /* An instruction with no groups has one of all. */
    int64_t members = site->instruction->group_size > 0 ? site->instruction->group_size : gpus;
    double megabytes =
        view->texts[index].input_bytes * (kind->gathers ? (double)members : 1) / (1 << 20);
    double bandwidth = megabytes / 1024 / (latency.mean / 1e9);
    const char *texts[] = {kind->name, site->module, site->instruction->name,
                           view->texts[index].dims, view->texts[index].types};
    for (size_t i = 0; i < RTL_COUNT(texts); i++)
        rtl_table_text(table, texts[i]);
    rtl_table_integer(table, members);
    rtl_table_real(table, megabytes);
    rtl_table_integer(table, (int64_t)runs);
    rtl_table_real(table, bandwidth);
    rtl_table_real(table, kind->passes ? bandwidth * kind->passes * rtl_ratio(members - 1, members)
                                       : bandwidth);
    rtl_table_real(table, rtl_ratio(set->total_ns, gpus));
    rtl_add_statistics_cells(table, &latency);
}

void rtl_add_xla_collectives(struct rtl_jax_view *view)
{
    struct rtl_kernel_sets sets = {0};
    if (!view->input->options->pytorch.no_collectives)
        rtl_group_kernels(view, instruction_key, NULL, &sets);
    struct rtl_table *table = sets.list.count ? rtl_book_add(view->input->book, "xla_collectives",
                                                             columns, RTL_COUNT(columns))
                                              : NULL;
    if (table)
        rtl_add_statistics_columns(
            table, (struct rtl_column){"comm_latency", RTL_COL_US, "a run's shortest kernel"});
    for (size_t i = 0; table && i < sets.list.count; i++)
        add_row(view, &sets.list.items[i], table);
    rtl_kernel_sets_free(&sets);
}
