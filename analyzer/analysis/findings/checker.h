/* What the rules share. */
#ifndef RTL_ANALYSIS_FINDINGS_CHECKER_H
#define RTL_ANALYSIS_FINDINGS_CHECKER_H

#include "analysis/findings/findings.h"
#include "analysis/steps/steps.h"
#include "model/links.h"
#include "model/nesting.h"

#define MICROSECOND INT64_C(1000)

/* One GPU's work, by start. */
struct lane {
    uint32_t gpu;
    const struct rtl_op **ops;
    size_t count;
};

struct checker {
    struct rtl_findings *findings;
    struct rtl_trace *trace;
    bool gaps_are_idle;
    struct rtl_steps steps;
    uint32_t *calls;                           /* as rtl_find_launchers gives them */
    RTL_ARRAY(const struct rtl_slice *) holds; /* calls that block, by thread and start */
    struct rtl_nesting host_work;
    struct rtl_map collectives; /* a name to 1 + whether it is one's */
};

static inline bool checker_covers(const struct checker *checker, int64_t start_ns, int64_t end_ns)
{
    return start_ns >= checker->findings->start_ns && end_ns <= checker->findings->end_ns;
}

static inline bool is_tiny_copy(const struct rtl_op *op)
{
    return op->kind == RTL_OP_COPY && op->flags & RTL_OP_HAS_BYTES && op->bytes <= 64 << 10;
}

/* idle.c */
bool checker_list_holds(struct checker *checker);
void check_idle(struct checker *checker, const struct lane *lane, struct rtl_gpu_idle *idle);

/* How much of a gap before `next` passed with its launch already done. */
int64_t checker_queued_part(const struct checker *checker, const struct rtl_op *next,
                            int64_t idle_from_ns);

/* work.c */
bool checker_is_collective(struct checker *checker, const struct rtl_op *op);
void check_work(struct checker *checker, const struct lane *lane);

/* outliers.c */
size_t check_warm_up(struct checker *checker); /* how many of the first steps are that */
void check_steps(struct checker *checker);
bool check_ranks(struct checker *checker, struct rtl_error *err);

#endif
