/* Where a trace loses time, by the rules of docs/explain.md. Each gain is that of a replay. */
#ifndef RTL_ANALYSIS_FINDINGS_FINDINGS_H
#define RTL_ANALYSIS_FINDINGS_FINDINGS_H

#include "analysis/attribution/rooflines.h"
#include "analysis/dag/dag.h"

enum rtl_rule {
    RTL_LAUNCH_BOUND,
    RTL_SYNCHRONISATION,
    RTL_HOST_GAPS,
    RTL_STALLED_LAUNCHES,
    RTL_BLOCKING_COPIES,
    RTL_TINY_COPIES,
    RTL_ALLOCATION_IN_LOOP,
    RTL_EXPOSED_COMMUNICATION,
    RTL_STRAGGLER,
    RTL_SHORT_KERNELS,
    RTL_SMALL_GRIDS,
    RTL_SCRATCH_SPILLS,
    RTL_OUTLIER_STEPS,
    RTL_BELOW_ROOFLINE,
    RTL_RULES,
};

extern const struct rtl_rule_terms {
    const char *key, *title; /* the key never changes */
    const char *cases;       /* follows a count */
    const char *culprit;     /* comes before a name */
    double preference; /* among rules that would win the same time, the higher tells its cause */
    int64_t least_cases;
} rtl_rules[RTL_RULES];

enum rtl_idle_cause {
    RTL_IDLE_LAUNCHES,
    RTL_IDLE_SYNCHRONISATION,
    RTL_IDLE_HOST,
    RTL_IDLE_COPIES,
    RTL_IDLE_ALLOCATION,
    RTL_IDLE_QUEUED,
    RTL_IDLE_OUTSIDE_STEPS,
    RTL_IDLE_UNRECORDED,
    RTL_IDLE_CAUSES,
};

extern const char *const rtl_idle_cause_names[RTL_IDLE_CAUSES];

/* One place on the critical path where a rule applies. */
struct rtl_case {
    int64_t ns; /* at stake */
    int64_t start_ns, end_ns;
    uint32_t gpu;
};

struct rtl_finding {
    enum rtl_rule rule;
    int64_t gain_ns;   /* on the mean GPU: its own, less what those before it have won of that */
    int64_t cases, ns; /* over all GPUs */
    struct rtl_case worst;
    struct rtl_map culprits; /* a name to its part of `ns` */
};

struct rtl_gpu_idle {
    uint32_t gpu;
    int64_t span_ns, idle_ns, ns[RTL_IDLE_CAUSES];
};

/* What advice depends on. */
enum rtl_trait {
    RTL_USES_PYTORCH = 1 << 0,
    RTL_USES_GRAPHS = 1 << 1,
    RTL_OVERLAPS_COMMUNICATION = 1 << 2, /* collectives have a stream of their own */
    RTL_HAS_ALL_RANKS = 1 << 3,
    RTL_NAMES_HOST_WORK = 1 << 4, /* by operators or lines */
    RTL_PROFILES_OPERATORS = 1 << 5,
};

/* The ops of one name that are on the critical path. */
struct rtl_bounding_work {
    rtl_str name, operator_name;
    int64_t ns, modelled_ns; /* all, and that with a roofline */
    double least_ns;         /* which that part would take at its roofline */
};

struct rtl_findings {
    struct rtl_finding all[RTL_RULES];
    const struct rtl_finding
        *ranked[RTL_RULES]; /* those that are worth telling, the largest first */
    size_t count;
    int64_t together_ns; /* the gain of all those */
    RTL_ARRAY(struct rtl_gpu_idle) gpus;
    int64_t start_ns, end_ns; /* of the work that was judged */
    int64_t start_up_ns;      /* before that, in which next to nothing is on record */
    size_t steps;             /* that make up that time; 0 if it is all of the trace's */
    unsigned traits;
    /* On the busiest GPU. */
    int64_t path_ns[RTL_TIME_CLASSES], busy_ns, transfer_ns;
    RTL_ARRAY(struct rtl_bounding_work) bounding; /* the most first */
    rtl_str awaited_rank;                         /* for which it waits longest */
};

/* `rooflines` may be NULL. Free the findings whatever the outcome. */
bool rtl_find_losses(struct rtl_findings *findings, const struct rtl_dag *dag,
                     const struct rtl_op_roofline *rooflines, bool gaps_are_idle,
                     struct rtl_error *err);
void rtl_findings_free(struct rtl_findings *findings);

/* The names with the largest parts, which are their values. Returns how many. */
size_t rtl_largest_parts(const struct rtl_map *parts, struct rtl_map_slot *largest, size_t most);

/* What to try in this trace. It is interned there. */
rtl_str rtl_advice_for(struct rtl_trace *trace, const struct rtl_findings *findings,
                       const struct rtl_finding *finding);

#endif
