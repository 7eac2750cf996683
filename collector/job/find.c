/* The folders of this user's running jobs, through /proc. */
#include "collector/job/find.h"

#include "base/span.h"
#include "collector/job/folder.h"
#include "spool/settings.h"

#include <dirent.h>
#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

static bool from_mapping(const char *line, char folder[PATH_MAX])
{
    const char *path = strchr(line, '/'), *name = strrchr(line, '/');
    if (!path || strcmp(name, "/" SPOOL_JOB_FILE "\n") != 0 || !strstr(path, "/" FOLDER_PREFIX))
        return false;
    snprintf(folder, PATH_MAX, "%.*s", (int)(name - path), path);
    return true;
}

/* The prefix is in `text`, and gives way to what follows it. */
static bool after_prefix(const char *entry, char text[PATH_MAX])
{
    const size_t size = strlen(text);
    return strncmp(entry, text, size) == 0 && snprintf(text, PATH_MAX, "%s", entry + size) >= 0;
}

static bool mentions_tracer(const char *line, char folder[PATH_MAX])
{
    *folder = '\0';
    return strstr(line, "/librtl.so");
}

/* Leaves errno 0 if the file could be read. */
static bool search(int pid, const char *name, int separator, __typeof__(from_mapping) *take,
                   char folder[PATH_MAX])
{
    char path[64], *entry = NULL;
    size_t size = 0;
    bool found = false;
    snprintf(path, sizeof path, "/proc/%d/%s", pid, name);
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    while (!found && getdelim(&entry, &size, separator, file) > 0)
        found = take(entry, folder);
    fclose(file);
    free(entry);
    errno = 0;
    return found;
}

bool find_variable_of(int pid, const char *name, char value[PATH_MAX])
{
    snprintf(value, PATH_MAX, "%s=", name);
    return search(pid, "environ", '\0', after_prefix, value);
}

/* Leaves errno alone. */
static bool job_exists(const char *folder)
{
    const int cause = errno;
    const bool exists = access(folder, F_OK) == 0;
    errno = cause;
    return exists;
}

bool find_job_of(int pid, char folder[PATH_MAX], struct rtl_error *err)
{
    if (search(pid, "maps", '\n', from_mapping, folder) ||
        (find_variable_of(pid, SPOOL_ENV_JOB, folder) && job_exists(folder)))
        return true;
    if (errno == ENOENT || errno == ESRCH)
        return rtl_fail(err, "there is no process %d", pid);
    if (errno)
        return rtl_fail(
            err, "process %d is another user's, and only its owner can read or steer its job", pid);
    if (search(pid, "maps", '\n', mentions_tracer, folder))
        return rtl_fail(
            err, "process %d has the tracer, but has not used the GPU yet; try again when it has",
            pid);
    return rtl_fail(err,
                    "process %d was not started under rtl, and a tracer cannot join GPU queues "
                    "that exist; next time, start it with `rtl trace --paused COMMAND`",
                    pid);
}

static bool runs_rtl(int pid)
{
    char path[64], program[PATH_MAX] = "";
    snprintf(path, sizeof path, "/proc/%d/exe", pid);
    return readlink(path, program, sizeof program - 1) > 0 &&
           (strcmp(basename(program), "rtl") == 0 ||
            strcmp(basename(program), "rtl (deleted)") == 0);
}

static void each_job(job_visitor *visit, void *context, bool enters_containers)
{
    char folder[PATH_MAX];
    DIR *processes = opendir("/proc");
    for (const struct dirent *entry; processes && (entry = readdir(processes));) {
        const int pid = (int)strtol(entry->d_name, NULL, 10);
        char through_root[PATH_MAX];
        if (pid <= 0 || pid == getpid() || !runs_rtl(pid) ||
            !search(pid, "maps", '\n', from_mapping, folder))
            continue;
        const bool is_hidden =
            enters_containers && access(folder, F_OK) != 0 &&
            snprintf(through_root, PATH_MAX, "/proc/%d/root%s", pid, folder) < PATH_MAX;
        visit(context, is_hidden ? through_root : folder);
    }
    if (processes)
        closedir(processes);
}

void find_each_job(job_visitor *visit, void *context)
{
    each_job(visit, context, false);
}

void find_each_job_in_containers_too(job_visitor *visit, void *context)
{
    each_job(visit, context, true);
}
