/* A trace's tables as FOLDER/TABLE/RUN.parquet, where many runs can lie side by side. */
#include "export/export.h"
#include "export/parquet/file.h"
#include "model/rank.h"
#include "model/scan.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>

static void mix(uint64_t *hash, int64_t number)
{
    *hash = (*hash ^ (uint64_t)number) * 0x9e3779b97f4a7c15U;
    *hash ^= *hash >> 29;
}

/* A trace that is converted again, under any name, replaces itself and no other. */
static uint64_t fingerprint_of(const struct rtl_trace *trace)
{
    const struct rtl_rank_info place = rtl_trace_rank_info(trace);
    uint64_t hash = 1;
    for (const char *each = rtl_trace_property(trace, "hostname"); each && *each; each++)
        mix(&hash, *each);
    mix(&hash, place.rank);
    mix(&hash, place.epoch_ns);
    for (size_t i = 0; i < trace->processes.count; i++)
        mix(&hash, trace->processes.items[i].pid);
    for (size_t i = 0; i < trace->ops.count; i++)
        mix(&hash,
            trace->ops.items[i].start_ns ^ (int64_t)((uint64_t)trace->ops.items[i].end_ns << 20));
    for (size_t i = 0; i < trace->slices.count; i++)
        mix(&hash, trace->slices.items[i].start_ns ^
                       (int64_t)((uint64_t)trace->slices.items[i].end_ns << 20));
    return hash;
}

/* None appears before all are whole, and `runs` comes last. */
static bool write_tables(struct rtl_trace *trace, struct rtl_dataset *dataset, const char *run,
                         const struct rtl_export_options *options, struct rtl_error *err)
{
    struct rtl_output outputs[RTL_EVENTS] = {0};
    struct rtl_arena arena = {0};
    const char *paths[RTL_EVENTS] = {0}, *slash = *basename(options->path) ? "/" : "";
    bool ok = true;
    for (enum rtl_relation each = 0; ok && each < RTL_EVENTS; each++) {
        const char *folder =
            rtl_arena_format(&arena, "%s%s%s", options->path, slash, rtl_relations[each].name);
        paths[each] = folder ? rtl_arena_format(&arena, "%s/%s.parquet", folder, run) : NULL;
        ok = (paths[each] || rtl_fail_memory(err)) && rtl_make_folder(folder, err) &&
             rtl_output_open(&outputs[each], paths[each], trace->path, err) &&
             parquet_write_table(dataset, &trace->strings, each, &outputs[each], err) &&
             rtl_output_finish(&outputs[each], err);
    }
    for (enum rtl_relation each = 0; each < RTL_EVENTS; each++) {
        ok = ok && rtl_output_commit(&outputs[each], err) &&
             (rtl_export_list_file(options, paths[each]) || rtl_fail_memory(err));
        rtl_output_discard(&outputs[each]);
    }
    rtl_arena_free(&arena);
    return ok;
}

static bool write_parquet(struct rtl_trace *trace, const struct rtl_export_options *options,
                          struct rtl_error *err)
{
    char run[32];
    if (strcmp(options->path, "-") == 0)
        return rtl_fail(err, "-: Parquet is a folder with a file for each table; name one");
    if (!rtl_trace_load(trace, err))
        return false;
    snprintf(run, sizeof run, "%016" PRIx64, fingerprint_of(trace));
    struct rtl_dataset *dataset = rtl_dataset_create(trace, run);
    const bool ok =
        dataset ? write_tables(trace, dataset, run, options, err) : rtl_fail_memory(err);
    rtl_dataset_destroy(dataset);
    return ok;
}

/* A folder loses nothing by a run more. */
static enum rtl_existing classify_folder(const char *path, char deciding_path[PATH_MAX])
{
    struct stat status;
    snprintf(deciding_path, PATH_MAX, "%s", path);
    return stat(path, &status) != 0 || S_ISDIR(status.st_mode) ? RTL_NO_FILE : RTL_OTHER_FILE;
}

const struct rtl_exporter rtl_exporter_parquet = {
    .name = "parquet",
    .description = "a folder of the tables of `rtl query`, which many runs can share",
    .extensions = {".parquet"},
    .has_no_arrows = true,
    .is_binary = true,
    .kind = {"a folder", .classify_set = classify_folder},
    .write = write_parquet,
};
