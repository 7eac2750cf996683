/* A window in Perfetto's own format. */
#include "view/internal.h"

#include "export/export.h"

#include <inttypes.h>
#include <limits.h>
#include <unistd.h>

/* A browser's tab has about 2 GB, in which Perfetto needs some hundred bytes an event. */
enum { MOST_EVENTS = 2000000 };

static bool copy_file(const char *path, FILE *to, struct rtl_error *err)
{
    char bytes[1 << 16];
    FILE *from = fopen(path, "rbe");
    for (size_t size; from && (size = fread(bytes, 1, sizeof bytes, from));)
        fwrite(bytes, 1, size, to);
    const bool ok = (from && !ferror(from)) || rtl_fail_errno(err, "%s: cannot read", path);
    if (from)
        fclose(from);
    return ok;
}

/* Exporters write files, so it passes through a folder that only this user can read. */
static bool put_trace(struct rtl_trace *trace, FILE *to, struct rtl_error *err)
{
    char folder[PATH_MAX], path[PATH_MAX + 16];
    const char *parent = getenv("TMPDIR");
    snprintf(folder, sizeof folder, "%s/rtl-view-XXXXXX", parent && *parent ? parent : "/tmp");
    if (!mkdtemp(folder))
        return rtl_fail_errno(err, "%s: cannot make a folder", folder);
    snprintf(path, sizeof path, "%s/range.pftrace", folder);
    const bool ok = rtl_export(rtl_exporter_named("pftrace"), trace,
                               &(struct rtl_export_options){.path = path}, err) &&
                    copy_file(path, to, err);
    unlink(path);
    rmdir(folder);
    return ok;
}

bool view_answer_perfetto(struct view_asking *asking, struct rtl_error *err)
{
    struct view_window window = {0, asking->view->overview.end_ns + 1};
    struct rtl_trace *trace = NULL;
    struct view_run *run;
    if (!view_run_of(asking, &run, err) || !view_window_of(asking, &window, err))
        return false;
    const int64_t events = view_count_events(asking->view, run, window);
    if (events > MOST_EVENTS)
        return rtl_fail(err,
                        "this range has about %" PRId64 " events, and a browser can hold %d; zoom "
                        "in, or use `rtl convert` with Perfetto's trace_processor",
                        events, MOST_EVENTS);
    const bool ok =
        view_load(asking->view, run, window, &trace, err) && put_trace(trace, asking->file, err);
    rtl_trace_destroy(trace);
    return ok;
}
