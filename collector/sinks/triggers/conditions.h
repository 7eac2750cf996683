/* The conditions of --dump-on, as users write them. */
#ifndef RTL_COLLECTOR_SINKS_TRIGGERS_CONDITIONS_H
#define RTL_COLLECTOR_SINKS_TRIGGERS_CONDITIONS_H

#include "collector/sinks/meter/meter.h"

/* Adds those of a list such as "step:3x,idle:2s". */
bool conditions_parse(struct meter_limits *limits, const char *text, struct rtl_error *err);

#endif
