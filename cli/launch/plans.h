/* The plans that a command line and its -i file come to, and a plan as such a file again. */
#ifndef RTL_CLI_LAUNCH_PLANS_H
#define RTL_CLI_LAUNCH_PLANS_H

#include "base/arena.h"
#include "launch/plan.h"

#include <cjson/cJSON.h>

/* A zeroed one is empty. */
struct plans {
    struct plan *items;
    size_t count;
    cJSON *file;
    struct rtl_arena texts;
};

/* Free them whatever the outcome. */
bool plans_make(struct plans *plans, const struct cli_call *call, struct rtl_error *err);
void plans_free(struct plans *plans);

/* Writes the plan as a file that -i takes, for --output-config. */
bool plans_write_config(const struct plan *plan, const char *path, struct rtl_error *err);

#endif
