/* The GPU's work: kernels, batches of them, and copies. */
#include "collect/store.h"

#include "base/array.h"

#include <inttypes.h>

static int64_t stream_of(const struct spool_origin *origin)
{
    return origin->stream == SPOOL_NO_STREAM ? RTL_RPD_NONE : origin->stream;
}

/* Whether the op may have its details on the row of its HIP call, if no other op has. */
static bool may_share_row(const struct spool_origin *origin)
{
    return origin->call_id && !origin->in_graph;
}

/* Adds the op, and a row for its submission if `api` is its own id. */
static void add_op(struct store *store, const struct spool_block *block, struct rtl_rpd_op *op,
                   const struct spool_origin *origin, int64_t api, const char *submission)
{
    op->range = (int64_t)origin->range_id;
    op->correlation = origin->call_id ? (int64_t)origin->call_id : op->id;
    rtl_rpd_add_op(store->writer, op, api);
    store->latest_ns = RTL_MAX(store->latest_ns, op->end);
    if (api != op->id)
        return;
    const struct rtl_rpd_api row = {
        .id = api,
        .pid = block->pid,
        .tid = origin->tid,
        .start = origin->time_ns,
        .end = origin->time_ns,
        .name = store_constant(store, submission),
        .category = store_constant(store, "submission"),
        .domain = store_constant(store, "hsa"),
        .args = RTL_RPD_EMPTY_TEXT,
        .correlation = op->correlation,
    };
    rtl_rpd_add_api(store->writer, &row);
}

/* A kernel, or a batch: the records from `first` on that were timed. */
struct piece {
    const struct spool_kernel *first;
    int64_t id, end_ns;
    uint64_t kernels;
};

static int64_t name_batch(struct store *store, const struct piece *piece)
{
    char name[64];
    const int size =
        snprintf(name, sizeof name, "%s of %" PRIu64 " kernels",
                 piece->first->origin.in_graph ? "Graph replay" : "Batch", piece->kernels);
    rtl_rpd_run(store->writer, "INSERT OR IGNORE INTO rtl_batch VALUES (?, ?)", "tl", name,
                piece->kernels);
    return rtl_rpd_text(store->writer, name, (size_t)size);
}

static struct rtl_rpd_kernel details_of(struct store *store, const struct piece *piece)
{
    const struct spool_kernel *kernel = piece->first;
    if (piece->kernels > 1)
        return (struct rtl_rpd_kernel){.name = name_batch(store, piece)};
    return (struct rtl_rpd_kernel){
        .grid = {kernel->grid[0], kernel->grid[1], kernel->grid[2]},
        .workgroup = {kernel->workgroup[0], kernel->workgroup[1], kernel->workgroup[2]},
        .lds = kernel->lds_bytes,
        .scratch = kernel->scratch_bytes,
        .name = store_kernel_name(store, kernel->symbol_id),
        .symbol = (int64_t)kernel->symbol_id,
    };
}

static void store_piece(struct store *store, const struct spool_block *block,
                        const struct piece *piece)
{
    const struct spool_kernel *kernel = piece->first;
    struct rtl_rpd_kernel details = details_of(store, piece);
    details.api = (int64_t)kernel->origin.call_id;
    details.stream = stream_of(&kernel->origin);
    if (!may_share_row(&kernel->origin) || !rtl_rpd_try_kernel(store->writer, &details)) {
        details.api = piece->id;
        rtl_rpd_add_kernel(store->writer, &details);
    }
    struct rtl_rpd_op op = {
        .id = piece->id,
        .gpu = block->gpu,
        .queue = block->queue,
        .sequence = (int64_t)(block->first_packet + kernel->packet),
        .start = kernel->start_ns,
        .end = piece->end_ns,
        .description = details.name,
        .type = store_constant(store, piece->kernels > 1 ? "KernelBatch" : "KernelExecution"),
    };
    add_op(store, block, &op, &kernel->origin, details.api, "KernelDispatch");
}

static enum spool_loss loss_for(uint8_t state)
{
    return state == SPOOL_IN_FLIGHT || state == SPOOL_ABANDONED ? SPOOL_LOST_UNFINISHED
           : state == SPOOL_OVERWRITTEN                         ? SPOOL_LOST_SHARED_SIGNAL
                                                                : SPOOL_LOST_BAD_STAMPS;
}

/* Of a batch, what follows a record with no times is counted as lost with it. */
static void store_records(struct store *store, const struct spool_block *block, size_t first,
                          size_t end)
{
    const struct spool_kernel *records = (const struct spool_kernel *)block->data;
    struct piece piece = {&records[first], (int64_t)(block->first_id + first), INT64_MIN, 0};
    uint64_t all = 0;
    uint8_t state = SPOOL_TIMED;
    for (size_t i = first; i < end; i++) {
        all += i == first ? 1 : records[i].joined;
        if (state == SPOOL_TIMED)
            state = atomic_load_explicit(&records[i].state, memory_order_acquire);
        if (state == SPOOL_TIMED) {
            piece.end_ns = RTL_MAX(piece.end_ns, records[i].end_ns);
            piece.kernels = all;
        }
    }
    const int64_t launch_ns = piece.first->origin.time_ns;
    if ((store->until_ns && launch_ns > store->until_ns) ||
        store_is_too_old(store, block, SPOOL_KERNEL, launch_ns, all))
        return;
    if (all > piece.kernels)
        losses_add(&store->losses, block->process_id, SPOOL_KERNEL, loss_for(state),
                   all - piece.kernels);
    if (piece.kernels &&
        store_admits_events(store, block, SPOOL_KERNEL, STORE_OP_BYTES, piece.kernels))
        store_piece(store, block, &piece);
}

void store_kernels(struct store *store, const struct spool_block *block)
{
    const struct spool_kernel *records = (const struct spool_kernel *)block->data;
    const size_t count = store_used_bytes(block) / sizeof *records;
    for (size_t first = 0, end = 1; first < count; first = end++) {
        while (end < count && records[end].flags & SPOOL_JOINS_BATCH)
            end++;
        store_records(store, block, first, end);
    }
}

void store_copy(struct store *store, const struct spool_block *block, const struct spool_copy *copy)
{
    const int64_t id = (int64_t)copy->id;
    /* In the order of hipMemcpyKind. */
    static const char *const types[] = {"CopyHostToHost", "CopyHostToDevice", "CopyDeviceToHost",
                                        "CopyDeviceToDevice"};
    struct rtl_rpd_copy details = {
        .api = (int64_t)copy->origin.call_id,
        .stream = stream_of(&copy->origin),
        .bytes = (int64_t)copy->bytes,
        .width = (int64_t)copy->width,
        .height = (int64_t)copy->height,
        .kind = 2 * (copy->source_gpu != SPOOL_HOST) + (copy->target_gpu != SPOOL_HOST),
        .target = (int64_t)copy->target,
        .source = (int64_t)copy->source,
        .target_gpu = copy->target_gpu,
        .source_gpu = copy->source_gpu,
    };
    if (!may_share_row(&copy->origin) || !rtl_rpd_try_copy(store->writer, &details)) {
        details.api = id;
        rtl_rpd_add_copy(store->writer, &details);
    }
    const int64_t type = store_constant(store, types[details.kind]);
    struct rtl_rpd_op op = {
        .id = id,
        .gpu = copy->gpu,
        .queue = copy->queue,
        .start = copy->start_ns,
        .end = copy->end_ns,
        .description = type,
        .type = type,
    };
    add_op(store, block, &op, &copy->origin, details.api, "MemoryCopy");
}
