/* One value of a database's row. */
#ifndef RTL_SQLITE_FIELD_H
#define RTL_SQLITE_FIELD_H

#include <stdbool.h>
#include <stdint.h>

/* NULL reads as 0, or as "" in a column selected as text. */
struct rtl_field {
    union {
        int64_t integer;
        const char *text; /* until the next row */
    };
    bool is_integer; /* as stored */
};

static inline int64_t rtl_integer_or(struct rtl_field field, int64_t fallback)
{
    return field.is_integer ? field.integer : fallback;
}

#endif
