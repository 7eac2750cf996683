/* While a job runs, no signal ends `rtl trace`. */
#include "launch/signals.h"

#include "base/array.h"
#include "spool/system.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>

/* Long enough for a sender that signals a job's processes one by one. */
enum { WITNESS_WAIT_MS = 100 };

static const int watched[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM, SIGUSR1,
                              SIGUSR2, SIGALRM, SIGXCPU, SIGCHLD};
static struct sigaction before[RTL_COUNT(watched)];
static bool catching;
static atomic_bool pending[NSIG];
static _Atomic uint32_t *_Atomic bell;

/* A process in our group that reports its signals. One that it got too was sent to the group. */
static struct {
    pid_t pid;
    int reports;
    int64_t seen_ns[NSIG];
} witness = {.reports = -1};

static void watched_set(sigset_t *set)
{
    sigemptyset(set);
    for (size_t i = 0; i < RTL_COUNT(watched); i++)
        sigaddset(set, watched[i]);
}

static _Noreturn void bear_witness(int reports, pid_t parent, char **words)
{
    sigset_t set;
    watched_set(&set);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    /* A pkill then finds this process just when it finds the command, and not with rtl alone. */
    prctl(PR_SET_NAME, "signal-witness");
    if (*words > program_invocation_name)
        memset(program_invocation_name, 0, (size_t)(*words - program_invocation_name));
    for (int fd = 0; fd < reports; fd++)
        close(fd);
    for (int number; getppid() == parent && sigwait(&set, &number) == 0;)
        if (write(reports, &number, sizeof number) < 0)
            break;
    _exit(0);
}

void signals_prepare(char **words)
{
    int ends[2];
    sigset_t set, mask;
    if (pipe2(ends, O_CLOEXEC | O_NONBLOCK) != 0)
        return;
    watched_set(&set);
    sigprocmask(SIG_BLOCK, &set, &mask);
    const pid_t parent = getpid();
    if ((witness.pid = fork()) == 0)
        bear_witness(ends[1], parent, words);
    sigprocmask(SIG_SETMASK, &mask, NULL);
    close(ends[1]);
    witness.reports = ends[0];
}

static void on_signal(int number)
{
    const int error = errno;
    _Atomic uint32_t *doorbell = bell;
    pending[number] = number != SIGCHLD;
    if (doorbell)
        spool_ring(doorbell);
    errno = error;
}

void signals_catch(_Atomic uint32_t *doorbell)
{
    const struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
    bell = doorbell;
    for (size_t i = 0; i < RTL_COUNT(watched) && !catching; i++)
        sigaction(watched[i], &action, &before[i]);
    catching = true;
}

static void read_reports(void)
{
    for (int number; read(witness.reports, &number, sizeof number) == sizeof number;)
        if (number > 0 && number < NSIG)
            witness.seen_ns[number] = spool_now();
}

static bool went_to_group(int number)
{
    const int64_t began_ns = spool_now(), window_ns = WITNESS_WAIT_MS * SPOOL_MS;
    struct pollfd reports = {.fd = witness.reports, .events = POLLIN};
    while (read_reports(), began_ns - witness.seen_ns[number] > window_ns) {
        if (spool_now() - began_ns > window_ns || reports.revents & POLLHUP)
            return false;
        poll(&reports, 1, WITNESS_WAIT_MS / 10);
    }
    witness.seen_ns[number] = 0;
    return true;
}

bool signals_forward(pid_t command)
{
    bool any = false;
    for (size_t i = 0; i < RTL_COUNT(watched); i++) {
        if (!atomic_exchange(&pending[watched[i]], false))
            continue;
        any = true;
        if (command && (!went_to_group(watched[i]) || getpgid(command) != getpgrp()))
            kill(command, watched[i]);
    }
    return any;
}

bool signals_ask_to_stop(void)
{
    return atomic_exchange(&pending[SIGINT], false) || atomic_exchange(&pending[SIGTERM], false) ||
           atomic_exchange(&pending[SIGQUIT], false);
}

void signals_release(void)
{
    bell = NULL;
    if (witness.pid > 0 && kill(witness.pid, SIGKILL) == 0)
        waitpid(witness.pid, NULL, 0);
    if (witness.reports >= 0)
        close(witness.reports);
    witness.pid = witness.reports = -1;
    for (size_t i = 0; i < RTL_COUNT(watched) && catching; i++)
        sigaction(watched[i], &before[i], NULL);
    catching = false;
}
