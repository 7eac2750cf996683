/* The hardware counters of a kind of GPU, and those that are worked out from them. */
#include "analysis/counters/catalog.h"

#include <stdio.h>

enum { NO = -1 };

const char *const rtl_architecture_names[RTL_ARCHITECTURES] = {"gfx90a", "gfx942", "gfx950"};

static const struct row {
    const char *name, *meaning, *formula, *block;
    short events[RTL_ARCHITECTURES];
} rows[] = {
#define BASIC(name, block, gfx90a, gfx942, gfx950, meaning) \
    {#name, meaning, NULL, #block, {gfx90a, gfx942, gfx950}},
#include "analysis/counters/basic.def"
#define DERIVED(name, formula, meaning) {#name, meaning, formula, NULL, {0}},
#include "analysis/counters/derived.def"
};

bool rtl_counter_catalog_init(struct rtl_counter_catalog *catalog, const char *architecture,
                              uint32_t compute_units)
{
    const struct rtl_span name = {architecture, strcspn(architecture, ":")};
    *catalog = (struct rtl_counter_catalog){.compute_units = compute_units};
    for (; catalog->architecture < RTL_ARCHITECTURES; catalog->architecture++)
        if (rtl_span_is(name, rtl_architecture_names[catalog->architecture]))
            return true;
    return false;
}

size_t rtl_counter_places(const struct rtl_counter_catalog *catalog)
{
    return catalog->extra.count + RTL_COUNT(rows);
}

bool rtl_counter_at(const struct rtl_counter_catalog *catalog, size_t place,
                    struct rtl_counter_definition *definition)
{
    if (place < catalog->extra.count) {
        *definition = catalog->extra.items[place];
        return true;
    }
    const struct row *row = &rows[place - catalog->extra.count];
    *definition = (struct rtl_counter_definition){row->name, row->meaning, row->formula, row->block,
                                                  row->events[catalog->architecture]};
    return definition->event != NO;
}

static bool find_exactly(const struct rtl_counter_catalog *catalog, struct rtl_span name,
                         struct rtl_counter_definition *definition)
{
    for (size_t place = 0; place < rtl_counter_places(catalog); place++)
        if (rtl_counter_at(catalog, place, definition) && rtl_span_is(name, definition->name))
            return true;
    return false;
}

bool rtl_counter_find(const struct rtl_counter_catalog *catalog, struct rtl_span name,
                      struct rtl_counter_definition *definition)
{
    const bool is_old = catalog->architecture == RTL_GFX90A;
    const char *foreign = is_old ? "TCC_EA0_" : "TCC_EA_";
    char own[128];
    if (find_exactly(catalog, name, definition))
        return true;
    /* A read of 128 bytes is also one of TCC_EA_RDREQ. gfx90a makes none. */
    if (rtl_span_is(name, "WIDE_READS")) {
        *definition = (struct rtl_counter_definition){.name = "WIDE_READS",
                                                      .formula = is_old ? "0" : "TCC_BUBBLE"};
        return true;
    }
    if (!rtl_span_starts(name, foreign))
        return false;
    snprintf(own, sizeof own, "TCC_EA%s_%.*s", is_old ? "" : "0",
             RTL_SPAN_ARGS(rtl_span_after(name, foreign)));
    return find_exactly(catalog, rtl_span_of(own), definition);
}

/* A chiplet of an MI300 has 38 compute units, or 20 in the MI308X; one of an MI350 has 32. */
static int64_t chiplets_of(const struct rtl_counter_catalog *catalog)
{
    const int64_t units = catalog->compute_units;
    if (catalog->chiplets || catalog->architecture == RTL_GFX90A)
        return RTL_MAX(catalog->chiplets, 1U);
    const int64_t each = catalog->architecture == RTL_GFX950 ? 32 : units % 38 ? 20 : 38;
    return units % each ? 0 : units / each;
}

int64_t rtl_counter_constant(const struct rtl_counter_catalog *catalog, struct rtl_span name)
{
    const int64_t units = catalog->compute_units, chiplets = chiplets_of(catalog),
                  engines = catalog->architecture == RTL_GFX90A ? 8 : 4 * chiplets;
    /* The second names are the driver's, which files of definitions use too. */
    const struct {
        const char *name, *other;
        int64_t value;
    } constants[] = {
        {"CU_NUM", "cu_count", units},
        {"SIMD_NUM", "simd_count", 4 * units},
        {"SE_NUM", "array_count", engines},
        {"XCC_NUM", "num_xcc", chiplets},
        {"MAX_WAVE_SIZE", "wave_front_size", 64},
        {"simd_per_cu", "simd_per_cu", 4},
        {"simd_arrays_per_engine", "simd_arrays_per_engine", 1},
    };
    for (size_t i = 0; i < RTL_COUNT(constants); i++)
        if (rtl_span_is(name, constants[i].name) || rtl_span_is(name, constants[i].other))
            return constants[i].value;
    return -1;
}

unsigned rtl_counters_of_block(const char *block)
{
    static const struct {
        const char *name;
        unsigned counters;
    } blocks[] = {{"CPC", 2}, {"CPF", 2}, {"GRBM", 2}, {"SPI", 6}, {"SQ", 8},
                  {"TA", 2},  {"TCA", 4}, {"TCC", 4},  {"TCP", 4}, {"TD", 2}};
    for (size_t i = 0; i < RTL_COUNT(blocks); i++)
        if (strcmp(blocks[i].name, block) == 0)
            return blocks[i].counters;
    return 0;
}
