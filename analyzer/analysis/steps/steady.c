/* The steps in which a server runs near its peak of concurrent requests. */
#include "analysis/steps/steady.h"

#include <math.h>

struct rtl_step_load rtl_assumed_load(const struct rtl_step *step)
{
    return step->load.batch || rtl_step_requests(&step->load)
               ? step->load
               : (struct rtl_step_load){{0, 1}, {0, 1}, 1, false};
}

static int64_t requests_of(const struct rtl_steps *steps, size_t index)
{
    const struct rtl_step_load load = rtl_assumed_load(&steps->list.items[index]);
    return rtl_step_requests(&load);
}

static bool has_prefill(const struct rtl_steps *steps, size_t index)
{
    return steps->list.items[index].load.requests[RTL_PREFILL] > 0;
}

bool rtl_find_steady_regions(const struct rtl_steps *steps, size_t wanted_steps,
                             struct rtl_step_ranges *regions)
{
    enum { STEPS_TO_OPEN = 6, LEAST_MARGIN = 8 };
    size_t count = steps->list.count, near = 0, first = 0;
    int64_t peak = 0;
    for (size_t i = 0; i < count; i++)
        peak = RTL_MAX(peak, requests_of(steps, i));
    double slack = fmax(1, (count < wanted_steps ? 0.2 : 0.1) * (double)peak);
    bool is_open = false;
    for (size_t i = 0; i < count; i++) {
        bool is_near = (double)(peak - requests_of(steps, i)) <= slack;
        if (!is_open) {
            /* Only steps in a row open a region, or it would start with some that are not near. */
            near = is_near ? near + 1 : 0;
            is_open = near == STEPS_TO_OPEN;
            first = i + 1 - near;
        } else if (!is_near && !--near) {
            is_open = false;
            if (!RTL_PUSH(regions, (struct rtl_step_range){first, i}))
                return false;
        }
    }
    /* The profiler may have cut the last step short. */
    if (is_open)
        return RTL_PUSH(regions, (struct rtl_step_range){first, count - 1});
    size_t margin =
        RTL_MIN(count, wanted_steps > count + LEAST_MARGIN ? wanted_steps - count : LEAST_MARGIN) /
        2;
    return regions->count || !count ||
           RTL_PUSH(regions, (struct rtl_step_range){margin, RTL_MAX(margin + 1, count - margin)});
}

static struct rtl_step_range largest(const struct rtl_step_ranges *regions)
{
    struct rtl_step_range best = {0};
    for (size_t i = 0; i < regions->count; i++)
        if (regions->items[i].end - regions->items[i].first > best.end - best.first)
            best = regions->items[i];
    return best;
}

struct tally {
    int64_t steps, with_prefill, requests;
};

static void add_up(const struct rtl_steps *steps, struct rtl_step_range range, struct tally *tally)
{
    for (size_t i = range.first; i < range.end; i++) {
        tally->steps++;
        tally->with_prefill += has_prefill(steps, i);
        tally->requests += requests_of(steps, i);
    }
}

static bool is_more_typical(struct tally a, struct tally b, double share)
{
    double a_off = fabs((double)a.with_prefill / (double)a.steps - share),
           b_off = fabs((double)b.with_prefill / (double)b.steps - share);
    if (!a.with_prefill != !b.with_prefill)
        return a.with_prefill;
    return a_off != b_off ? a_off < b_off : a.requests > b.requests;
}

struct rtl_step_range rtl_typical_window(const struct rtl_steps *steps,
                                         const struct rtl_step_ranges *regions, size_t size,
                                         double share)
{
    enum { MOST_MOVES_IN_WINDOW = 10 };
    struct tally all = {0}, best_tally = {0};
    for (size_t i = 0; i < regions->count; i++)
        add_up(steps, regions->items[i], &all);
    if (isnan(share))
        share = (double)all.with_prefill / (double)RTL_MAX(all.steps, 1);
    struct rtl_step_range region = largest(regions), best = region;
    size_t move = size / RTL_MAX(RTL_MIN(size / 2, (size_t)MOST_MOVES_IN_WINDOW), (size_t)1);
    for (size_t first = region.first; first < region.end && size <= region.end - first;
         first += move) {
        const struct rtl_step_range window = {first, first + size};
        struct tally tally = {0};
        add_up(steps, window, &tally);
        if (!best_tally.steps || is_more_typical(tally, best_tally, share)) {
            best = window;
            best_tally = tally;
        }
    }
    return best;
}

struct rtl_step_range rtl_longest_run(const struct rtl_steps *steps,
                                      const struct rtl_step_ranges *regions, size_t most,
                                      bool with_prefill)
{
    struct rtl_step_range region = largest(regions), best = {0};
    for (size_t i = region.first, first = i; i < region.end; i++) {
        if (has_prefill(steps, i) != with_prefill || !requests_of(steps, i))
            first = i + 1;
        else if (i + 1 - first > best.end - best.first)
            best = (struct rtl_step_range){first, i + 1};
    }
    best.end = best.first + RTL_MIN(best.end - best.first, most);
    return best;
}
