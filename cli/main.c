/* Finds the command that was asked for, and runs it. */
#include "command.h"

#include "endings.h"
#include "io/progress.h"

#include <sqlite3.h>
#include <string.h>

/* How many of `words` spell `name`, or 0. */
static int words_matching(const char *name, char **words)
{
    size_t first = strcspn(name, " ");
    if (strlen(words[0]) != first || strncmp(words[0], name, first) != 0)
        return 0;
    if (!name[first])
        return 1;
    return words[1] && strcmp(words[1], name + first + 1) == 0 ? 2 : 0;
}

/* Takes the command's name off `words`. False if there is no such command. */
static bool take_command(char ***words, struct cli_command *best)
{
    struct cli_command each;
    int longest = 0;
    for (size_t i = 0; cli_command_at(i, &each); i++) {
        int count = words_matching(each.name, *words);
        if (count > longest) {
            *best = each;
            longest = count;
        }
    }
    *words += longest;
    return longest;
}

static int print_version(void)
{
    printf("rtl %s\n", RTL_VERSION);
    return CLI_DONE;
}

static int run_command(struct cli_call *call, char **words, bool wants_help, struct rtl_error *err)
{
    int status = CLI_DONE;
    switch (wants_help ? CLI_WANTS_HELP : cli_parse(call, words, err)) {
    case CLI_PARSED:
        cli_remove_drafts_on_signals();
        if (!call->command->starts_programs && !call->command->internal) {
            cli_end_if_sqlite_lacks_memory();
            rtl_progress_start();
        }
        status = call->command->run(call, err);
        rtl_progress_stop();
        break;
    case CLI_WANTS_HELP:
        cli_print_help(stdout, call);
        break;
    case CLI_WANTS_VERSION:
        print_version();
        break;
    case CLI_MISUSED:
        status = CLI_USAGE;
        break;
    }
    cli_release(call);
    return status == CLI_USAGE && err->kind == RTL_ERROR_MEMORY ? CLI_FAILED : status;
}

static int run_rtl(char **words, struct rtl_error *err)
{
    if (!*words) {
        cli_print_overview(stderr);
        return CLI_USAGE;
    }
    if (strcmp(*words, "--version") == 0 || strcmp(*words, "-V") == 0)
        return print_version();
    bool wants_help =
        strcmp(*words, "help") == 0 || strcmp(*words, "--help") == 0 || strcmp(*words, "-h") == 0;
    words += wants_help;
    if (!*words) {
        cli_print_overview(stdout);
        return CLI_DONE;
    }
    struct cli_command command;
    if (!take_command(&words, &command)) {
        rtl_error_set(err, "unknown command '%s'; see 'rtl --help'", *words);
        return CLI_USAGE;
    }
    char program[64];
    snprintf(program, sizeof program, "rtl %s", command.name);
    struct cli_call call = {.command = &command, .program = program};
    return run_command(&call, words, wants_help, err);
}

/* Finds the command that stands in for the tool of this name. */
static bool find_compat(const char *program, struct cli_command *command)
{
    for (size_t i = 0; cli_command_at(i, command); i++)
        if (command->compat_name && strcmp(command->compat_name, program) == 0)
            return true;
    return false;
}

int main(int argc, char **argv)
{
    if (argc < 1)
        return CLI_USAGE;
    /* Counting its memory costs SQLite a lock for each row that it stores. */
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
    struct rtl_error err = {0};
    const char *program = basename(argv[0]);
    struct cli_command command;
    struct cli_call call = {.command = &command, .program = program, .compat = true};
    int status = find_compat(program, &command) ? run_command(&call, argv + 1, false, &err)
                                                : run_rtl(argv + 1, &err);
    if (status == CLI_DONE && (fflush(stdout) != 0 || ferror(stdout))) {
        rtl_error_set_errno(&err, "cannot write to standard output");
        status = CLI_FAILED;
    }
    cli_is_quiet = false;
    if (status != CLI_DONE && err.message[0])
        cli_say("%s", err.message);
    return status;
}
