/*
 * The runtime's function tables. We link no ROCm library, and reach the runtime only
 * through the functions that were in its tables when it loaded us.
 */
#ifndef RTL_TRACER_TABLE_H
#define RTL_TRACER_TABLE_H

#include <hsa/amd_hsa_signal.h>
#include <hsa/hsa.h>
#include <hsa/hsa_ext_amd.h>
#include <stdbool.h>

struct api_table {
    uint32_t major, bytes, step, reserved;
    void *slots[];
};

typedef void packet_writer(const void *packets, uint64_t count);
typedef void packet_handler(const void *packets, uint64_t count, uint64_t first_index, void *data,
                            packet_writer *write);
typedef void queue_error_callback(hsa_status_t status, hsa_queue_t *queue, void *data);
struct queue_request;
struct batch_copy;

enum { STORE_ORDERS = 2, UPDATE_ORDERS = 4, WAIT_ORDERS = 2 };

/* Those that later releases added are NULL where the runtime lacks them. */
struct hsa_functions {
    __typeof__(hsa_shut_down) *shut_down;
    __typeof__(hsa_system_get_info) *system_get_info;
    __typeof__(hsa_system_get_major_extension_table) *system_get_major_extension_table;
    __typeof__(hsa_status_string) *status_string;
    __typeof__(hsa_iterate_agents) *iterate_agents;
    __typeof__(hsa_agent_get_info) *agent_get_info;
    __typeof__(hsa_queue_create) *queue_create, *queue_intercept_create;
    __typeof__(hsa_queue_destroy) *queue_destroy;
    __typeof__(hsa_queue_load_read_index_scacquire) *load_read_index, *load_write_index;
    __typeof__(hsa_queue_store_write_index_relaxed) *store_write_index[STORE_ORDERS];
    __typeof__(hsa_queue_cas_write_index_relaxed) *cas_write_index[UPDATE_ORDERS];
    __typeof__(hsa_queue_add_write_index_relaxed) *add_write_index[UPDATE_ORDERS];
    __typeof__(hsa_signal_destroy) *signal_destroy;
    __typeof__(hsa_signal_store_screlease) *signal_store[STORE_ORDERS], *signal_add[UPDATE_ORDERS];
    __typeof__(hsa_signal_load_relaxed) *signal_load[WAIT_ORDERS];
    __typeof__(hsa_signal_wait_relaxed) *signal_wait[WAIT_ORDERS];
    __typeof__(hsa_executable_destroy) *executable_destroy;
    __typeof__(hsa_executable_freeze) *executable_freeze;
    __typeof__(hsa_executable_symbol_get_info) *symbol_get_info;
    __typeof__(hsa_executable_iterate_symbols) *iterate_symbols;
    __typeof__(hsa_amd_profiling_set_profiler_enabled) *set_profiler_enabled;
    __typeof__(hsa_amd_profiling_async_copy_enable) *async_copy_enable;
    __typeof__(hsa_amd_profiling_get_dispatch_time) *get_dispatch_time;
    __typeof__(hsa_amd_profiling_get_async_copy_time) *get_async_copy_time;
    __typeof__(hsa_amd_queue_cu_set_mask) *queue_cu_set_mask;
    __typeof__(hsa_amd_queue_set_priority) *queue_set_priority;
    __typeof__(hsa_amd_pointer_info) *pointer_info;
    __typeof__(hsa_amd_signal_create) *signal_create;
    __typeof__(hsa_amd_register_system_event_handler) *register_system_event_handler;
    __typeof__(hsa_amd_memory_async_copy) *async_copy;
    __typeof__(hsa_amd_memory_async_copy_rect) *async_copy_rect;
    __typeof__(hsa_memory_allocate) *memory_allocate;
    __typeof__(hsa_memory_free) *memory_free, *pool_free;
    __typeof__(hsa_amd_memory_pool_allocate) *pool_allocate;
    __typeof__(hsa_amd_agent_iterate_memory_pools) *iterate_pools;
    __typeof__(hsa_amd_memory_pool_get_info) *pool_get_info;
    __typeof__(hsa_amd_agents_allow_access) *allow_access;
    hsa_status_t (*virtual_create)(hsa_amd_memory_pool_t, size_t, int, uint64_t, uint64_t *);
    hsa_status_t (*virtual_release)(uint64_t);
    hsa_status_t (*async_copy_on_engine)(void *, hsa_agent_t, const void *, hsa_agent_t, size_t,
                                         uint32_t, const hsa_signal_t *, hsa_signal_t, int, bool);
    hsa_status_t (*async_batch_copy)(const struct batch_copy *, uint32_t, uint32_t,
                                     const hsa_signal_t *);
    hsa_status_t (*queue_intercept_register)(hsa_queue_t *, packet_handler *, void *);
    hsa_status_t (*amd_queue_create)(hsa_agent_t, struct queue_request *, uint32_t);
    hsa_status_t (*counted_queue_acquire)(hsa_agent_t, hsa_queue_type32_t, int,
                                          queue_error_callback *, void *, uint64_t, hsa_queue_t **);
};
extern struct hsa_functions hsa;

/* Faults of the runtime's queue proxy that we must steer around. */
struct proxy_faults {
    bool cannot_overflow; /* up to 5.7 it aborts or spins when the hardware ring is full */
    /* From 7.1 a handler gets all that is pending. A write as long as the ring leaves no slot to
     * retry by, and 7.2 copies a batch that wraps into room for 256 packets. */
    bool unsafe_batches;
    bool mixes_up_ages; /* see event_ages.h */
};
extern struct proxy_faults proxy_faults;

/* Saves the functions and changes nothing. False, with a note, if the layout is unknown. */
bool table_read(struct api_table *root);

/* In the order of the root's slots. */
enum table_name { TABLE_CORE, TABLE_AMD, TABLE_FINALIZER, TABLE_IMAGE, TABLE_TOOLS, TABLE_COUNT };

/* By its number in 5.6 and later. NULL if this runtime lacks it. */
void **table_slot(enum table_name name, unsigned index);

/* Puts `wrapper` into the runtime's slot for this member of `hsa`, if the runtime has that slot. */
void table_replace(const void *member, void *wrapper);

/* Puts `wrapper` in the slot that `hsa.member` came from, if the runtime has that slot. */
#define TABLE_WRAP(member, wrapper) \
    table_replace(&hsa.member, (void *)(__typeof__(hsa.member)){wrapper})

static inline amd_signal_t *signal_of(hsa_signal_t signal)
{
    return (amd_signal_t *)signal.handle;
}

static inline hsa_signal_t handle_of(const amd_signal_t *signal)
{
    return (hsa_signal_t){(uint64_t)signal};
}

static inline int64_t signal_value(const amd_signal_t *signal)
{
    return __atomic_load_n(&signal->value, __ATOMIC_ACQUIRE);
}

#endif
