/* The sizes and times of a matched world's collectives, and which rank holds them up. */
#include "analysis/collectives/measures.h"

#include "text/letters.h"

#include <math.h>
#include <stdlib.h>

const struct rtl_collective_kind *rtl_collective_kind_of(const struct rtl_world *world,
                                                         const struct rtl_message *message)
{
    static const struct rtl_collective_kind kinds[] = {
        {"allreduce|allreduce_coalesced", false, 2},
        {"reducescatter|_reduce_scatter_base|reduce_scatter_tensor_coalesced", false, 1},
        {"allgather|_allgather_base|allgather_into_tensor_coalesced", true, 1},
        {"all_to_all", false, 1},
    };
    for (size_t i = 0; message->kind && i < RTL_COUNT(kinds); i++)
        if (rtl_letters_match(rtl_span_of(rtl_world_text(world, message->kind)), kinds[i].names))
            return &kinds[i];
    return NULL;
}

bool rtl_synchronises(const struct rtl_world *world, const struct rtl_collective *collective)
{
    return collective->is_matched &&
           (!world->has_groups || collective->is_matched_by_time ||
            rtl_collective_kind_of(world, rtl_world_arrival(world, collective, 0).message));
}

bool rtl_is_uneven_all_to_all(const struct rtl_world *world,
                              const struct rtl_collective *collective)
{
    return collective->is_matched &&
           rtl_letters_match(rtl_span_of(rtl_world_text(
                                 world, rtl_world_arrival(world, collective, 0).message->kind)),
                             "all_to_allv");
}

const char *rtl_group_name(const struct rtl_world *world, rtl_str name)
{
    return name                                        ? rtl_world_text(world, name)
           : world->has_groups || !world->groups.count ? "Unknown_Group"
                                                       : "all";
}

int64_t rtl_next_listed(const char **list)
{
    char *end;
    *list += strcspn(*list, "0123456789");
    if (!**list)
        return RTL_UNKNOWN;
    int64_t number = strtoll(*list, &end, 10);
    *list = end;
    return number;
}

double rtl_megabytes(const struct rtl_world *world, const struct rtl_message *message,
                     int64_t elements)
{
    static const struct {
        const char *prefix;
        double size;
    } types[] = {{"Float8", 1}, {"Long", 8},     {"Double", 8}, {"Float", 4}, {"Int", 4},
                 {"Half", 2},   {"BFloat16", 2}, {"Short", 2},  {"Byte", 1},  {"Char", 1},
                 {"Bool", 1},   {"UInt64", 8},   {"UInt32", 4}, {"UInt16", 2}};
    const struct rtl_span type = rtl_span_of(rtl_world_text(world, message->type));
    for (size_t i = 0; elements != RTL_UNKNOWN && i < RTL_COUNT(types); i++)
        if (rtl_span_starts(type, types[i].prefix))
            return (double)elements * types[i].size / (1 << 20);
    return NAN;
}

double rtl_bandwidth(double megabytes, int64_t ns)
{
    return ns > 0 ? megabytes / 1024 / ((double)ns / 1e9) : NAN;
}

struct rtl_measures rtl_measure(const struct rtl_world *world,
                                const struct rtl_collective *collective)
{
    struct rtl_measures result = {.first_start_ns = INT64_MAX,
                                  .last_start_ns = INT64_MIN,
                                  .first_end_ns = INT64_MAX,
                                  .last_end_ns = INT64_MIN,
                                  .shortest_ns = INT64_MAX};
    int64_t next_to_last_ns = INT64_MIN,
            origin_ns = rtl_world_arrival(world, collective, 0).start_ns;
    double starts_ns = 0;
    for (size_t i = 0; i < collective->part_count; i++) {
        const struct rtl_arrival each = rtl_world_arrival(world, collective, i);
        if (each.start_ns <= result.first_start_ns) {
            result.first_start_ns = each.start_ns;
            result.first_rank = each.rank;
        }
        next_to_last_ns = RTL_MAX(next_to_last_ns, RTL_MIN(each.start_ns, result.last_start_ns));
        if (each.start_ns > result.last_start_ns) {
            result.last_start_ns = each.start_ns;
            result.last_rank = each.rank;
        }
        result.first_end_ns = RTL_MIN(result.first_end_ns, each.end_ns);
        result.last_end_ns = RTL_MAX(result.last_end_ns, each.end_ns);
        result.shortest_ns = RTL_MIN(result.shortest_ns, each.end_ns - each.start_ns);
        result.longest_ns = RTL_MAX(result.longest_ns, each.end_ns - each.start_ns);
        result.mean_ns += (double)(each.end_ns - each.start_ns);
        starts_ns += (double)(each.start_ns - origin_ns);
    }
    result.mean_ns /= collective->part_count;
    result.mean_wait_ns =
        (double)(result.last_start_ns - origin_ns) - starts_ns / collective->part_count;
    result.delay_ns = collective->part_count > 1 ? result.last_start_ns - next_to_last_ns : 0;
    return result;
}

struct rtl_punctuality *rtl_punctuality_of(const struct rtl_world *world)
{
    struct rtl_punctuality *ranks = calloc(world->ranks.count + 1, sizeof *ranks);
    for (uint32_t i = 0; ranks && i < world->ranks.count; i++)
        ranks[i].rank = i;
    for (size_t i = 0; ranks && i < world->collectives.count; i++) {
        const struct rtl_collective *collective = &world->collectives.items[i];
        if (!rtl_synchronises(world, collective))
            continue;
        const struct rtl_measures measures = rtl_measure(world, collective);
        ranks[measures.first_rank].times_first++;
        ranks[measures.last_rank].times_last++;
        ranks[measures.last_rank].delay_ns =
            rtl_add_capped(ranks[measures.last_rank].delay_ns, measures.delay_ns);
        for (size_t part = 0; part < collective->part_count; part++) {
            const struct rtl_arrival each = rtl_world_arrival(world, collective, part);
            struct rtl_punctuality *rank = &ranks[each.rank];
            rank->collectives++;
            rank->wait_ns = rtl_add_capped(rank->wait_ns, measures.last_start_ns - each.start_ns);
            rank->kernel_ns = rtl_add_capped(rank->kernel_ns, each.end_ns - each.start_ns);
        }
    }
    return ranks;
}

const struct rtl_punctuality *rtl_straggler(const struct rtl_world *world,
                                            const struct rtl_punctuality *ranks)
{
    enum { TIMES_THE_NEXT = 3, PART_OF_ITS_KERNELS = 20 };
    const struct rtl_punctuality *worst = ranks;
    int64_t next_ns = 0;
    for (size_t i = 1; i < world->ranks.count; i++) {
        next_ns = RTL_MAX(next_ns, RTL_MIN(ranks[i].delay_ns, worst->delay_ns));
        worst = ranks[i].delay_ns > worst->delay_ns ? &ranks[i] : worst;
    }
    return worst->delay_ns / TIMES_THE_NEXT > next_ns &&
                   worst->delay_ns > worst->kernel_ns / PART_OF_ITS_KERNELS
               ? worst
               : NULL;
}
