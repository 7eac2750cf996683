/* The packets that start, read and stop a GPU's counters, from AMD's aqlprofile. */
#include "counters/aqlprofile.h"

#include "core/common.h"
#include "core/definitions.h"
#include "core/loader.h"
#include "counters/buffers.h"

#include <dlfcn.h>
#include <stdlib.h>

enum { MOST_INSTANCES = 64, INFO_BLOCK_ID = 5, AGENT_INFO_NUM_XCC = 0xa111 };

/* Its second interface, which came with ROCm 6.2. */
struct agent_info {
    const char *architecture;
    uint32_t chiplets, engines, compute_units, arrays_per_engine;
};
struct event {
    uint32_t instance, id, accumulation, block;
};
struct events {
    uint64_t agent;
    const struct event *items;
    uint32_t count;
};
struct block_query {
    const char *name;
    uint32_t id, instances;
};
struct packets {
    union packet start, stop, read;
};
typedef hsa_status_t value_taker(struct event event, uint64_t sample, uint64_t value, void *data);

static struct {
    hsa_status_t (*register_agent)(uint64_t *, const struct agent_info *);
    hsa_status_t (*get_pmc_info)(const struct events *, int, struct block_query *);
    hsa_status_t (*pmc_create_packets)(uint64_t *, struct packets *, struct events,
                                       __typeof__(buffer_allocate) *, __typeof__(buffer_free) *,
                                       __typeof__(buffer_copy) *, const struct gpu *);
    hsa_status_t (*pmc_iterate_data)(uint64_t, value_taker *, void *);
} aql;

#define FIND(library, name) \
    (*(void **)&aql.name = loader_real_dlsym()(library, "aqlprofile_" #name))

static bool try_library(const char *path)
{
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
    return library && FIND(library, register_agent) && FIND(library, get_pmc_info) &&
           FIND(library, pmc_create_packets) && FIND(library, pmc_iterate_data);
}

bool aqlprofile_open(const char *runtime, const char *other)
{
    static const char *const endings[] = {".1", ""};
    bool found = aql.pmc_iterate_data;
    for (size_t i = 0; !found && i < COUNT_OF(endings); i++) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%.*s" SPOOL_AQLPROFILE "%s",
                 (int)(basename(runtime) - runtime), runtime, endings[i]);
        found = try_library(path);
    }
    found = found || try_library(other);
    const char *why = dlerror();
    if (!found)
        note("no kernel is counted, as aqlprofile cannot be used: %.400s", why ? why : other);
    return found;
}

/* Starting lets a queue's waves be counted, and stopping does not undo that. So its later kernels
 * would be added to those of other queues, if this did not write the same register again. */
static bool make_leaving(struct profile *profile, const struct gpu *gpu)
{
    enum { SET_SH_REG = 0x76, WORDS = 3, SIZE_MASK = 0xfffff };
    struct indirect_packet {
        uint32_t header, command;
        uint32_t *words;
        uint32_t control; /* with the number of words */
    } packet;
    memcpy(&packet, &profile->start, sizeof packet);
    const uint32_t *command = packet.words, *end = command + (packet.control & SIZE_MASK);
    while (command < end && (*command >> 8 & 0xff) != SET_SH_REG)
        command += (*command >> 16 & 0x3fff) + 2;
    if (command >= end || buffer_allocate((void **)&packet.words, WORDS * sizeof *command, 0, gpu))
        return false;
    memcpy(packet.words, command, (WORDS - 1) * sizeof *command);
    packet.control = (packet.control & ~(uint32_t)SIZE_MASK) | WORDS;
    profile->leave = profile->start;
    memcpy(&profile->leave, &packet, offsetof(struct indirect_packet, control) + sizeof(uint32_t));
    return true;
}

static const char *fill_profile(struct profile *profile, const struct gpu *gpu, uint64_t agent,
                                struct event *items)
{
    const struct spool_group *group = profile->group;
    struct events events = {agent, items, 0};
    struct packets packets = {0};
    for (uint32_t i = 0; i < group->select_count; i++) {
        const struct spool_select *select = &group->selects[i];
        struct block_query block = {.name = select->block};
        if (aql.get_pmc_info(&events, INFO_BLOCK_ID, &block) || block.instances > MOST_INSTANCES)
            return "aqlprofile does not know one of its blocks";
        profile->blocks[i] = block.id;
        for (uint32_t instance = 0; instance < block.instances; instance++)
            items[events.count++] =
                (struct event){instance, select->event, select->accumulation, block.id};
    }
    if (aql.pmc_create_packets(&profile->handle, &packets, events, buffer_allocate, buffer_free,
                               buffer_copy, gpu))
        return "aqlprofile refused these counters, or got no memory for them";
    packets.start.header = packets.read.header = packets.stop.header =
        HSA_PACKET_TYPE_VENDOR_SPECIFIC | 1 << HSA_PACKET_HEADER_BARRIER;
    profile->start = packets.start;
    profile->read = packets.read;
    profile->stop = packets.stop;
    return make_leaving(profile, gpu) ? NULL : "aqlprofile's commands are not as expected";
}

const char *profiles_create(const struct gpu *gpu, const struct spool_counting *counting,
                            struct profile *profiles)
{
    struct agent_info info = {.architecture = counting->architecture, .chiplets = 1};
    char name[64] = "";
    uint64_t agent;
    gpu_ask(gpu->agent, HSA_AGENT_INFO_NAME, name);
    gpu_ask(gpu->agent, AGENT_INFO_NUM_XCC, &info.chiplets);
    gpu_ask(gpu->agent, HSA_AMD_AGENT_INFO_NUM_SHADER_ENGINES, &info.engines);
    gpu_ask(gpu->agent, HSA_AMD_AGENT_INFO_COMPUTE_UNIT_COUNT, &info.compute_units);
    gpu_ask(gpu->agent, HSA_AMD_AGENT_INFO_NUM_SHADER_ARRAYS_PER_SE, &info.arrays_per_engine);
    if (strcmp(name, counting->architecture) != 0)
        return "it is of another kind than the machine's first; choose with ROCR_VISIBLE_DEVICES";
    if (!info.engines || !info.arrays_per_engine || aql.register_agent(&agent, &info))
        return "aqlprofile does not know it";
    struct event *events = calloc((size_t)SPOOL_MOST_SELECTS * MOST_INSTANCES, sizeof *events);
    const char *failure = events ? NULL : "out of memory";
    for (uint32_t i = 0; !failure && i < counting->group_count; i++) {
        profiles[i].group = &counting->groups[i];
        failure = fill_profile(&profiles[i], gpu, agent, events);
    }
    free(events);
    return failure;
}

struct reading {
    const struct profile *profile;
    struct spool_count *values;
};

static hsa_status_t take_value(struct event event, uint64_t sample, uint64_t value, void *data)
{
    const struct reading *reading = data;
    const struct spool_group *group = reading->profile->group;
    (void)sample;
    for (uint32_t i = 0; i < group->select_count; i++) {
        struct spool_count *count = &reading->values[i];
        if (group->selects[i].event != event.id || reading->profile->blocks[i] != event.block ||
            group->selects[i].accumulation != event.accumulation)
            continue;
        count->sum += value;
        count->min = count->instances++ && count->min < value ? count->min : value;
        count->max = count->max > value ? count->max : value;
        break;
    }
    return HSA_STATUS_SUCCESS;
}

bool profile_read(const struct profile *profile, struct spool_count *values)
{
    memset(values, 0, profile->group->select_count * sizeof *values);
    return !aql.pmc_iterate_data(profile->handle, take_value, &(struct reading){profile, values});
}
