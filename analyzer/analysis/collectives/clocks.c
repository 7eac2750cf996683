/* Putting the ranks on one clock. */
#include "analysis/collectives/measures.h"
#include "analysis/statistics.h"

#include <math.h>
#include <stdlib.h>

enum {
    /* Ranks leave one collective a few microseconds apart, and in much the same order each time. */
    LEAST_SHIFT_NS = 10000,
    /* One machine's clock is doubted only on several collectives, or for a wide gap. */
    ENOUGH_TO_DOUBT = 5,
    WIDE_GAP_NS = 1000000,
    ENOUGH_FOR_DRIFT = 6,
};

#define MOST_DRIFT 0.05 /* far beyond any clock's */

/* Within the limit, any two shifted times still have a difference. */
static bool shift_by(struct rtl_rank *rank, int64_t more_ns)
{
    int64_t shift_ns, time_ns;
    if (__builtin_add_overflow(rank->shift_ns, more_ns, &shift_ns) ||
        llabs(shift_ns / 2) > RTL_TIME_LIMIT / 2)
        return false;
    for (size_t i = 0; i < rank->calls.count; i++)
        if (__builtin_add_overflow(rank->calls.items[i].start_ns, shift_ns, &time_ns) ||
            !rtl_times_possible(time_ns, rank->calls.items[i].end_ns + shift_ns))
            return false;
    rank->shift_ns = shift_ns;
    return true;
}

void rtl_world_date_clocks(struct rtl_world *world)
{
    struct rtl_timebase timebase = {0};
    for (size_t i = 0; i < world->ranks.count; i++) {
        struct rtl_rank *rank = &world->ranks.items[i];
        shift_by(rank, rtl_timebase_shift(&timebase, &rank->rank_info, rank->host));
    }
    for (size_t i = 0; i < world->others.count; i++) {
        struct rtl_rank *other = &world->others.items[i];
        if (other->number == RTL_UNKNOWN)
            shift_by(other, rtl_timebase_shift(&timebase, &other->rank_info, other->host));
    }
    rtl_timebase_free(&timebase);
}

static bool share_a_clock(const struct rtl_rank *a, const struct rtl_rank *b)
{
    return a == b || (a->source == b->source && !a->has_own_clock && !b->has_own_clock);
}

static bool has_one_clock(const struct rtl_world *world)
{
    for (size_t i = 1; i < world->ranks.count; i++)
        if (!share_a_clock(&world->ranks.items[i], world->ranks.items))
            return false;
    return true;
}

bool rtl_world_clocks_disagree(const struct rtl_world *world)
{
    if (has_one_clock(world))
        return false;
    size_t shared = 0, impossible = 0;
    for (size_t i = 0; i < world->collectives.count; i++) {
        const struct rtl_collective *collective = &world->collectives.items[i];
        if (collective->part_count < 2 || !rtl_synchronises(world, collective))
            continue;
        const struct rtl_measures measures = rtl_measure(world, collective);
        shared++;
        impossible += measures.last_start_ns - measures.first_end_ns > LEAST_SHIFT_NS;
    }
    return 4 * impossible > shared;
}

/* From a rank's end of a collective to the settled ranks'. Both count from the first gap's. */
struct gap {
    double time_ns, ns;
};

struct correction {
    int64_t shift_ns;
    struct rtl_drift drift;
};

struct refining {
    struct rtl_world *world;
    int64_t *ends;       /* by collective, on the first settled rank that has it; or RTL_UNKNOWN */
    uint32_t *witnesses; /* that rank */
    bool *settled, *counts; /* by rank; by collective */
    RTL_ARRAY(struct gap) gaps;
    RTL_ARRAY(double) values; /* room for taking medians */
};

static void settle(struct refining *refining, uint32_t index)
{
    const struct rtl_rank *rank = &refining->world->ranks.items[index];
    refining->settled[index] = true;
    for (size_t i = 0; i < rank->calls.count; i++) {
        const struct rtl_comm_call *call = &rank->calls.items[i];
        if (refining->counts[call->collective] && refining->ends[call->collective] == RTL_UNKNOWN) {
            refining->ends[call->collective] = call->end_ns + rank->shift_ns;
            refining->witnesses[call->collective] = index;
        }
    }
}

/* The median of some gaps, less a drift of `rate`; with `scatter`, their standard deviation too. */
static double median_gap(struct refining *refining, size_t first, size_t count, double rate,
                         double *scatter)
{
    double *values = refining->values.items;
    for (size_t i = 0; i < count; i++)
        values[i] =
            refining->gaps.items[first + i].ns - rate * refining->gaps.items[first + i].time_ns;
    const double median = rtl_statistics_of(values, count).median;
    for (size_t i = 0; scatter && i < count; i++)
        values[i] = fabs(values[i] - median);
    if (scatter)
        *scatter = 1.48 * rtl_statistics_of(values, count).median;
    return median;
}

/* The slope from the first third of the gaps to the last, unless their scatter explains it. */
static double drift_of_gaps(struct refining *refining)
{
    const size_t count = refining->gaps.count, third = count / 3, last = count - third;
    if (count < ENOUGH_FOR_DRIFT)
        return 0;
    const double apart_ns =
        refining->gaps.items[last + third / 2].time_ns - refining->gaps.items[third / 2].time_ns;
    double rate = 0, scatter;
    /* Again with the first guess taken out, since the gaps need not be evenly spread in time. */
    for (int pass = 0; apart_ns > 0 && pass < 3; pass++)
        rate += (median_gap(refining, last, third, rate, NULL) -
                 median_gap(refining, 0, third, rate, NULL)) /
                apart_ns;
    median_gap(refining, 0, count, rate, &scatter);
    return fabs(rate) < MOST_DRIFT &&
                   fabs(rate) * apart_ns > fmax(LEAST_SHIFT_NS, 8 * scatter / sqrt((double)third))
               ? rate
               : 0;
}

/* False if the rank shares no collective with a settled one. */
static bool estimate(struct refining *refining, struct rtl_rank *rank,
                     struct correction *correction)
{
    int64_t origin_ns = 0, from_ns = 0;
    bool shares_host = rank->host != 0;
    refining->gaps.count = 0;
    for (size_t i = 0; i < rank->calls.count; i++) {
        const struct rtl_comm_call *call = &rank->calls.items[i];
        if (refining->ends[call->collective] == RTL_UNKNOWN)
            continue;
        int64_t gap = refining->ends[call->collective] - (call->end_ns + rank->shift_ns);
        origin_ns = refining->gaps.count ? origin_ns : gap;
        from_ns = refining->gaps.count ? from_ns : call->end_ns;
        shares_host &=
            refining->world->ranks.items[refining->witnesses[call->collective]].host == rank->host;
        const int64_t half_ns = gap / 2 - origin_ns / 2; /* the whole could overflow */
        refining->world->out_of_memory |= !RTL_PUSH(
            &refining->gaps, (struct gap){(double)(call->end_ns - from_ns),
                                          (double)half_ns * 2 + (double)(gap % 2 - origin_ns % 2)});
    }
    const size_t count = rank->refined_on = refining->gaps.count;
    refining->world->out_of_memory |= !RTL_EXTEND(&refining->values, count);
    if (!count || refining->world->out_of_memory)
        return false;
    double scatter;
    const double rate = drift_of_gaps(refining),
                 median = median_gap(refining, 0, count, rate, &scatter);
    const double doubt =
        fmax(4 * scatter / (shares_host ? 1 : sqrt((double)count)),
             shares_host && count < ENOUGH_TO_DOUBT ? WIDE_GAP_NS : LEAST_SHIFT_NS);
    const bool is_offset =
        fabs(median) < 0x1p61 && (rate != 0 || fabs((double)origin_ns + median) > doubt);
    *correction = (struct correction){is_offset ? rtl_add_capped(origin_ns, llround(median)) : 0,
                                      {rate, from_ns}};
    return true;
}

static void remove_drift(struct rtl_rank *rank, struct rtl_drift drift)
{
    for (size_t i = 0; i < rank->calls.count; i++) {
        const struct rtl_comm_call *call = &rank->calls.items[i];
        if (!rtl_times_possible(2 * call->start_ns, 2 * call->end_ns))
            return; /* too near the limit to be stretched */
    }
    rank->drift = drift;
    for (size_t i = 0; i < rank->calls.count; i++) {
        struct rtl_comm_call *call = &rank->calls.items[i];
        call->start_ns = rtl_without_drift(drift, call->start_ns);
        call->end_ns = rtl_without_drift(drift, call->end_ns);
    }
}

static void settle_clock(struct refining *refining, const struct rtl_rank *guide,
                         struct correction correction)
{
    for (uint32_t i = 0; i < refining->world->ranks.count; i++) {
        struct rtl_rank *rank = &refining->world->ranks.items[i];
        if (!share_a_clock(rank, guide))
            continue;
        rank->refined_on = guide->refined_on;
        remove_drift(rank, correction.drift);
        rank->refined_ns = shift_by(rank, correction.shift_ns) ? correction.shift_ns : 0;
        settle(refining, i);
    }
}

static void refine(struct refining *refining)
{
    struct rtl_world *world = refining->world;
    for (size_t i = 0; i < world->collectives.count; i++) {
        refining->ends[i] = RTL_UNKNOWN;
        refining->counts[i] = rtl_synchronises(world, &world->collectives.items[i]);
    }
    /* Groups may reach a rank only through others, or not at all: then it starts a set of its own.
     */
    for (size_t anchor = 0; anchor < world->ranks.count; anchor++) {
        if (refining->settled[anchor])
            continue;
        settle_clock(refining, &world->ranks.items[anchor], (struct correction){0});
        for (bool moved = world->ranks.items[anchor].calls.count > 0; moved;) {
            moved = false;
            for (size_t i = anchor + 1; i < world->ranks.count; i++) {
                struct correction correction;
                if (refining->settled[i] ||
                    !estimate(refining, &world->ranks.items[i], &correction))
                    continue;
                settle_clock(refining, &world->ranks.items[i], correction);
                moved = true;
            }
        }
    }
}

void rtl_world_refine_clocks(struct rtl_world *world)
{
    size_t room = world->collectives.count + 1;
    struct refining refining = {
        world, malloc(room * sizeof(int64_t)), calloc(room, sizeof(uint32_t)),
        calloc(world->ranks.count + 1, sizeof(bool)), .counts = malloc(room * sizeof(bool))};
    if (refining.ends && refining.witnesses && refining.settled && refining.counts)
        refine(&refining);
    else
        world->out_of_memory = true;
    free(refining.ends);
    free(refining.witnesses);
    free(refining.settled);
    free(refining.counts);
    free(refining.gaps.items);
    free(refining.values.items);
}
