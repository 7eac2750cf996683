/*
 * One dense id for each distinct run of bytes. Single-threaded; a zeroed table is ready.
 * The table owns its strings, which never move, are aligned to 8 bytes and end in a NUL.
 * Any bytes will do, so it also numbers composite keys (structs without padding).
 */
#ifndef RTL_BASE_STRTAB_H
#define RTL_BASE_STRTAB_H

#include "base/arena.h"
#include "base/array.h"

#include <stdint.h>

/* 0 is the empty string; the others count from 1 in order of arrival. */
typedef uint32_t rtl_str;

struct rtl_strtab_entry {
    const char *text;
    uint32_t size, hash;
};

struct rtl_strtab {
    RTL_ARRAY(struct rtl_strtab_entry) entries; /* id - 1 */
    rtl_str *slots;
    size_t slot_count;
    struct rtl_arena arena;
};

/* False when out of memory, with the table as it was and `id` 0. */
bool rtl_strtab_intern(struct rtl_strtab *tab, const void *bytes, size_t size, rtl_str *id);
/* 0 if the bytes are not in the table. */
rtl_str rtl_strtab_find(const struct rtl_strtab *tab, const void *bytes, size_t size);
void rtl_strtab_free(struct rtl_strtab *tab);

static inline const char *rtl_strtab_text(const struct rtl_strtab *tab, rtl_str id)
{
    return id ? tab->entries.items[id - 1].text : "";
}

static inline size_t rtl_strtab_size(const struct rtl_strtab *tab, rtl_str id)
{
    return id ? tab->entries.items[id - 1].size : 0;
}

/* One more than the highest id. */
static inline size_t rtl_strtab_limit(const struct rtl_strtab *tab)
{
    return tab->entries.count + 1;
}

#endif
