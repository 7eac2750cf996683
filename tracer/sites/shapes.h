/* The sizes and types of a call of a math library, which its kernels then carry as their site. */
#ifndef RTL_TRACER_SITES_SHAPES_H
#define RTL_TRACER_SITES_SHAPES_H

#include "api/frame.h"

/* Gives each named parameter of one of shape_functions.def its word of a shape. */
void shapes_lay_out(struct call_plan *plan);

/* Before the call: its site, or 0 if it is no operation or its operands are not known. */
uint32_t shape_site(const struct call_frame *frame);

/* After any such call that has succeeded. hipBLASLt does not tell what its descriptors hold. */
void shapes_follow(const struct call_frame *frame);

#endif
