#include "files/kinds.h"

#include <stdio.h>
#include <sys/stat.h>

static enum rtl_occupant judge_file(const char *path, const struct rtl_kind *kind)
{
    struct stat status;
    /* A pipe or a device is written into, and an empty file holds nothing to lose. */
    if (stat(path, &status) != 0 ||
        (!S_ISDIR(status.st_mode) && (!S_ISREG(status.st_mode) || !status.st_size)))
        return RTL_VACANT;
    if (S_ISDIR(status.st_mode))
        return RTL_OTHER;
    struct rtl_found_file found = {.path = path};
    struct rtl_error unreadable;
    enum rtl_occupant occupant = RTL_OTHER;
    if (rtl_file_open(&found.file, path, &unreadable)) {
        found.head = rtl_input_window(found.file.input);
        occupant = kind->judge(&found, kind);
    }
    rtl_file_close(&found.file);
    return occupant;
}

enum rtl_occupant rtl_occupant_of(const char *path, const struct rtl_kind *kind,
                                  char culprit[PATH_MAX])
{
    snprintf(culprit, PATH_MAX, "%s", path);
    return strcmp(path, "-") == 0 ? RTL_VACANT
           : kind->judge_set      ? kind->judge_set(path, culprit)
                                  : judge_file(path, kind);
}

enum rtl_occupant rtl_judge_by_opening(const struct rtl_found_file *found,
                                       const struct rtl_kind *kind)
{
    return rtl_span_starts(found->head, kind->detail) ? RTL_OURS : RTL_OTHER;
}
