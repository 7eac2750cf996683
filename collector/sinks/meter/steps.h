/*
 * A process's steps, found as it runs. As in analysis/steps, a step's length is its period on the
 * GPU, and markers are better evidence than kernels that repeat.
 */
#ifndef RTL_COLLECTOR_SINKS_METER_STEPS_H
#define RTL_COLLECTOR_SINKS_METER_STEPS_H

#include "analysis/intervals.h"
#include "analysis/steps/repetition.h"
#include "text/pattern.h"

enum { STEPS_REMEMBERED = 64, STEPS_FAMILIES = 16, STEPS_KNOWN_NAMES = 64 };

/* A server's steps of one phase are compared only with each other. */
enum step_phase { STEP_PLAIN, STEP_PREFILL, STEP_DECODE, STEP_MIXED };

struct live_step {
    int64_t number;   /* the last in its marker's text, or else counted; -1 if it has no marker */
    int64_t begin_ns; /* on the host */
    struct rtl_interval work;   /* of its kernels */
    struct rtl_interval period; /* once it has ended */
    uint64_t kernels;
    enum step_phase phase;
};

/* What it is judged by. A server's wait for requests is no slowness. */
static inline int64_t step_time(const struct live_step *step)
{
    return step->phase ? step->work.end - step->work.start : step->period.end - step->period.start;
}

/* The markers of one thread whose texts differ only in their numbers. */
struct step_family {
    uint64_t key, count;
    uint64_t since, most_between; /* how many came after the leader's last, and between two */
    int64_t number;
    int precedence;
};

struct step_marks {
    struct step_family families[STEPS_FAMILIES];
    size_t count, leader;
    struct {
        uint64_t hash;
        int precedence;
    } known[STEPS_KNOWN_NAMES];
};

/* Every `every`th kernel of this name begins a step. */
struct step_anchor {
    rtl_str name;
    uint32_t gpu, every;
};

struct step_rounds {
    struct rtl_kernel_sample sample;
    int64_t search_at_ns, rest_until_ns;
    struct step_anchor anchor, proposed;
    struct live_step current;
    uint32_t seen;
    bool is_sampling;
};

/* A zeroed one is ready. */
struct steps {
    struct step_marks marks;
    struct step_rounds rounds;
    bool by_markers;
    RTL_ARRAY(struct live_step) open, ended; /* the caller empties `ended` */
    size_t last_used;
    int64_t from_ns; /* where the next period begins, or 0 */
    struct live_step latest[STEPS_REMEMBERED];
    uint64_t count; /* of those that were ever remembered */
};

/* steps.c */

void steps_begin(struct steps *steps, struct live_step step);
struct live_step *steps_find_open(struct steps *steps, int64_t launch_ns); /* or NULL */
/* Ends those whose work is all counted, given that all is that was launched before that time. */
void steps_end_up_to(struct steps *steps, int64_t counted_ns);
void steps_end_all(struct steps *steps);
/* Drops the steps under way, of which a part was not recorded. */
void steps_interrupt(struct steps *steps);
void steps_remember(struct steps *steps, const struct live_step *step);
/* The remembered step like this one that took about the median time. NULL if there are too few. */
const struct live_step *steps_usual(const struct steps *steps, const struct live_step *like);
void steps_free(struct steps *steps);

static inline void step_add_work(struct live_step *step, struct rtl_interval work, uint32_t kernels)
{
    step->work.start = step->kernels ? RTL_MIN(step->work.start, work.start) : work.start;
    step->work.end = RTL_MAX(step->work.end, work.end);
    step->kernels += kernels;
}

/* step_marks.c */

struct step_marker {
    const char *text;
    int64_t time_ns;
    int32_t tid;
    bool is_range;
};

/* The step that it begins, or NULL. `chosen`, which may be NULL, is the user's --step-marker. */
const struct live_step *steps_take_marker(struct steps *steps, struct step_marker marker,
                                          struct rtl_pattern *chosen);

/* step_rounds.c */

/* Ends a round at each so-manyth kernel of the anchor's name. */
void steps_take_anchor(struct steps *steps, int64_t start_ns);

static inline void steps_follow_anchor(struct steps *steps, rtl_str name, uint32_t gpu,
                                       struct rtl_interval work, uint32_t kernels)
{
    if (name == steps->rounds.anchor.name && gpu == steps->rounds.anchor.gpu)
        steps_take_anchor(steps, work.start);
    step_add_work(&steps->rounds.current, work, kernels);
}

/* Room for one more in the sample, while `is_sampling`; NULL when out of memory. */
struct rtl_sampled_kernel *steps_add_to_sample(struct steps *steps);
/* Looks for rounds in the sample when that is due. `names` has the kernels' names. */
void steps_search(struct steps *steps, const struct rtl_trace *names, int64_t now_ns);

#endif
