/* The element types of tensors, by any of their usual names. */
#ifndef RTL_ANALYSIS_OPERATORS_TYPES_H
#define RTL_ANALYSIS_OPERATORS_TYPES_H

#include <stdbool.h>

struct rtl_element_type {
    const char *name;      /* as PyTorch's profiler spells it: "c10::BFloat16" */
    double size;           /* in bytes */
    const char *precision; /* as in a compute spec: "bf16"; NULL if no peak rate applies */
    const char *aliases;   /* between spaces */
    bool matrix_only;      /* vector units have no peak rate for it */
};

/* Takes "c10::BFloat16", "bf16", "torch.bfloat16" and so on, in any case. NULL if unknown. */
const struct rtl_element_type *rtl_element_type_named(const char *name);

/* Of work on elements of this type: "matrix_bf16". NULL if it has none. The text is static. */
const char *rtl_compute_spec_of(bool matrix, const char *type);

#endif
