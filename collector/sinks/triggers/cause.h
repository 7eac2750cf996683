/* In words, what set a trigger off, and why its step was slow. */
#ifndef RTL_COLLECTOR_SINKS_TRIGGERS_CAUSE_H
#define RTL_COLLECTOR_SINKS_TRIGGERS_CAUSE_H

#include "collector/sinks/meter/meter.h"

enum { CAUSE_TEXT_BYTES = 800 };

void cause_describe_alert(const struct meter_alert *alert, char text[CAUSE_TEXT_BYTES]);

/*
 * Compares the alert's step with the usual one, both of which the dump must hold. It prints what
 * `rtl compare` would, and puts the chief cause in a sentence.
 */
bool cause_compare_steps(const char *dump, const struct meter_alert *alert, FILE *file,
                         char cause[CAUSE_TEXT_BYTES], struct rtl_error *err);

#endif
