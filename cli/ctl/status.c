/* `rtl ctl ... status`. */
#include "ctl/status.h"

#include "collector/sinks/hosts/member.h"
#include "collector/sinks/hosts/verdict.h"
#include "collector/sinks/live/incident.h"
#include "spool/settings.h"
#include "spool/system.h"
#include "text/escape.h"

#include <inttypes.h>

const char *status_state_of(const struct job_folder *folder)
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

bool status_print_json(const struct job_folder *folder, const char *dump, struct rtl_error *err)
{
    struct view view;
    if (!view_open(&view, folder->path, folder->job, err))
        return false;
    cJSON *document = rtl_document_create();
    rtl_document_add_text(document, "state", status_state_of(folder));
    rtl_document_add_bool(document, "collector_runs", control_job_lives(folder));
    rtl_document_add_text(document, "output", view.output);
    if (dump)
        rtl_document_add_text(document, "dump", dump);
    cJSON *processes = rtl_document_add_array(document, "processes");
    for (size_t i = 0; i < view.processes.count; i++) {
        const struct spool_header *header = view.processes.items[i].header;
        cJSON *row =
            view.processes.items[i].lives ? rtl_document_add_object(processes, NULL) : NULL;
        if (!row)
            continue;
        rtl_document_add_integer(row, "pid", header->pid);
        rtl_document_add_integer(row, "rank", header->rank >= 0 ? header->rank : RTL_UNKNOWN);
        rtl_document_add_text(row, "mode", spool_mode_name(header->mode));
    }
    add_flights(rtl_document_add_array(document, "in_flight"), &view);
    view_close(&view);
    return rtl_document_print(document, stdout, err);
}

static bool any_waits(const cJSON *members)
{
    const cJSON *member, *rank;
    cJSON_ArrayForEach(member, members)
    {
        cJSON_ArrayForEach(rank, cJSON_GetObjectItem(member, "ranks"))
        {
            if (*board_text(rank, "waits_in"))
                return true;
        }
    }
    return false;
}

/* Stacks are taken only if somebody is waited for. */
static cJSON *ask_job(const struct job_folder *folder, const struct view *view,
                      struct rtl_error *err)
{
    const struct targets one = {TARGETS_ONE, .jobs = {(struct job_folder *)folder, 1, 1}};
    cJSON *members = cJSON_CreateArray();
    cJSON_AddItemToArray(members, member_describe(view, NULL, MEMBER_WORK));
    member_add_siblings(view, MEMBER_WORK, members);
    if (!any_waits(members))
        return members;
    cJSON_Delete(members);
    members = targets_call_roll(&one, ROLL_CALL_FOR_STATUS, err);
    member_add_siblings(view, MEMBER_STACKS, members);
    return members;
}

static bool print_job(const struct job_folder *folder, struct rtl_error *err)
{
    struct view view;
    char name[48];
    if (!view_open(&view, folder->path, folder->job, err))
        return false;
    printf("The job is %s, for ", status_state_of(folder));
    rtl_print_text(stdout, view.output);
    puts(control_job_lives(folder) ? ""
                                   : "; its collector was killed, so run `rtl recover --wait-all`");
    for (size_t i = 0; i < view.processes.count; i++)
        if (view.processes.items[i].lives)
            printf("  %s, in %s mode\n", incident_name_process(&view.processes.items[i], name),
                   spool_mode_name(view.processes.items[i].header->mode));
    cJSON *members = ask_job(folder, &view, err);
    verdict_print(stdout, members, false);
    cJSON_Delete(members);
    incident_print_flights(stdout, &view, NULL);
    view_close(&view);
    return true;
}

static int by_host(const void *left, const void *right)
{
    const cJSON *a = *(const cJSON *const *)left, *b = *(const cJSON *const *)right;
    const int order = strverscmp(board_text(a, "host"), board_text(b, "host"));
    return order ? order : RTL_ORDER(board_number(a, "pid", 0), board_number(b, "pid", 0));
}

static void print_host(const cJSON *member)
{
    const cJSON *rank;
    int64_t step = -1;
    cJSON_ArrayForEach(rank, cJSON_GetObjectItem(member, "ranks"))
    {
        step = RTL_MAX(step, board_number(rank, "step", -1));
    }
    rtl_print_text(stdout, board_text(member, "host"));
    printf(", job %" PRId64 ", ", board_number(member, "pid", 0));
    verdict_print_ranks(stdout, member);
    printf(": %s", board_flag(member, "ended")    ? "has ended"
                   : roll_call_is_silent(member)  ? "does not answer"
                   : board_flag(member, "paused") ? "paused"
                                                  : "recording");
    if (step >= 0)
        printf(", at step %" PRId64, step);
    putchar('\n');
}

/* A host may run several jobs, whose ranks have nothing to do with each other. */
static void print_verdicts(cJSON *members, bool is_one_job)
{
    while (members->child) {
        cJSON *job = cJSON_CreateArray(), *first = cJSON_DetachItemFromArray(members, 0);
        for (cJSON *next = members->child, *member; job && (member = next);) {
            next = member->next;
            if (is_one_job ||
                strcmp(board_text(member, "job_id"), board_text(first, "job_id")) == 0)
                cJSON_AddItemToArray(job, cJSON_DetachItemViaPointer(members, member));
        }
        if (!cJSON_AddItemToArray(job, first))
            cJSON_Delete(first);
        verdict_print(stdout, job, true);
        cJSON_Delete(job);
    }
}

static bool print_hosts(cJSON *members, bool is_one_job, struct rtl_error *err)
{
    RTL_ARRAY(const cJSON *) hosts = {0};
    const cJSON *member;
    bool ok = true;
    cJSON_ArrayForEach(member, members)
    {
        ok = ok && RTL_PUSH(&hosts, member);
    }
    RTL_SORT(&hosts, by_host);
    for (size_t i = 0; ok && i < hosts.count; i++)
        print_host(hosts.items[i]);
    free(hosts.items);
    print_verdicts(members, is_one_job);
    return ok || rtl_fail_memory(err);
}

/* On one line, which a launcher passes on whole. */
static bool print_hosts_json(const cJSON *members, struct rtl_error *err)
{
    char *text = cJSON_PrintUnformatted(members);
    const bool ok = text || rtl_fail_memory(err);
    if (ok)
        printf("{\"hosts\":%s}\n", text);
    free(text);
    return ok;
}

bool status_print(const struct targets *targets, bool as_json, struct rtl_error *err)
{
    if (targets->kind == TARGETS_ONE)
        return as_json ? status_print_json(targets->jobs.items, NULL, err)
                       : print_job(targets->jobs.items, err);
    cJSON *members = targets_call_roll(targets, ROLL_CALL_FOR_STATUS, err);
    const bool ok = members && (as_json ? print_hosts_json(members, err)
                                        : print_hosts(members, targets->shared, err));
    cJSON_Delete(members);
    return ok;
}
