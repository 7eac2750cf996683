/* The API tables, laid out as the chosen release has them, each with a guard page behind it. */
#include "runtime.h"

#include <string.h>

enum { NEWEST_KNOWN_MAJOR = 2, FINALIZER_SLOTS = 6, TOOLS_SLOTS = 6, PC_SAMPLING_SLOTS = 7 };

static struct api_table *root, *core, *ext;
static void *original_core[CORE_SLOTS], *original_ext[CORE_SLOTS];

static void not_provided(void)
{
    violation("a table entry was called that the stand-in does not provide");
}

static unsigned slots_of(const struct api_table *table)
{
    return (unsigned)((table->bytes - sizeof *table) / sizeof *table->slots);
}

static struct api_table *new_table(uint32_t major, uint32_t step, unsigned slots)
{
    size_t bytes = sizeof(struct api_table) + slots * sizeof(void *);
    struct api_table *table = allocate_guarded(bytes);
    *table = (struct api_table){.major = major, .bytes = (uint32_t)bytes, .step = step};
    for (unsigned i = 0; i < slots; i++)
        table->slots[i] = not_provided;
    return table;
}

/* A table of an unknown major version is in reverse, so that no guess about it holds. */
static void **place_in(struct api_table *table, unsigned slot)
{
    if (slot >= slots_of(table))
        return NULL;
    return &table->slots[table->major > NEWEST_KNOWN_MAJOR ? slots_of(table) - 1 - slot : slot];
}

static void **ext_place(unsigned slot)
{
    if (slots_of(ext) >= EXT_SLOTS_IN_5_6 || slot < EXT_INSERTED)
        return place_in(ext, slot);
    return slot < EXT_INSERTED + 2 ? NULL : place_in(ext, slot - 2);
}

void provide_core(enum core_slot first, unsigned count, void *function)
{
    for (unsigned i = 0; i < count; i++)
        *place_in(core, first + i) = function;
}

void provide_ext(enum ext_slot slot, void *function)
{
    void **place = ext_place(slot);
    if (place)
        *place = function;
}

void tables_reset(void)
{
    memcpy(core->slots, original_core, slots_of(core) * sizeof(void *));
    memcpy(ext->slots, original_ext, slots_of(ext) * sizeof(void *));
}

__attribute__((constructor)) static void build_tables(void)
{
    const struct release *release = settings()->release;
    root = new_table(release->root_major, 0, release_from(700) ? 6 : 4);
    root->slots[ROOT_CORE] = core = new_table(release->core_major, 0, CORE_SLOTS);
    root->slots[ROOT_EXT] = ext =
        new_table(release->ext_major, release->ext_step, release->ext_slots);
    root->slots[ROOT_FINALIZER] = new_table(release->core_major, 0, FINALIZER_SLOTS);
    root->slots[ROOT_IMAGE] = new_table(release->core_major, 0, 13 + release_from(700));
    if (release_from(700)) {
        struct api_table *tools = root->slots[ROOT_TOOLS] = new_table(1, 0, TOOLS_SLOTS);
        memset(tools->slots, 0, TOOLS_SLOTS * sizeof(void *));
        root->slots[ROOT_PC_SAMPLING] = new_table(1, 0, PC_SAMPLING_SLOTS);
    }

    provide_lifetime();
    provide_agents();
    provide_signals();
    provide_queues();
    provide_proxies();
    provide_profiling();
    provide_code();
    provide_memory();
    provide_copies();
    provide_events();
    memcpy(original_core, core->slots, slots_of(core) * sizeof(void *));
    memcpy(original_ext, ext->slots, slots_of(ext) * sizeof(void *));
}

struct api_table *tables_root(void)
{
    return root;
}

void *tables_core(enum core_slot slot)
{
    return *place_in(core, slot);
}

void *tables_ext(enum ext_slot slot)
{
    void **place = ext_place(slot);
    return place ? *place : NULL;
}

unsigned tables_patched_slots(void)
{
    unsigned patched = 0;
    for (unsigned i = 0; i < slots_of(core); i++)
        patched += core->slots[i] != original_core[i];
    for (unsigned i = 0; i < slots_of(ext); i++)
        patched += ext->slots[i] != original_ext[i];
    return patched;
}
