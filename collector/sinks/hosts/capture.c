/* One collector's part in `rtl ctl capture`. */
#include "collector/sinks/hosts/capture.h"

#include "collector/sinks/recorder/snapshot.h"
#include "io/draft.h"
#include "spool/system.h"

#include <inttypes.h>

#define LEAD_NS (200 * SPOOL_MS) /* by which a paused job is switched on early */
#define SETTLE_LIMIT_NS (2 * SPOOL_SECOND)

const char *capture_file_name(const struct metrics *metrics, char name[CAPTURE_NAME_BYTES])
{
    char origin[DUMP_ORIGIN_BYTES];
    snprintf(name, CAPTURE_NAME_BYTES, "%s.db", dumps_origin(metrics, origin));
    return name;
}

static void stop_waiting(struct capture *capture, struct collector *collector)
{
    collector->drain.recorder.holds_ns[RECORDER_FOR_CAPTURE] = 0;
    collector->meter->end_wanted = 0;
    if (capture->has_switched_on)
        collector->folder.job->stopped = true;
    capture->has_switched_on = false;
    capture->state = CAPTURE_IS_OVER;
}

static bool has_steps(const struct meter_process *process)
{
    return (process->steps.by_markers || process->window.begin_ns) && process->lanes.count;
}

static bool want_steps(struct meter *meter, int64_t first, int64_t count, struct rtl_error *err)
{
    if (meter->metrics.job.is_paused)
        return rtl_fail(err, "the job is paused, and so sees no steps; capture a --duration");
    for (struct meter_process *process = meter->processes; process; process = process->next) {
        process->window = (struct meter_window){0};
        if (process->has_ended)
            continue;
        if (has_steps(process) && process->step_number >= first)
            return rtl_fail(err, "process %d is already at step %" PRId64, process->pid,
                            process->step_number);
        if (!process->steps.by_markers && process->steps.count)
            return rtl_fail(err, "no marker numbers the steps of process %d; capture a --duration",
                            process->pid);
    }
    meter->first_wanted = first;
    meter->end_wanted = first + count;
    return true;
}

static bool want_time(struct capture *capture, const cJSON *request, struct rtl_error *err)
{
    const int64_t ahead_us = board_number(request, "at_us", 0) - board_date_us(),
                  length_us = board_number(request, "duration_us", 0), limit_us = INT64_C(1) << 50;
    if (llabs(ahead_us) > limit_us || length_us > limit_us || ahead_us + length_us < 0)
        return rtl_fail(err, "that time has passed on this host's clock");
    capture->time.start = spool_now() + ahead_us * 1000;
    capture->time.end = capture->time.start + length_us * 1000;
    return true;
}

void capture_begin(struct capture *capture, struct collector *collector, const cJSON *request,
                   const char *board)
{
    const char *folder = board_text(request, "folder");
    const int64_t steps = board_number(request, "steps", 0);
    char file[CAPTURE_NAME_BYTES], name[PATH_MAX];
    if (capture->state == CAPTURE_IS_CUT)
        capture_work(capture, collector, true);
    stop_waiting(capture, collector);
    capture->id = board_number(request, "id", 0);
    capture->failure = (struct rtl_error){0};
    snprintf(name, sizeof name, "%.2000s%s%.2000s", *folder == '/' ? "" : board,
             *folder == '/' ? "" : "/", folder);
    snprintf(capture->path, sizeof capture->path, "%s/%s", name,
             capture_file_name(&collector->meter->metrics, file));
    if (rtl_make_folder(name, &capture->failure) &&
        (access(capture->path, F_OK) != 0 ||
         rtl_fail(&capture->failure, "%.900s exists; name another folder", capture->path)) &&
        (steps > 0 ? want_steps(collector->meter, board_number(request, "step", 0), steps,
                                &capture->failure)
                   : want_time(capture, request, &capture->failure)))
        capture->state = CAPTURE_WAITS;
}

/* Both list the windows so far, and say whether all of their work has finished. */
static bool follow_steps(struct capture *capture, const struct meter *meter)
{
    bool is_whole = true;
    for (const struct meter_process *process = meter->processes; process; process = process->next) {
        const struct meter_window *window = &process->window;
        is_whole &= window->has_ended || process->has_ended || !has_steps(process);
        if (window->begin_ns && process->lanes.count &&
            !RTL_PUSH(
                &capture->windows,
                (struct window){process->pid,
                                {window->begin_ns, window->end_ns ? window->end_ns : spool_now()}}))
            return false;
    }
    return is_whole && capture->windows.count;
}

static bool follow_time(struct capture *capture, struct collector *collector)
{
    struct spool_job *job = collector->folder.job;
    const int64_t now_ns = spool_now();
    bool is_whole = true;
    if (now_ns > capture->time.end && capture->has_switched_on) {
        job->stopped = true;
        capture->has_switched_on = false;
    } else if (now_ns > capture->time.start - LEAD_NS && now_ns < capture->time.end &&
               job->stopped) {
        job->stopped = false;
        capture->has_switched_on = true;
    }
    if (now_ns < capture->time.start - LEAD_NS ||
        !RTL_PUSH(&capture->windows, (struct window){0, capture->time}))
        return false;
    for (const struct meter_process *each = collector->meter->processes; each; each = each->next)
        is_whole &= each->has_ended || each->unread_ns > capture->time.end;
    return now_ns > capture->time.end + (is_whole ? 0 : SETTLE_LIMIT_NS);
}

static bool cut(const void *context, struct rtl_error *err)
{
    const struct capture *capture = context;
    return window_write(capture->snapshot, capture->windows.items, capture->windows.count,
                        capture->path, err);
}

static void await_windows(struct capture *capture, struct collector *collector, bool is_ending)
{
    struct recorder *recorder = &collector->drain.recorder;
    struct rtl_error *err = &capture->failure;
    int64_t start_ns = INT64_MAX;
    capture->windows.count = 0;
    const bool is_whole = collector->meter->end_wanted ? follow_steps(capture, collector->meter)
                                                       : follow_time(capture, collector);
    for (size_t i = 0; i < capture->windows.count; i++)
        start_ns = RTL_MIN(start_ns, capture->windows.items[i].time.start);
    recorder->holds_ns[RECORDER_FOR_CAPTURE] = capture->windows.count ? start_ns - 1 : 0;
    if (!is_whole && !is_ending)
        return;
    snprintf(capture->snapshot, sizeof capture->snapshot, "%s.capture", collector->claim.partial);
    const bool is_started =
        (capture->windows.count || rtl_fail(err, "the job ended before that")) &&
        (recorder_horizon(recorder, 0) < start_ns ||
         rtl_fail(
             err,
             "the flight recorder cannot hold that much; capture less, or raise --keep-last")) &&
        snapshot_write(collector, capture->snapshot, NULL, NULL, err) &&
        helper_start(&capture->helper, cut, capture, err);
    stop_waiting(capture, collector);
    if (is_started)
        capture->state = CAPTURE_IS_CUT;
    else
        unlink(capture->snapshot);
}

void capture_work(struct capture *capture, struct collector *collector, bool is_ending)
{
    if (capture->state == CAPTURE_WAITS)
        await_windows(capture, collector, is_ending);
    if (capture->state == CAPTURE_IS_CUT &&
        helper_check(&capture->helper, is_ending, &capture->failure) != HELPER_RUNS) {
        unlink(capture->snapshot);
        capture->state = CAPTURE_IS_OVER;
    }
}

void capture_free(struct capture *capture)
{
    helper_leave(&capture->helper);
    free(capture->windows.items);
}
