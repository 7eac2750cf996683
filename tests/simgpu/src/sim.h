/* Internal interface of the simulated GPU. Functions that serve an ioctl return 0 or -errno. */
#ifndef SIMGPU_SIM_H
#define SIMGPU_SIM_H

#include <limits.h>
#include <linux/kfd_ioctl.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#define EXPORT __attribute__((visibility("default")))

enum {
    MAX_CPUS = 4,
    MAX_GPUS = 8,
    GPU_ID_BASE = 0x5100, /* the driver's name for GPU n is GPU_ID_BASE + n */
    RENDER_MINOR_BASE = 128,
    TICK_NS = 10, /* the GPU clock runs at 100 MHz */
    DOORBELL_PAGE_BYTES = 8192,
};
#define NEVER UINT64_MAX

/* config.c */
struct model {
    const char *architecture, *product;
    unsigned target_version, pci_id;
    unsigned chiplets, compute_units, shader_arrays, units_per_array, megahertz;
    unsigned xgmi_copy_engines;
    uint64_t vram_bytes;
    unsigned accumulator; /* the event SQ_ACCUM_PREV_HIRES */
};

struct config {
    const struct model *model;
    unsigned cpus;
    unsigned gpus;
    unsigned kfd_minor;
    uint64_t kernel_ns;
    uint64_t group_ns;
    uint64_t copy_bytes_per_ns;
    uint64_t poll_ns;
    uint64_t other_sampler_us;
    unsigned sampling_version;
    bool debug;
    const char *kernel_rules;
    const char *log_path;
    const char *events;
    const char *device_path;
    unsigned lock_error, dead_engines;
};
const struct config *config(void);
int gpu_index(uint32_t gpu_id); /* -1 if there is no such GPU */
void debug(const char *format, ...) __attribute__((format(printf, 1, 2)));
_Noreturn void fatal(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* clock.c */
uint64_t clock_now(void); /* CLOCK_BOOTTIME in ns, rounded down to a whole tick */
uint64_t clock_to_ticks(int gpu, uint64_t ns);
uint64_t clock_whole_ticks(uint64_t duration_ns); /* rounded up, at least one tick */
uint64_t clock_copy_duration(uint64_t bytes);

/* smi.c */
int smi_open(uint32_t gpu_id, uint32_t *fd);

/* devfile.c: descriptors that stand for /dev/kfd and the render nodes */
enum { DEVICE_NONE = -1, DEVICE_KFD = MAX_GPUS }; /* 0..MAX_GPUS-1: render node of that GPU */
int devfile_lookup(const char *path);
int devfile_open(int device);
int devfile_identify(int fd, bool *inherited);

/* sysfs.c: the driver's files, in a temporary folder */
struct sysfs;
/* Both take the path as a format. A file lasts until the next is begun. */
FILE *sysfs_file(struct sysfs *sysfs, const char *path, ...) __attribute__((format(printf, 2, 3)));
void sysfs_link(struct sysfs *sysfs, const char *target, const char *path, ...)
    __attribute__((format(printf, 3, 4)));
const char *sysfs_host_path(const char *path, char buffer[PATH_MAX]); /* path, or its stand-in */

/* topology.c */
void topology_describe(struct sysfs *sysfs);

/* kfd.c */
int kfd_ioctl(unsigned long request, void *args);

/* memory.c */
int memory_alloc(struct kfd_ioctl_alloc_memory_of_gpu_args *args);
int memory_free(uint64_t handle);
uint64_t memory_vram_available(int gpu);
void *memory_host_pointer(uint64_t gpu_address);
uint64_t memory_base(uint64_t gpu_address); /* start of its allocation, or 0 */
bool memory_is_system(uint64_t gpu_address);
void memory_forget(void);

/* event.c */
int event_create(struct kfd_ioctl_create_event_args *args);
int event_destroy(uint32_t id);
int event_set(uint32_t id);
int event_reset(uint32_t id);
int event_wait(struct kfd_ioctl_wait_events_args *args);
void event_raise_fault(int gpu, uint64_t address);
void event_forget(void);

/* symbol.c */
const char *symbol_at(uint64_t address); /* NULL if no loaded code object names the address */

/* kernel.c */
struct hsa_kernel_dispatch_packet_s;
struct kernel {
    struct kernel *next;
    uint64_t object;
    enum { KERNEL_TIMED, KERNEL_ARG, KERNEL_WAIT, KERNEL_HANG, KERNEL_FAULT, KERNEL_STRAY } action;
    uint64_t base_ns, hangs_at;
    char name[];
};
const struct kernel *kernel_at(uint64_t object);
bool kernel_hangs_now(const struct kernel *kernel); /* call it once for each launch */
uint64_t kernel_first_argument(const struct hsa_kernel_dispatch_packet_s *packet);
bool kernel_released(const struct kernel *kernel,
                     const struct hsa_kernel_dispatch_packet_s *packet);
uint64_t kernel_workgroups(const struct hsa_kernel_dispatch_packet_s *packet);
uint64_t kernel_duration(const struct kernel *kernel,
                         const struct hsa_kernel_dispatch_packet_s *packet);
void kernel_forget(void);

/* The AQL packet that a queue is working on. */
struct aql_state {
    enum { AQL_IDLE, AQL_WAITING, AQL_RUNNING } phase;
    _Alignas(8) unsigned char packet[64];
    const char *type;
    const struct kernel *kernel; /* NULL unless the packet is a dispatch */
    unsigned deps_met;           /* bit n: dependency n has been seen at zero */
    uint64_t start;
    uint64_t samples; /* that have been due in it */
};

struct queue {
    int gpu;
    unsigned id;
    unsigned serial; /* unlike id, never reused */
    bool is_sdma;
    bool suspended;
    bool is_counted; /* its waves are, by the shaders' own counters */
    unsigned char *ring;
    uint64_t ring_bytes;
    uint64_t *read_index; /* in packets for AQL, in bytes for SDMA */
    uint64_t *write_index;
    uint64_t announced;  /* write index at the latest doorbell */
    uint64_t busy_until; /* end of the work in progress */
    uint64_t job_time;   /* SDMA: modelled time within the current job; 0 between jobs */
    struct aql_state aql;
};

/* engine.c: the queues, and the thread that serves them */
int engine_create_queue(struct kfd_ioctl_create_queue_args *args);
int engine_update_queue(const struct kfd_ioctl_update_queue_args *args);
int engine_destroy_queue(uint32_t id);
void engine_doorbells_mapped(uint64_t mmap_offset, void *page);
void engine_doorbells_freed(uint64_t address);
void engine_forget(void);

/* aql.c, sdma.c: advance a queue that is not busy; false if it has nothing it can do. */
bool aql_step(struct queue *queue);
bool sdma_step(struct queue *queue);

/* pm4.c: the counters. The first is false for ROCr's own flush of the code cache. */
bool pm4_run(struct queue *queue, const uint32_t packet[16]);
void pm4_count_kernel(const struct queue *queue, const struct hsa_kernel_dispatch_packet_s *packet);
int pm4_lock(const uint32_t request[5]);

/* blit.c: performs the dispatch if it is one of ROCr's own copy or fill kernels. */
bool blit_run(const struct hsa_kernel_dispatch_packet_s *packet, uint64_t *bytes);

/* sampling.c */
int sampling_ioctl(void *args);
int sampling_set_trap_handler(const struct kfd_ioctl_set_trap_handler_args *args);
void sampling_catch_up(struct queue *queue); /* takes the samples that are due in its kernel */
void sampling_forget(void);

/* pm4_memory.c: runs the packet's commands if they are those that fetch samples. */
bool pm4_run_on_memory(const uint32_t packet[16]);

/* log.c */
struct log_entry {
    const char *type;
    const char *name;
    uint16_t header;
    bool has_signal;
    uint32_t grid[3];
    uint32_t workgroup[3];
    uint64_t start;
    uint64_t end;
};
void log_open(void);
void log_write(const struct queue *queue, const struct log_entry *entry);

#endif
