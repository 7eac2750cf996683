/* Which items of two sequences of numbers are the same ones, keeping their order. */
#include "analysis/diff/align.h"

#include "base/array.h"
#include "base/map.h"

/* So many equal symbols in a row show that two long sequences are in step. */
enum { MOST_CELLS = 1 << 20, CONVINCING_RUN = 8 };

/* A stretch of each sequence. */
struct block {
    size_t first[2], end[2];
};

static size_t length_of(struct block block, int side)
{
    return block.end[side] - block.first[side];
}

static void join(const struct rtl_sequence both[2], size_t left, size_t right)
{
    both[0].partners[left] = (uint32_t)right;
    both[1].partners[right] = (uint32_t)left;
}

static bool align_by_table(const struct rtl_sequence both[2], struct block block)
{
    const uint32_t *left = both[0].symbols + block.first[0];
    const uint32_t *right = both[1].symbols + block.first[1];
    size_t row = length_of(block, 0), column = length_of(block, 1), width = column + 1;
    uint32_t *distances = malloc((row + 1) * width * sizeof *distances);
    if (!distances)
        return false;
    for (size_t j = 0; j < width; j++)
        distances[j] = (uint32_t)j;
    for (size_t i = 1; i <= row; i++) {
        uint32_t *here = &distances[i * width];
        const uint32_t *above = here - width;
        here[0] = (uint32_t)i;
        for (size_t j = 1; j < width; j++)
            here[j] = RTL_MIN(RTL_MIN(above[j], here[j - 1]) + 1,
                              above[j - 1] + (left[i - 1] != right[j - 1]));
    }
    while (row && column) {
        if (left[row - 1] == right[column - 1])
            join(both, block.first[0] + --row, block.first[1] + --column);
        else if (distances[row * width + column] > distances[(row - 1) * width + column])
            row--;
        else
            column--;
    }
    free(distances);
    return true;
}

static uint64_t hash_of(const uint32_t *symbols, size_t run)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < run; i++)
        hash = (hash + symbols[i] + 1) * 0x9e3779b97f4a7c15U;
    return hash;
}

/* Ends `gap` before the nearest run that both sides have, if any. Costs as much as it passes. */
static bool find_gap(const struct rtl_sequence both[2], struct block *gap, size_t run)
{
    struct rtl_map seen[2] = {{0}};
    size_t longest = RTL_MAX(length_of(*gap, 0), length_of(*gap, 1));
    bool ok = true, found = false;
    for (size_t step = 0; ok && !found && step < 2 * longest; step++) {
        size_t side = step % 2, at = gap->first[side] + step / 2;
        if (at + run > gap->end[side])
            continue;
        uint64_t hash = hash_of(both[side].symbols + at, run);
        size_t other = rtl_map_get(&seen[!side], hash);
        found = other && both[!side].symbols[other - 1] == both[side].symbols[at];
        if (found) {
            gap->end[side] = at;
            gap->end[!side] = other - 1;
        } else if (!rtl_map_get(&seen[side], hash)) {
            ok = rtl_map_put(&seen[side], hash, at + 1);
        }
    }
    rtl_map_free(&seen[0]);
    rtl_map_free(&seen[1]);
    return ok;
}

static bool fits_table(struct block block)
{
    return length_of(block, 0) * length_of(block, 1) <= MOST_CELLS;
}

/* It calls itself once, to go through a long gap by single symbols. */
static bool align_block(const struct rtl_sequence both[2], struct block rest, size_t run)
{
    while (length_of(rest, 0) && length_of(rest, 1) &&
           both[0].symbols[rest.end[0] - 1] == both[1].symbols[rest.end[1] - 1])
        join(both, --rest.end[0], --rest.end[1]);
    while (length_of(rest, 0) && length_of(rest, 1)) {
        if (fits_table(rest))
            return align_by_table(both, rest);
        if (both[0].symbols[rest.first[0]] == both[1].symbols[rest.first[1]]) {
            join(both, rest.first[0]++, rest.first[1]++);
            continue;
        }
        struct block gap = rest;
        if (!find_gap(both, &gap, run) || (run > 1 && !align_block(both, gap, 1)))
            return false;
        rest.first[0] = gap.end[0];
        rest.first[1] = gap.end[1];
    }
    return true;
}

bool rtl_align(const struct rtl_sequence sequences[2])
{
    for (int side = 0; side < 2; side++)
        for (size_t i = 0; i < sequences[side].count; i++)
            sequences[side].partners[i] = RTL_UNPAIRED;
    const struct block whole = {{0, 0}, {sequences[0].count, sequences[1].count}};
    return align_block(sequences, whole, CONVINCING_RUN);
}
