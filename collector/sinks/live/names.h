/*
 * A file in the job's folder, to which the collector appends the names that it stores. The
 * spools forget them, and the database is the collector's alone.
 */
#ifndef RTL_COLLECTOR_SINKS_LIVE_NAMES_H
#define RTL_COLLECTOR_SINKS_LIVE_NAMES_H

#include "model/trace.h"

#include <stdio.h>

/* A kernel's key is its symbol's id. */
#define NAME_OF_THREAD(tid) (UINT64_C(1) << 63 | (uint32_t)(tid))
#define NAME_OF_GPU(gpu) (UINT64_C(1) << 62 | (uint32_t)(gpu))
/* Each of these has the number of a frame, in hexadecimal: the innermost, or the caller and a name.
 */
#define NAME_OF_SITE(key) (UINT64_C(1) << 61 | (key))
#define NAME_OF_FRAME(frame) (UINT64_C(1) << 60 | (uint32_t)(frame))
#define NAME_OF_TOTAL(index) (UINT64_C(1) << 59 | (uint32_t)(index)) /* see meter/metrics.h */

#define NAME_OF_A_BATCH "(kernels of a batch)"

/* NULL on failure, which costs only the live view its names. */
FILE *names_open_to_add(const char *folder);
void names_add(FILE *file, uint64_t key, const char *name); /* accepts NULL */
/* `named` is the set of the frames that were added before. */
void names_add_stack(FILE *file, struct rtl_map *named, uint64_t site_key,
                     const struct rtl_trace *trace, uint32_t frame);

/* Replaces the file with one of the names that are still needed, and opens that to add. NULL on
 * failure. */
FILE *names_rewrite(const char *folder, bool (*is_needed)(const void *context, uint64_t key),
                    const void *context);

/* A zeroed one is empty. */
struct names {
    struct rtl_map texts;
    struct rtl_arena arena;
    FILE *file; /* stays open, and so outlasts the job */
    long bytes_read;
};

/* Reads the names that were added since the last call. Earlier texts may then be gone. */
void names_read_more(struct names *names, const char *folder);
void names_free(struct names *names);

/* Fit to print. NULL if it is not known. */
static inline const char *names_find(const struct names *names, uint64_t key)
{
    return (const char *)(uintptr_t)rtl_map_get(&names->texts, key);
}

/* Prints a line for each frame that tells much, after `first` and then after as many spaces. */
void names_print_stack(const struct names *names, uint64_t site_key, const char *first, FILE *file);

#endif
