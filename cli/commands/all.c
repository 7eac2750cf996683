/* Every command, in the order of --help. Most come from the list of reports. */
#include "command.h"

RTL_LIST(struct cli_command, cli_before_reports, cli_trace, cli_top, cli_ctl, cli_metrics);
RTL_LIST(struct cli_command, cli_after_reports, cli_view, cli_query, cli_convert, cli_merge,
         cli_split, cli_replay, cli_recover, cli_collect, cli_doctor, cli_doctor_probe, cli_manual);

static bool find_in(const struct cli_command *const *list, size_t *index,
                    struct cli_command *command)
{
    for (; *list; list++)
        if (!(*index)--) {
            *command = **list;
            return true;
        }
    return false;
}

bool cli_command_at(size_t index, struct cli_command *command)
{
    if (find_in(cli_before_reports, &index, command))
        return true;
    /* Those that answer on the terminal come first. */
    for (int prints = 1; prints >= 0; prints--)
        for (const struct rtl_report *const *each = rtl_reports; *each; each++)
            if ((*each)->command && ((*each)->print != NULL) == prints && !index--) {
                *command = cli_command_of_report(*each);
                return true;
            }
    return find_in(cli_after_reports, &index, command);
}
