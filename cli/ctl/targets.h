/* The jobs that `rtl ctl` works on: some of this host, or all that share a folder. */
#ifndef RTL_CLI_CTL_TARGETS_H
#define RTL_CLI_CTL_TARGETS_H

#include "collector/job/control.h"
#include "collector/sinks/hosts/roll_call.h"

/* Zero it first, and close it whatever the outcome. */
struct targets {
    enum { TARGETS_ONE, TARGETS_ALL, TARGETS_SHARED, TARGETS_PIPED } kind;
    const char *shared;
    RTL_ARRAY(struct job_folder) jobs;
};

/* From a pid, "all", a folder or "-". Returns an exit status. */
int targets_open(struct targets *targets, const char *operand, struct rtl_error *err);
void targets_close(struct targets *targets);

/* Leaves a copy of the request with each, and deletes it. Gives the least of their ids. */
bool targets_ask(const struct targets *targets, const char *name, cJSON *request, int64_t *id,
                 struct rtl_error *err);

/* What each collector says of its ranks, for the caller to delete. NULL on failure. */
cJSON *targets_call_roll(const struct targets *targets, enum roll_call_purpose purpose,
                         struct rtl_error *err);

/* Their files as they are. */
cJSON *targets_read_members(const struct targets *targets);

#endif
