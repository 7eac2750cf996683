/* Asks the driver how each GPU can be sampled. */
#include "launch/sampling.h"

#include "collector/job/topology.h"
#include "launch/profiling_gpus.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { FIRST_KFD_MINOR = 16, ALL_WAYS = 1, POWER_OF_2 = 1, MOST_WAYS = 16 };

/* The interval is 0 unless the GPU is being sampled in this way. */
struct way {
    uint64_t interval, least, most, flags;
    uint32_t method, unit;
};

struct query {
    struct way *ways;
    uint32_t count, operation, gpu_id, session, flags, version;
};
#define GET_VERSION _IOR('K', 0x01, uint32_t[2])
#define PC_SAMPLE _IOWR('K', 0x85, struct query)

/* The first release of the driver's sampling, as major << 16 | minor, that AMD holds to be safe. */
static const struct {
    long first_target, last_target;
    uint32_t versions[3]; /* by method; 0 is never */
} known_gpus[] = {{90010, 90010, {0, 0x1, 0}},
                  {90400, 90402, {0, 0x3, 0x10003}},
                  {90500, 90500, {0, 0x10002, 0x10004}}};

struct offer {
    unsigned count;
    char name[TOPOLOGY_NAME_BYTES + 32];
    const uint32_t *needed_versions; /* NULL for a GPU that we do not know */
    uint32_t version;
    int error;
    struct way ways[MOST_WAYS], current;
};

static struct offer offer_of(int driver, unsigned node, unsigned gpu)
{
    const long target = topology_property(node, "gfx_target_version");
    struct offer offer = {0};
    struct way now[MOST_WAYS] = {0};
    struct query all = {offer.ways, MOST_WAYS, .gpu_id = topology_driver_id(node),
                        .flags = ALL_WAYS},
                 current = {now, MOST_WAYS, .gpu_id = all.gpu_id};
    char architecture[TOPOLOGY_NAME_BYTES];
    topology_architecture(node, architecture);
    snprintf(offer.name, sizeof offer.name, "GPU %u (%s)", gpu, architecture);
    for (size_t i = 0; i < RTL_COUNT(known_gpus); i++)
        if (target >= known_gpus[i].first_target && target <= known_gpus[i].last_target)
            offer.needed_versions = known_gpus[i].versions;
    if (ioctl(driver, PC_SAMPLE, &all) != 0 || ioctl(driver, PC_SAMPLE, &current) != 0)
        offer.error = errno;
    offer.count = offer.error ? 0 : RTL_MIN(all.count, MOST_WAYS);
    offer.version = all.version;
    offer.current = *now;
    return offer;
}

struct offers {
    RTL_ARRAY(struct offer) all;
};

static bool ask_driver(struct offers *offers, struct rtl_error *err)
{
    uint32_t version[2] = {0};
    const int driver = open("/dev/kfd", O_RDWR | O_CLOEXEC);
    if (driver < 0)
        return rtl_fail_errno(err, "cannot open /dev/kfd");
    ioctl(driver, GET_VERSION, version);
    bool ok = version[0] > 1 || version[1] >= FIRST_KFD_MINOR ||
              rtl_fail(err, "the driver's interface is %u.%u, and sampling came with 1.%d",
                       version[0], version[1], FIRST_KFD_MINOR);
    const struct gpu_list gpus = profiling_gpus();
    for (const struct listed_gpu *gpu = gpus.items; ok && gpu < gpus.items + gpus.count; gpu++)
        ok =
            RTL_PUSH(&offers->all, offer_of(driver, gpu->node, gpu->index)) || rtl_fail_memory(err);
    close(driver);
    return ok && (offers->all.count ||
                  rtl_fail(err, "the driver lists no GPU that this process may use"));
}

static bool check_method(const struct offer *offer, uint32_t method, struct rtl_error *err)
{
    if (!offer->needed_versions)
        return rtl_fail(err, "rtl samples gfx90a, gfx942 and gfx950, and not %s", offer->name);
    const uint32_t needed = offer->needed_versions[method];
    if (offer->error == EINVAL || offer->error == ENOTTY || offer->error == EOPNOTSUPP)
        return rtl_fail(err, "the driver cannot sample %s; that takes AMD's own amdgpu-dkms",
                        offer->name);
    if (offer->error)
        return rtl_fail(err, "the driver will not sample %s: %s", offer->name,
                        strerror(offer->error));
    if (!needed)
        return rtl_fail(err, "%s has no %s sampling, only host_trap", offer->name,
                        sampling_methods[method]);
    return offer->version >= needed ||
           rtl_fail(err, "%s on %s needs release %u.%u of the driver's sampling, and this is %u.%u",
                    sampling_methods[method], offer->name, needed >> 16, needed & 0xffff,
                    offer->version >> 16, offer->version & 0xffff);
}

static bool is_known(const struct way *way)
{
    return way->method - 1 < SPOOL_STOCHASTIC && way->unit <= SPOOL_INSTRUCTIONS;
}

static const char *unit_word(const struct way *way)
{
    return way->unit == SPOOL_MICROSECONDS ? "microseconds" : sampling_units[way->unit];
}

static const char *describe(const struct way *way, char text[static 160])
{
    char most[32] = "up";
    if (way->most < INT64_MAX)
        snprintf(most, sizeof most, "to %" PRIu64, way->most);
    snprintf(text, 160, "unit %s, interval in %s from %" PRIu64 " %s%s", sampling_units[way->unit],
             unit_word(way), way->least, most, way->flags & POWER_OF_2 ? ", a power of 2" : "");
    return text;
}

static bool check_offer(const struct offer *offer, const struct spool_sampling *asked,
                        struct rtl_error *err)
{
    const struct way *way = NULL, *current = &offer->current;
    const uint64_t interval = asked->interval;
    char text[160];
    if (!check_method(offer, asked->method, err))
        return false;
    for (const struct way *each = offer->ways; each < offer->ways + offer->count; each++)
        if (is_known(each) && each->method == asked->method && (!way || each->unit == asked->unit))
            way = each;
    if (!way)
        return rtl_fail(err, "the driver offers no %s sampling of %s",
                        sampling_methods[asked->method], offer->name);
    if (way->unit != asked->unit || interval < way->least || interval > way->most ||
        (way->flags & POWER_OF_2 && interval & (interval - 1)))
        return rtl_fail(err, "%s takes %s with %s", offer->name, sampling_methods[way->method],
                        describe(way, text));
    if (current->interval && is_known(current) &&
        (current->method != way->method || current->interval != interval))
        return rtl_fail(err,
                        "another process samples %s by %s every %" PRIu64
                        " %s; ask for the same, or wait for it",
                        offer->name, sampling_methods[current->method], current->interval,
                        unit_word(current));
    return true;
}

bool sampling_check_driver(const struct spool_sampling *sampling, struct rtl_error *err)
{
    struct offers offers = {0};
    struct rtl_error reason;
    const bool has_answer = ask_driver(&offers, err);
    bool has_any = false;
    for (size_t i = 0; has_answer && i < offers.all.count; i++)
        has_any |= check_offer(&offers.all.items[i], sampling, &reason);
    for (size_t i = 0; has_any && i < offers.all.count; i++)
        if (!check_offer(&offers.all.items[i], sampling, &reason))
            cli_say("one GPU is not sampled: %s", reason.message);
    if (has_answer && !has_any)
        check_offer(offers.all.items, sampling, err);
    free(offers.all.items);
    return has_any;
}

void sampling_list(FILE *file)
{
    struct offers offers = {0};
    struct rtl_error reason;
    char text[160];
    if (!ask_driver(&offers, &reason))
        fprintf(file, "No PC sampling: %s\n", reason.message);
    for (size_t i = 0; i < offers.all.count; i++) {
        const struct offer *offer = &offers.all.items[i];
        if (!check_method(offer, SPOOL_HOST_TRAP, &reason))
            fprintf(file, "No PC sampling: %s\n", reason.message);
        for (const struct way *way = offer->ways; way < offer->ways + offer->count; way++)
            if (is_known(way) && check_method(offer, way->method, &reason))
                fprintf(file, "PC sampling of %s: method %s, %s\n", offer->name,
                        sampling_methods[way->method], describe(way, text));
    }
    free(offers.all.items);
}
