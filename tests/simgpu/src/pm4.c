/* The PM4 commands with which aqlprofile drives the counters. README.md has the rule. */
#include "sim.h"

#include <errno.h>
#include <fcntl.h>
#include <hsa/hsa.h>
#include <signal.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>

enum { PRED_EXEC = 0x23, COPY_DATA = 0x40, EVENT_WRITE = 0x46, ACQUIRE_MEM = 0x58 };
enum { INDIRECT_BUFFER = 0x3f, SET_SH_REG = 0x76, SET_UCONFIG_REG = 0x79, UCONFIG_BASE = 0xc000 };
enum { GFX_INDEX = 0x200, PERFMON_CNTL = 0x1808, PERFCOUNT_ENABLE = 0x20b };
enum { PERFMON_RESET, PERFMON_START, PERFMON_STOP, EVERY_INSTANCE = 1 << 30 };
enum { CPC, CPF, GRBM, SPI, SQ, TA, TCA, TCC, TCP, TD, BLOCKS };
enum { MOST_COUNTERS = 8, MOST_INSTANCES = 32, SQ_ACCUM_PREV = 1, SQ_WAVES = 4 };

/* For each counter, the register that selects its event and the one with its low half. */
static const struct block {
    unsigned selects[MOST_COUNTERS], lows[MOST_COUNTERS];
    bool in_each_engine, has_high_first;
} blocks[BLOCKS] = {
    [CPC] = {{0x1809, 0x1803}, {0x1006, 0x1004}},
    [CPF] = {{0x1807, 0x1805}, {0x100a, 0x1008}},
    [GRBM] = {{0x1840, 0x1841}, {0x1040, 0x1043}},
    [SPI] = {{0x1980, 0x1981, 0x1982, 0x1983, 0x1988, 0x1989},
             {0x1181, 0x1183, 0x1185, 0x1187, 0x1189, 0x118b},
             true,
             true},
    [SQ] = {{0x19c0, 0x19c1, 0x19c2, 0x19c3, 0x19c4, 0x19c5, 0x19c6, 0x19c7},
            {0x11c0, 0x11c2, 0x11c4, 0x11c6, 0x11c8, 0x11ca, 0x11cc, 0x11ce},
            true},
    [TA] = {{0x1ac0, 0x1ac2}, {0x12c0, 0x12c2}, true},
    [TCA] = {{0x1b90, 0x1b92, 0x1b94, 0x1b95}, {0x1390, 0x1392, 0x1394, 0x1396}},
    [TCC] = {{0x1b80, 0x1b82, 0x1b84, 0x1b85}, {0x1380, 0x1382, 0x1384, 0x1386}},
    [TCP] = {{0x1b40, 0x1b42, 0x1b44, 0x1b45}, {0x1340, 0x1342, 0x1344, 0x1346}, true},
    [TD] = {{0x1b00, 0x1b02}, {0x1300, 0x1302}, true},
};

struct device {
    bool is_counting;
    pid_t profiler;
    uint16_t events[BLOCKS][MOST_COUNTERS][MOST_INSTANCES];
    /* Of the kernels that have ended while it counted; the last only of queues that allow it. */
    uint64_t cycles, waves, own_waves;
};

/* With SIMGPU_DEVICE, processes share them, as they do a real GPU's. */
static struct device *take_device(int gpu, int *fd)
{
    static struct device own[MAX_GPUS], *shared;
    *fd = -1;
    if (!config()->device_path)
        return &own[gpu];
    *fd = open(config()->device_path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (*fd < 0 || flock(*fd, LOCK_EX) != 0 || (!shared && ftruncate(*fd, sizeof own) != 0))
        fatal("SIMGPU_DEVICE: %s", strerror(errno));
    if (!shared)
        shared = mmap(NULL, sizeof own, PROT_READ | PROT_WRITE, MAP_SHARED, *fd, 0);
    return &shared[gpu];
}

/* The mapping keeps the file open, and so would keep the lock. */
static void give_back(int fd)
{
    if (fd >= 0 && flock(fd, LOCK_UN) == 0)
        close(fd);
}

static unsigned instances_of(int block)
{
    const struct model *model = config()->model;
    return block == TCC                                 ? (model->chiplets > 1 ? 16 : 32)
           : block == TCA                               ? 2
           : block == TA || block == TCP || block == TD ? model->units_per_array
                                                        : 1;
}

static uint64_t count_for_a_wave(const struct device *device, int block, int counter,
                                 unsigned instance)
{
    const unsigned event = device->events[block][counter][instance];
    if (block == SQ && counter && (event == SQ_ACCUM_PREV || event == config()->model->accumulator))
        return (event == SQ_ACCUM_PREV ? 2 : 8) * count_for_a_wave(device, SQ, counter - 1, 0);
    return block == SQ && event == SQ_WAVES ? 1 : 1000 * (unsigned)(block + 1) - event;
}

/* A total is dealt out over the chiplets, their engines and the block's instances. */
static uint64_t value_of(const struct device *device, int block, int counter, unsigned chiplet,
                         uint32_t index)
{
    const struct model *model = config()->model;
    const bool in_each_engine = blocks[block].in_each_engine;
    const uint64_t engines = in_each_engine ? model->shader_arrays / model->chiplets : 1,
                   instances = instances_of(block), places = model->chiplets * engines * instances;
    const unsigned engine = in_each_engine ? index >> 16 & 0xff : 0, instance = index & 0xff;
    if (block == GRBM)
        return device->cycles;
    if (instance >= instances || engine >= engines || engine < config()->dead_engines)
        return 0;
    const uint64_t total = count_for_a_wave(device, block, counter, instance) *
                           (block == SQ || block == SPI ? device->own_waves : device->waves);
    return total / places + ((chiplet * engines + engine) * instances + instance < total % places);
}

static uint32_t read_register(const struct device *device, unsigned address, unsigned chiplet,
                              uint32_t index)
{
    for (int block = 0; block < BLOCKS; block++)
        for (int counter = 0; counter < MOST_COUNTERS && blocks[block].lows[counter]; counter++) {
            const unsigned low = blocks[block].lows[counter];
            if (address == low || address == (blocks[block].has_high_first ? low - 1 : low + 1))
                return (uint32_t)(value_of(device, block, counter, chiplet, index) >>
                                  (address == low ? 0 : 32));
        }
    fatal("PM4: a read of the unknown register 0x%x", address + UCONFIG_BASE);
}

static void write_register(struct device *device, unsigned address, uint32_t value, uint32_t index)
{
    if (address == PERFMON_CNTL) {
        device->is_counting = (value & 0xf) == PERFMON_START;
        if ((value & 0xf) == PERFMON_RESET)
            device->cycles = device->waves = device->own_waves = 0;
    }
    for (int block = 0; block < BLOCKS; block++)
        for (int counter = 0; counter < MOST_COUNTERS; counter++)
            for (unsigned i = 0; address == blocks[block].selects[counter] && i < MOST_INSTANCES;
                 i++)
                if (index & EVERY_INSTANCE || (index & 0xff) == i)
                    device->events[block][counter][i] = value & 0x1ff;
}

static void run_commands(struct queue *queue, struct device *device, const uint32_t *at,
                         const uint32_t *end)
{
    uint32_t index = EVERY_INSTANCE;
    for (unsigned chiplet = 0; at < end; at += (*at >> 16 & 0x3fff) + 2) {
        const unsigned opcode = *at >> 8 & 0xff;
        if (opcode == PRED_EXEC)
            chiplet = (unsigned)__builtin_ctz(at[1] >> 24);
        else if (opcode == SET_SH_REG && at[1] == PERFCOUNT_ENABLE)
            queue->is_counted = at[2];
        else if (opcode == SET_UCONFIG_REG && at[1] == GFX_INDEX)
            index = at[2];
        else if (opcode == SET_UCONFIG_REG)
            write_register(device, at[1], at[2], index);
        else if (opcode == COPY_DATA)
            *(uint32_t *)memory_host_pointer(at[4] | (uint64_t)at[5] << 32) =
                read_register(device, at[2] - UCONFIG_BASE, chiplet, index);
        else if (opcode != EVENT_WRITE && opcode != ACQUIRE_MEM)
            fatal("PM4: unknown opcode 0x%x", opcode);
    }
}

bool pm4_run(struct queue *queue, const uint32_t packet[16])
{
    if ((packet[1] >> 8 & 0xff) != INDIRECT_BUFFER)
        return false;
    const uint32_t *commands = memory_host_pointer(packet[2] | (uint64_t)packet[3] << 32);
    if ((*commands >> 8 & 0xff) == ACQUIRE_MEM)
        return false;
    int fd;
    run_commands(queue, take_device(queue->gpu, &fd), commands, commands + (packet[4] & 0xfffff));
    give_back(fd);
    return true;
}

void pm4_count_kernel(const struct queue *queue, const hsa_kernel_dispatch_packet_t *packet)
{
    const uint64_t items =
        (uint64_t)packet->workgroup_size_x * packet->workgroup_size_y * packet->workgroup_size_z;
    int fd;
    struct device *device = take_device(queue->gpu, &fd);
    if (device->is_counting) {
        const uint64_t waves = kernel_workgroups(packet) * ((items + 63) / 64);
        device->cycles +=
            (queue->busy_until - queue->aql.start) * config()->model->megahertz / 1000;
        device->waves += waves;
        device->own_waves += queue->is_counted ? waves : 0;
    }
    give_back(fd);
}

int pm4_lock(const uint32_t request[5])
{
    const int gpu = gpu_index(request[2]);
    int fd;
    if (config()->lock_error || request[0] || gpu < 0)
        return config()->lock_error ? -(int)config()->lock_error : -EINVAL;
    struct device *device = take_device(gpu, &fd);
    const bool is_busy =
        device->profiler && device->profiler != getpid() && kill(device->profiler, 0) == 0;
    if (!is_busy)
        device->profiler = request[3] ? getpid() : 0;
    give_back(fd);
    return is_busy ? -EBUSY : 0;
}
