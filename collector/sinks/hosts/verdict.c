/* Joins what a job's collectors have said, and names the ranks that the others wait for. */
#include "collector/sinks/hosts/verdict.h"

#include "model/cell.h"
#include "options/options.h"
#include "text/escape.h"

#include <inttypes.h>

enum { MOST_NAMED = 16, MOST_RANKS = 1 << 20 };

/* Of several entries for one rank, the first of these counts. */
enum standing { WAITS, WORKS, HAS_NO_WORK, IS_SILENT, HAS_ENDED };

struct entry {
    const cJSON *member, *rank;
    int64_t number; /* above all ranks for a process that has none */
    enum standing standing;
    /* The first of its groups in which it is behind or has made another call than the rest. */
    const cJSON *leader;
    int64_t calls, odd_call; /* the latter from 1, or 0 */
    const char *made, *expected;
};

/* One rank's part in one communicator. */
struct part {
    struct entry *entry;
    const cJSON *group;
    const char *id;
    int64_t calls;
};

struct joining {
    FILE *file;
    bool names_hosts;
    int64_t world_size;
    RTL_ARRAY(struct entry) entries;
};

static bool is_silent(const cJSON *member)
{
    return cJSON_HasObjectItem(member, "silent_us");
}

static enum standing standing_of(const cJSON *member, const cJSON *rank)
{
    return board_flag(member, "ended") || *board_text(rank, "ended") ? HAS_ENDED
           : is_silent(member)                                       ? IS_SILENT
           : *board_text(rank, "waits_in")                           ? WAITS
           : board_flag(rank, "uses_gpu")                            ? WORKS
                                                                     : HAS_NO_WORK;
}

static int by_rank(const void *left, const void *right)
{
    const struct entry *a = left, *b = right;
    return a->number != b->number ? RTL_ORDER(a->number, b->number)
                                  : RTL_ORDER(a->standing, b->standing);
}

static void list_entries(struct joining *joining, const cJSON *members)
{
    const cJSON *member, *rank;
    size_t kept = 0;
    cJSON_ArrayForEach(member, members)
    {
        const int64_t size = board_number(member, "world_size", 0);
        joining->world_size = RTL_MAX(joining->world_size, RTL_MIN(size, MOST_RANKS));
        cJSON_ArrayForEach(rank, cJSON_GetObjectItem(member, "ranks"))
        {
            struct entry entry = {member, rank, board_number(rank, "rank", -1),
                                  .standing = standing_of(member, rank)};
            if (entry.number < 0 && entry.standing > WORKS)
                continue;
            entry.number =
                entry.number < 0 ? INT32_MAX + (int64_t)joining->entries.count : entry.number;
            if (!RTL_PUSH(&joining->entries, entry))
                break;
        }
    }
    RTL_SORT(&joining->entries, by_rank);
    for (size_t i = 0; i < joining->entries.count; i++)
        if (!kept || joining->entries.items[i].number != joining->entries.items[kept - 1].number)
            joining->entries.items[kept++] = joining->entries.items[i];
    joining->entries.count = kept;
}

/* The text of a call, counted from 0; NULL if it is not among the latest. */
static const char *call_in(const cJSON *group, int64_t call)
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
        const char *text = call_in(part->group, call);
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
    for (int64_t call = RTL_MAX(end - MOST_NAMED, 0); call < end && !is_found; call++) {
        const char *expected = commonest_call(parts, count, call);
        for (const struct part *part = parts; part < parts + count; part++) {
            const char *made = call_in(part->group, call);
            struct entry *entry = part->entry;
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

static void note_behind(struct entry *entry, const struct part *leader, int64_t calls)
{
    if (entry->leader || calls >= leader->calls)
        return;
    entry->leader = leader->group;
    entry->calls = calls;
}

static bool is_in_group(const struct entry *entry, const char *id)
{
    const cJSON *group;
    cJSON_ArrayForEach(group, cJSON_GetObjectItem(entry->rank, "groups"))
    {
        if (strcmp(board_text(group, "id"), id) == 0)
            return true;
    }
    return false;
}

static void judge_group(struct joining *joining, const struct part *parts, size_t count)
{
    find_odd_call(parts, count);
    for (size_t i = 1; i < count; i++)
        note_behind(parts[i].entry, parts, parts[i].calls);
    /* A rank that has made no call there is known to belong only if all do. */
    if (board_number(parts->group, "size", -1) != joining->world_size)
        return;
    for (size_t i = 0; i < joining->entries.count; i++) {
        struct entry *entry = &joining->entries.items[i];
        if (cJSON_HasObjectItem(entry->rank, "groups") && entry->number < joining->world_size &&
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

static void judge_groups(struct joining *joining)
{
    RTL_ARRAY(struct part) parts = {0};
    const cJSON *group;
    for (size_t i = 0; i < joining->entries.count; i++) {
        struct entry *entry = &joining->entries.items[i];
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
        judge_group(joining, parts.items + first, end - first);
    }
    free(parts.items);
}

static int by_number(const void *left, const void *right)
{
    return RTL_ORDER(*(const int64_t *)left, *(const int64_t *)right);
}

/* And empties the list. */
static void print_numbers(FILE *file, struct rtl_numbers *numbers)
{
    const int64_t *items = numbers->items;
    RTL_SORT(numbers, by_number);
    fputs(!numbers->count                         ? "no rank"
          : items[0] == items[numbers->count - 1] ? "rank "
                                                  : "ranks ",
          file);
    for (size_t first = 0, end = 1, runs = 0; first < numbers->count; first = end++) {
        while (end < numbers->count && items[end] <= items[end - 1] + 1)
            end++;
        if (runs++ == MOST_NAMED) {
            fputs(" and more", file);
            break;
        }
        fprintf(file, "%s%" PRId64, first ? ", " : "", items[first]);
        if (items[end - 1] > items[first])
            fprintf(file, "-%" PRId64, items[end - 1]);
    }
    free(numbers->items);
    *numbers = (struct rtl_numbers){0};
}

void verdict_print_ranks(FILE *file, const cJSON *member)
{
    struct rtl_numbers numbers = {0};
    const cJSON *rank;
    cJSON_ArrayForEach(rank, cJSON_GetObjectItem(member, "ranks"))
    {
        const int64_t number = board_number(rank, "rank", -1);
        if (number >= 0 && !RTL_PUSH(&numbers, number))
            break;
    }
    print_numbers(file, &numbers);
}

static void print_stacks(FILE *file, const cJSON *rank)
{
    const cJSON *stack;
    cJSON_ArrayForEach(stack, cJSON_GetObjectItem(rank, "stacks"))
    {
        char *frames = strdup(board_text(stack, "frames")), *rest = frames;
        fprintf(file, "    stack of thread %" PRId64 ":\n", board_number(stack, "tid", 0));
        for (const char *frame; (frame = strsep(&rest, "\n")) && *frame;) {
            fputs("      ", file);
            rtl_print_line(file, frame);
        }
        free(frames);
    }
}

static void print_calls(FILE *file, const struct entry *entry)
{
    fprintf(file, "    in a group of %" PRId64 " ranks, ", board_number(entry->leader, "size", 0));
    if (entry->odd_call) {
        fprintf(file, "its call %" PRId64 " was ", entry->odd_call);
        rtl_print_text(file, entry->made);
        fputs(", and the others' ", file);
        rtl_print_line(file, entry->expected);
        return;
    }
    const char *next = call_in(entry->leader, entry->calls);
    fprintf(file, "it has made %" PRId64 " call%s, and others %" PRId64 "%s", entry->calls,
            entry->calls == 1 ? "" : "s", board_number(entry->leader, "calls", 0),
            next ? "; its next would be " : "");
    rtl_print_line(file, next ? next : "");
}

static void print_entry(const struct joining *joining, const struct entry *entry)
{
    FILE *file = joining->file;
    const char *ending = board_text(entry->rank, "ended");
    fputs("  ", file);
    if (entry->number < INT32_MAX)
        fprintf(file, "rank %" PRId64 "%s", entry->number,
                entry->standing == HAS_ENDED ? "" : ", ");
    if (entry->standing != HAS_ENDED)
        fprintf(file, "process %" PRId64, board_number(entry->rank, "pid", 0));
    fputs(joining->names_hosts ? " on " : "", file);
    rtl_print_text(file, joining->names_hosts ? board_text(entry->member, "host") : "");
    if (entry->standing == HAS_ENDED) {
        fputc(' ', file);
        rtl_print_line(file, *ending ? ending : "has exited");
        return;
    }
    fputs(entry->odd_call ? " has made another call in its place: " : " has not reached it: ",
          file);
    rtl_print_line(file, board_text(entry->rank, "doing"));
    if (entry->leader)
        print_calls(file, entry);
    print_stacks(file, entry->rank);
}

/* How surely it holds the others up. One that waits itself may be only another's victim. */
static int blame_of(const struct entry *entry)
{
    return entry->odd_call || entry->standing >= IS_SILENT ? 3
           : entry->leader                                 ? 2 + (entry->standing != WAITS)
                                                           : entry->standing != WAITS;
}

static void print_absent(const struct joining *joining)
{
    struct rtl_numbers others[2] = {0}; /* not named, and whether they are to blame */
    int most = 1, named = 0;
    for (size_t i = 0; i < joining->entries.count; i++)
        most = RTL_MAX(most, blame_of(&joining->entries.items[i]));
    for (size_t i = 0; i < joining->entries.count; i++) {
        const struct entry *entry = &joining->entries.items[i];
        /* One whose calls are not known cannot be cleared. */
        const bool is_blamed = blame_of(entry) == most ||
                               (blame_of(entry) && !cJSON_HasObjectItem(entry->rank, "groups"));
        if (entry->standing == IS_SILENT || (!is_blamed && entry->standing == WAITS))
            continue;
        if (is_blamed && named++ < MOST_NAMED)
            print_entry(joining, entry);
        else if (entry->number < INT32_MAX && !RTL_PUSH(&others[is_blamed], entry->number))
            break;
    }
    for (int are_blamed = 2; are_blamed--;) {
        if (!others[are_blamed].count)
            continue;
        fputs(are_blamed ? "  also absent: " : "  in no collective, and not known to be behind: ",
              joining->file);
        print_numbers(joining->file, &others[are_blamed]);
        fputc('\n', joining->file);
    }
}

static void print_unseen(const struct joining *joining)
{
    struct rtl_numbers unseen = {0};
    size_t next = 0;
    for (int64_t rank = 0; rank < joining->world_size; rank++) {
        if (next < joining->entries.count && joining->entries.items[next].number == rank)
            next++;
        else if (!RTL_PUSH(&unseen, rank))
            break;
    }
    if (!unseen.count)
        return;
    fputs("  not seen: ", joining->file);
    print_numbers(joining->file, &unseen);
    fputs(joining->names_hosts
              ? " (on a host that gave no word, not traced, or yet to use a GPU)\n"
              : " (ended, on another host, or yet to use a GPU; --shared-dir joins the hosts)\n",
          joining->file);
}

/* One whose ranks have all come up again elsewhere is no longer the job's. */
static bool is_missed(const struct joining *joining, const cJSON *member)
{
    for (size_t i = 0; i < joining->entries.count; i++)
        if (joining->entries.items[i].member == member)
            return true;
    return !cJSON_GetArraySize(cJSON_GetObjectItem(member, "ranks")) || !joining->world_size;
}

static void print_dead_hosts(const struct joining *joining, const cJSON *members)
{
    const cJSON *member;
    rtl_cell_buffer age;
    int dead = 0;
    cJSON_ArrayForEach(member, members)
    {
        if (!is_silent(member) || !is_missed(joining, member) || dead++ >= MOST_NAMED)
            continue;
        fputs("Host ", joining->file);
        rtl_print_text(joining->file, board_text(member, "host"));
        fputs(", with ", joining->file);
        verdict_print_ranks(joining->file, member);
        fprintf(joining->file,
                ", is dead or cut off: it does not answer, and was last heard %s ago\n",
                rtl_format_duration((double)board_number(member, "silent_us", 0) * 1000, age));
    }
    if (dead > MOST_NAMED)
        fprintf(joining->file, "%d more hosts do not answer\n", dead - MOST_NAMED);
}

void verdict_print(FILE *file, const cJSON *members, bool names_hosts)
{
    struct joining joining = {file, .names_hosts = names_hosts};
    const struct entry *example = NULL;
    size_t waiting = 0;
    list_entries(&joining, members);
    judge_groups(&joining);
    print_dead_hosts(&joining, members);
    for (size_t i = 0; i < joining.entries.count; i++) {
        const struct entry *entry = &joining.entries.items[i];
        waiting += entry->standing == WAITS;
        if (entry->standing == WAITS && (!example || example->leader))
            example = entry;
    }
    if (example) {
        char name[201];
        snprintf(name, sizeof name, "%s", board_text(example->rank, "waits_in"));
        fprintf(file, "%zu rank%s in a collective, ", waiting, waiting == 1 ? " waits" : "s wait");
        rtl_print_line(file, name);
        print_absent(&joining);
        print_unseen(&joining);
    }
    free(joining.entries.items);
}
