/* Kernels one by one, the longest first. */
#include "base/sort.h"
#include "sheets/sheet.h"

enum { DETAILS_UNASKED = 10000 };

static const struct rtl_column detail_columns[] = {
    {"name", RTL_COL_TEXT, "the kernel"},
    {"Kernel duration (µs)", RTL_COL_US, "of this dispatch"},
    {"stream", RTL_COL_INTEGER, "its stream, if known"},
    {"dispatch_id", RTL_COL_INTEGER, "its number in the file; in a database, the op's id"},
    {"grid_x", RTL_COL_INTEGER, "work-items"},
    {"grid_y", RTL_COL_INTEGER, "work-items"},
    {"grid_z", RTL_COL_INTEGER, "work-items"},
    {"block_x", RTL_COL_INTEGER, "work-items in a workgroup"},
    {"block_y", RTL_COL_INTEGER, "work-items in a workgroup"},
    {"block_z", RTL_COL_INTEGER, "work-items in a workgroup"},
    {"agent_id", RTL_COL_INTEGER, "rocprofv3's handle for the GPU, or else the GPU's number"},
    {"thread_id", RTL_COL_INTEGER, "the thread that launched it"},
    {"start_ms", RTL_COL_MS, "as --start counts"},
    {"start_ns", RTL_COL_NS, "on the trace's clock"},
};

static void add_sizes(struct rtl_table *table, uint64_t x, uint64_t y, uint64_t z)
{
    const uint64_t sizes[] = {x, y, z};
    for (size_t axis = 0; axis < RTL_COUNT(sizes); axis++)
        rtl_table_integer(table, x ? (int64_t)RTL_MAX(sizes[axis], 1) : RTL_UNKNOWN);
}

struct dispatch {
    int64_t start_ns;
    uint64_t id;
    rtl_str name;
    uint32_t shape, queue, thread;
};

/* The longest so far. Whenever there are twice too many, the shorter half goes. */
struct ranking {
    struct rtl_sheet_input *input;
    size_t wanted, seen;
    int64_t least_ns;
    RTL_ARRAY(struct rtl_keyed) order; /* by minus their duration */
    RTL_ARRAY(struct dispatch) dispatches;
    struct rtl_map name_cells; /* names are long, and looked at once */
    bool out_of_memory;
};

static void keep_longest(struct ranking *ranking)
{
    struct rtl_keyed *order = ranking->order.items;
    const size_t kept = RTL_MIN(ranking->order.count, ranking->wanted);
    struct dispatch *longest = malloc((kept + 1) * sizeof *longest);
    if (!longest || !rtl_sort_keyed(order, ranking->order.count)) {
        ranking->out_of_memory = true;
        free(longest);
        return;
    }
    for (uint32_t i = 0; i < kept; i++) {
        longest[i] = ranking->dispatches.items[order[i].index];
        order[i].index = i;
        ranking->least_ns = -order[i].key;
    }
    free(ranking->dispatches.items);
    ranking->dispatches.items = longest;
    ranking->dispatches.count = ranking->dispatches.capacity = ranking->order.count = kept;
}

static void rank_dispatch(void *context, const struct rtl_op *op)
{
    struct ranking *ranking = context;
    const int64_t ns = op->end_ns - op->start_ns;
    ranking->seen += op->kind == RTL_OP_KERNEL;
    if (op->kind != RTL_OP_KERNEL || ns <= ranking->least_ns || ranking->out_of_memory)
        return;
    ranking->out_of_memory =
        !RTL_PUSH(&ranking->order, (struct rtl_keyed){-ns, (uint32_t)ranking->order.count}) ||
        !RTL_PUSH(&ranking->dispatches, (struct dispatch){op->start_ns, op->dispatch_id,
                                                          rtl_sheet_brief_name(ranking->input, op),
                                                          op->shape, op->queue, op->thread});
    if (!ranking->out_of_memory && ranking->order.count / 2 > ranking->wanted)
        keep_longest(ranking);
}

static void add_dispatch(struct ranking *ranking, struct rtl_table *table, size_t place)
{
    const struct rtl_sheet_input *input = ranking->input;
    const struct rtl_trace *trace = input->trace;
    const struct dispatch *dispatch = &ranking->dispatches.items[place];
    const struct rtl_shape *shape = &trace->shapes.items[dispatch->shape];
    const struct rtl_queue *queue = &trace->queues.items[dispatch->queue];
    const struct rtl_gpu *gpu = &trace->gpus.items[queue->gpu];
    const uint64_t *cell = rtl_map_find(&ranking->name_cells, dispatch->name);
    if (cell) {
        rtl_table_repeat(table, *cell);
    } else {
        table->out_of_memory |=
            !rtl_map_put(&ranking->name_cells, dispatch->name, table->cells.count);
        rtl_table_text(table, rtl_trace_text(trace, dispatch->name));
    }
    rtl_table_integer(table, -ranking->order.items[place].key);
    rtl_table_integer(table, queue->stream);
    rtl_table_integer(table, (int64_t)dispatch->id);
    add_sizes(table, shape->grid[0], shape->grid[1], shape->grid[2]);
    add_sizes(table, shape->workgroup[0], shape->workgroup[1], shape->workgroup[2]);
    rtl_table_integer(table, gpu->handle != RTL_UNKNOWN ? gpu->handle : gpu->id);
    rtl_table_integer(table, trace->threads.items[dispatch->thread].tid);
    if (!input->options->compat) {
        rtl_table_integer(table, dispatch->start_ns - input->contents.origin_ns);
        rtl_table_integer(table, dispatch->start_ns);
    }
}

static bool fill_details(struct rtl_sheet_input *input, struct rtl_table *table,
                         struct rtl_error *err)
{
    const struct rtl_kernel_options *options = &input->options->kernels;
    const bool is_unasked = !options->details && options->most_details == RTL_UNKNOWN;
    struct ranking ranking = {
        input, is_unasked ? DETAILS_UNASKED : rtl_at_most(UINT32_MAX / 2, options->most_details),
        .least_ns = -1};
    const bool ok = rtl_sheet_scan_ops(input, RTL_DETAIL_LAUNCH, rank_dispatch, &ranking, err);
    if (is_unasked && ranking.seen > DETAILS_UNASKED)
        rtl_book_remark(
            input->book,
            "kernel_details has the longest %d of %zu dispatches; --kernel-details lists all",
            DETAILS_UNASKED, ranking.seen);
    if (!ranking.out_of_memory)
        keep_longest(&ranking);
    table->out_of_memory |=
        ranking.out_of_memory ||
        !RTL_RESERVE(&table->cells, ranking.order.count * table->columns.count + 1);
    for (size_t i = 0; !table->out_of_memory && i < ranking.order.count; i++)
        add_dispatch(&ranking, table, i);
    free(ranking.order.items);
    free(ranking.dispatches.items);
    rtl_map_free(&ranking.name_cells);
    return ok;
}

static bool wants_details(const struct rtl_sheet_input *input)
{
    const struct rtl_sheet_options *options = input->options;
    return input->list->is_exhaustive || options->kernels.details ||
           (options->kernels.most_details != RTL_UNKNOWN && !options->compat);
}

const struct rtl_sheet rtl_sheet_kernel_details = {
    .name = "kernel_details",
    .need = RTL_NEEDS_KERNELS,
    RTL_COLUMNS(detail_columns),
    .added_columns = 2,
    .wanted = wants_details,
    .scans = true,
    .fill = fill_details,
};
