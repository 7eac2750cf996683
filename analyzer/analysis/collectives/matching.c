/* The nth kernel of a group on each of its ranks is one collective. */
#include "analysis/collectives/measures.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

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

/* Returns each message's group, or NULL. One name may stand for several sets of members. */
static uint32_t *find_groups(struct rtl_world *world)
{
    size_t limit = rtl_strtab_limit(&world->messages);
    uint32_t *groups = calloc(limit, sizeof *groups);
    struct rtl_map numbers = {0};
    bool ok = groups != NULL;
    for (rtl_str id = 1; ok && id < limit; id++) {
        const struct rtl_message *message = rtl_world_message(world, id);
        uint64_t *number = rtl_map_at(&numbers, rtl_map_pair(message->group, message->members));
        ok = number && (*number || RTL_PUSH(&world->groups,
                                            (struct rtl_comm_group){message->group,
                                                                    .members = message->members}));
        if (ok && !*number)
            *number = world->groups.count;
        if (ok)
            groups[id] = (uint32_t)*number - 1;
        world->has_groups |= message->group != 0;
    }
    rtl_map_free(&numbers);
    if (ok)
        return groups;
    free(groups);
    return NULL;
}

static bool place_calls(struct rtl_world *world, struct rtl_rank *rank, const uint32_t *groups,
                        uint32_t *places)
{
    for (size_t i = 0; i < rank->calls.count; i++) {
        struct rtl_comm_call *call = &rank->calls.items[i];
        uint32_t index = groups[call->message], place = places[index]++;
        struct rtl_comm_group *group = &world->groups.items[index];
        if (place == group->collectives.count &&
            !(RTL_PUSH(&group->collectives, (uint32_t)world->collectives.count) &&
              RTL_PUSH(&world->collectives, (struct rtl_collective){index, .place = place})))
            return false;
        call->collective = group->collectives.items[place];
        world->collectives.items[call->collective].part_count++;
    }
    for (size_t i = 0; i < rank->calls.count; i++)
        places[groups[rank->calls.items[i].message]] = 0;
    return true;
}

static bool gather_parts(struct rtl_world *world)
{
    uint32_t *groups = find_groups(world),
             *places = calloc(world->groups.count + 1, sizeof *places);
    bool ok = groups && places;
    for (size_t i = 0; ok && i < world->ranks.count; i++)
        ok = place_calls(world, &world->ranks.items[i], groups, places);
    free(groups);
    free(places);
    size_t total = 0;
    for (size_t i = 0; i < world->collectives.count; i++) {
        world->collectives.items[i].first_part = (uint32_t)total;
        total += world->collectives.items[i].part_count;
        world->collectives.items[i].part_count = 0;
    }
    if (!ok || total > UINT32_MAX || !RTL_EXTEND(&world->parts, total))
        return false;
    for (uint32_t rank = 0; rank < world->ranks.count; rank++) {
        for (uint32_t i = 0; i < world->ranks.items[rank].calls.count; i++) {
            struct rtl_collective *collective =
                &world->collectives.items[world->ranks.items[rank].calls.items[i].collective];
            world->parts.items[collective->first_part + collective->part_count++] =
                (struct rtl_part){rank, i};
        }
    }
    return true;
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
    rtl_world_note(world,
                   "cannot match the collectives of group %.80s%s: the ranks' sequences differ at "
                   "number %" PRIu32 ", which is %s on rank %" PRId64 " and %s on rank %" PRId64
                   "%s",
                   rtl_group_name(world, world->groups.items[collective->group].name),
                   world->has_groups ? " to the end" : "", collective->place, calls[0],
                   world->ranks.items[sides[0].rank].number, calls[1],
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

static void match_group(struct rtl_world *world, const struct rtl_comm_group *group)
{
    size_t sound = 0, odd = 0;
    if (!group->collectives.count || (world->has_groups && !group->name))
        return;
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
    if (world->out_of_memory || !gather_parts(world))
        return rtl_fail_memory(err);
    rtl_world_date_clocks(world);
    note_absences(world, world_size);
    for (size_t i = 0; i < world->groups.count; i++)
        match_group(world, &world->groups.items[i]);
    return !world->out_of_memory || rtl_fail_memory(err);
}
