/* Finding and reading the traces of a job of many. */
#include "inputs/ranks.h"

#include "base/parallel.h"
#include "model/selection.h"
#include "text/number.h"
#include "text/pattern.h"

#include <glob.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>

#define AT(field) .offset = offsetof(struct rtl_rank_options, field)

const struct rtl_option rtl_rank_option_rows[] = {
    {.name = "trace-dir",
     .type = RTL_OPTION_TEXT,
     AT(folder),
     .value = "FOLDER",
     .help = "the ranks' traces, in place of operands"},
    {.name = "trace-pattern",
     .type = RTL_OPTION_TEXT,
     AT(pattern),
     .value = "PATH",
     .help = "or their path, with one * for the rank"},
    {.name = "trace-glob",
     .type = RTL_OPTION_TEXT,
     AT(glob),
     .value = "GLOB",
     .help = "or any paths that match; ** is any folders"},
    {.name = "rank-regex",
     .type = RTL_OPTION_TEXT,
     AT(rank_regex),
     .value = "REGEX",
     .help = "finds the rank in a path, as its group 'rank' or its first (default: the trace's own "
             "word, else 'rank' and digits)"},
    {.name = "max-workers",
     .type = RTL_OPTION_COUNT,
     AT(most_workers),
     .least = 1,
     .help = "traces to read at once (default: one for each core)"},
    {.name = "use-multiprocessing",
     .type = RTL_OPTION_FLAG,
     AT(parallel),
     .help = "not needed, since rtl reads on all cores anyway"},
    {0},
};

static bool add_matches(struct rtl_rank_traces *ranks, const char *pattern,
                        int (*wanted)(const char *path, const void *context), const void *context,
                        struct rtl_error *err)
{
    glob_t found = {0};
    bool ok = glob(pattern, GLOB_BRACE, NULL, &found) != GLOB_NOSPACE || rtl_fail_memory(err);
    for (size_t i = 0; ok && i < found.gl_pathc; i++)
        ok = (wanted && !wanted(found.gl_pathv[i], context)) ||
             rtl_run_list_add(&ranks->list, found.gl_pathv[i], err);
    globfree(&found);
    return ok;
}

/* glob() knows no "**", so it is tried as no folder, one, two and so on. */
static bool add_glob(struct rtl_rank_traces *ranks, const char *pattern, struct rtl_error *err)
{
    static const char folders[] = "*/*/*/*/*/*/*/*/";
    const char *any = strstr(pattern, "**/");
    bool ok = any || add_matches(ranks, pattern, NULL, NULL, err);
    for (int size = 0; any && ok && size < (int)sizeof folders; size += 2) {
        const char *each = rtl_arena_format(&ranks->list.arena, "%.*s%.*s%s", (int)(any - pattern),
                                            pattern, size, folders, any + strlen("**/"));
        ok = each ? add_matches(ranks, each, NULL, NULL, err) : rtl_fail_memory(err);
    }
    return ok;
}

/* What stands for the pattern's star in a path, if it is a number. */
static int64_t rank_at_star(const char *path, const char *pattern)
{
    size_t before = strcspn(pattern, "*"), after = strlen(pattern + before + 1);
    size_t digits = strlen(path) > before + after ? strlen(path) - before - after : 0;
    int64_t rank;
    return digits && strspn(path + before, "0123456789") >= digits &&
                   rtl_parse_scaled((struct rtl_span){path + before, digits}, 0, &rank)
               ? rank
               : RTL_UNKNOWN;
}

static int has_rank_at_star(const char *path, const void *pattern)
{
    return rank_at_star(path, pattern) != RTL_UNKNOWN;
}

static bool add_pattern(struct rtl_rank_traces *ranks, const char *pattern, struct rtl_error *err)
{
    char *escaped = rtl_arena_alloc(&ranks->list.arena, 2 * strlen(pattern) + 1), *to = escaped;
    if (!escaped)
        return rtl_fail_memory(err);
    for (const char *from = pattern; *from; *to++ = *from++)
        if (strchr("?[]{}\\", *from))
            *to++ = '\\';
    *to = '\0';
    return add_matches(ranks, escaped, has_rank_at_star, pattern, err);
}

/* The last match counts, since a folder may have "rank" in its name too. */
static int64_t rank_by_regex(struct rtl_pattern *regex, const char *path)
{
    return rtl_first_integer(rtl_pattern_last_group(regex, path, "rank"), RTL_UNKNOWN);
}

static bool hint_ranks(struct rtl_rank_traces *ranks, const struct rtl_rank_options *options,
                       const char *pattern, bool compat, struct rtl_error *err)
{
    struct rtl_pattern *regex;
    if (!rtl_pattern_compile(options->rank_regex ? options->rank_regex
                                                 : "rank[-[_/]?([0-9]+)|(?<![^/])[0-9]+[./]",
                             &regex, err))
        return rtl_error_prefix(err, "--rank-regex");
    bool ok = true;
    for (size_t i = 0; ok && i < ranks->list.runs.count; i++) {
        const char *path = ranks->list.runs.items[i].paths[0];
        const struct rtl_rank_hint hint = {pattern ? rank_at_star(path, pattern)
                                                   : rank_by_regex(regex, path),
                                           pattern || options->rank_regex || compat};
        ok = (hint.number != RTL_UNKNOWN || !options->rank_regex ||
              rtl_fail(err, "--rank-regex finds no rank in %s", path)) &&
             ((RTL_PUSH(&ranks->hints, hint) && RTL_PUSH(&ranks->paths, path)) ||
              rtl_fail_memory(err));
    }
    rtl_pattern_destroy(regex);
    return ok;
}

/* TraceLens looks only for the ranks below the world size. */
static void drop_ranks_beyond(struct rtl_rank_traces *ranks, int64_t world_size)
{
    size_t kept = 0;
    for (size_t i = 0; i < ranks->hints.count; i++) {
        if (world_size != RTL_UNKNOWN && ranks->hints.items[i].is_binding &&
            ranks->hints.items[i].number >= world_size) {
            rtl_world_note(&ranks->world, "%s is left out: the world size is %" PRId64,
                           ranks->paths.items[i], world_size);
            continue;
        }
        ranks->list.runs.items[kept] = ranks->list.runs.items[i];
        ranks->paths.items[kept] = ranks->paths.items[i];
        ranks->hints.items[kept++] = ranks->hints.items[i];
    }
    ranks->list.runs.count = ranks->paths.count = ranks->hints.count = kept;
}

bool rtl_find_ranks(struct rtl_rank_traces *ranks, const struct rtl_texts *paths,
                    const struct rtl_rank_options *options, int64_t world_size, bool compat,
                    struct rtl_error *err)
{
    const char *pattern = options->pattern, *star = pattern ? strchr(pattern, '*') : NULL;
    if (!!paths->count + !!options->folder + !!options->pattern + !!options->glob != 1)
        return rtl_fail_usage(err, "name the traces one way: as operands, or with --trace-dir, "
                                   "--trace-pattern or --trace-glob");
    if (pattern && (!star || strchr(star + 1, '*')))
        return rtl_fail_usage(err, "--trace-pattern needs exactly one *, for the rank");
    if (options->folder)
        pattern = rtl_arena_format(&ranks->list.arena, "%s/rank*_trace.json", options->folder);
    bool ok = (!pattern || add_pattern(ranks, pattern, err)) &&
              (!options->glob || add_glob(ranks, options->glob, err));
    if (ok && options->folder && !ranks->list.runs.count) {
        pattern = NULL;
        ok = rtl_run_list_add(&ranks->list, options->folder, err);
    }
    for (size_t i = 0; ok && i < paths->count; i++)
        ok = rtl_run_list_add(&ranks->list, paths->items[i], err);
    if (ok && !hint_ranks(ranks, options, pattern, compat, err))
        return rtl_blame_usage(err);
    drop_ranks_beyond(ranks, world_size);
    return ok && (ranks->list.runs.count || rtl_fail(err, "no file matches %s",
                                                     options->glob ? options->glob
                                                     : pattern     ? pattern
                                                                   : "a rank"));
}

struct reading {
    struct rtl_rank_traces *ranks;
    const struct rtl_selection_options *selection;
    char **failures;  /* by source */
    int64_t *origins; /* by source: the date of its first event, until that is made how much later
                         it is than the job's */
    pthread_mutex_t lock;
};

static void find_origin(void *context, size_t index)
{
    struct reading *reading = context;
    struct rtl_trace *trace = NULL;
    struct rtl_error told_later;
    reading->origins[index] = INT64_MAX;
    if (rtl_run_read(&reading->ranks->list.runs.items[index], 0, &trace, &told_later) &&
        rtl_trace_load(trace, &told_later))
        reading->origins[index] = rtl_add_capped(rtl_selection_origin(trace),
                                                 RTL_MAX(rtl_trace_rank_info(trace).epoch_ns, 0));
    rtl_trace_destroy(trace);
}

/* --start and --end count from the whole job's first event, as they do when a folder is one trace.
 */
static bool find_origins(struct reading *reading, size_t workers)
{
    const size_t count = reading->ranks->list.runs.count;
    int64_t first_ns = INT64_MAX;
    if (count < 2 || !reading->selection ||
        (reading->selection->start_ns == RTL_UNKNOWN && reading->selection->end_ns == RTL_UNKNOWN))
        return true;
    if (!(reading->origins = calloc(count, sizeof *reading->origins)))
        return false;
    rtl_parallel_for(count, workers, find_origin, reading);
    for (size_t i = 0; i < count; i++)
        first_ns = RTL_MIN(first_ns, reading->origins[i]);
    for (size_t i = 0; i < count; i++)
        reading->origins[i] =
            RTL_MIN(rtl_add_capped(reading->origins[i], -first_ns), RTL_TIME_LIMIT);
    return true;
}

static bool select_in_source(const struct reading *reading, size_t index, struct rtl_trace *trace,
                             struct rtl_error *err)
{
    struct rtl_selection_options selection = *reading->selection;
    const int64_t later_ns = reading->origins ? reading->origins[index] : 0;
    selection.start_ns -= selection.start_ns == RTL_UNKNOWN ? 0 : later_ns;
    selection.end_ns -= selection.end_ns == RTL_UNKNOWN ? 0 : later_ns;
    return rtl_selection_apply(trace, &selection, err);
}

static void read_source(void *context, size_t index)
{
    struct reading *reading = context;
    struct rtl_rank_traces *ranks = reading->ranks;
    struct rtl_trace *trace = NULL;
    struct rtl_world part = {0};
    struct rtl_error err;
    bool selects = reading->selection && rtl_selection_is_given(reading->selection);
    bool ok =
        rtl_run_read(&ranks->list.runs.items[index],
                     selects ? 0 : RTL_UNWANTED_FRAMES | RTL_UNWANTED_ALLOCATIONS, &trace, &err) &&
        (!selects || select_in_source(reading, index, trace, &err)) &&
        rtl_world_add_trace(&part, trace, false, &err);
    int64_t untimed = 0;
    for (size_t i = 0; ok && i < trace->losses.count; i++)
        if (strcmp(rtl_trace_text(trace, trace->losses.items[i].kind), "kernel") == 0)
            untimed = rtl_add_capped(untimed, trace->losses.items[i].count);
    reading->failures[index] = ok ? NULL : strdup(err.message);
    pthread_mutex_lock(&reading->lock);
    if (ok) {
        ranks->has_shared_traces |= part.ranks.count > 1;
        rtl_world_absorb(&ranks->world, &part, index);
        ranks->all_are_chrome_json &= strcmp(trace->format, "chrome-json") == 0;
        ranks->untimed = rtl_add_capped(ranks->untimed, untimed);
    }
    ranks->world.out_of_memory |= !ok && !reading->failures[index];
    pthread_mutex_unlock(&reading->lock);
    rtl_world_free(&part);
    rtl_trace_destroy(trace);
}

bool rtl_read_ranks(struct rtl_rank_traces *ranks, const struct rtl_rank_options *options,
                    const struct rtl_selection_options *selection, struct rtl_error *err)
{
    size_t count = ranks->list.runs.count;
    const size_t workers = options->most_workers == RTL_UNKNOWN ? rtl_processor_count()
                                                                : (size_t)options->most_workers;
    struct reading reading = {ranks, selection, calloc(count, sizeof(char *)), NULL,
                              PTHREAD_MUTEX_INITIALIZER};
    if (!reading.failures || !find_origins(&reading, workers)) {
        free((void *)reading.failures);
        return rtl_fail_memory(err);
    }
    ranks->all_are_chrome_json = true;
    rtl_parallel_for(count, workers, read_source, &reading);
    free(reading.origins);
    bool ok = ranks->world.ranks.count ||
              rtl_fail(err, "%s", reading.failures[0] ? reading.failures[0] : "out of memory");
    for (size_t i = 0; i < ranks->list.problems.count; i++)
        rtl_world_note(&ranks->world, "left out: %s", ranks->list.problems.items[i]);
    for (size_t i = 0; i < count; i++) {
        if (reading.failures[i])
            rtl_world_note(&ranks->world, "left out: %s", reading.failures[i]);
        free(reading.failures[i]);
    }
    free((void *)reading.failures);
    if (ranks->untimed)
        rtl_world_note(
            &ranks->world,
            "the traces have %" PRId64
            " kernels that were not timed, among which may be collectives; see rtl summary",
            ranks->untimed);
    rtl_world_number_ranks(&ranks->world, ranks->hints.items);
    return ok && (!ranks->world.out_of_memory || rtl_fail_memory(err));
}

void rtl_rank_traces_free(struct rtl_rank_traces *ranks)
{
    rtl_run_list_free(&ranks->list);
    rtl_world_free(&ranks->world);
    free(ranks->hints.items);
    free(ranks->paths.items);
}
