/* Sets of numbers, and numbers for what a format wants told apart. False: out of memory. */
#ifndef RTL_EXPORT_IDS_H
#define RTL_EXPORT_IDS_H

#include "base/map.h"
#include "base/strtab.h"

/* A set keeps 64 neighbours in one entry, which suits correlations. */
static inline bool rtl_set_has(const struct rtl_map *set, uint64_t member)
{
    return rtl_map_get(set, member / 64) >> member % 64 & 1;
}

static inline bool rtl_set_add(struct rtl_map *set, uint64_t member)
{
    uint64_t *bits = rtl_map_at(set, member / 64);
    if (bits)
        *bits |= (uint64_t)1 << member % 64;
    return bits != NULL;
}

static inline void rtl_set_remove(struct rtl_map *set, uint64_t member)
{
    uint64_t *bits = rtl_map_find(set, member / 64);
    if (bits)
        *bits &= ~((uint64_t)1 << member % 64);
}

/* Gives each owner's number an id: the number itself, unless another owner has it. Zero to begin.
 */
struct rtl_claims {
    struct rtl_strtab keys;
    RTL_ARRAY(int64_t) ids; /* by key - 1 */
    struct rtl_map taken;
    int64_t spare;
};

/* `is_new` is set the first time for each pair of `owner` and `number`. */
bool rtl_claim(struct rtl_claims *claims, int64_t owner, int64_t number, int64_t *id, bool *is_new);
void rtl_claims_free(struct rtl_claims *claims);

#endif
