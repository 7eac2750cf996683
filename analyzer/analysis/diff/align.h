/* Which items of two sequences of numbers are the same ones, keeping their order. */
#ifndef RTL_ANALYSIS_DIFF_ALIGN_H
#define RTL_ANALYSIS_DIFF_ALIGN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define RTL_UNPAIRED UINT32_MAX

struct rtl_sequence {
    const uint32_t *symbols;
    uint32_t *partners; /* filled: an index into the other sequence, or RTL_UNPAIRED */
    size_t count;
};

/*
 * Short sequences are aligned by their edit distance. Long ones are cut where they fall back into
 * step, which takes linear time. False when out of memory.
 */
bool rtl_align(const struct rtl_sequence sequences[2]);

#endif
