/* The driver's sysfs files. The CPU nodes come first, then the GPUs. All pairs are linked. */
#include "sim.h"

#include <linux/kfd_sysfs.h>
#include <unistd.h>

#define TOPOLOGY "/sys/devices/virtual/kfd/kfd/topology/"

/* Without it, ROCr 7.2 leaves the driver open at a shut-down, and cannot start again. */
enum { CAP_DEBUG_FIRMWARE = 1 << 29 };
enum { GPU_CACHES = 2, SIMD_ID_BASE = 0x1000, AMD = 0x1002 };

static void put(FILE *out, const char *name, uint64_t value)
{
    fprintf(out, "%s %lu\n", name, value);
}

static unsigned node_count(void)
{
    return config()->cpus + config()->gpus;
}

static bool is_cpu(unsigned node)
{
    return node < config()->cpus;
}

static unsigned gpu_of(unsigned node)
{
    return node - config()->cpus;
}

/* Every CPU node claims the host's own cores, since the driver's library looks each one up. */
static void print_cpu(FILE *out)
{
    put(out, "cpu_cores_count", sysconf(_SC_NPROCESSORS_ONLN));
    put(out, "simd_count", 0);
    put(out, "mem_banks_count", 1);
    put(out, "caches_count", 0);
    put(out, "io_links_count", node_count() - 1);
    put(out, "p2p_links_count", 0);
    put(out, "cpu_core_id_base", 0);
    put(out, "max_engine_clk_ccompute", 3000);
}

static void print_gpu_shaders(FILE *out, unsigned node)
{
    const struct model *model = config()->model;
    put(out, "gfx_target_version", model->target_version);
    put(out, "simd_count", 4ull * model->compute_units);
    put(out, "simd_id_base", (uint64_t)node * SIMD_ID_BASE);
    put(out, "simd_per_cu", 4);
    put(out, "array_count", model->shader_arrays);
    put(out, "simd_arrays_per_engine", 1);
    put(out, "cu_per_simd_array", model->units_per_array);
    put(out, "max_waves_per_simd", 8);
    put(out, "wave_front_size", 64);
    put(out, "lds_size_in_kb", 64);
    put(out, "max_slots_scratch_cu", 32);
    put(out, "max_engine_clk_fcompute", model->megahertz);
    put(out, "num_xcc", model->chiplets);
}

static uint64_t unique_id_of(unsigned gpu)
{
    return 0x51a0000000000001 + gpu;
}

static void print_gpu(FILE *out, unsigned node)
{
    put(out, "cpu_cores_count", 0);
    put(out, "mem_banks_count", 1);
    put(out, "caches_count", GPU_CACHES);
    put(out, "io_links_count", node_count() - 1);
    put(out, "p2p_links_count", 0);
    print_gpu_shaders(out, node);
    put(out, "vendor_id", AMD);
    put(out, "device_id", config()->model->pci_id);
    put(out, "domain", 0);
    put(out, "location_id", (gpu_of(node) + 1) << 8);
    put(out, "unique_id", unique_id_of(gpu_of(node)));
    put(out, "hive_id", config()->gpus > 1);
    put(out, "drm_render_minor", RENDER_MINOR_BASE + gpu_of(node));
    put(out, "num_cp_queues", 24);
    put(out, "num_sdma_engines", 2);
    put(out, "num_sdma_xgmi_engines", config()->model->xgmi_copy_engines);
    put(out, "num_sdma_queues_per_engine", 8);
    put(out, "fw_version", 78);
    put(out, "sdma_fw_version", 8);
    put(out, "capability",
        HSA_CAP_DOORBELL_TYPE_2_0 << HSA_CAP_DOORBELL_TYPE_TOTALBITS_SHIFT |
            HSA_CAP_SRAM_EDCSUPPORTED | CAP_DEBUG_FIRMWARE);
}

static void print_memory_bank(FILE *out, unsigned node)
{
    uint64_t ram = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    put(out, "heap_type", is_cpu(node) ? HSA_MEM_HEAP_TYPE_SYSTEM : HSA_MEM_HEAP_TYPE_FB_PUBLIC);
    put(out, "size_in_bytes", is_cpu(node) ? ram : config()->model->vram_bytes);
    put(out, "width", is_cpu(node) ? 64 : 4096);
    put(out, "mem_clk_max", 1600);
}

static void print_cache(FILE *out, unsigned node, unsigned index)
{
    put(out, "processor_id_low", (uint64_t)node * SIMD_ID_BASE);
    put(out, "level", index + 1);
    put(out, "size", index == 0 ? 16 : 8192); /* KiB */
    put(out, "cache_line_size", 64);
    put(out, "type", HSA_CACHE_TYPE_DATA | HSA_CACHE_TYPE_HSACU);
}

static void print_link(FILE *out, unsigned from, unsigned index)
{
    unsigned to = index < from ? index : index + 1;
    bool between_gpus = !is_cpu(from) && !is_cpu(to);
    put(out, "type", between_gpus ? HSA_IOLINK_TYPE_XGMI : HSA_IOLINK_TYPE_PCIEXPRESS);
    put(out, "node_from", from);
    put(out, "node_to", to);
    put(out, "weight", between_gpus ? 15 : 20);
    put(out, "min_bandwidth", 32000);
    put(out, "max_bandwidth", 32000);
    put(out, "flags", HSA_IOLINK_FLAGS_ENABLED);
}

static void describe_node(struct sysfs *sysfs, unsigned node)
{
    fprintf(sysfs_file(sysfs, TOPOLOGY "nodes/%u/gpu_id", node), "%u\n",
            is_cpu(node) ? 0 : GPU_ID_BASE + gpu_of(node));
    fprintf(sysfs_file(sysfs, TOPOLOGY "nodes/%u/name", node), "%s\n",
            is_cpu(node) ? "" : "ip discovery");
    FILE *properties = sysfs_file(sysfs, TOPOLOGY "nodes/%u/properties", node);
    if (is_cpu(node))
        print_cpu(properties);
    else
        print_gpu(properties, node);
    print_memory_bank(sysfs_file(sysfs, TOPOLOGY "nodes/%u/mem_banks/0/properties", node), node);
    for (unsigned index = 0; !is_cpu(node) && index < GPU_CACHES; index++)
        print_cache(sysfs_file(sysfs, TOPOLOGY "nodes/%u/caches/%u/properties", node, index), node,
                    index);
    for (unsigned index = 0; index < node_count() - 1; index++)
        print_link(sysfs_file(sysfs, TOPOLOGY "nodes/%u/io_links/%u/properties", node, index), node,
                   index);
}

/* What RCCL and the SMI library read. Each GPU is alone on its bus. */
static void describe_device(struct sysfs *sysfs, unsigned gpu)
{
    static const char *const constants[][2] = {
        {"class", "0x038000"},
        {"vendor", "0x1002"},
        {"subsystem_vendor", "0x1002"},
        {"subsystem_device", "0x0c34"},
        {"max_link_speed", "16.0 GT/s PCIe"},
        {"max_link_width", "16"},
        {"numa_node", "0"},
    };
    const unsigned bus = gpu + 1;
    char device[64], card[96];
    snprintf(device, sizeof device, "/sys/devices/pci0000:%02x/0000:%02x:00.0", bus, bus);
    for (size_t i = 0; i < sizeof constants / sizeof *constants; i++)
        fprintf(sysfs_file(sysfs, "%s/%s", device, constants[i][0]), "%s\n", constants[i][1]);
    fprintf(sysfs_file(sysfs, "%s/device", device), "0x%04x\n", config()->model->pci_id);
    fprintf(sysfs_file(sysfs, "%s/unique_id", device), "%lx\n", unique_id_of(gpu));
    sysfs_link(sysfs, device, "/sys/bus/pci/devices/0000:%02x:00.0", bus);
    snprintf(card, sizeof card, "/sys/devices/pci0000:%02x/pci_bus/0000:%02x", bus, bus);
    fputs("0\n", sysfs_file(sysfs, "%s/cpulistaffinity", card));
    sysfs_link(sysfs, card, "/sys/class/pci_bus/0000:%02x", bus);
    for (int is_render = 0; is_render < 2; is_render++) {
        const char *kind = is_render ? "renderD" : "card";
        const unsigned minor = is_render * RENDER_MINOR_BASE + gpu;
        snprintf(card, sizeof card, "%s/drm/%s%u", device, kind, minor);
        sysfs_link(sysfs, device, "%s/device", card);
        sysfs_link(sysfs, card, "/sys/class/drm/%s%u", kind, minor);
    }
}

void topology_describe(struct sysfs *sysfs)
{
    fputs("live\n", sysfs_file(sysfs, "/sys/module/amdgpu/initstate"));
    fputs("amdgpu 4096 0 - Live 0x0\n", sysfs_file(sysfs, "/proc/modules"));
    fputs("1\n", sysfs_file(sysfs, TOPOLOGY "generation_id"));
    fputs("platform_oem 0\nplatform_id 0\nplatform_rev 0\n",
          sysfs_file(sysfs, TOPOLOGY "system_properties"));
    sysfs_link(sysfs, "/sys/devices/virtual/kfd/kfd", "/sys/class/kfd/kfd");
    for (unsigned node = 0; node < node_count(); node++)
        describe_node(sysfs, node);
    for (unsigned gpu = 0; gpu < config()->gpus; gpu++)
        describe_device(sysfs, gpu);
}
