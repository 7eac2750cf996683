/* All ranks of a job, joined from what its collectors have said, and who is behind whom. */
#include "collector/sinks/hosts/roster.h"

#include "collector/sinks/hosts/roll_call.h"
#include "collector/sinks/meter/collectives.h"

enum { MOST_RANKS = 1 << 20 };

/* One rank's part in one communicator. */
struct part {
    struct roster_entry *entry;
    const cJSON *group;
    const char *id;
    int64_t calls;
};

static enum roster_standing standing_of(const cJSON *member, const cJSON *rank)
{
    return board_flag(member, "ended") || *board_text(rank, "ended") ? HAS_ENDED
           : roll_call_is_silent(member)                             ? IS_SILENT
           : *board_text(rank, "waits_in")                           ? WAITS
           : board_flag(rank, "uses_gpu")                            ? WORKS
                                                                     : HAS_NO_WORK;
}

static int by_rank(const void *left, const void *right)
{
    const struct roster_entry *a = left, *b = right;
    return a->number != b->number ? RTL_ORDER(a->number, b->number)
                                  : RTL_ORDER(a->standing, b->standing);
}

static void list_entries(struct roster *roster, const cJSON *members)
{
    const cJSON *member, *rank;
    size_t kept = 0;
    cJSON_ArrayForEach(member, members)
    {
        const int64_t size = board_number(member, "world_size", 0);
        roster->world_size = RTL_MAX(roster->world_size, RTL_MIN(size, MOST_RANKS));
        cJSON_ArrayForEach(rank, cJSON_GetObjectItem(member, "ranks"))
        {
            struct roster_entry entry = {member, rank, board_number(rank, "rank", -1),
                                         .standing = standing_of(member, rank)};
            if (entry.number < 0 && entry.standing > WORKS)
                continue;
            entry.number =
                entry.number < 0 ? INT32_MAX + (int64_t)roster->entries.count : entry.number;
            if (!RTL_PUSH(&roster->entries, entry))
                break;
        }
    }
    RTL_SORT(&roster->entries, by_rank);
    for (size_t i = 0; i < roster->entries.count; i++)
        if (!kept || roster->entries.items[i].number != roster->entries.items[kept - 1].number)
            roster->entries.items[kept++] = roster->entries.items[i];
    roster->entries.count = kept;
}

const char *roster_call_in(const cJSON *group, int64_t call)
{
    const cJSON *latest = cJSON_GetObjectItem(group, "latest");
    const int64_t at = call - (board_number(group, "calls", 0) - cJSON_GetArraySize(latest));
    return at >= 0 && at < INT32_MAX ? cJSON_GetStringValue(cJSON_GetArrayItem(latest, (int)at))
                                     : NULL;
}

/* What most ranks made; between equals, what the one that is furthest did. */
static const char *commonest_call(const struct part *parts, size_t count, int64_t call)
{
    const char *commonest = NULL;
    size_t lead = 0;
    for (const struct part *part = parts; part < parts + count; part++) {
        const char *text = roster_call_in(part->group, call);
        commonest = text && !lead ? text : commonest;
        if (text)
            lead = strcmp(text, commonest) == 0 ? lead + 1 : lead - 1;
    }
    return commonest;
}

static void find_odd_call(const struct part *parts, size_t count)
{
    const int64_t end = parts->calls;
    bool is_found = false;
    for (int64_t call = RTL_MAX(end - COLLECTIVES_REMEMBERED, 0); call < end && !is_found; call++) {
        const char *expected = commonest_call(parts, count, call);
        for (const struct part *part = parts; part < parts + count; part++) {
            const char *made = roster_call_in(part->group, call);
            struct roster_entry *entry = part->entry;
            if (!made || !expected || strcmp(made, expected) == 0 || entry->odd_call)
                continue;
            is_found = true;
            entry->leader = parts->group;
            entry->odd_call = call + 1;
            entry->made = made;
            entry->expected = expected;
        }
    }
}

static void note_behind(struct roster_entry *entry, const struct part *leader, int64_t calls)
{
    if (entry->leader || calls >= leader->calls)
        return;
    entry->leader = leader->group;
    entry->calls = calls;
}

static bool is_in_group(const struct roster_entry *entry, const char *id)
{
    const cJSON *group;
    cJSON_ArrayForEach(group, cJSON_GetObjectItem(entry->rank, "groups"))
    {
        if (strcmp(board_text(group, "id"), id) == 0)
            return true;
    }
    return false;
}

static void judge_group(struct roster *roster, const struct part *parts, size_t count)
{
    find_odd_call(parts, count);
    for (size_t i = 1; i < count; i++)
        note_behind(parts[i].entry, parts, parts[i].calls);
    /* A rank that has made no call there is known to belong only if all do. */
    if (board_number(parts->group, "size", -1) != roster->world_size)
        return;
    for (size_t i = 0; i < roster->entries.count; i++) {
        struct roster_entry *entry = &roster->entries.items[i];
        if (cJSON_HasObjectItem(entry->rank, "groups") && entry->number < roster->world_size &&
            entry->standing < IS_SILENT && !is_in_group(entry, parts->id))
            note_behind(entry, parts, 0);
    }
}

static int by_group(const void *left, const void *right)
{
    const struct part *a = left, *b = right;
    const int order = strcmp(a->id, b->id);
    return order                  ? order
           : a->calls != b->calls ? RTL_ORDER(b->calls, a->calls)
                                  : RTL_ORDER(a->entry, b->entry);
}

static void judge_groups(struct roster *roster)
{
    RTL_ARRAY(struct part) parts = {0};
    const cJSON *group;
    for (size_t i = 0; i < roster->entries.count; i++) {
        struct roster_entry *entry = &roster->entries.items[i];
        cJSON_ArrayForEach(group, cJSON_GetObjectItem(entry->rank, "groups"))
        {
            if (entry->standing >= IS_SILENT ||
                !RTL_PUSH(&parts, (struct part){entry, group, board_text(group, "id"),
                                                board_number(group, "calls", 0)}))
                break;
        }
    }
    RTL_SORT(&parts, by_group);
    for (size_t first = 0, end = 0; first < parts.count; first = end) {
        while (end < parts.count && strcmp(parts.items[end].id, parts.items[first].id) == 0)
            end++;
        judge_group(roster, parts.items + first, end - first);
    }
    free(parts.items);
}

struct roster roster_of(const cJSON *members)
{
    struct roster roster = {0};
    list_entries(&roster, members);
    judge_groups(&roster);
    return roster;
}
