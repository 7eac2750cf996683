/* The pages and completions that are installed, made from the tables of options. */
#ifndef RTL_CLI_MANUAL_MANUAL_H
#define RTL_CLI_MANUAL_MANUAL_H

#include "command.h"

/* NULL gives the page of rtl itself. */
void manual_print_page(FILE *file, const struct cli_command *command);

/* Each prints a script that completes the commands and their options. */
void manual_print_bash(FILE *file);
void manual_print_zsh(FILE *file);

static inline struct rtl_options manual_options_of(const struct cli_command *command)
{
    return cli_options_of(&(struct cli_call){.command = command});
}

#endif
