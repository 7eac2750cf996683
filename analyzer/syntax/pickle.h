/* Python's pickle format, protocols 2 to 5, as plain data. One that names code is refused. */
#ifndef RTL_SYNTAX_PICKLE_H
#define RTL_SYNTAX_PICKLE_H

#include "base/arena.h"
#include "base/array.h"
#include "io/input.h"

enum rtl_pickled_type {
    RTL_PICKLED_OTHER, /* None, a real number, bytes */
    RTL_PICKLED_INTEGER,
    RTL_PICKLED_TEXT,
    RTL_PICKLED_LIST, /* or a tuple or set */
    RTL_PICKLED_DICT, /* its items are keys and values in turn */
};

/* Values may be shared, and may hold themselves. */
struct rtl_pickled {
    enum rtl_pickled_type type;
    uint32_t note; /* the caller's; 0 at first */
    union {
        int64_t integer;
        struct rtl_span text; /* a NUL follows it */
        RTL_ARRAY(struct rtl_pickled *) list;
    };
};

/* A zeroed one is empty. */
struct rtl_pickle {
    struct rtl_pickled *root;
    struct rtl_arena arena;
};

bool rtl_is_pickle(struct rtl_span start);
/* Free it whatever the outcome. */
bool rtl_pickle_read(struct rtl_pickle *pickle, struct rtl_input *input, struct rtl_error *err);
void rtl_pickle_free(struct rtl_pickle *pickle);

/* These accept NULL, and give NULL, 0 or `otherwise` unless there is such a key with that type. */
struct rtl_pickled *rtl_pickled_at(const struct rtl_pickled *dict, const char *key,
                                   enum rtl_pickled_type type);
int64_t rtl_pickled_integer(const struct rtl_pickled *dict, const char *key, int64_t otherwise);
struct rtl_span rtl_pickled_text(const struct rtl_pickled *dict, const char *key);

static inline size_t rtl_pickled_count(const struct rtl_pickled *list)
{
    return list && list->type == RTL_PICKLED_LIST ? list->list.count : 0;
}

#endif
