/* The variables under which a command loads the tracer and finds its job. */
#ifndef RTL_CLI_LAUNCH_ENVIRONMENT_H
#define RTL_CLI_LAUNCH_ENVIRONMENT_H

#include "base/error.h"

/* The librtl.so beside this program, or NULL with `err` filled. */
const char *environment_tracer(struct rtl_error *err);

/* Refuses the RTL_ variables that the tracer would not understand. */
bool environment_check(struct rtl_error *err);

/* The variable with which the user has given Kokkos a tool, or NULL. */
const char *environment_kokkos_tool(void);

struct plan;
/* Sets the variables that say what to record. It fails if the tracer cannot be found. */
bool environment_choose(const struct plan *plan, struct rtl_error *err);

/* For the process that is about to become the command. On failure errno has the cause. */
bool environment_join(const char *folder);
bool environment_join_aloud(const char *folder); /* and says which variables it has */

/* How many live processes were started under the job, whether or not they have recorded. */
unsigned environment_count_members(const char *folder);

#endif
