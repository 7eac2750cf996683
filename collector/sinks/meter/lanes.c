/* Which totals a process adds to. Their number is bounded. */
#include "collector/sinks/meter/meter.h"

#include "spool/rank.h"

static struct rank_metrics *rank_for(struct metrics *metrics, int32_t number)
{
    for (struct rank_metrics *rank = metrics->ranks;
         rank < metrics->ranks + metrics->job.rank_count; rank++)
        if (rank->rank == number)
            return rank;
    if (number != SPOOL_NO_RANK && metrics->job.rank_count >= METRICS_MOST_RANKS)
        return NULL;
    metrics->ranks[metrics->job.rank_count] = (struct rank_metrics){.rank = number};
    return &metrics->ranks[metrics->job.rank_count++];
}

struct rank_metrics *meter_rank_of(struct meter *meter, int32_t number)
{
    struct rank_metrics *rank = rank_for(&meter->metrics, RTL_MAX(number, SPOOL_NO_RANK));
    return rank ? rank : rank_for(&meter->metrics, SPOOL_NO_RANK);
}

static struct lane_metrics *lane_for(struct metrics *metrics, int32_t rank, int32_t gpu)
{
    for (struct lane_metrics *lane = metrics->lanes;
         lane < metrics->lanes + metrics->job.lane_count; lane++)
        if (lane->rank == rank && lane->gpu == gpu)
            return lane;
    /* There is always room for each GPU's lane with no rank. */
    if (rank != SPOOL_NO_RANK && metrics->job.lane_count >= METRICS_MOST_RANKS)
        return NULL;
    metrics->lanes[metrics->job.lane_count] = (struct lane_metrics){rank, .gpu = gpu};
    return &metrics->lanes[metrics->job.lane_count++];
}

struct meter_lane *meter_lane_of(struct meter *meter, struct meter_process *process, int32_t gpu)
{
    if ((uint32_t)gpu >= SPOOL_MAX_GPUS || !RTL_EXTEND(&process->lanes, (size_t)gpu + 1))
        return NULL;
    struct meter_lane *lane = &process->lanes.items[gpu];
    if (!lane->totals && !(lane->totals = lane_for(&meter->metrics, process->rank->rank, gpu)))
        lane->totals = lane_for(&meter->metrics, SPOOL_NO_RANK, gpu);
    lane->totals->domains |= process->spool->header->domains;
    return lane;
}
