/* Each compute die's clock and load, from the amdgpu driver's table gpu_metrics. */
#include "collector/sinks/monitor/chiplets.h"

#include "base/array.h"

#include <string.h>

enum { MOST_CHIPLETS = 8, FIRST_LISTED_REVISION = 9 };

struct table {
    const uint8_t *bytes;
    size_t size;
};

/* Where a value's array lies. A `width` of 0 means that there is none. */
struct run {
    size_t offset, width, count;
};

/* Revisions 1.4 to 1.8. Loads came with 1.6, at the start of a block for each partition. */
static const struct layout {
    uint8_t revision;
    uint16_t clocks, blocks, block_bytes;
} layouts[] = {
    {4, 240, 0, 0}, {5, 312, 0, 0}, {6, 264, 312, 168}, {7, 296, 344, 232}, {8, 296, 344, 440},
};

/* The driver sets every bit of a field that it does not know. */
static bool item(struct table table, struct run run, size_t index, uint64_t *value)
{
    const size_t offset = run.offset + index * run.width;
    *value = 0;
    if (!run.width || index >= run.count || offset + run.width > table.size)
        return false;
    memcpy(value, table.bytes + offset, run.width);
    return *value != UINT64_MAX >> (64 - 8 * run.width);
}

/* From 1.9 on, each array follows a word with its id, type and length. */
static void find_listed(struct table table, struct run runs[CHIPLET_VALUES])
{
    enum { FIRST = 8, CLOCK_ID = 33, LOAD_ID = 40, WIDEST_TYPE = 7 };
    uint64_t word;
    for (size_t at = FIRST; item(table, (struct run){at, sizeof word, 1}, 0, &word);) {
        const unsigned type = word >> 20 & 0xf, id = word >> 10 & 0x3ff;
        if (type > WIDEST_TYPE)
            return;
        const struct run run = {at + sizeof word, (size_t)1 << type / 2, word & 0x3ff};
        if (id == CLOCK_ID || id == LOAD_ID)
            runs[id == CLOCK_ID ? CHIPLET_MHZ : CHIPLET_BUSY_PERCENT] = run;
        at = run.offset + run.width * run.count;
    }
}

bool chiplets_mean(const uint8_t *bytes, size_t size, struct partition partition,
                   enum chiplet_value which, double *mean)
{
    enum { FORMAT_AT = 2, REVISION_AT };
    const struct table table = {bytes, size};
    struct run runs[CHIPLET_VALUES] = {0};
    if (size <= REVISION_AT || bytes[FORMAT_AT] != 1)
        return false;
    const bool is_listed = bytes[REVISION_AT] >= FIRST_LISTED_REVISION;
    if (is_listed)
        find_listed(table, runs);
    for (const struct layout *layout = layouts; layout < layouts + RTL_COUNT(layouts); layout++) {
        if (layout->revision != bytes[REVISION_AT])
            continue;
        runs[CHIPLET_MHZ] = (struct run){layout->clocks, sizeof(uint16_t), MOST_CHIPLETS};
        if (layout->blocks)
            runs[CHIPLET_BUSY_PERCENT] =
                (struct run){layout->blocks + (size_t)partition.index * layout->block_bytes,
                             sizeof(uint32_t), MOST_CHIPLETS};
    }

    uint64_t value, sum = 0;
    size_t chiplets = 0;
    while (item(table, runs[CHIPLET_MHZ], chiplets, &value))
        chiplets++;
    const size_t each = partition.count ? chiplets / partition.count : 1;
    if (!each || (partition.index + 1) * each > chiplets)
        return false;
    const size_t first = is_listed || which == CHIPLET_MHZ ? partition.index * each : 0;
    for (size_t i = first; i < first + each; i++) {
        if (!item(table, runs[which], i, &value))
            return false;
        sum += value;
    }
    *mean = (double)sum / (double)each;
    return true;
}
