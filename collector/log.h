/* How the collector tells the user something. Its caller chooses where that goes. */
#ifndef RTL_COLLECTOR_LOG_H
#define RTL_COLLECTOR_LOG_H

#include "base/error.h"

typedef RTL_PRINTF(1) void collector_logger(const char *format, ...);

#endif
