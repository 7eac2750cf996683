/* A job's running totals, and the file through which other processes read them. */
#include "collector/sinks/meter/metrics.h"

#include "spool/system.h"

#include <sys/uio.h>

#define US UINT64_C(1000)
#define MS UINT64_C(1000000)

const uint64_t metrics_step_bounds_ns[] = {
    1 * MS,   2 * MS,    5 * MS,    10 * MS,   20 * MS,    50 * MS,    100 * MS,   200 * MS,
    500 * MS, 1000 * MS, 2000 * MS, 5000 * MS, 10000 * MS, 30000 * MS, 60000 * MS, 0};
const uint64_t metrics_collective_bounds_ns[] = {30 * US,   100 * US,   300 * US, 1 * MS,
                                                 3 * MS,    10 * MS,    30 * MS,  100 * MS,
                                                 1000 * MS, 10000 * MS, 0};
const uint64_t metrics_collective_bounds_bytes[] = {1 << 12, 1 << 16, 1 << 20, 1 << 24,
                                                    1 << 27, 1 << 30, 0};

const char *const trigger_names[TRIGGER_KINDS] = {"step",       "idle",   "kernel",
                                                  "collective", "marker", "crash"};

void histogram_add(struct histogram *histogram, const uint64_t *bounds, uint64_t value)
{
    size_t bucket = 0;
    while (bounds[bucket] && value > bounds[bucket])
        bucket++;
    histogram->counts[bucket]++;
    histogram->sum += value;
}

/* The copy that `serial` names is whole, and stays so until that number has risen. */
struct head {
    uint64_t layout, serial;
};

static const uint64_t layout = (uint64_t)SPOOL_VERSION << 32 | sizeof(struct metrics);

static off_t place_of(uint64_t serial)
{
    return (off_t)(sizeof(struct head) + serial % 2 * sizeof(struct metrics));
}

int metrics_open(const char *folder, bool to_write)
{
    char path[PATH_MAX + 16];
    snprintf(path, sizeof path, "%s/metrics", folder);
    return open(path, O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK | (to_write ? O_RDWR | O_CREAT : 0),
                0600);
}

enum { PARTS = 4 };

static ssize_t list_parts(const struct metrics *metrics, struct iovec parts[PARTS])
{
    const struct job_metrics *job = &metrics->job;
    parts[0] = (struct iovec){(void *)job, sizeof *job};
    parts[1] = (struct iovec){(void *)metrics->ranks, job->rank_count * sizeof *metrics->ranks};
    parts[2] = (struct iovec){(void *)metrics->lanes, job->lane_count * sizeof *metrics->lanes};
    parts[3] =
        (struct iovec){(void *)metrics->kernels, job->kernel_count * sizeof *metrics->kernels};
    return (ssize_t)(parts[0].iov_len + parts[1].iov_len + parts[2].iov_len + parts[3].iov_len);
}

bool metrics_write(int fd, const struct metrics *metrics)
{
    struct iovec parts[PARTS];
    struct head head = {0};
    const ssize_t size = list_parts(metrics, parts);
    if (pread(fd, &head, sizeof head, 0) < 0)
        return false;
    head = (struct head){layout, head.serial + 1};
    return pwritev(fd, parts, PARTS, place_of(head.serial)) == size &&
           pwrite(fd, &head, sizeof head, 0) == sizeof head;
}

static bool read_copy(int fd, uint64_t serial, struct metrics *metrics)
{
    struct job_metrics *job = &metrics->job;
    struct iovec parts[PARTS];
    if (pread(fd, job, sizeof *job, place_of(serial)) != sizeof *job ||
        job->rank_count > RTL_COUNT(metrics->ranks) || job->lane_count > METRICS_MOST_LANES ||
        job->kernel_count > METRICS_MOST_KERNELS)
        return false;
    const ssize_t size = list_parts(metrics, parts) - (ssize_t)sizeof *job;
    return preadv(fd, parts + 1, PARTS - 1, place_of(serial) + (off_t)sizeof *job) == size;
}

/* root reads the jobs of all users. */
static bool make_safe(struct metrics *metrics)
{
    struct job_metrics *job = &metrics->job;
    job->run[sizeof job->run - 1] = job->command[sizeof job->command - 1] = '\0';
    for (size_t i = 0; i < METRICS_CATEGORIES; i++)
        job->categories[i][sizeof *job->categories - 1] = '\0';
    for (size_t i = 0; i < job->lane_count; i++)
        if ((uint32_t)metrics->lanes[i].gpu >= SPOOL_MAX_GPUS)
            return false;
    return labels_are_sound(&job->labels);
}

bool metrics_read(int fd, struct metrics *metrics)
{
    enum { ATTEMPTS = 100 };
    struct head before, after;
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        if (pread(fd, &before, sizeof before, 0) != sizeof before || before.layout != layout)
            return false;
        const bool is_read = read_copy(fd, before.serial, metrics);
        if (pread(fd, &after, sizeof after, 0) == sizeof after && after.serial == before.serial)
            return is_read && make_safe(metrics);
    }
    return false;
}
