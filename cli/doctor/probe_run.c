/* The outside of the probe: runs it, traced or not, in a temporary folder and against a clock. */
#include "doctor/probe.h"

#include "io/draft.h"
#include "launch/results.h"
#include "spool/system.h"

#include <dirent.h>
#include <inttypes.h>
#include <signal.h>
#include <sqlite3.h>
#include <sys/wait.h>

#define TIME_LIMIT_NS (120 * SPOOL_SECOND)
#define LOOK_INTERVAL_NS (5 * SPOOL_MS)

enum { NAME_BYTES = PATH_MAX + 16 };

static _Noreturn void become_probe(const struct probe_request *request, const char *folder)
{
    char program[PATH_MAX], hip[PATH_MAX], kernels[32];
    snprintf(kernels, sizeof kernels, "%" PRId64, request->kernels);
    if (!request->hip || !realpath(request->hip, hip))
        snprintf(hip, sizeof hip, "%s", request->hip ? request->hip : "");
    const char *tracing[] = {program,         "trace", "-o",          "trace.db",
                             "--no-timeline", "-m",    request->mode, "--counters-by=rtl",
                             "--pmc=SQ_WAVES"},
               *probing[] = {program, "doctor", "probe", "--", hip, kernels, "result", NULL},
               *command[RTL_COUNT(tracing) + 1 + RTL_COUNT(probing)];
    size_t count = !request->mode ? 0 : RTL_COUNT(tracing) - (request->counts_waves ? 0 : 2);
    memcpy((void *)command, (const void *)tracing, count * sizeof *command);
    if (count)
        command[count++] = "--";
    memcpy((void *)(command + count), (const void *)probing, sizeof probing);
    unsetenv("RTL_TRACE");
    if (realpath("/proc/self/exe", program) && chdir(folder) == 0 && freopen("log", "w", stdout) &&
        dup2(STDOUT_FILENO, STDERR_FILENO) >= 0)
        execv(program, (char **)command);
    _exit(1);
}

/* `rtl trace` passes the first signal on to the probe. */
static bool ends_in_time(pid_t child, int *status)
{
    const int64_t deadline_ns = spool_now() + TIME_LIMIT_NS;
    bool late = false;
    while (waitpid(child, status, WNOHANG) == 0) {
        if (spool_now() > deadline_ns && (!late || spool_now() > deadline_ns + 5 * SPOOL_SECOND))
            kill(child, late ? SIGKILL : SIGTERM);
        late = late || spool_now() > deadline_ns;
        nanosleep(&(struct timespec){.tv_nsec = LOOK_INTERVAL_NS}, NULL);
    }
    return !late;
}

static size_t read_file(const char *folder, const char *name, void *bytes, size_t size)
{
    char path[NAME_BYTES];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "re");
    size = file ? fread(bytes, 1, size, file) : 0;
    if (file)
        fclose(file);
    return size;
}

static void check_waves(const char *database, struct probe_result *result)
{
    static const char sql[] =
        "SELECT count(*), sum(value != ((gridX + workgroupX - 1) / workgroupX) * ((gridY + "
        "workgroupY - 1) / workgroupY) * ((gridZ + workgroupZ - 1) / workgroupZ) * ((workgroupX * "
        "workgroupY * workgroupZ + 63) / 64)) FROM rocpd_counter JOIN rtl_kernel k ON k.id = op_id";
    sqlite3 *db = NULL;
    sqlite3_stmt *query = NULL;
    if (sqlite3_open_v2(database, &db, SQLITE_OPEN_READONLY, NULL) == SQLITE_OK &&
        sqlite3_prepare_v2(db, sql, -1, &query, NULL) == SQLITE_OK &&
        sqlite3_step(query) == SQLITE_ROW) {
        result->counted = sqlite3_column_int64(query, 0);
        result->miscounted = sqlite3_column_int64(query, 1);
    }
    sqlite3_finalize(query);
    sqlite3_close(db);
}

static bool collect(const char *folder, int status, struct probe_result *result,
                    struct rtl_error *err)
{
    char log[400] = "", database[NAME_BYTES];
    if (status != 0 || read_file(folder, "result", result, sizeof *result) != sizeof *result) {
        read_file(folder, "log", log, sizeof log - 1);
        log[strcspn(log, "\n")] = '\0';
        return rtl_fail(err, "it ended with status %d: %s",
                        WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status), log);
    }
    snprintf(database, sizeof database, "%s/trace.db", folder);
    const struct trace_contents contents = results_read_contents(database);
    result->recorded = contents.ops;
    result->untimed = contents.untimed;
    if (contents.has_counters)
        check_waves(database, result);
    return !result->failure[0] || rtl_fail(err, "%s", result->failure);
}

static void remove_folder(const char *folder)
{
    DIR *listing = opendir(folder);
    for (const struct dirent *entry; listing && (entry = readdir(listing));)
        unlinkat(dirfd(listing), entry->d_name, 0);
    if (listing)
        closedir(listing);
    rmdir(folder);
}

bool probe_run(const struct probe_request *request, struct probe_result *result,
               struct rtl_error *err)
{
    char folder[PATH_MAX];
    int status = 0;
    *result = (struct probe_result){0};
    snprintf(folder, sizeof folder, "%s/rtl-doctor-XXXXXX", rtl_temporary_folder());
    if (!mkdtemp(folder))
        return rtl_fail_errno(err, "%s", folder);
    fflush(NULL);
    signal(SIGCHLD, SIG_DFL);
    const pid_t child = fork();
    if (child == 0)
        become_probe(request, folder);
    bool ok = (child > 0 || rtl_fail_errno(err, "cannot start a process")) &&
              (ends_in_time(child, &status) || rtl_fail(err, "it hung, and was stopped")) &&
              collect(folder, status, result, err);
    remove_folder(folder);
    return ok;
}
