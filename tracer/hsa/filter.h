/* Whether a launch is among those that the user asked for, by name and by its number. */
#ifndef RTL_TRACER_HSA_FILTER_H
#define RTL_TRACER_HSA_FILTER_H

#include "hsa/symbols.h"

extern bool filter_is_on;

/* Compiles the job's patterns, before the first launch. */
void filter_install(void);

/* Counts the launch, if its kernel's name passes. */
bool filter_admits(uint64_t kernel_object);

/* Whether a kernel that was admitted is to have its hardware counters read. */
enum kernel_counting filter_counts(uint64_t kernel_object);

#endif
