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

long topology_property(unsigned node, const char *name)
{
    char path[PATH_MAX], line[128];
    snprintf(path, sizeof path, "%s/devices/virtual/kfd/kfd/topology/nodes/%u/properties",
             topology_sysfs(), node);
    FILE *file = fopen(path, "re");
    long value = !file && errno == ENOENT ? -1 : 0;
    while (file && fgets(line, sizeof line, file))
        if (strncmp(line, name, strlen(name)) == 0 && line[strlen(name)] == ' ')
            value = strtol(line + strlen(name), NULL, 10);
    if (file)
        fclose(file);
    return value;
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
        const long simds = topology_property(node, "simd_count"),
                   per_unit = topology_property(node, "simd_per_cu"),
                   target = topology_property(node, "gfx_target_version"),
                   place = topology_property(node, "location_id");
        if (simds)
            fprintf(file,
                    "GPU %u (Agent %u): gfx%ld%lx%lx, %ld compute units, waves of %ld, %ld KiB of "
                    "LDS, %ld MHz, PCI %04lx:%02lx:%02lx.%ld\n",
                    gpus++, node, target / 10000, target / 100 % 100, target % 100,
                    simds / (per_unit > 0 ? per_unit : 1),
                    topology_property(node, "wave_front_size"),
                    topology_property(node, "lds_size_in_kb"),
                    topology_property(node, "max_engine_clk_fcompute"),
                    topology_property(node, "domain"), place >> 8, place >> 3 & 0x1f, place & 7);
    }
    return gpus;
}
