/* Work in a process of its own, so that the collector neither waits for it nor keeps its memory. */
#ifndef RTL_COLLECTOR_SINKS_RECORDER_HELPER_H
#define RTL_COLLECTOR_SINKS_RECORDER_HELPER_H

#include "base/error.h"

/* A zeroed one is not running. */
struct helper {
    int pid, fd; /* through which it gives its error */
};

typedef bool helper_task(const void *context, struct rtl_error *err);

bool helper_start(struct helper *helper, helper_task *task, const void *context,
                  struct rtl_error *err);

/* Runs a command line of the shell's, with `argument` after it as one word. */
bool helper_start_command(struct helper *helper, const char *command, const char *argument,
                          struct rtl_error *err);

enum helper_state { HELPER_RUNS, HELPER_DONE, HELPER_FAILED };

/* Of one that was started. Unless it runs on, it is then zeroed. */
enum helper_state helper_check(struct helper *helper, bool waits, struct rtl_error *err);

/* Lets it run on by itself. */
void helper_leave(struct helper *helper);

#endif
