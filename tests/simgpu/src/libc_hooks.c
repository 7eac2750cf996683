/* The libc calls through which ROCm reaches the driver. Everything else passes through. */
#undef _FORTIFY_SOURCE /* it would define open as an inline function */
#include "sim.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static void *next_symbol(void **cache, const char *name)
{
    void *symbol = __atomic_load_n(cache, __ATOMIC_RELAXED);
    if (!symbol) {
        symbol = dlsym(RTLD_NEXT, name);
        __atomic_store_n(cache, symbol, __ATOMIC_RELAXED);
    }
    return symbol;
}

/* The definition of a function that this library hides. */
#define NEXT(name)                                       \
    ({                                                   \
        static void *cache;                              \
        (__typeof__(&(name)))next_symbol(&cache, #name); \
    })

#define HOST_PATH(path) sysfs_host_path(path, (char[PATH_MAX]){""})

static int open_any(const char *path, int flags, va_list args)
{
    bool has_mode = (flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE;
    mode_t mode = has_mode ? va_arg(args, mode_t) : 0;
    int device = devfile_lookup(path);
    return device == DEVICE_NONE ? NEXT(open)(HOST_PATH(path), flags, mode) : devfile_open(device);
}

EXPORT int open(const char *path, int flags, ...)
{
    va_list args;
    va_start(args, flags);
    int fd = open_any(path, flags, args);
    va_end(args);
    return fd;
}
EXPORT int open64(const char *path, int flags, ...) __attribute__((alias("open")));

#define REDIRECT(type, name, parameters, ...) \
    EXPORT type name parameters               \
    {                                         \
        return NEXT(name)(__VA_ARGS__);       \
    }

REDIRECT(FILE *, fopen, (const char *path, const char *mode), HOST_PATH(path), mode)
REDIRECT(FILE *, fopen64, (const char *path, const char *mode), HOST_PATH(path), mode)
REDIRECT(DIR *, opendir, (const char *path), HOST_PATH(path))
REDIRECT(int, access, (const char *path, int mode), HOST_PATH(path), mode)
REDIRECT(int, stat, (const char *path, struct stat *status), HOST_PATH(path), status)
REDIRECT(int, stat64, (const char *path, struct stat64 *status), HOST_PATH(path), status)
REDIRECT(int, lstat, (const char *path, struct stat *status), HOST_PATH(path), status)
REDIRECT(int, lstat64, (const char *path, struct stat64 *status), HOST_PATH(path), status)
REDIRECT(ssize_t, readlink, (const char *path, char *text, size_t size), HOST_PATH(path), text,
         size)
REDIRECT(char *, realpath, (const char *path, char *resolved), HOST_PATH(path), resolved)

EXPORT int ioctl(int fd, unsigned long request, ...)
{
    va_list args;
    va_start(args, request);
    void *argument = va_arg(args, void *);
    va_end(args);

    bool inherited;
    if (_IOC_TYPE(request) != AMDKFD_IOCTL_BASE || devfile_identify(fd, &inherited) != DEVICE_KFD)
        return NEXT(ioctl)(fd, request, argument);
    int result = inherited ? -EBADF : kfd_ioctl(request, argument);
    if (result == 0)
        return 0;
    errno = -result;
    return -1;
}

/* Device memory is anonymous memory, always writable because the simulated GPU uses it too. */
EXPORT void *mmap(void *address, size_t length, int protection, int flags, int fd, off_t offset)
{
    int device = flags & MAP_ANONYMOUS ? DEVICE_NONE : devfile_identify(fd, NULL);
    if (device == DEVICE_NONE)
        return NEXT(mmap)(address, length, protection, flags, fd, offset);
    flags = (flags & MAP_FIXED) | MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
    void *memory = NEXT(mmap)(address, length, PROT_READ | PROT_WRITE, flags, -1, 0);
    if (memory != MAP_FAILED && device == DEVICE_KFD)
        engine_doorbells_mapped((uint64_t)offset, memory);
    return memory;
}
EXPORT void *mmap64(void *, size_t, int, int, int, off64_t) __attribute__((alias("mmap")));
