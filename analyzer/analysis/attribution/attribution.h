/* The three ways in which GPU time is attributed to operators. */
#ifndef RTL_ANALYSIS_ATTRIBUTION_ATTRIBUTION_H
#define RTL_ANALYSIS_ATTRIBUTION_ATTRIBUTION_H

#include "analysis/attribution/attributor.h"

/* One call, with the GPU work that it answers for. What it points to lasts with the attributor. */
struct rtl_attribution {
    rtl_node_id node; /* which gives its thread, inputs and host time */
    uint32_t uid;
    rtl_str name, category;
    const rtl_node_id *work;
    uint32_t work_count;
    bool has_model;
    bool is_synthetic; /* a kernel that stands for itself, under `node` */
    bool is_backward;  /* its work is that of the backward pass of `node` */
    bool is_nested;    /* within another attribution of its list, which counts its time too */
    int64_t busy_ns;
    const struct rtl_estimate *estimate; /* or NULL */
};

/* free(items) releases it. */
struct rtl_attributions {
    RTL_ARRAY(struct rtl_attribution) list;
};

/*
 * The innermost operator around each launch, or the runtime call if there is none; in start order.
 * Each kernel of a graph that no operator launched is an attribution of its own. Collectives have
 * none.
 */
bool rtl_attribute_to_launchers(struct rtl_attributor *attributor,
                                struct rtl_attributions *attributions, struct rtl_error *err);

/* The outermost operator with a model, else the one that launched it, else the kernel itself. */
bool rtl_attribute_to_outermost(struct rtl_attributor *attributor,
                                struct rtl_attributions *attributions, struct rtl_error *err);

/* The calls of one kind of model, in file order, whether nested or not. */
struct rtl_family {
    const char *name; /* "GEMM", "SDPA_bwd" */
    struct rtl_attributions attributions;
};

struct rtl_families {
    RTL_ARRAY(struct rtl_family) list;
    size_t unmodelled; /* calls left out, since they lack arguments that their models need */
    rtl_node_id first_unmodelled;
};

/* Sorts every call that has a model into its family. Free them whatever the result. */
bool rtl_attribute_by_family(struct rtl_attributor *attributor, struct rtl_families *families,
                             struct rtl_error *err);
void rtl_families_free(struct rtl_families *families);

/* What the three have in common. Running out of memory sets the tree's `out_of_memory`. */

/* The node with all the work below it, in launch order, and no category. */
struct rtl_attribution rtl_attribution_of(struct rtl_attributor *attributor, rtl_node_id id);
/* `*kernel` alone, named after `parent` and itself. */
struct rtl_attribution rtl_attribution_of_kernel(struct rtl_attributor *attributor,
                                                 rtl_node_id parent, const rtl_node_id *kernel);
/* A forward operator with the work of its backward pass. */
struct rtl_attribution rtl_attribution_of_backward(struct rtl_attributor *attributor,
                                                   rtl_node_id forward);
void rtl_attribution_sort_work(struct rtl_attributor *attributor,
                               struct rtl_attribution *attribution);

/* An operator's category, which may go by the earliest kernel that it launched itself. */
rtl_str rtl_launcher_category(struct rtl_attributor *attributor, rtl_node_id id);

#endif
