/* voice: how the collector tells the user something. Its caller chooses where that goes. */
#ifndef RTL_COLLECTOR_VOICE_H
#define RTL_COLLECTOR_VOICE_H

#include "base/error.h"

typedef RTL_PRINTF(1) void collector_voice(const char *format, ...);

#endif
