/* rtl recover: finishes the database of a job whose collector was killed. */
#include "command.h"

#include "collector/collector.h"
#include "io/output.h"
#include "launch/placement.h"
#include "text/escape.h"

#include <glob.h>
#include <unistd.h>

struct recover_args {
    const char *output;
    bool wait_all, without_spools, json, force;
};

#define FIELD(name) offsetof(struct recover_args, name)

static const struct rtl_option options[] = {
    {.name = "output",
     .letter = 'o',
     .type = RTL_OPTION_TEXT,
     .offset = FIELD(output),
     .value = "FILE",
     .help = "put the database here, on the same disk, and not where the job was to"},
    {.name = "wait-all",
     .type = RTL_OPTION_FLAG,
     .offset = FIELD(wait_all),
     .help = "if the job is still running, collect for it until it ends"},
    {.name = "without-spools",
     .type = RTL_OPTION_FLAG,
     .offset = FIELD(without_spools),
     .help = "go ahead although the job's last events are on another host"},
    {.name = "json",
     .type = RTL_OPTION_FLAG,
     .offset = FIELD(json),
     .help = "print the result as JSON"},
    RTL_FORCE_OPTION(FIELD(force)),
    {0},
};

/* The user may name the database, any file that its job left, or the folder of its spools. */
static void find_job(const char *operand, char output[PATH_MAX], char spools[PATH_MAX])
{
    static const char *const endings[] = {".partial", ".lock", ".rtl-backlog", ".rtl-leaves"};
    struct job_folder folder = {0};
    struct rtl_error unused;
    snprintf(output, PATH_MAX, "%s", operand);
    if (folder_open(&folder, operand, &unused) == FOLDER_OPEN && realpath(operand, spools))
        snprintf(output, PATH_MAX, "%.*s", PATH_MAX - 1, folder.job->output);
    else
        for (size_t i = 0; i < RTL_COUNT(endings); i++)
            if (rtl_has_suffix(operand, endings[i]))
                output[strlen(output) - strlen(endings[i])] = '\0';
    folder_close(&folder);
}

static bool fail_for_nothing(const char *output, struct rtl_error *err)
{
    return rtl_fail(err, "%s: nothing to recover, as no job has left it unfinished", output);
}

static bool take_over(struct collector *collector, const char *output, const char *spools,
                      const struct recover_args *args, struct rtl_error *err)
{
    struct claim *claim = &collector->claim;
    if (!*spools && !claim_is_left(output))
        return fail_for_nothing(output, err);
    const enum claim_result result = claim_take(claim, output, err);
    if (result == CLAIM_HELD)
        return rtl_fail(err, "%s: its collector is running, and will finish it", output);
    if (result == CLAIM_FAILED)
        return false;
    if (*spools && strcmp(spools, claim->folder) != 0) {
        if (*claim->folder)
            return rtl_fail(err, "%s: another job has since left %s; recover that one first",
                            spools, claim->partial);
        if (!args->output && access(claim->output, F_OK) == 0)
            return rtl_fail(err, "%s: %s exists; name another file with -o", spools, claim->output);
        if (!claim_record(claim, spools, store_spare_bytes(0), err))
            return false;
    }
    if (!collector_has_leftover(collector))
        return fail_for_nothing(output, err);
    if (!collector_resume(collector, !args->without_spools, err))
        return false;
    if (collector_recording(collector) && !args->wait_all)
        return rtl_fail(err, "%s: its job is still running; --wait-all collects until it ends",
                        output);
    while (collector->folder.job && !collector_close_if_idle(collector))
        collector_work(collector);
    return true;
}

/* Gives the finished database's name in `path`. */
static bool recover(const char *operand, const struct recover_args *args, char path[PATH_MAX],
                    struct rtl_error *err)
{
    char spools[PATH_MAX] = "";
    struct collector *collector = collector_create(cli_say);
    find_job(operand, path, spools);
    enum rtl_naming naming =
        args->output ? rtl_naming_of(args->output, args->force) : RTL_GIVEN_NAME;
    bool ok = (collector || rtl_fail_memory(err)) &&
              (!args->output ||
               rtl_check_target(args->output, &rtl_exporter_rpd.kind, naming, NULL, err)) &&
              take_over(collector, path, spools, args, err);
    if (ok) {
        collector->place = placement_choose;
        collector->place_context = &naming;
        ok = collector_finish(collector, args->output ? args->output : collector->claim.output,
                              err) &&
             (*collector->placed || rtl_fail(err, "%s: there was no event to recover", path));
    }
    if (ok && strcmp(collector->placed, collector->claim.output) != 0)
        snprintf(path, PATH_MAX, "%s", collector->placed);
    const bool is_part = ok && collector->has_lost_its_past && !args->without_spools;
    collector_destroy(collector);
    return is_part
               ? rtl_fail(err,
                          "%s: only a part was left to recover; `rtl summary` says what is missing",
                          path)
               : ok;
}

/* Other programs leave .partial files too. The caller frees the list, which ends with NULL. */
static char **keep_ours(const glob_t *found)
{
    char **ours = calloc(found->gl_pathc + 1, sizeof *ours), **next = ours;
    for (size_t i = 0; ours && i < found->gl_pathc; i++) {
        char output[PATH_MAX], spools[PATH_MAX];
        find_job(found->gl_pathv[i], output, spools);
        if (claim_is_left(output))
            *next++ = found->gl_pathv[i];
    }
    return ours;
}

static int run_recover(const struct cli_call *call, struct rtl_error *err)
{
    const struct recover_args *args = call->args;
    struct rtl_output json = {0};
    glob_t found = {0};
    char **plans = call->operands;
    char **ours = NULL;
    if (!*plans && glob("*.partial", 0, NULL, &found) == 0 && (ours = keep_ours(&found)))
        plans = ours;
    cli_say_if_force_is_idle(args->force, args->output);
    int status = CLI_FAILED;
    if (!*plans) {
        rtl_error_set(err, "nothing to recover: this folder has no unfinished trace");
    } else if (plans[1] && args->output) {
        rtl_error_set(err, "-o takes one trace, and there are several to recover");
        status = CLI_USAGE;
    } else if (rtl_output_open(&json, "-", NULL, err)) {
        status = CLI_DONE;
        rtl_output_text(&json, args->json ? "{\"recovered\": [" : "");
        for (const char *separator = ""; *plans; plans++) {
            char path[PATH_MAX];
            if (!recover(*plans, args, path, err)) {
                cli_say("%s", err->message);
                status = CLI_FAILED;
            } else if (args->json) {
                rtl_output_text(&json, separator);
                rtl_output_json_string(&json, path, strlen(path));
                separator = ", ";
            } else {
                fputs("recovered ", stdout);
                rtl_print_line(stdout, path);
            }
            err->message[0] = '\0';
        }
        rtl_output_text(&json, args->json ? "]}\n" : "");
        if (!rtl_output_commit(&json, err))
            status = CLI_FAILED;
    }
    free(ours);
    globfree(&found);
    return status;
}

const struct cli_command cli_recover = {
    .name = "recover",
    .operands = "[TRACE...]",
    .most_operands = CLI_ANY_NUMBER,
    .help = "finish the database of a job whose collector was killed",
    .details = "TRACE is the database's name, its NAME.partial, or the folder of its spools.\n"
               "With none, every unfinished trace in the current folder is recovered.",
    .groups = RTL_GROUPS({options, 0}),
    .args_size = sizeof(struct recover_args),
    .run = run_recover,
};
