/* The name and registers of the kernel at each loaded address. */
#include "hsa/symbols.h"

#include "core/definitions.h"
#include "hsa/gpus.h"
#include "hsa/tool.h"
#include "sites/graphs.h"

#include <hsa/hsa_ven_amd_loader.h>
#include <stdlib.h>
#include <string.h>

struct kernel_descriptor {
    uint8_t before[44];
    uint32_t resources3, resources1, resources2;
    uint16_t properties;
};

struct handle_map kernel_addresses;
static hsa_ven_amd_loader_1_00_pfn_t loader;

static void count_registers(struct spool_symbol *symbol, const struct gpu *gpu,
                            const struct kernel_descriptor *descriptor)
{
    enum { WAVE32 = 1 << 10, GFX908 = 0x08, GFX90A = 0x0a, GFX940 = 0x40 };
    const int32_t vector = (int32_t)(descriptor->resources1 & 0x3f) + 1;
    const int32_t scalar = (int32_t)(descriptor->resources1 >> 6 & 0xf);
    symbol->vgpr = 4 * vector;
    symbol->agpr = 0;
    symbol->sgpr = 16 * (scalar / 2 + 1);
    if (gpu->major >= 10) {
        symbol->vgpr = (descriptor->properties & WAVE32 ? 8 : 4) * vector;
        symbol->sgpr = 128;
    } else if (gpu->major == 9 && gpu->minor == GFX908) {
        symbol->agpr = symbol->vgpr;
    } else if (gpu->major == 9 && (gpu->minor == GFX90A || gpu->minor >= GFX940)) {
        /* One file holds both kinds, and the descriptor says where the second begins. */
        symbol->vgpr = 4 * ((int32_t)(descriptor->resources3 & 0x3f) + 1);
        symbol->agpr = 8 * vector > symbol->vgpr ? 8 * vector - symbol->vgpr : 0;
    }
}

static bool ask(hsa_executable_symbol_t symbol, hsa_executable_symbol_info_t attribute, void *value)
{
    return hsa.symbol_get_info(symbol, attribute, value) == HSA_STATUS_SUCCESS;
}

static struct spool_symbol *describe(hsa_executable_symbol_t handle, uint64_t kernel_object)
{
    uint32_t length = 0;
    ask(handle, HSA_EXECUTABLE_SYMBOL_INFO_NAME_LENGTH, &length);
    struct spool_symbol *symbol = calloc(1, sizeof *symbol + length + 1);
    if (!symbol)
        return NULL;
    ask(handle, HSA_EXECUTABLE_SYMBOL_INFO_NAME, symbol->name);
    ask(handle, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_GROUP_SEGMENT_SIZE, &symbol->lds_bytes);
    ask(handle, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_PRIVATE_SEGMENT_SIZE, &symbol->scratch_bytes);
    symbol->vgpr = symbol->agpr = symbol->sgpr = -1;

    /* The kernel object is a GPU address, which the host may not be able to read. */
    hsa_agent_t agent;
    const void *copy = NULL;
    const struct gpu *gpu =
        ask(handle, HSA_EXECUTABLE_SYMBOL_INFO_AGENT, &agent) ? gpu_of(agent) : NULL;
    if (gpu && loader.hsa_ven_amd_loader_query_host_address &&
        loader.hsa_ven_amd_loader_query_host_address((const void *)kernel_object, &copy) ==
            HSA_STATUS_SUCCESS &&
        copy)
        count_registers(symbol, gpu, copy);
    return symbol;
}

static uint64_t kernel_object_of(hsa_executable_symbol_t handle)
{
    hsa_symbol_kind_t kind;
    uint64_t object = 0;
    if (ask(handle, HSA_EXECUTABLE_SYMBOL_INFO_TYPE, &kind) && kind == HSA_SYMBOL_KIND_KERNEL)
        ask(handle, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT, &object);
    return object;
}

static void replace(struct kernel_address *address, struct spool_symbol *symbol)
{
    free(atomic_exchange(&address->symbol, symbol));
    address->symbol_id = address->launches = address->turns = 0;
    address->verdict = KERNEL_UNJUDGED;
}

static hsa_status_t add_symbol(hsa_executable_t code, hsa_executable_symbol_t handle, void *unused)
{
    (void)code, (void)unused;
    uint64_t object = kernel_object_of(handle);
    struct kernel_address *address =
        object ? handle_map_get(&kernel_addresses, object, sizeof *address) : NULL;
    if (address)
        replace(address, describe(handle, object));
    return HSA_STATUS_SUCCESS;
}

static void drop(void *address)
{
    if (address)
        replace(address, NULL);
}

static hsa_status_t drop_symbol(hsa_executable_t code, hsa_executable_symbol_t handle, void *unused)
{
    (void)code, (void)unused;
    drop(handle_map_find(&kernel_addresses, kernel_object_of(handle)));
    return HSA_STATUS_SUCCESS;
}

static hsa_status_t freeze(hsa_executable_t code, const char *options)
{
    hsa_status_t status = hsa.executable_freeze(code, options);
    if (status == HSA_STATUS_SUCCESS && tool_is_active) {
        struct detour detour = detour_begin();
        hsa.iterate_symbols(code, add_symbol, NULL);
        detour_end(detour);
    }
    return status;
}

static hsa_status_t destroy(hsa_executable_t code)
{
    if (tool_is_active)
        hsa.iterate_symbols(code, drop_symbol, NULL);
    return hsa.executable_destroy(code);
}

void symbols_install(void)
{
    if (hsa.system_get_major_extension_table(HSA_EXTENSION_AMD_LOADER, 1, sizeof loader, &loader) !=
        HSA_STATUS_SUCCESS)
        memset(&loader, 0, sizeof loader);
    TABLE_WRAP(executable_freeze, freeze);
    TABLE_WRAP(executable_destroy, destroy);
}

void symbols_drop_all(void)
{
    handle_map_visit(&kernel_addresses, drop);
}

/* Two queues may race here. Each then uses an id of its own, and both are defined. */
COLD bool symbol_publish(struct kernel_address *address, uint64_t *id)
{
    const struct spool_symbol *symbol = address->symbol;
    if (!symbol)
        return true;
    const char *name = symbol->name;
    struct spool_symbol record = *symbol;
    address->name_key = graph_name_key(name);
    record.earlier_part = define_earlier_parts(&name);
    *id = define(SPOOL_RECORD_SYMBOL, &record, offsetof(struct spool_symbol, name), name);
    address->symbol_id = *id;
    return *id != 0;
}
