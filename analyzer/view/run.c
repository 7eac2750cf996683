/* One job of a view: it is scanned once, and then any window of it can be loaded. */
#include "view/internal.h"

#include "inputs/trace.h"
#include "model/join.h"
#include "model/selection.h"
#include "read/read.h"

/* By their dates, as when a folder is read. */
static void put_on_one_clock(struct view_run *run)
{
    struct rtl_timebase timebase = {0};
    struct rtl_trace *first = run->parts.items->trace;
    for (size_t i = 0; run->parts.count > 1 && i < run->parts.count; i++) {
        struct view_part *part = &run->parts.items[i];
        const struct rtl_rank_info info = rtl_trace_rank_info(part->trace);
        part->shift_ns = rtl_timebase_shift(
            &timebase, &info, rtl_trace_string(first, rtl_trace_property(part->trace, "hostname")));
    }
    rtl_timebase_free(&timebase);
}

/* The first part becomes the job, whose clock is its own. It takes `trace` whatever the outcome. */
static bool add_to_job(struct rtl_trace **job, struct rtl_trace *trace, const struct view_run *run,
                       const struct view_part *part, struct rtl_error *err)
{
    bool ok = rtl_trace_load(trace, err);
    if (*job) {
        ok = ok &&
             rtl_trace_join(*job, trace, part->rank, part->shift_ns, (struct rtl_drift){0}, err);
        rtl_trace_destroy(trace);
    } else {
        *job = trace;
        if (ok && run->parts.count > 1)
            rtl_trace_claim_rank(trace, part->rank);
    }
    return ok;
}

static bool load_whole(struct view_run *run, struct rtl_error *err)
{
    bool ok = true;
    for (size_t i = 0; ok && i < run->parts.count; i++) {
        struct view_part *part = &run->parts.items[i];
        ok = add_to_job(&run->whole.trace, part->trace, run, part, err);
        part->trace = NULL;
    }
    return ok;
}

/* Only a database that can be opened again can be read a window at a time. */
static bool can_stay_in_files(const struct view_run *run)
{
    for (size_t i = 0; i < run->parts.count; i++) {
        const struct view_part *part = &run->parts.items[i];
        if (!part->trace->source || strcmp(part->path, "-") == 0 || !S_ISREG(part->status.st_mode))
            return false;
    }
    return true;
}

/* A job's dumps and copies lie beside it, and would count its work twice. */
static bool check_parts_differ(const struct view_run *run, struct rtl_error *err)
{
    for (const struct view_part *a = run->parts.items; a < run->parts.items + run->parts.count; a++)
        for (const struct view_part *b = run->parts.items; b < a; b++)
            if (a->rank == b->rank && rtl_trace_property(a->trace, "boottime_ns") &&
                rtl_trace_rank_info(a->trace).epoch_ns == rtl_trace_rank_info(b->trace).epoch_ns)
                return rtl_fail(err, "%s and %s are of one recording; name one of them", b->path,
                                a->path);
    return true;
}

static bool scan_parts(struct rtl_view *view, struct view_run *run, struct rtl_book *messages,
                       struct rtl_error *err)
{
    run->origin_ns = RTL_TIME_LIMIT;
    for (size_t i = 0; i < run->parts.count; i++) {
        const struct view_part *part = &run->parts.items[i];
        struct rtl_trace *trace = part->trace;
        if (run->parts.count > 1)
            rtl_trace_claim_rank(trace, part->rank);
        if (!trace->source->find_origin(trace->source, err) ||
            !rtl_overview_add_trace(&view->overview, trace, part->shift_ns, err))
            return false;
        if (trace->has_origin)
            run->origin_ns = RTL_MIN(run->origin_ns, trace->origin_ns + part->shift_ns);
        rtl_pass_on_warnings(trace, messages);
        rtl_pass_on_flaws(trace, messages);
    }
    return true;
}

static bool scan_whole(struct rtl_view *view, struct view_run *run, struct rtl_book *messages,
                       struct rtl_error *err)
{
    run->origin_ns = rtl_selection_origin(run->whole.trace);
    rtl_pass_on_warnings(run->whole.trace, messages);
    rtl_pass_on_flaws(run->whole.trace, messages);
    return rtl_overview_add_trace(&view->overview, run->whole.trace, 0, err);
}

bool view_scan_run(struct rtl_view *view, struct view_run *run, struct rtl_book *messages,
                   struct rtl_error *err)
{
    const struct rtl_selection_options *selection = &view->request->common.selection;
    const bool is_alone = run->parts.count == 1;
    put_on_one_clock(run);
    if (!check_parts_differ(run, err) ||
        (is_alone && !rtl_selection_apply(run->parts.items->trace, selection, err)))
        return false;
    /* Times and GPUs are selected as the joined job has them. */
    const bool is_scanned =
        can_stay_in_files(run) && (is_alone || !rtl_selection_is_given(selection));
    if (!(is_scanned ? scan_parts(view, run, messages, err)
                     : load_whole(run, err) &&
                           (is_alone || rtl_selection_apply(run->whole.trace, selection, err)) &&
                           scan_whole(view, run, messages, err)))
        return false;
    for (size_t i = view->overview.first_of_run; i < view->overview.tracks.count; i++)
        run->events += view->overview.tracks.items[i].events;
    if (is_scanned && run->events <= view->request->most_events && !load_whole(run, err))
        return false;
    if (run->whole.trace && run->events)
        rtl_note_start(run->whole.trace, run->origin_ns);
    return rtl_overview_end_run(&view->overview, run->events ? run->origin_ns : 0) ||
           rtl_fail_memory(err);
}

void view_free_parts(struct view_run *run)
{

    for (size_t i = 0; i < run->parts.count; i++)
        rtl_trace_destroy(run->parts.items[i].trace);
    free(run->parts.items);
}

static int64_t count_on(const struct rtl_view *view, const struct view_run *run,
                        struct view_window window, unsigned kinds)
{
    int64_t count = 0;
    for (size_t i = 0; i < view->overview.tracks.count; i++)
        if (view->overview.tracks.items[i].run == run->index)
            count += rtl_overview_count(&view->overview,
                                        (struct rtl_area){window.start_ns, window.end_ns, i, i + 1},
                                        kinds);
    return count;
}

int64_t view_count_events(const struct rtl_view *view, const struct view_run *run,
                          struct view_window window)
{
    return count_on(view, run, window, RTL_ALL_TRACKS);
}

struct view_window view_fit(const struct rtl_view *view, const struct view_run *run,
                            struct view_window window, int64_t focus_ns)
{
    const int64_t most = view->request->most_events;
    for (int64_t count; !run->whole.trace && window.end_ns - window.start_ns > 2 &&
                        (count = view_count_events(view, run, window)) > most;) {
        const double share = RTL_MAX(0.95 * (double)most / (double)count, 1.0 / 16);
        window.start_ns = focus_ns - (int64_t)((double)(focus_ns - window.start_ns) * share);
        window.end_ns = focus_ns + 1 + (int64_t)((double)(window.end_ns - focus_ns - 1) * share);
    }
    return window;
}

/* Around the middle of the GPUs' work, which is past any warm-up. */
void view_choose_usual_window(const struct rtl_view *view, struct view_run *run)
{
    enum { HALVINGS = 12 };
    const unsigned streams = RTL_TRACKS_OF(RTL_TRACK_STREAM);
    struct view_window around = run->usual = (struct view_window){0, view->overview.end_ns + 1};
    if (run->whole.trace)
        return;
    int64_t before = count_on(view, run, around, streams) / 2, middle_ns = 0;
    for (int i = 0; i < HALVINGS; i++) {
        middle_ns = around.start_ns + (around.end_ns - around.start_ns) / 2;
        const int64_t count =
            count_on(view, run, (struct view_window){around.start_ns, middle_ns}, streams);
        *(count > before ? &around.end_ns : &around.start_ns) = middle_ns;
        before -= count > before ? 0 : count;
    }
    run->usual = view_fit(view, run, run->usual, middle_ns);
}

/* Within what the user has selected of `like`. */
static bool select_window(const struct rtl_view *view, const struct rtl_trace *like,
                          int64_t start_ns, int64_t end_ns, struct rtl_trace *trace,
                          struct rtl_error *err)
{
    const struct rtl_selection_options *options = &view->request->common.selection;
    rtl_selection_clip(like->selection, &start_ns, &end_ns);
    trace->step_marker = rtl_trace_string(trace, options->step_marker);
    return rtl_trace_select(trace,
                            &(struct rtl_filter){start_ns, end_ns, options->gpus.items,
                                                 options->gpus.count, options->kernel, true,
                                                 options->range != NULL},
                            err);
}

static bool copy_whole(struct rtl_trace *whole, struct rtl_trace **copy, struct rtl_error *err)
{
    if (!(*copy = rtl_trace_create(whole->path)))
        return rtl_fail_memory(err);
    (*copy)->format = whole->format;
    for (size_t i = 0; i < whole->properties.count; i++)
        rtl_trace_set_property(*copy, rtl_trace_text(whole, whole->properties.items[i].key),
                               rtl_trace_text(whole, whole->properties.items[i].value));
    return rtl_trace_join(*copy, whole, RTL_UNKNOWN, 0, (struct rtl_drift){0}, err);
}

/* A job that is traced again replaces its file, whose times would then be another run's. */
static bool check_unchanged(const struct view_part *part, struct rtl_error *err)
{
    struct stat now;
    return (stat(part->file, &now) == 0 && now.st_ino == part->status.st_ino &&
            now.st_size == part->status.st_size &&
            now.st_mtim.tv_sec == part->status.st_mtim.tv_sec &&
            now.st_mtim.tv_nsec == part->status.st_mtim.tv_nsec) ||
           rtl_fail(err, "%s: has changed since rtl view read it; start that again", part->file);
}

bool view_load(const struct rtl_view *view, const struct view_run *run, struct view_window window,
               struct rtl_trace **trace, struct rtl_error *err)
{
    const int64_t start_ns = rtl_add_capped(run->origin_ns, window.start_ns),
                  end_ns = rtl_add_capped(run->origin_ns, window.end_ns);
    *trace = NULL;
    bool ok =
        !run->whole.trace || (copy_whole(run->whole.trace, trace, err) &&
                              select_window(view, run->whole.trace, start_ns, end_ns, *trace, err));
    for (size_t i = 0; ok && !run->whole.trace && i < run->parts.count; i++) {
        const struct view_part *part = &run->parts.items[i];
        struct rtl_trace *opened = NULL;
        ok = check_unchanged(part, err) && rtl_trace_read(part->path, &opened, err) &&
             select_window(view, part->trace, rtl_add_capped(start_ns, -part->shift_ns),
                           rtl_add_capped(end_ns, -part->shift_ns), opened, err);
        if (ok)
            ok = add_to_job(trace, opened, run, part, err);
        else
            rtl_trace_destroy(opened);
    }
    if (ok && *trace)
        rtl_note_start(*trace, run->origin_ns);
    return ok;
}
