/* rtl ctl: starts, stops, dumps and describes the recording of a running job. */
#include "base/text.h"
#include "collector/job/claim.h"
#include "collector/job/control.h"
#include "collector/job/find.h"
#include "collector/sinks/live/incident.h"
#include "command.h"
#include "document.h"
#include "input.h"
#include "spool/settings.h"
#include "spool/system.h"
#include "target.h"

struct ctl_args {
    const char *output;
    bool json, force;
};

static const struct cli_option options[] = {
    {.name = "output",
     .letter = 'o',
     .type = CLI_TEXT,
     .offset = offsetof(struct ctl_args, output),
     .value = "FILE",
     .help = "where a dump goes (default: NAME.dump.db, beside the job's trace)"},
    {.name = "json",
     .type = CLI_FLAG,
     .offset = offsetof(struct ctl_args, json),
     .help = "print the job's state as JSON"},
    CLI_FORCE_OPTION(offsetof(struct ctl_args, force)),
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
        cJSON *row = cli_add_object(rows, NULL);
        cli_add_integer(row, "pid", queue->process->header->pid);
        cli_add_integer(row, "gpu", queue->gpu);
        cli_add_integer(row, "queue", queue->queue);
        cli_add_integer(row, "kernels", (int64_t)queue->in_flight);
        cli_add_text(row, "oldest", view_kernel_name(view, queue->flights[0].symbol));
        cli_add_integer(row, "oldest_ns", spool_now() - queue->since_ns);
    }
    free(queues.items);
}

static bool print_json(const struct job_folder *folder, const struct view *view, const char *dump,
                       struct rtl_error *err)
{
    cJSON *document = cli_document_create();
    cli_add_text(document, "state", state_of(folder));
    cli_add_bool(document, "collector_runs", control_job_lives(folder));
    cli_add_text(document, "output", view->output);
    if (dump)
        cli_add_text(document, "dump", dump);
    cJSON *processes = cli_add_array(document, "processes");
    for (size_t i = 0; i < view->processes.count; i++) {
        const struct spool_header *header = view->processes.items[i].header;
        cJSON *row = view->processes.items[i].lives ? cli_add_object(processes, NULL) : NULL;
        if (!row)
            continue;
        cli_add_integer(row, "pid", header->pid);
        cli_add_integer(row, "rank", header->rank >= 0 ? header->rank : RTL_UNKNOWN);
        cli_add_text(row, "mode", spool_mode_name(header->mode));
    }
    add_flights(cli_add_array(document, "in_flight"), view);
    return cli_document_print(document, err);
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
    if (dump &&
        (!cli_check_target(dump, &rtl_kind_database, cli_naming_of(dump, args->force), NULL, err) ||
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
    const struct cli_option actions = {
        .type = CLI_CHOICE,
        .choices = (const char *const[]){"start", "stop", "dump", "status", NULL}};
    const struct ctl_args *args = call->args;
    struct job_folder folder = {0};
    struct view view = {0};
    char path[PATH_MAX];
    int action;
    if (!cli_set_value(&actions, &action, call->operands[1], err) ||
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
    .groups = {CLI_GROUP(options, 0)},
    .args_size = sizeof(struct ctl_args),
    .run = run,
};
