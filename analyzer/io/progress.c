/* A line on the terminal while work takes over a second. */
#include "io/progress.h"

#include <inttypes.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { TICKS_A_SECOND = 5 };

_Atomic int64_t rtl_progress_counts[RTL_PROGRESS_COUNTS];

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_bool is_on;
static const char *current_stage;
static int depth;
static bool is_shown;

static void erase(void)
{
    if (is_shown)
        fputs("\r\033[K", stderr);
    is_shown = false;
}

static void show(int seconds)
{
    const int64_t whole = rtl_progress_counts[RTL_BYTES_TO_READ],
                  done = rtl_progress_counts[RTL_BYTES_READ],
                  rows = rtl_progress_counts[RTL_ROWS_READ],
                  written = rtl_progress_counts[RTL_BYTES_WRITTEN];
    char detail[64] = "";
    if (written >> 20)
        snprintf(detail, sizeof detail, ", %" PRId64 " MB written", written >> 20);
    else if (rows)
        snprintf(detail, sizeof detail, ", %.1f million rows", (double)rows / 1e6);
    else if (done < whole)
        snprintf(detail, sizeof detail, ", %.0f%%", 100 * (double)done / (double)whole);
    fprintf(stderr, "\rrtl: %s, %d s%s\033[K", current_stage, seconds, detail);
    is_shown = true;
}

static void *tick(void *unused)
{
    for (int ticks = 1; is_on; ticks++) {
        usleep(1000000 / TICKS_A_SECOND);
        pthread_mutex_lock(&lock);
        if (is_on && depth > 0 && ticks >= TICKS_A_SECOND && tcgetpgrp(STDERR_FILENO) == getpgrp())
            show(ticks / TICKS_A_SECOND);
        pthread_mutex_unlock(&lock);
    }
    return unused;
}

void rtl_progress_start(void)
{
    const char *terminal = getenv("TERM");
    sigset_t all, before;
    pthread_t thread;
    if (!isatty(STDERR_FILENO) || (terminal && strcmp(terminal, "dumb") == 0) ||
        atomic_exchange(&is_on, true))
        return;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    if (pthread_create(&thread, NULL, tick, NULL) == 0)
        pthread_detach(thread);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void rtl_progress_stop(void)
{
    pthread_mutex_lock(&lock);
    is_on = false;
    erase();
    pthread_mutex_unlock(&lock);
}

void rtl_progress_enter(const char *stage)
{
    if (!is_on)
        return;
    pthread_mutex_lock(&lock);
    if (depth++ == 0)
        current_stage = stage;
    pthread_mutex_unlock(&lock);
}

void rtl_progress_leave(void)
{
    if (!is_on)
        return;
    pthread_mutex_lock(&lock);
    if (--depth == 0)
        erase();
    pthread_mutex_unlock(&lock);
}
