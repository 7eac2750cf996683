/* options: command-line options as data. Commands and the library's callers share them. */
#ifndef RTL_OPTIONS_OPTIONS_H
#define RTL_OPTIONS_OPTIONS_H

#include "base/array.h"
#include "base/error.h"
#include "model/event.h"

#include <stdint.h>

/* The value of a number that was not given and has no fallback. */
#define CLI_UNSET RTL_UNKNOWN

struct cli_numbers {
    int64_t *items;
    size_t count, capacity;
};

/* The texts are borrowed. */
struct cli_texts {
    const char **items;
    size_t count, capacity;
};

/* Each names the type of the field that it fills. */
enum cli_type {
    CLI_FLAG,    /* bool */
    CLI_BOOLEAN, /* bool: alone, or with a value such as "off" after "=" or as the next word */
    CLI_TEXT,    /* const char *, NULL if not given */
    CLI_CHOICE,  /* int: an index into `choices`, -1 if not given */
    CLI_COUNT,   /* int64_t, from `least` to `most` */
    CLI_SIZE,    /* int64_t bytes, from "4096", "64M" or "1.5GiB" */
    CLI_TIME,    /* int64_t ns, from "250ms"; a bare number is seconds */
    CLI_MICROS,  /* int64_t ns, likewise; a bare number is microseconds */
    CLI_NUMBERS, /* struct cli_numbers, from "0,2-3"; may be repeated */
    CLI_TEXTS,   /* struct cli_texts: one word, or all up to the next option if "--" follows */
    CLI_WORDS,   /* struct cli_texts: all the words up to the next option */
    CLI_REAL,    /* double, 0 or more, perhaps with a percent sign; NAN if not given */
};

struct cli_option {
    const char *name;  /* without dashes; users may write - and _ alike */
    const char *alias; /* another long name */
    char letter;
    enum cli_type type;
    size_t offset;
    const char *value;          /* what --help calls it: "FILE" */
    const char *fallback;       /* parsed as if the user had given it */
    const char *alone;          /* the value if none follows, where it may be left out */
    const char *const *choices; /* ends with NULL */
    int64_t least, most;        /* a `most` of 0 is no limit */
    const char *help;
};

/* Rows that fill one struct, which lies at `offset` in the command's arguments. */
struct cli_group {
    const struct cli_option *options;
    size_t count;
    size_t offset;
};

#define CLI_GROUP(rows, at)       \
    {                             \
        rows, RTL_COUNT(rows), at \
    }

enum { CLI_MOST_GROUPS = 12 };

/* Groups, and the struct that they fill. */
struct cli_options {
    const struct cli_group *groups, *more_groups; /* CLI_MOST_GROUPS each; either may be NULL */
    void *values;
    const char *program; /* whose --help an error points to */
};

/* The options of all groups, numbered from 0. NULL past the last. `field` may be NULL. */
const struct cli_option *cli_option_at(const struct cli_options *options, size_t index,
                                       void **field);

/* For zeroed values. Call cli_options_release whatever the outcome. */
bool cli_options_set_defaults(const struct cli_options *options, struct rtl_error *err);
/* Takes the option at `*words`, with its value, and advances past them. NULL ends the words. */
bool cli_options_take(const struct cli_options *options, const char *const **words,
                      struct rtl_error *err);

/* One value that an option was given. */
struct cli_setting {
    const struct cli_option *option;
    const char *text;
    bool continues; /* the list of the setting before it */
};

/* The caller frees the items. */
struct cli_settings {
    struct cli_setting *items;
    size_t count, capacity;
};

/* As cli_options_take, and adds what it sets to `given`. */
bool cli_options_take_noting(const struct cli_options *options, const char *const **words,
                             struct cli_settings *given, struct rtl_error *err);
/* By its name or alias. NULL if there is none. `field` may be NULL. */
const struct cli_option *cli_option_named(const struct cli_options *options, const char *name,
                                          size_t size, void **field);
void cli_options_release(const struct cli_options *options);

static inline bool cli_is_option(const char *word)
{
    return word[0] == '-' && word[1];
}

/* Sets the option's `field` from text. Also for settings that come from the environment. */
bool cli_set_value(const struct cli_option *option, void *field, const char *text,
                   struct rtl_error *err);

#endif
