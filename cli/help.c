/* Prints --help, from the commands' rows of options. */
#include "command.h"

#include <string.h>

enum { PAGE_WIDTH = 96, HELP_COLUMN = 32 };

/* Prints words from `column` on, wrapping to HELP_COLUMN. Returns the column reached. */
static int print_wrapped(FILE *file, const char *text, int column)
{
    while (*text) {
        int size = (int)strcspn(text, " ");
        if (column > HELP_COLUMN && column + 1 + size > PAGE_WIDTH)
            column = fprintf(file, "\n%*s", HELP_COLUMN, "") - 1;
        column += fprintf(file, "%s%.*s", column > HELP_COLUMN ? " " : "", size, text);
        text += size + (text[size] == ' ');
    }
    return column;
}

static int print_value_name(FILE *file, const struct rtl_option *option)
{
    static const char *const by_type[] = {
        [RTL_OPTION_FLAG] = NULL,       [RTL_OPTION_BOOLEAN] = "[BOOL]",
        [RTL_OPTION_TEXT] = "TEXT",     [RTL_OPTION_COUNT] = "N",
        [RTL_OPTION_SIZE] = "SIZE",     [RTL_OPTION_TIME] = "TIME",
        [RTL_OPTION_MICROS] = "US",     [RTL_OPTION_NUMBERS] = "LIST",
        [RTL_OPTION_TEXTS] = "TEXT...", [RTL_OPTION_WORDS] = "TEXT...",
        [RTL_OPTION_REAL] = "NUMBER",
    };
    const char *name = option->value ? option->value : by_type[option->type];
    if (name)
        return fprintf(file, " %s", name);
    int size = 0;
    for (size_t i = 0; option->choices && option->choices[i]; i++)
        size +=
            fprintf(file, "%s%s%s",
                    i                      ? "|"
                    : option->needs_equals ? "[="
                                           : " ",
                    option->choices[i], option->needs_equals && !option->choices[i + 1] ? "]" : "");
    return size;
}

int cli_print_spelling(FILE *file, const struct rtl_option *option)
{
    int size = option->letter ? fprintf(file, "-%c, ", option->letter) : 0;
    size += fprintf(file, "--%s", option->name);
    if (option->alias)
        size += fprintf(file, ", --%s", option->alias);
    return size + print_value_name(file, option);
}

static void print_option(FILE *file, const struct rtl_option *option)
{
    int column = fprintf(file, option->letter ? "  " : "      ");
    column += cli_print_spelling(file, option);
    if (column + 2 > HELP_COLUMN)
        column = fprintf(file, "\n") - 1;
    fprintf(file, "%*s", HELP_COLUMN - column, "");
    column = print_wrapped(file, option->help, HELP_COLUMN);
    if (option->fallback) {
        char fallback[PAGE_WIDTH];
        snprintf(fallback, sizeof fallback, "(default: %s)", option->fallback);
        print_wrapped(file, fallback, column);
    }
    fputc('\n', file);
}

void cli_print_help(FILE *file, const struct cli_call *call)
{
    static const struct rtl_option help = {.name = "help", .letter = 'h', .help = "show this text"};
    const struct cli_command *command = call->command;
    fprintf(file, "usage: %s [options] %s\n\n%s\n", call->program,
            command->operands ? command->operands : "", command->help);
    if (command->details)
        fprintf(file, "\n%s\n", command->details);
    if (command->print_details)
        command->print_details(file);
    fprintf(file, "\noptions:\n");
    const struct rtl_options options = cli_options_of(call);
    for (size_t i = 0; rtl_option_at(&options, i, NULL); i++)
        print_option(file, rtl_option_at(&options, i, NULL));
    print_option(file, &help);
}

void cli_print_overview(FILE *file)
{
    struct cli_command each;
    fprintf(file, "usage: rtl COMMAND [options] ...\n\n"
                  "Trace a ROCm program's GPU work, and analyse traces from any GPU profiler.\n\n"
                  "commands:\n");
    for (size_t i = 0; cli_command_at(i, &each); i++)
        if (!each.internal)
            fprintf(file, "  %-18s %s\n", each.name, each.help);
    fprintf(file, "\n'rtl COMMAND --help' lists a command's options; 'rtl --version' prints the "
                  "release.\n");
}
