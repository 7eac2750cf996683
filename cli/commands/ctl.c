/* rtl ctl: starts, stops, dumps and describes the recording of a running job. */
#include "collector/job/claim.h"
#include "collector/job/control.h"
#include "collector/job/find.h"
#include "collector/sinks/live/incident.h"
#include "command.h"
#include "input.h"
#include "reports/document.h"
#include "spool/settings.h"
#include "spool/system.h"
#include "target.h"
#include "text/escape.h"

struct ctl_args {
    const char *output;
    bool json, force;
};

static const struct rtl_option options[] = {
    {.name = "output",
     .letter = 'o',
     .type = RTL_OPTION_TEXT,
     .offset = offsetof(struct ctl_args, output),
     .value = "FILE",
     .help = "where a dump goes (default: NAME.dump.db, beside the job's trace)"},
    {.name = "json",
     .type = RTL_OPTION_FLAG,
     .offset = offsetof(struct ctl_args, json),
     .help = "print the job's state as JSON"},
    RTL_FORCE_OPTION(offsetof(struct ctl_args, force)),
    {0},
};

enum action { START, STOP, DUMP, STATUS };

static const char *state_of(const struct job_folder *folder)
{
    return folder->job->stopped ? "paused" : "recording";
}

static void add_flights(cJSON *rows, const struct view *view)
{
    struct view_queues queues = {0};
    view_add_queues(view, &queues);
    for (const struct view_queue *queue = queues.items;
         queue && queue < queues.items + queues.count; queue++) {
        if (!queue->in_flight || !queue->process->lives)
            continue;
        cJSON *row = rtl_document_add_object(rows, NULL);
        rtl_document_add_integer(row, "pid", queue->process->header->pid);
        rtl_document_add_integer(row, "gpu", queue->gpu);
        rtl_document_add_integer(row, "queue", queue->queue);
        rtl_document_add_integer(row, "kernels", (int64_t)queue->in_flight);
        rtl_document_add_text(row, "oldest", view_kernel_name(view, queue->flights[0].symbol));
        rtl_document_add_integer(row, "oldest_ns", spool_now() - queue->since_ns);
    }
    free(queues.items);
}

static bool print_json(const struct job_folder *folder, const struct view *view, const char *dump,
                       struct rtl_error *err)
{
    cJSON *document = rtl_document_create();
    rtl_document_add_text(document, "state", state_of(folder));
    rtl_document_add_bool(document, "collector_runs", control_job_lives(folder));
    rtl_document_add_text(document, "output", view->output);
    if (dump)
        rtl_document_add_text(document, "dump", dump);
    cJSON *processes = rtl_document_add_array(document, "processes");
    for (size_t i = 0; i < view->processes.count; i++) {
        const struct spool_header *header = view->processes.items[i].header;
        cJSON *row =
            view->processes.items[i].lives ? rtl_document_add_object(processes, NULL) : NULL;
        if (!row)
            continue;
        rtl_document_add_integer(row, "pid", header->pid);
        rtl_document_add_integer(row, "rank", header->rank >= 0 ? header->rank : RTL_UNKNOWN);
        rtl_document_add_text(row, "mode", spool_mode_name(header->mode));
    }
    add_flights(rtl_document_add_array(document, "in_flight"), view);
    return rtl_document_print(document, stdout, err);
}

static void print_status(const struct job_folder *folder, const struct view *view)
{
    char name[48];
    printf("The job is %s, for ", state_of(folder));
    rtl_print_text(stdout, view->output);
    puts(control_job_lives(folder) ? ""
                                   : "; its collector was killed, so run `rtl recover --wait-all`");
    for (size_t i = 0; i < view->processes.count; i++)
        if (view->processes.items[i].lives)
            printf("  %s, in %s mode\n", incident_name_process(&view->processes.items[i], name),
                   spool_mode_name(view->processes.items[i].header->mode));
    incident_print_flights(stdout, view, NULL);
}

static bool act(enum action action, struct job_folder *folder, struct view *view,
                const struct ctl_args *args, struct rtl_error *err)
{
    char beside[CLAIM_NAME_BYTES + 32];
    claim_name_beside(view->output, "dump", beside, sizeof beside);
    const char *dump = action != DUMP ? NULL : args->output ? args->output : beside;
    if (action <= STOP)
        control_switch(folder, action == START);
    if (dump && (!rtl_check_target(dump, &rtl_exporter_rpd.kind, rtl_naming_of(dump, args->force),
                                   NULL, err) ||
                 control_dump(folder, dump, cli_say, err) != CONTROL_DUMPED))
        return false;
    view_refresh(view);
    if (args->json)
        return print_json(folder, view, dump, err);
    if (dump)
        cli_say("wrote %s", dump);
    else if (action == STATUS)
        print_status(folder, view);
    else
        cli_say("the job is %s", state_of(folder));
    return true;
}

static int run(const struct cli_call *call, struct rtl_error *err)
{
    const struct rtl_option actions = {
        .type = RTL_OPTION_CHOICE,
        .choices = (const char *const[]){"start", "stop", "dump", "status", NULL}};
    const struct ctl_args *args = call->args;
    struct job_folder folder = {0};
    struct view view = {0};
    char path[PATH_MAX];
    int action;
    if (!rtl_option_set(&actions, &action, call->operands[1], err) ||
        !(action == DUMP || !args->output || rtl_fail(err, "--output goes with dump")))
        return CLI_USAGE;
    cli_say_if_force_is_idle(args->force, args->output);
    int status = cli_find_job(call->operands[0], path, err);
    if (status == CLI_DONE &&
        !(control_open(&folder, path, err) && view_open(&view, path, folder.job, err) &&
          act(action, &folder, &view, args, err)))
        status = CLI_FAILED;
    view_close(&view);
    folder_close(&folder);
    return status;
}

const struct cli_command cli_ctl = {
    .name = "ctl",
    .operands = "PID start|stop|dump|status",
    .least_operands = 2,
    .most_operands = 2,
    .help = "start, stop or dump the recording of a running job, or show what it is stuck in",
    .details = "PID is that of rtl trace, or of any process of the job.",
    .groups = RTL_GROUPS({options, 0}),
    .args_size = sizeof(struct ctl_args),
    .run = run,
};
