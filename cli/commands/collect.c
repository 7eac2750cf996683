/* rtl collect: the collector of processes that preload librtl.so themselves. They start it. */
#include "command.h"

#include "collector/collector.h"
#include "launch/job_settings.h"
#include "launch/placement.h"
#include "spool/settings.h"
#include "spool/system.h"

#include <dirent.h>
#include <signal.h>

#define RETRY_NS (2 * SPOOL_MS)
#define TIMEOUT_NS (10 * SPOOL_SECOND)

/* It must hold none of the program's files open, and not die with the program's group. */
static void detach(void)
{
    static const int ignored[] = {SIGHUP, SIGINT, SIGTERM, SIGPIPE};
    sigset_t none;
    for (size_t i = 0; i < RTL_COUNT(ignored); i++)
        signal(ignored[i], SIG_IGN);
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    DIR *open_files = opendir("/proc/self/fd");
    for (const struct dirent *entry; open_files && (entry = readdir(open_files));) {
        const int fd = (int)strtol(entry->d_name, NULL, 10);
        if (fd != STDOUT_FILENO && fd != dirfd(open_files))
            close(fd);
    }
    if (open_files)
        closedir(open_files);
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd += 2)
        if (open("/dev/null", O_RDWR) < 0)
            return;
}

static void reply(char kind, const char *text)
{
    printf("%c%s%c", kind, text, '\0');
    fflush(stdout);
    dup2(STDIN_FILENO, STDOUT_FILENO);
}

enum holder { HOLDER_JOINABLE, HOLDER_CLOSING, HOLDER_UNCLEAR, HOLDER_FOREIGN };

static enum holder look_at_holder(const struct claim *claim)
{
    struct job_folder folder = {0};
    struct rtl_error unused;
    if (*claim->host && !claim_is_from_this_host(claim))
        return HOLDER_FOREIGN;
    if (folder_open(&folder, claim->folder, &unused) != FOLDER_OPEN)
        return HOLDER_UNCLEAR; /* it is just starting, or just ending */
    enum holder holder = folder.job->members & SPOOL_JOB_CLOSED ? HOLDER_CLOSING
                         : !folder.job->detached                ? HOLDER_FOREIGN
                         : folder.job->accepting                ? HOLDER_JOINABLE
                                                                : HOLDER_UNCLEAR;
    folder_close(&folder);
    return holder;
}

/* CLAIM_HELD means that the holder's job can be joined. */
static enum claim_result take_or_join(struct claim *claim, const char *output,
                                      struct rtl_error *err)
{
    enum claim_result result;
    for (int64_t unclear_since = spool_now();
         (result = claim_take(claim, output, err)) == CLAIM_HELD;) {
        const enum holder holder = look_at_holder(claim);
        if (holder == HOLDER_JOINABLE)
            break;
        if (holder == HOLDER_CLOSING)
            unclear_since = spool_now();
        if (holder == HOLDER_FOREIGN || spool_now() - unclear_since > TIMEOUT_NS)
            return CLAIM_FAILED;
        nanosleep(&(struct timespec){.tv_nsec = RETRY_NS}, NULL);
    }
    return result;
}

static void serve(struct collector *collector, uint64_t members_at_start)
{
    const struct spool_job *job = collector->folder.job;
    const int64_t deadline_ns = spool_now() + TIMEOUT_NS;
    for (;; collector_work(collector)) {
        /* The process that started us has yet to make its spool. */
        const bool awaited =
            job->members == members_at_start && !job->without_spool && spool_now() < deadline_ns;
        if (!awaited && !job->recording && collector_close_if_idle(collector))
            return;
    }
}

static int run_collect(const struct cli_call *call, struct rtl_error *err)
{
    /* Nobody is there to be refused, so even a name that was given steps aside. */
    enum rtl_naming naming = rtl_naming_of(spool_variable("RTL_OUTPUT"), false);
    char output[PATH_MAX], origin[DUMP_ORIGIN_BYTES];
    snprintf(output, sizeof output, "%s", call->operands[0]);
    struct job_options options = {.run = call->operands[1], .output = call->operands[0]};
    bool ok = job_settings_read(NULL, &options, err) && job_settings_prepare(&options, err);
    /* With no database, the name only lets the processes of one host find each other. */
    if (options.metrics_only)
        snprintf(output, sizeof output, "%s.%s", options.output,
                 dumps_host(&options.labels, origin));
    else
        cli_step_aside(output, &rtl_exporter_rpd.kind, naming, NULL);
    detach();
    struct collector *collector = collector_create(cli_say);
    enum claim_result result = ok && (collector || rtl_fail_memory(err))
                                   ? take_or_join(&collector->claim, output, err)
                                   : CLAIM_FAILED;
    if (result == CLAIM_TAKEN && !collector_start(collector, &options, err))
        result = CLAIM_FAILED;
    const uint64_t members = result == CLAIM_TAKEN ? collector->folder.job->members : 0;
    if (result == CLAIM_TAKEN)
        collector->folder.job->accepting = true;
    if (result == CLAIM_FAILED)
        reply(SPOOL_REPLY_FAILURE, err->message);
    else
        reply(SPOOL_REPLY_FOLDER, collector->claim.folder);
    if (result == CLAIM_TAKEN) {
        serve(collector, members);
        collector->place = placement_choose;
        collector->place_context = &naming;
        if (!collector_finish(collector, collector->claim.output, err))
            result = CLAIM_FAILED;
    }
    collector_destroy(collector);
    return result == CLAIM_FAILED ? CLI_FAILED : CLI_DONE;
}

const struct cli_command cli_collect = {
    .name = SPOOL_COLLECT_COMMAND,
    .operands = "OUTPUT RUN",
    .least_operands = 2,
    .most_operands = 2,
    .stops_at_operand = true,
    .internal = true,
    .help = "the collector that a preloaded librtl.so starts",
    .run = run_collect,
};
