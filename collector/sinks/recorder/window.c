/* Cuts a dump down to a while of it. */
#include "collector/sinks/recorder/window.h"

#include "export/export.h"
#include "model/selection.h"
#include "read/read.h"

/* Losses have no times, and those of the pauses lie outside. */
void window_forget_the_rest(struct rtl_trace *trace, struct rtl_interval time)
{
    size_t kept = 0;
    for (size_t i = 0; i < trace->losses.count; i++) {
        const char *detail = rtl_trace_text(trace, trace->losses.items[i].detail);
        if (strcmp(detail, "paused") != 0 && strcmp(detail, "keep_last") != 0)
            trace->losses.items[kept++] = trace->losses.items[i];
    }
    trace->losses.count = kept;
    for (size_t i = 1; i < trace->processes.count; i++) {
        struct rtl_process *process = &trace->processes.items[i];
        process->start_ns = RTL_MAX(process->start_ns, time.start);
        process->end_ns = RTL_MAX(process->start_ns, RTL_MIN(process->end_ns, time.end));
    }
}

static bool is_within(const struct window *windows, size_t count, int64_t pid, int64_t time_ns)
{
    for (const struct window *window = windows; window < windows + count; window++)
        if ((!window->pid || window->pid == pid) && time_ns >= window->time.start &&
            time_ns < window->time.end)
            return true;
    return false;
}

/* Returns when the last of it ended. */
static int64_t keep_windows(struct rtl_trace *trace, const struct window *windows, size_t count)
{
    size_t ops = 0, slices = 0;
    int64_t end_ns = 0;
    for (size_t i = 0; i < trace->ops.count; i++) {
        const struct rtl_op op = trace->ops.items[i];
        if (!is_within(windows, count, rtl_op_pid(trace, &op),
                       op.flags & RTL_OP_HAS_LAUNCH ? op.launch_ns : op.start_ns))
            continue;
        trace->ops.items[ops++] = op;
        end_ns = RTL_MAX(end_ns, op.end_ns);
    }
    for (size_t i = 0; i < trace->slices.count; i++) {
        const struct rtl_slice slice = trace->slices.items[i];
        if (is_within(windows, count, rtl_thread_pid(trace, slice.thread), slice.start_ns))
            trace->slices.items[slices++] = slice;
    }
    trace->ops.count = ops;
    trace->slices.count = slices;
    trace->incidents.count = 0;
    return end_ns;
}

bool window_write(const char *source, const struct window *windows, size_t count, const char *path,
                  struct rtl_error *err)
{
    struct rtl_interval all = windows->time;
    struct rtl_trace *trace = NULL;
    for (size_t i = 1; i < count; i++)
        all = (struct rtl_interval){RTL_MIN(all.start, windows[i].time.start),
                                    RTL_MAX(all.end, windows[i].time.end)};
    bool ok = rtl_trace_read(source, &trace, err) &&
              rtl_trace_select(
                  trace, &(struct rtl_filter){all.start, RTL_UNKNOWN, .on_own_clock = true}, err) &&
              rtl_trace_load(trace, err);
    if (ok) {
        const int64_t end_ns = keep_windows(trace, windows, count);
        window_forget_the_rest(trace, (struct rtl_interval){all.start, RTL_MAX(all.end, end_ns)});
        ok = rtl_export(&rtl_exporter_rpd, trace, &(struct rtl_export_options){.path = path}, err);
    }
    rtl_trace_destroy(trace);
    return ok;
}
