/*
 * What an operator's arguments and formulas are made of. Values are Python's, since traces
 * and sheets spell them so. They are immutable, and what they point to lives in an arena.
 */
#ifndef RTL_ANALYSIS_OPERATORS_VALUE_H
#define RTL_ANALYSIS_OPERATORS_VALUE_H

#include "base/arena.h"
#include "base/span.h"

#include <stdint.h>

enum rtl_value_kind {
    RTL_VALUE_NONE, /* also "not known" */
    RTL_VALUE_BOOL,
    RTL_VALUE_INT,
    RTL_VALUE_REAL,
    RTL_VALUE_TEXT,
    RTL_VALUE_TUPLE,
    RTL_VALUE_LIST,
};

/* A zeroed one is None. */
struct rtl_value {
    enum rtl_value_kind kind;
    uint32_t count; /* of a tuple or list */
    union {
        int64_t integer; /* of a bool too */
        double real;
        const char *text;
        const struct rtl_value *items;
    };
};

#define RTL_NONE ((struct rtl_value){0})

static inline struct rtl_value rtl_value_bool(bool truth)
{
    return (struct rtl_value){.kind = RTL_VALUE_BOOL, .integer = truth};
}

static inline struct rtl_value rtl_value_int(int64_t integer)
{
    return (struct rtl_value){.kind = RTL_VALUE_INT, .integer = integer};
}

/* None unless it is finite. */
struct rtl_value rtl_value_real(double real);

/* Borrows the text. None for NULL. */
static inline struct rtl_value rtl_value_text(const char *text)
{
    return text ? (struct rtl_value){.kind = RTL_VALUE_TEXT, .text = text} : RTL_NONE;
}

/* Borrows the items. */
static inline struct rtl_value rtl_value_tuple(const struct rtl_value *items, size_t count)
{
    return (struct rtl_value){.kind = RTL_VALUE_TUPLE, .count = (uint32_t)count, .items = items};
}

static inline bool rtl_value_is_sequence(struct rtl_value value)
{
    return value.kind == RTL_VALUE_TUPLE || value.kind == RTL_VALUE_LIST;
}

static inline bool rtl_value_is_whole(struct rtl_value value)
{
    return value.kind == RTL_VALUE_INT || value.kind == RTL_VALUE_BOOL;
}

/* Counts from the end if negative. None if there is no such item. */
struct rtl_value rtl_value_item(struct rtl_value sequence, int64_t index);
/* NAN unless it is a number or a bool. */
double rtl_value_number(struct rtl_value value);
bool rtl_value_truth(struct rtl_value value);
bool rtl_value_equal(struct rtl_value a, struct rtl_value b);

/*
 * Reads JSON or a Python literal, without objects: arrays become tuples. What is neither, or is
 * nested too deeply, gives None. False only when out of memory.
 */
bool rtl_value_parse(struct rtl_arena *arena, struct rtl_span text, struct rtl_value *value);

/* As Python's repr(): (1, 2), 'a', None, 0.5. NULL when out of memory. */
const char *rtl_value_literal(struct rtl_arena *arena, struct rtl_value value);

/* A value with a name: a model's parameter, or a fact given to a model. */
struct rtl_named_value {
    const char *name;
    struct rtl_value value;
};

/* {'M': 4, 'bias': False}. NULL when out of memory. */
const char *rtl_dict_literal(struct rtl_arena *arena, const struct rtl_named_value *entries,
                             size_t count);

#endif
