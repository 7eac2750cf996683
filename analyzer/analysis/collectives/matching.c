/* Checks which collectives really are one on all their ranks, and says why others are not. */
#include "analysis/collectives/measures.h"

#include <inttypes.h>
#include <stdio.h>

#include "analysis/collectives/rccl.h"

enum { MOST_NAMED = 12 };

/* "rank 3", or "ranks 3, 5-9 and 12 more". Numbers are added in rising order. */
struct rank_list {
    char text[32 * MOST_NAMED];
    size_t size, runs;
    int64_t first, last, count, unnamed;
};

static void close_run(struct rank_list *list)
{
    char *to = list->text + list->size;
    size_t room = sizeof list->text - list->size;
    if (list->runs++ >= MOST_NAMED)
        list->unnamed += list->last - list->first + 1;
    else if (list->first == list->last)
        list->size += (size_t)snprintf(to, room, "%s%" PRId64, list->size ? ", " : "", list->first);
    else
        list->size += (size_t)snprintf(to, room, "%s%" PRId64 "-%" PRId64, list->size ? ", " : "",
                                       list->first, list->last);
}

static void list_rank(struct rank_list *list, int64_t number)
{
    if (list->count && number != list->last + 1)
        close_run(list);
    if (!list->count++ || number != list->last + 1)
        list->first = number;
    list->last = number;
}

static void note_ranks(struct rtl_world *world, struct rank_list *list, const char *singular,
                       const char *plural, const char *rest)
{
    char more[48] = "";
    if (!list->count)
        return;
    close_run(list);
    if (list->unnamed)
        snprintf(more, sizeof more, " and %" PRId64 " more", list->unnamed);
    rtl_world_note(world, "rank%s %s%s %s %s", list->count > 1 ? "s" : "", list->text, more,
                   list->count > 1 ? plural : singular, rest);
}

static void note_absences(struct rtl_world *world, int64_t world_size)
{
    struct rank_list missing = {0}, cut_off = {0}, silent = {0};
    int64_t expected = 0;
    world->world_size = RTL_MAX(world_size, 0);
    for (size_t i = 0; i < world->ranks.count; i++) {
        const struct rtl_rank *rank = &world->ranks.items[i];
        world->world_size = RTL_MAX(world->world_size, rank->number + 1);
        if (world_size == RTL_UNKNOWN)
            world->world_size = RTL_MAX(world->world_size, rank->rank_info.world_size);
        for (; expected < rank->number; expected++)
            list_rank(&missing, expected);
        expected++;
        if (rank->is_cut_off)
            list_rank(&cut_off, rank->number);
        else if (!rank->calls.count && world->collectives.count)
            list_rank(&silent, rank->number);
    }
    for (; expected < world->world_size; expected++)
        list_rank(&missing, expected);
    note_ranks(world, &missing, "is", "are", "missing");
    note_ranks(world, &cut_off, "is", "are", "cut off");
    note_ranks(world, &silent, "has", "have", "no collective kernel");
}

/* The first part that is another kind of call than part 0, or 0. */
static size_t odd_part(const struct rtl_world *world, const struct rtl_collective *collective)
{
    const struct rtl_message *first = rtl_world_arrival(world, collective, 0).message;
    bool sizes_agree = rtl_collective_kind_of(world, first) != NULL;
    for (size_t i = 1; i < collective->part_count; i++) {
        const struct rtl_message *other = rtl_world_arrival(world, collective, i).message;
        if (other->kind != first->kind || other->kernel != first->kernel ||
            (sizes_agree &&
             (other->type != first->type || other->elements_in != first->elements_in)))
            return i;
    }
    return 0;
}

static void note_difference(struct rtl_world *world, const struct rtl_collective *collective,
                            size_t odd)
{
    const struct rtl_arrival sides[] = {rtl_world_arrival(world, collective, 0),
                                        rtl_world_arrival(world, collective, odd)};
    char calls[2][200];
    for (int i = 0; i < 2; i++) {
        const struct rtl_message *message = sides[i].message;
        int size = snprintf(calls[i], sizeof calls[i], "%.100s",
                            rtl_world_text(world, message->kind ? message->kind : message->kernel));
        if (message->elements_in != RTL_UNKNOWN)
            snprintf(calls[i] + size, sizeof calls[i] - (size_t)size, " of %" PRId64 " %.20s",
                     message->elements_in, rtl_world_text(world, message->type));
    }
    rtl_world_note(
        world,
        "cannot match the collectives of group %.80s%s: the ranks' sequences differ at "
        "number %" PRIu32 ", which is %s on rank %" PRId64 " and %s on rank %" PRId64 "%s",
        rtl_group_name(world, world->groups.items[collective->group].name),
        world->has_groups && !world->groups.items[collective->group].is_by_sequence ? " to the end"
                                                                                    : "",
        collective->place, calls[0], world->ranks.items[sides[0].rank].number, calls[1],
        world->ranks.items[sides[1].rank].number,
        world->has_groups ? "" : "; rtl trace records each one's group");
}

/* Where kernels look alike, only time can tell a rank that stopped from one that skipped some. */
static bool ends_in_step(const struct rtl_world *world, const struct rtl_comm_group *group,
                         size_t shared)
{
    const struct rtl_collective *last =
        &world->collectives.items[group->collectives.items[shared - 1]];
    const struct rtl_measures measures = rtl_measure(world, last);
    return measures.last_start_ns <= measures.first_end_ns;
}

/* Names the ranks that have fewer of the group's collectives. False if they cannot be matched. */
static bool check_counts(struct rtl_world *world, const struct rtl_comm_group *group)
{
    const struct rtl_collective *all = world->collectives.items;
    const struct rtl_collective *first = &all[group->collectives.items[0]];
    const struct rtl_collective *last =
        &all[group->collectives.items[group->collectives.count - 1]];
    struct rank_list short_ranks = {0};
    size_t shared = 0;
    bool explained = true;
    while (shared < group->collectives.count &&
           all[group->collectives.items[shared]].part_count == first->part_count)
        shared++;
    for (size_t i = 0, stayed = 0; i < first->part_count; i++) {
        uint32_t rank = rtl_world_arrival(world, first, i).rank;
        if (stayed < last->part_count && rtl_world_arrival(world, last, stayed).rank == rank) {
            stayed++;
            continue;
        }
        list_rank(&short_ranks, world->ranks.items[rank].number);
        explained &= world->ranks.items[rank].is_cut_off;
    }
    bool can_match = world->has_groups || explained || ends_in_step(world, group, shared);
    char rest[300];
    snprintf(rest, sizeof rest, "as few as %zu of the %zu collectives of group %.80s; %s", shared,
             group->collectives.count, rtl_group_name(world, group->name),
             can_match ? "the later ones are measured among the other ranks"
                       : "the sequences differ, so rtl cannot match them; rtl trace records "
                         "each one's group");
    note_ranks(world, &short_ranks, "has", "have", rest);
    return can_match;
}

/* A rank whose window opens later or closes sooner then costs only the collectives that it lacks.
 */
static void match_by_sequence(struct rtl_world *world, const struct rtl_comm_group *group)
{
    uint32_t most = 0;
    size_t partial = 0;
    bool has_odd = false;
    for (size_t i = 0; i < group->collectives.count; i++)
        most = RTL_MAX(most, world->collectives.items[group->collectives.items[i]].part_count);
    for (size_t i = 0; i < group->collectives.count; i++) {
        struct rtl_collective *collective = &world->collectives.items[group->collectives.items[i]];
        const size_t odd = odd_part(world, collective);
        const bool is_known =
            rtl_collective_kind_of(world, rtl_world_arrival(world, collective, 0).message);
        if (odd && is_known && !has_odd)
            note_difference(world, collective, odd);
        has_odd |= odd && is_known;
        partial += is_known && collective->part_count < most;
        collective->is_matched = !odd && collective->part_count >= RTL_MIN(most, 2U);
    }
    if (partial)
        rtl_world_note(world,
                       "%zu of the %zu collectives of group %.80s are not in every rank's trace, "
                       "and are measured among the ranks that have them",
                       partial, group->collectives.count, rtl_group_name(world, group->name));
}

static void match_group(struct rtl_world *world, const struct rtl_comm_group *group)
{
    size_t sound = 0, odd = 0;
    if (!group->collectives.count || (world->has_groups && !group->name))
        return;
    if (group->is_by_sequence) {
        match_by_sequence(world, group);
        return;
    }
    while (sound < group->collectives.count &&
           !(odd = odd_part(world, &world->collectives.items[group->collectives.items[sound]])))
        sound++;
    if (odd)
        note_difference(world, &world->collectives.items[group->collectives.items[sound]], odd);
    /* With no groups on record, those before the difference may be of different groups too. */
    if (odd ? !world->has_groups : !check_counts(world, group))
        return;
    uint32_t least = RTL_MIN(2, world->collectives.items[group->collectives.items[0]].part_count);
    for (size_t i = 0; i < sound; i++) {
        struct rtl_collective *collective = &world->collectives.items[group->collectives.items[i]];
        collective->is_matched = collective->part_count >= least;
    }
}

bool rtl_world_match(struct rtl_world *world, int64_t world_size, struct rtl_error *err)
{
    rtl_rccl_name_members(world);
    if (world->out_of_memory || !rtl_world_gather_parts(world))
        return rtl_fail_memory(err);
    rtl_world_date_clocks(world);
    note_absences(world, world_size);
    for (size_t i = 0; i < world->groups.count; i++)
        match_group(world, &world->groups.items[i]);
    return !world->out_of_memory || rtl_fail_memory(err);
}

/* Kernels of different groups may run side by side, but only those of one collective end together.
 */
static bool ends_together(const struct rtl_world *world, const struct rtl_collective *collective)
{
    enum { USUAL_SKEW_NS = 10000 };
    const struct rtl_measures measures = rtl_measure(world, collective);
    return collective->part_count >= 2 && !odd_part(world, collective) &&
           measures.last_start_ns <= measures.first_end_ns &&
           measures.last_end_ns - measures.first_end_ns <=
               USUAL_SKEW_NS + measures.shortest_ns / 10;
}

/* Coalesced collectives, and those of a replayed graph, have no group where the rest have. */
static void match_without_group(struct rtl_world *world, const struct rtl_comm_group *group)
{
    size_t fitting = 0, left_out = 0;
    for (size_t i = 0; i < group->collectives.count; i++)
        fitting += ends_together(world, &world->collectives.items[group->collectives.items[i]]);
    for (size_t i = 0; i < group->collectives.count; i++) {
        struct rtl_collective *collective = &world->collectives.items[group->collectives.items[i]];
        collective->is_matched = collective->is_matched_by_time =
            2 * fitting > group->collectives.count && ends_together(world, collective);
        left_out += collective->is_matched ? 0 : collective->part_count;
    }
    if (left_out && world->ranks.count > 1)
        rtl_world_note(world,
                       "%zu kernels have no group and do not end with another rank's, so waits and "
                       "skews leave them out",
                       left_out);
}

/* Then the clock is the machine's own, and was read exactly. */
static bool is_of_one_boot(const struct rtl_world *world)
{
    for (size_t i = 0; i < world->ranks.count; i++) {
        const struct rtl_rank *rank = &world->ranks.items[i];
        if (!rank->rank_info.counts_from_boot || !rank->host ||
            rank->host != world->ranks.items->host)
            return false;
    }
    return true;
}

void rtl_world_align(struct rtl_world *world)
{
    size_t moved = 0;
    if (!is_of_one_boot(world) || rtl_world_clocks_disagree(world))
        rtl_world_refine_clocks(world);
    for (size_t i = 0; i < world->ranks.count; i++)
        moved += world->ranks.items[i].refined_ns || world->ranks.items[i].drift.rate != 0;
    if (moved)
        rtl_world_note(
            world, "the ranks' clocks disagree, so %zu of them %s aligned on the collectives' ends",
            moved, moved == 1 ? "was" : "were");
    for (size_t i = 0; world->has_groups && i < world->groups.count; i++)
        if (!world->groups.items[i].name)
            match_without_group(world, &world->groups.items[i]);
}
