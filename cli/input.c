#include "input.h"

#include "base/text.h"
#include "collector/job/find.h"
#include "read/read.h"

#include <inttypes.h>
#include <sys/stat.h>

int cli_open_trace(const char *path, const struct cli_selection *selection,
                   struct rtl_trace **trace, struct rtl_error *err)
{
    return cli_open_trace_without(path, 0, selection, trace, err);
}

int cli_open_trace_without(const char *path, unsigned unwanted,
                           const struct cli_selection *selection, struct rtl_trace **trace,
                           struct rtl_error *err)
{
    *trace = NULL;
    /* Times count from the first event, of whatever kind. */
    if (selection && (selection->start_ns != RTL_UNKNOWN || selection->end_ns != RTL_UNKNOWN))
        unwanted = 0;
    if (selection && !cli_selection_check(selection, err))
        return CLI_USAGE;
    if (!rtl_trace_read_without(path, unwanted, trace, err))
        return CLI_FAILED;
    for (size_t i = 0; i < (*trace)->warnings.count; i++)
        cli_say("%s: warning: %s", path, rtl_trace_text(*trace, (*trace)->warnings.items[i]));
    return !selection || cli_selection_apply(*trace, selection, err) ? CLI_DONE : CLI_FAILED;
}

void cli_warn_of_flaws(const struct rtl_trace *trace)
{
    for (size_t i = 0; i < trace->flaws.count; i++) {
        const struct rtl_flaw_count *each = &trace->flaws.items[i];
        cli_say("%s: warning: %s %" PRId64 " %s", trace->path,
                each->flaw->dropped ? "dropped" : "repaired", each->count, each->flaw->description);
    }
}

char *cli_path_beside(const char *input, const char *ending)
{
    char *stem = strdup(strcmp(input, "-") == 0 ? "trace" : input), *path;
    if (!stem)
        return NULL;
    struct stat status;
    if (stat(stem, &status) == 0 && S_ISDIR(status.st_mode)) {
        char *folder = realpath(stem, NULL);
        free(stem);
        stem = folder;
    } else {
        if (rtl_has_suffix(stem, ".gz") || rtl_has_suffix(stem, ".zst"))
            *strrchr(stem, '.') = '\0';
        char *name = basename(stem), *dot = strrchr(name, '.');
        if (dot && dot > name)
            *dot = '\0';
    }
    if (!stem || asprintf(&path, "%s%s", stem, ending) < 0)
        path = NULL;
    free(stem);
    return path;
}

int cli_find_job(const char *operand, char folder[PATH_MAX], struct rtl_error *err)
{
    static const struct cli_option option = {.type = CLI_COUNT, .least = 1, .most = INT32_MAX};
    int64_t pid;
    if (!cli_set_value(&option, &pid, operand, err)) {
        rtl_error_set(err, "'%.60s' is not a process's id; `rtl top --once` lists the jobs",
                      operand);
        return CLI_USAGE;
    }
    return find_job_of((int)pid, folder, err) ? CLI_DONE : CLI_FAILED;
}
