/* Attributes GPU work to marker ranges, a backward pass's to those around its forward operator. */
#ifndef RTL_ANALYSIS_ATTRIBUTION_RANGES_H
#define RTL_ANALYSIS_ATTRIBUTION_RANGES_H

#include "model/trace.h"

/* Sets each op's range, in a loaded trace whose launches are linked. Fails only when out of memory.
 */
bool rtl_attribute_to_ranges(struct rtl_trace *trace, struct rtl_error *err);

/* In a trace with a selection: drops all events but those under the marker ranges whose names
 * match, at any depth. */
bool rtl_keep_ranges(struct rtl_trace *trace, const char *pattern, struct rtl_error *err);

#endif
