/* `rtl ctl ... capture`: the same steps, or the same while, of all ranks. */
#include "ctl/capture.h"

#include "command.h"
#include "io/draft.h"
#include "model/cell.h"
#include "spool/system.h"

#include <inttypes.h>
#include <math.h>

/* Time for the request to reach all. */
#define SHARED_LEAD_US INT64_C(4000000)
#define LOCAL_LEAD_US INT64_C(500000)

enum { DEFAULT_STEPS = 3, DEFAULT_US = 1000000 };

struct capturing {
    const struct targets *targets;
    int64_t step, steps, at_us, duration_us; /* `steps` is 0 if it goes by time */
    int64_t id;
    char folder[PATH_MAX];
};

bool capture_args_are_given(const struct capture_args *args)
{
    return args->step != RTL_UNKNOWN || args->steps != RTL_UNKNOWN ||
           args->duration_ns != RTL_UNKNOWN || !isnan(args->at);
}

static bool is_running(const cJSON *member)
{
    return !board_flag(member, "ended") && !roll_call_is_silent(member);
}

/* One that no rank has begun when the request arrives; or -1 unless all number their steps. */
static int64_t first_safe_step(const cJSON *members, int64_t lead_us)
{
    const cJSON *member, *rank;
    int64_t first = -1;
    cJSON_ArrayForEach(member, members)
    {
        const cJSON *ranks = is_running(member) ? cJSON_GetObjectItem(member, "ranks") : NULL;
        cJSON_ArrayForEach(rank, ranks)
        {
            const int64_t step = board_number(rank, "step", -1),
                          us = board_number(rank, "step_us", 0);
            if (board_flag(member, "paused") || (step < 0 && board_flag(rank, "uses_gpu")))
                return -1;
            first = step < 0 ? first : RTL_MAX(first, step + 2 + (us > 0 ? lead_us / us : 8));
        }
    }
    return first;
}

static bool choose(struct capturing *capturing, const struct capture_args *args,
                   const cJSON *members, struct rtl_error *err)
{
    const int64_t lead_us = capturing->targets->shared ? SHARED_LEAD_US : LOCAL_LEAD_US;
    const bool by_time = args->duration_ns != RTL_UNKNOWN || !isnan(args->at);
    capturing->step = args->step != RTL_UNKNOWN ? args->step : first_safe_step(members, lead_us);
    if (args->steps != RTL_UNKNOWN && capturing->step < 0)
        return rtl_fail(err, "not every rank has markers that number its steps; give a --duration");
    if (!by_time && capturing->step >= 0) {
        capturing->steps = args->steps != RTL_UNKNOWN ? args->steps : DEFAULT_STEPS;
        cli_say("capturing step%s %" PRId64 "%s%.0" PRId64, capturing->steps > 1 ? "s" : "",
                capturing->step, capturing->steps > 1 ? " to " : "",
                capturing->steps > 1 ? capturing->step + capturing->steps - 1 : 0);
        return true;
    }
    rtl_cell_buffer length, delay;
    capturing->at_us = isnan(args->at) ? board_date_us() + lead_us : (int64_t)(args->at * 1e6);
    capturing->duration_us =
        args->duration_ns != RTL_UNKNOWN ? args->duration_ns / 1000 : DEFAULT_US;
    cli_say(
        "capturing %s, in %s", rtl_format_duration((double)capturing->duration_us * 1000, length),
        rtl_format_duration((double)RTL_MAX(capturing->at_us - board_date_us(), 0) * 1000, delay));
    return true;
}

/* Named for its step or time, so that the commands of all hosts choose the same. */
static bool ask(struct capturing *capturing, const char *given, struct rtl_error *err)
{
    const char *shared = capturing->targets->shared;
    char name[64], absolute[PATH_MAX];
    struct tm date;
    if (capturing->steps)
        snprintf(name, sizeof name, "capture-step%" PRId64, capturing->step);
    else
        strftime(name, sizeof name, "capture-%Y%m%d-%H%M%S",
                 gmtime_r(&(time_t){capturing->at_us / 1000000}, &date));
    /* Other hosts may have the shared folder under another path. */
    const bool is_relative = shared && !given;
    snprintf(capturing->folder, PATH_MAX, "%s%s%s", is_relative ? shared : "",
             is_relative ? "/" : "", given ? given : name);
    if (!rtl_make_folder(capturing->folder, err) ||
        (!realpath(capturing->folder, absolute) && !rtl_fail_errno(err, "%s", capturing->folder)))
        return false;
    cJSON *request = rtl_document_create();
    rtl_document_add_text(request, "folder", is_relative ? name : absolute);
    rtl_document_add_integer(request, "step", capturing->step);
    rtl_document_add_integer(request, "steps", capturing->steps);
    rtl_document_add_integer(request, "at_us", capturing->at_us);
    rtl_document_add_integer(request, "duration_us", capturing->duration_us);
    return targets_ask(capturing->targets, BOARD_CAPTURE, request, &capturing->id, err);
}

static const cJSON *latest_of(const cJSON *asked, const cJSON *members)
{
    const cJSON *member;
    cJSON_ArrayForEach(member, members)
    {
        if (strcmp(board_text(member, "run"), board_text(asked, "run")) == 0)
            return member;
    }
    return NULL;
}

static bool collector_lives(const struct capturing *capturing, const cJSON *member,
                            int64_t newest_us)
{
    const struct targets *targets = capturing->targets;
    for (size_t i = 0; i < targets->jobs.count; i++)
        if (targets->jobs.items[i].job->collector_pid == board_number(member, "pid", 0))
            return control_job_lives(&targets->jobs.items[i]);
    return newest_us - board_number(member, "written_us", 0) < 3 * ROLL_CALL_HEARTBEAT_NS / 1000;
}

/* Gives `asked` its "outcome": empty for a success. False if it is still awaited. */
static bool settle(const struct capturing *capturing, cJSON *asked, const cJSON *members,
                   int64_t now_us)
{
    const cJSON *latest = latest_of(asked, members),
                *capture = cJSON_GetObjectItem(latest, "capture");
    const int64_t id = board_number(capture, "id", 0);
    char path[PATH_MAX + 200];
    snprintf(path, sizeof path, "%s/%s", capturing->folder, board_text(asked, "capture_file"));
    const bool is_ours = id >= capturing->id;
    const char *outcome = !is_running(asked) ? "it does not answer"
                          : is_ours && board_flag(capture, "is_over")
                              ? board_text(capture, "failure")
                          : board_flag(latest, "ended") ? "the job has ended"
                          : collector_lives(capturing, latest ? latest : asked, now_us) ? NULL
                          : access(path, F_OK) == 0                                     ? ""
                          : capturing->targets->shared ? "it has stopped answering"
                                                       : "the job has ended";
    if (outcome)
        rtl_document_add_text(asked, "outcome", outcome);
    return outcome;
}

static void await_all(const struct capturing *capturing, cJSON *asked)
{
    const int64_t began_ns = spool_now();
    int64_t began_us = 0; /* by the file system's clock */
    cJSON *each;
    cJSON_ArrayForEach(each, asked)
    {
        began_us = RTL_MAX(began_us, board_number(each, "written_us", 0));
    }
    for (bool awaits = true; awaits;) {
        usleep(capturing->targets->shared ? 500000 : 20000);
        cJSON *members = targets_read_members(capturing->targets);
        awaits = false;
        cJSON_ArrayForEach(each, asked)
        {
            if (!board_flag(each, "ended") && !cJSON_HasObjectItem(each, "outcome"))
                awaits |=
                    !settle(capturing, each, members, began_us + (spool_now() - began_ns) / 1000);
        }
        cJSON_Delete(members);
    }
}

static bool tell(const struct capturing *capturing, const cJSON *asked, bool as_json,
                 struct rtl_error *err)
{
    enum { MOST_NAMED = 8 };
    cJSON *document = rtl_document_create();
    const cJSON *each;
    int written = 0, failed = 0;
    rtl_document_add_text(document, "folder", capturing->folder);
    rtl_document_add_integer(document, "step", capturing->steps ? capturing->step : RTL_UNKNOWN);
    cJSON *files = rtl_document_add_array(document, "files");
    cJSON_ArrayForEach(each, asked)
    {
        const char *outcome = board_text(each, "outcome");
        if (*outcome && failed++ < MOST_NAMED)
            cli_say("%s: %s", board_text(each, "host"), outcome);
        if (*outcome || board_flag(each, "ended"))
            continue;
        rtl_document_add_text(files, NULL, board_text(each, "capture_file"));
        written++;
    }
    if (written && !as_json)
        cli_say("wrote %d database%s into %s", written, written == 1 ? "" : "s", capturing->folder);
    if (!written)
        rmdir(capturing->folder);
    if (!as_json)
        cJSON_Delete(document);
    return (!as_json || rtl_document_print(document, stdout, err)) &&
           (!failed ||
            rtl_fail(err, "the capture lacks %d of %d databases", failed, failed + written));
}

static bool check(const struct capture_args *args, struct rtl_error *err)
{
    if ((args->step != RTL_UNKNOWN || args->steps != RTL_UNKNOWN) &&
        (args->duration_ns != RTL_UNKNOWN || !isnan(args->at)))
        return rtl_fail_usage(err,
                              "a capture goes by --step and --steps, or by --at and --duration");
    if (args->duration_ns != RTL_UNKNOWN && args->duration_ns < 1000)
        return rtl_fail_usage(err, "--duration: give a time above 0");
    return isnan(args->at) || fabs(args->at - (double)time(NULL)) < 30 * 86400 ||
           rtl_fail_usage(err, "--at takes a date near today's, in seconds since 1970, as "
                               "`date -d '+10 sec' +%%s` prints it");
}

bool capture_run(const struct targets *targets, const struct capture_args *args, const char *folder,
                 bool as_json, struct rtl_error *err)
{
    struct capturing capturing = {.targets = targets};
    cJSON *members = check(args, err) ? targets_call_roll(targets, ROLL_CALL_FOR_STEPS, err) : NULL;
    const cJSON *member;
    bool any_runs = false;
    cJSON_ArrayForEach(member, members)
    {
        any_runs |= is_running(member) && *board_text(member, "run");
    }
    bool ok = members && (any_runs || rtl_fail(err, "no collector of the job answers")) &&
              choose(&capturing, args, members, err) && ask(&capturing, folder, err);
    if (ok)
        await_all(&capturing, members);
    ok = ok && tell(&capturing, members, as_json, err);
    cJSON_Delete(members);
    return ok;
}
