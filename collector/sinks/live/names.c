/* A file in the job's folder, to which the collector appends the names that it stores. */
#include "collector/sinks/live/names.h"

#include "text/escape.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_NAME = 2000 };

static FILE *open_names(const char *folder, const char *mode)
{
    char path[PATH_MAX + 8];
    snprintf(path, sizeof path, "%s/names", folder);
    return fopen(path, mode);
}

FILE *names_open_to_add(const char *folder)
{
    return open_names(folder, "ae");
}

void names_add(FILE *file, uint64_t key, const char *name)
{
    if (file && fprintf(file, "%" PRIx64 " %.*s%c", key, LONGEST_NAME, name, '\0') > 0)
        fflush(file);
}

void names_read_more(struct names *names, const char *folder)
{
    FILE *file = open_names(folder, "re");
    char *entry = NULL, *name;
    size_t room = 0;
    if (!file)
        return;
    fseek(file, names->bytes_read, SEEK_SET);
    for (ssize_t size; (size = getdelim(&entry, &room, '\0', file)) > 0 && !entry[size - 1];
         names->bytes_read += size) {
        const uint64_t key = strtoull(entry, &name, 16);
        const char *copy = *name ? rtl_arena_copy(&names->arena, name + 1, strlen(name + 1)) : NULL;
        if (copy)
            rtl_map_put(&names->texts, key, (uintptr_t)rtl_printable(&names->arena, copy));
    }
    free(entry);
    fclose(file);
}

void names_free(struct names *names)
{
    rtl_map_free(&names->texts);
    rtl_arena_free(&names->arena);
}
