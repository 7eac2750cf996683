/*
 * Tells whether the file that an output would replace is of the output's kind, and whether rtl
 * wrote it.
 */
#include "targets/kinds.h"

#include <stdio.h>
#include <sys/stat.h>

static enum rtl_existing classify_file(const char *path, const struct rtl_file_kind *kind)
{
    struct stat status;
    /* A pipe or a device is written into, and an empty file holds nothing to lose. */
    if (stat(path, &status) != 0 ||
        (!S_ISDIR(status.st_mode) && (!S_ISREG(status.st_mode) || !status.st_size)))
        return RTL_NO_FILE;
    if (S_ISDIR(status.st_mode))
        return RTL_OTHER_FILE;
    struct rtl_found_file found = {.path = path};
    struct rtl_error unreadable;
    enum rtl_existing existing = RTL_OTHER_FILE;
    if (rtl_file_open_unrecognised(&found.file, path, &unreadable)) {
        found.head = rtl_input_window(found.file.input);
        existing = kind->classify(&found, kind);
    }
    rtl_file_close(&found.file);
    return existing;
}

enum rtl_existing rtl_classify_existing(const char *path, const struct rtl_file_kind *kind,
                                        char deciding_path[PATH_MAX])
{
    snprintf(deciding_path, PATH_MAX, "%s", path);
    return strcmp(path, "-") == 0 ? RTL_NO_FILE
           : kind->classify_set   ? kind->classify_set(path, deciding_path)
                                  : classify_file(path, kind);
}

enum rtl_existing rtl_classify_by_opening(const struct rtl_found_file *found,
                                          const struct rtl_file_kind *kind)
{
    return rtl_span_starts(found->head, kind->detail) ? RTL_OUR_FILE : RTL_OTHER_FILE;
}

enum rtl_existing rtl_classify_trace(const struct rtl_found_file *found, const char *format,
                                     bool is_ours)
{
    const struct rtl_reader *reader = rtl_file_reader(&found->file, &(size_t){0});
    if (!reader || reader->is_guess || strcmp(reader->format, format) != 0)
        return RTL_OTHER_FILE;
    return is_ours ? RTL_OUR_FILE : RTL_SAME_KIND;
}

bool rtl_found_has_row(const struct rtl_found_file *found, const char *sql)
{
    const struct rtl_database *database = found->file.database;
    return database &&
           rtl_database_find_number(database, sqlite3_mprintf("%s", sql), NULL) == SQLITE_ROW;
}
