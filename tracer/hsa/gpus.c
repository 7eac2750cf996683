/* The GPUs that the runtime shows this process, and the clock of their times. */
#include "hsa/gpus.h"

#include "core/definitions.h"
#include "core/settings.h"
#include "hsa/driver.h"
#include "spool/system.h"

#include <errno.h>

#define TOPOLOGY "/sys/devices/virtual/kfd/kfd/topology/nodes"
/* The runtime's estimate of the host's clock is off by microseconds, and bad stamps by far more. */
#define CLOCK_SLACK_NS (100 * SPOOL_MS)

enum { AGENT_INFO_DRIVER_UID = 0xa112 }; /* later than the oldest headers that we build with */

static struct gpu gpus[SPOOL_MAX_GPUS];
static unsigned gpu_count;
static uint64_t ticks_per_second;

struct gpu_address {
    uint32_t driver_id, domain, location;
};

static FILE *open_node_file(unsigned node, const char *name)
{
    char path[128];
    snprintf(path, sizeof path, TOPOLOGY "/%u/%s", node, name);
    return fopen(path, "re");
}

/* False if there is no such node. A GPU that a container hides is listed but cannot be read. */
static bool read_node(unsigned node, bool *is_gpu, struct gpu_address *address)
{
    char line[128];
    FILE *file = open_node_file(node, "gpu_id");
    if (!file && errno == ENOENT)
        return false;
    bool readable = file && fgets(line, sizeof line, file);
    *address = (struct gpu_address){.driver_id = readable ? (uint32_t)strtoul(line, NULL, 10) : 0};
    *is_gpu = !readable || address->driver_id;
    if (file)
        fclose(file);
    if (!address->driver_id || !(file = open_node_file(node, "properties")))
        return true;
    while (fgets(line, sizeof line, file)) {
        const char *value = line + strcspn(line, " ");
        if (strncmp(line, "location_id ", strlen("location_id ")) == 0)
            address->location = (uint32_t)strtoul(value, NULL, 10);
        else if (strncmp(line, "domain ", strlen("domain ")) == 0)
            address->domain = (uint32_t)strtoul(value, NULL, 10);
    }
    fclose(file);
    return true;
}

/* The driver lists every GPU, while ROCR_VISIBLE_DEVICES hides and reorders the runtime's. */
static int32_t machine_index(struct gpu_address wanted, int32_t otherwise, uint32_t *driver_id)
{
    struct gpu_address address;
    bool is_gpu;
    int32_t index = 0;
    for (unsigned node = 0; index < SPOOL_MAX_GPUS && read_node(node, &is_gpu, &address); node++) {
        /* Partitions of one GPU can share a PCI address, so the driver's id is the better key. */
        bool same = wanted.driver_id
                        ? address.driver_id == wanted.driver_id
                        : address.domain == wanted.domain && address.location == wanted.location;
        if (address.driver_id && same) {
            *driver_id = address.driver_id;
            return index;
        }
        index += is_gpu;
    }
    return otherwise;
}

static void parse_architecture(struct gpu *gpu, const char *name)
{
    unsigned long version = strncmp(name, "gfx", 3) == 0 ? strtoul(name + 3, NULL, 16) : 0;
    gpu->minor = version & 0xff;
    gpu->major = (unsigned)((version >> 12) * 10 + (version >> 8 & 0xf));
}

static hsa_status_t add_agent(hsa_agent_t agent, void *unused)
{
    (void)unused;
    hsa_device_type_t type = HSA_DEVICE_TYPE_CPU;
    gpu_ask(agent, HSA_AGENT_INFO_DEVICE, &type);
    if (type != HSA_DEVICE_TYPE_GPU || gpu_count == SPOOL_MAX_GPUS)
        return HSA_STATUS_SUCCESS;
    struct spool_gpu record = {0};
    struct gpu_address address = {0};
    gpu_ask(agent, HSA_AGENT_INFO_NAME, record.architecture);
    gpu_ask(agent, HSA_AMD_AGENT_INFO_PRODUCT_NAME, record.product);
    gpu_ask(agent, HSA_AMD_AGENT_INFO_UUID, record.uuid);
    gpu_ask(agent, HSA_AMD_AGENT_INFO_COMPUTE_UNIT_COUNT, &record.compute_units);
    gpu_ask(agent, HSA_AMD_AGENT_INFO_DOMAIN, &address.domain);
    gpu_ask(agent, HSA_AMD_AGENT_INFO_BDFID, &address.location);
    gpu_ask(agent, AGENT_INFO_DRIVER_UID, &address.driver_id);
    record.architecture[sizeof record.architecture - 1] = '\0';
    snprintf(record.pci, sizeof record.pci, "%04x:%02x:%02x.%x", address.domain,
             address.location >> 8 & 0xff, address.location >> 3 & 0x1f, address.location & 7);
    record.driver_id = address.driver_id;
    record.gpu = machine_index(address, (int32_t)gpu_count, &record.driver_id);
    define(SPOOL_RECORD_GPU, &record, sizeof record, NULL);

    if (settings.domains & SPOOL_KFD)
        driver_watch(record.gpu, record.driver_id);
    struct gpu *gpu = &gpus[gpu_count++];
    *gpu = (struct gpu){
        .agent = agent, .index = record.gpu, .driver_id = record.driver_id, .copy_queue = -1};
    parse_architecture(gpu, record.architecture);
    return HSA_STATUS_SUCCESS;
}

void gpus_survey(void)
{
    gpu_count = 0;
    hsa.iterate_agents(add_agent, NULL);
    if (hsa.system_get_info(HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY, &ticks_per_second) !=
            HSA_STATUS_SUCCESS ||
        !ticks_per_second)
        ticks_per_second = SPOOL_SECOND;
}

struct gpu *gpu_of(hsa_agent_t agent)
{
    for (unsigned i = 0; i < gpu_count; i++)
        if (gpus[i].agent.handle == agent.handle)
            return &gpus[i];
    return NULL;
}

struct gpu *gpu_first(void)
{
    return gpu_count ? gpus : NULL;
}

static int64_t ticks_to_ns(uint64_t ticks)
{
    if (ticks_per_second == SPOOL_SECOND)
        return (int64_t)ticks;
    return (int64_t)((unsigned __int128)ticks * SPOOL_SECOND / ticks_per_second);
}

bool gpu_times(uint64_t start, uint64_t end, int64_t launch_ns, int64_t now_ns, int64_t *start_ns,
               int64_t *end_ns)
{
    *start_ns = ticks_to_ns(start);
    *end_ns = ticks_to_ns(end);
    /* `now_ns` may be stale, so look again before calling a time too late. */
    return *start_ns >= launch_ns - CLOCK_SLACK_NS && *start_ns <= *end_ns &&
           (*end_ns <= now_ns || *end_ns <= spool_now() + CLOCK_SLACK_NS);
}
