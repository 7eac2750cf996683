/*
 * Finds a node by a 64-bit handle, from any thread and without a lock.
 * Nodes are never removed. Runtimes reuse their handles, so a map stops growing.
 */
#ifndef RTL_TRACER_HANDLE_MAP_H
#define RTL_TRACER_HANDLE_MAP_H

#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

enum { HANDLE_MAP_BITS = 14 };

/* The first member of every node. */
struct handle_node {
    uint64_t handle;
    struct handle_node *next;
};

struct handle_map {
    struct handle_node *_Atomic buckets[1 << HANDLE_MAP_BITS];
};

static inline size_t handle_map_bucket(uint64_t handle)
{
    return handle * UINT64_C(0x9e3779b97f4a7c15) >> (64 - HANDLE_MAP_BITS);
}

static inline void *handle_map_find(struct handle_map *map, uint64_t handle)
{
    struct handle_node *node =
        atomic_load_explicit(&map->buckets[handle_map_bucket(handle)], memory_order_acquire);
    while (node && node->handle != handle)
        node = node->next;
    return node;
}

/* Finds the node, or adds one of `bytes` zeroed bytes. NULL if out of memory. */
void *handle_map_get(struct handle_map *map, uint64_t handle, size_t bytes);

/* In no particular order. */
void handle_map_visit(struct handle_map *map, void (*visit)(void *node));

#endif
