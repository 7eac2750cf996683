/* Which rank is which. */
#include "analysis/collectives/world.h"

#include <inttypes.h>
#include <stdlib.h>

/* In the order in which they are tried. */
enum authority { THE_USER, THE_TRACES, THE_NAMES, THE_ORDER, AUTHORITIES };

static int64_t number_by(enum authority authority, const struct rtl_rank *rank,
                         const struct rtl_rank_hint *hint, size_t place, size_t siblings)
{
    if (authority == THE_TRACES && rank->number != RTL_UNKNOWN)
        return rank->number;
    int64_t of_source = authority == THE_TRACES                      ? rank->rank_info.rank
                        : authority == THE_NAMES || hint->is_binding ? hint->number
                                                                     : RTL_UNKNOWN;
    if (authority == THE_USER && siblings > 1)
        return RTL_UNKNOWN;
    /* A process with several GPUs holds a rank for each. */
    return of_source == RTL_UNKNOWN ? of_source : of_source * (int64_t)siblings + (int64_t)place;
}

/* Whether every rank gets a number of its own. */
static bool try_authority(struct rtl_world *world, enum authority authority,
                          const struct rtl_rank_hint *hints, int64_t *numbers)
{
    const struct rtl_rank *ranks = world->ranks.items;
    struct rtl_map taken = {0};
    bool fits = true;
    for (size_t first = 0, end = 0; fits && first < world->ranks.count; first = end) {
        while (end < world->ranks.count && ranks[end].source == ranks[first].source)
            end++;
        for (size_t i = first; fits && i < end; i++) {
            numbers[i] = authority == THE_ORDER
                             ? (int64_t)i
                             : number_by(authority, &ranks[i], &hints[ranks[i].source], i - first,
                                         end - first);
            fits = numbers[i] >= 0 && numbers[i] <= RTL_MOST_RANKS &&
                   !rtl_map_get(&taken, (uint64_t)numbers[i]);
            world->out_of_memory |= fits && !rtl_map_put(&taken, (uint64_t)numbers[i], 1);
        }
    }
    rtl_map_free(&taken);
    return fits;
}

static int by_source(const void *left, const void *right)
{
    const struct rtl_rank *a = left, *b = right;
    return a->source != b->source ? RTL_ORDER(a->source, b->source)
                                  : RTL_ORDER(a->shift_ns, b->shift_ns);
}

static int by_number(const void *left, const void *right)
{
    return RTL_ORDER(((const struct rtl_rank *)left)->number,
                     ((const struct rtl_rank *)right)->number);
}

void rtl_world_number_ranks(struct rtl_world *world, const struct rtl_rank_hint *hints)
{
    int64_t *numbers = calloc(world->ranks.count + 1, sizeof *numbers);
    world->out_of_memory |= !numbers;
    if (!numbers)
        return;
    /* Sources arrive in any order. The shift, not yet in use, keeps the sort stable. */
    for (size_t i = 0; i < world->ranks.count; i++)
        world->ranks.items[i].shift_ns = (int64_t)i;
    RTL_SORT(&world->ranks, by_source);
    enum authority authority = THE_USER;
    while (!try_authority(world, authority, hints, numbers) && authority < THE_ORDER)
        authority++;
    if (authority == THE_ORDER && world->ranks.count > 1)
        rtl_world_note(
            world,
            "the traces do not each tell a rank of their own, so they are numbered in order");
    for (size_t i = 0; i < world->ranks.count; i++) {
        world->ranks.items[i].number = numbers[i];
        world->ranks.items[i].shift_ns = 0;
    }
    RTL_SORT(&world->ranks, by_number);
    free(numbers);
}
