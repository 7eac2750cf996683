/* One call of a framework's operator, as far as a model needs to know it. */
#ifndef RTL_ANALYSIS_OPERATORS_CALL_H
#define RTL_ANALYSIS_OPERATORS_CALL_H

#include "analysis/operators/value.h"

/* It borrows all that it points to. What is not known stays zero. */
struct rtl_call {
    const char *name;
    /* Tuples with one item for each argument. Those of `values` are parsed: '[1, 1]' is (1, 1). */
    struct rtl_value dims, types, strides, values;
    const char *const *kernels; /* the names of the GPU work below it, in launch order */
    size_t kernel_count;
    const char *annotation; /* the serving step around it, whose name gives sequence lengths */
    const struct rtl_named_value *facts; /* more that is known, such as "MoE topk" */
    size_t fact_count;
    const struct rtl_call *forward; /* the call whose backward pass this is */
};

/* JSON or Python literals, as in "Input Dims" and its three companions. Any may be NULL. */
struct rtl_argument_texts {
    const char *dims, *types, *strides, *values;
};

/* Sets the call's four tuples. A malformed text counts as missing. False when out of memory. */
bool rtl_call_parse(struct rtl_call *call, const struct rtl_argument_texts *texts,
                    struct rtl_arena *arena);

/* Gives each tensor this type, if the call has sizes alone. False when out of memory. */
bool rtl_call_assume_type(struct rtl_call *call, const char *type, struct rtl_arena *arena);

#endif
