/* The start of recording, forks, and the ways in which a process ends. */
#include "core/process.h"

#include "core/definitions.h"
#include "core/environment.h"
#include "core/job.h"
#include "core/loader.h"
#include "core/log.h"
#include "core/pause.h"
#include "core/settings.h"
#include "core/thread.h"

#include <dlfcn.h>

enum { JOIN_ATTEMPTS = 5 };

static pthread_mutex_t start_lock = PTHREAD_MUTEX_INITIALIZER; /* taken before any other */
static _Atomic enum { NOT_STARTED, RECORDING, NOT_RECORDING } state;
static void (*_Atomic flush_hook)(void);
static void (*next_exit)(int);

static void in_forked_child(void)
{
    int error = errno;
    pthread_mutex_init(&start_lock, NULL);
    state = NOT_STARTED;
    flush_hook = NULL;
    spool_forget();
    definitions_forget();
    thread_forget();
    errno = error;
}

static bool join_job(void)
{
    for (int attempt = 0; attempt < JOIN_ATTEMPTS && job_open(); attempt++) {
        if (spool_create()) {
            pause_join_job();
            clock_install();
            if (job_announce())
                return true;
            spool_discard();
        } else if (!job_is_closed()) {
            log_line("cannot make a spool in %s: %s; this process is not traced. Set RTL_SPOOL_DIR "
                     "to a roomier folder",
                     job_folder(), strerror(errno));
            job->without_spool++;
            break;
        }
    }
    return false;
}

static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, in_forked_child);
}

bool process_start(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (state != NOT_STARTED)
        return state == RECORDING;
    struct detour detour = detour_begin();
    settings_load();
    settings_library_path(); /* takes the loader's lock, which must not nest inside ours */
    pthread_once(&once, watch_forks);
    pthread_mutex_lock(&start_lock);
    if (state == NOT_STARTED)
        state = join_job() ? RECORDING : NOT_RECORDING;
    pthread_mutex_unlock(&start_lock);
    detour_end(detour);
    return state == RECORDING;
}

void process_flush_with(void (*flush)(void))
{
    flush_hook = flush;
}

static void at_end(void)
{
    /* A child of vfork shares our memory, and has run no fork handler. */
    if (state != RECORDING || spool->pid != getpid() || spool->ended)
        return;
    struct detour detour = detour_begin();
    void (*flush)(void) = flush_hook;
    if (flush)
        flush();
    spool->alive_ns = spool_now();
    spool->left = true;
    job_leave(spool);
    detour_end(detour);
}

/* The program's libraries may record in their destructors. When we are preloaded, our exit handler
 * runs after those; when we are loaded late, our destructor is the later of the two. */
__attribute__((destructor)) static void at_each_exit_hook(void)
{
    static atomic_bool one_has_run;
    if (atomic_exchange(&one_has_run, true))
        at_end();
}

static void on_exit_call(int status, void *unused)
{
    (void)status, (void)unused;
    at_each_exit_hook();
}

__attribute__((constructor)) static void at_load(void)
{
    int error = errno;
    environment_prepare();
    next_exit = (void (*)(int))loader_real_dlsym()(RTLD_NEXT, "_exit");
    if (on_exit(on_exit_call, NULL) != 0)
        at_each_exit_hook();
    errno = error;
}

/* Python's forked workers leave this way, often right after their last kernel. */
EXPORT void _exit(int status)
{
    at_end();
    if (next_exit)
        next_exit(status);
    for (;;)
        syscall(SYS_exit_group, status);
}

EXPORT void _Exit(int status)
{
    _exit(status);
}
