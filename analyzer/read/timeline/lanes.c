/* What the tools that give no categories call their tracks. */
#include "read/timeline/internal.h"
#include "text/number.h"

static const struct {
    const char *group;
    enum rtl_role role;
} rocprof_groups[] = {
    {"CPU HIP API", RTL_ROLE_CALL},
    {"CPU HSA API", RTL_ROLE_CALL},
    {"Markers and Ranges", RTL_ROLE_MARKER},
    {"COPY", RTL_ROLE_COPY},
    {"GPU", RTL_ROLE_GPU_WORK},
    {"HIPBLITKERNELS", RTL_ROLE_GPU_WORK},
};

/* The number that follows `prefix` and perhaps a space, at the start of `text`; or RTL_UNKNOWN. */
static int64_t number_after(struct rtl_span text, const char *prefix)
{
    size_t at = strlen(prefix);
    if (text.size <= at || strncasecmp(text.data, prefix, at) != 0)
        return RTL_UNKNOWN;
    at += text.data[at] == ' ';
    at += at < text.size && (text.data[at] == '#' || text.data[at] == '[');
    if (at == text.size || !rtl_is_digit(text.data[at]))
        return RTL_UNKNOWN;
    return rtl_first_integer(text, RTL_UNKNOWN);
}

/* The number after `word`, anywhere in `text`. */
static int64_t number_called(struct rtl_span text, const char *word)
{
    for (size_t i = 0; i < text.size; i++) {
        int64_t number = number_after((struct rtl_span){text.data + i, text.size - i}, word);
        if (number != RTL_UNKNOWN)
            return number;
    }
    return RTL_UNKNOWN;
}

/* TensorFlow and XLA: "/device:GPU:0", once "/gpu:0". */
static int64_t device_path_gpu(struct rtl_span name)
{
    int64_t gpu = number_called(name, "/device:GPU:");
    return gpu != RTL_UNKNOWN ? gpu : number_called(name, "/gpu:");
}

int64_t rtl_group_gpu(const struct rtl_timeline *timeline, uint32_t group)
{
    const struct rtl_group *entry = &timeline->groups.items[group];
    struct rtl_span name = rtl_trace_span(timeline->trace, entry->name);
    int64_t gpu = number_after(name, "GPU");
    if (gpu == RTL_UNKNOWN)
        gpu = number_after(rtl_trace_span(timeline->trace, entry->labels), "GPU");
    return gpu != RTL_UNKNOWN ? gpu : device_path_gpu(name);
}

/* TensorFlow 1 lists each kernel under "stream:all", each copy under "memcpy", and both again under
 * their own stream. The groups that start with "/job:" are the host's work for that GPU. */
static enum rtl_role tensorflow_role(struct rtl_span group, struct rtl_span track)
{
    if (rtl_span_ends(group, " Tensors") || rtl_span_starts(group, "/job:"))
        return RTL_ROLE_NONE;
    if (rtl_span_has(group, "/stream:all"))
        return RTL_ROLE_GPU_WORK;
    if (rtl_span_has(group, "/memcpy"))
        return RTL_ROLE_COPY;
    return rtl_span_starts(track, "Stream #") ? RTL_ROLE_GPU_WORK : RTL_ROLE_GPU_NOTE;
}

struct rtl_lane rtl_lane_of(const struct rtl_timeline *timeline, uint32_t track)
{
    const struct rtl_track *entry = &timeline->tracks.items[track];
    const struct rtl_group *owner = &timeline->groups.items[entry->group];
    struct rtl_span name = rtl_trace_span(timeline->trace, entry->name);
    struct rtl_span group = rtl_trace_span(timeline->trace, owner->name);
    struct rtl_lane lane = {.gpu = rtl_group_gpu(timeline, entry->group),
                            .stream = number_called(name, "stream"),
                            .queue = number_called(name, "queue")};
    if (device_path_gpu(group) != RTL_UNKNOWN) {
        lane.role = tensorflow_role(group, name);
    } else if (number_after(group, "GPU") != RTL_UNKNOWN) {
        lane.role = RTL_ROLE_GPU_WORK; /* not for PyTorch's labels: its Python frames use pid 0 */
    } else if (number_after(name, "Hip ") != RTL_UNKNOWN ||
               number_after(name, "HSA ") != RTL_UNKNOWN) {
        lane.style = RTL_LANE_RPD_HOST;
    } else if (rtl_span_has(group, "/host:CPU")) {
        lane.style = RTL_LANE_XLA_HOST;
    } else if (rtl_span_is(group, "CPU")) {
        lane.style = RTL_LANE_NAMED_HOST;
    }
    for (size_t i = 0; i < RTL_COUNT(rocprof_groups); i++)
        if (rtl_span_is(group, rocprof_groups[i].group))
            lane.role = rocprof_groups[i].role;
    if (lane.gpu == RTL_UNKNOWN) /* rocprof-sys */
        lane.gpu = number_after(name, "GPU Kernel Dispatch");
    if (lane.gpu == RTL_UNKNOWN)
        lane.gpu = number_after(name, "GPU");
    return lane;
}

static const char *text_arg(const struct rtl_timeline *timeline, const struct rtl_slice *slice,
                            const char *key)
{
    const struct rtl_arg *arg =
        rtl_trace_find_arg(timeline->trace, slice->args, slice->arg_count, key);
    return arg && arg->type == RTL_ARG_TEXT ? arg->text : NULL;
}

static bool has_arg(const struct rtl_timeline *timeline, const struct rtl_slice *slice,
                    const char *key)
{
    return rtl_trace_find_arg(timeline->trace, slice->args, slice->arg_count, key) != NULL;
}

/* A GPU's track may hold more than its work, and an arg may know better than the name. */
static enum rtl_role role_on_gpu(struct rtl_timeline *timeline, struct rtl_slice *slice)
{
    const char *full_name = text_arg(timeline, slice, "full_name"); /* rocm-trace-lite */
    const char *type = text_arg(timeline, slice, "desc");           /* rpd2tracing */
    if (full_name)
        slice->name = rtl_trace_string(timeline->trace, full_name);
    if (has_arg(timeline, slice, "kernel_details"))
        return RTL_ROLE_KERNEL;
    if (has_arg(timeline, slice, "memcpy_details"))
        return RTL_ROLE_COPY;
    if (has_arg(timeline, slice, "memset_details"))
        return RTL_ROLE_FILL;
    if (has_arg(timeline, slice, "kernels") || has_arg(timeline, slice, "memalloc_details"))
        return RTL_ROLE_GPU_NOTE;
    if (!type)
        return RTL_ROLE_GPU_WORK;
    if (strcmp(type, "KernelExecution") == 0 || strcmp(type, "Task") == 0)
        return RTL_ROLE_KERNEL;
    enum rtl_op_kind kind = rtl_op_kind_of_name(rtl_span_of(type));
    return kind == RTL_OP_COPY   ? RTL_ROLE_COPY
           : kind == RTL_OP_FILL ? RTL_ROLE_FILL
                                 : RTL_ROLE_GPU_NOTE;
}

enum rtl_role rtl_role_on_lane(struct rtl_timeline *timeline, const struct rtl_lane *lane,
                               struct rtl_slice *slice)
{
    struct rtl_span name = rtl_trace_span(timeline->trace, slice->name);
    if (lane->style == RTL_LANE_RPD_HOST) {
        const char *message = text_arg(timeline, slice, "desc");
        return !message                     ? RTL_ROLE_NONE
               : rtl_span_is(name, message) ? RTL_ROLE_MARKER
                                            : RTL_ROLE_CALL;
    }
    if (lane->style == RTL_LANE_XLA_HOST && !has_arg(timeline, slice, "correlation_id"))
        return RTL_ROLE_NONE;
    if (lane->style != RTL_LANE_PLAIN && rtl_domain_of_name(name) != RTL_DOMAIN_OTHER)
        return RTL_ROLE_CALL;
    if (lane->style == RTL_LANE_XLA_HOST)
        return RTL_ROLE_LAUNCH;
    return lane->role == RTL_ROLE_GPU_WORK ? role_on_gpu(timeline, slice) : lane->role;
}
