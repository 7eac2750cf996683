/* What the sheets of XLA's kernels share. */
#ifndef RTL_SHEETS_JAX_JAX_H
#define RTL_SHEETS_JAX_JAX_H

#include "analysis/statistics.h"
#include "analysis/xla/kernels.h"
#include "sheets/pytorch/view.h"

/* A site's cells, made once. */
struct rtl_site_texts {
    const char *name, *dims, *types; /* Python literals */
    const char *facts; /* the entries of kernel_details that follow the name and duration */
    double input_bytes;
    bool is_listed; /* the keywords let it through */
};

/* Running out of memory is noted in the book. */
struct rtl_jax_view {
    struct rtl_sheet_input *input;
    struct rtl_xla xla;
    struct rtl_site_texts *texts; /* by site */
    double *values;               /* room for one for each kernel */
    struct rtl_arena arena;
};

/* Kernels with one key. */
struct rtl_kernel_set {
    RTL_ARRAY(const struct rtl_xla_kernel *) members;
    const char *key;
    int64_t total_ns;
};

/* Zeroed at first. */
struct rtl_kernel_sets {
    RTL_ARRAY(struct rtl_kernel_set) list;
    int64_t total_ns;
    struct rtl_strtab keys;
};

/* Groups kernels by their sites' keys, the most time first. A NULL key leaves a site out. */
typedef const char *rtl_site_key(struct rtl_jax_view *view, uint32_t site, const void *context);
void rtl_group_kernels(struct rtl_jax_view *view, rtl_site_key *key, const void *context,
                       struct rtl_kernel_sets *sets);
void rtl_kernel_sets_free(struct rtl_kernel_sets *sets);

/* Of its durations, in nanoseconds. */
struct rtl_statistics rtl_kernel_set_statistics(struct rtl_jax_view *view,
                                                const struct rtl_kernel_set *set);
/* NAME_mean, _median, _std, _min and _max. */
void rtl_add_statistics_columns(struct rtl_table *table, struct rtl_column column);
void rtl_add_statistics_cells(struct rtl_table *table, const struct rtl_statistics *statistics);
/* The cell that sums up a set's kernels, as a Python literal. `facts` go after the name. */
void rtl_add_set_details(struct rtl_jax_view *view, const struct rtl_kernel_set *set,
                         const char *facts, struct rtl_table *table);
/* Passes on a text from the view's arena, or "" if that ran out. */
const char *rtl_jax_text(struct rtl_jax_view *view, const char *text);

/* Each adds its sheets to the book, in which a lack of memory is noted. */
void rtl_add_xla_launchers(struct rtl_jax_view *view);
bool rtl_add_xla_rooflines(struct rtl_jax_view *view, struct rtl_error *err);
void rtl_add_xla_collectives(struct rtl_jax_view *view);

#endif
