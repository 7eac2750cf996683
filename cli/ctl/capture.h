/* `rtl ctl ... capture`: the same steps, or the same while, of all ranks. */
#ifndef RTL_CLI_CTL_CAPTURE_H
#define RTL_CLI_CTL_CAPTURE_H

#include "ctl/targets.h"

/* A number that was not given is RTL_UNKNOWN. */
struct capture_args {
    int64_t step, steps, duration_ns;
    double at; /* seconds since 1970, or NAN */
};

bool capture_args_are_given(const struct capture_args *args);

/* Waits until each collector has written its database into `folder`, which may be NULL. */
bool capture_run(const struct targets *targets, const struct capture_args *args, const char *folder,
                 bool as_json, struct rtl_error *err);

#endif
