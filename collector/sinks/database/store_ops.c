/* The GPU's work: kernels, batches of them, and copies. */
#include "collector/sinks/database/store.h"

#include "base/array.h"

#include <inttypes.h>

static int64_t stream_of(const struct spool_origin *origin)
{
    return origin->stream == SPOOL_NO_STREAM ? RTL_RPD_NONE : (int64_t)origin->stream;
}

/* Leaves cannot be asked, so any call may be taken if they have an op. */
static int64_t highest_taken_call(struct store *store)
{
    if (store->leaves.is_on)
        return rtl_rpd_number(store->writer, "SELECT 1 FROM rtl_total", "") ? INT64_MAX : 0;
    return rtl_rpd_number(store->writer,
                          "SELECT max(rtl_api_id) FROM rocpd_op WHERE rtl_submitted IS NULL", "");
}

/* RPD has room for one kernel's details on a call's row, and for one copy's. */
static bool takes_call_row(struct store *store, struct call_claims *claims,
                           const struct spool_origin *origin)
{
    if (!origin->call_id || origin->in_graph)
        return false;
    if (!store->claims_loaded) {
        const int64_t floor = highest_taken_call(store);
        store->kernel_calls.floor = store->copy_calls.floor = (uint64_t)floor;
        store->claims_loaded = true;
    }
    return call_claims_take(claims, origin->call_id);
}

/* The op is linked to its call, or else stands for its own submission too. */
static void add_op(struct store *store, const struct spool_block *block,
                   const struct spool_origin *origin, struct rtl_rpd_launched_op *row,
                   struct rtl_rpd_launch *launch, bool on_call_row)
{
    launch->pid = block->pid;
    launch->tid = (int64_t)origin->tid;
    launch->category = store->ids.submission;
    launch->domain = store->ids.hsa;
    launch->stream = stream_of(origin);
    launch->site = store_site_id(store, block, origin->site);
    row->launch = rtl_rpd_launch(store->writer, launch);
    row->op.range = (int64_t)origin->range_id;
    row->op.correlation = origin->call_id ? (int64_t)origin->call_id : row->op.id;
    row->api = on_call_row ? row->op.correlation : row->op.id;
    row->submitted = on_call_row ? RTL_RPD_NONE : origin->time_ns;
    if (!store->leaves.is_on)
        rtl_rpd_add_launched_op(store->writer, row);
    else if (block->kind == SPOOL_BLOCK_KERNELS)
        leaves_add_op(&store->leaves, store->writer, row);
    else
        leaves_add_stray(store->writer, row); /* a copy's id is not one of its block's */
    totals_add(&store->totals, store->writer, &row->op);
    store->latest_ns = RTL_MAX(store->latest_ns, row->op.end);
}

static void learn_ids(struct store *store)
{
    if (store->ids.hsa)
        return;
    store->ids.submission = store_constant(store, "submission");
    store->ids.dispatch = store_constant(store, "KernelDispatch");
    store->ids.kernel = store_constant(store, "KernelExecution");
    store->ids.hsa = store_constant(store, "hsa");
}

static int64_t name_batch(struct store *store, const struct piece *piece)
{
    char name[64];
    const int size =
        snprintf(name, sizeof name, "%s of %" PRIu64 " kernels",
                 piece->first->origin.in_graph ? "Graph replay" : "Batch", piece->timed);
    rtl_rpd_run(store->writer, "INSERT OR IGNORE INTO rtl_batch VALUES (?, ?)", "tl", name,
                piece->timed);
    return rtl_rpd_text(store->writer, name, (size_t)size);
}

static struct rtl_rpd_launch launch_of(struct store *store, const struct piece *piece)
{
    const struct spool_kernel *kernel = piece->first;
    if (piece->timed > 1)
        return (struct rtl_rpd_launch){.name = name_batch(store, piece)};
    return (struct rtl_rpd_launch){
        .grid = {kernel->grid[0], kernel->grid[1], kernel->grid[2]},
        .workgroup = {kernel->workgroup[0], kernel->workgroup[1], kernel->workgroup[2]},
        .lds = kernel->lds_bytes,
        .scratch = kernel->scratch_bytes,
        .name = store_kernel_name(store, kernel->symbol_id),
        .symbol = (int64_t)kernel->symbol_id,
    };
}

static void store_piece(struct store *store, const struct spool_block *block, uint64_t id,
                        const struct piece *piece)
{
    const struct spool_kernel *kernel = piece->first;
    learn_ids(store);
    struct rtl_rpd_launch launch = launch_of(store, piece);
    struct rtl_rpd_launched_op row = {
        .op = {
            .id = (int64_t)id,
            .gpu = block->gpu,
            .queue = block->queue,
            .sequence = (int64_t)(block->first_packet + kernel->packet),
            .start = kernel->start_ns,
            .end = piece->end_ns,
            .description = launch.name,
            .type = piece->timed > 1 ? store_constant(store, "KernelBatch") : store->ids.kernel,
        }};
    launch.submission = store->ids.dispatch;
    add_op(store, block, &kernel->origin, &row, &launch,
           takes_call_row(store, &store->kernel_calls, &kernel->origin));
}

void store_kernels(struct store *store, const struct spool_block *block)
{
    struct decoder decoder = decoder_of(block);
    for (struct piece piece; decoder_next_piece(&decoder, &piece);) {
        const int64_t launch_ns = piece.first->origin.time_ns;
        if ((store->until_ns && launch_ns > store->until_ns) ||
            store_is_too_old(store, block, SPOOL_KERNEL, launch_ns, piece.timed + piece.lost))
            continue;
        if (piece.lost)
            losses_add(&store->losses, block->process_id, SPOOL_KERNEL, piece.cause, piece.lost);
        if (piece.timed &&
            store_admits_events(store, block, SPOOL_KERNEL, STORE_OP_BYTES, piece.timed))
            store_piece(store, block, decoder.id, &piece);
    }
}

void store_copy(struct store *store, const struct spool_block *block, const struct spool_copy *copy)
{
    const int64_t id = (int64_t)copy->id;
    /* In the order of hipMemcpyKind. */
    static const char *const types[] = {"CopyHostToHost", "CopyHostToDevice", "CopyDeviceToHost",
                                        "CopyDeviceToDevice"};
    const bool on_call_row = takes_call_row(store, &store->copy_calls, &copy->origin);
    const struct rtl_rpd_copy details = {
        .api = on_call_row ? (int64_t)copy->origin.call_id : id,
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
    rtl_rpd_add_copy(store->writer, &details);
    learn_ids(store);
    const int64_t type = store_constant(store, types[details.kind]);
    struct rtl_rpd_launched_op row = {.op = {
                                          .id = id,
                                          .gpu = copy->gpu,
                                          .queue = copy->queue,
                                          .start = copy->start_ns,
                                          .end = copy->end_ns,
                                          .description = type,
                                          .type = type,
                                      }};
    struct rtl_rpd_launch launch = {.submission = store_constant(store, "MemoryCopy"),
                                    .name = RTL_RPD_NONE};
    add_op(store, block, &copy->origin, &row, &launch, on_call_row);
}
