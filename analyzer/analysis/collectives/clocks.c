/* Putting the ranks on one clock. */
#include "analysis/collectives/measures.h"
#include "analysis/statistics.h"
#include "model/timebase.h"

#include <math.h>
#include <stdlib.h>

enum {
    /* Ranks leave one collective a few microseconds apart, and in much the same order each time. */
    LEAST_SHIFT_NS = 10000,
    /* One machine's clock is doubted only on several collectives, or for a wide gap. */
    ENOUGH_TO_DOUBT = 5,
    WIDE_GAP_NS = 1000000,
};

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
    rtl_timebase_free(&timebase);
}

static bool has_one_clock(const struct rtl_world *world)
{
    for (size_t i = 1; i < world->ranks.count; i++)
        if (world->ranks.items[i].source != world->ranks.items[0].source)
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

struct refining {
    struct rtl_world *world;
    int64_t *ends;       /* by collective, on the first settled rank that has it; or RTL_UNKNOWN */
    uint32_t *witnesses; /* that rank */
    bool *settled, *counts; /* by rank; by collective */
    RTL_ARRAY(double) gaps;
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

/* The median gap to the settled ranks' ends, unless the gaps' own scatter explains it. */
static bool estimate(struct refining *refining, struct rtl_rank *rank, int64_t *gap_ns)
{
    int64_t origin_ns = 0;
    bool shares_host = rank->host != 0;
    refining->gaps.count = 0;
    for (size_t i = 0; i < rank->calls.count; i++) {
        const struct rtl_comm_call *call = &rank->calls.items[i];
        if (refining->ends[call->collective] == RTL_UNKNOWN)
            continue;
        int64_t gap = refining->ends[call->collective] - (call->end_ns + rank->shift_ns);
        origin_ns = refining->gaps.count ? origin_ns : gap;
        shares_host &=
            refining->world->ranks.items[refining->witnesses[call->collective]].host == rank->host;
        const int64_t half_ns = gap / 2 - origin_ns / 2; /* the whole could overflow */
        refining->world->out_of_memory |=
            !RTL_PUSH(&refining->gaps, (double)half_ns * 2 + (double)(gap % 2 - origin_ns % 2));
    }
    size_t count = rank->refined_on = refining->gaps.count;
    double *gaps = refining->gaps.items;
    if (!count || !gaps)
        return false;
    const double median = rtl_statistics_of(gaps, count).median;
    for (size_t i = 0; i < count; i++)
        gaps[i] = fabs(gaps[i] - median);
    double deviation = 1.48 * rtl_statistics_of(gaps, count).median;
    double doubt = fmax(4 * deviation / (shares_host ? 1 : sqrt((double)count)),
                        shares_host && count < ENOUGH_TO_DOUBT ? WIDE_GAP_NS : LEAST_SHIFT_NS);
    *gap_ns = fabs(median) < 0x1p61 && fabs((double)origin_ns + median) > doubt
                  ? rtl_add_capped(origin_ns, llround(median))
                  : 0;
    return true;
}

/* The ranks of one trace have one clock. */
static void settle_source(struct refining *refining, const struct rtl_rank *guide, int64_t gap_ns)
{
    for (uint32_t i = 0; i < refining->world->ranks.count; i++) {
        struct rtl_rank *rank = &refining->world->ranks.items[i];
        if (rank->source != guide->source)
            continue;
        rank->refined_on = guide->refined_on;
        rank->refined_ns = shift_by(rank, gap_ns) ? gap_ns : 0;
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
        settle_source(refining, &world->ranks.items[anchor], 0);
        for (bool moved = world->ranks.items[anchor].calls.count > 0; moved;) {
            moved = false;
            for (size_t i = anchor + 1; i < world->ranks.count; i++) {
                int64_t gap_ns;
                if (refining->settled[i] || !estimate(refining, &world->ranks.items[i], &gap_ns))
                    continue;
                settle_source(refining, &world->ranks.items[i], gap_ns);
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
}
