/* Parses a command's options and operands. */
#include "command.h"

#include <string.h>

static bool check_operands(const struct cli_call *call, struct rtl_error *err)
{
    const struct cli_command *command = call->command;
    if (call->operand_count < command->least_operands)
        return rtl_fail(err, "missing operand; usage: %s [options] %s", call->program,
                        command->operands);
    if (call->operand_count > command->most_operands)
        return rtl_fail(err, "unexpected operand '%s'; see '%s --help'",
                        call->operands[command->most_operands], call->program);
    return true;
}

struct rtl_options cli_options_of(const struct cli_call *call)
{
    const struct rtl_report *report = call->command->report;
    return (struct rtl_options){
        call->program,
        {{report ? report->options : NULL, call->request}, {call->command->groups, call->args}}};
}

static struct rtl_options own_options(const struct cli_call *call)
{
    return (struct rtl_options){.parts = {{call->command->groups, call->args}}};
}

static bool make_values(struct cli_call *call, struct rtl_error *err)
{
    if (!(call->args = calloc(1, RTL_MAX(call->command->args_size, 1))))
        return rtl_fail_memory(err);
    const struct rtl_options options = own_options(call);
    return rtl_options_set_defaults(&options, err) &&
           (!call->command->report ||
            rtl_request_create(call->command->report, &call->request, err));
}

static bool fill_request(const struct cli_call *call, struct rtl_error *err)
{
    call->request->sheets.compat = call->compat;
    for (int i = 0; i < call->operand_count; i++)
        if (!RTL_PUSH(&call->request->paths, call->operands[i]))
            return rtl_fail_memory(err);
    return true;
}

enum cli_parsed cli_parse(struct cli_call *call, char **words, struct rtl_error *err)
{
    call->operands = words;
    if (!make_values(call, err))
        return CLI_MISUSED;
    const struct rtl_options options = cli_options_of(call);
    bool only_operands = false;
    for (const char *const *next = (const char *const *)words; *next;) {
        if (only_operands || !rtl_is_option(*next)) {
            words[call->operand_count++] = (char *)*next++;
            only_operands |= call->command->stops_at_operand;
        } else if (strcmp(*next, "--") == 0) {
            only_operands = true;
            next++;
        } else if (strcmp(*next, "--help") == 0 || strcmp(*next, "-h") == 0) {
            return CLI_WANTS_HELP;
        } else if (strcmp(*next, "--version") == 0 &&
                   !rtl_option_named(&options, "version", strlen("version"), NULL)) {
            return CLI_WANTS_VERSION;
        } else if (!rtl_options_take(&options, &next, &call->given, err)) {
            return CLI_MISUSED;
        }
    }
    words[call->operand_count] = NULL;
    return check_operands(call, err) && (!call->request || fill_request(call, err)) ? CLI_PARSED
                                                                                    : CLI_MISUSED;
}

void cli_release(struct cli_call *call)
{
    if (call->args) {
        const struct rtl_options options = own_options(call);
        rtl_options_release(&options);
    }
    rtl_request_destroy(call->request);
    call->request = NULL;
    free(call->args);
    free(call->given.items);
    call->given = (struct rtl_given_options){0};
    call->args = NULL;
}
