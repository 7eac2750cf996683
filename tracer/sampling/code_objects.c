/* The code objects that samples point into. */
#include "sampling/code_objects.h"

#include "core/common.h"
#include "core/definitions.h"
#include "core/job.h"
#include "hsa/table.h"
#include "hsa/tool.h"
#include "spool/sampling.h"
#include "spool/settings.h"
#include "spool/system.h"

#include <hsa/hsa_ven_amd_loader.h>
#include <search.h>
#include <sys/resource.h>
#include <sys/statvfs.h>

#define INFO(name) HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_##name

enum { LOAD_SLOT = 120, ROOM_FOR_SPOOLS = 64 << 20 };

static __typeof__(hsa_executable_load_agent_code_object) *real_load;
static __typeof__(hsa_ven_amd_loader_loaded_code_object_get_info) *get_info;
static void (*flush_samples)(void);
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* nothing is taken under it */
static void *loaded;                                     /* a tree of code objects */

/* Two that overlap are equal. */
static int by_address(const void *left, const void *right)
{
    const struct code_object *a = left, *b = right;
    return a->end <= b->start ? -1 : a->start >= b->end;
}

static struct code_object overlapping(const struct code_object *range)
{
    pthread_mutex_lock(&lock);
    struct code_object *const *found = tfind(range, &loaded, by_address);
    const struct code_object object = found ? **found : (struct code_object){0};
    pthread_mutex_unlock(&lock);
    return object;
}

struct code_object code_object_at(uint64_t address)
{
    return overlapping(&(struct code_object){.start = address, .end = address + 1});
}

static void remember(struct code_object *object)
{
    if (overlapping(object).end)
        flush_samples();
    pthread_mutex_lock(&lock);
    for (struct code_object **found; (found = tfind(object, &loaded, by_address));) {
        struct code_object *unloaded = *found;
        tdelete(unloaded, &loaded, by_address);
        free(unloaded);
    }
    if (!tsearch(object, &loaded, by_address))
        free(object);
    pthread_mutex_unlock(&lock);
}

static uint64_t hash_of(const char *bytes, size_t size)
{
    uint64_t hash = size;
    for (size_t at = 0; at < size; at += sizeof hash) {
        uint64_t word = 0;
        memcpy(&word, bytes + at, size - at < sizeof word ? size - at : sizeof word);
        hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
        hash ^= hash >> 32;
    }
    return hash | 1;
}

/* A write past the limit on file size would kill the program. */
static bool has_room(size_t size)
{
    struct statvfs disk;
    struct rlimit limit;
    if (statvfs(job_folder(), &disk) != 0 || getrlimit(RLIMIT_FSIZE, &limit) != 0)
        return false;
    errno = size > limit.rlim_cur ? EFBIG : ENOSPC;
    return size <= limit.rlim_cur && disk.f_bavail * disk.f_frsize >= size + ROOM_FOR_SPOOLS;
}

/* The processes of a job share the copy, which appears whole. */
static bool save(uint64_t code, const char *bytes, size_t size)
{
    char *path = NULL, *draft = NULL;
    if (asprintf(&path, SPOOL_CODE_FILE, job_folder(), code) < 0)
        return false;
    bool ok = access(path, F_OK) == 0;
    if (!ok && has_room(size) && asprintf(&draft, "%s.XXXXXX", path) > 0) {
        const int fd = mkostemp(draft, O_CLOEXEC);
        for (ssize_t done; fd >= 0 && size && (done = write(fd, bytes, size)) > 0; bytes += done)
            size -= (size_t)done;
        ok = fd >= 0 && close(fd) == 0 && !size && rename(draft, path) == 0;
        if (!ok && fd >= 0)
            unlink(draft);
        free(draft);
    }
    free(path);
    return ok;
}

/* Only now is the file sure to be there: a program may free or delete it right after. */
static void add(hsa_loaded_code_object_t handle)
{
    struct code_object *object = calloc(1, sizeof *object);
    const char *bytes = NULL;
    uint64_t size = 0, span = 0;
    if (!object || get_info(handle, INFO(LOAD_BASE), &object->start) != HSA_STATUS_SUCCESS ||
        get_info(handle, INFO(LOAD_SIZE), &span) != HSA_STATUS_SUCCESS || !span) {
        free(object);
        return;
    }
    object->end = object->start + span;
    get_info(handle, INFO(LOAD_DELTA), &object->shift);
    get_info(handle, INFO(CODE_OBJECT_STORAGE_MEMORY_BASE), &bytes);
    get_info(handle, INFO(CODE_OBJECT_STORAGE_MEMORY_SIZE), &size);
    object->code = hash_of(bytes, bytes ? size : 0);
    if (bytes && !save(object->code, bytes, size))
        note("cannot copy a code object to %s (%s), so its samples have only addresses; set "
             "RTL_SPOOL_DIR to a roomier folder",
             job_folder(), strerror(errno));
    remember(object);
}

static hsa_status_t load(hsa_executable_t executable, hsa_agent_t agent,
                         hsa_code_object_reader_t reader, const char *options,
                         hsa_loaded_code_object_t *result)
{
    hsa_loaded_code_object_t own, *handle = result ? result : &own;
    const hsa_status_t status = real_load(executable, agent, reader, options, handle);
    if (status == HSA_STATUS_SUCCESS && tool_is_active) {
        const struct detour detour = detour_begin();
        add(*handle);
        detour_end(detour);
    }
    return status;
}

void code_objects_install(void (*flush)(void))
{
    hsa_ven_amd_loader_1_01_pfn_t loader;
    void **slot = table_slot(TABLE_CORE, LOAD_SLOT);
    if (!slot || hsa.system_get_major_extension_table(HSA_EXTENSION_AMD_LOADER, 1, sizeof loader,
                                                      &loader) != HSA_STATUS_SUCCESS)
        return;
    flush_samples = flush;
    get_info = loader.hsa_ven_amd_loader_loaded_code_object_get_info;
    real_load = (__typeof__(real_load))*slot;
    *slot = (void *)load;
}
