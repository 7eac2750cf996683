/* survey: what the rules share. */
#ifndef RTL_ANALYSIS_FINDINGS_SURVEY_H
#define RTL_ANALYSIS_FINDINGS_SURVEY_H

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

struct survey {
    struct rtl_findings *findings;
    struct rtl_trace *trace;
    bool gaps_are_idle;
    struct rtl_steps steps;
    uint32_t *calls;                           /* as rtl_find_launchers gives them */
    RTL_ARRAY(const struct rtl_slice *) holds; /* calls that block, by thread and start */
    struct rtl_nesting host_work;
    struct rtl_map collectives; /* a name to 1 + whether it is one's */
};

static inline bool survey_covers(const struct survey *survey, int64_t start_ns, int64_t end_ns)
{
    return start_ns >= survey->findings->start_ns && end_ns <= survey->findings->end_ns;
}

static inline bool is_tiny_copy(const struct rtl_op *op)
{
    return op->kind == RTL_OP_COPY && op->flags & RTL_OP_HAS_BYTES && op->bytes <= 64 << 10;
}

/* idle.c */
bool survey_list_holds(struct survey *survey);
void survey_idle(struct survey *survey, const struct lane *lane, struct rtl_gpu_idle *idle);

/* How much of a gap before `next` passed with its launch already done. */
int64_t survey_queued_part(const struct survey *survey, const struct rtl_op *next,
                           int64_t idle_from_ns);

/* work.c */
bool survey_is_collective(struct survey *survey, const struct rtl_op *op);
void survey_work(struct survey *survey, const struct lane *lane);

/* pace.c */
size_t survey_warm_up(struct survey *survey); /* how many of the first steps are that */
void survey_steps(struct survey *survey);
bool survey_ranks(struct survey *survey, struct rtl_error *err);

#endif
