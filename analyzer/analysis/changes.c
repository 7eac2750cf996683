/* Which kernels took longer in one run than in another, and whether chance explains it. */
#include "analysis/changes.h"

#include "analysis/statistics.h"
#include "base/sort.h"

#include <math.h>
#include <stdlib.h>

/* Chance is given this many standard errors, which it exceeds once in 740 times. */
static const double standard_errors = 3;

enum { ONE_IN_CUT = 20 };

static struct rtl_timing *timing_of(struct rtl_timings *timings, const char *name)
{
    rtl_str id;
    if (rtl_strtab_intern(&timings->names, name, strlen(name), &id) &&
        RTL_EXTEND(&timings->by_name, id + 1))
        return &timings->by_name.items[id];
    timings->out_of_memory = true;
    return NULL;
}

static void pool(struct rtl_timing *timing, int64_t count, double total_ns, double squares)
{
    double before = (double)timing->count, added = (double)count;
    double apart = timing->count ? total_ns / added - timing->total_ns / before : 0;
    timing->squares += squares + apart * apart * before * added / (before + added);
    timing->count = rtl_add_capped(timing->count, count);
    timing->total_ns += total_ns;
}

void rtl_timings_add(struct rtl_timings *timings, const char *name, int64_t count, double total_ns,
                     double deviation_ns)
{
    struct rtl_timing *timing = count > 0 ? timing_of(timings, name) : NULL;
    if (timing)
        pool(timing, count, total_ns,
             count > 1 ? deviation_ns * deviation_ns * (double)(count - 1) : 0);
}

double rtl_deviation_from_range(int64_t count, double range)
{
    /* A fit to the expected range of normal samples, good to 8% from two values up. */
    return count > 1 ? range / (3 * sqrt(log((double)count)) - 1.45) : 0;
}

void rtl_timings_add_call(struct rtl_timings *timings, const char *name, int64_t duration_ns)
{
    struct rtl_timing *timing = timing_of(timings, name);
    if (!timing)
        return;
    pool(timing, 1, (double)duration_ns, 0);
    timings->out_of_memory |= !RTL_PUSH(&timing->calls, duration_ns);
}

void rtl_timings_of_trace(struct rtl_timings *timings, const struct rtl_trace *trace,
                          const struct rtl_steps *steps, bool of_copies)
{
    struct rtl_keyed *order = malloc((trace->ops.count + 1) * sizeof *order);
    size_t count = 0;
    for (size_t i = 0; order && i < trace->ops.count; i++) {
        const struct rtl_op *op = &trace->ops.items[i];
        if (op->kind != RTL_OP_OTHER && (op->kind != RTL_OP_KERNEL) == of_copies &&
            (!steps || rtl_step_of_op(steps, op) >= 0))
            order[count++] = (struct rtl_keyed){op->start_ns, (uint32_t)i};
    }
    timings->out_of_memory |= !order || !rtl_sort_keyed(order, count);
    for (size_t i = 0; !timings->out_of_memory && i < count; i++) {
        const struct rtl_op *op = &trace->ops.items[order[i].index];
        rtl_timings_add_call(timings, rtl_trace_text(trace, op->name), op->end_ns - op->start_ns);
    }
    for (size_t i = 0; i < trace->totals.count; i++) {
        const struct rtl_total *total = &trace->totals.items[i];
        if (total->kind == (of_copies ? RTL_TOTAL_COPY : RTL_TOTAL_KERNEL))
            rtl_timings_add(timings, rtl_trace_text(trace, total->name), total->count,
                            (double)total->total_ns, total->deviation_ns);
    }
    timings->steps = steps ? (int64_t)steps->list.count : 0;
    free(order);
}

void rtl_timings_merge(struct rtl_timings *timings, struct rtl_timings *more)
{
    for (rtl_str id = 0; id < more->by_name.count; id++) {
        struct rtl_timing *from = &more->by_name.items[id];
        struct rtl_timing *to =
            from->count ? timing_of(timings, rtl_strtab_text(&more->names, id)) : NULL;
        if (to && to->count) {
            pool(to, from->count, from->total_ns, from->squares);
            to->calls.count = 0; /* their order is no longer known */
        } else if (to) {
            *to = *from;
            *from = (struct rtl_timing){0};
        }
    }
}

void rtl_timings_free(struct rtl_timings *timings)
{
    for (size_t i = 0; i < timings->by_name.count; i++)
        free(timings->by_name.items[i].calls.items);
    free(timings->by_name.items);
    rtl_strtab_free(&timings->names);
    *timings = (struct rtl_timings){0};
}

/* The mean of a call before and after, and how uncertain their difference is. */
struct estimate {
    double means[2];
    double variance; /* or NAN */
    double freedom;  /* degrees of it */
};

/* Student's t that is as rare as `standard_errors`, since few calls say little of their spread. */
static double allowance(double freedom)
{
    double z = standard_errors, v = fmax(freedom, 2);
    return z + (pow(z, 3) + z) / (4 * v) + (5 * pow(z, 5) + 16 * pow(z, 3) + 3 * z) / (96 * v * v);
}

static struct rtl_rise rise_of(struct estimate estimate)
{
    double before = estimate.means[0];
    if (before <= 0)
        return (struct rtl_rise){NAN, NAN};
    return (struct rtl_rise){100 * (estimate.means[1] - before) / before,
                             100 * allowance(estimate.freedom) * sqrt(estimate.variance) / before};
}

static struct estimate estimate_apart(const struct rtl_timing sides[2])
{
    struct estimate estimate = {.freedom = (double)sides[0].count + (double)sides[1].count - 2};
    for (int side = 0; side < 2; side++) {
        const struct rtl_timing *lender = &sides[sides[side].count > 1 ? side : !side];
        estimate.means[side] = sides[side].total_ns / (double)sides[side].count;
        estimate.variance += lender->count > 1 ? lender->squares / (double)(lender->count - 1) /
                                                     (double)sides[side].count
                                               : NAN;
    }
    return estimate;
}

/*
 * One name may stand for calls of very different sizes. That is no noise: two runs of one program
 * make them in the same order, so the nth calls are compared where that leaves less spread.
 * A run of more steps begins with the same calls.
 */
static struct estimate estimate_from_calls(const struct rtl_timing *const given[2],
                                           const double caps[2], bool by_steps)
{
    struct rtl_timing sides[2] = {0}, differences = {0};
    const size_t count = RTL_MIN(given[0]->calls.count, given[1]->calls.count);
    for (int side = 0; side < 2; side++)
        for (size_t i = 0; i < given[side]->calls.count; i++)
            pool(&sides[side], 1, fmin((double)given[side]->calls.items[i], caps[side]), 0);
    struct estimate apart = estimate_apart(sides), paired = apart;
    if (count < 2 || (!by_steps && given[0]->calls.count != given[1]->calls.count) ||
        sides[0].total_ns <= 0)
        return apart;
    double ratio = sides[1].total_ns / sides[0].total_ns;
    for (size_t i = 0; i < count; i++)
        pool(&differences, 1,
             fmin((double)given[1]->calls.items[i], caps[1]) -
                 ratio * fmin((double)given[0]->calls.items[i], caps[0]),
             0);
    paired.freedom = (double)count - 1;
    paired.variance = differences.squares / paired.freedom / (double)count;
    return rise_of(paired).chance < rise_of(apart).chance ? paired : apart;
}

/* The longest call that is left once the longest one in ONE_IN_CUT are gone; NAN if out of memory.
 */
static double cap_of(const struct rtl_series *calls)
{
    double *values = malloc(calls->count * sizeof *values);
    for (size_t i = 0; values && i < calls->count; i++)
        values[i] = (double)calls->items[i];
    double cap =
        values ? rtl_nth_least(values, calls->count, calls->count - 1 - calls->count / ONE_IN_CUT)
               : NAN;
    free(values);
    return cap;
}

/* Sums over all names, for the total: of every call, and of typical ones. */
struct sums {
    double steps[2]; /* 1 for a whole run */
    struct estimate all, typical;
};

static void add_to_sum(struct estimate *sum, struct estimate part, const double calls[2])
{
    double most = fmax(calls[0], calls[1]);
    for (int side = 0; side < 2; side++)
        sum->means[side] += part.means[side] * calls[side];
    if (isnan(part.variance))
        return;
    /* Welch's rule keeps the sum of the squares here, until the end. */
    double variance = part.variance * most * most;
    sum->variance += variance;
    sum->freedom += variance * variance / fmax(part.freedom, 1);
}

static struct rtl_rise rise_of_sum(struct estimate sum)
{
    sum.freedom = sum.freedom > 0 ? sum.variance * sum.variance / sum.freedom : 1;
    return rise_of(sum);
}

static bool compare_name(const char *name, const struct rtl_timing *const sides[2],
                         struct sums *sums, struct rtl_changes *changes)
{
    struct rtl_change change = {name, .mean = {NAN, NAN}, .typical = {NAN, NAN}};
    struct estimate all = {.variance = NAN};
    bool has_calls = true;
    for (int side = 0; side < 2; side++) {
        changes->total.calls[side] = rtl_add_capped(changes->total.calls[side], sides[side]->count);
        changes->total.total_ns[side] += change.total_ns[side] =
            sides[side]->total_ns / sums->steps[side];
        change.calls[side] = sides[side]->count;
        all.means[side] =
            sides[side]->count ? sides[side]->total_ns / (double)sides[side]->count : 0;
        has_calls &= sides[side]->count && sides[side]->calls.count == (size_t)sides[side]->count;
    }
    struct estimate typical = all;
    if (has_calls) {
        const double caps[] = {cap_of(&sides[0]->calls), cap_of(&sides[1]->calls)};
        if (isnan(caps[0] + caps[1]))
            return false;
        all = estimate_from_calls(sides, (const double[]){INFINITY, INFINITY}, sums->steps[0] > 1);
        typical = estimate_from_calls(sides, caps, sums->steps[0] > 1);
        change.typical = rise_of(typical);
    } else if (change.calls[0] && change.calls[1]) {
        typical = all = estimate_apart((const struct rtl_timing[]){*sides[0], *sides[1]});
    }
    if (change.calls[0] && change.calls[1])
        change.mean = rise_of(all);
    const double calls[] = {(double)change.calls[0] / sums->steps[0],
                            (double)change.calls[1] / sums->steps[1]};
    add_to_sum(&sums->all, all, calls);
    add_to_sum(&sums->typical, typical, calls);
    return RTL_PUSH(&changes->by_name, change);
}

static int greatest_first(const void *left, const void *right)
{
    const struct rtl_change *a = left, *b = right;
    int order =
        RTL_ORDER(fabs(b->total_ns[1] - b->total_ns[0]), fabs(a->total_ns[1] - a->total_ns[0]));
    return order ? order : strcmp(a->name, b->name);
}

static const struct rtl_timing *timing_named(const struct rtl_timings *timings, const char *name)
{
    static const struct rtl_timing none;
    rtl_str id = rtl_strtab_find(&timings->names, name, strlen(name));
    return (id || !*name) && id < timings->by_name.count ? &timings->by_name.items[id] : &none;
}

/* A machine that is a little slower today moves all kernels alike. False when out of memory. */
static bool set_drift(struct rtl_changes *changes)
{
    double *rises = malloc((changes->by_name.count + 1) * sizeof *rises);
    size_t count = 0;
    if (!rises)
        return false;
    for (size_t i = 0; i < changes->by_name.count; i++)
        count += !isnan(rises[count] = changes->by_name.items[i].mean.percent);
    const double drift = count ? rtl_nth_least(rises, count, (count - 1) / 2) : 0;
    for (size_t i = 0; i < changes->by_name.count; i++)
        changes->by_name.items[i].drift = drift;
    free(rises);
    return true;
}

bool rtl_compare_timings(const struct rtl_timings *before, const struct rtl_timings *after,
                         struct rtl_changes *changes)
{
    const struct rtl_timings *runs[] = {before, after};
    struct sums sums = {
        .steps = {(double)RTL_MAX(before->steps, 1), (double)RTL_MAX(after->steps, 1)}};
    *changes = (struct rtl_changes){.total.share = 100};
    for (int run = 0; run < 2; run++) {
        for (rtl_str id = 0; id < runs[run]->by_name.count; id++) {
            const char *name = rtl_strtab_text(&runs[run]->names, id);
            const struct rtl_timing *const sides[] = {timing_named(before, name),
                                                      timing_named(after, name)};
            if (sides[run]->count && (run == 0 || !sides[0]->count) &&
                !compare_name(name, sides, &sums, changes))
                return false;
        }
    }
    changes->total.mean = rise_of_sum(sums.all);
    changes->total.typical = rise_of_sum(sums.typical);
    for (size_t i = 0; i < changes->by_name.count; i++) {
        struct rtl_change *change = &changes->by_name.items[i];
        change->share = 100 * fmax(change->total_ns[0] / changes->total.total_ns[0],
                                   change->total_ns[1] / changes->total.total_ns[1]);
    }
    RTL_SORT(&changes->by_name, greatest_first);
    return set_drift(changes) && !before->out_of_memory && !after->out_of_memory;
}

static bool is_beyond(const struct rtl_rise *rise, double drift, double limit_percent)
{
    /* Rounding must not make an exact 5% more than 5%. */
    return rise->percent > limit_percent + 1e-9 &&
           !(rise->percent - fmin(fmax(drift, 0), limit_percent) <= rise->chance);
}

const struct rtl_rise *rtl_change_beyond(const struct rtl_change *change, double limit_percent)
{
    if (is_beyond(&change->mean, change->drift, limit_percent))
        return &change->mean;
    /* Stalls can hide a slowdown of the usual call; calls that got faster can also make up for it.
     */
    bool is_made_up_for = change->mean.percent + change->mean.chance < limit_percent;
    return is_beyond(&change->typical, change->drift, limit_percent) && !is_made_up_for
               ? &change->typical
               : NULL;
}
