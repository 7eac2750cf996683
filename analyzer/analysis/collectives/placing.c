/* Gives each collective kernel its collective: by its number in its group, or else by its order. */
#include "analysis/collectives/world.h"
#include "text/letters.h"

#include <stdlib.h>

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

static void choose_sequences(struct rtl_world *world, const uint32_t *groups)
{
    for (size_t i = 0; i < world->groups.count; i++)
        world->groups.items[i].is_by_sequence = world->groups.items[i].name != 0;
    for (const struct rtl_rank *rank = world->ranks.items;
         rank && rank < world->ranks.items + world->ranks.count; rank++)
        for (size_t i = 0; i < rank->calls.count; i++)
            world->groups.items[groups[rank->calls.items[i].message]].is_by_sequence &=
                rank->calls.items[i].sequence != RTL_UNKNOWN;
}

struct placing {
    uint32_t *groups; /* by message */
    uint32_t *places; /* by group: how many of its kernels this rank has had */
    struct rtl_strtab sequences;
    RTL_ARRAY(uint32_t) place_of_sequence;
};

/* Sends and receives are counted apart from the rest, and one number may have several kernels. */
static bool place_by_sequence(struct rtl_world *world, struct placing *placing,
                              struct rtl_map *seen, const struct rtl_comm_call *call,
                              uint32_t *place)
{
    const uint32_t group = placing->groups[call->message];
    const struct rtl_span kind =
        rtl_span_of(rtl_world_text(world, rtl_world_message(world, call->message)->kind));
    int64_t key[] = {group, rtl_letters_match(kind, "send|recv"), call->sequence, 0};
    rtl_str id;
    uint64_t *repeats =
        rtl_strtab_intern(&placing->sequences, key, sizeof key, &id) ? rtl_map_at(seen, id) : NULL;
    if (!repeats)
        return false;
    key[3] = (int64_t)(*repeats)++;
    if (!rtl_strtab_intern(&placing->sequences, key, sizeof key, &id) ||
        (id > placing->place_of_sequence.count &&
         !RTL_PUSH(&placing->place_of_sequence,
                   (uint32_t)world->groups.items[group].collectives.count)))
        return false;
    *place = placing->place_of_sequence.items[id - 1];
    return true;
}

static bool place_calls(struct rtl_world *world, struct placing *placing, struct rtl_rank *rank)
{
    struct rtl_map seen = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < rank->calls.count; i++) {
        struct rtl_comm_call *call = &rank->calls.items[i];
        uint32_t index = placing->groups[call->message], place = placing->places[index]++;
        struct rtl_comm_group *group = &world->groups.items[index];
        ok = (!group->is_by_sequence || place_by_sequence(world, placing, &seen, call, &place)) &&
             (place < group->collectives.count ||
              (RTL_PUSH(&group->collectives, (uint32_t)world->collectives.count) &&
               RTL_PUSH(&world->collectives, (struct rtl_collective){index, .place = place})));
        if (ok) {
            call->collective = group->collectives.items[place];
            world->collectives.items[call->collective].part_count++;
        }
    }
    for (size_t i = 0; i < rank->calls.count; i++)
        placing->places[placing->groups[rank->calls.items[i].message]] = 0;
    rtl_map_free(&seen);
    return ok;
}

bool rtl_world_gather_parts(struct rtl_world *world)
{
    struct placing placing = {.groups = find_groups(world)};
    placing.places = calloc(world->groups.count + 1, sizeof *placing.places);
    bool ok = placing.groups && placing.places;
    if (ok)
        choose_sequences(world, placing.groups);
    for (size_t i = 0; ok && i < world->ranks.count; i++)
        ok = place_calls(world, &placing, &world->ranks.items[i]);
    free(placing.groups);
    free(placing.places);
    free(placing.place_of_sequence.items);
    rtl_strtab_free(&placing.sequences);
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
