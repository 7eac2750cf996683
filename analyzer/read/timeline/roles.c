/* Turning a slice into an op, a call or a marker. */
#include "read/timeline/internal.h"

static const struct rtl_flaw unclosed_op = {"unclosed_op", "kernels or copies that never end",
                                            true};

static enum rtl_role category_role(struct rtl_timeline *timeline, rtl_str category)
{
    if (!RTL_EXTEND(&timeline->category_roles, (size_t)category + 1)) {
        timeline->trace->out_of_memory = true;
        return RTL_ROLE_NONE;
    }
    uint8_t *known = &timeline->category_roles.items[category];
    if (!*known)
        *known = 1 + rtl_role_of_category(rtl_trace_span(timeline->trace, category));
    return (enum rtl_role)(*known - 1);
}

/* Fills `attrs`, and `other_args` with what the event's fields will not say. */
static void sort_args(struct rtl_timeline *timeline, const struct rtl_slice *slice,
                      enum rtl_role role, struct rtl_attrs *attrs)
{
    const char *name = rtl_trace_text(timeline->trace, slice->name);
    enum rtl_attr last_field = role >= RTL_ROLE_KERNEL ? RTL_ATTRS : RTL_ATTR_TID;
    attrs->known = 0;
    timeline->other_args.count = 0;
    if (!RTL_RESERVE(&timeline->other_args, (size_t)slice->arg_count + 1)) {
        timeline->trace->out_of_memory = true;
        return;
    }
    for (size_t i = 0; i < slice->arg_count; i++) {
        const struct rtl_arg *arg = &slice->args[i];
        enum rtl_attr attr = rtl_attrs_take_arg(attrs, &timeline->attr_keys, timeline->trace, arg);
        bool says_nothing = arg->type == RTL_ARG_TEXT && (arg->text == name || !*arg->text);
        bool has_field = attr != RTL_ATTR_NONE && attr <= last_field &&
                         !(attr == RTL_ATTR_BYTES && role == RTL_ROLE_KERNEL);
        if (!has_field && !says_nothing)
            timeline->other_args.items[timeline->other_args.count++] = *arg;
    }
}

static bool has_own_times(const struct rtl_attrs *attrs)
{
    return rtl_attrs_have(attrs, RTL_ATTR_START) && rtl_attrs_have(attrs, RTL_ATTR_END);
}

static bool names_its_gpu(const struct rtl_attrs *attrs)
{
    for (int attr = RTL_ATTR_DEVICE; attr <= RTL_ATTR_TO_AGENT; attr++)
        if (rtl_attrs_have(attrs, (enum rtl_attr)attr))
            return true;
    return false;
}

bool rtl_timeline_has_own_times(struct rtl_timeline *timeline, const struct rtl_slice *slice)
{
    struct rtl_attrs attrs;
    enum rtl_role role = category_role(timeline, slice->category);
    if (role == RTL_ROLE_NONE || slice->arg_count < 2)
        return false;
    sort_args(timeline, slice, role, &attrs);
    return has_own_times(&attrs);
}

bool rtl_timeline_is_correlated(struct rtl_timeline *timeline, const struct rtl_slice *slice)
{
    struct rtl_attrs attrs;
    if (!timeline->calls_have_correlations)
        return false;
    sort_args(timeline, slice, RTL_ROLE_NONE, &attrs);
    return rtl_attrs_have(&attrs, RTL_ATTR_CORRELATION);
}

static const struct rtl_arg *keep_other_args(struct rtl_timeline *timeline, uint16_t *count)
{
    size_t kept = RTL_MIN(timeline->other_args.count, UINT16_MAX);
    const struct rtl_arg *args = rtl_trace_args(timeline->trace, timeline->other_args.items, kept);
    *count = args ? (uint16_t)kept : 0;
    return args;
}

/* Takes out an arg in which rtl's own exports put a field. NULL if there is none. */
static const char *take_own_arg(struct rtl_timeline *timeline, const char *key,
                                enum rtl_arg_type type)
{
    struct rtl_arg *args = timeline->other_args.items;
    for (size_t i = 0; i < timeline->other_args.count; i++) {
        if (args[i].type == type &&
            rtl_span_is(rtl_trace_span(timeline->trace, args[i].key), key)) {
            const char *text = args[i].text;
            memmove(&args[i], &args[i + 1], (--timeline->other_args.count - i) * sizeof *args);
            return text;
        }
    }
    return NULL;
}

static void make_host_slice(struct rtl_timeline *timeline, struct rtl_slice *slice,
                            enum rtl_role role, const struct rtl_attrs *attrs)
{
    if (has_own_times(attrs)) {
        slice->start_ns = attrs->values[RTL_ATTR_START];
        slice->end_ns = attrs->values[RTL_ATTR_END];
    }
    /* rocprof draws calls on a lane for each API, and traceconv loses all threads but one. */
    if (rtl_attrs_have(attrs, RTL_ATTR_TID)) {
        int64_t pid = rtl_attr_or(attrs, RTL_ATTR_PID, rtl_track_pid(timeline, slice->thread));
        slice->thread = rtl_timeline_track(timeline, pid, attrs->values[RTL_ATTR_TID]);
        slice->flags &= (uint8_t)~RTL_SLICE_ASYNC;
    }
    slice->correlation = (uint64_t)rtl_attr_or(attrs, RTL_ATTR_CORRELATION, 0);
    const char *unclosed = take_own_arg(timeline, "unclosed", RTL_ARG_JSON);
    slice->flags |= unclosed && *unclosed == 't' ? RTL_SLICE_UNCLOSED : 0;
    const char *async = take_own_arg(timeline, "async", RTL_ARG_JSON);
    slice->flags |= async && *async == 't' ? RTL_SLICE_ASYNC : 0;
    timeline->calls_have_correlations |= role == RTL_ROLE_CALL && slice->correlation;
    slice->args = keep_other_args(timeline, &slice->arg_count);
    rtl_slice_take_role(timeline->trace, slice, role);
}

/* Fills in the GPU and queue from the track, for an op that does not give them. Returns the name
 * for its queue, if that has no number. */
static rtl_str locate_by_lane(const struct rtl_timeline *timeline, const struct rtl_lane *lane,
                              uint32_t track, enum rtl_role role, struct rtl_attrs *attrs)
{
    const struct rtl_track *entry = &timeline->tracks.items[track];
    int64_t pid = rtl_track_pid(timeline, track);
    bool is_own_lane = lane->gpu != RTL_UNKNOWN;
    if (is_own_lane && !rtl_attrs_have(attrs, RTL_ATTR_AGENT))
        rtl_attrs_default(attrs, RTL_ATTR_DEVICE, lane->gpu);
    /* As in PyTorch's traces, the pid of GPU work is its device: unless it must be a real pid. */
    if (!names_its_gpu(attrs) && lane->role == RTL_ROLE_NONE) {
        enum { MOST_GPUS = 128 };
        is_own_lane = true;
        rtl_attrs_set(attrs, RTL_ATTR_DEVICE, pid >= 0 && pid < MOST_GPUS ? pid : 0);
    }
    if (!names_its_gpu(attrs) && role != RTL_ROLE_COPY)
        rtl_attrs_set(attrs, RTL_ATTR_DEVICE, 0);
    if (rtl_attrs_have(attrs, RTL_ATTR_QUEUE) || rtl_attrs_have(attrs, RTL_ATTR_STREAM))
        return 0;
    rtl_attrs_set(attrs, RTL_ATTR_STREAM, lane->stream);
    rtl_attrs_set(attrs, RTL_ATTR_QUEUE, lane->queue);
    if (lane->stream != RTL_UNKNOWN || lane->queue != RTL_UNKNOWN)
        return 0;
    if (!entry->name && is_own_lane && !rtl_is_made_up(entry->tid))
        rtl_attrs_set(attrs, RTL_ATTR_QUEUE, entry->tid);
    return rtl_attrs_have(attrs, RTL_ATTR_TID) ? 0 : entry->name; /* that would be a thread's */
}

/* `lane` is NULL for an op that gives its GPU. */
static bool add_op(struct rtl_timeline *timeline, const struct rtl_slice *slice, enum rtl_role role,
                   struct rtl_attrs *attrs, const struct rtl_lane *lane, struct rtl_error *err)
{
    struct rtl_trace *trace = timeline->trace;
    struct rtl_op op = {.kind = rtl_op_kind_in_role(role, rtl_trace_span(trace, slice->name)),
                        .spelling = slice->name,
                        .order = slice->order};
    if (!has_own_times(attrs)) {
        if (slice->flags & RTL_SLICE_UNCLOSED) {
            rtl_trace_count_flaw(trace, &unclosed_op, 1);
            return true;
        }
        attrs->values[RTL_ATTR_START] = slice->start_ns;
        attrs->values[RTL_ATTR_END] = slice->end_ns;
        attrs->known |= 1U << RTL_ATTR_START | 1U << RTL_ATTR_END;
    }
    rtl_str queue_name = lane ? locate_by_lane(timeline, lane, slice->thread, role, attrs) : 0;
    if (rtl_attrs_have(attrs, RTL_ATTR_TID) && (!lane || lane->role == RTL_ROLE_NONE))
        rtl_attrs_default(attrs, RTL_ATTR_PID, rtl_track_pid(timeline, slice->thread));
    rtl_attrs_fill_op(attrs, NULL, trace, &op);
    if (queue_name) {
        struct rtl_queue queue = trace->queues.items[op.queue];
        queue.name = queue_name;
        op.queue = rtl_trace_queue(trace, &queue);
    }
    if (op.kind == RTL_OP_OTHER && slice->category &&
        !rtl_trace_find_arg(trace, slice->args, slice->arg_count, "category") &&
        !RTL_PUSH(&timeline->other_args,
                  (struct rtl_arg){.key = rtl_trace_string(trace, "category"),
                                   .type = RTL_ARG_TEXT,
                                   .text = rtl_trace_text(trace, slice->category)}))
        return rtl_fail_memory(err);
    op.range = rtl_trace_string(trace, take_own_arg(timeline, "range", RTL_ARG_TEXT));
    op.args = keep_other_args(timeline, &op.arg_count);
    if (!rtl_trace_add_op(trace, &op, err))
        return false;
    return timeline->op_tracks.count == trace->ops.count ||
           RTL_PUSH(&timeline->op_tracks, slice->thread) || rtl_fail_memory(err);
}

static bool can_have_role(const struct rtl_slice *slice, enum rtl_role role)
{
    return role != RTL_ROLE_NONE && (role < RTL_ROLE_KERNEL || !(slice->flags & RTL_SLICE_INSTANT));
}

bool rtl_timeline_add(struct rtl_timeline *timeline, const struct rtl_slice *slice,
                      struct rtl_error *err)
{
    enum rtl_role role = category_role(timeline, slice->category);
    struct rtl_slice kept = *slice;
    if (can_have_role(slice, role)) {
        struct rtl_attrs attrs;
        sort_args(timeline, slice, role, &attrs);
        if (role < RTL_ROLE_KERNEL) {
            make_host_slice(timeline, &kept, role, &attrs);
            return rtl_trace_add_slice(timeline->trace, &kept, err);
        }
        bool located = names_its_gpu(&attrs) && (rtl_attrs_have(&attrs, RTL_ATTR_STREAM) ||
                                                 rtl_attrs_have(&attrs, RTL_ATTR_QUEUE));
        if (located)
            return add_op(timeline, slice, role, &attrs, NULL, err);
        if (has_own_times(&attrs)) {
            kept.start_ns = attrs.values[RTL_ATTR_START];
            kept.end_ns = attrs.values[RTL_ATTR_END];
        }
    }
    kept.args = rtl_trace_args(timeline->trace, slice->args, slice->arg_count);
    return rtl_trace_add_slice(timeline->trace, &kept, err);
}

/* Sets `*stays` if the slice remains one. */
static bool settle_slice(struct rtl_timeline *timeline, struct rtl_slice *slice,
                         const struct rtl_lane *lane, bool *stays, struct rtl_error *err)
{
    enum rtl_role role = category_role(timeline, slice->category);
    struct rtl_attrs attrs;
    if (role == RTL_ROLE_NONE && (lane->role != RTL_ROLE_NONE || lane->style != RTL_LANE_PLAIN))
        role = rtl_role_on_lane(timeline, lane, slice);
    if (!can_have_role(slice, role))
        return true;
    sort_args(timeline, slice, role, &attrs);
    if (role >= RTL_ROLE_KERNEL) {
        *stays = false;
        return add_op(timeline, slice, role, &attrs, lane, err);
    }
    make_host_slice(timeline, slice, role, &attrs);
    *stays = rtl_trace_check_times(timeline->trace, slice->start_ns, slice->end_ns);
    return true;
}

bool rtl_timeline_settle(struct rtl_timeline *timeline, struct rtl_error *err)
{
    struct rtl_trace *trace = timeline->trace;
    size_t track_count = timeline->tracks.count, kept = 0;
    struct rtl_lane *lanes = calloc(track_count, sizeof *lanes);
    if (!lanes)
        return rtl_fail_memory(err);
    for (uint32_t i = 0; i < track_count; i++)
        lanes[i] = rtl_lane_of(timeline, i);
    bool ok = true;
    for (size_t i = 0; ok && i < trace->slices.count; i++) {
        struct rtl_slice *slice = &trace->slices.items[i];
        bool stays = true;
        if (slice->kind == RTL_SLICE_OTHER)
            ok = settle_slice(timeline, slice, &lanes[slice->thread], &stays, err);
        if (stays && kept++ != i)
            trace->slices.items[kept - 1] = *slice;
    }
    trace->slices.count = kept;
    free(lanes);
    return ok;
}
