/* Runs a dependency graph again, with other lengths. */
#ifndef RTL_ANALYSIS_DAG_REPLAY_H
#define RTL_ANALYSIS_DAG_REPLAY_H

#include "analysis/dag/dag.h"

#define RTL_NO_EDGE INT64_MIN /* in place of a length */

struct rtl_replay {
    const struct rtl_dag *dag;
    int64_t *lengths;  /* by edge */
    int64_t *times;    /* by point, once it has run */
    int64_t *hidden;   /* by op: time that it still takes, but that nothing waits for; or NULL */
    double host_scale; /* for the host's time before its first call and after its last */
    uint32_t gpu;      /* on which steps are measured */
};

/* False when out of memory. Free it whatever the outcome. */
bool rtl_replay_init(struct rtl_replay *replay, const struct rtl_dag *dag);
/* Undoes all changes. */
void rtl_replay_reset(struct rtl_replay *replay);
void rtl_replay_free(struct rtl_replay *replay);

/* The part of an edge that can be made shorter. */
int64_t rtl_replay_length(const struct rtl_replay *replay, const struct rtl_dependency *edge);
/* Takes at most that much off it. A negative time is added. */
void rtl_replay_shorten(struct rtl_replay *replay, const struct rtl_dependency *edge, int64_t ns);
void rtl_replay_scale(struct rtl_replay *replay, const struct rtl_dependency *edge, double factor);
/* For an op's own edge: the op runs beside all else. A lack of memory is noted in the trace. */
void rtl_replay_hide(struct rtl_replay *replay, const struct rtl_dependency *edge);

static inline void rtl_replay_remove(struct rtl_replay *replay, const struct rtl_dependency *edge)
{
    replay->lengths[edge - replay->dag->edges.items] = RTL_NO_EDGE;
}

void rtl_replay_run(struct rtl_replay *replay);

/* Each step's period after a run, which the caller frees. NULL when out of memory. */
double *rtl_replay_periods(const struct rtl_replay *replay);

/* By point: how much later it could come without making a step end later. The caller frees them. */
int64_t *rtl_find_slack(const struct rtl_dag *dag);

#endif
