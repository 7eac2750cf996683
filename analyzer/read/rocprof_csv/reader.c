/* One file, or the files of one run. */
#include "read/reader.h"
#include "read/common/ending.h"
#include "read/common/launches.h"
#include "read/common/pc_samples.h"
#include "read/rocprof_csv/table.h"

#include <limits.h>
#include <stdio.h>
#include <unistd.h>

/* What follows a run's prefix, longer names before those that they end with. */
static const char *const file_names[] = {
    "agent_info",
    "counter_collection",
    "pc_sampling_host_trap",
    "pc_sampling_stochastic",
    "kfd_",
    "kernel_",
    "hip_api_",
    "hsa_api_",
    "marker_api_",
    "rccl_api_",
    "rocdecode_",
    "rocjpeg_",
    "memory_copy_",
    "memory_allocation_",
    "scratch_memory_",
    "domain_stats",
    "hip_stats",
    "hsa_stats",
    "copy_stats",
    "marker_stats",
    "roctx_stats",
    "stats.csv",
};

/* "out/1234_kernel_trace.csv" is of run "out/1234", and "results.stats.csv" of run "results". */
static size_t run_name_size(const char *path)
{
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    const char *end = NULL;
    for (size_t i = 0; !end && i < RTL_COUNT(file_names); i++)
        for (const char *found = name; (found = strcasestr(found, file_names[i])); found++)
            if (!strpbrk(found + strlen(file_names[i]), "_-"))
                end = found;
    if (!end)
        end = strcasestr(name, ".csv");
    if (!end)
        end = name + strlen(name);
    end -= end > name && (end[-1] == '_' || end[-1] == '.');
    return (size_t)(end - path);
}

static bool is_known(const struct rtl_csv *csv)
{
    return rtl_csv_kind(csv) != CSV_UNKNOWN;
}

/* Reads `input` if it is of kind `wanted`, or of any kind with CSV_UNKNOWN. */
static bool read_table(struct csv_run *run, struct rtl_input *input, const char *path,
                       enum csv_kind wanted, enum csv_kind *kind, struct rtl_error *err)
{
    struct csv_table table = {.run = run, .path = path};
    bool ok = rtl_csv_start(&table.csv, input, is_known, err);
    *kind = table.kind = ok ? rtl_csv_kind(&table.csv) : CSV_UNKNOWN;
    if (ok && (wanted == CSV_UNKNOWN || wanted == table.kind))
        ok = table.kind == CSV_AGENTS    ? rtl_csv_read_agents(&table, err)
             : table.kind == CSV_STATS   ? rtl_csv_read_stats(&table, err)
             : table.kind == CSV_SAMPLES ? rtl_csv_read_samples(&table, err)
                                         : rtl_csv_read_events(&table, err);
    rtl_csv_finish(&table.csv);
    return ok;
}

static bool read_path(struct csv_run *run, const char *path, enum csv_kind wanted,
                      enum csv_kind *kind, struct rtl_error *err)
{
    struct rtl_input *input;
    const char *slash = strrchr(path, '/');
    bool ok = rtl_input_open(path, &input, err) && read_table(run, input, path, wanted, kind, err);
    rtl_input_close(input);
    return ok || rtl_error_prefix(err, "%s", slash ? slash + 1 : path);
}

static bool finish_run(struct csv_run *run, bool ok, struct rtl_error *err)
{
    struct rtl_trace *trace = run->trace;
    if (ok) {
        rtl_late_args_give_ops(&run->counters, trace);
        rtl_tie_pc_samples(trace, 0, 0);
    }
    rtl_agents_free(&run->agents);
    rtl_map_free(&run->pids);
    rtl_map_free(&run->dispatches);
    rtl_map_free(&run->first_unnumbered);
    free(run->next_unnumbered);
    rtl_late_args_free(&run->counters);
    return ok && rtl_complete_from_launches(trace, err) &&
           (!run->cut_off || rtl_report_cut_off(trace, err));
}

/* A file given alone is read alone, except for the table of agents beside it. */
static void read_agents_beside(struct csv_run *run, const char *path)
{
    static const char *const endings[] = {"", ".gz", ".zst"};
    size_t size = run_name_size(path);
    bool has_prefix = size && path[size - 1] != '/';
    for (size_t i = 0; i < RTL_COUNT(endings) && strcmp(path, "-") != 0; i++) {
        char beside[PATH_MAX];
        struct rtl_error problem;
        enum csv_kind kind;
        snprintf(beside, sizeof beside, "%.*s%sagent_info.csv%s", (int)RTL_MIN(size, PATH_MAX / 2),
                 path, has_prefix ? "_" : "", endings[i]);
        if (strcmp(beside, path) == 0 || access(beside, F_OK) != 0)
            continue;
        if (!read_path(run, beside, CSV_AGENTS, &kind, &problem))
            rtl_trace_warn(run->trace, "GPUs are numbered as agents, since %s", problem.message);
        run->cut_off = false;
        return;
    }
}

static bool read_file(struct rtl_input *input, struct rtl_trace *trace, struct rtl_error *err)
{
    struct csv_run run = {.trace = trace};
    enum csv_kind kind;
    read_agents_beside(&run, trace->path);
    const bool ok =
        finish_run(&run, read_table(&run, input, trace->path, CSV_UNKNOWN, &kind, err), err);
    if (ok)
        rtl_csv_read_system_beside(trace, trace->path);
    return ok;
}

static bool read_run(const char *const *paths, size_t count, struct rtl_trace *trace,
                     struct rtl_error *err)
{
    struct csv_run run = {.trace = trace};
    enum csv_kind *kinds = calloc(count, sizeof *kinds); /* the first round finds them out */
    bool ok = kinds || rtl_fail_memory(err);
    for (enum csv_kind wanted = 0; ok && wanted < CSV_UNKNOWN; wanted++)
        for (size_t i = 0; ok && i < count; i++)
            if (wanted == 0 || kinds[i] == wanted)
                ok = read_path(&run, paths[i], wanted, &kinds[i], err);
    free(kinds);
    if ((ok = finish_run(&run, ok, err)))
        rtl_csv_read_system_beside(trace, *paths);
    return ok;
}

/* rocprofv2 starts each name with what the file holds, and a run has a folder to itself. */
static size_t folder_size(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? (size_t)(slash - path) : 0;
}

#define CSV_READER(name, tool, format_name, run_size)                                 \
    static bool is_##name##_header(const struct rtl_csv *csv)                         \
    {                                                                                 \
        return is_known(csv) && rtl_csv_tool(csv) == (tool);                          \
    }                                                                                 \
    static bool recognise_##name(const struct rtl_input *input)                       \
    {                                                                                 \
        return rtl_csv_has_header(rtl_input_window(input), is_##name##_header);       \
    }                                                                                 \
    const struct rtl_reader rtl_##name##_csv_reader = {.format = (format_name),       \
                                                       .recognise = recognise_##name, \
                                                       .read = read_file,             \
                                                       .run_name_size = (run_size),   \
                                                       .read_run = read_run}

CSV_READER(rocprofv3, CSV_ROCPROFV3, "rocprofv3-csv", run_name_size);
CSV_READER(rocprofv2, CSV_ROCPROFV2, "rocprof-v2-csv", folder_size);
CSV_READER(rocprof, CSV_ROCPROF, "rocprof-v1-csv", run_name_size);

static bool lacks_a_column(const struct rtl_csv *csv)
{
    return rtl_csv_missing_column(csv) != NULL;
}

static bool recognise_partial(const struct rtl_input *input)
{
    return rtl_csv_has_header(rtl_input_window(input), lacks_a_column);
}

static bool name_the_column(struct rtl_input *input, struct rtl_trace *trace, struct rtl_error *err)
{
    struct rtl_csv csv;
    (void)trace;
    if (rtl_csv_start(&csv, input, lacks_a_column, err)) {
        const char *missing = rtl_csv_missing_column(&csv);
        rtl_error_set(err, "looks like a CSV file of rocprof, but has no %s column",
                      missing ? missing : "usable");
    }
    rtl_csv_finish(&csv);
    return false;
}

const struct rtl_reader rtl_partial_csv_reader = {
    .format = "csv", .is_guess = true, .recognise = recognise_partial, .read = name_the_column};
