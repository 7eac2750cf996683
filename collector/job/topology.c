/* The machine's CPUs and GPUs, as the driver lists them. */
#include "collector/job/topology.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

const char *topology_sysfs(void)
{
    const char *root = getenv("RTL_SYSFS_DIR");
    return root && *root ? root : "/sys";
}

static FILE *open_node_file(unsigned node, const char *name)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/devices/virtual/kfd/kfd/topology/nodes/%u/%s", topology_sysfs(),
             node, name);
    return fopen(path, "re");
}

long topology_property(unsigned node, const char *name)
{
    char line[128];
    FILE *file = open_node_file(node, "properties");
    long value = !file && errno == ENOENT ? -1 : 0;
    while (file && fgets(line, sizeof line, file))
        if (strncmp(line, name, strlen(name)) == 0 && line[strlen(name)] == ' ')
            value = strtol(line + strlen(name), NULL, 10);
    if (file)
        fclose(file);
    return value;
}

void topology_architecture(unsigned node, char name[TOPOLOGY_NAME_BYTES])
{
    const long target = topology_property(node, "gfx_target_version");
    snprintf(name, TOPOLOGY_NAME_BYTES, "gfx%ld%lx%lx", target / 10000, target / 100 % 100,
             target % 100);
}

long topology_compute_units(unsigned node)
{
    const long per_unit = topology_property(node, "simd_per_cu");
    return topology_property(node, "simd_count") / (per_unit > 0 ? per_unit : 1);
}

uint32_t topology_driver_id(unsigned node)
{
    char line[32];
    FILE *file = open_node_file(node, "gpu_id");
    const uint32_t id =
        file && fgets(line, sizeof line, file) ? (uint32_t)strtoul(line, NULL, 10) : 0;
    if (file)
        fclose(file);
    return id;
}

struct topology_agents topology_agents(void)
{
    struct topology_agents agents = {0};
    long simds;
    for (unsigned node = 0, gpu = 0;
         gpu < SPOOL_MAX_GPUS && (simds = topology_property(node, "simd_count")) >= 0; node++) {
        if (simds)
            gpu++;
        else if (topology_property(node, "cpu_cores_count"))
            agents.cpus++;
        else
            agents.hidden_gpus[agents.hidden_count++] = gpu++;
    }
    return agents;
}

unsigned topology_print(FILE *file)
{
    unsigned gpus = 0;
    for (unsigned node = 0; topology_property(node, "simd_count") >= 0; node++) {
        const long place = topology_property(node, "location_id");
        char architecture[TOPOLOGY_NAME_BYTES];
        topology_architecture(node, architecture);
        if (topology_property(node, "simd_count"))
            fprintf(file,
                    "GPU %u (Agent %u): %s, %ld compute units, waves of %ld, %ld KiB of "
                    "LDS, %ld MHz, PCI %04lx:%02lx:%02lx.%ld\n",
                    gpus++, node, architecture, topology_compute_units(node),
                    topology_property(node, "wave_front_size"),
                    topology_property(node, "lds_size_in_kb"),
                    topology_property(node, "max_engine_clk_fcompute"),
                    topology_property(node, "domain"), place >> 8, place >> 3 & 0x1f, place & 7);
    }
    return gpus;
}
