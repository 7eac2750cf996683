/* Starts the collector for a process that was preloaded without `rtl trace`. */
#include "core/spawn.h"

#include "core/common.h"
#include "core/settings.h"
#include "spool/system.h"

#include <sched.h>
#include <signal.h>
#include <sys/wait.h>

enum { STACK_BYTES = 32 * 1024 };

/* glibc's other name for clone. Sanitizers wrap the usual one, and take it for a fork. */
extern __typeof__(clone) __clone;

/* The two children share our memory until the exec, so they make only plain system calls. */
struct launch {
    char program[PATH_MAX];
    const char *arguments[5];
    char **environment;
    int reply_fd;
    int error;
    _Alignas(16) char stacks[2][STACK_BYTES];
};

__attribute__((no_sanitize("address", "thread"))) static int run_collector(void *data)
{
    struct launch *launch = data;
    syscall(SYS_setsid);
    syscall(SYS_fcntl, launch->reply_fd, F_SETFD, 0);
    if (launch->reply_fd != STDOUT_FILENO)
        syscall(SYS_dup3, launch->reply_fd, STDOUT_FILENO, 0);
    syscall(SYS_execve, launch->program, launch->arguments, launch->environment);
    launch->error = errno;
    return 1;
}

/* An exec would make a child visible to wait(). This one leaves at once and orphans its own. */
__attribute__((no_sanitize("address", "thread"))) static int run_go_between(void *data)
{
    struct launch *launch = data;
    if (__clone(run_collector, launch->stacks[1] + STACK_BYTES, CLONE_VM | CLONE_VFORK | SIGCHLD,
                launch) < 0)
        launch->error = errno;
    return 0;
}

static void start_detached(struct launch *launch)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    /* With no exit signal, the program gets no SIGCHLD and its wait() does not see the child. */
    pid_t child =
        __clone(run_go_between, launch->stacks[0] + STACK_BYTES, CLONE_VM | CLONE_VFORK, launch);
    if (child < 0)
        launch->error = errno;
    else
        waitpid(child, NULL, __WCLONE);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

/* The program's preloaded libraries have no business in the collector. */
static char **plain_environment(void)
{
    size_t count = 0, kept = 0;
    while (environ && environ[count])
        count++;
    char **copy = calloc(count + 1, sizeof *copy);
    for (size_t i = 0; copy && i < count; i++)
        if (strncmp(environ[i], "LD_PRELOAD=", strlen("LD_PRELOAD=")) != 0)
            copy[kept++] = environ[i];
    return copy;
}

static void locate_program(char *program, size_t size)
{
    const char *library = settings_library_path();
    const char *slash = library ? strrchr(library, '/') : NULL;
    snprintf(program, size, "%.*s/../bin/rtl", slash ? (int)(slash - library) : 0,
             slash ? library : "");
}

/* The reply ends with a NUL: a child forked meanwhile may hold the pipe open for long. */
static bool read_reply(int fd, char *reply, size_t size)
{
    size_t used = 0;
    while (used < size - 1 && (used == 0 || reply[used - 1])) {
        ssize_t got = read(fd, reply + used, size - 1 - used);
        if (got == 0 || (got < 0 && errno != EINTR))
            break;
        used += got > 0 ? (size_t)got : 0;
    }
    if (used == 0) {
        snprintf(reply, size, "the collector ended without an answer");
        return false;
    }
    bool has_folder = reply[0] == SPOOL_REPLY_FOLDER;
    reply[used] = '\0';
    memmove(reply, reply + 1, used);
    return has_folder;
}

bool spawn_collector(const char *output, char *reply, size_t size)
{
    struct launch *launch = calloc(1, sizeof *launch);
    char **environment = plain_environment();
    int ends[2];
    bool started = false;
    if (!launch || !environment || pipe2(ends, O_CLOEXEC) != 0) {
        snprintf(reply, size, "cannot start the collector: %s", strerror(errno));
        goto done;
    }
    const char *run = getenv(SPOOL_ENV_RUN);
    locate_program(launch->program, sizeof launch->program);
    launch->arguments[0] = "rtl";
    launch->arguments[1] = SPOOL_COLLECT_COMMAND;
    launch->arguments[2] = output;
    launch->arguments[3] = run ? run : "";
    launch->environment = environment;
    launch->reply_fd = ends[1];
    start_detached(launch);
    close(ends[1]);
    if (launch->error)
        snprintf(reply, size, "cannot start the collector %.800s: %s", launch->program,
                 strerror(launch->error));
    else
        started = read_reply(ends[0], reply, size);
    close(ends[0]);
done:
    free(environment);
    free(launch);
    return started;
}
