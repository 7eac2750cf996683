/* The clock, the wake-up and the process identity that tracer and collector must agree on. */
#ifndef RTL_SPOOL_SYSTEM_H
#define RTL_SPOOL_SYSTEM_H

#include <fcntl.h>
#include <limits.h>
#include <linux/futex.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define SPOOL_MS INT64_C(1000000)
#define SPOOL_SECOND INT64_C(1000000000)

/* The HSA runtime gives GPU times on this clock. */
static inline int64_t spool_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_BOOTTIME, &now);
    return now.tv_sec * SPOOL_SECOND + now.tv_nsec;
}

/* Sleeps while `*word` is `seen`, for at most `ns`. A signal ends the sleep too. */
static inline void spool_sleep_on(_Atomic uint32_t *word, uint32_t seen, int64_t ns)
{
    const struct timespec limit = {ns / SPOOL_SECOND, ns % SPOOL_SECOND};
    syscall(SYS_futex, word, FUTEX_WAIT, seen, &limit, NULL, 0);
}

/* Adds one to `*word` and wakes its sleepers. Safe in a signal handler. */
static inline void spool_ring(_Atomic uint32_t *word)
{
    atomic_fetch_add(word, 1);
    syscall(SYS_futex, word, FUTEX_WAKE, INT_MAX, NULL, NULL, 0);
}

/* A POSIX lock, since it ends with its process and a forked child does not inherit it. */
static inline bool spool_lock_file(int fd)
{
    struct flock whole = {.l_type = F_WRLCK};
    return fcntl(fd, F_SETLK, &whole) == 0;
}

static inline bool spool_file_is_locked(int fd)
{
    struct flock whole = {.l_type = F_WRLCK};
    return fcntl(fd, F_GETLK, &whole) == 0 && whole.l_type != F_UNLCK;
}

static inline uint64_t spool_pid_namespace(void)
{
    struct stat link;
    return stat("/proc/self/ns/pid", &link) == 0 ? link.st_ino : 0;
}

enum { SPOOL_STATUS_BYTES = 1024 };

/* The fields of /proc/PID/stat from the state on, each after a space; or NULL. */
static inline const char *spool_status_of(int pid, char text[SPOOL_STATUS_BYTES])
{
    snprintf(text, SPOOL_STATUS_BYTES, "/proc/%d/stat", pid);
    int fd = open(text, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return NULL;
    ssize_t length = read(fd, text, SPOOL_STATUS_BYTES - 1);
    close(fd);
    text[length > 0 ? length : 0] = '\0';
    const char *name_end = strrchr(text, ')'); /* the name before it may hold anything */
    return name_end && name_end[1] ? name_end + 1 : NULL;
}

/* When a process began, in clock ticks since boot; 0 if it is gone or a zombie. */
static inline uint64_t spool_birth_of(int pid)
{
    enum { STATE_FIELD = 3, START_FIELD = 22 };
    char text[SPOOL_STATUS_BYTES];
    const char *field = spool_status_of(pid, text);
    if (!field || field[1] == 'Z' || field[1] == 'X')
        return 0;
    for (int number = STATE_FIELD; field && number < START_FIELD; number++)
        field = strchr(field + 1, ' ');
    return field ? strtoull(field, NULL, 10) : 0;
}

/* By SIGSTOP or Ctrl-Z. */
static inline bool spool_is_stopped(int pid)
{
    char text[SPOOL_STATUS_BYTES];
    const char *state = spool_status_of(pid, text);
    return state && state[1] == 'T';
}

#endif
