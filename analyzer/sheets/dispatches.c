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

enum { DURATION = 1, ID = 3, FROM_ORIGIN = 12, START };

/* What the other columns go by. Compared as bytes. */
struct setting {
    rtl_str name;
    uint32_t shape, queue, thread;
};

struct dispatch {
    int64_t minus_ns, start_ns;
    uint64_t id;
    rtl_str setting; /* counts from 1 */
};

/* The book keeps it, and rows are made from it as they are written. */
struct listing {
    RTL_ARRAY(struct dispatch) dispatches;
    struct rtl_cell *settings; /* a row for each */
    size_t width;
    int64_t origin_ns;
};

/* The longest so far. Whenever there are twice too many, the shorter half goes. */
struct ranking {
    struct rtl_sheet_input *input;
    struct listing *listing;
    size_t wanted, seen;
    int64_t least_ns;
    struct rtl_strtab settings;
    bool out_of_memory;
};

static void keep_longest(struct ranking *ranking)
{
    __typeof__(ranking->listing->dispatches) *all = &ranking->listing->dispatches;
    ranking->out_of_memory |= !rtl_sort_by_key(all->items, all->count, sizeof *all->items);
    all->count = RTL_MIN(all->count, ranking->wanted);
    ranking->least_ns = all->count ? -all->items[all->count - 1].minus_ns : INT64_MAX;
}

static void rank_dispatch(void *context, const struct rtl_op *op)
{
    struct ranking *ranking = context;
    struct dispatch dispatch = {op->start_ns - op->end_ns, op->start_ns, op->dispatch_id, 0};
    ranking->seen += op->kind == RTL_OP_KERNEL;
    if (op->kind != RTL_OP_KERNEL || -dispatch.minus_ns <= ranking->least_ns)
        return;
    const struct setting setting = {rtl_sheet_brief_name(ranking->input, op), op->shape, op->queue,
                                    op->thread};
    ranking->out_of_memory |=
        !rtl_strtab_intern(&ranking->settings, &setting, sizeof setting, &dispatch.setting) ||
        !RTL_PUSH(&ranking->listing->dispatches, dispatch);
    if (ranking->listing->dispatches.count / 2 > ranking->wanted)
        keep_longest(ranking);
}

static void add_setting(const struct rtl_trace *trace, struct rtl_table *table,
                        const struct setting *setting)
{
    const struct rtl_shape *shape = &trace->shapes.items[setting->shape];
    const struct rtl_queue *queue = &trace->queues.items[setting->queue];
    const struct rtl_gpu *gpu = &trace->gpus.items[queue->gpu];
    rtl_table_text(table, rtl_trace_text(trace, setting->name));
    rtl_table_empty(table);
    rtl_table_integer(table, queue->stream);
    rtl_table_empty(table);
    add_sizes(table, shape->grid[0], shape->grid[1], shape->grid[2]);
    add_sizes(table, shape->workgroup[0], shape->workgroup[1], shape->workgroup[2]);
    rtl_table_integer(table, gpu->handle != RTL_UNKNOWN ? gpu->handle : gpu->id);
    rtl_table_integer(table, trace->threads.items[setting->thread].tid);
    for (size_t column = FROM_ORIGIN; column < table->columns.count; column++)
        rtl_table_empty(table);
}

static struct rtl_cell cell_of(int64_t value)
{
    return (struct rtl_cell){value == RTL_UNKNOWN ? RTL_CELL_EMPTY : RTL_CELL_INTEGER,
                             .integer = value};
}

static void copy_row(const void *context, size_t row, struct rtl_cell *cells)
{
    const struct listing *listing = context;
    const struct dispatch *dispatch = &listing->dispatches.items[row];
    memcpy(cells, &listing->settings[(dispatch->setting - 1) * listing->width],
           listing->width * sizeof *cells);
    cells[DURATION] = cell_of(-dispatch->minus_ns);
    cells[ID] = cell_of((int64_t)dispatch->id);
    if (listing->width > START) {
        cells[FROM_ORIGIN] = cell_of(dispatch->start_ns - listing->origin_ns);
        cells[START] = cell_of(dispatch->start_ns);
    }
}

static void destroy_listing(void *listing)
{
    free(((struct listing *)listing)->dispatches.items);
    free(((struct listing *)listing)->settings);
    free(listing);
}

static void make_rows(const struct ranking *ranking, struct rtl_table *table)
{
    struct listing *listing = ranking->listing;
    for (rtl_str number = 1; number < rtl_strtab_limit(&ranking->settings); number++)
        add_setting(ranking->input->trace, table,
                    (const struct setting *)rtl_strtab_text(&ranking->settings, number));
    listing->settings = table->cells.items;
    listing->width = table->columns.count;
    listing->origin_ns = ranking->input->contents.origin_ns;
    table->cells = (__typeof__(table->cells)){0};
    table->out_of_memory |= ranking->out_of_memory;
    rtl_table_make_rows(
        table, (struct rtl_row_maker){listing->dispatches.count, NULL, listing, .copy = copy_row});
}

static bool fill_details(struct rtl_sheet_input *input, struct rtl_table *table,
                         struct rtl_error *err)
{
    const struct rtl_kernel_options *options = &input->options->kernels;
    const bool is_unasked = !options->details && options->most_details == RTL_UNKNOWN;
    struct ranking ranking = {
        input, rtl_book_allocate(input->book, sizeof *ranking.listing, destroy_listing),
        is_unasked ? DETAILS_UNASKED : rtl_at_most(SIZE_MAX, options->most_details),
        .least_ns = -1};
    if (!ranking.listing)
        return rtl_fail_memory(err);
    const bool ok = rtl_sheet_scan_ops(input, RTL_DETAIL_LAUNCH, rank_dispatch, &ranking, err);
    if (is_unasked && ranking.seen > DETAILS_UNASKED)
        rtl_book_remark(
            input->book,
            "kernel_details has the longest %d of %zu dispatches; --kernel-details lists all",
            DETAILS_UNASKED, ranking.seen);
    keep_longest(&ranking);
    make_rows(&ranking, table);
    rtl_strtab_free(&ranking.settings);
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
