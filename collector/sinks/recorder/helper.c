/* Work in a process of its own. */
#include "collector/sinks/recorder/helper.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* A copy of the claim's descriptor would keep its lock. */
static void close_all_but(int kept)
{
    DIR *open_files = opendir("/proc/self/fd");
    for (const struct dirent *entry; open_files && (entry = readdir(open_files));) {
        const int fd = (int)strtol(entry->d_name, NULL, 10);
        if (fd > STDERR_FILENO && fd != kept && fd != dirfd(open_files))
            close(fd);
    }
    if (open_files)
        closedir(open_files);
}

bool helper_start(struct helper *helper, helper_task *task, const void *context,
                  struct rtl_error *err)
{
    enum { NICENESS = 10 };
    int ends[2];
    if (pipe2(ends, O_CLOEXEC | O_NONBLOCK) != 0)
        return rtl_fail_errno(err, "cannot start a process");
    const int pid = fork();
    if (pid == 0) {
        close_all_but(ends[1]);
        setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + NICENESS);
        if (task(context, err))
            _exit(0);
        _exit(write(ends[1], err->message, strlen(err->message)) < 0 ? 2 : 1);
    }
    if (pid < 0) {
        rtl_error_set_errno(err, "cannot start a process");
        close(ends[0]);
    }
    close(ends[1]);
    *helper = pid < 0 ? (struct helper){0} : (struct helper){pid, ends[0]};
    return pid > 0;
}

static bool become_shell(const void *context, struct rtl_error *err)
{
    const char *const *words = context;
    char *script;
    if (asprintf(&script, "%s \"$@\"", words[0]) < 0)
        return rtl_fail_memory(err);
    for (int number = 1; number < SIGRTMIN; number++)
        signal(number, SIG_DFL);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    execl("/bin/sh", "sh", "-c", script, "sh", words[1], NULL);
    rtl_error_set_errno(err, "/bin/sh");
    free(script);
    return false;
}

bool helper_start_command(struct helper *helper, const char *command, const char *argument,
                          struct rtl_error *err)
{
    return helper_start(helper, become_shell, (const char *const[]){command, argument}, err);
}

enum helper_state helper_check(struct helper *helper, bool waits, struct rtl_error *err)
{
    int status = 0, ended;
    while ((ended = waitpid(helper->pid, &status, waits ? 0 : WNOHANG)) < 0 && errno == EINTR)
        continue;
    if (!ended)
        return HELPER_RUNS;
    *err = (struct rtl_error){0};
    const bool has_told = read(helper->fd, err->message, sizeof err->message - 1) > 0;
    if (!has_told && WIFSIGNALED(status))
        rtl_error_set(err, "it was ended by signal %d", WTERMSIG(status));
    else if (!has_told && status)
        rtl_error_set(err, "it ended with status %d", WEXITSTATUS(status));
    helper_leave(helper);
    return has_told || status ? HELPER_FAILED : HELPER_DONE;
}

void helper_leave(struct helper *helper)
{
    if (helper->pid)
        close(helper->fd);
    *helper = (struct helper){0};
}
