/* An op's queue, range, launch, shape and counters, as each of the three tools stores them. */
#include "read/rpd/ops.h"

#include "read/common/words.h"

#include "model/fields.h"
#include "text/number.h"

static uint32_t gpu_numbered(struct op_scan *scan, int64_t id)
{
    struct rtl_trace *trace = scan->rpd->trace;
    if (id < 0)
        return 0;
    if (trace->gpus.items[scan->last_gpu].id != id)
        scan->last_gpu = rtl_trace_gpu(trace, id);
    return scan->last_gpu;
}

/* Other tools store addresses where a reader wants small numbers. They count from 1. */
static int64_t renumber(struct rpd *rpd, struct rtl_strtab *handles, int64_t handle)
{
    rtl_str number;
    if (handle == RTL_UNKNOWN || (handle >= 0 && handle <= UINT16_MAX))
        return handle;
    rpd->trace->out_of_memory |= !rtl_strtab_intern(handles, &handle, sizeof handle, &number);
    return number;
}

static int64_t stream_of(struct rpd *rpd, const char *text)
{
    int64_t stream;
    if (!*text || !rtl_parse_integer(rtl_span_of(text), &stream))
        return RTL_UNKNOWN;
    return rpd->dialect == RPD_OURS ? stream : renumber(rpd, &rpd->stream_handles, stream);
}

static void add_place(struct op_scan *scan, const struct rtl_field *row, struct rtl_op *op,
                      struct rtl_queue *queue)
{
    struct rpd *rpd = scan->rpd;
    queue->id = rtl_integer_or(row[QUEUE], RTL_UNKNOWN);
    const uint64_t *owner = rtl_map_find(
        &rpd->queue_owners, rtl_map_pair((uint32_t)row[GPU].integer, (uint32_t)queue->id));
    queue->pid = owner ? (int64_t)*owner : rpd->only_pid;
    if (rpd->dialect == RPD_TRACE_LITE) {
        queue->id = renumber(rpd, &rpd->queue_handles, queue->id);
        op->range = rpd_lite_range_of(&scan->lite_ranges, row[RANGE].integer, row[ID].integer,
                                      op->start_ns);
    } else if (row[RANGE].integer && row[RANGE_NAME].is_integer) {
        op->range = rpd_string(rpd, &rpd->arguments, row[RANGE_NAME].integer);
    }
}

/* RPD needs an API row for every op, so an export has one even where its input had no launch. */
static bool is_unknown_launch(struct rpd *rpd, const struct rtl_field *row)
{
    rtl_str name = rpd_string(rpd, &rpd->names, row[CALL_NAME].integer);
    return strcmp(rtl_trace_text(rpd->trace, name), "UnknownLaunch") == 0;
}

static void add_launch(struct op_scan *scan, const struct rtl_field *row,
                       const struct launch *launch, struct rtl_op *op)
{
    struct rtl_trace *trace = scan->rpd->trace;
    const bool is_submission = row[SUBMITTED].is_integer;
    const int64_t call_id = row[is_submission ? ID : CALL_ID].integer;
    op->correlation = (uint64_t)(scan->rpd->has_correlations ? row[CORRELATION].integer : call_id);
    if (!is_submission && !row[CALL_ID].is_integer)
        return;
    const int64_t pid = is_submission ? launch->pid : rtl_integer_or(row[PID], RTL_UNKNOWN),
                  tid = is_submission ? launch->tid : rtl_integer_or(row[TID], RTL_UNKNOWN);
    if (trace->threads.items[scan->last_thread].tid != tid ||
        rtl_thread_pid(trace, scan->last_thread) != pid)
        scan->last_thread = rtl_trace_thread(trace, pid, tid);
    op->thread = scan->last_thread;
    const int64_t launch_ns = row[is_submission ? SUBMITTED : CALL_START].integer;
    if (!rtl_times_possible(launch_ns, launch_ns) ||
        (launch_ns == op->start_ns && is_unknown_launch(scan->rpd, row)))
        return;
    op->launch_ns = launch_ns;
    op->flags |= RTL_OP_HAS_LAUNCH;
    /* A submission row has the op's id, and is its correlation only if no call is. */
    if (scan->rpd->dialect == RPD_OURS && call_id == row[ID].integer &&
        op->correlation == (uint64_t)call_id)
        op->flags |= RTL_OP_NO_CALL;
}

/* RPD stores a launch's arguments. */
static bool grid_is_in_blocks(struct op_scan *scan, const struct rtl_field *row)
{
    if (!scan->grids_in_blocks)
        return false;
    struct rpd *rpd = scan->rpd;
    const char *call =
        rtl_trace_text(rpd->trace, rpd_string(rpd, &rpd->names, row[CALL_NAME].integer));
    return !rtl_launches_work_items(call);
}

static uint32_t work_out_shape(struct op_scan *scan, const struct rtl_field *row)
{
    struct rpd *rpd = scan->rpd;
    struct rtl_shape shape = {.lds = (uint32_t)row[LDS].integer,
                              .scratch = (uint32_t)row[SCRATCH].integer};
    bool in_blocks = grid_is_in_blocks(scan, row);
    for (int axis = 0; axis < 3; axis++) {
        shape.workgroup[axis] = (uint32_t)row[WORKGROUP + axis].integer;
        shape.grid[axis] =
            (uint64_t)row[GRID + axis].integer * (in_blocks ? shape.workgroup[axis] : 1);
    }
    if (!shape.grid[0])
        rpd_lite_parse_geometry(row[GEOMETRY_TEXT].text, &shape);
    size_t number = rtl_map_get(&rpd->symbol_numbers, (uint64_t)row[SYMBOL].integer);
    if (number) {
        const struct rpd_symbol *symbol = &rpd->symbols.items[number - 1];
        shape.vgpr = symbol->vgpr;
        shape.agpr = symbol->agpr;
        shape.sgpr = symbol->sgpr;
    }
    return rtl_trace_shape(rpd->trace, &shape);
}

static uint32_t shape_of(struct op_scan *scan, const struct rtl_field *row)
{
    const char *text = row[GEOMETRY_TEXT].text;
    bool has_more = row[SYMBOL].integer;
    for (enum op_column column = GRID; column <= SCRATCH; column++)
        has_more |= row[column].integer;
    rtl_str number;
    if (has_more || !*text || !rtl_strtab_intern(&scan->geometries, text, strlen(text), &number) ||
        !RTL_EXTEND(&scan->geometry_shapes, (size_t)number + 1))
        return work_out_shape(scan, row);
    uint32_t *shape = &scan->geometry_shapes.items[number];
    return *shape = *shape ? *shape : work_out_shape(scan, row);
}

bool rpd_open_launches(struct op_scan *scan, struct rtl_error *err)
{
    if (!(scan->launches = calloc(1, sizeof *scan->launches)))
        return rtl_fail_memory(err);
    scan->launches->ids[0] = 1; /* which has another place, as 0 does everywhere else */
    return true;
}

static struct launch launch_of(struct op_scan *scan, const struct rtl_field *row, bool is_kernel)
{
    const bool is_shared = row[LAUNCH].is_integer;
    const size_t place = (uint64_t)row[LAUNCH].integer % RTL_KNOWN_KEYS;
    if (is_shared && scan->launches->ids[place] == row[LAUNCH].integer)
        return scan->launches->launches[place];
    const struct launch launch = {
        rtl_integer_or(row[LAUNCH_PID], RTL_UNKNOWN), rtl_integer_or(row[LAUNCH_TID], RTL_UNKNOWN),
        is_kernel || is_shared ? stream_of(scan->rpd, row[KERNEL_STREAM].text) : RTL_UNKNOWN,
        row[SITE].integer, is_kernel || is_shared ? shape_of(scan, row) : 0};
    if (is_shared) {
        scan->launches->ids[place] = row[LAUNCH].integer;
        scan->launches->launches[place] = launch;
    }
    return launch;
}

static void add_copy(struct op_scan *scan, const struct rtl_field *row, struct rtl_op *op,
                     uint32_t gpu)
{
    int64_t bytes = rtl_integer_or(row[BYTES], -1);
    if (bytes >= 0) {
        op->bytes = (uint64_t)bytes;
        op->flags |= RTL_OP_HAS_BYTES;
    }
    if (scan->rpd->dialect == RPD_OURS) {
        op->from_gpu = (uint16_t)gpu_numbered(scan, rtl_integer_or(row[FROM_DEVICE], -1));
        op->to_gpu = (uint16_t)gpu_numbered(scan, rtl_integer_or(row[TO_DEVICE], -1));
        return;
    }
    /* RPD fills the device columns for peer copies only, and with the process's own numbers. */
    if (op->direction == RTL_COPY_DEVICE_TO_HOST || op->direction == RTL_COPY_DEVICE_TO_DEVICE)
        op->from_gpu = (uint16_t)gpu;
    if (op->direction == RTL_COPY_HOST_TO_DEVICE ||
        (op->direction == RTL_COPY_DEVICE_TO_DEVICE &&
         row[FROM_DEVICE].integer == row[TO_DEVICE].integer))
        op->to_gpu = (uint16_t)gpu;
}

static void add_counters(struct op_scan *scan, int64_t id, struct rtl_op *op)
{
    struct rpd *rpd = scan->rpd;
    scan->counters.count = 0;
    for (size_t at = rtl_map_get(&rpd->last_counters, (uint64_t)id);
         at && scan->counters.count < UINT16_MAX; at = rpd->counters.items[at - 1].previous) {
        const struct rpd_counter *counter = &rpd->counters.items[at - 1];
        rpd->trace->out_of_memory |=
            !RTL_PUSH(&scan->counters,
                      (struct rtl_arg){rpd_string(rpd, &rpd->names, counter->name_id), RTL_ARG_REAL,
                                       RTL_MEANS_COUNTER, .real = counter->value});
    }
    op->args = scan->counters.items;
    op->arg_count = (uint16_t)scan->counters.count;
}

static void add_everything(struct op_scan *scan, const struct rtl_field *row, struct rtl_op *op,
                           struct rtl_queue *queue)
{
    op->dispatch_id = (uint64_t)row[ID].integer;
    const bool is_kernel = op->kind == RTL_OP_KERNEL;
    const struct launch launch = launch_of(scan, row, is_kernel);
    op->site = rpd_site_of(scan->rpd, row[CALL_ID].integer, launch.site_id);
    add_launch(scan, row, &launch, op);
    if (scan->rpd->counters.count)
        add_counters(scan, row[ID].integer, op);
    if (queue->pid == RTL_UNKNOWN)
        queue->pid = rtl_thread_pid(scan->rpd->trace, op->thread);
    queue->stream = is_kernel ? launch.stream : stream_of(scan->rpd, row[COPY_STREAM].text);
    if (is_kernel)
        op->shape = launch.shape;
    else
        add_copy(scan, row, op, queue->gpu);
}

static struct rtl_queue unknown_queue_of(struct op_scan *scan, int64_t gpu_id)
{
    return (struct rtl_queue){RTL_UNKNOWN, RTL_UNKNOWN, RTL_UNKNOWN, gpu_numbered(scan, gpu_id), 0};
}

uint32_t rpd_any_queue_of(struct op_scan *scan, int64_t gpu_id)
{
    uint32_t uncached = 0;
    uint32_t *index = gpu_id >= 0 && gpu_id < CACHED_GPUS ? &scan->any_queues[gpu_id] : &uncached;
    if (!*index) {
        struct rtl_queue queue = unknown_queue_of(scan, gpu_id);
        *index = rtl_trace_queue(scan->rpd->trace, &queue);
    }
    return *index;
}

void rpd_add_details(struct op_scan *scan, const struct rtl_field *row, struct rtl_op *op)
{
    struct rtl_queue queue = unknown_queue_of(scan, row[GPU].integer);
    add_place(scan, row, op, &queue);
    if (scan->depth == EVERYTHING)
        add_everything(scan, row, op, &queue);
    struct rtl_trace *trace = scan->rpd->trace;
    uint32_t *likely =
        &scan->queues[((uint64_t)queue.gpu * 7 + (uint64_t)queue.id + (uint64_t)queue.stream * 13) %
                      CACHED_QUEUES];
    if (!*likely || memcmp(&queue, &trace->queues.items[*likely], sizeof queue) != 0)
        *likely = rtl_trace_queue(trace, &queue);
    op->queue = *likely;
}
