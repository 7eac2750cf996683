/* A hash table from any 64-bit key to a 64-bit value. A zeroed map is empty. */
#ifndef RTL_BASE_MAP_H
#define RTL_BASE_MAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct rtl_map_slot {
    uint64_t key, value;
};

struct rtl_map {
    struct rtl_map_slot *slots; /* key 0 marks a free slot, so that key is kept apart */
    size_t count, capacity;
    uint64_t value_of_zero;
    bool has_zero;
};

/* The key's value, added as 0 if it is new. NULL when out of memory. Pointers into the map last
 * until the next call of this. */
uint64_t *rtl_map_at(struct rtl_map *map, uint64_t key);
/* Makes room for this many keys at once. Both return false when out of memory. */
bool rtl_map_reserve(struct rtl_map *map, size_t count);
bool rtl_map_put(struct rtl_map *map, uint64_t key, uint64_t value);
void rtl_map_free(struct rtl_map *map);

/*
 * The slot that holds `key`, or the free one where it belongs. Keys are mostly ids in order, so 16
 * in a row share their cache lines, and a clash steps over such a run.
 */
static inline struct rtl_map_slot *rtl_map_probe(const struct rtl_map *map, uint64_t key)
{
    enum { RUN = 16 };
    const uint64_t run = key / RUN, hash = (run ^ run >> 32) * 0x9e3779b97f4a7c15U;
    const size_t mask = map->capacity - 1;
    size_t at = ((hash ^ hash >> 32) + key % RUN) & mask;
    while (map->slots[at].key && map->slots[at].key != key)
        at = (at + RUN + 1) & mask;
    return &map->slots[at];
}

/* The key's value, or NULL. */
static inline uint64_t *rtl_map_find(struct rtl_map *map, uint64_t key)
{
    if (!key)
        return map->has_zero ? &map->value_of_zero : NULL;
    if (!map->capacity)
        return NULL;
    struct rtl_map_slot *slot = rtl_map_probe(map, key);
    return slot->key ? &slot->value : NULL;
}

/* The key's value, or 0. */
static inline uint64_t rtl_map_get(const struct rtl_map *map, uint64_t key)
{
    if (!key)
        return map->value_of_zero;
    return map->capacity ? rtl_map_probe(map, key)->value : 0;
}

/* One key from two 32-bit ids. */
static inline uint64_t rtl_map_pair(uint32_t high, uint32_t low)
{
    return (uint64_t)high << 32 | low;
}

#endif
