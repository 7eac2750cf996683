/* Writes the man pages. */
#include "manual/manual.h"

#include <stdlib.h>
#include <string.h>

static void put_text(FILE *file, const char *text)
{
    for (const char *at = text; *at; at++) {
        if (at == text || at[-1] == '\n')
            fputs("\\&", file);
        if (*at == '\\' || *at == '-')
            fputs(*at == '-' ? "\\-" : "\\e", file);
        else
            fputc(*at, file);
    }
}

static void put_page_name(FILE *file, const struct cli_command *command)
{
    fputs("rtl", file);
    for (const char *at = command ? command->name : ""; *at; at++)
        fprintf(file, *at == ' ' ? "\\-" : at == command->name ? "\\-%c" : "%c", *at);
}

/* Prints through `print`, and escapes what it printed. */
static void put_printed(FILE *file, void (*print)(FILE *, const void *), const void *subject)
{
    char *text = NULL;
    size_t size;
    FILE *memory = open_memstream(&text, &size);
    if (memory) {
        print(memory, subject);
        fclose(memory);
        put_text(file, text);
    }
    free(text);
}

static void print_spelling(FILE *file, const void *option)
{
    cli_print_spelling(file, option);
}

static void print_details(FILE *file, const void *subject)
{
    const struct cli_command *command = subject;
    if (command->details)
        fprintf(file, "%s\n", command->details);
    if (command->print_details)
        command->print_details(file);
}

static void put_command(FILE *file, const struct cli_command *command)
{
    const struct rtl_options options = manual_options_of(command);
    const struct rtl_option *option;
    fprintf(file, ".SH SYNOPSIS\n.B rtl %s\n[options] ", command->name);
    put_text(file, command->operands ? command->operands : "");
    if (command->details || command->print_details) {
        fputs("\n.SH DESCRIPTION\n.nf\n", file);
        put_printed(file, print_details, command);
        fputs(".fi", file);
    }
    fputs("\n.SH OPTIONS\n", file);
    for (size_t i = 0; (option = rtl_option_at(&options, i, NULL)); i++) {
        fputs(".TP\n\\fB", file);
        put_printed(file, print_spelling, option);
        fputs("\\fR\n", file);
        put_text(file, option->help);
        if (option->fallback) {
            fputs(" (default: ", file);
            put_text(file, option->fallback);
            fputc(')', file);
        }
        fputc('\n', file);
    }
    fputs(".SH SEE ALSO\n.BR rtl (1)\n", file);
}

static void put_overview(FILE *file)
{
    struct cli_command each;
    fputs(".SH SYNOPSIS\n.B rtl\nCOMMAND [options] ...\n.SH COMMANDS\n", file);
    for (size_t i = 0; cli_command_at(i, &each); i++) {
        if (each.internal)
            continue;
        fputs(".TP\n.BR ", file);
        put_page_name(file, &each);
        fputs(" (1)\n", file);
        put_text(file, each.help);
        fputc('\n', file);
    }
    fputs(".SH EXIT STATUS\n0 done, 1 failed, 2 wrong usage, 3 over a limit given to compare.\nrtl "
          "trace gives its command's.\n.SH FILES\nThe whole manual is in share/doc/rtl.\n",
          file);
}

void manual_print_page(FILE *file, const struct cli_command *command)
{
    fputs(".TH ", file);
    put_page_name(file, command);
    fputs(" 1 \"\" \"rtl " RTL_VERSION "\"\n.SH NAME\n", file);
    put_page_name(file, command);
    fputs(" \\- ", file);
    put_text(file,
             command ? command->help
                     : "trace a ROCm program's GPU work, and analyse traces from any GPU profiler");
    fputc('\n', file);
    if (command)
        put_command(file, command);
    else
        put_overview(file);
}
