/* Any supported file into a trace, chosen by content. */
#include "read/read.h"

#include "io/progress.h"
#include "model/memory.h"
#include "read/file.h"
#include "read/folder.h"
#include "read/runs.h"
#include "text/escape.h"

#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define UNFINISHED_SUFFIX ".partial"

/* The collector writes NAME.partial, and renames it to NAME when the trace is whole. */
static bool check_finished(const char *path, struct rtl_error *err)
{
    char partial[PATH_MAX + sizeof UNFINISHED_SUFFIX];
    size_t name_size = strlen(path);
    snprintf(partial, sizeof partial, "%s" UNFINISHED_SUFFIX, path);
    if (rtl_has_suffix(path, UNFINISHED_SUFFIX) && access(path, F_OK) == 0)
        name_size -= strlen(UNFINISHED_SUFFIX);
    else if (access(path, F_OK) == 0 || access(partial, F_OK) != 0)
        return true;
    return rtl_fail(err, "the trace was not finished; run `rtl recover %.*s`", (int)name_size,
                    path);
}

bool rtl_trace_read(const char *path, struct rtl_trace **trace, struct rtl_error *err)
{
    return rtl_trace_read_without(path, 0, trace, err);
}

bool rtl_trace_read_without(const char *path, unsigned unwanted, struct rtl_trace **trace,
                            struct rtl_error *err)
{
    bool is_stdin = strcmp(path, "-") == 0, ok;
    struct stat status;
    *trace = rtl_trace_create(path);
    if (*trace)
        (*trace)->unwanted = unwanted;
    rtl_progress_enter("reading");
    if (!*trace)
        ok = rtl_fail_memory(err);
    else if (is_stdin && isatty(STDIN_FILENO))
        ok = rtl_fail(err, "is a terminal; pipe a trace in, or name a file");
    else if (!is_stdin && stat(path, &status) == 0 && S_ISDIR(status.st_mode))
        ok = rtl_folder_read(*trace, err);
    else
        ok = (is_stdin || check_finished(path, err)) && rtl_file_read_path(path, *trace, err);
    rtl_progress_leave();
    if (ok && ((*trace)->source || rtl_add_memory_in_use(*trace, err)))
        return true;
    rtl_trace_destroy(*trace);
    *trace = NULL;
    return rtl_error_prefix(err, "%s", is_stdin ? "standard input" : path);
}

bool rtl_run_read(const struct rtl_run_files *run, unsigned unwanted, struct rtl_trace **trace,
                  struct rtl_error *err)
{
    if (!run->reader || !run->reader->read_run)
        return rtl_trace_read_without(run->paths[0], unwanted, trace, err);
    if (!(*trace = rtl_trace_create(run->paths[0])))
        return rtl_fail_memory(err);
    return rtl_file_read_set(run->reader, run->paths, run->count, *trace, err) ||
           rtl_error_prefix(err, "%s", run->paths[0]);
}
