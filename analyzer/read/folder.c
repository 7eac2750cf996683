/* A run may be there in several formats at once. Only the files of the fullest are read, and these
 * are joined: a tool writes one file, or one set of CSV files, for each process. What lies
 * deeper than the nearest trace, such as pieces split off it, is not the run. */
#include "read/folder.h"

#include "model/join.h"
#include "model/rank.h"
#include "model/scan.h"
#include "model/timebase.h"
#include "read/file.h"
#include "read/runs.h"
#include "text/escape.h"
#include "text/number.h"

#include <fts.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { DEPTH_LIMIT = 4, FILE_LIMIT = 20000 };

struct entry {
    const char *path, *name; /* the name is the part below the folder */
    const struct rtl_reader *reader;
    size_t rank, run_size;
};

struct folder {
    const char *path;
    RTL_ARRAY(struct entry) entries;
    struct rtl_arena arena;
    struct rtl_error first_problem; /* with a file that could not even be looked at */
    size_t problem_count;
    int depth; /* of the entries; or the limit while there is none */
};

/* rocprofv3's --output-config looks like its results; the others are rtl's own, half written. */
static bool is_never_a_trace(const char *name)
{
    return name[0] == '.' || rtl_has_suffix(name, "config.json") ||
           rtl_has_suffix(name, ".partial");
}

/* "trace.json.gz" beside "trace.json" is the same trace. */
static bool has_unpacked_twin(const char *path)
{
    char twin[PATH_MAX];
    if (!rtl_has_suffix(path, ".gz") && !rtl_has_suffix(path, ".zst"))
        return false;
    snprintf(twin, sizeof twin, "%.*s", (int)(strrchr(path, '.') - path), path);
    return access(twin, F_OK) == 0;
}

/* rocprof-compute joins all its passes into one file, and keeps them beside it. */
static bool is_joined_elsewhere(const char *path)
{
    const int folder = (int)(basename(path) - path);
    char joined[PATH_MAX], system[PATH_MAX];
    snprintf(joined, sizeof joined, "%.*spmc_perf.csv", folder, path);
    snprintf(system, sizeof system, "%.*ssysinfo.csv", folder, path);
    return strcmp(path, joined) != 0 && access(joined, F_OK) == 0 && access(system, F_OK) == 0;
}

static bool look_at(struct folder *folder, const char *path, int depth, struct rtl_error *err)
{
    struct rtl_file file;
    struct rtl_error problem;
    const char *name = path + strlen(folder->path);
    name += strspn(name, "/");
    if (!rtl_file_open(&file, path, &problem) && folder->problem_count++ == 0)
        rtl_error_set(&folder->first_problem, "%s: %.800s", name, problem.message);
    struct entry entry = {.reader = file.reader, .rank = file.rank};
    rtl_file_close(&file);
    if (!entry.reader || entry.reader->is_guess)
        return true;
    if (depth < folder->depth)
        folder->entries.count = 0;
    folder->depth = depth;
    if (!(entry.path = rtl_arena_copy(&folder->arena, path, strlen(path))))
        return rtl_fail_memory(err);
    entry.name = entry.path + (name - path);
    entry.run_size = entry.reader->run_name_size ? entry.reader->run_name_size(path) : strlen(path);
    return RTL_PUSH(&folder->entries, entry) || rtl_fail_memory(err);
}

static bool list_files(struct folder *folder, struct rtl_error *err)
{
    char *roots[] = {(char *)folder->path, NULL};
    FTS *walk = fts_open(roots, FTS_LOGICAL | FTS_NOCHDIR, NULL);
    bool ok = walk || rtl_fail_errno(err, "cannot be listed");
    size_t count = 0;
    for (FTSENT *found; ok && (found = fts_read(walk));) {
        if (found->fts_info == FTS_DNR && found->fts_level == 0)
            ok = rtl_fail(err, "cannot be listed: %s", strerror(found->fts_errno));
        else if (found->fts_info == FTS_D && found->fts_level > 0 &&
                 (found->fts_level >= folder->depth || found->fts_name[0] == '.'))
            fts_set(walk, found, FTS_SKIP);
        else if (found->fts_info == FTS_F && ++count > FILE_LIMIT)
            ok = rtl_fail(err, "holds over %d files; give the folder of one run", FILE_LIMIT);
        else if (found->fts_info == FTS_F && found->fts_level <= folder->depth &&
                 !is_never_a_trace(found->fts_name) && !has_unpacked_twin(found->fts_path) &&
                 !is_joined_elsewhere(found->fts_path))
            ok = look_at(folder, found->fts_path, found->fts_level, err);
    }
    if (walk)
        fts_close(walk);
    return ok;
}

static int by_rank(const void *left, const void *right)
{
    const struct entry *a = left, *b = right;
    if (a->rank != b->rank)
        return RTL_ORDER(a->rank, b->rank);
    int order = memcmp(a->path, b->path, RTL_MIN(a->run_size, b->run_size));
    if (order || a->run_size != b->run_size)
        return order ? order : RTL_ORDER(a->run_size, b->run_size);
    return strcmp(a->path, b->path);
}

static bool same_run(const struct entry *a, const struct entry *b)
{
    return a->rank == b->rank && a->run_size == b->run_size &&
           memcmp(a->path, b->path, a->run_size) == 0;
}

/* Up to the first dot or underscore of the file's own name: "host/1234" of "host/1234_results.db".
 */
static struct rtl_span stem_of(const struct entry *entry)
{
    const char *slash = strrchr(entry->name, '/'), *name = slash ? slash + 1 : entry->name;
    return rtl_span_between(entry->name, name + strcspn(name, "._"));
}

static void warn_of_the_rest(const struct folder *folder, size_t used, struct rtl_trace *trace)
{
    const struct entry *entries = folder->entries.items, *example = NULL;
    size_t count = 0;
    for (size_t i = used; i < folder->entries.count; i++) {
        size_t twin = 0;
        while (twin < used && !rtl_span_equal(stem_of(&entries[twin]), stem_of(&entries[i])))
            twin++;
        if (twin == used && count++ == 0)
            example = &entries[i];
    }
    if (example)
        rtl_trace_warn(trace,
                       "only its %s files were read; %zu in other formats, such as %s, were not",
                       entries[0].reader->format, count, example->name);
    if (folder->problem_count) {
        rtl_trace_warn(trace, "%zu of its files could not be read, such as %s",
                       folder->problem_count, folder->first_problem.message);
        rtl_trace_set_property(trace, RTL_CUT_SHORT, "some of its files could not be read");
    }
}

static bool read_run(const struct entry *entries, size_t count, struct rtl_trace *trace,
                     struct rtl_error *err)
{
    if (!entries->reader->read_run)
        return rtl_file_read_path(entries->path, trace, err) ||
               rtl_error_prefix(err, "%s", entries->name);
    const char **paths = calloc(count, sizeof *paths);
    for (size_t i = 0; paths && i < count; i++)
        paths[i] = entries[i].path;
    bool ok =
        paths ? rtl_file_read_set(entries->reader, paths, count, trace, err) : rtl_fail_memory(err);
    free(paths);
    return ok;
}

/* What is kept from one trace to the next while they are joined. */
struct joined {
    const struct entry *first;
    struct rtl_timebase timebase;
    struct rtl_map jobs; /* the dates of rtl's own traces */
};

static int64_t shift_of(struct joined *joined, struct rtl_trace *trace,
                        const struct rtl_trace *part)
{
    const struct rtl_rank_info rank_info = rtl_trace_rank_info(part);
    return rtl_timebase_shift(&joined->timebase, &rank_info,
                              rtl_trace_string(trace, rtl_trace_property(part, "hostname")));
}

/* A job's dumps and copies lie beside it, and would count its work twice. Its pieces do not. */
static bool check_is_new(struct rtl_map *jobs, const struct rtl_trace *trace,
                         const struct rtl_trace *part, int64_t shift_ns, struct rtl_error *err)
{
    const int64_t job = rtl_trace_rank_info(part).epoch_ns;
    if (!rtl_trace_property(part, "boottime_ns"))
        return true;
    const bool was_seen =
        job == rtl_trace_rank_info(trace).epoch_ns || rtl_map_get(jobs, (uint64_t)job);
    struct rtl_map by_start = {0};
    bool ok = rtl_map_put(jobs, (uint64_t)job, 1), repeats = false;
    for (size_t i = 0; ok && was_seen && i < part->ops.count; i++)
        ok = rtl_map_put(&by_start, (uint64_t)part->ops.items[i].start_ns + (uint64_t)shift_ns,
                         i + 1);
    for (size_t i = 0; ok && was_seen && !repeats && i < trace->ops.count; i++) {
        const struct rtl_op *op = &trace->ops.items[i];
        const uint64_t place = rtl_map_get(&by_start, (uint64_t)op->start_ns);
        const struct rtl_op *twin = place ? &part->ops.items[place - 1] : NULL;
        repeats = twin && twin->end_ns - twin->start_ns == op->end_ns - op->start_ns &&
                  rtl_op_pid(part, twin) == rtl_op_pid(trace, op);
    }
    rtl_map_free(&by_start);
    return ok ? !repeats ||
                    rtl_fail(err,
                             "%s has GPU work that another of its traces has too; name one file",
                             basename(part->path))
              : rtl_fail_memory(err);
}

/* As the trace says, or else as its name does: "rank3.json", "rank-3/trace.json". */
static int64_t rank_of(const struct rtl_trace *trace, const struct entry *entry)
{
    int64_t rank = rtl_trace_rank_info(trace).rank;
    const bool is_told = rank != RTL_UNKNOWN;
    for (const char *at = entry->name; !is_told && (at = strcasestr(at, "rank"));) {
        at += strlen("rank");
        at += *at && strchr("-_[/", *at);
        if (rtl_is_digit(*at))
            rank = rtl_first_integer(rtl_span_of(at), RTL_UNKNOWN);
    }
    return rank <= RTL_MOST_RANKS ? rank : RTL_UNKNOWN;
}

static bool join_run(const struct entry *entries, size_t count, struct joined *joined,
                     struct rtl_trace *trace, struct rtl_error *err)
{
    struct rtl_trace *part = rtl_trace_create(entries->path);
    if (part)
        part->unwanted = trace->unwanted;
    bool ok = (part || rtl_fail_memory(err)) && read_run(entries, count, part, err) &&
              rtl_trace_load(part, err) && rtl_trace_load(trace, err);
    if (ok && !trace->next_part) {
        (void)shift_of(joined, trace, trace);
        rtl_trace_claim_rank(trace, rank_of(trace, joined->first));
    }
    const int64_t shift_ns = ok ? shift_of(joined, trace, part) : 0;
    ok = ok && check_is_new(&joined->jobs, trace, part, shift_ns, err) &&
         rtl_trace_join(trace, part, rank_of(part, entries), shift_ns, (struct rtl_drift){0}, err);
    rtl_trace_destroy(part);
    return ok;
}

/* How many entries from `first` on are one run, of the fullest format; 0 past the last. */
static size_t run_length(const struct folder *folder, size_t first)
{
    const struct entry *entries = folder->entries.items;
    size_t end = first;
    while (end < folder->entries.count && entries[first].rank == entries->rank &&
           same_run(&entries[first], &entries[end]))
        end++;
    return end - first;
}

static bool read_entries(const struct folder *folder, struct rtl_trace *trace,
                         struct rtl_error *err)
{
    const struct entry *entries = folder->entries.items;
    size_t used = 0, runs = 0;
    struct joined joined = {entries, .jobs = {0}};
    bool ok = true;
    for (size_t count; ok && (count = run_length(folder, used)); used += count)
        ok = runs++ ? join_run(&entries[used], count, &joined, trace, err)
                    : read_run(&entries[used], count, trace, err);
    rtl_map_free(&joined.jobs);
    rtl_timebase_free(&joined.timebase);
    if (!ok)
        return false;
    if (runs > 1)
        rtl_trace_warn(trace, "%zu traces, from %s to %s, were joined as the processes of one run",
                       runs, entries[0].name, entries[used - 1].name);
    warn_of_the_rest(folder, used, trace);
    return !trace->out_of_memory || rtl_fail_memory(err);
}

static bool find_entries(struct folder *folder, struct rtl_error *err)
{
    if (!list_files(folder, err))
        return false;
    RTL_SORT(&folder->entries, by_rank);
    if (!folder->entries.count && folder->problem_count)
        return rtl_fail(err, "%s", folder->first_problem.message);
    return folder->entries.count || rtl_fail(err, "is a folder with no trace in it");
}

bool rtl_folder_read(struct rtl_trace *trace, struct rtl_error *err)
{
    struct folder folder = {.path = trace->path, .depth = DEPTH_LIMIT};
    bool ok = find_entries(&folder, err) && read_entries(&folder, trace, err);
    free(folder.entries.items);
    rtl_arena_free(&folder.arena);
    return ok;
}

static bool list_run(struct rtl_run_list *list, const struct entry *entries, size_t count)
{
    const char **paths = rtl_arena_alloc(&list->arena, count * sizeof *paths);
    for (size_t i = 0; paths && i < count; i++)
        if (!(paths[i] = rtl_arena_copy(&list->arena, entries[i].path, strlen(entries[i].path))))
            return false;
    return paths && RTL_PUSH(&list->runs, (struct rtl_run_files){paths, count, entries->reader});
}

static int in_natural_order(const void *left, const void *right)
{
    return strverscmp(((const struct rtl_run_files *)left)->paths[0],
                      ((const struct rtl_run_files *)right)->paths[0]);
}

bool rtl_run_list_add(struct rtl_run_list *list, const char *path, struct rtl_error *err)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISDIR(status.st_mode))
        return list_run(list, &(struct entry){.path = path}, 1) || rtl_fail_memory(err);
    struct folder folder = {.path = path, .depth = DEPTH_LIMIT};
    size_t first = list->runs.count;
    bool ok = find_entries(&folder, err);
    for (size_t used = 0, count; ok && (count = run_length(&folder, used)); used += count)
        ok = list_run(list, &folder.entries.items[used], count) || rtl_fail_memory(err);
    if (ok)
        rtl_sort(list->runs.items + first, list->runs.count - first, sizeof *list->runs.items,
                 in_natural_order);
    if (ok && folder.problem_count) {
        const char *problem =
            rtl_arena_format(&list->arena, "%zu files of %s, such as %s", folder.problem_count,
                             path, folder.first_problem.message);
        ok = (problem && RTL_PUSH(&list->problems, problem)) || rtl_fail_memory(err);
    }
    free(folder.entries.items);
    rtl_arena_free(&folder.arena);
    return ok || rtl_error_prefix(err, "%s", path);
}

void rtl_run_list_free(struct rtl_run_list *list)
{
    free(list->runs.items);
    free(list->problems.items);
    rtl_arena_free(&list->arena);
}
