/*
 * The small language of operator models, a subset of Python's expressions that
 * docs/operators.md describes. Running one cannot fail: what cannot be worked out is None.
 */
#ifndef RTL_ANALYSIS_OPERATORS_FORMULA_FORMULA_H
#define RTL_ANALYSIS_OPERATORS_FORMULA_FORMULA_H

#include "analysis/operators/call.h"
#include "base/error.h"

enum { RTL_VARIABLE_LIMIT = 128 };

/* Statements in order. It lives in the arena that it was created in. */
struct rtl_formula;

/* Both return NULL when out of memory. A copy can be added to without changing the original. */
struct rtl_formula *rtl_formula_create(struct rtl_arena *arena);
struct rtl_formula *rtl_formula_copy(const struct rtl_formula *formula);

/* `targets` is a name, or several with commas to unpack a tuple. Errors give the column. */
bool rtl_formula_assign(struct rtl_formula *formula, struct rtl_span targets,
                        struct rtl_span expression, struct rtl_error *err);
/* The run stops, without a result, unless the condition holds. */
bool rtl_formula_require(struct rtl_formula *formula, struct rtl_span condition,
                         struct rtl_error *err);
/* Makes these variables the next parameters. One marked with "?" is left out when it is None. */
bool rtl_formula_show(struct rtl_formula *formula, struct rtl_span names, struct rtl_error *err);

/* Whether any of its statements sets this variable. */
bool rtl_formula_assigns(const struct rtl_formula *formula, const char *name);

/* One run of a formula: its variables, and what its functions need. */
struct rtl_run {
    const struct rtl_formula *formula;
    const struct rtl_call *call;
    struct rtl_arena *arena;
    int64_t steps_left; /* bounds time and memory, whatever the arguments are */
    bool out_of_memory;
    struct rtl_value variables[RTL_VARIABLE_LIMIT];
};

/* False if it gave no result, for whatever reason; see `out_of_memory`. */
bool rtl_formula_run(const struct rtl_formula *formula, const struct rtl_call *call,
                     struct rtl_arena *arena, struct rtl_run *run);
/* None if there is no such variable. */
struct rtl_value rtl_run_variable(const struct rtl_run *run, const char *name);
/* NULL when out of memory. */
const struct rtl_named_value *rtl_run_parameters(const struct rtl_run *run, size_t *count);

#endif
