/* rtl top: what the GPUs of running jobs are doing. */
#include "collector/job/find.h"
#include "command.h"
#include "input.h"
#include "reports/document.h"
#include "spool/system.h"
#include "top/terminal.h"

#include <langinfo.h>
#include <locale.h>

struct top_args {
    int64_t interval_ns, limit;
    int order;
    bool once, json;
};

#define FIELD(name) offsetof(struct top_args, name)

static const struct rtl_option options[] = {
    {.name = "interval",
     .letter = 'd',
     .type = RTL_OPTION_TIME,
     .offset = FIELD(interval_ns),
     .fallback = "1s",
     .help = "of a frame; kernels are summed over the last five"},
    {.name = "sort",
     .type = RTL_OPTION_CHOICE,
     .offset = FIELD(order),
     .choices = screen_orders,
     .fallback = "time",
     .help = "the order of the kernels"},
    {.name = "once",
     .type = RTL_OPTION_FLAG,
     .offset = FIELD(once),
     .help = "print one frame, as it does when not on a terminal"},
    {.name = "json",
     .type = RTL_OPTION_FLAG,
     .offset = FIELD(json),
     .help = "print one frame as JSON"},
    {.name = "limit",
     .letter = 'n',
     .type = RTL_OPTION_COUNT,
     .offset = FIELD(limit),
     .least = 1,
     .fallback = "20",
     .help = "how many kernels such a frame lists"},
    {0},
};

static void add_job(void *activity, const char *folder)
{
    activity_add_job(activity, folder, &(struct rtl_error){0});
}

/* `terminal` may be NULL. False if the user left. */
static bool watch_frame(struct activity *activity, struct terminal *terminal, int64_t length_ns)
{
    for (int64_t end_ns = spool_now() + length_ns, left_ns; (left_ns = end_ns - spool_now()) > 0;) {
        const int ms = (int)RTL_MIN(left_ns / SPOOL_MS + 1, 100);
        if (!terminal)
            usleep((useconds_t)ms * 1000);
        else if (!terminal_wait(terminal, ms))
            return false;
    }
    activity_end_frame(activity);
    return true;
}

static bool show_live(struct activity *activity, const struct top_args *args,
                      struct screen_style style, bool all_jobs, struct rtl_error *err)
{
    struct terminal terminal = {.style = style};
    if (!terminal_open(&terminal, err))
        return false;
    /* The first frame is short, so that the screen is not empty for long. */
    for (int64_t length_ns = RTL_MIN(args->interval_ns, 200 * SPOOL_MS);
         watch_frame(activity, &terminal, length_ns) && (all_jobs || activity->jobs.count);
         length_ns = args->interval_ns) {
        terminal_show(&terminal, activity);
        if (all_jobs)
            find_each_job(add_job, activity);
    }
    terminal_close(&terminal);
    if (!all_jobs && !activity->jobs.count)
        cli_say("the job has ended");
    return true;
}

static bool show(struct activity *activity, const struct top_args *args, bool all_jobs,
                 struct rtl_error *err)
{
    setlocale(LC_CTYPE, "");
    const struct screen_style style = {args->order, (size_t)args->limit, cli_width_of(stdout),
                                       strcmp(nl_langinfo(CODESET), "UTF-8") == 0};
    if (all_jobs)
        find_each_job(add_job, activity);
    if (!args->once && !args->json && isatty(STDIN_FILENO) && isatty(STDOUT_FILENO))
        return show_live(activity, args, style, all_jobs, err);
    watch_frame(activity, NULL, activity->jobs.count ? args->interval_ns : 0);
    return args->json ? rtl_document_print(screen_describe(activity, &style), stdout, err)
                      : screen_print(stdout, activity, &style) || rtl_fail_memory(err);
}

static int run(const struct cli_call *call, struct rtl_error *err)
{
    const struct top_args *args = call->args;
    char folder[PATH_MAX];
    if (args->interval_ns < 50 * SPOOL_MS) {
        rtl_error_set(err, "--interval: a frame takes at least 50ms");
        return CLI_USAGE;
    }
    const int status =
        call->operand_count ? cli_find_job(call->operands[0], folder, err) : CLI_DONE;
    if (status != CLI_DONE)
        return status;
    struct activity *activity = calloc(1, sizeof *activity);
    const bool ok = (activity || rtl_fail_memory(err)) &&
                    (!call->operand_count || activity_add_job(activity, folder, err)) &&
                    show(activity, args, !call->operand_count, err);
    if (activity)
        activity_free(activity);
    free(activity);
    return ok ? CLI_DONE : CLI_FAILED;
}

const struct cli_command cli_top = {
    .name = "top",
    .operands = "[PID]",
    .most_operands = 1,
    .help = "watch the GPUs of your traced jobs, or of one",
    .details = "Keys: s changes the order, p pauses the screen, q leaves.",
    .groups = RTL_GROUPS({options, 0}),
    .args_size = sizeof(struct top_args),
    .run = run,
};
