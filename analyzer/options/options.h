/*
 * Options as rows of data, and their parser. Commands, --help, the man pages and the library's
 * callers all read the same rows. A number that is not given and has no fallback is RTL_UNKNOWN.
 */
#ifndef RTL_OPTIONS_OPTIONS_H
#define RTL_OPTIONS_OPTIONS_H

#include "base/array.h"
#include "base/error.h"
#include "base/unknown.h"

struct rtl_numbers {
    int64_t *items;
    size_t count, capacity;
};

/* The texts are borrowed. */
struct rtl_texts {
    const char **items;
    size_t count, capacity;
};

/* Each names the type of the field that it fills. */
enum rtl_option_type {
    RTL_OPTION_FLAG,    /* bool */
    RTL_OPTION_BOOLEAN, /* bool: alone, or with a value such as "off" after "=" or as the next word
                         */
    RTL_OPTION_TEXT,    /* const char *, NULL if not given */
    RTL_OPTION_CHOICE,  /* int: an index into `choices`, -1 if not given */
    RTL_OPTION_COUNT,   /* int64_t, from `least` to `most` */
    RTL_OPTION_SIZE,    /* int64_t bytes, from "4096", "64M" or "1.5GiB" */
    RTL_OPTION_TIME,    /* int64_t ns, from "250ms"; a bare number is seconds */
    RTL_OPTION_MICROS,  /* int64_t ns, likewise; a bare number is microseconds */
    RTL_OPTION_NUMBERS, /* struct rtl_numbers, from "0,2-3"; may be repeated */
    RTL_OPTION_TEXTS, /* struct rtl_texts: one word, or all up to the next option if "--" follows */
    RTL_OPTION_WORDS, /* struct rtl_texts: all the words up to the next option */
    RTL_OPTION_REAL,  /* double, 0 or more, perhaps with a percent sign; NAN if not given */
};

struct rtl_option {
    const char *name;  /* without dashes; users may write - and _ alike */
    const char *alias; /* another long name */
    char letter;
    enum rtl_option_type type;
    size_t offset;
    const char *value;          /* what --help calls it: "FILE" */
    const char *fallback;       /* parsed as if the user had given it */
    const char *alone;          /* the value if none follows, where it may be left out */
    bool needs_equals;          /* before a value, since the next word may be a command */
    const char *const *choices; /* ends with NULL */
    int64_t least, most;        /* a `most` of 0 is no limit */
    const char *help;
};

/* Rows that fill one struct, which lies at `offset` in a larger one. A zeroed row ends them. */
struct rtl_option_group {
    const struct rtl_option *rows;
    size_t offset;
};

/* A list of groups, with the zeroed one that ends it. */
#define RTL_GROUPS(...) ((const struct rtl_option_group[]){__VA_ARGS__, {0}})

/* All the options of one call: for each list of groups, which may be NULL, the struct it fills. */
struct rtl_options {
    const char *program; /* whose --help an error points to */
    struct {
        const struct rtl_option_group *groups;
        void *values;
    } parts[2];
};

/* One value that an option was given. */
struct rtl_given_option {
    const struct rtl_option *option;
    const char *text;
    bool continues; /* the list of the entry before it */
};

/* The caller frees the items. */
struct rtl_given_options {
    struct rtl_given_option *items;
    size_t count, capacity;
};

/* The options, numbered from 0; NULL past the last. Sets `*field`, unless that is NULL. */
const struct rtl_option *rtl_option_at(const struct rtl_options *options, size_t index,
                                       void **field);
/* The same by name or alias; NULL if there is none. */
const struct rtl_option *rtl_option_named(const struct rtl_options *options, const char *name,
                                          size_t size, void **field);

/* Gives zeroed values their defaults. Call rtl_options_release whatever the outcome. */
bool rtl_options_set_defaults(const struct rtl_options *options, struct rtl_error *err);
/*
 * Takes the option at `*words`, with its value, and advances past them. NULL ends the words, which
 * the values then borrow. What it sets is added to `given`, unless that is NULL.
 */
bool rtl_options_take(const struct rtl_options *options, const char *const **words,
                      struct rtl_given_options *given, struct rtl_error *err);
/* Frees the lists among the values. */
void rtl_options_release(const struct rtl_options *options);

static inline bool rtl_is_option(const char *word)
{
    return word[0] == '-' && word[1];
}

/* For two of its fields. Texts and lists are equal only if neither was given. */
bool rtl_option_values_equal(const struct rtl_option *option, const void *one, const void *other);

/* Sets one `field` from text, as from the environment. The error does not name the option. */
bool rtl_option_set(const struct rtl_option *option, void *field, const char *text,
                    struct rtl_error *err);

#endif
