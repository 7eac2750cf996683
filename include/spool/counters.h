/*
 * What a job counts with the GPU's hardware counters. This is a file in the job's folder, which
 * only such a job has.
 */
#ifndef RTL_SPOOL_COUNTERS_H
#define RTL_SPOOL_COUNTERS_H

#include "spool/records.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define SPOOL_COUNTING_FILE "counting"
#define SPOOL_AQLPROFILE "libhsa-amd-aqlprofile64.so"

enum { SPOOL_MOST_GROUPS = 32, SPOOL_MOST_SELECTS = 40, SPOOL_MOST_READINGS = 80 };

enum spool_reduction { SPOOL_SUM, SPOOL_MIN, SPOOL_MAX, SPOOL_MEAN };

/* One event of a block, to be counted in each of its instances. */
struct spool_select {
    char block[8];
    uint32_t event;
    uint32_t accumulation; /* as aqlprofile numbers it: none, every fourth cycle, every cycle */
};

/* Counters that fit in the hardware together. */
struct spool_group {
    uint32_t select_count, reading_count;
    struct spool_select selects[SPOOL_MOST_SELECTS];
    struct spool_reading {
        uint32_t select, reduction;
        char name[80];
    } readings[SPOOL_MOST_READINGS];
};

/* A GPU has one set of counters for all processes. tracer/counters/gate.c has the rules. */
struct spool_gate {
    _Atomic uint64_t state;
    _Atomic int64_t changed_ns, alive_ns;
    _Atomic uint32_t intrusions;
    _Atomic uint32_t has_driver_lock; /* one of the job's processes took it */
};

struct spool_counting {
    char architecture[16];
    char library[PATH_MAX];            /* the aqlprofile for a runtime that has none beside it */
    char include[SPOOL_PATTERN_BYTES]; /* the kernels to count; "" is all that are recorded */
    char waiting[1024];                /* those that are known to wait for others */
    /* Groups take turns of so many launches: those of each kernel, or else of each GPU. */
    uint32_t group_count, turn, turns_by_kernel;
    struct spool_group groups[SPOOL_MOST_GROUPS];
    char derived[32768]; /* a line NAME=FORMULA for each */
    struct spool_gate gates[SPOOL_MAX_GPUS];
};

/* Its times lie as a span's do. It has a value for each of its group's selects. */
struct spool_counts {
    struct spool_record head;
    int64_t launch_ns, read_ns;
    uint64_t kernel_id;
    int32_t gpu;
    uint32_t group;
    struct spool_count {
        uint64_t sum, min, max, instances;
    } values[];
};

/* NULL if the job counts nothing. For munmap. */
static inline struct spool_counting *spool_map_counting(const char *folder)
{
    char path[PATH_MAX + sizeof SPOOL_COUNTING_FILE];
    struct spool_counting *counting = MAP_FAILED;
    struct stat file;
    snprintf(path, sizeof path, "%s/" SPOOL_COUNTING_FILE, folder);
    const int fd = open(path, O_RDWR | O_CLOEXEC);
    if (fd >= 0 && fstat(fd, &file) == 0 && file.st_size == sizeof *counting)
        counting = mmap(NULL, sizeof *counting, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (fd >= 0)
        close(fd);
    return counting == MAP_FAILED ? NULL : counting;
}

/*
 * Takes or gives back the driver's lock, which keeps other profilers off a GPU until the process
 * ends. Returns an errno: EBUSY if one has it. Older drivers have no lock, and the others give it
 * only with CAP_PERFMON; counting works without.
 */
static inline int spool_lock_profiler(uint32_t driver_id, bool takes)
{
    struct {
        uint32_t operation, padding, gpu_id, lock, for_all_queues, rest[5];
    } request = {.gpu_id = driver_id, .lock = takes};
    const int driver = open("/dev/kfd", O_RDWR | O_CLOEXEC);
    const int error =
        driver >= 0 && ioctl(driver, _IOWR('K', 0x86, request), &request) == 0 ? 0 : errno;
    if (driver >= 0)
        close(driver);
    return error;
}

#endif
