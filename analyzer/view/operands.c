/* Opens the traces that a user names, and tells the ranks of one job from two runs. */
#include "view/internal.h"

#include "base/parallel.h"
#include "model/rank.h"
#include "read/read.h"
#include "read/reader.h"

enum { BYTES_AN_EVENT = 100 };

extern const struct rtl_reader rtl_rpd_reader;

/* A folder is read as one trace, unless it holds databases too large to be joined in memory. */
static bool is_read_by_file(const struct rtl_rank_traces *found, int64_t most_events)
{
    int64_t bytes = 0;
    for (size_t i = 0; i < found->list.runs.count; i++) {
        struct stat status;
        if (found->list.runs.items[i].reader != &rtl_rpd_reader ||
            stat(found->paths.items[i], &status) != 0)
            return false;
        bytes = rtl_add_capped(bytes, status.st_size);
    }
    return found->list.runs.count > 1 && bytes / BYTES_AN_EVENT > most_events;
}

struct opening {
    struct view_part part;
    size_t operand;
    struct rtl_error err;
};

struct openings {
    struct opening *items;
    size_t count, capacity;
};

static bool list_parts(struct rtl_view *view, size_t operand, struct openings *openings,
                       struct rtl_error *err)
{
    const char *path = view->request->common.paths.items[operand];
    struct rtl_rank_traces found = {0};
    bool ok = rtl_find_ranks(&found, &(struct rtl_texts){&path, 1, 1},
                             &(struct rtl_rank_options){0}, RTL_UNKNOWN, false, err);
    const bool by_file = ok && is_read_by_file(&found, view->request->most_events);
    for (size_t i = 0; ok && i < (by_file ? found.paths.count : 1); i++) {
        /* A bare number, as in runs/2/trace.db, is as likely a run's. */
        const bool names_rank =
            (by_file || found.paths.count == 1) && strcasestr(found.paths.items[i], "rank");
        struct view_part part = {
            rtl_arena_format(&view->arena, "%s", by_file ? found.paths.items[i] : path),
            rtl_arena_format(&view->arena, "%s", found.paths.items[i]),
            .rank = names_rank ? found.hints.items[i].number : RTL_UNKNOWN};
        (void)stat(found.paths.items[i], &part.status); /* reading it tells what is wrong */
        ok = (part.path && part.file &&
              RTL_PUSH(openings, (struct opening){part, .operand = operand})) ||
             rtl_fail_memory(err);
    }
    rtl_rank_traces_free(&found);
    return ok;
}

/* A trace's own word counts before its file's name. A folder of several ranks is none of them. */
static void open_part(void *context, size_t index)
{
    struct opening *opening = &((struct openings *)context)->items[index];
    struct view_part *part = &opening->part;
    if (!rtl_trace_read(part->path, &part->trace, &opening->err))
        return;
    const int64_t told = rtl_trace_rank_info(part->trace).rank;
    part->rank = told != RTL_UNKNOWN ? told : part->rank;
    if (part->trace->next_part || part->rank > RTL_MOST_RANKS)
        part->rank = RTL_UNKNOWN;
}

static bool are_different_ranks(const struct openings *openings)
{
    for (size_t i = 0; i < openings->count; i++)
        for (size_t other = 0; other <= i; other++)
            if (openings->items[i].part.rank == RTL_UNKNOWN ||
                (other < i && openings->items[other].part.rank == openings->items[i].part.rank))
                return false;
    return true;
}

static const char *name_of(struct rtl_arena *arena, const char *path)
{
    size_t end = strlen(path), start;
    while (end > 1 && path[end - 1] == '/')
        end--;
    for (start = end; start && path[start - 1] != '/';)
        start--;
    return rtl_arena_format(arena, "%.*s", (int)(end - start), path + start);
}

static bool name_runs(struct rtl_view *view)
{
    const struct rtl_texts *paths = &view->request->common.paths;
    const char *first = name_of(&view->arena, paths->items[0]),
               *last = name_of(&view->arena, paths->items[paths->count - 1]);
    if (!first || !last)
        return false;
    const bool are_alike = view->run_count > 1 && strcmp(first, last) == 0;
    view->runs[0].name = are_alike ? paths->items[0] : first;
    view->runs[1].name = are_alike ? paths->items[1] : last;
    if (view->run_count == 1 && paths->count > 1)
        view->runs[0].name = rtl_arena_format(&view->arena, "%s to %s", first, last);
    view->title = view->run_count == 1 ? view->runs[0].name
                                       : rtl_arena_format(&view->arena, "%s against %s",
                                                          view->runs[1].name, view->runs[0].name);
    return view->title != NULL;
}

static bool choose_runs(struct rtl_view *view, const struct openings *openings,
                        struct rtl_book *messages, struct rtl_error *err)
{
    const struct rtl_view_request *request = view->request;
    const size_t operands = request->common.paths.count;
    const bool is_job = operands == 1 || request->joins ||
                        (!request->common.against.count && are_different_ranks(openings));
    if (!is_job && operands > 2)
        return rtl_fail_usage(err,
                              "these %zu traces do not say that they are different ranks; give two "
                              "to compare them, or --join if they are the processes of one job",
                              operands);
    view->run_count = is_job ? 1 : 2;
    if (!is_job && !request->common.against.count)
        rtl_book_remark(messages, "comparing two runs; --join shows them as one job");
    else if (operands > 1 && is_job && !request->joins)
        rtl_book_remark(messages, "showing %zu ranks as one job; --against compares two traces",
                        openings->count);
    return name_runs(view) || rtl_fail_memory(err);
}

bool view_open_operands(struct rtl_view *view, struct rtl_book *messages, struct rtl_error *err)
{
    struct openings openings = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < view->request->common.paths.count; i++)
        ok = list_parts(view, i, &openings, err);
    if (ok)
        rtl_parallel_for(openings.count, rtl_processor_count(), open_part, &openings);
    for (size_t i = 0; ok && i < openings.count; i++)
        if (!(ok = openings.items[i].part.trace != NULL))
            *err = openings.items[i].err;
    ok = ok && choose_runs(view, &openings, messages, err);
    for (size_t i = 0; i < openings.count; i++) {
        struct view_run *run = &view->runs[view->run_count > 1 ? openings.items[i].operand : 0];
        ok = ok && (RTL_PUSH(&run->parts, openings.items[i].part) || rtl_fail_memory(err));
        if (!ok)
            rtl_trace_destroy(openings.items[i].part.trace);
    }
    free(openings.items);
    return ok;
}
