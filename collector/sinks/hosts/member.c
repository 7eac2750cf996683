/* What one collector's ranks are doing, as a document that can be joined with other hosts'. */
#include "collector/sinks/hosts/member.h"

#include "collector/job/find.h"
#include "collector/sites/running.h"
#include "model/cell.h"
#include "spool/domains.h"
#include "spool/system.h"

#include <inttypes.h>

enum { TEXT_BYTES = 400 };

static const char *name_call(const struct collective_call *call, char text[TEXT_BYTES])
{
    if (call->is_uneven)
        return call->name;
    snprintf(text, TEXT_BYTES, "%s of %" PRIu64 " bytes", call->name, call->bytes);
    return text;
}

static void add_groups(cJSON *rank, const struct collective_groups *groups)
{
    cJSON *rows = rtl_document_add_array(rank, "groups");
    char text[TEXT_BYTES];
    for (size_t i = 0; i < groups->count; i++) {
        const struct collective_group *group = &groups->items[i];
        cJSON *row = rtl_document_add_object(rows, NULL);
        snprintf(text, sizeof text, "%" PRIx64, group->latest->group);
        rtl_document_add_text(row, "id", text);
        rtl_document_add_integer(row, "size", group->latest->size);
        rtl_document_add_integer(row, "calls", (int64_t)group->calls);
        cJSON *latest = rtl_document_add_array(row, "latest");
        for (uint64_t call = group->calls - RTL_MIN(group->calls, (uint64_t)COLLECTIVES_REMEMBERED);
             call < group->calls; call++)
            rtl_document_add_text(latest, NULL,
                                  name_call(&group->latest[call % COLLECTIVES_REMEMBERED], text));
    }
}

/* False for a process that has not used the GPU. */
static bool add_work(cJSON *rank, const struct view_process *process,
                     const struct view_queues *queues, const struct collective_call *call)
{
    const struct view_queue *waiting = NULL, *busy = NULL, *latest = NULL;
    char text[TEXT_BYTES] = "it has launched nothing";
    rtl_cell_buffer age;
    for (size_t i = 0; i < queues->count; i++) {
        const struct view_queue *queue = &queues->items[i];
        if (queue->process != process)
            continue;
        if (queue->collective && queue->flights[0].symbol == queue->collective)
            waiting = queue;
        busy = queue->in_flight && (!busy || queue->since_ns < busy->since_ns) ? queue : busy;
        latest = !latest || queue->finished[0].end_ns > latest->finished[0].end_ns ? queue : latest;
    }
    busy = waiting ? waiting : busy;
    if (waiting || call)
        rtl_document_add_text(rank, "waits_in",
                              waiting ? view_kernel_name(waiting->view, waiting->collective)
                                      : call->name);
    if (busy || call)
        snprintf(text, sizeof text, "it is in %.200s",
                 busy ? view_kernel_name(busy->view, busy->flights[0].symbol) : call->name);
    else if (latest && latest->finished_count)
        snprintf(
            text, sizeof text, "it has launched nothing since %.200s, which ended %s ago",
            view_kernel_name(latest->view, latest->finished[0].symbol),
            rtl_format_duration((double)RTL_MAX(spool_now() - latest->finished[0].end_ns, 0), age));
    rtl_document_add_text(rank, "doing", text);
    return latest || call;
}

static void add_stack(cJSON *stacks, int pid, int tid)
{
    char *text = NULL;
    size_t size;
    FILE *file = open_memstream(&text, &size);
    if (!file)
        return;
    running_print_stack(pid, tid, file);
    if (fclose(file) == 0 && size) {
        cJSON *stack = rtl_document_add_object(stacks, NULL);
        rtl_document_add_integer(stack, "tid", tid);
        rtl_document_add_text(stack, "frames", text);
    }
    free(text);
}

/* Of the main thread, and of the one that launched last. */
static void add_stacks(cJSON *rank, const struct spool_header *header, int tid)
{
    char path[64];
    if (header->pid_namespace != spool_pid_namespace() || !header->birth ||
        header->birth != spool_birth_of(header->pid))
        return;
    cJSON *stacks = rtl_document_add_array(rank, "stacks");
    add_stack(stacks, header->pid, header->pid);
    snprintf(path, sizeof path, "/proc/%d/task/%d", header->pid, tid);
    if (tid != header->pid && access(path, F_OK) == 0)
        add_stack(stacks, header->pid, tid);
}

static void add_process(cJSON *ranks, const struct view_process *process,
                        const struct view_queues *queues, const struct meter *meter,
                        enum member_detail detail)
{
    const struct spool_header *header = process->header;
    const struct meter_process *metered = meter ? meter->processes : NULL;
    while (metered && strcmp(metered->file, process->file) != 0)
        metered = metered->next;
    cJSON *rank = rtl_document_add_object(ranks, NULL);
    rtl_document_add_integer(rank, "rank", header->rank >= 0 ? header->rank : RTL_UNKNOWN);
    rtl_document_add_integer(rank, "pid", header->pid);
    if (metered && metered->steps.by_markers && metered->lanes.count) {
        rtl_document_add_integer(rank, "step", metered->step_number);
        rtl_document_add_integer(rank, "step_us", metered->usual_ns / 1000);
    }
    if (detail == MEMBER_RANKS)
        return;
    const bool uses_gpu =
        add_work(rank, process, queues, metered ? meter_open_call(metered) : NULL);
    rtl_document_add_bool(rank, "uses_gpu", uses_gpu);
    if (metered && !metered->lacks_calls && header->domains & (SPOOL_RCCL | SPOOL_RCCL_WORK))
        add_groups(rank, &metered->groups);
    if (detail == MEMBER_STACKS && (uses_gpu || header->rank >= 0))
        add_stacks(rank, header, metered ? metered->last_tid : header->pid);
}

static int32_t world_size_of(const struct view *view)
{
    int32_t size = 0;
    for (size_t i = 0; i < view->processes.count; i++)
        size = RTL_MAX(size, view->processes.items[i].header->world_size);
    return size;
}

static void add_from_meter(cJSON *member, cJSON *ranks, const struct metrics *metrics)
{
    const struct labels *labels = &metrics->job.labels;
    rtl_document_add_text(member, "host", labels->items[LABEL_HOST].value);
    rtl_document_add_text(member, "job_id",
                          labels->job_is_named ? labels->items[LABEL_JOB].value : "");
    for (size_t i = 0; i < metrics->job.rank_count; i++) {
        const struct rank_metrics *each = &metrics->ranks[i];
        cJSON *rank =
            each->rank >= 0 && !each->processes ? rtl_document_add_object(ranks, NULL) : NULL;
        if (!rank)
            continue;
        rtl_document_add_integer(rank, "rank", each->rank);
        rtl_document_add_text(rank, "ended",
                              each->has_crashed ? "has crashed or been killed" : "has exited");
    }
}

cJSON *member_describe(const struct view *view, const struct meter *meter,
                       enum member_detail detail)
{
    struct view_queues queues = {0};
    cJSON *member = rtl_document_create(), *ranks = rtl_document_add_array(member, "ranks");
    rtl_document_add_integer(member, "pid", view->job->collector_pid);
    rtl_document_add_integer(member, "world_size", world_size_of(view));
    rtl_document_add_bool(member, "paused", view->job->stopped);
    if (detail != MEMBER_RANKS)
        view_add_queues(view, &queues);
    for (size_t i = 0; i < view->processes.count; i++)
        if (view->processes.items[i].lives)
            add_process(ranks, &view->processes.items[i], &queues, meter, detail);
    if (meter)
        add_from_meter(member, ranks, &meter->metrics);
    free(queues.items);
    return member;
}

struct siblings {
    const struct view *view;
    enum member_detail detail;
    cJSON *members;
    struct rtl_strtab folders;
};

static void add_sibling(void *context, const char *folder)
{
    struct siblings *siblings = context;
    const struct view *own = siblings->view;
    const size_t known = rtl_strtab_limit(&siblings->folders);
    struct view view;
    rtl_str id;
    if (strcmp(folder, own->folder) == 0 ||
        !rtl_strtab_intern(&siblings->folders, folder, strlen(folder), &id) || id < known)
        return;
    if (view_open(&view, folder, NULL, &(struct rtl_error){0}) &&
        view.job->launcher_pid == own->job->launcher_pid && view.job->is_one_rank &&
        world_size_of(&view) == world_size_of(own))
        cJSON_AddItemToArray(siblings->members, member_describe(&view, NULL, siblings->detail));
    view_close(&view);
}

void member_add_siblings(const struct view *view, enum member_detail detail, cJSON *members)
{
    struct siblings siblings = {view, detail, .members = members};
    if (view->job->is_one_rank && members)
        find_each_job(add_sibling, &siblings);
    rtl_strtab_free(&siblings.folders);
}
