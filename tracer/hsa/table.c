/* The runtime's function tables. */
#include "hsa/table.h"

#include "core/common.h"
#include "core/definitions.h"

#include <stddef.h>
#include <string.h>

struct hsa_functions hsa;
struct proxy_faults proxy_faults;

enum {
    NEWEST_ROOT_MAJOR = 3,
    ROOT_MAJOR_WITH_TOOLS = 3,
    NEWEST_MAJOR = 2,
    /* Release 5.6 inserted two slots without changing any version, so only the size tells. */
    AMD_BYTES_IN_5_6 = 456,
    FIRST_INSERTED_SLOT = 16,
    INSERTED_SLOTS = 2,
    AMD_BYTES_IN_7_0 = 608,
};

#define MEMBER(name) offsetof(struct hsa_functions, name)

/* Slot numbers are those of 5.6 and later. */
static const struct slot {
    size_t member;
    enum table_name table;
    unsigned index;
    bool optional;
} slots[] = {
    {MEMBER(shut_down), TABLE_CORE, 1, false},
    {MEMBER(system_get_info), TABLE_CORE, 2, false},
    {MEMBER(iterate_agents), TABLE_CORE, 5, false},
    {MEMBER(agent_get_info), TABLE_CORE, 6, false},
    {MEMBER(queue_create), TABLE_CORE, 7, false},
    {MEMBER(queue_destroy), TABLE_CORE, 9, false},
    {MEMBER(load_read_index), TABLE_CORE, 11, false},
    {MEMBER(load_write_index), TABLE_CORE, 13, false},
    {MEMBER(store_write_index[0]), TABLE_CORE, 15, false},
    {MEMBER(store_write_index[1]), TABLE_CORE, 16, false},
    {MEMBER(cas_write_index[0]), TABLE_CORE, 17, false},
    {MEMBER(cas_write_index[1]), TABLE_CORE, 18, false},
    {MEMBER(cas_write_index[2]), TABLE_CORE, 19, false},
    {MEMBER(cas_write_index[3]), TABLE_CORE, 20, false},
    {MEMBER(add_write_index[0]), TABLE_CORE, 21, false},
    {MEMBER(add_write_index[1]), TABLE_CORE, 22, false},
    {MEMBER(add_write_index[2]), TABLE_CORE, 23, false},
    {MEMBER(add_write_index[3]), TABLE_CORE, 24, false},
    {MEMBER(memory_allocate), TABLE_CORE, 33, true},
    {MEMBER(memory_free), TABLE_CORE, 34, true},
    {MEMBER(signal_destroy), TABLE_CORE, 38, false},
    {MEMBER(signal_load[0]), TABLE_CORE, 39, false},
    {MEMBER(signal_load[1]), TABLE_CORE, 40, false},
    {MEMBER(signal_store[0]), TABLE_CORE, 41, false},
    {MEMBER(signal_store[1]), TABLE_CORE, 42, false},
    {MEMBER(signal_wait[0]), TABLE_CORE, 43, false},
    {MEMBER(signal_wait[1]), TABLE_CORE, 44, false},
    {MEMBER(signal_add[0]), TABLE_CORE, 61, true},
    {MEMBER(signal_add[1]), TABLE_CORE, 62, true},
    {MEMBER(signal_add[2]), TABLE_CORE, 63, true},
    {MEMBER(signal_add[3]), TABLE_CORE, 64, true},
    {MEMBER(executable_destroy), TABLE_CORE, 84, false},
    {MEMBER(executable_freeze), TABLE_CORE, 86, false},
    {MEMBER(symbol_get_info), TABLE_CORE, 93, false},
    {MEMBER(iterate_symbols), TABLE_CORE, 94, false},
    {MEMBER(status_string), TABLE_CORE, 95, false},
    {MEMBER(system_get_major_extension_table), TABLE_CORE, 98, false},
    {MEMBER(set_profiler_enabled), TABLE_AMD, 2, false},
    {MEMBER(async_copy_enable), TABLE_AMD, 3, false},
    {MEMBER(get_dispatch_time), TABLE_AMD, 4, false},
    {MEMBER(get_async_copy_time), TABLE_AMD, 5, false},
    {MEMBER(queue_cu_set_mask), TABLE_AMD, 10, false},
    {MEMBER(pool_get_info), TABLE_AMD, 11, true},
    {MEMBER(iterate_pools), TABLE_AMD, 12, true},
    {MEMBER(pool_allocate), TABLE_AMD, 13, true},
    {MEMBER(pool_free), TABLE_AMD, 14, true},
    {MEMBER(async_copy), TABLE_AMD, 15, false},
    {MEMBER(async_copy_on_engine), TABLE_AMD, 16, true},
    {MEMBER(allow_access), TABLE_AMD, 19, true},
    {MEMBER(pointer_info), TABLE_AMD, 28, false},
    {MEMBER(signal_create), TABLE_AMD, 33, false},
    {MEMBER(register_system_event_handler), TABLE_AMD, 36, false},
    {MEMBER(queue_intercept_create), TABLE_AMD, 37, false},
    {MEMBER(queue_intercept_register), TABLE_AMD, 38, false},
    {MEMBER(queue_set_priority), TABLE_AMD, 39, false},
    {MEMBER(async_copy_rect), TABLE_AMD, 40, false},
    {MEMBER(virtual_create), TABLE_AMD, 57, true},
    {MEMBER(virtual_release), TABLE_AMD, 58, true},
    {MEMBER(counted_queue_acquire), TABLE_AMD, 76, true},
    {MEMBER(async_batch_copy), TABLE_AMD, 78, true},
    {MEMBER(amd_queue_create), TABLE_AMD, 86, true},
};

static struct api_table *tables[TABLE_COUNT];

static bool has_slot(const struct api_table *table, unsigned index)
{
    return sizeof *table + (index + 1) * sizeof(void *) <= table->bytes;
}

void **table_slot(enum table_name name, unsigned index)
{
    struct api_table *table = tables[name];
    if (!table || table->major < 1 || table->major > NEWEST_MAJOR)
        return NULL;
    if (name == TABLE_AMD && table->bytes < AMD_BYTES_IN_5_6 && index >= FIRST_INSERTED_SLOT) {
        if (index < FIRST_INSERTED_SLOT + INSERTED_SLOTS)
            return NULL;
        index -= INSERTED_SLOTS;
    }
    return has_slot(table, index) ? &table->slots[index] : NULL;
}

static void **locate(const struct slot *slot)
{
    void **place = table_slot(slot->table, slot->index);
    return place && *place ? place : NULL;
}

static bool is_known(const struct api_table *table, const char *name, uint32_t newest)
{
    if (table && table->major >= 1 && table->major <= newest)
        return true;
    note("this HSA runtime's %s table has version %u, and rtl knows 1 to %u; kernels are not "
         "traced. Use a newer rtl",
         name, table ? table->major : 0, newest);
    return false;
}

bool table_read(struct api_table *root)
{
    if (!is_known(root, "root", NEWEST_ROOT_MAJOR))
        return false;
    /* The first roots do not give their true size, and have no table for tools. */
    for (unsigned name = 0; name < TABLE_COUNT; name++)
        tables[name] =
            name < TABLE_TOOLS || (root->major >= ROOT_MAJOR_WITH_TOOLS && has_slot(root, name))
                ? root->slots[name]
                : NULL;
    if (!is_known(tables[TABLE_CORE], "core", NEWEST_MAJOR) ||
        !is_known(tables[TABLE_AMD], "AMD extension", NEWEST_MAJOR))
        return false;
    for (const struct slot *slot = slots; slot < slots + COUNT_OF(slots); slot++) {
        void **place = locate(slot), *function = place ? *place : NULL;
        if (!function && !slot->optional) {
            note("this HSA runtime's %s table lacks slot %u; kernels are not traced. rtl needs "
                 "ROCm 5.2 or later",
                 slot->table == TABLE_CORE ? "core" : "AMD extension", slot->index);
            return false;
        }
        memcpy((char *)&hsa + slot->member, &function, sizeof function);
    }
    proxy_faults.cannot_overflow = tables[TABLE_AMD]->major == 1;
    /* The tables do not tell 7.2 from its neighbours, and the cure costs the others little. */
    proxy_faults.unsafe_batches = tables[TABLE_AMD]->bytes >= AMD_BYTES_IN_7_0;
    proxy_faults.mixes_up_ages = !proxy_faults.cannot_overflow;
    return true;
}

void table_replace(const void *member, void *wrapper)
{
    for (const struct slot *slot = slots; slot < slots + COUNT_OF(slots); slot++) {
        void **place = (const char *)&hsa + slot->member == member ? locate(slot) : NULL;
        if (place)
            *place = wrapper;
    }
}
