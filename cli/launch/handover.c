/* The work that needs AMD's own libraries, done by the installed rocprofv3. */
#include "launch/handover.h"

#include "io/draft.h"
#include "launch/child.h"
#include "launch/command_line.h"
#include "launch/counters.h"
#include "launch/installed.h"
#include "launch/results.h"
#include "model/passes.h"
#include "model/scan.h"
#include "read/read.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* `operands` are in argv. */
static int run_words(struct words *words, char **operands, struct rtl_error *err)
{
    int status = CLI_FAILED;
    if (words->out_of_memory || !RTL_PUSH(&words->list, NULL) ||
        setenv(HANDED_OVER_VARIABLE, words->list.items[0], 1) != 0)
        rtl_fail_memory(err);
    else
        status = child_run((char **)words->list.items, operands, err);
    unsetenv(HANDED_OVER_VARIABLE);
    return status;
}

static int run_pass(const struct plan *plan, size_t pass, const char *folder, struct rtl_error *err)
{
    struct words words = {0};
    char counters[PATH_MAX] = "";
    const bool ok =
        spell_options(&words, plan, err) && counters_add(&words, plan, pass, counters, err);
    if (*folder) {
        words_add(&words, "--output-directory");
        words_add(&words, *folder == '-' ? rtl_arena_format(&words.arena, "./%s", folder) : folder);
    }
    words_add(&words, "--");
    for (char **operand = plan->call.operands; *operand; operand++)
        words_add(&words, *operand);
    const int status = ok ? run_words(&words, plan->call.operands, err) : CLI_FAILED;
    if (*counters)
        unlink(counters);
    words_free(&words);
    return status;
}

/* The files are rocprofv3's own, where it would put them. */
static int run_as_rocprofv3(const struct plan *plan, size_t passes, struct rtl_error *err)
{
    const bool makes_folders = counters_need_text_file(plan);
    const char *directory = plan->args->directory, *prefix = makes_folders       ? NULL
                                                             : plan->pass_prefix ? plan->pass_prefix
                                                             : passes > 1        ? "pass"
                                                                                 : NULL;
    int status = CLI_DONE;
    for (size_t pass = 1; pass <= (makes_folders ? 1 : passes) && status == CLI_DONE; pass++) {
        char folder[PATH_MAX + 128], own[32] = "";
        if (prefix)
            snprintf(own, sizeof own, "/%s_%zu", prefix, pass);
        snprintf(folder, sizeof folder, "%s%s%s%s",
                 directory               ? directory
                 : *plan->pass || prefix ? "."
                                         : "",
                 *plan->pass ? "/" : "", plan->pass, own);
        status = run_pass(plan, makes_folders ? EVERY_PASS : pass, folder, err);
    }
    return status;
}

static bool import_pass(const char *folder, struct rtl_trace **joined, struct rtl_error *err)
{
    struct rtl_trace *trace = NULL;
    bool ok = rtl_trace_read(folder, &trace, err) && rtl_trace_load(trace, err) &&
              (!*joined || rtl_trace_join_pass(*joined, trace, err));
    if (ok && !*joined)
        *joined = trace;
    else
        rtl_trace_destroy(trace);
    return ok || rtl_error_prefix(err, "rocprofv3 left nothing to import");
}

static int run_and_import(const struct plan *plan, size_t passes, struct rtl_error *err)
{
    struct output_names names;
    struct rtl_trace *trace = NULL;
    char root[PATH_MAX + 32], folder[PATH_MAX + 64];
    if (!names_choose(plan, getpid(), &names, err) ||
        !destination_make_folders(names.database, NULL, err))
        return CLI_FAILED;
    /* A new one, so that no earlier run's files are taken for this one's. */
    snprintf(root, sizeof root, "%s_rocprofv3_XXXXXX", names.stem);
    if (!mkdtemp(root)) {
        rtl_error_set_errno(err, "%s: cannot make the folder", root);
        return CLI_FAILED;
    }
    int status = CLI_DONE;
    bool ok = true;
    for (size_t pass = 1; ok && pass <= passes && status == CLI_DONE; pass++) {
        snprintf(folder, sizeof folder, "%s/pass_%zu", root, pass);
        status = run_pass(plan, pass, folder, err);
        if (status != CLI_DONE && !err->message[0])
            cli_say("rocprofv3 ended with status %d in pass %zu of %zu", status, pass, passes);
        ok = (status == CLI_DONE || access(folder, F_OK) == 0) && import_pass(folder, &trace, err);
    }
    if (trace) {
        char *words[COMMAND_NAMES], *command = command_line_of(command_line_stored(plan, words));
        rtl_trace_set_property(trace, "command", command ? command : "");
        free(command);
        const bool is_kept =
            results_are_kept(plan, &names, (int64_t)(trace->ops.count + trace->slices.count));
        ok &= !is_kept || (rtl_export(rtl_exporter_named("rpd"), trace,
                                      &(struct rtl_export_options){.path = names.database}, err) &&
                           results_write(plan, &names, NULL, err));
    }
    rtl_trace_destroy(trace);
    if (rmdir(root) != 0)
        cli_say("rocprofv3's own files are in %s", root);
    return status || ok ? status : CLI_FAILED;
}

bool handover_prepare(struct plan *plan, struct rtl_error *err)
{
    struct words words = {0};
    if (!installed_find(plan->args, plan->rocprofv3, err) ||
        !dialect_ask(&plan->dialect, plan->rocprofv3, err))
        return rtl_error_prefix(err, "--%s", plan->handed_for);
    const bool ok = counters_check(plan, err) && spell_options(&words, plan, err);
    words_free(&words);
    return ok;
}

int handover_run(const struct plan *plan, struct rtl_error *err)
{
    const size_t passes = counters_passes(plan);
    cli_say("for --%s, %s runs the program%s", plan->handed_for, plan->rocprofv3,
            passes > 1 ? ", once for each pass" : "");
    return (plan->call.compat ? run_as_rocprofv3 : run_and_import)(plan, passes, err);
}

int handover_list(struct plan *plan, struct rtl_error *err)
{
    struct words words = {0};
    int status = CLI_FAILED;
    if ((plan->dialect.help || dialect_ask(&plan->dialect, plan->rocprofv3, err)) &&
        spell_listing(&words, plan, err)) {
        cli_say("%s lists the counters and the kinds of PC sampling", plan->rocprofv3);
        status = run_words(&words, (char *[]){NULL}, err);
    }
    words_free(&words);
    return status;
}
