/*
 * While a job runs, no signal ends `rtl trace`. One that was meant for the command
 * reaches it once, whether it was sent to us alone or to the whole process group.
 */
#ifndef RTL_CLI_LAUNCH_SIGNALS_H
#define RTL_CLI_LAUNCH_SIGNALS_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* Call before any file of the job is open: it forks a helper. `words` are the command's, in argv.
 */
void signals_prepare(char **words);

/* Each signal, and the command's end, then rings `doorbell`. NULL stops the ringing. */
void signals_catch(_Atomic uint32_t *doorbell);

/* Passes on those that have come, unless `command` is 0. Returns whether there were any. */
bool signals_forward(pid_t command);

/* Whether SIGINT, SIGTERM or SIGQUIT has come since the last call. */
bool signals_ask_to_stop(void);

/* Ends the helper, and lets signals act as they did before. */
void signals_release(void);

#endif
