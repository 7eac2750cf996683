/*
 * Internal interface of the stand-in runtime.
 *
 * `state_lock` guards the queues, copies, allocations and code objects. It is never held while a
 * tool or a client is called, and it is taken after a proxy's lock.
 */
#ifndef STANDIN_RUNTIME_H
#define STANDIN_RUNTIME_H

#include "../standin.h"

#include <hsa/amd_hsa_queue.h>
#include <hsa/amd_hsa_signal.h>
#include <pthread.h>

enum { CPUS = 2, GPUS = 2, GPU_TICK_NS = 40 };

extern pthread_mutex_t state_lock;

/* settings.c */
enum delivery {
    ONE_AT_A_TIME,
    BATCH_IN_PLACE, /* a batch that wraps runs off the end of the ring */
    BATCH_STAGED,   /* a batch that wraps is first copied */
};
struct release {
    const char *name;
    unsigned number; /* 505 for 5.5 */
    uint32_t root_major, core_major, ext_major, ext_step, ext_slots;
    enum delivery delivery;
};
struct settings {
    const struct release *release;
    uint64_t system_hz;
    const char *gpu_name;
};
const struct settings *settings(void);
bool release_from(unsigned number);

/* support.c */
_Noreturn void violation(const char *format, ...) __attribute__((format(printf, 1, 2)));
void *allocate(size_t bytes);         /* zeroed */
void *allocate_guarded(size_t bytes); /* zeroed, and the byte after it faults */
void free_guarded(void *memory, size_t bytes);
void pause_briefly(void);

/* clock.c. Times are CLOCK_BOOTTIME ns, on whole GPU ticks. */
uint64_t clock_now(void);
uint64_t clock_whole_ticks(uint64_t ns); /* rounded up */
uint64_t clock_gpu_stamp(unsigned gpu, uint64_t ns);
uint64_t clock_system_ticks(uint64_t ns);
uint64_t clock_convert_stamp(unsigned gpu, uint64_t stamp);

/* log.c */
struct log_entry {
    unsigned gpu, queue;
    const char *type, *name;
    uint16_t header;
    bool has_signal;
    uint64_t grid[3];
    unsigned workgroup[3];
    uint64_t start, end;
};
void log_open(void);
void log_close(void);
void log_write(const struct log_entry *entry);
void log_packet_bytes(const union packet *packet);

/* tables.c. Each module puts its own entries in. */
struct api_table *tables_root(void);
void tables_reset(void);
void provide_core(enum core_slot first, unsigned count, void *function);
void provide_ext(enum ext_slot slot, void *function);
void *tables_core(enum core_slot slot);
void *tables_ext(enum ext_slot slot);
unsigned tables_patched_slots(void);

/* The assignment checks the function's type against the entry's. */
#define TYPED(name, function) ((__typeof__(name) *[]){function}[0])
#define PROVIDE_CORE(name, function) provide_core(CORE_##name, 1, TYPED(name, function))
#define PROVIDE_CORE_ORDERS(name, count, function) \
    provide_core(CORE_##name, count, TYPED(name, function))
#define PROVIDE_EXT(name, function) provide_ext(EXT_##name, TYPED(name, function))

void provide_lifetime(void);
void provide_agents(void);
void provide_signals(void);
void provide_queues(void);
void provide_proxies(void);
void provide_profiling(void);
void provide_code(void);
void provide_memory(void);
void provide_copies(void);
void provide_events(void);

/* lifetime.c */
bool runtime_is_open(void);

/* tools.c */
void tools_load(void);
void tools_unload(void);
void tools_close(void);

/* agent.c */
hsa_agent_t gpu_agent(unsigned gpu);
int gpu_of(hsa_agent_t agent); /* -1 unless it is a GPU */
bool is_agent(hsa_agent_t agent);

/* signal.c */
struct signal {
    amd_signal_t abi;
    atomic_bool live;
    struct signal *next_free;
    struct queue *doorbell_of;
    _Atomic uint64_t copy_agent, copy_start, copy_end;
};
void signals_open(void);
void signals_close(void);
struct signal *signal_create(hsa_signal_value_t value, bool interrupts);
void signal_destroy(struct signal *signal);
struct signal *signal_of(hsa_signal_t handle); /* a violation unless it is live */
bool signal_is_zero(hsa_signal_t handle);
void signal_complete(struct signal *signal);

/* queue.c */
enum { MAX_RUNNING = 64 };
struct running {
    union packet packet;
    struct work work;
    uint64_t start, end;
};
struct queue {
    amd_queue_t abi;
    struct queue *next;
    unsigned gpu, serial;
    struct queue_facts facts;
    bool cooperative;
    struct proxy *proxy;   /* if this is a proxy's own ring */
    struct queue *visible; /* what the client holds: this queue, or the proxy over it */
    queue_error_fn *on_error;
    void *error_data;
    enum { QUEUE_RUNS, QUEUE_FAULTED, QUEUE_FAILED, QUEUE_DEAD } state;
    unsigned dependencies_met, running_count;
    uint64_t last_end;
    struct running running[MAX_RUNNING];
};
extern struct queue *queues;
struct queue *queue_of(const hsa_queue_t *handle);
struct queue *queue_hardware(struct queue *queue);
union packet *queue_slot(const struct queue *queue, uint64_t index);
uint64_t queue_read_index(const struct queue *queue);
uint64_t queue_write_index(const struct queue *queue);
struct queue *queue_new(unsigned gpu, uint32_t packets, uint32_t type);
void queue_list(struct queue *queue);
intercept_create_fn queue_create;
void queues_close(void);

/* proxy.c */
struct queue *proxy_hardware(const struct proxy *proxy);
void proxy_ring(struct proxy *proxy);
bool proxy_claim_retry(struct proxy *proxy); /* under state_lock; proxy_retry must follow */
void proxy_retry(struct proxy *proxy);
void proxy_delete(struct proxy *proxy);

/* gpu.c, copy.c: one step, under state_lock. True if there is more to do very soon. */
bool gpu_step(void);
bool copies_step(void);
void copies_close(void);

/* events.c: one step of the event thread. True if it did something. */
bool events_step(void);
void events_close(void);

/* profiling.c */
void profiling_stamp_packet(const struct queue *queue, struct signal *signal, uint64_t start,
                            uint64_t end, enum quirk quirk);
void profiling_stamp_copy(unsigned gpu, struct signal *signal, uint64_t start, uint64_t end);
void profiling_close(void);

/* code.c */
const char *code_kernel_name(uint64_t object); /* under state_lock */
void code_open(void);
void code_close(void);

/* memory.c */
void memory_close(void);

#endif
