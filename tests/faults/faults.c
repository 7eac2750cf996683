/*
 * Preloaded, it makes the Nth allocation fail (FAIL_ALLOCATION=N), or sends a signal at the Nth
 * write or rename (SIGNAL_AT_WRITE=N, and SIGNAL). At exit it says how many there were.
 */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#define EXPORT __attribute__((visibility("default")))

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *old, size_t size);

static atomic_long allocations, writes;
static long failing_allocation, signalled_write, signal_number;

static long setting(const char *name)
{
    const char *text = getenv(name);
    return text ? strtol(text, NULL, 10) : 0;
}

__attribute__((constructor)) static void begin(void)
{
    failing_allocation = setting("FAIL_ALLOCATION");
    signalled_write = setting("SIGNAL_AT_WRITE");
    signal_number = setting("SIGNAL");
    allocations = 0;
}

__attribute__((destructor)) static void end(void)
{
    if (!failing_allocation && !signalled_write)
        dprintf(STDERR_FILENO, "counts %ld %ld\n", (long)allocations, (long)writes);
}

static bool fails(void)
{
    if (++allocations != failing_allocation)
        return false;
    errno = ENOMEM;
    return true;
}

EXPORT void *malloc(size_t size)
{
    return fails() ? NULL : __libc_malloc(size);
}

EXPORT void *calloc(size_t count, size_t size)
{
    return fails() ? NULL : __libc_calloc(count, size);
}

EXPORT void *realloc(void *old, size_t size)
{
    return fails() ? NULL : __libc_realloc(old, size);
}

static void count_write(void)
{
    if (++writes == signalled_write)
        kill(getpid(), (int)signal_number);
}

EXPORT ssize_t write(int fd, const void *bytes, size_t size)
{
    count_write();
    return syscall(SYS_write, fd, bytes, size);
}

EXPORT ssize_t pwrite64(int fd, const void *bytes, size_t size, off64_t offset)
{
    count_write();
    return syscall(SYS_pwrite64, fd, bytes, size, offset);
}

EXPORT ssize_t pwrite(int fd, const void *bytes, size_t size, off_t offset)
{
    return pwrite64(fd, bytes, size, offset);
}

EXPORT int rename(const char *from, const char *to)
{
    count_write();
    return renameat(AT_FDCWD, from, AT_FDCWD, to);
}
