/* rtl replay: writes scripts that run a trace's operators alone. */
#include "output.h"
#include "reports/replay/scripts.h"
#include "target.h"

#define AT(name) .offset = offsetof(struct rtl_script_options, name)
static const struct rtl_option options[] = {
    {.name = "op",
     .type = RTL_OPTION_TEXTS,
     AT(chosen),
     .value = "INDEX|NAME",
     .help =
         "write the operator with this index in the list, or all with this name; may be repeated"},
    {.name = "all", .type = RTL_OPTION_FLAG, AT(all), .help = "write every operator"},
    {.name = "output-dir",
     .letter = 'o',
     .type = RTL_OPTION_TEXT,
     AT(folder),
     .value = "FOLDER",
     .help = "where the scripts and replay_ir.json go (default: beside the input)"},
    {.name = "json",
     .type = RTL_OPTION_FLAG,
     AT(json),
     .help = "print the list, or the arguments that were written, as JSON"},
    RTL_FORCE_OPTION(offsetof(struct rtl_script_options, force)),
    {0},
};

static bool replay(const struct rtl_script_options *args, const struct rtl_request *request,
                   struct rtl_result *result, struct rtl_error *err)
{
    struct rtl_book *book = &result->book;
    if (args->all || args->chosen.count) {
        const bool ok = rtl_write_replay_scripts(args, book, request->paths.items[0], err);
        cli_say_warnings(book);
        if (ok)
            cli_say_remarks(book);
        return ok;
    }
    if (!args->json)
        rtl_table_remove_column(rtl_book_table(book, "operators"), "replay_ir");
    return cli_write_result(request, result, &(struct cli_output_args){.json = args->json}, err);
}

static int run(const struct cli_call *call, struct rtl_error *err)
{
    const struct rtl_script_options *args = call->args;
    if (args->folder && !args->all && !args->chosen.count) {
        rtl_error_set(err, "-o: say what to write, with --op or --all");
        return CLI_USAGE;
    }
    cli_say_if_force_is_idle(args->force, args->folder);
    struct rtl_result result = {0};
    bool ok = rtl_request_check(call->request, call->program, err) &&
              rtl_report_run(call->request, &result, err);
    cli_say_warnings(&result.book);
    ok = ok && replay(args, call->request, &result, err);
    rtl_result_free(call->request, &result);
    return cli_status_of(ok, err);
}

const struct cli_command cli_replay = {
    .name = "replay",
    .operands = "TRACE",
    .least_operands = 1,
    .most_operands = 1,
    .help = "list a trace's operators, or write PyTorch scripts that run and time them alone",
    .groups = RTL_GROUPS({options, 0}),
    .report = &rtl_report_replay,
    .args_size = sizeof(struct rtl_script_options),
    .run = run,
};
