/* What `rtl trace` makes of a finished database, and what it tells the user. */
#include "launch/results.h"

#include "collector/job/topology.h"
#include "command.h"
#include "export/rocprofv3/summary.h"
#include "io/output.h"
#include "io/progress.h"
#include "launch/counted.h"
#include "launch/environment.h"
#include "launch/placement.h"
#include "launch/plans.h"
#include "model/coverage.h"
#include "read/read.h"
#include "reports/summary/summary.h"
#include "spool/domains.h"

#include <inttypes.h>
#include <sqlite3.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

/* About a gigabyte of JSON, past which Perfetto runs out of a browser tab's memory. */
enum { MOST_TIMELINE_EVENTS = 4000000 };
enum { TIMELINE_EVENT_BYTES = 64 }; /* compressed, and rather too many */

struct trace_contents results_read_contents(const char *database)
{
    static const char sql[] =
        "SELECT ifnull((SELECT sum(count) FROM rtl_total), (SELECT count(*) FROM rocpd_op)), "
        "(SELECT count(*) FROM rtl_api), "
        "(SELECT sum(count) FROM rtl_lost WHERE kind = 'kernel'), "
        "(SELECT count(*) FROM rtl_process WHERE runtime != ''), "
        "(SELECT count(*) FROM rtl_queue), (SELECT count(*) FROM rtl_note), "
        "EXISTS (SELECT 1 FROM rocpd_counter)";
    struct trace_contents contents = {0};
    int64_t *const fields[] = {&contents.ops,         &contents.calls,  &contents.untimed,
                               &contents.runtimes,    &contents.queues, &contents.notes,
                               &contents.has_counters};
    sqlite3 *db = NULL;
    sqlite3_stmt *query = NULL;
    if (sqlite3_open_v2(database, &db, SQLITE_OPEN_READONLY, "unix-none") == SQLITE_OK &&
        sqlite3_prepare_v2(db, sql, -1, &query, NULL) == SQLITE_OK &&
        sqlite3_step(query) == SQLITE_ROW)
        for (int i = 0; i < sqlite3_column_count(query); i++)
            *fields[i] = sqlite3_column_int64(query, i);
    sqlite3_finalize(query);
    sqlite3_close(db);
    contents.calls = RTL_MAX(contents.calls, contents.ops); /* each op has a call or a submission */
    return contents;
}

static const char *why_no_kernel(const struct plan *plan, struct trace_contents contents,
                                 const char *folder)
{
    if (contents.queues && (plan->filters.starts_paused || plan->filters.period_count))
        return "the program launched none while recording was on";
    if (contents.queues)
        return "the program made GPU queues, but launched nothing on them";
    if (contents.notes)
        return "the note above says why";
    if (contents.runtimes)
        return "the program started the HSA runtime, but made no GPU queue";
    if (environment_count_members(folder))
        return "the command left processes running that had not used the GPU yet; --wait-all "
               "waits for them";
    if (access("/dev/kfd", F_OK) != 0)
        return "no process started the HSA runtime, and there is no /dev/kfd here, so no AMD GPU "
               "(a container needs --device /dev/kfd --device /dev/dri); `rtl doctor` checks more";
    return "no process started the HSA runtime. The program may not use the GPU, may clear "
           "LD_PRELOAD, or may run its work elsewhere (docker, ssh, srun: put `rtl trace` inside "
           "those); `rtl doctor` checks more";
}

static void say_if_no_kernel(const struct plan *plan, struct trace_contents contents,
                             const char *folder)
{
    if (folder && !contents.ops && !contents.untimed && !(plan->domains & SPOOL_NO_KERNELS))
        cli_say("no kernel was seen: %s", why_no_kernel(plan, contents, folder));
}

static bool are_enough(const struct plan *plan, int64_t events)
{
    enum { EVENT_BYTES = 100 };
    const int64_t least_kb = plan->args->least_kb;
    if (least_kb <= 0 || (double)events * EVENT_BYTES > (double)least_kb * 1024)
        return true;
    cli_say("nothing was written: %" PRId64 " events are within --minimum-output-data %" PRId64,
            events, least_kb);
    return false;
}

bool results_are_kept(const struct plan *plan, struct output_names *names, int64_t events)
{
    char older[PATH_MAX];
    names_settle_database(plan, names);
    if (!are_enough(plan, events))
        return false;
    if (events || !names_find_older(plan, names, older))
        return true;
    placement_say_left(older, NULL);
    return false;
}

bool results_place(void *context, const char *finished, char path[PATH_MAX])
{
    struct results_ending *ending = context;
    const struct plan *plan = ending->plan;
    const struct output_names planned = *ending->names;
    char older[PATH_MAX];
    names_settle_database(plan, ending->names);
    if (strcmp(planned.database, ending->names->database) != 0)
        memcpy(path, ending->names->database, PATH_MAX);
    if (plan->args->least_kb > 0) {
        const struct trace_contents contents = results_read_contents(finished);
        ending->is_kept = are_enough(plan, contents.ops + contents.calls);
    } else if (placement_is_empty(finished) && names_find_older(plan, ending->names, older)) {
        placement_say_left(older, finished);
        say_if_no_kernel(plan, results_read_contents(finished), ending->folder);
    } else {
        ending->is_kept = true;
    }
    return ending->is_kept;
}

struct writing {
    const struct plan *plan;
    const struct output_names *names;
    struct rtl_trace *trace;
    char path[PATH_MAX];
    struct topology_agents agents;
};

static bool settle(struct writing *writing, int output, struct rtl_error *err)
{
    return names_settle(writing->plan, writing->names, output, writing->path, err);
}

static bool print_own_summary(const struct writing *writing, FILE *file, struct rtl_error *err)
{
    return rtl_print_summary(writing->trace, cli_width_of(stderr), file, err);
}

static bool print_asked_summaries(const struct writing *writing, FILE *file, struct rtl_error *err)
{
    const struct trace_args *args = writing->plan->args;
    const struct v3_summary_request request = {args->summary,
                                               args->summary_per_domain,
                                               args->summary_groups.items,
                                               args->summary_groups.count,
                                               trace_units[args->summary_unit],
                                               trace_unit_ns[args->summary_unit]};
    return v3_summary_print(writing->trace, &request, file, err);
}

/* Made once, as it takes a pass over the trace, for the file and for a `copy`, which may be NULL.
 */
static bool write_text(const struct writing *writing, __typeof__(print_own_summary) *print,
                       FILE *copy, struct rtl_error *err)
{
    struct rtl_output out = {0};
    char *text = NULL;
    size_t size = 0;
    FILE *memory = open_memstream(&text, &size);
    bool ok = memory ? print(writing, memory, err) : rtl_fail_memory(err);
    if (memory && fclose(memory) != 0)
        ok = ok && rtl_fail_memory(err);
    if (ok && copy)
        fwrite(text, 1, size, copy);
    if ((ok = ok && rtl_output_open(&out, writing->path, writing->trace->path, err))) {
        rtl_output_bytes(&out, text, size);
        ok = rtl_output_commit(&out, err);
    }
    free(text);
    return ok;
}

/* Says what each file leaves out, apart from the others. */
static bool export_as(const struct rtl_exporter *exporter, struct rtl_trace *trace,
                      const struct rtl_export_options *options, struct rtl_error *err)
{
    trace->flaws.count = 0;
    if (!rtl_export(exporter, trace, options, err))
        return false;
    for (size_t i = 0; i < trace->flaws.count; i++)
        if (trace->flaws.items[i].flaw->dropped && trace->flaws.items[i].count)
            cli_say("%s: left out %" PRId64 " %s", options->path, trace->flaws.items[i].count,
                    trace->flaws.items[i].flaw->description);
    return true;
}

static bool fits_beside(const char *database, int64_t bytes, int64_t max_bytes)
{
    struct stat status;
    return !max_bytes || (stat(database, &status) == 0 && status.st_size + bytes <= max_bytes);
}

static bool write_own_outputs(struct writing *writing, int64_t events, struct rtl_error *err)
{
    const struct plan *plan = writing->plan;
    const char *database = writing->names->database;
    char summary[PATH_MAX];
    bool timeline = names_is_wanted(plan, OUTPUT_TIMELINE);
    if (!settle(writing, OUTPUT_SUMMARY, err) ||
        !write_text(writing, print_own_summary, cli_is_quiet || plan->has_summary ? NULL : stderr,
                    err))
        return false;
    memcpy(summary, writing->path, PATH_MAX);
    if (timeline && events > MOST_TIMELINE_EVENTS && plan->timeline.most_kb <= 0) {
        cli_say("no timeline was written, as %" PRId64
                " events are too many for a viewer; `rtl convert --start TIME --end TIME %s` "
                "writes a part",
                events, database);
        timeline = false;
    }
    if (timeline && !fits_beside(database, events * TIMELINE_EVENT_BYTES, plan->job.max_bytes)) {
        cli_say("no timeline was written, as it might not fit under --max-size; `rtl convert %s` "
                "writes it",
                database);
        timeline = false;
    }
    const struct rtl_export_options options = {.path = writing->path, .timeline = plan->timeline};
    if (timeline && !(settle(writing, OUTPUT_TIMELINE, err) &&
                      export_as(rtl_exporters[0], writing->trace, &options, err)))
        return false;
    if (!timeline && names_would_replace(plan, writing->names, OUTPUT_TIMELINE, writing->path))
        cli_say("%s is from an earlier run, and was left as it was", writing->path);
    if (timeline)
        cli_say("wrote %s, %s and %s (open it at ui.perfetto.dev)", database, summary,
                options.path);
    else
        cli_say("wrote %s and %s", database, summary);
    return true;
}

/* The tracer knows a GPU's index among the machine's, and rocprofv3 counts the CPUs too. */
static void number_agents(struct writing *writing)
{
    writing->agents = topology_agents();
    for (size_t i = 1; writing->agents.cpus && i < writing->trace->gpus.count; i++) {
        struct rtl_gpu *gpu = &writing->trace->gpus.items[i];
        gpu->agent = gpu->id >= 0 ? writing->agents.cpus + gpu->id : gpu->agent;
    }
}

static bool write_format(struct writing *writing, enum trace_format format, struct rtl_error *err)
{
    const struct plan *plan = writing->plan;
    struct rtl_paths files = {0};
    struct rtl_export_options options = {.path = writing->path,
                                         .files = &files,
                                         .csv_files = !plan->args->stats ? RTL_CSV_EVENTS
                                                      : plan->formats & 1U << FORMAT_CSV
                                                          ? RTL_CSV_ALL_WITH_ROWS
                                                          : RTL_CSV_STATISTICS};
    options.agents = (struct rtl_agent_naming){plan->args->agent_index, writing->agents.hidden_gpus,
                                               writing->agents.hidden_count};
    if (format == FORMAT_PFTRACE)
        options.timeline = plan->timeline;
    const bool ok = settle(writing, (int)format, err) &&
                    export_as(rtl_exporter_named(trace_formats[format].exporter), writing->trace,
                              &options, err);
    if (ok && !files.count && format != FORMAT_CSV)
        cli_say("wrote %s", options.path);
    for (size_t i = 0; i < files.count; i++) {
        cli_say("wrote %s", files.items[i]);
        free(files.items[i]);
    }
    free(files.items);
    return ok;
}

static bool write_asked_summaries(struct writing *writing, struct rtl_error *err)
{
    FILE *stream = plan_summary_stream(writing->plan);
    if (stream)
        return print_asked_summaries(writing, stream, err);
    if (!settle(writing, OUTPUT_TABLES, err) ||
        !destination_make_folders(writing->path, NULL, err) ||
        !write_text(writing, print_asked_summaries, NULL, err))
        return false;
    cli_say("wrote %s", writing->path);
    return true;
}

/* Without rtl's own summary, a trace that lacks something must say so here. */
static bool say_coverage(struct rtl_trace *trace, int64_t kernels, struct rtl_error *err)
{
    struct rtl_coverage coverage = {0};
    const bool ok = rtl_coverage_of(trace, kernels, &coverage, err);
    if (coverage.headline)
        cli_say("%s", coverage.headline);
    for (size_t i = 0; i < coverage.lines.count; i++)
        cli_say("%s", coverage.lines.items[i]);
    rtl_coverage_free(&coverage);
    return ok;
}

bool results_write(const struct plan *plan, const struct output_names *names, const char *folder,
                   struct rtl_error *err)
{
    const struct trace_contents contents = results_read_contents(names->database);
    const bool compat = plan->call.compat;
    struct writing writing = {.plan = plan, .names = names};
    if (!cli_is_quiet)
        rtl_progress_start();
    bool ok = rtl_trace_read(names->database, &writing.trace, err) &&
              (compat || write_own_outputs(&writing, contents.ops + contents.calls, err)) &&
              (!(compat || plan->has_summary) || say_coverage(writing.trace, contents.ops, err));
    say_if_no_kernel(plan, contents, folder);
    if (ok && plan->filters.sampling.method && !writing.trace->hot_spots.count && !contents.notes)
        cli_say("there is no PC sample; short kernels need a --pc-sampling-interval below %" PRIu64,
                plan->filters.sampling.interval);
    if (ok && (plan->formats || plan->args->stats) && !plan->handed_for)
        number_agents(&writing);
    for (enum trace_format format = 0; ok && format < FORMATS; format++)
        ok = !names_is_wanted(plan, (int)format) || write_format(&writing, format, err);
    ok = ok && (!plan->has_summary || write_asked_summaries(&writing, err)) &&
         (!plan->args->output_config ||
          (settle(&writing, OUTPUT_CONFIG, err) && plans_write_config(plan, writing.path, err)));
    ok = ok &&
         (compat || cli_is_quiet || !(contents.has_counters || writing.trace->hot_spots.count) ||
          counted_print(plan, writing.trace, err));

    rtl_trace_destroy(writing.trace);
    if (compat && ok)
        unlink(names->database);
    else if (compat)
        cli_say("the trace is kept in %s, for `rtl convert`", names->database);
    return ok;
}
