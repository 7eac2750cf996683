/* Opens the trace, or finds the running job, that a command works on. */
#include "input.h"

#include "collector/job/find.h"
#include "inputs/trace.h"

bool cli_open_trace(const char *path, const struct rtl_selection_options *selection,
                    struct rtl_trace **trace, struct rtl_error *err)
{
    struct rtl_book book = {0};
    *trace = NULL;
    if (selection && !rtl_selection_options_check(selection, err))
        return rtl_blame_usage(err);
    const bool ok = rtl_open_selected(path, 0, selection, trace, err);
    rtl_pass_on_warnings(*trace, &book);
    cli_say_warnings(&book);
    rtl_book_free(&book);
    return ok;
}

void cli_warn_of_flaws(const struct rtl_trace *trace)
{
    struct rtl_book book = {0};
    rtl_pass_on_flaws(trace, &book);
    cli_say_remarks(&book);
    rtl_book_free(&book);
}

int cli_find_job(const char *operand, char folder[PATH_MAX], struct rtl_error *err)
{
    static const struct rtl_option option = {
        .type = RTL_OPTION_COUNT, .least = 1, .most = INT32_MAX};
    int64_t pid;
    if (!rtl_option_set(&option, &pid, operand, err)) {
        rtl_error_set(err, "'%.60s' is not a process's id; `rtl top --once` lists the jobs",
                      operand);
        return CLI_USAGE;
    }
    return find_job_of((int)pid, folder, err) ? CLI_DONE : CLI_FAILED;
}
