/*
 * A set of operator models, which tell a call's FLOPs and bytes from its arguments.
 * It starts with the built-in ones (the .ops files of catalog/). Single-threaded.
 */
#ifndef RTL_ANALYSIS_OPERATORS_OPERATORS_H
#define RTL_ANALYSIS_OPERATORS_OPERATORS_H

#include "analysis/operators/call.h"
#include "base/error.h"

/* What a name alone tells. It lives as long as its set. */
struct rtl_operator {
    const char *category;          /* "SDPA_fwd" */
    const char *backward_category; /* of the operator that runs its backward pass; or NULL */
    const char *family;            /* "SDPA", whose sheets are SDPA_fwd and SDPA_bwd; or NULL */
    bool single_sheet;             /* the family has one sheet, of its own name */
    bool is_backward;              /* the operator itself computes gradients */
    bool has_backward;             /* it has formulas for RTL_PASS_BACKWARD */
    bool needs_forward;            /* its own arguments tell nothing: set the call's `forward` */
    bool is_inner;  /* mostly called by another of its family, which then stands for it */
    bool has_model; /* or else only a category */
};

enum rtl_pass {
    RTL_PASS_OWN,      /* the work of the call itself, even of a backward operator */
    RTL_PASS_BACKWARD, /* the work of the backward pass of a forward call */
};

/* It points into the arena given to rtl_operators_evaluate, into the call and into the set. */
struct rtl_work {
    bool known;               /* false if the arguments do not give the FLOPs; the rest is unset */
    double flops, bytes;      /* bytes is NAN if a type is unknown */
    const char *compute_spec; /* "matrix_bf16", or NULL */
    const struct rtl_named_value *parameters; /* in order; the `param:` columns */
    size_t parameter_count;
};

struct rtl_operators;

struct rtl_operators *rtl_operators_create(void);      /* NULL when out of memory */
void rtl_operators_destroy(struct rtl_operators *set); /* accepts NULL */

/* NULL if the name is unknown. Added operators come before built-in ones, the latest first. */
const struct rtl_operator *rtl_operators_find(const struct rtl_operators *set, const char *name);

/* Never NULL. `first_kernel` is the earliest that the operator launched itself, or NULL. */
const char *rtl_operators_category(const struct rtl_operators *set, const char *name,
                                   const char *first_kernel);

/* Fails only when out of memory, or when a model of the user's own code does. */
bool rtl_operators_evaluate(struct rtl_operators *set, const struct rtl_operator *summary,
                            const struct rtl_call *call, enum rtl_pass pass,
                            struct rtl_arena *arena, struct rtl_work *work, struct rtl_error *err);

/* For RTL_PASS_OWN of a user's model. What `work` points to goes in `arena`. */
typedef bool rtl_model_code(void *context, const struct rtl_call *call, struct rtl_arena *arena,
                            struct rtl_work *work, struct rtl_error *err);

/* A parameter's name, or one of flops, bytes, precision, backward_flops and backward_bytes. */
struct rtl_assignment {
    const char *name, *expression;
    bool shown; /* as a parameter */
};

/* A user's operator. It has formulas, code, another's model, or else a category alone. */
struct rtl_operator_definition {
    const char *name;    /* the whole name; or else */
    const char *pattern; /* a regular expression that occurs in it */
    const char *like;    /* takes from this operator whatever is not given here */
    const char *category, *family;
    const char *unit; /* "matrix" or "vector" */
    const struct rtl_assignment *assignments;
    size_t assignment_count;
    rtl_model_code *code;
    const void *context; /* for `code`; copied */
    size_t context_size;
};

/* Copies what it needs. On failure the set is as it was. */
bool rtl_operators_add(struct rtl_operators *set, const struct rtl_operator_definition *definition,
                       struct rtl_error *err);
/* How many were added, so that rtl_operators_keep can remove those that come later. */
size_t rtl_operators_added(const struct rtl_operators *set);
void rtl_operators_keep(struct rtl_operators *set, size_t added);

/* The built-in names, then the added names and patterns. NULL past the last. */
const char *rtl_operators_name(const struct rtl_operators *set, size_t index);

/* The parameter with this name, or None. */
struct rtl_value rtl_work_parameter(const struct rtl_work *work, const char *name);

#endif
