/* What the HSA runtime calls when it starts and when it shuts down. */
#ifndef RTL_TRACER_TOOL_H
#define RTL_TRACER_TOOL_H

#include <stdatomic.h>

/* False before the runtime has started, after it has shut down, and in a forked child. */
extern atomic_bool tool_is_active;

#endif
