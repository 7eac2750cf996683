/* Many allocations that never move and are freed together. */
#include "base/arena.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCK_SIZE = 64 << 10, ALIGNMENT = 8 };

struct rtl_arena_block {
    struct rtl_arena_block *previous;
    char bytes[];
};

static char *add_block(struct rtl_arena *arena, size_t size)
{
    struct rtl_arena_block *block = malloc(sizeof *block + size);
    if (!block)
        return NULL;
    block->previous = arena->blocks;
    arena->blocks = block;
    return block->bytes;
}

void *rtl_arena_alloc(struct rtl_arena *arena, size_t size)
{
    if (size > SIZE_MAX / 2)
        return NULL;
    size = size ? (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT : ALIGNMENT;
    if (size > arena->left) {
        /* A big request gets a block of its own, so the current one is not wasted. */
        if (size > BLOCK_SIZE / 4)
            return add_block(arena, size);
        char *bytes = add_block(arena, BLOCK_SIZE);
        if (!bytes)
            return NULL;
        arena->next = bytes;
        arena->left = BLOCK_SIZE;
    }
    char *result = arena->next;
    arena->next += size;
    arena->left -= size;
    return result;
}

char *rtl_arena_copy(struct rtl_arena *arena, const void *bytes, size_t size)
{
    char *copy = rtl_arena_alloc(arena, size + 1);
    if (!copy)
        return NULL;
    if (size)
        memcpy(copy, bytes, size);
    copy[size] = '\0';
    return copy;
}

char *rtl_arena_format(struct rtl_arena *arena, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    int size = vsnprintf(NULL, 0, format, args);
    va_end(args);
    char *text = size < 0 ? NULL : rtl_arena_alloc(arena, (size_t)size + 1);
    if (!text)
        return NULL;
    va_start(args, format);
    vsnprintf(text, (size_t)size + 1, format, args);
    va_end(args);
    return text;
}

void rtl_arena_adopt(struct rtl_arena *arena, struct rtl_arena *other)
{
    struct rtl_arena_block **oldest = &other->blocks;
    while (*oldest)
        oldest = &(*oldest)->previous;
    *oldest = arena->blocks;
    arena->blocks = other->blocks;
    *other = (struct rtl_arena){0};
}

void rtl_arena_free(struct rtl_arena *arena)
{
    while (arena->blocks) {
        struct rtl_arena_block *block = arena->blocks;
        arena->blocks = block->previous;
        free(block);
    }
    *arena = (struct rtl_arena){0};
}
