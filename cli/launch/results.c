#include "launch/results.h"

#include "analysis/coverage.h"
#include "base/output.h"
#include "base/progress.h"
#include "base/text.h"
#include "collector/job/claim.h"
#include "collector/job/topology.h"
#include "command.h"
#include "export/rocprofv3/summary.h"
#include "launch/environment.h"
#include "launch/jobs.h"
#include "outputs.h"
#include "read/read.h"
#include "spool/domains.h"

#include <inttypes.h>
#include <sqlite3.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

/* About a gigabyte of JSON, past which Perfetto runs out of a browser tab's memory. */
enum { MOST_TIMELINE_EVENTS = 4000000 };
enum { TIMELINE_EVENT_BYTES = 64 }; /* compressed, and rather too many */

struct trace_facts results_read_facts(const char *database)
{
    static const char sql[] =
        "SELECT ifnull((SELECT sum(count) FROM rtl_total), (SELECT count(*) FROM rocpd_op)), "
        "(SELECT count(*) FROM rtl_api), "
        "(SELECT sum(count) FROM rtl_lost WHERE kind = 'kernel'), "
        "(SELECT count(*) FROM rtl_process WHERE runtime != ''), "
        "(SELECT count(*) FROM rtl_queue), (SELECT count(*) FROM rtl_note)";
    struct trace_facts facts = {0};
    int64_t *const fields[] = {&facts.ops,      &facts.calls,  &facts.untimed,
                               &facts.runtimes, &facts.queues, &facts.notes};
    sqlite3 *db = NULL;
    sqlite3_stmt *query = NULL;
    if (sqlite3_open_v2(database, &db, SQLITE_OPEN_READONLY, "unix-none") == SQLITE_OK &&
        sqlite3_prepare_v2(db, sql, -1, &query, NULL) == SQLITE_OK &&
        sqlite3_step(query) == SQLITE_ROW)
        for (int i = 0; i < sqlite3_column_count(query); i++)
            *fields[i] = sqlite3_column_int64(query, i);
    sqlite3_finalize(query);
    sqlite3_close(db);
    facts.calls = RTL_MAX(facts.calls, facts.ops); /* each op has a call or a submission */
    return facts;
}

static const char *why_no_kernel(const struct plan *plan, struct trace_facts facts,
                                 const char *folder)
{
    if (facts.queues && (plan->filters.starts_paused || plan->filters.period_count))
        return "the program launched none while recording was on";
    if (facts.queues)
        return "the program made GPU queues, but launched nothing on them";
    if (facts.notes)
        return "the note above says why";
    if (facts.runtimes)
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

bool results_are_enough(const struct plan *plan, int64_t events)
{
    enum { EVENT_BYTES = 100 };
    const int64_t least_kb = plan->args->least_kb;
    if (least_kb <= 0 || (double)events * EVENT_BYTES > (double)least_kb * 1024)
        return true;
    cli_say("nothing was written: %" PRId64 " events are within --minimum-output-data %" PRId64,
            events, least_kb);
    return false;
}

FILE *results_summary_stream(const struct plan *plan)
{
    const char *name = plan->args->summary_file;
    return !name || strcasecmp(name, "stderr") == 0 ? stderr
           : strcasecmp(name, "stdout") == 0        ? stdout
                                                    : NULL;
}

struct writing {
    const struct plan *plan;
    const struct output_names *names;
    struct rtl_trace *trace;
    char path[CLAIM_NAME_BYTES];
    struct topology_agents agents;
};

static const char *path_ending(struct writing *writing, const char *ending)
{
    snprintf(writing->path, sizeof writing->path, "%s%s", writing->names->stem, ending);
    return writing->path;
}

static bool print_own_summary(const struct writing *writing, FILE *file, struct rtl_error *err)
{
    const struct cli_summary_style style = {RTL_SPLIT_NONE, CLI_SUMMARY_ROWS, cli_width_of(stderr)};
    return cli_print_summary(writing->trace, &style, file, err);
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
    const char *database = writing->names->database, *stem = writing->names->stem;
    bool timeline = !plan->args->no_timeline;
    path_ending(writing, "_summary.txt");
    if (!write_text(writing, print_own_summary, cli_is_quiet || plan->has_summary ? NULL : stderr,
                    err))
        return false;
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
    const struct rtl_export_options options = {.path = path_ending(writing, ".json.gz"),
                                               .timeline = plan->timeline};
    if (timeline && !export_as(rtl_exporters[0], writing->trace, &options, err))
        return false;
    if (!timeline && access(options.path, F_OK) == 0)
        cli_say("%s is from an earlier run, and was left as it was", options.path);
    if (timeline)
        cli_say("wrote %s, %s_summary.txt and %s (open it at ui.perfetto.dev)", database, stem,
                options.path);
    else
        cli_say("wrote %s and %s_summary.txt", database, stem);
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
    struct rtl_export_options options = {.path = path_ending(writing, trace_formats[format].ending),
                                         .files = &files,
                                         .csv_files = !plan->args->stats ? RTL_CSV_EVENTS
                                                      : plan->formats & 1U << FORMAT_CSV
                                                          ? RTL_CSV_ALL_WITH_ROWS
                                                          : RTL_CSV_STATISTICS};
    options.agents = (struct rtl_agent_naming){plan->args->agent_index, writing->agents.hidden_gpus,
                                               writing->agents.hidden_count};
    if (format == FORMAT_PFTRACE)
        options.timeline = plan->timeline;
    const bool ok = export_as(rtl_exporter_named(trace_formats[format].exporter), writing->trace,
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
    FILE *stream = results_summary_stream(writing->plan);
    char name[PATH_MAX];
    if (stream)
        return print_asked_summaries(writing, stream, err);
    if (!placeholders_expand(&writing->names->facts, writing->plan->args->summary_file, name, err))
        return false;
    const bool is_path = strchr(name, '/');
    snprintf(writing->path, sizeof writing->path, "%.2000s%s%.2000s%s",
             is_path ? "" : writing->names->stem, is_path ? "" : "_", name,
             is_path || rtl_has_suffix(name, ".txt") ? "" : ".txt");
    if (!destination_make_folders(writing->path, NULL, err) ||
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
    const struct trace_facts facts = results_read_facts(names->database);
    const bool compat = plan->call.compat;
    const unsigned formats = plan->formats | (plan->args->stats ? 1U << FORMAT_CSV : 0);
    struct writing writing = {.plan = plan, .names = names};
    if (!cli_is_quiet)
        rtl_progress_start();
    bool ok = rtl_trace_read(names->database, &writing.trace, err) &&
              (compat || write_own_outputs(&writing, facts.ops + facts.calls, err)) &&
              (!(compat || plan->has_summary) || say_coverage(writing.trace, facts.ops, err));
    if (folder && !facts.ops && !facts.untimed && !(plan->domains & SPOOL_NO_KERNELS))
        cli_say("no kernel was seen: %s", why_no_kernel(plan, facts, folder));
    if (ok && formats && !plan->handed_for)
        number_agents(&writing);
    for (enum trace_format format = 0; ok && format < FORMATS; format++)
        ok = !(formats >> format & 1) || write_format(&writing, format, err);
    ok = ok && (!plan->has_summary || write_asked_summaries(&writing, err)) &&
         (!plan->args->output_config ||
          jobs_write_config(plan, path_ending(&writing, "_config.json"), err));

    rtl_trace_destroy(writing.trace);
    if (compat && ok)
        unlink(names->database);
    else if (compat)
        cli_say("the trace is kept in %s, for `rtl convert`", names->database);
    return ok;
}
