/* Where a run's files go, from -d and -o. */
#include "launch/destination.h"

#include "io/draft.h"
#include "text/escape.h"

#include <string.h>
#include <unistd.h>

static const char *slash_after(const char *folder)
{
    return *folder && !rtl_has_suffix(folder, "/") ? "/" : "";
}

bool destination_path(const struct destination *destination, const struct placeholders *values,
                      char path[PATH_MAX], struct rtl_error *err)
{
    char folder[PATH_MAX] = "", whole_name[PATH_MAX];
    const char *pass = destination->pass ? destination->pass : "", *name = whole_name;
    if ((destination->directory &&
         !placeholders_expand(values, destination->directory, folder, err)) ||
        !placeholders_expand(values, destination->name, whole_name, err))
        return false;
    if (*name == '/') {
        name = basename(whole_name);
        snprintf(folder, sizeof folder, "%.*s", (int)(name - whole_name), whole_name);
    }
    int size = snprintf(path, PATH_MAX, "%s%s%s%s%s", folder, slash_after(folder), pass,
                        slash_after(pass), name);
    return size < PATH_MAX || rtl_fail(err, "%.200s...: the path is too long", path);
}

/* False if the path names no folder, or only the root. */
static bool drop_last_part(char *path)
{
    char *slash = strrchr(path, '/');
    while (slash && slash > path && slash[-1] == '/')
        slash--;
    if (slash)
        *slash = '\0';
    return slash && *path;
}

bool destination_make_folders(const char *file, struct new_folders *made, struct rtl_error *err)
{
    struct new_folders folders = {0};
    char existing[PATH_MAX];
    snprintf(folders.deepest, sizeof folders.deepest, "%s", file);
    snprintf(existing, sizeof existing, "%s", file);
    while (drop_last_part(existing) && access(existing, F_OK) != 0)
        folders.count++;
    drop_last_part(folders.deepest);
    if (made)
        *made = folders;
    return !folders.count || rtl_make_folder(folders.deepest, err);
}

void destination_tidy(struct new_folders *made)
{
    for (; made->count && rmdir(made->deepest) == 0; made->count--)
        drop_last_part(made->deepest);
    made->count = 0;
}
