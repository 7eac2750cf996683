/* The changes that a replay can try. Each counts what it has changed. */
#ifndef RTL_ANALYSIS_DAG_CHANGES_H
#define RTL_ANALYSIS_DAG_CHANGES_H

#include "analysis/dag/replay.h"
#include "text/pattern.h"

enum rtl_match {
    RTL_MATCHES_NOTHING,
    RTL_MATCHES_CLASS,
    RTL_MATCHES_CATEGORY,
    RTL_MATCHES_WORK,
    RTL_MATCHES_OPERATORS
};

struct rtl_changed {
    enum rtl_match match;
    size_t count;
};

/* A class or category by its whole name; or else the ops that match, or else the operators. */
bool rtl_make_faster(struct rtl_replay *replay, const char *text, double factor,
                     struct rtl_changed *changed, struct rtl_error *err);

/* Each step's launches, from one wait to the next, become one launch of a graph. */
size_t rtl_launch_as_graphs(struct rtl_replay *replay);

/* The waits whose call, operator, range or line matches. */
bool rtl_remove_waits(struct rtl_replay *replay, const char *text, size_t *count,
                      struct rtl_error *err);

size_t rtl_hide_collectives(struct rtl_replay *replay);
/* In GB/s on each link. `unsized` counts the collectives that stay as they are. */
size_t rtl_set_bandwidth(struct rtl_replay *replay, double bandwidth, size_t *unsized);
/* Nobody waits for the rank that is usually last; or, if there is none, for the last of each time.
 */
size_t rtl_remove_straggler(struct rtl_replay *replay);

/* The edge that is an op's own time, or NULL. */
static inline const struct rtl_dependency *rtl_edge_of_op(const struct rtl_dag *dag, size_t op)
{
    return rtl_cause_of(dag, rtl_op_start(op) + 1);
}

#endif
