#include "read/rpd/rpd.h"

#include "base/number.h"

/* A query selects these in order, and stops after the last group that it needs. */
enum column {
    GPU,
    START,
    END,
    DESCRIPTION,
    TYPE,
    ID,
    QUEUE,
    RANGE,
    RANGE_NAME,
    CORRELATION,
    GEOMETRY_TEXT,
    LINKED_CALL,
    CALL_ID,
    PID,
    TID,
    CALL_START,
    CALL_NAME,
    KERNEL_STREAM,
    GRID,
    WORKGROUP = GRID + 3,
    LDS = WORKGROUP + 3,
    SCRATCH,
    SYMBOL,
    COPY_STREAM,
    BYTES,
    FROM_DEVICE,
    TO_DEVICE,
};

enum depth { TIMES, PLACES, EVERYTHING };

enum { MARKER_KIND = RTL_OP_KINDS, CACHED_GPUS = 64 };

static const struct op_type {
    const char *prefix;
    uint8_t kind, direction;
} op_types[] = {
    {"Kernel", RTL_OP_KERNEL, 0},
    {"ConcurrentKernel", RTL_OP_KERNEL, 0},
    {"Task", RTL_OP_KERNEL, 0},
    {"CopyHostToDevice", RTL_OP_COPY, RTL_COPY_HOST_TO_DEVICE},
    {"CopyDeviceToHost", RTL_OP_COPY, RTL_COPY_DEVICE_TO_HOST},
    {"CopyDeviceToDevice", RTL_OP_COPY, RTL_COPY_DEVICE_TO_DEVICE},
    {"CopyHostToHost", RTL_OP_COPY, RTL_COPY_HOST_TO_HOST},
    {"MEMORY_COPY_HOST_TO_DEVICE", RTL_OP_COPY, RTL_COPY_HOST_TO_DEVICE},
    {"MEMORY_COPY_DEVICE_TO_HOST", RTL_OP_COPY, RTL_COPY_DEVICE_TO_HOST},
    {"MEMORY_COPY_DEVICE_TO_DEVICE", RTL_OP_COPY, RTL_COPY_DEVICE_TO_DEVICE},
    {"MEMORY_COPY_HOST_TO_HOST", RTL_OP_COPY, RTL_COPY_HOST_TO_HOST},
    {"MEMORY_COPY", RTL_OP_COPY, 0},
    {"Copy", RTL_OP_COPY, 0},
    {"Memcpy", RTL_OP_COPY, 0},
    {"Fill", RTL_OP_FILL, 0},
    {"Memset", RTL_OP_FILL, 0},
    {"UserMarker", MARKER_KIND, 0},
    {"", RTL_OP_OTHER, 0},
};

/* What one pair of description and type stands for. */
struct meaning {
    int64_t type_id;
    struct rtl_op op; /* all but its times and details */
    size_t other;     /* index + 1 of the same description with another type */
};

struct op_scan {
    struct rpd *rpd;
    const struct rtl_visitor *visitor;
    enum depth depth;
    RTL_ARRAY(struct meaning) meanings;
    RTL_ARRAY(struct rtl_arg) counters; /* of the op being visited */
    struct rtl_map by_description;
    struct rpd_lite_ranges lite_ranges;

    bool grids_in_blocks;
    int64_t last_id;
    /* Neighbouring rows mostly share these, and comparing is cheaper than a lookup. */
    struct rtl_queue last_queue;
    uint32_t last_queue_index, last_thread, last_gpu;
    uint32_t any_queues[CACHED_GPUS];
};

static struct meaning work_out_meaning(struct rpd *rpd, int64_t description_id, int64_t type_id)
{
    struct rtl_trace *trace = rpd->trace;
    rtl_str description = rpd_string(rpd, &rpd->names, description_id);
    rtl_str type = rpd_string(rpd, &rpd->names, type_id);
    const struct op_type *row = op_types;
    while (type && !rtl_span_starts(rtl_span_of(rtl_trace_text(trace, type)), row->prefix))
        row++;
    struct rtl_op op = {
        .kind = row->kind, .direction = row->direction, .name = description ? description : type};
    const char *text = rtl_trace_text(trace, op.name), *colon = strchr(text, ':');
    int64_t bytes;
    if (row->kind == RTL_OP_KERNEL) {
        op.spelling = op.name;
        if (rpd->dialect != RPD_OURS || !rtl_trace_property(trace, "kernel_names"))
            op.name = rtl_trace_kernel_name(trace, op.name);
    } else if (row->kind == RTL_OP_COPY && rpd->dialect == RPD_TRACE_LITE && colon &&
               rtl_parse_integer(rtl_span_of(colon + 1), &bytes)) {
        op.name = rtl_trace_intern(trace, text, (size_t)(colon - text));
        op.bytes = (uint64_t)bytes;
        op.flags = RTL_OP_HAS_BYTES;
    }
    return (struct meaning){.type_id = type_id, .op = op};
}

static const struct meaning *meaning_of(struct op_scan *scan, const struct rtl_field *row)
{
    int64_t description_id = row[DESCRIPTION].integer;
    int64_t type_id = row[TYPE].integer;
    size_t first = rtl_map_get(&scan->by_description, (uint64_t)description_id);
    for (size_t at = first; at; at = scan->meanings.items[at - 1].other)
        if (scan->meanings.items[at - 1].type_id == type_id)
            return &scan->meanings.items[at - 1];
    struct meaning meaning = work_out_meaning(scan->rpd, description_id, type_id);
    meaning.other = first;
    if (!RTL_PUSH(&scan->meanings, meaning) ||
        !rtl_map_put(&scan->by_description, (uint64_t)description_id, scan->meanings.count))
        return NULL;
    return &scan->meanings.items[scan->meanings.count - 1];
}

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

static void add_launch(struct op_scan *scan, const struct rtl_field *row, struct rtl_op *op)
{
    struct rtl_trace *trace = scan->rpd->trace;
    int64_t call_id = row[CALL_ID].integer;
    op->correlation = (uint64_t)(scan->rpd->has_correlations ? row[CORRELATION].integer : call_id);
    if (!row[CALL_ID].is_integer)
        return;
    int64_t pid = rtl_integer_or(row[PID], RTL_UNKNOWN),
            tid = rtl_integer_or(row[TID], RTL_UNKNOWN);
    if (trace->threads.items[scan->last_thread].tid != tid ||
        rtl_thread_pid(trace, scan->last_thread) != pid)
        scan->last_thread = rtl_trace_thread(trace, pid, tid);
    op->thread = scan->last_thread;
    int64_t launch_ns = row[CALL_START].integer;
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

/* RPD stores a launch's arguments, and only two of HIP's launches take a grid in work-items. */
static bool grid_is_in_blocks(struct op_scan *scan, const struct rtl_field *row)
{
    if (!scan->grids_in_blocks)
        return false;
    struct rpd *rpd = scan->rpd;
    const char *call =
        rtl_trace_text(rpd->trace, rpd_string(rpd, &rpd->names, row[CALL_NAME].integer));
    return strcmp(call, "hipExtModuleLaunchKernel") != 0 &&
           strcmp(call, "hipHccModuleLaunchKernel") != 0;
}

static void add_shape(struct op_scan *scan, const struct rtl_field *row, struct rtl_op *op)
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
    op->shape = rtl_trace_shape(rpd->trace, &shape);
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
        rpd->trace->out_of_memory |= !RTL_PUSH(
            &scan->counters, (struct rtl_arg){rpd_string(rpd, &rpd->names, counter->name_id),
                                              RTL_ARG_REAL, .real = counter->value});
    }
    op->args = scan->counters.items;
    op->arg_count = (uint16_t)scan->counters.count;
}

static void add_everything(struct op_scan *scan, const struct rtl_field *row, struct rtl_op *op,
                           struct rtl_queue *queue)
{
    op->dispatch_id = (uint64_t)row[ID].integer;
    add_launch(scan, row, op);
    if (scan->rpd->counters.count)
        add_counters(scan, row[ID].integer, op);
    if (queue->pid == RTL_UNKNOWN)
        queue->pid = rtl_thread_pid(scan->rpd->trace, op->thread);
    queue->stream =
        stream_of(scan->rpd, row[op->kind == RTL_OP_KERNEL ? KERNEL_STREAM : COPY_STREAM].text);
    if (op->kind == RTL_OP_KERNEL)
        add_shape(scan, row, op);
    else
        add_copy(scan, row, op, queue->gpu);
}

static struct rtl_queue unknown_queue_of(struct op_scan *scan, int64_t gpu_id)
{
    return (struct rtl_queue){RTL_UNKNOWN, RTL_UNKNOWN, RTL_UNKNOWN, gpu_numbered(scan, gpu_id), 0};
}

static uint32_t any_queue_of(struct op_scan *scan, int64_t gpu_id)
{
    uint32_t uncached = 0;
    uint32_t *index = gpu_id >= 0 && gpu_id < CACHED_GPUS ? &scan->any_queues[gpu_id] : &uncached;
    if (!*index) {
        struct rtl_queue queue = unknown_queue_of(scan, gpu_id);
        *index = rtl_trace_queue(scan->rpd->trace, &queue);
    }
    return *index;
}

static void add_details(struct op_scan *scan, const struct rtl_field *row, struct rtl_op *op)
{
    struct rtl_queue queue = unknown_queue_of(scan, row[GPU].integer);
    add_place(scan, row, op, &queue);
    if (scan->depth == EVERYTHING)
        add_everything(scan, row, op, &queue);
    if (!scan->last_queue_index || memcmp(&queue, &scan->last_queue, sizeof queue) != 0) {
        scan->last_queue = queue;
        scan->last_queue_index = rtl_trace_queue(scan->rpd->trace, &queue);
    }
    op->queue = scan->last_queue_index;
}

static bool take_op(void *context, const struct rtl_field *row, struct rtl_error *err)
{
    struct op_scan *scan = context;
    struct rpd *rpd = scan->rpd;
    if (scan->depth == EVERYTHING) {
        /* An op that is linked to two calls comes twice. */
        int64_t id = rtl_integer_or(row[ID], RTL_UNKNOWN);
        if (id == scan->last_id && id != RTL_UNKNOWN)
            return true;
        scan->last_id = id;
    }
    const struct meaning *meaning = meaning_of(scan, row);
    if (!meaning)
        return rtl_fail_memory(err);
    struct rtl_op op = meaning->op;
    op.start_ns = row[START].integer;
    op.end_ns = row[END].integer;
    if (op.kind == MARKER_KIND ||
        !rpd_times_possible(rpd, op.start_ns, op.end_ns, !rpd->ops_checked))
        return true;
    if (scan->depth == TIMES)
        op.queue = any_queue_of(scan, row[GPU].integer);
    else
        add_details(scan, row, &op);
    return scan->visitor->op(scan->visitor->context, &op, err);
}

static int join_unless_empty(struct rpd *rpd, struct rtl_query *query, const char *table,
                             const char *key, enum column reference)
{
    return rpd_find_number(rpd, sqlite3_mprintf("SELECT 1 FROM %s", table), NULL)
               ? rtl_query_join(query, table, key, reference)
               : RTL_NO_TABLE;
}

static void select_everything(struct rpd *rpd, struct rtl_query *query)
{
    static const char call_key[] = "api_ptr_id|api_id|id";
    rtl_query_select(query, RTL_MAIN_TABLE, "correlation_id");
    rtl_query_select_text(query, rpd->dialect == RPD_TRACE_LITE ? RTL_MAIN_TABLE : RTL_NO_TABLE,
                          "completionSignal");
    /* Our links have their op's id, by which they are found in any order. */
    rtl_query_select(query,
                     join_unless_empty(rpd, query, "rocpd_api_ops",
                                       rpd->dialect == RPD_OURS ? "id" : "op_id", ID),
                     "api_id");
    const int calls = join_unless_empty(rpd, query, "rocpd_api", call_key, LINKED_CALL);
    rtl_query_select(query, calls, "id pid tid start");
    bool names_matter =
        rpd->dialect == RPD_ORIGINAL || rtl_trace_property(rpd->trace, "converted_from");
    rtl_query_select(query, names_matter ? calls : RTL_NO_TABLE, "apiName_id");
    const int kernels = join_unless_empty(rpd, query, "rocpd_kernelapi", call_key, LINKED_CALL);
    rtl_query_select_text(query, kernels, "stream");
    rtl_query_select(query, kernels,
                     "gridX gridY gridZ workgroupX workgroupY workgroupZ groupSegmentSize "
                     "privateSegmentSize symbol_id");
    const int copies = join_unless_empty(rpd, query, "rocpd_copyapi", call_key, LINKED_CALL);
    rtl_query_select_text(query, copies, "stream");
    rtl_query_select(query, copies, "size srcDevice dstDevice");
}

static enum depth depth_for(const struct rpd *rpd, unsigned details)
{
    if (!details)
        return TIMES;
    return details == RTL_DETAIL_ALL || rpd->dialect == RPD_ORIGINAL ? EVERYTHING : PLACES;
}

/* With rocprofiler-sdk as its source, RPD names copies as the SDK does and has true grids. */
static bool comes_from_sdk(struct rpd *rpd)
{
    return rpd_find_string(rpd, "MEMORY_COPY_*", NULL);
}

static bool run_query(struct op_scan *scan, struct rtl_error *err)
{
    struct rpd *rpd = scan->rpd;
    struct rtl_query query = rtl_query_of(rpd->database, "rocpd_op");
    rtl_query_select(&query, RTL_MAIN_TABLE, "gpuId start end description_id opType_id");
    if (scan->depth >= PLACES) {
        const bool names_ranges =
            rpd->dialect == RPD_OURS && scan->visitor->details & RTL_DETAIL_RANGE;
        rtl_query_select(&query, RTL_MAIN_TABLE, "id queueId roctxId");
        rtl_query_select(
            &query, names_ranges ? rtl_query_join(&query, "rocpd_api", "id", RANGE) : RTL_NO_TABLE,
            "args_id");
    }
    if (scan->depth == EVERYTHING)
        select_everything(rpd, &query);
    return rtl_query_run(&query, rpd->trace->path, take_op, scan, err);
}

bool rpd_scan_ops(struct rpd *rpd, const struct rtl_visitor *visitor, struct rtl_error *err)
{
    struct op_scan scan = {.rpd = rpd,
                           .visitor = visitor,
                           .last_id = RTL_UNKNOWN,
                           .depth = depth_for(rpd, visitor->details)};
    scan.grids_in_blocks =
        scan.depth == EVERYTHING && rpd->dialect == RPD_ORIGINAL && !comes_from_sdk(rpd);
    bool lite_ranges = rpd->dialect == RPD_TRACE_LITE && visitor->details & RTL_DETAIL_RANGE;
    bool ok = (!lite_ranges || rpd_lite_read_ranges(rpd, &scan.lite_ranges, err)) &&
              run_query(&scan, err);
    rpd->ops_checked = true;

    rpd_lite_ranges_free(&scan.lite_ranges);
    rtl_map_free(&scan.by_description);
    free(scan.meanings.items);
    free(scan.counters.items);
    return ok;
}
