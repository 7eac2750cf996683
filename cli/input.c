/* Finds the running job that a command works on. */
#include "input.h"

#include "collector/job/find.h"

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
