/* The critical path: the chain of causes that fills a time, from its end back to its start. */
#ifndef RTL_ANALYSIS_DAG_PATH_H
#define RTL_ANALYSIS_DAG_PATH_H

#include "analysis/dag/dag.h"
#include "analysis/dag/doings.h"

struct rtl_path_part {
    int64_t start_ns, end_ns;
    const struct rtl_dependency *edge; /* NULL for time before the first cause, or after the last */
    uint32_t op;                       /* 1 + the one that runs, or is about to; or 0 */
    uint32_t step;
    enum rtl_time_class time_class;
    rtl_str name;           /* of that op or of the call; or the rank that is waited for */
    struct rtl_doing doing; /* what the host is in, or was at the launch */
};

struct rtl_path {
    const struct rtl_dag *dag;
    void (*visit)(void *context, const struct rtl_path_part *part);
    void *context;
    bool follows_ranks; /* to the one that came last, in place of a part that waits for it */
    struct rtl_stretches stretches;
    RTL_ARRAY(struct rtl_doing) of_sites;
};

/* Once the first four fields are set and the rest zeroed. Free it whatever the outcome. */
bool rtl_path_prepare(struct rtl_path *path, struct rtl_error *err);
void rtl_path_free(struct rtl_path *path);

/* Each visits parts in no given order. They add up to the time, or to each step's period. */
void rtl_path_walk(struct rtl_path *path, rtl_point last, int64_t start_ns, uint32_t step);
/* False when out of memory. */
bool rtl_path_walk_steps(struct rtl_path *path);

/* What launched an op, or made a call. */
struct rtl_doing rtl_doing_of_op(const struct rtl_path *path, const struct rtl_op *op);
struct rtl_doing rtl_doing_of_call(const struct rtl_path *path, const struct rtl_dag_call *call);

#endif
