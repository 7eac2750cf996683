/* Cuts a dump down to a while of it. */
#ifndef RTL_COLLECTOR_SINKS_RECORDER_WINDOW_H
#define RTL_COLLECTOR_SINKS_RECORDER_WINDOW_H

#include "analysis/intervals.h"
#include "model/trace.h"

/* What a process launched and called in this time, on the host's clock. A pid of 0 is all. */
struct window {
    int64_t pid;
    struct rtl_interval time;
};

/* Of a loaded trace that has been cut: its processes' times, and the losses that lie outside. */
void window_forget_the_rest(struct rtl_trace *trace, struct rtl_interval time);

/* Writes a database of the windows, of which there is at least one. */
bool window_write(const char *source, const struct window *windows, size_t count, const char *path,
                  struct rtl_error *err);

#endif
