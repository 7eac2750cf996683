/* Turns each way of asking for a GPU queue into a proxy that we trace. */
#ifndef RTL_TRACER_QUEUE_CREATION_H
#define RTL_TRACER_QUEUE_CREATION_H

#include <stdbool.h>

/* `after_other_tool`: queue creation was already wrapped, and that tool must go on seeing it. */
void queue_creation_install(bool after_other_tool);
void queue_creation_forget(void); /* when the runtime shuts down */

#endif
