/* Finds a node by a 64-bit handle, from any thread and without a lock. */
#include "core/handle_map.h"

#include "core/common.h"

#include <stdlib.h>

void *handle_map_get(struct handle_map *map, uint64_t handle, size_t bytes)
{
    struct handle_node *_Atomic *bucket = &map->buckets[handle_map_bucket(handle)];
    struct handle_node *fresh = NULL;
    for (;;) {
        struct handle_node *first = atomic_load_explicit(bucket, memory_order_acquire);
        struct handle_node *found = handle_map_find(map, handle);
        if (found) {
            free(fresh);
            return found;
        }
        if (!fresh) {
            int error = errno;
            fresh = calloc(1, bytes);
            errno = error;
        }
        if (!fresh)
            return NULL;
        *fresh = (struct handle_node){.handle = handle, .next = first};
        if (atomic_compare_exchange_strong(bucket, &first, fresh))
            return fresh;
    }
}

void handle_map_visit(struct handle_map *map, void (*visit)(void *node))
{
    for (size_t i = 0; i < COUNT_OF(map->buckets); i++)
        for (struct handle_node *node = map->buckets[i]; node; node = node->next)
            visit(node);
}
