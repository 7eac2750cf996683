/* Many allocations that never move and are freed together. A zeroed arena is empty. */
#ifndef RTL_BASE_ARENA_H
#define RTL_BASE_ARENA_H

#include "base/error.h"

#include <stddef.h>

struct rtl_arena {
    struct rtl_arena_block *blocks;
    char *next;
    size_t left;
};

/* All return NULL when out of memory. Memory is aligned to 8 bytes and not zeroed. */
void *rtl_arena_alloc(struct rtl_arena *arena, size_t size);
/* The copy is followed by a NUL. */
char *rtl_arena_copy(struct rtl_arena *arena, const void *bytes, size_t size);
RTL_PRINTF(2) char *rtl_arena_format(struct rtl_arena *arena, const char *format, ...);

/* Takes over what `other` holds, and leaves that empty. */
void rtl_arena_adopt(struct rtl_arena *arena, struct rtl_arena *other);
/* Leaves the arena empty and usable. */
void rtl_arena_free(struct rtl_arena *arena);

#endif
