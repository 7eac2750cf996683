/* What a job's outputs are called, so that none replaces what it should not. */
#include "launch/names.h"

#include "launch/placement.h"
#include "launch/results.h"
#include "spool/settings.h"
#include "text/escape.h"

#include <ctype.h>

#define SUMMARY_ENDING "_summary.txt"

/* The database's name in a summary's title, which follows any report of a hang or a loss. */
static struct rtl_span summarised_file(struct rtl_span text)
{
    for (; text.size; text = rtl_span_after(text, "\n")) {
        const char *end = strchrnul(text.data, '\n');
        for (const char *at = text.data; (at = memmem(at, (size_t)(end - at), ": ", 2)); at++) {
            const struct rtl_span rest = rtl_span_between(at + 2, end);
            const char *slash = memrchr(text.data, '/', (size_t)(at - text.data));
            if (rtl_span_starts(rest, "no GPU work") ||
                rtl_span_is(rest, "kernels were not recorded") ||
                (isdigit((unsigned char)*rest.data) && rtl_span_ends(rest, " of kernel time")))
                return rtl_span_between(slash ? slash + 1 : text.data, at);
        }
    }
    return (struct rtl_span){"", 0};
}

/* RTL_SAME_KIND is the summary of another database than the one in `detail`. */
static enum rtl_existing classify_summary(const struct rtl_found_file *found,
                                          const struct rtl_file_kind *kind)
{
    struct rtl_arena arena = {0};
    const struct rtl_span name = summarised_file(found->head);
    const char *own = rtl_printable(&arena, basename((const char *)kind->detail));
    const bool is_own = own && rtl_span_is(name, own);
    rtl_arena_free(&arena);
    return is_own ? RTL_OUR_FILE : name.size ? RTL_SAME_KIND : RTL_OTHER_FILE;
}

static enum rtl_existing classify_tables(const struct rtl_found_file *found,
                                         const struct rtl_file_kind *kind)
{
    const struct rtl_span text = rtl_span_trim(found->head);
    (void)kind;
    return rtl_span_starts(text, "ROCPROFV3 ") || rtl_span_starts(text, "No recorded domain")
               ? RTL_OUR_FILE
               : RTL_OTHER_FILE;
}

static enum rtl_existing classify_config(const struct rtl_found_file *found,
                                         const struct rtl_file_kind *kind)
{
    (void)kind;
    return rtl_span_starts(found->head, "{") && rtl_span_has(found->head, "\"resolved\":\t{")
               ? RTL_OUR_FILE
           : rtl_span_has(found->head, "\"rocprofiler-sdk-tool\"") ? RTL_SAME_KIND
                                                                   : RTL_OTHER_FILE;
}

static struct rtl_file_kind kind_of(const struct output_names *names, int output)
{
    switch (output) {
    case OUTPUT_SUMMARY:
        return (struct rtl_file_kind){"a summary", SUMMARY_ENDING, classify_summary,
                                      .detail = names->database};
    case OUTPUT_TIMELINE:
        return rtl_exporters[0]->kind;
    case OUTPUT_TABLES:
        return (struct rtl_file_kind){"a summary", .classify = classify_tables};
    case OUTPUT_CONFIG:
        return (struct rtl_file_kind){"a run's configuration", "_config.json",
                                      .classify = classify_config};
    default:
        return rtl_exporter_named(trace_formats[output].exporter)->kind;
    }
}

bool names_is_wanted(const struct plan *plan, int output)
{
    switch (output) {
    case OUTPUT_SUMMARY:
        return !plan->call.compat;
    case OUTPUT_TIMELINE:
        return !plan->call.compat && !plan->args->no_timeline;
    case OUTPUT_TABLES:
        return plan->has_summary && !plan_summary_stream(plan);
    case OUTPUT_CONFIG:
        return plan->args->output_config;
    default:
        return plan->formats >> output & 1 || (output == FORMAT_CSV && plan->args->stats);
    }
}

static enum rtl_naming database_naming(const struct plan *plan)
{
    const struct trace_args *args = plan->args;
    return plan->call.compat
               ? RTL_DEFAULT_NAME
               : rtl_naming_of(args->output || args->pid > 0 ? args->output
                                                             : spool_variable("RTL_OUTPUT"),
                               args->force);
}

/* rocprofv3's -o names all of its files. Ours names the database, and we name the rest. */
static enum rtl_naming naming_of(const struct plan *plan, int output)
{
    const struct trace_args *args = plan->args;
    return rtl_naming_of(output == OUTPUT_TABLES && strchr(args->summary_file, '/')
                             ? args->summary_file
                         : plan->call.compat ? args->output
                                             : NULL,
                         args->force);
}

static bool join(char path[PATH_MAX], const char *stem, const char *ending, struct rtl_error *err)
{
    return snprintf(path, PATH_MAX, "%s%s", stem, ending) < PATH_MAX ||
           rtl_fail(err, "%.200s...: the path is too long", stem);
}

static bool usual_path(const struct plan *plan, const struct output_names *names, int output,
                       char path[PATH_MAX], struct rtl_error *err)
{
    char name[PATH_MAX], ending[PATH_MAX + 8];
    if (output != OUTPUT_TABLES)
        return join(path, names->stem,
                    output < FORMATS            ? trace_formats[output].ending
                    : output == OUTPUT_TIMELINE ? ".json.gz"
                                                : kind_of(names, output).ending,
                    err);
    if (!placeholders_expand(&names->values, plan->args->summary_file, name, err))
        return false;
    snprintf(ending, sizeof ending, "_%s%s", name, rtl_has_suffix(name, ".txt") ? "" : ".txt");
    return strchr(name, '/') ? join(path, name, "", err) : join(path, names->stem, ending, err);
}

/*
 * Only a database's extension is dropped, so run.1 and run.2 differ. Where run.db and run.rpd would
 * still meet, the stem belongs to the one that its summary names.
 */
static void choose_stem(struct output_names *names)
{
    static const char *const extensions[] = {".db", ".rpd", ".sqlite", ".sqlite3"};
    const char *database = names->database;
    const struct rtl_file_kind summary = kind_of(names, OUTPUT_SUMMARY);
    int size = (int)strlen(database);
    for (size_t i = 0; i < RTL_COUNT(extensions); i++)
        if (rtl_has_suffix(basename(database) + (*basename(database) != '\0'), extensions[i]))
            size -= (int)strlen(extensions[i]);
    for (int step = 0;; step++) {
        char path[PATH_MAX + sizeof SUMMARY_ENDING], deciding_path[PATH_MAX];
        snprintf(names->stem, PATH_MAX, "%.*s%s%.0d", size, database, step ? ".rtl" : "",
                 step > 1 ? step : 0);
        snprintf(path, sizeof path, "%s" SUMMARY_ENDING, names->stem);
        if (rtl_classify_existing(path, &summary, deciding_path) != RTL_SAME_KIND)
            return;
    }
}

void names_settle_database(const struct plan *plan, struct output_names *names)
{
    cli_step_aside(names->database, &rtl_exporter_rpd.kind, database_naming(plan), NULL);
    if (!plan->call.compat)
        choose_stem(names);
}

bool names_choose(const struct plan *plan, int64_t pid, struct output_names *names,
                  struct rtl_error *err)
{
    enum { LONGEST_ENDING = 64 };
    names->values = placeholders_for(pid, plan->call.operands);
    names->values.rank = plan->rank;
    if (!destination_path(&plan->destination, &names->values, names->stem, err))
        return false;
    if (strlen(names->stem) + LONGEST_ENDING >= PATH_MAX)
        return rtl_fail(err, "%.200s...: the path is too long", names->stem);
    const enum rtl_naming naming = database_naming(plan);
    if (!join(names->database, names->stem, plan->call.compat ? "_trace.rpd" : "", err) ||
        (naming != RTL_DEFAULT_NAME &&
         !rtl_check_target(names->database, &rtl_exporter_rpd.kind, naming, NULL, err)))
        return false;
    cli_say_if_force_is_idle(plan->args->force, naming != RTL_DEFAULT_NAME || plan->args->output ||
                                                    plan->args->summary_file);
    names_settle_database(plan, names);
    for (int output = 0; output < OUTPUTS; output++) {
        const struct rtl_file_kind kind = kind_of(names, output);
        char path[PATH_MAX];
        if (names_is_wanted(plan, output) && naming_of(plan, output) != RTL_DEFAULT_NAME &&
            !(usual_path(plan, names, output, path, err) &&
              rtl_check_target(path, &kind, naming_of(plan, output), NULL, err)))
            return false;
    }
    return true;
}

bool names_settle(const struct plan *plan, const struct output_names *names, int output,
                  char path[PATH_MAX], struct rtl_error *err)
{
    const struct rtl_file_kind kind = kind_of(names, output);
    if (!usual_path(plan, names, output, path, err))
        return false;
    cli_step_aside(path, &kind, naming_of(plan, output), plan->args->input);
    return true;
}

bool names_would_replace(const struct plan *plan, const struct output_names *names, int output,
                         char path[PATH_MAX])
{
    const struct rtl_file_kind kind = kind_of(names, output);
    char usual[PATH_MAX];
    if (!usual_path(plan, names, output, usual, &(struct rtl_error){0}))
        return false;
    const enum rtl_existing existing = rtl_classify_existing(usual, &kind, path);
    return existing == RTL_OUR_FILE ||
           (existing != RTL_NO_FILE && naming_of(plan, output) != RTL_DEFAULT_NAME);
}

bool names_find_older(const struct plan *plan, const struct output_names *names,
                      char path[PATH_MAX])
{
    if (rtl_classify_existing(names->database, &rtl_exporter_rpd.kind, path) != RTL_NO_FILE)
        return !placement_is_empty(names->database);
    for (int output = 0; output < OUTPUTS; output++)
        if (names_is_wanted(plan, output) && names_would_replace(plan, names, output, path))
            return true;
    return false;
}
