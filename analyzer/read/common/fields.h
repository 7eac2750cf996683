/* Gives events their typed fields (model/fields.h), from each format's words for them. */
#ifndef RTL_READ_COMMON_FIELDS_H
#define RTL_READ_COMMON_FIELDS_H

#include "base/span.h"
#include "model/fields.h"

enum { RTL_MOST_DERIVED = 10 };

/* For a reader's property that lists, with spaces, more counters than those known by their names.
 */
#define RTL_COUNTERS_PROPERTY "hardware_counters"

/* Types all the events in a trace's arrays, once its reader is done. Fails only when out of memory.
 */
bool rtl_type_events(struct rtl_trace *trace, struct rtl_error *err);

/*
 * For a reader that is scanned: writes the args that a slice's name and texts hold to `derived`,
 * which has room for RTL_MOST_DERIVED, and returns how many. Their texts last as the trace does.
 */
size_t rtl_derive_fields(struct rtl_trace *trace, const struct rtl_slice *slice,
                         struct rtl_arg *derived);

/* Whether a name is by its form that of one of AMD's or NVIDIA's hardware counters. */
bool rtl_is_counter_name(struct rtl_span name);

#endif
