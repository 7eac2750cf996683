/* Calls, markers and ops as rows. A call keeps its correlation as its id; the rest get new ones. */
#include "export/rpd/export.h"
#include "model/fields.h"
#include "model/links.h"
#include "model/memory.h"
#include "model/scan.h"

/* Leaves room for the ids that follow. */
#define HIGHEST_KEPT_ID ((uint64_t)1 << 62)

static int64_t cached_text(struct rpd_export *rpd, struct rtl_map *cache, uint64_t key,
                           const char *text)
{
    int64_t id = (int64_t)rtl_map_get(cache, key);
    if (!id) {
        text = rtl_export_text(rpd->trace, &rpd->arena, text);
        id = rtl_rpd_text(rpd->writer, text, strlen(text));
        rpd->trace->out_of_memory |= !rtl_map_put(cache, key, (uint64_t)id);
    }
    return id;
}

static int64_t string_id(struct rpd_export *rpd, rtl_str text)
{
    return cached_text(rpd, &rpd->texts, text, rtl_trace_text(rpd->trace, text));
}

static int64_t literal_id(struct rpd_export *rpd, const char *literal)
{
    return cached_text(rpd, &rpd->literals, (uintptr_t)literal, literal);
}

static void append(struct rpd_export *rpd, const char *text)
{
    size_t size = strlen(text);
    if (RTL_RESERVE(&rpd->arguments, rpd->arguments.count + size + 1)) {
        memcpy(rpd->arguments.items + rpd->arguments.count, text, size + 1);
        rpd->arguments.count += size;
    } else {
        rpd->trace->out_of_memory = true;
    }
}

/* "name=value name=value". What was read from such a text is under the key "args". */
static int64_t arguments_id(struct rpd_export *rpd, const struct rtl_slice *call)
{
    char number[RTL_NUMBER_ROOM];
    rpd->arguments.count = 0;
    for (size_t i = 0; i < call->arg_count; i++) {
        const char *key = rtl_trace_text(rpd->trace, call->args[i].key);
        append(rpd, i ? " " : "");
        if (strcmp(key, "args") != 0) {
            append(rpd, key);
            append(rpd, "=");
        }
        append(rpd, rtl_arg_text(&call->args[i], number));
    }
    if (!rpd->arguments.count)
        return RTL_RPD_EMPTY_TEXT;
    struct rtl_arena repairs = {0};
    const char *text = rtl_export_text(rpd->trace, &repairs, rpd->arguments.items);
    int64_t id = rtl_rpd_text(rpd->writer, text, strlen(text));
    rtl_arena_free(&repairs);
    return id;
}

static bool find_last_id(void *context, const struct rtl_slice *slice, struct rtl_error *err)
{
    (void)err;
    struct rpd_export *rpd = context;
    if (slice->kind == RTL_SLICE_CALL && slice->correlation <= HIGHEST_KEPT_ID)
        rpd->last_id = RTL_MAX(rpd->last_id, (int64_t)slice->correlation);
    return true;
}

static bool describe_call(struct rpd_export *rpd, const struct rtl_slice *call,
                          struct rtl_rpd_api *row)
{
    static const char *const domains[RTL_DOMAINS] = {NULL, "hip", "hsa", "cuda", "rccl"};
    const char *name = rtl_trace_text(rpd->trace, call->name);
    const char *domain = strncmp(name, "__hip", 5) == 0 ? "hip_compiler" : domains[call->domain];
    uint64_t correlation = call->correlation;
    bool keeps_id =
        correlation && correlation <= HIGHEST_KEPT_ID && !rtl_set_has(&rpd->calls, correlation);
    row->id = keeps_id ? (int64_t)correlation : ++rpd->last_id;
    row->correlation = keeps_id || rtl_set_has(&rpd->calls, correlation) ? (int64_t)correlation : 0;
    row->name = string_id(rpd, call->name);
    row->category = RTL_RPD_EMPTY_TEXT;
    row->domain = domain ? literal_id(rpd, domain) : string_id(rpd, call->category);
    row->args = arguments_id(rpd, call);
    /* Each kernel of a graph has a row of its own. */
    return !keeps_id ||
           (rtl_set_add(&rpd->calls, correlation) &&
            (strstr(name, "GraphLaunch") || rtl_set_add(&rpd->free_rows, correlation)));
}

/* RPD keeps a framework's operators as markers too. */
static bool describe_marker(struct rpd_export *rpd, const struct rtl_slice *slice,
                            struct rtl_rpd_api *row)
{
    bool instant = slice->flags & RTL_SLICE_INSTANT, async = slice->flags & RTL_SLICE_ASYNC;
    row->id = ++rpd->last_id;
    row->name = row->domain = literal_id(rpd, "UserMarker");
    row->category = literal_id(rpd, instant ? "mark" : async ? "process_range" : "range");
    row->args = string_id(rpd, slice->name);
    return instant || slice->kind != RTL_SLICE_MARKER ||
           RTL_PUSH(&rpd->ranges, (struct rpd_range){slice->start_ns, slice->end_ns, row->id,
                                                     slice->name, slice->thread});
}

static void describe_system_event(struct rpd_export *rpd, const struct rtl_slice *slice,
                                  struct rtl_rpd_api *row)
{
    row->id = row->correlation = ++rpd->last_id;
    row->name = string_id(rpd, slice->name);
    row->category = RTL_RPD_EMPTY_TEXT;
    row->domain = string_id(rpd, slice->category);
    row->args = arguments_id(rpd, slice);
}

static bool write_slice(void *context, const struct rtl_slice *slice, struct rtl_error *err)
{
    struct rpd_export *rpd = context;
    struct rtl_rpd_api row = {
        .pid = rtl_known_or_zero(rtl_thread_pid(rpd->trace, slice->thread)),
        .tid = rtl_known_or_zero(rpd->trace->threads.items[slice->thread].tid),
        .start = slice->start_ns,
        .end = slice->end_ns,
        .site = rtl_integer_field(rtl_slice_fields(rpd->trace, slice), RTL_MEANS_SITE, 0),
    };
    const bool is_call = slice->kind == RTL_SLICE_CALL;
    if (!is_call && rtl_is_system_category(rtl_trace_text(rpd->trace, slice->category)))
        describe_system_event(rpd, slice, &row);
    else if (!(is_call ? describe_call : describe_marker)(rpd, slice, &row))
        return rtl_fail_memory(err);
    rtl_rpd_add_api(rpd->writer, &row);
    if (slice->flags & RTL_SLICE_UNCLOSED)
        rtl_rpd_run(rpd->writer, "INSERT INTO rtl_unclosed VALUES (?)", "l", row.id);
    return true;
}

static int by_name_and_start(const void *left, const void *right)
{
    const struct rpd_range *a = left, *b = right;
    if (a->name != b->name)
        return RTL_ORDER(a->name, b->name);
    return a->start_ns != b->start_ns ? RTL_ORDER(a->start_ns, b->start_ns)
                                      : RTL_ORDER(a->id, b->id);
}

/* An op knows its range by name: the one around its launch, or else the latest before it. */
static int64_t range_id(const struct rpd_export *rpd, const struct rtl_op *op, int64_t launch_ns)
{
    enum { LOOK_BACK = 256 };
    const struct rpd_range *ranges = rpd->ranges.items;
    size_t begun = 0;
    for (size_t end = op->range ? rpd->ranges.count : 0; begun < end;) {
        size_t middle = begun + (end - begun) / 2;
        if (ranges[middle].name < op->range ||
            (ranges[middle].name == op->range && ranges[middle].start_ns <= launch_ns))
            begun = middle + 1;
        else
            end = middle;
    }
    for (size_t i = begun; i && begun - i < LOOK_BACK && ranges[i - 1].name == op->range; i--)
        if (ranges[i - 1].thread == op->thread && ranges[i - 1].end_ns >= launch_ns)
            return ranges[i - 1].id;
    return begun && ranges[begun - 1].name == op->range ? ranges[begun - 1].id : 0;
}

static void write_kernel(struct rpd_export *rpd, const struct rtl_op *op, int64_t api)
{
    const struct rtl_shape *shape = &rpd->trace->shapes.items[op->shape];
    struct rtl_rpd_kernel row = {.api = api,
                                 .stream = rpd->trace->queues.items[op->queue].stream,
                                 .lds = shape->lds,
                                 .scratch = shape->scratch,
                                 .name = string_id(rpd, op->name),
                                 .symbol = rpd_symbol_id(rpd, op)};
    for (int axis = 0; axis < 3; axis++) {
        row.grid[axis] = (int64_t)rtl_grid_along(shape, axis);
        row.workgroup[axis] = rtl_workgroup_along(shape, axis);
    }
    rtl_rpd_add_kernel(rpd->writer, &row);
}

static void write_copy(struct rpd_export *rpd, const struct rtl_op *op, int64_t api)
{
    static const int64_t hip_kinds[] = {[RTL_COPY_HOST_TO_HOST] = 0,
                                        [RTL_COPY_HOST_TO_DEVICE] = 1,
                                        [RTL_COPY_DEVICE_TO_HOST] = 2,
                                        [RTL_COPY_DEVICE_TO_DEVICE] = 3,
                                        [RTL_COPY_UNKNOWN] = 4};
    const struct rtl_rpd_copy row = {
        .api = api,
        .stream = rpd->trace->queues.items[op->queue].stream,
        .bytes = op->flags & RTL_OP_HAS_BYTES ? (int64_t)op->bytes : RTL_RPD_NONE,
        .kind = hip_kinds[op->direction],
        .target_gpu = op->to_gpu ? rtl_gpu_number(rpd->trace, op->to_gpu) : -1,
        .source_gpu = op->from_gpu ? rtl_gpu_number(rpd->trace, op->from_gpu) : -1,
    };
    rtl_rpd_add_copy(rpd->writer, &row);
}

static const char *type_of(const struct rtl_trace *trace, const struct rtl_op *op)
{
    static const char *const types[RTL_OP_KINDS] = {"KernelExecution", NULL, "FillBuffer", "Other"};
    static const char *const copies[] = {"Copy", "CopyHostToDevice", "CopyDeviceToHost",
                                         "CopyDeviceToDevice", "CopyHostToHost"};
    if (op->kind == RTL_OP_KERNEL && rtl_kernels_named(trace, op->name) > 1)
        return "KernelBatch";
    return op->kind == RTL_OP_COPY ? copies[op->direction] : types[op->kind];
}

static void write_submission(struct rpd_export *rpd, const struct rtl_op *op,
                             const struct rtl_rpd_op *row, int64_t launch_ns)
{
    const struct rtl_rpd_api submission = {
        .id = row->id,
        .pid = rtl_known_or_zero(rtl_op_pid(rpd->trace, op)),
        .tid = rtl_known_or_zero(rpd->trace->threads.items[op->thread].tid),
        .start = launch_ns,
        .end = launch_ns,
        .name = literal_id(rpd, !(op->flags & RTL_OP_HAS_LAUNCH) ? "UnknownLaunch"
                                : op->kind == RTL_OP_KERNEL      ? "KernelDispatch"
                                                                 : "MemoryCopy"),
        .category = literal_id(rpd, "submission"),
        .domain = literal_id(rpd, "hsa"),
        .args = RTL_RPD_EMPTY_TEXT,
        .correlation = row->correlation,
        .site = op->site,
    };
    rtl_rpd_add_api(rpd->writer, &submission);
}

static bool write_op(void *context, const struct rtl_op *op, struct rtl_error *err)
{
    (void)err;
    struct rpd_export *rpd = context;
    bool has_call = !(op->flags & RTL_OP_NO_CALL) && rtl_set_has(&rpd->calls, op->correlation);
    int64_t id = ++rpd->last_id, api = id, type = literal_id(rpd, type_of(rpd->trace, op));
    int64_t launch_ns = op->flags & RTL_OP_HAS_LAUNCH ? op->launch_ns : op->start_ns;
    const struct rtl_rpd_op row = {
        .id = id,
        .gpu = rtl_gpu_number(rpd->trace, rtl_op_gpu(rpd->trace, op)),
        .queue = rpd_queue_id(rpd, op),
        .start = op->start_ns,
        .end = op->end_ns,
        .description = op->name ? string_id(rpd, op->name) : type,
        .type = type,
        .range = range_id(rpd, op, launch_ns),
        .correlation = has_call ? (int64_t)op->correlation : id,
    };
    if (has_call && rtl_set_has(&rpd->free_rows, op->correlation)) {
        rtl_set_remove(&rpd->free_rows, op->correlation);
        api = row.correlation;
    } else {
        write_submission(rpd, op, &row, launch_ns);
    }
    rtl_rpd_add_op(rpd->writer, &row, api);
    for (size_t end = rtl_wait_first_end(&rpd->waits, op); end;
         end = rtl_wait_next_end(&rpd->waits, end))
        rpd->wait_ops[end - 1] = id;
    if (rpd->trace->pc_samples.count)
        rpd->trace->out_of_memory |=
            !rtl_map_put(&rpd->op_ids, rtl_op_key_hash(rtl_op_key_of(op)), (uint64_t)id);
    /* Readers take an op's counters from its last row to its first. */
    double value;
    for (size_t i = op->arg_count; i--;)
        if (rtl_counter_value(rpd->trace, &op->args[i], &value))
            rtl_rpd_run(rpd->writer,
                        "INSERT INTO rocpd_counter (value, op_id, name_id) VALUES (?, ?, ?)", "dll",
                        value, id, string_id(rpd, op->args[i].key));
    if (op->kind == RTL_OP_KERNEL)
        write_kernel(rpd, op, api);
    else if (op->kind != RTL_OP_OTHER)
        write_copy(rpd, op, api);
    return true;
}

static void write_waits(struct rpd_export *rpd)
{
    for (size_t i = 0; i < rpd->trace->waits.count; i++) {
        const struct rtl_wait *wait = &rpd->trace->waits.items[i];
        const int64_t awaited = rpd->wait_ops[2 * i], waiter = rpd->wait_ops[2 * i + 1];
        if (awaited && waiter)
            rtl_rpd_run(
                rpd->writer, "INSERT OR IGNORE INTO rtl_wait VALUES (?, ?, ?, nullif(?, 0))",
                "llil", waiter, awaited, wait->by_barrier,
                rtl_set_has(&rpd->calls, wait->correlation) ? (int64_t)wait->correlation : 0);
    }
}

bool rpd_export_events(struct rpd_export *rpd, struct rtl_error *err)
{
    struct rtl_trace *trace = rpd->trace;
    const struct rtl_visitor ids = {rpd, .slice = find_last_id};
    const struct rtl_visitor slices = {rpd, RTL_DETAIL_ALL, .slice = write_slice};
    const struct rtl_visitor rest = {rpd, RTL_DETAIL_ALL, write_op, .sample = rpd_export_sample};
    /* Readers look for the first row with this text, so it must be the one in use. */
    literal_id(rpd, "submission");
    rtl_trace_count_flaw(trace, &rtl_unexported_flow, (int64_t)trace->flows.count);
    if (!rtl_link_launches(trace, err) || !rtl_link_ranges(trace, err) ||
        !rtl_trace_scan(trace, &ids, err) || !rtl_trace_scan(trace, &slices, err))
        return false;
    RTL_SORT(&rpd->ranges, by_name_and_start);
    if (!rtl_wait_index_build(&rpd->waits, trace, err) || !rtl_trace_load_pc_samples(trace, err))
        return false;
    if (!(rpd->wait_ops = calloc(2 * trace->waits.count + 1, sizeof *rpd->wait_ops)))
        return rtl_fail_memory(err);
    if (!rtl_trace_scan(trace, &rest, err))
        return false;
    write_waits(rpd);
    return true;
}
