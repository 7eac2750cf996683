/*
 * A file in the job's folder, to which the collector appends the names that it stores. The
 * spools forget them, and the database is the collector's alone.
 */
#ifndef RTL_COLLECTOR_SINKS_LIVE_NAMES_H
#define RTL_COLLECTOR_SINKS_LIVE_NAMES_H

#include "base/arena.h"
#include "base/map.h"

#include <stdio.h>

/* A kernel's key is its symbol's id. */
#define NAME_OF_THREAD(tid) (UINT64_C(1) << 63 | (uint32_t)(tid))
#define NAME_OF_GPU(gpu) (UINT64_C(1) << 62 | (uint32_t)(gpu))

/* NULL on failure, which costs only the live view its names. */
FILE *names_open_to_add(const char *folder);
void names_add(FILE *file, uint64_t key, const char *name); /* accepts NULL */

/* A zeroed one is empty. */
struct names {
    struct rtl_map texts;
    struct rtl_arena arena;
    long bytes_read;
};

/* Reads the names that were added since the last call. */
void names_read_more(struct names *names, const char *folder);
void names_free(struct names *names);

/* Fit to print. NULL if it is not known. */
static inline const char *names_find(const struct names *names, uint64_t key)
{
    return (const char *)(uintptr_t)rtl_map_get(&names->texts, key);
}

#endif
