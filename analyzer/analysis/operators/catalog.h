/* The built-in operators, from the text of catalog/, whose README gives its form. */
#ifndef RTL_ANALYSIS_OPERATORS_CATALOG_H
#define RTL_ANALYSIS_OPERATORS_CATALOG_H

#include "analysis/operators/formula/formula.h"
#include "analysis/operators/operators.h"
#include "base/strtab.h"

/* The build makes these from the files. The names stand between spaces. */
extern const char rtl_catalog_text[], rtl_aten_names[];

/* What a set keeps of an operator, built in or added. */
struct rtl_model {
    struct rtl_operator summary; /* first, so that a pointer to it is one to the whole */
    bool matrix;
    const char *forward;         /* the operator whose backward formulas are its own */
    struct rtl_span source;      /* of a built-in one */
    struct rtl_formula *formula; /* of a built-in one, made at first use */
    rtl_model_code *code;
    void *context;
};

/* A zeroed one is empty. */
struct rtl_catalog {
    struct rtl_strtab names, shared_names, prefixes;
    RTL_ARRAY(struct rtl_model *) named, shared, prefixed; /* by id - 1 */
    struct rtl_arena arena;
};

/* Reads the headings and attributes only. False when out of memory. */
bool rtl_catalog_load(struct rtl_catalog *catalog);
void rtl_catalog_free(struct rtl_catalog *catalog);

/* NULL if the name is unknown. */
struct rtl_model *rtl_catalog_find(const struct rtl_catalog *catalog, const char *name);
/* Sets the formula of a built-in model, unless it is set. */
bool rtl_catalog_compile(struct rtl_catalog *catalog, struct rtl_model *model,
                         struct rtl_error *err);

/* The sheets of a family, and the family that a category implies. False when out of memory. */
bool rtl_model_settle(struct rtl_model *model, struct rtl_arena *arena);

#endif
