/* An agent's `extdata`. AMD's rocpd tool loads its record of the agent from it, and fails at the
 * first key that is missing. */
#include "export/rocpd/rocpd.h"

#include <cjson/cJSON.h>
#include <stdio.h>

/* What a trace does not know. */
static const char zeros[] =
    "size cpu_cores_count simd_count mem_banks_count caches_count io_links_count cpu_core_id_base "
    "simd_id_base max_waves_per_simd lds_size_in_kb gds_size_in_kb num_gws wave_front_size num_xcc "
    "array_count num_shader_banks simd_arrays_per_engine cu_per_simd_array simd_per_cu "
    "max_slots_scratch_cu vendor_id device_id drm_render_minor num_sdma_engines "
    "num_sdma_xgmi_engines num_sdma_queues_per_engine num_cp_queues max_engine_clk_ccompute "
    "max_engine_clk_fcompute cu_per_engine max_waves_per_cu family_id workgroup_max_size "
    "grid_max_size local_mem_size hive_id gpu_id";

static const char *const objects_of_zeros[][2] = {
    {"sdma_fw_version", "uCodeSDMA uCodeRes uCodeCompute"},
    {"fw_version", "uCode Major Minor Stepping"},
    {"workgroup_max_dim", "x y z"},
    {"grid_max_dim", "x y z"},
    {"capability",
     "HotPluggable HSAMMUPresent SharedWithGraphics QueueSizePowerOfTwo QueueSize32bit "
     "QueueIdleEvent VALimit WatchPointsSupported WatchPointsTotalBits DoorbellType "
     "AQLQueueDoubleMap DebugTrapSupported WaveLaunchTrapOverrideSupported WaveLaunchModeSupported "
     "PreciseMemoryOperationsSupported DEPRECATED_SRAM_EDCSupport Mem_EDCSupport RASEventNotify "
     "ASICRevision SRAM_EDCSupport SVMAPISupported CoherentHostAccess DebugSupportedFirmware "
     "PreciseALUOperationsSupported PerQueueResetSupported"},
};

static bool add_zeros(cJSON *object, const char *keys)
{
    char key[64];
    for (size_t size; (size = strcspn(keys, " ")); keys += size + (keys[size] == ' ')) {
        snprintf(key, sizeof key, "%.*s", (int)size, keys);
        if (!cJSON_AddNumberToObject(object, key, 0))
            return false;
    }
    return true;
}

/* gfx90a is 90010, and gfx1100 is 110000. */
static int64_t target_version(const char *architecture)
{
    const unsigned long digits =
        strncmp(architecture, "gfx", 3) == 0 ? strtoul(architecture + 3, NULL, 16) & 0xffff : 0;
    const unsigned long major = (digits >> 12) * 10 + (digits >> 8 & 0xf);
    return (int64_t)(major * 10000 + (digits >> 4 & 0xf) * 100 + (digits & 0xf));
}

struct address {
    uint32_t domain;
    uint16_t location;
};

/* From "0000:c1:00.0". */
static struct address address_of(const char *pci)
{
    unsigned long parts[4];
    for (size_t i = 0; i < RTL_COUNT(parts); i++) {
        char *end;
        parts[i] = strtoul(pci, &end, 16);
        if (end == pci)
            return (struct address){0};
        pci = end + (*end != '\0');
    }
    return (struct address){(uint32_t)parts[0],
                            (uint16_t)(parts[1] << 8 | parts[2] << 3 | parts[3])};
}

char *rocpd_agent_extdata(const struct v3_agent *agent, const char *architecture,
                          const char *product, const char *pci)
{
    enum { CPU_TYPE = 1, GPU_TYPE };
    static const char *const lists[] = {"mem_banks", "caches", "io_links"};
    const struct address address = address_of(pci);
    const struct {
        const char *key;
        int64_t value;
    } numbers[] = {
        {"type", agent->is_gpu ? GPU_TYPE : CPU_TYPE},
        {"node_id", agent->number},
        {"logical_node_id", agent->number},
        {"logical_node_type_id", agent->index_in_type},
        {"gpu_index", agent->is_gpu ? agent->index_in_type : -1},
        {"cu_count", agent->attrs->compute_units},
        {"gfx_target_version", target_version(architecture)},
        {"domain", address.domain},
        {"location_id", address.location},
    };
    const char *const texts[][2] = {
        {"name", architecture}, {"product_name", product}, {"vendor_name", ""}, {"model_name", ""}};
    cJSON *record = cJSON_CreateObject();
    bool ok = cJSON_AddNumberToObject(cJSON_AddObjectToObject(record, "id"), "handle",
                                      (double)agent->number) &&
              add_zeros(record, zeros);
    for (size_t i = 0; ok && i < RTL_COUNT(numbers); i++)
        ok = cJSON_AddNumberToObject(record, numbers[i].key, (double)numbers[i].value);
    for (size_t i = 0; ok && i < RTL_COUNT(texts); i++)
        ok = cJSON_AddStringToObject(record, texts[i][0], texts[i][1]);
    for (size_t i = 0; ok && i < RTL_COUNT(objects_of_zeros); i++)
        ok = add_zeros(cJSON_AddObjectToObject(record, objects_of_zeros[i][0]),
                       objects_of_zeros[i][1]);
    for (size_t i = 0; ok && i < RTL_COUNT(lists); i++)
        ok = cJSON_AddArrayToObject(record, lists[i]);
    char *text = ok ? cJSON_PrintUnformatted(record) : NULL;
    cJSON_Delete(record);
    return text;
}
