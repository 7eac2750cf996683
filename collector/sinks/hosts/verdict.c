/* In words, which ranks the others wait for, and which hosts are dead. */
#include "collector/sinks/hosts/verdict.h"

#include "collector/sinks/hosts/roll_call.h"
#include "collector/sinks/hosts/roster.h"
#include "model/cell.h"
#include "options/options.h"
#include "text/escape.h"

#include <inttypes.h>

enum { MOST_NAMED = 16 };

struct page {
    FILE *file;
    bool names_hosts;
    struct roster roster;
};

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

static void print_calls(FILE *file, const struct roster_entry *entry)
{
    fprintf(file, "    in a group of %" PRId64 " ranks, ", board_number(entry->leader, "size", 0));
    if (entry->odd_call) {
        fprintf(file, "its call %" PRId64 " was ", entry->odd_call);
        rtl_print_text(file, entry->made);
        fputs(", and the others' ", file);
        rtl_print_line(file, entry->expected);
        return;
    }
    const char *next = roster_call_in(entry->leader, entry->calls);
    fprintf(file, "it has made %" PRId64 " call%s, and others %" PRId64 "%s", entry->calls,
            entry->calls == 1 ? "" : "s", board_number(entry->leader, "calls", 0),
            next ? "; its next would be " : "");
    rtl_print_line(file, next ? next : "");
}

static void print_entry(const struct page *page, const struct roster_entry *entry)
{
    FILE *file = page->file;
    const char *ending = board_text(entry->rank, "ended");
    fputs("  ", file);
    if (entry->number < INT32_MAX)
        fprintf(file, "rank %" PRId64 "%s", entry->number,
                entry->standing == HAS_ENDED ? "" : ", ");
    if (entry->standing != HAS_ENDED)
        fprintf(file, "process %" PRId64, board_number(entry->rank, "pid", 0));
    fputs(page->names_hosts ? " on " : "", file);
    rtl_print_text(file, page->names_hosts ? board_text(entry->member, "host") : "");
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
static int blame_of(const struct roster_entry *entry)
{
    return entry->odd_call || entry->standing >= IS_SILENT ? 3
           : entry->leader                                 ? 2 + (entry->standing != WAITS)
                                                           : entry->standing != WAITS;
}

static void print_absent(const struct page *page)
{
    struct rtl_numbers others[2] = {0}; /* not named, and whether they are to blame */
    int most = 1, named = 0;
    for (size_t i = 0; i < page->roster.entries.count; i++)
        most = RTL_MAX(most, blame_of(&page->roster.entries.items[i]));
    for (size_t i = 0; i < page->roster.entries.count; i++) {
        const struct roster_entry *entry = &page->roster.entries.items[i];
        /* One whose calls are not known cannot be cleared. */
        const bool is_blamed = blame_of(entry) == most ||
                               (blame_of(entry) && !cJSON_HasObjectItem(entry->rank, "groups"));
        if (entry->standing == IS_SILENT || (!is_blamed && entry->standing == WAITS))
            continue;
        if (is_blamed && named++ < MOST_NAMED)
            print_entry(page, entry);
        else if (entry->number < INT32_MAX && !RTL_PUSH(&others[is_blamed], entry->number))
            break;
    }
    for (int are_blamed = 2; are_blamed--;) {
        if (!others[are_blamed].count)
            continue;
        fputs(are_blamed ? "  also absent: " : "  in no collective, and not known to be behind: ",
              page->file);
        print_numbers(page->file, &others[are_blamed]);
        fputc('\n', page->file);
    }
}

static void print_unseen(const struct page *page)
{
    struct rtl_numbers unseen = {0};
    size_t next = 0;
    for (int64_t rank = 0; rank < page->roster.world_size; rank++) {
        if (next < page->roster.entries.count && page->roster.entries.items[next].number == rank)
            next++;
        else if (!RTL_PUSH(&unseen, rank))
            break;
    }
    if (!unseen.count)
        return;
    fputs("  not seen: ", page->file);
    print_numbers(page->file, &unseen);
    fputs(page->names_hosts
              ? " (on a host that gave no word, not traced, or yet to use a GPU)\n"
              : " (ended, on another host, or yet to use a GPU; --shared-dir joins the hosts)\n",
          page->file);
}

/* One whose ranks have all come up again elsewhere is no longer the job's. */
static bool is_missed(const struct page *page, const cJSON *member)
{
    for (size_t i = 0; i < page->roster.entries.count; i++)
        if (page->roster.entries.items[i].member == member)
            return true;
    return !cJSON_GetArraySize(cJSON_GetObjectItem(member, "ranks")) || !page->roster.world_size;
}

static void print_dead_hosts(const struct page *page, const cJSON *members)
{
    const cJSON *member;
    rtl_cell_buffer age;
    int dead = 0;
    cJSON_ArrayForEach(member, members)
    {
        if (!roll_call_is_silent(member) || !is_missed(page, member) || dead++ >= MOST_NAMED)
            continue;
        fputs("Host ", page->file);
        rtl_print_text(page->file, board_text(member, "host"));
        fputs(", with ", page->file);
        verdict_print_ranks(page->file, member);
        fprintf(page->file, ", is dead or cut off: it does not answer, and was last heard %s ago\n",
                rtl_format_duration((double)board_number(member, "silent_us", 0) * 1000, age));
    }
    if (dead > MOST_NAMED)
        fprintf(page->file, "%d more hosts do not answer\n", dead - MOST_NAMED);
}

void verdict_print(FILE *file, const cJSON *members, bool names_hosts)
{
    struct page page = {file, names_hosts, roster_of(members)};
    const struct roster_entry *example = NULL;
    size_t waiting = 0;
    print_dead_hosts(&page, members);
    for (size_t i = 0; i < page.roster.entries.count; i++) {
        const struct roster_entry *entry = &page.roster.entries.items[i];
        waiting += entry->standing == WAITS;
        if (entry->standing == WAITS && (!example || example->leader))
            example = entry;
    }
    if (example) {
        char name[201];
        snprintf(name, sizeof name, "%s", board_text(example->rank, "waits_in"));
        fprintf(file, "%zu rank%s in a collective, ", waiting, waiting == 1 ? " waits" : "s wait");
        rtl_print_line(file, name);
        print_absent(&page);
        print_unseen(&page);
    }
    free(page.roster.entries.items);
}
