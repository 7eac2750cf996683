/* Where a trace loses time, by the fixed rules of docs/explain.md. */
#ifndef RTL_ANALYSIS_FINDINGS_FINDINGS_H
#define RTL_ANALYSIS_FINDINGS_FINDINGS_H

#include "model/trace.h"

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
    const char *advice;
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

/* One place where a rule applies. */
struct rtl_case {
    int64_t ns; /* that could be won */
    int64_t start_ns, end_ns;
    uint32_t gpu;
    rtl_str culprit;
};

struct rtl_claim_on_time {
    int64_t end_ns, ns;
};

struct rtl_finding {
    enum rtl_rule rule;
    int64_t cases, ns; /* over all GPUs */
    struct rtl_case worst;
    struct rtl_map culprits; /* a name to its part of `ns` */
};

struct rtl_gpu_idle {
    uint32_t gpu;
    int64_t span_ns, idle_ns, ns[RTL_IDLE_CAUSES];
};

struct rtl_findings {
    struct rtl_finding all[RTL_RULES];
    RTL_ARRAY(struct rtl_gpu_idle) gpus;
    RTL_ARRAY(struct rtl_claim_on_time) claims; /* each case so far */
    int64_t *claimed_of_op;   /* what the rules on single kernels would win, by op */
    int64_t start_ns, end_ns; /* of the work that was judged */
    size_t steps;             /* that make up that time; 0 if it is all of the trace's */
    double work_share;        /* of all the work, in that time */
    bool has_calls, out_of_memory;
};

/* Loads the trace. Free the findings whatever the outcome. */
bool rtl_find_losses(struct rtl_findings *findings, struct rtl_trace *trace, bool gaps_are_idle,
                     struct rtl_error *err);
void rtl_findings_free(struct rtl_findings *findings);

/* Adds a case to its rule's finding. A lack of memory is noted in `findings`. */
void rtl_findings_note(struct rtl_findings *findings, enum rtl_rule rule, struct rtl_case found);

/* Those that are worth telling, the largest first, cut down so that together they are no more than
 * the time that was judged. Returns how many. */
size_t rtl_findings_rank(struct rtl_findings *findings,
                         const struct rtl_finding *ranked[RTL_RULES]);

/* On the mean GPU, and so about what the job's wall time could lose. */
static inline int64_t rtl_finding_win(const struct rtl_findings *findings,
                                      const struct rtl_finding *finding)
{
    return finding->ns / (int64_t)RTL_MAX(findings->gpus.count, (size_t)1);
}

/* The name with the largest part, which goes in `ns`; or 0. */
rtl_str rtl_finding_culprit(const struct rtl_finding *finding, int64_t *ns);

#endif
