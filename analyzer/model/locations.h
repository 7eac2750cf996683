/* Tells what a place in the code is: the user's own, a package's, or one of PyTorch's operators. */
#ifndef RTL_MODEL_LOCATIONS_H
#define RTL_MODEL_LOCATIONS_H

#include "model/trace.h"

/* Works out `is_own` and the operator, and the name if it has none. Returns its index. */
uint32_t rtl_add_location(struct rtl_trace *trace, struct rtl_location location);

/* For a frame known by its name alone, which may be PyTorch's "model.py(12): forward". */
uint32_t rtl_add_named_location(struct rtl_trace *trace, rtl_str name);

#endif
