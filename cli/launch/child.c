/* The traced command. */
#include "launch/child.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "launch/signals.h"
#include "spool/system.h"

enum { CANNOT_RUN = 126, NOT_FOUND = 127, SIGNALLED = 128 };

static _Noreturn void become_command(int gate, char **command, bool (*prepare)(const char *))
{
    char folder[PATH_MAX] = "";
    ssize_t length;
    while ((length = recv(gate, folder, sizeof folder - 1, 0)) < 0 && errno == EINTR)
        continue;
    if (length > 0 && (!prepare || prepare(folder)))
        execvp(command[0], command);
    int error = errno;
    send(gate, &error, sizeof error, MSG_NOSIGNAL);
    _exit(NOT_FOUND);
}

bool child_fork(struct child *child, char **command, bool (*prepare)(const char *folder),
                struct rtl_error *err)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return rtl_fail_errno(err, "cannot start %s", command[0]);
    *child = (struct child){.pid = fork(), .gate = ends[0]};
    if (child->pid == 0) {
        close(ends[0]);
        become_command(ends[1], command, prepare);
    }
    if (child->pid < 0)
        rtl_error_set_errno(err, "cannot start %s", command[0]);
    close(ends[1]);
    if (child->pid < 0)
        close(ends[0]);
    signal(SIGCHLD, SIG_DFL); /* were it ignored, the child's status would be thrown away */
    return child->pid > 0;
}

static bool reap(struct child *child, int options)
{
    int status;
    if (!child->ended && waitpid(child->pid, &status, options) == child->pid) {
        child->ended = true;
        child->status = WIFSIGNALED(status) ? SIGNALLED + WTERMSIG(status) : WEXITSTATUS(status);
    }
    return child->ended;
}

bool child_has_ended(struct child *child)
{
    return reap(child, WNOHANG);
}

void child_cancel(struct child *child)
{
    shutdown(child->gate, SHUT_RDWR);
    close(child->gate);
    reap(child, 0);
}

bool child_release(struct child *child, const char *program, const char *folder,
                   struct rtl_error *err)
{
    int error;
    ssize_t length;
    send(child->gate, folder, strlen(folder), MSG_NOSIGNAL);
    while ((length = recv(child->gate, &error, sizeof error, 0)) < 0 && errno == EINTR)
        continue;
    if (length != sizeof error) {
        close(child->gate);
        return true;
    }
    child_cancel(child);
    child->status = error == ENOENT ? NOT_FOUND : CANNOT_RUN;
    if (error == ENOENT && !strchr(program, '/'))
        return rtl_fail(err, "%s: command not found", program);
    return rtl_fail(err, "%s: cannot run it: %s", program, strerror(error));
}

int child_await(struct child *child, char **words)
{
    static _Atomic uint32_t doorbell;
    signals_prepare(words);
    signals_catch(&doorbell);
    for (uint32_t rings = doorbell; !child_has_ended(child); rings = doorbell) {
        signals_forward(child->pid);
        spool_sleep_on(&doorbell, rings, SPOOL_SECOND);
    }
    signals_release();
    return child->status;
}

int child_run(char **command, char **words, struct rtl_error *err)
{
    struct child child;
    if (!child_fork(&child, command, NULL, err))
        return CANNOT_RUN;
    return child_release(&child, command[0], "-", err) ? child_await(&child, words) : child.status;
}
