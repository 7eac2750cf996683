/* A file in the job's folder, to which the collector appends the names that it stores. */
#include "collector/sinks/live/names.h"

#include "collector/files.h"
#include "io/draft.h"
#include "text/escape.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { LONGEST_NAME = 2000, PATH_BYTES = PATH_MAX + 8 };

static const char *path_in(const char *folder, char path[PATH_BYTES])
{
    snprintf(path, PATH_BYTES, "%s/names", folder);
    return path;
}

/* root reads the files of all users, so it must be a plain one. */
static FILE *open_to_read(const char *folder)
{
    char path[PATH_BYTES];
    const int fd = open(path_in(folder, path), O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    FILE *file = fd >= 0 ? fdopen(fd, "r") : NULL;
    if (fd >= 0 && !file)
        close(fd);
    return file;
}

FILE *names_open_to_add(const char *folder)
{
    char path[PATH_BYTES];
    return fopen(path_in(folder, path), "ae");
}

void names_add(FILE *file, uint64_t key, const char *name)
{
    if (file && fprintf(file, "%" PRIx64 " %.*s%c", key, LONGEST_NAME, name, '\0') > 0)
        fflush(file);
}

void names_add_stack(FILE *file, struct rtl_map *named, uint64_t site_key,
                     const struct rtl_trace *trace, uint32_t innermost)
{
    const uint32_t telling = rtl_telling_frame(trace, innermost);
    char text[LONGEST_NAME];
    if (!file || !innermost)
        return;
    for (uint32_t frame = innermost, caller; frame && !rtl_map_get(named, frame); frame = caller) {
        caller = trace->frames.items[frame].caller;
        const uint32_t shown = rtl_telling_frame(trace, caller);
        snprintf(text, sizeof text, "%x %s",
                 shown || rtl_telling_frame(trace, frame) ? shown : caller,
                 rtl_trace_text(trace, rtl_frame_location(trace, frame)->name));
        names_add(file, NAME_OF_FRAME(frame), text);
        rtl_map_put(named, frame, 1);
    }
    snprintf(text, sizeof text, "%x", telling ? telling : innermost);
    names_add(file, NAME_OF_SITE(site_key), text);
}

void names_print_stack(const struct names *names, uint64_t site_key, const char *first, FILE *file)
{
    enum { MOST_FRAMES = 32 };
    const char *text = names_find(names, NAME_OF_SITE(site_key));
    for (int depth = 0; text && (text = names_find(names, NAME_OF_FRAME(strtoul(text, NULL, 16))));
         depth++) {
        fprintf(file, "%*s%s\n", (int)strlen(first), depth ? "" : first,
                depth == MOST_FRAMES ? "..." : strchrnul(text, ' ') + (strchr(text, ' ') != NULL));
        text = depth == MOST_FRAMES ? NULL : text;
    }
}

static bool is_replaced(FILE *file, const char *folder)
{
    char path[PATH_BYTES];
    return access(path_in(folder, path), F_OK) == 0 && !files_is_named(fileno(file), path);
}

void names_read_more(struct names *names, const char *folder)
{
    if (names->file && is_replaced(names->file, folder)) {
        names_free(names);
        *names = (struct names){0};
    }
    FILE *file = names->file = names->file ? names->file : open_to_read(folder);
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
}

void names_free(struct names *names)
{
    if (names->file)
        fclose(names->file);
    rtl_map_free(&names->texts);
    rtl_arena_free(&names->arena);
}

FILE *names_rewrite(const char *folder, bool (*is_needed)(const void *context, uint64_t key),
                    const void *context)
{
    char path[PATH_BYTES];
    struct names names = {0};
    struct rtl_draft draft = {0};
    struct rtl_error err;
    names_read_more(&names, folder);
    FILE *file = rtl_draft_begin(&draft, path_in(folder, path), NULL, &err)
                     ? fopen(draft.temporary, "ae")
                     : NULL;
    for (size_t i = 0; file && i < names.texts.capacity; i++) {
        const uint64_t key = names.texts.slots[i].key;
        if (key && is_needed(context, key))
            names_add(file, key, names_find(&names, key));
    }
    if (file && (ferror(file) || !rtl_draft_commit(&draft, &err))) {
        fclose(file);
        file = NULL;
    }
    rtl_draft_discard(&draft);
    names_free(&names);
    return file;
}
