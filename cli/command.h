/* A command and its options, as data. Parsing, defaults and --help read the same rows. */
#ifndef RTL_CLI_COMMAND_H
#define RTL_CLI_COMMAND_H

#include "reports/report.h"

#include <stdio.h>

enum cli_status { CLI_DONE, CLI_FAILED, CLI_USAGE, CLI_OVER_LIMIT };

enum { CLI_ANY_NUMBER = INT32_MAX };

struct cli_call {
    const struct cli_command *command;
    const char *program; /* "rtl summary", or the other tool's name that it runs under */
    bool compat;         /* it runs under such a name */
    void *args;
    struct rtl_request *request; /* if the command runs a report */
    char **operands;             /* ends with NULL */
    int operand_count;
    struct rtl_given_options given; /* the options, in their order */
};

struct cli_command {
    const char *name;        /* one word or two */
    const char *compat_name; /* the tool that it stands in for; cli/CMakeLists.txt makes the link */
    const char *operands;    /* for the usage line: "TRACE" */
    int least_operands, most_operands;
    bool stops_at_operand;                 /* all that follows the first operand is operands too */
    bool starts_programs;                  /* and so shows no progress until it says so */
    bool internal;                         /* rtl starts it itself, and --help does not list it */
    const char *help;                      /* one line */
    const char *details;                   /* more for --help, or NULL */
    void (*print_details)(FILE *file);     /* for those that come from a table */
    const struct rtl_option_group *groups; /* which fill the call's `args`; may be NULL */
    const struct rtl_report *report;       /* whose options it takes too, or NULL */
    size_t args_size;
    /* Returns the exit status. Unless that is 0, a message left in `err` is printed. */
    int (*run)(const struct cli_call *call, struct rtl_error *err);
};

/* Gives the commands in the order of --help, from 0. False past the last. */
bool cli_command_at(size_t index, struct cli_command *command);
/* The command that runs a report and writes its result. */
struct cli_command cli_command_of_report(const struct rtl_report *report);

static inline int cli_status_of(bool ok, const struct rtl_error *err)
{
    return ok ? CLI_DONE : err->kind == RTL_ERROR_USAGE ? CLI_USAGE : CLI_FAILED;
}

enum cli_parsed { CLI_PARSED, CLI_WANTS_HELP, CLI_WANTS_VERSION, CLI_MISUSED };

/* Fills in call->args and the operands from `words`, which it reorders. Then call cli_release. */
enum cli_parsed cli_parse(struct cli_call *call, char **words, struct rtl_error *err);
void cli_release(struct cli_call *call);

/* The command's options, bound to this call's arguments. */
struct rtl_options cli_options_of(const struct cli_call *call);

int cli_print_spelling(FILE *file, const struct rtl_option *option); /* "-o, --output FILE" */
void cli_print_overview(FILE *file);
void cli_print_help(FILE *file, const struct cli_call *call);

/* "rtl: MESSAGE" as one line on standard error, with control codes spelled out. */
RTL_PRINTF(1) void cli_say(const char *format, ...);

/* Says the warnings that are not yet said, or the remarks and asides. */
void cli_say_warnings(struct rtl_book *book);
void cli_say_remarks(const struct rtl_book *book);

/* The terminal's width, or COLUMNS, or a width that suits a file. */
size_t cli_width_of(FILE *file);

/* Silences cli_say, but for the error that ends the command. */
extern bool cli_is_quiet;

#endif
