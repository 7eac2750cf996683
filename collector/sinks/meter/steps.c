/* The steps that are under way, when they end, and which one is usual. */
#include "collector/sinks/meter/steps.h"

#include <string.h>

enum { MOST_OPEN = 1 << 16, LEAST_FOR_USUAL = 8 };

void steps_begin(struct steps *steps, struct live_step step)
{
    if (steps->open.count == MOST_OPEN || !RTL_PUSH(&steps->open, step))
        steps_interrupt(steps);
}

struct live_step *steps_find_open(struct steps *steps, int64_t launch_ns)
{
    struct live_step *open = steps->open.items;
    size_t at = steps->last_used < steps->open.count ? steps->last_used : 0;
    if (!steps->open.count || launch_ns < open->begin_ns)
        return NULL;
    while (launch_ns < open[at].begin_ns)
        at--;
    while (at + 1 < steps->open.count && launch_ns >= open[at + 1].begin_ns)
        at++;
    return &open[steps->last_used = at];
}

static void end_step(struct steps *steps, struct live_step step, int64_t next_ns)
{
    step.period.start = steps->from_ns ? steps->from_ns
                        : step.kernels ? step.work.start
                                       : step.begin_ns;
    steps->from_ns = step.period.end = RTL_MAX(RTL_MAX(next_ns, step.period.start), step.work.end);
    if (!RTL_PUSH(&steps->ended, step))
        steps->from_ns = 0;
}

/* A kernel that runs on beside several later steps is not waited for. */
static bool has_ended(const struct live_step *step, size_t later, int64_t counted_ns)
{
    return (later >= 1 && step[1].kernels && counted_ns > step[1].begin_ns) ||
           (later >= 2 && counted_ns > step[2].begin_ns) || (later >= 4 && step[4].kernels);
}

void steps_end_up_to(struct steps *steps, int64_t counted_ns)
{
    struct live_step *open = steps->open.items;
    size_t at = 0;
    for (; at < steps->open.count && has_ended(&open[at], steps->open.count - at - 1, counted_ns);
         at++)
        end_step(steps, open[at],
                 open[at + 1].kernels ? open[at + 1].work.start : open[at + 1].begin_ns);
    if (!at)
        return;
    steps->open.count -= at;
    steps->last_used -= RTL_MIN(steps->last_used, at);
    memmove(open, open + at, steps->open.count * sizeof *open);
}

void steps_end_all(struct steps *steps)
{
    steps_end_up_to(steps, INT64_MAX);
    if (steps->open.count && steps->by_markers)
        end_step(steps, *steps->open.items, 0);
    steps_interrupt(steps);
}

void steps_interrupt(struct steps *steps)
{
    steps->open.count = 0;
    steps->from_ns = 0;
    steps->rounds.current = (struct live_step){0};
    steps->rounds.sample.list.count = 0;
}

void steps_remember(struct steps *steps, const struct live_step *step)
{
    steps->latest[steps->count++ % STEPS_REMEMBERED] = *step;
}

/* Without markers, a round with far more or fewer kernels is other work, such as an evaluation. */
static bool are_alike(const struct live_step *a, const struct live_step *b)
{
    return a->phase == b->phase && (a->number < 0) == (b->number < 0) && a->kernels &&
           (a->number >= 0 || (2 * a->kernels < 3 * b->kernels && 2 * b->kernels < 3 * a->kernels));
}

static int by_time(const void *left, const void *right)
{
    return RTL_ORDER(step_time(*(const struct live_step *const *)left),
                     step_time(*(const struct live_step *const *)right));
}

const struct live_step *steps_usual(const struct steps *steps, const struct live_step *like)
{
    const struct live_step *alike[STEPS_REMEMBERED];
    size_t count = 0;
    for (size_t i = 0; i < RTL_MIN(steps->count, (uint64_t)STEPS_REMEMBERED); i++)
        if (are_alike(&steps->latest[i], like))
            alike[count++] = &steps->latest[i];
    if (count < LEAST_FOR_USUAL)
        return NULL;
    qsort(alike, count, sizeof(const struct live_step *), by_time);
    /* The latest of the middle ones, as the flight recorder surely still has it. */
    const struct live_step *usual = alike[count / 2];
    for (size_t i = count / 3; i < count - count / 3; i++)
        if (alike[i]->begin_ns > usual->begin_ns &&
            llabs(step_time(alike[i]) - step_time(alike[count / 2])) <
                step_time(alike[count / 2]) / 20)
            usual = alike[i];
    return usual;
}

void steps_free(struct steps *steps)
{
    free(steps->open.items);
    free(steps->ended.items);
    free(steps->rounds.sample.list.items);
}
