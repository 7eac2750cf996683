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

static int64_t time_between_epochs(const struct rtl_rank *from, const struct rtl_rank *to)
{
    return from->rank_info.epoch_ns == RTL_UNKNOWN || to->rank_info.epoch_ns == RTL_UNKNOWN
               ? 0
               : to->rank_info.epoch_ns - from->rank_info.epoch_ns;
}

/* A profiler's schedule that repeats writes a file for each cycle. */
static bool are_cycles(const struct rtl_rank *a, const struct rtl_rank *b)
{
    if (a->source == b->source || a->host != b->host)
        return false;
    if (!a->calls.count || !b->calls.count)
        return true;
    const int64_t later_ns = time_between_epochs(a, b);
    return rtl_add_capped(b->calls.items->start_ns, later_ns) >=
               a->calls.items[a->calls.count - 1].end_ns ||
           rtl_add_capped(b->calls.items[b->calls.count - 1].end_ns, later_ns) <=
               a->calls.items->start_ns;
}

static void propose_numbers(const struct rtl_world *world, enum authority authority,
                            const struct rtl_rank_hint *hints, int64_t *numbers)
{
    const struct rtl_rank *ranks = world->ranks.items;
    for (size_t first = 0, end = 0; first < world->ranks.count; first = end) {
        while (end < world->ranks.count && ranks[end].source == ranks[first].source)
            end++;
        for (size_t i = first; i < end; i++)
            numbers[i] = authority == THE_ORDER
                             ? (int64_t)i
                             : number_by(authority, &ranks[i], &hints[ranks[i].source], i - first,
                                         end - first);
    }
}

/*
 * Whether each rank with collectives gets a number, and only cycles share one. Where most traces
 * tell their own rank, one that does not is no reason to doubt them.
 */
static bool numbers_fit(struct rtl_world *world, enum authority authority, const int64_t *numbers)
{
    const struct rtl_rank *ranks = world->ranks.items;
    struct rtl_map taken = {0};
    size_t numbered = 0, unnumbered = 0;
    bool fits = true;
    for (size_t i = 0; fits && i < world->ranks.count; i++) {
        if (numbers[i] < 0 || numbers[i] > RTL_MOST_RANKS) {
            unnumbered += ranks[i].calls.count > 0;
            continue;
        }
        const size_t earlier = rtl_map_get(&taken, (uint64_t)numbers[i]);
        fits = !earlier || are_cycles(&ranks[earlier - 1], &ranks[i]);
        world->out_of_memory |= !rtl_map_put(&taken, (uint64_t)numbers[i], i + 1);
        numbered++;
    }
    rtl_map_free(&taken);
    return fits && numbered && unnumbered < (authority == THE_TRACES ? numbered : 1);
}

static int by_start(const void *left, const void *right)
{
    return RTL_ORDER(((const struct rtl_comm_call *)left)->start_ns,
                     ((const struct rtl_comm_call *)right)->start_ns);
}

static void add_cycle(struct rtl_world *world, struct rtl_rank *rank, struct rtl_rank *cycle)
{
    cycle->shift_ns = time_between_epochs(rank, cycle);
    for (size_t i = 0; i < cycle->calls.count; i++) {
        struct rtl_comm_call call = cycle->calls.items[i];
        call.start_ns = rtl_add_capped(call.start_ns, cycle->shift_ns);
        call.end_ns = rtl_add_capped(call.end_ns, cycle->shift_ns);
        world->out_of_memory |=
            rtl_times_possible(call.start_ns, call.end_ns) && !RTL_PUSH(&rank->calls, call);
    }
    RTL_SORT(&rank->calls, by_start);
    rank->is_cut_off |= cycle->is_cut_off;
}

/* The ranks are by number. */
static void set_others_apart(struct rtl_world *world)
{
    size_t kept = 0, left_out = 0;
    for (size_t i = 0; i < world->ranks.count; i++) {
        struct rtl_rank rank = world->ranks.items[i];
        if (rank.number == RTL_UNKNOWN) {
            left_out += rank.calls.count;
        } else if (kept && world->ranks.items[kept - 1].number == rank.number) {
            add_cycle(world, &world->ranks.items[kept - 1], &rank);
        } else {
            world->ranks.items[kept++] = rank;
            continue;
        }
        free(rank.calls.items);
        memset(&rank.calls, 0, sizeof rank.calls);
        world->out_of_memory |= !RTL_PUSH(&world->others, rank);
    }
    world->ranks.count = kept;
    if (left_out)
        rtl_world_note(world,
                       "%zu collective kernels are left out, since their traces tell no rank",
                       left_out);
}

static int by_source(const void *left, const void *right)
{
    const struct rtl_rank *a = left, *b = right;
    return a->source != b->source ? RTL_ORDER(a->source, b->source)
                                  : RTL_ORDER(a->shift_ns, b->shift_ns);
}

static int by_number(const void *left, const void *right)
{
    const struct rtl_rank *a = left, *b = right;
    return a->number != b->number ? RTL_ORDER(a->number, b->number)
                                  : RTL_ORDER(a->source, b->source);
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
    for (;; authority++) {
        propose_numbers(world, authority, hints, numbers);
        if (authority == THE_ORDER || numbers_fit(world, authority, numbers))
            break;
    }
    if (authority == THE_ORDER && world->ranks.count > 1)
        rtl_world_note(
            world,
            "the traces do not each tell a rank of their own, so they are numbered in order");
    for (size_t i = 0; i < world->ranks.count; i++) {
        world->ranks.items[i].number =
            numbers[i] >= 0 && numbers[i] <= RTL_MOST_RANKS ? numbers[i] : RTL_UNKNOWN;
        world->ranks.items[i].shift_ns = 0;
    }
    RTL_SORT(&world->ranks, by_number);
    set_others_apart(world);
    free(numbers);
}
