/* A hash table from any 64-bit key to a 64-bit value. */
#include "base/map.h"

#include <stdlib.h>

enum { FIRST_CAPACITY = 16 };

bool rtl_map_reserve(struct rtl_map *map, size_t count)
{
    if (count * 2 <= map->capacity)
        return true;
    struct rtl_map grown = *map;
    for (grown.capacity = FIRST_CAPACITY; grown.capacity < count * 2;)
        grown.capacity *= 2;
    grown.slots = calloc(grown.capacity, sizeof *grown.slots);
    if (!grown.slots)
        return false;
    for (size_t i = 0; i < map->capacity; i++)
        if (map->slots[i].key)
            *rtl_map_probe(&grown, map->slots[i].key) = map->slots[i];
    free(map->slots);
    *map = grown;
    return true;
}

uint64_t *rtl_map_at(struct rtl_map *map, uint64_t key)
{
    if (!key) {
        map->count += !map->has_zero;
        map->has_zero = true;
        return &map->value_of_zero;
    }
    if (map->count * 2 >= map->capacity && !rtl_map_reserve(map, map->count + 1))
        return NULL;
    struct rtl_map_slot *slot = rtl_map_probe(map, key);
    map->count += !slot->key;
    slot->key = key;
    return &slot->value;
}

bool rtl_map_put(struct rtl_map *map, uint64_t key, uint64_t value)
{
    uint64_t *place = rtl_map_at(map, key);
    if (place)
        *place = value;
    return place != NULL;
}

void rtl_map_free(struct rtl_map *map)
{
    free(map->slots);
    *map = (struct rtl_map){0};
}
