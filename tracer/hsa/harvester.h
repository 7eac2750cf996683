/* When harvests happen. A thread polls, and some moments call for one at once. */
#ifndef RTL_TRACER_HARVESTER_H
#define RTL_TRACER_HARVESTER_H

#include <stdbool.h>

/* Starts the thread, with all signals blocked. False if none can be had. */
bool harvester_start(void);
void harvester_install(void);

/* Ends the thread, if it runs, and harvests once more. */
void harvester_stop(void);

/* Has the thread harvest everything, and waits a bounded time for it. Signal-safe. */
void harvester_flush(void);

bool harvester_is_running(void);

/* Makes it harvest at once, and does not wait. */
void harvester_wake(void);

#endif
