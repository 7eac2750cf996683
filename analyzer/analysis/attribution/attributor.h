/*
 * A call tree seen through the operator models. It says what each operator is and how
 * much work it does, and evaluates each distinct call once. Single-threaded. It borrows the tree,
 * which must not change meanwhile. Running out of memory sets the tree's `out_of_memory`.
 */
#ifndef RTL_ANALYSIS_ATTRIBUTION_ATTRIBUTOR_H
#define RTL_ANALYSIS_ATTRIBUTION_ATTRIBUTOR_H

#include "analysis/operators/peaks.h"
#include "analysis/tree/tree.h"
#include "base/sort.h"

struct rtl_attributor_options {
    struct rtl_operators *operators;
    const struct rtl_peaks *peaks; /* or NULL for those of each GPU in the trace, where known */
    const char *assumed_type;      /* of tensors whose type is not on record; or NULL */
    bool simulates;
};

/* What a model makes of one call. It lives as long as the attributor. */
struct rtl_estimate {
    struct rtl_work work;
    rtl_str parameters;           /* as a Python dict; 0 if there are none */
    struct rtl_roofline roofline; /* its time is NAN if it is not known */
    double simulated_us;          /* or NAN */
};

struct rtl_attributor {
    struct rtl_tree *tree;
    struct rtl_attributor_options options;
    struct rtl_peaks *peaks; /* by GPU; a name is empty if they are not known */
    struct rtl_arena arena;

    const struct rtl_operator *
        *operators_by_name; /* for the names that the tree's operators have */
    struct rtl_map categories, categories_of_kernels, synthetic_names;
    rtl_node_id last_judged; /* 1 + the node whose category its kernels last gave */
    rtl_str last_category;
    rtl_node_id *first_kernels; /* by node, once rtl_launcher_category has needed them */
    rtl_node_id *known_above;   /* by node: the nearest operator above it that the models know */
    struct rtl_strtab call_keys;
    RTL_ARRAY(const struct rtl_estimate *) estimates; /* by key */
    RTL_ARRAY(rtl_str) key;
    RTL_ARRAY(struct rtl_keyed) annotations, sorted;
    bool has_annotations;
};

/* Free it whatever the result. */
bool rtl_attributor_init(struct rtl_attributor *attributor, struct rtl_tree *tree,
                         const struct rtl_attributor_options *options, struct rtl_error *err);
void rtl_attributor_free(struct rtl_attributor *attributor);

/* NULL unless the node is an operator that the models know, if only by its category. */
const struct rtl_operator *rtl_attributor_operator(struct rtl_attributor *attributor,
                                                   rtl_node_id id);
/* The same, but NULL also if it has no formulas. */
const struct rtl_operator *rtl_attributor_model(struct rtl_attributor *attributor, rtl_node_id id);

/* `kernel` is the earliest GPU work that the node launched itself, or 0. */
rtl_str rtl_attributor_category(struct rtl_attributor *attributor, rtl_node_id id,
                                rtl_node_id kernel);

/* The operators' category that a kernel's name suggests. `launcher` is NULL for a kernel of a
 * graph. */
const char *rtl_category_by_kernel(const char *kernel, const char *launcher);

/* Sets `*estimate` to NULL if the node has no model, or lacks the arguments that it needs. */
bool rtl_attributor_estimate(struct rtl_attributor *attributor, rtl_node_id id, enum rtl_pass pass,
                             const struct rtl_estimate **estimate, struct rtl_error *err);

/* Room for `count` items that lasts as long as the attributor; NULL when out of memory. */
void *rtl_attributor_alloc(struct rtl_attributor *attributor, size_t count, size_t item_size);

#endif
