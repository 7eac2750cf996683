/*
 * The driver's files are real ones in a temporary folder, to which the hooks lead. The folder is
 * named after its contents, so that all processes with the same settings share one.
 */
#include "sim.h"

#include <errno.h>
#include <ftw.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define NUMA_NODE "/sys/devices/system/node/node"

/* With no folder, everything goes to `file`, from which the name is worked out. */
struct sysfs {
    const char *folder;
    FILE *file;
};

static char folder[PATH_MAX / 2];

static void make_path(const struct sysfs *sysfs, char path[PATH_MAX], const char *format,
                      va_list args)
{
    const int length = snprintf(path, PATH_MAX, "%s", sysfs->folder ?: "");
    vsnprintf(path + length, (size_t)(PATH_MAX - length), format, args);
    for (char *slash = path + length; sysfs->folder && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, 0755);
        *slash = '/';
    }
}

FILE *sysfs_file(struct sysfs *sysfs, const char *path, ...)
{
    char whole[PATH_MAX];
    va_list args;
    va_start(args, path);
    make_path(sysfs, whole, path, args);
    va_end(args);
    if (!sysfs->folder)
        fputs(whole, sysfs->file);
    else if ((sysfs->file && fclose(sysfs->file)) || !(sysfs->file = fopen(whole, "we")))
        fatal("cannot write %s: %m", whole);
    return sysfs->file;
}

/* Relative, as in the real sysfs, and so right after the folder is renamed. */
void sysfs_link(struct sysfs *sysfs, const char *target, const char *path, ...)
{
    char whole[PATH_MAX], relative[PATH_MAX], *end = relative;
    va_list args;
    va_start(args, path);
    make_path(sysfs, whole, path, args);
    va_end(args);
    if (!sysfs->folder) {
        fprintf(sysfs->file, "%s%s", whole, target);
        return;
    }
    for (const char *slash = whole + strlen(sysfs->folder); (slash = strchr(slash + 1, '/'));)
        end = stpcpy(end, "../");
    snprintf(end, PATH_MAX / 2, "%s", target + 1);
    if (symlink(relative, whole) != 0)
        fatal("cannot make %s: %m", whole);
}

static uint64_t hash_of_contents(void)
{
    char *text = NULL;
    size_t size = 0;
    struct sysfs sysfs = {.file = open_memstream(&text, &size)};
    if (!sysfs.file)
        fatal("out of memory");
    topology_describe(&sysfs);
    fclose(sysfs.file);
    uint64_t hash = 0xcbf29ce484222325;
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ (unsigned char)text[i]) * 0x100000001b3;
    free(text);
    return hash;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    return remove(path);
}

static void make_folder(void)
{
    enum { OPEN_FOLDERS = 16 };
    const int error = errno;
    char draft[sizeof folder + 8];
    snprintf(folder, sizeof folder, P_tmpdir "/simgpu-%u-%016lx", getuid(), hash_of_contents());
    if (access(folder, F_OK) != 0) {
        snprintf(draft, sizeof draft, "%s.XXXXXX", folder);
        struct sysfs sysfs = {.folder = mkdtemp(draft)};
        if (!sysfs.folder)
            fatal("cannot make %s: %m", draft);
        topology_describe(&sysfs);
        if (fclose(sysfs.file) != 0)
            fatal("cannot write in %s: %m", draft);
        if (rename(draft, folder) != 0) /* another process was quicker */
            nftw(draft, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
    }
    errno = error;
}

static bool is_ours(const char *path)
{
    static const char *const owned[] = {
        "/sys/devices/virtual/kfd", "/sys/class/kfd",     "/sys/class/drm", "/sys/class/pci_bus",
        "/sys/bus/pci/devices",     "/sys/module/amdgpu", "/proc/modules"};
    for (size_t i = 0; i < sizeof owned / sizeof *owned; i++)
        if (strncmp(path, owned[i], strlen(owned[i])) == 0)
            return true;
    return false;
}

const char *sysfs_host_path(const char *path, char buffer[PATH_MAX])
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    unsigned node;
    int skip = 0;
    if (!path || *path != '/')
        return path;
    if (is_ours(path)) {
        pthread_once(&once, make_folder);
        snprintf(buffer, PATH_MAX, "%s%s", folder, path);
        return buffer;
    }
    /* ROCm 5.2 reads the caches of each CPU node from the host, which may have fewer nodes. */
    if (sscanf(path, NUMA_NODE "%u%n", &node, &skip) != 1 || node >= config()->cpus)
        return path;
    snprintf(buffer, PATH_MAX, NUMA_NODE "0%s", path + skip);
    return buffer;
}
