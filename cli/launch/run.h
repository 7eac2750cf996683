/* One job under our tracer, from the command's start to the last output. */
#ifndef RTL_CLI_LAUNCH_RUN_H
#define RTL_CLI_LAUNCH_RUN_H

#include "launch/names.h"

/* What is done with a finished database, before the other outputs are made from it. */
struct run_sequel {
    bool (*follow)(void *context, const struct output_names *names, int *status,
                   struct rtl_error *err);
    void *context;
};

/* Each returns the exit status, and leaves the process unfit to start another command. `sequel` may
 * be NULL. The second writes only a database. */
int run_traced(const struct plan *plan, const struct run_sequel *sequel, struct rtl_error *err);
int run_into(const struct plan *plan, const char *database, struct rtl_error *err);

/* For --echo. */
int run_echo(const struct plan *plan, struct rtl_error *err);

#endif
