/* The jobs that `rtl ctl` works on: some of this host, or all that share a folder. */
#include "ctl/targets.h"

#include "collector/job/find.h"
#include "collector/sinks/hosts/member.h"
#include "command.h"
#include "input.h"
#include "spool/system.h"

#include <inttypes.h>

#define LOCAL_PATIENCE_NS (5 * SPOOL_SECOND)

static bool add_job(struct targets *targets, const char *path, struct rtl_error *err)
{
    struct job_folder folder = {0};
    for (size_t i = 0; i < targets->jobs.count; i++)
        if (strcmp(targets->jobs.items[i].path, path) == 0)
            return true;
    if (control_open(&folder, path, err) &&
        (RTL_PUSH(&targets->jobs, folder) || rtl_fail_memory(err)))
        return true;
    folder_close(&folder);
    return false;
}

/* root sees the jobs of all users, and steers those only by their pids. */
static void add_if_ours(void *targets, const char *path)
{
    struct stat status;
    if (stat(path, &status) == 0 && status.st_uid == geteuid())
        add_job(targets, path, &(struct rtl_error){0});
}

int targets_open(struct targets *targets, const char *operand, struct rtl_error *err)
{
    char path[PATH_MAX];
    struct stat status;
    if (strcmp(operand, "-") == 0) {
        targets->kind = TARGETS_PIPED;
        return CLI_DONE;
    }
    if (strcmp(operand, "all") == 0) {
        targets->kind = TARGETS_ALL;
        find_each_job(add_if_ours, targets);
        return cli_status_of(targets->jobs.count ||
                                 rtl_fail(err, "no traced job of yours is running on this host"),
                             err);
    }
    if (operand[strspn(operand, "0123456789")] && stat(operand, &status) == 0 &&
        S_ISDIR(status.st_mode)) {
        targets->kind = TARGETS_SHARED;
        targets->shared = operand;
        cJSON *members = targets_read_members(targets);
        const bool is_used = cJSON_GetArraySize(members);
        cJSON_Delete(members);
        return cli_status_of(
            is_used || rtl_fail(err, "%s: no job of yours has this as its --shared-dir", operand),
            err);
    }
    if (strchr(operand, '/')) {
        rtl_error_set(err, "%s: no such folder; name the job's --shared-dir", operand);
        return CLI_FAILED;
    }
    const int found = cli_find_job(operand, path, err);
    return found != CLI_DONE ? found : cli_status_of(add_job(targets, path, err), err);
}

void targets_close(struct targets *targets)
{
    for (size_t i = 0; i < targets->jobs.count; i++)
        folder_close(&targets->jobs.items[i]);
    free(targets->jobs.items);
}

static void ring(const struct job_folder *folder)
{
    folder->job->requests++;
    spool_ring(&folder->job->doorbell);
}

bool targets_ask(const struct targets *targets, const char *name, cJSON *request, int64_t *id,
                 struct rtl_error *err)
{
    bool ok = true;
    *id = INT64_MAX;
    for (size_t i = 0; ok && i < (targets->shared ? 1 : targets->jobs.count); i++) {
        struct board_request posted;
        ok = board_ask(targets->shared ? targets->shared : targets->jobs.items[i].path, name,
                       cJSON_Duplicate(request, true), &posted, err);
        *id = RTL_MIN(*id, posted.id);
        if (!targets->shared)
            ring(&targets->jobs.items[i]);
    }
    cJSON_Delete(request);
    return ok;
}

cJSON *targets_read_members(const struct targets *targets)
{
    cJSON *members = cJSON_CreateArray();
    if (targets->shared)
        board_read_members(targets->shared, members);
    for (size_t i = 0; i < targets->jobs.count; i++)
        board_read_members(targets->jobs.items[i].path, members);
    return members;
}

static cJSON *answer_of(const struct job_folder *folder, const struct roll_call *call)
{
    cJSON *members = cJSON_CreateArray(), *member, *answer = NULL;
    board_read_members(folder->path, members);
    cJSON_ArrayForEach(member, members)
    {
        answer = board_number(member, "answered", 0) >= call->request.id ? member : answer;
    }
    answer = cJSON_DetachItemViaPointer(members, answer);
    cJSON_Delete(members);
    return answer;
}

/* The spools of a collector that does not answer still tell most of it. */
static cJSON *await_answer(const struct job_folder *folder, const struct roll_call *call)
{
    cJSON *answer = NULL;
    struct view view;
    while (call->began_ns && !(answer = answer_of(folder, call)) && control_job_lives(folder) &&
           !spool_is_stopped(folder->job->collector_pid) &&
           spool_now() - call->began_ns < LOCAL_PATIENCE_NS)
        usleep(5000);
    if (answer)
        return answer;
    if (view_open(&view, folder->path, folder->job, &(struct rtl_error){0}))
        answer = member_describe(&view, NULL, MEMBER_WORK);
    view_close(&view);
    return answer;
}

static cJSON *call_here(const struct targets *targets, enum roll_call_purpose purpose)
{
    struct roll_call *calls = calloc(targets->jobs.count, sizeof *calls);
    cJSON *members = calls ? cJSON_CreateArray() : NULL;
    for (size_t i = 0; members && i < targets->jobs.count; i++) {
        if (!roll_call_begin(&calls[i], targets->jobs.items[i].path, purpose,
                             &(struct rtl_error){0}))
            calls[i].began_ns = 0;
        ring(&targets->jobs.items[i]);
    }
    for (size_t i = 0; members && i < targets->jobs.count; i++)
        cJSON_AddItemToArray(members, await_answer(&targets->jobs.items[i], &calls[i]));
    free(calls);
    return members;
}

/* A launcher with several tasks on a host gives each of its jobs as many times. */
static bool is_repeated(struct rtl_strtab *seen, const cJSON *member)
{
    char key[512];
    rtl_str id;
    snprintf(key, sizeof key, "%" PRId64 " %.64s %.256s", board_number(member, "pid", 0),
             board_text(member, "run"), board_text(member, "host"));
    if (rtl_strtab_find(seen, key, strlen(key)))
        return true;
    (void)rtl_strtab_intern(seen, key, strlen(key), &id);
    return false;
}

/* A launcher may put a host's name before each line, and its own messages between them. */
static cJSON *read_piped(struct rtl_error *err)
{
    cJSON *members = cJSON_CreateArray();
    char *line = NULL;
    size_t room = 0;
    struct rtl_strtab seen = {0};
    for (int number = 1; members && getline(&line, &room, stdin) > 0; number++) {
        const char *start = strstr(line, "{\"hosts\":");
        cJSON *document = start ? cJSON_Parse(start) : NULL,
              *hosts = cJSON_GetObjectItem(document, "hosts");
        if (start && !document)
            cli_say("line %d is cut off or mixed with another, and is left out", number);
        for (cJSON *member; (member = cJSON_DetachItemFromArray(hosts, 0));)
            if (is_repeated(&seen, member) || !cJSON_AddItemToArray(members, member))
                cJSON_Delete(member);
        cJSON_Delete(document);
    }
    rtl_strtab_free(&seen);
    free(line);
    if (cJSON_GetArraySize(members))
        return members;
    cJSON_Delete(members);
    rtl_error_set(err, "standard input has no line from `rtl ctl all status --json`");
    return NULL;
}

cJSON *targets_call_roll(const struct targets *targets, enum roll_call_purpose purpose,
                         struct rtl_error *err)
{
    struct roll_call call;
    cJSON *members = NULL;
    if (targets->kind == TARGETS_PIPED)
        return read_piped(err);
    if (!targets->shared) {
        if (!(members = call_here(targets, purpose)))
            rtl_fail_memory(err);
        return members;
    }
    if (roll_call_begin(&call, targets->shared, purpose, err))
        while (!(members = roll_call_collect(&call)))
            usleep(200000);
    return members;
}
