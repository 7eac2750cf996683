/* PC sampling: the driver's ioctl, and what ROCr's trap handler does. README.md has the rule. */
#include "sim.h"

#include <errno.h>
#include <hsa/amd_hsa_signal.h>
#include <pthread.h>
#include <string.h>

enum { QUERY, CREATE, DESTROY, START, STOP, QUERY_ALL = 1, TRACE_ID = 1 };
enum { HOST_TRAP = 1, STOCHASTIC, MICROSECONDS = 0, CYCLES, POWER_OF_2 = 1 };
enum { S_ENDPGM = 0xbf81, S_WAITCNT = 0xbf8c, MOST_INSTRUCTIONS = 4096, INVALID_EVERY = 100 };

struct way {
    uint64_t interval, least, most, flags;
    uint32_t method, unit;
};

struct request {
    struct way *ways;
    uint32_t count, operation, gpu_id, trace_id, flags, version;
};

struct sample {
    uint64_t pc, exec_mask;
    uint32_t workgroup[3], wave, hardware, snapshot[3];
    uint64_t ticks;
    uint32_t packet, doorbell;
};

/* ROCr's, in the GPU's memory. The top bit of `entered` chooses one of two halves. */
struct trap_buffers {
    uint64_t entered;
    uint32_t size, unused;
    struct {
        uint32_t written, watermark;
        amd_signal_t *signal;
    } halves[2];
    uint8_t padding[16];
    struct sample samples[];
};

static const struct way ways[] = {{0, 1, UINT64_MAX, 0, HOST_TRAP, MICROSECONDS},
                                  {0, 256, 1U << 31, POWER_OF_2, STOCHASTIC, CYCLES}};

static struct sampling_state {
    pthread_mutex_t lock;
    struct session {
        struct way way;
        uint64_t since; /* 0 while it is stopped */
        uint64_t trap_memory;
    } sessions[MAX_GPUS];
} state = {.lock = PTHREAD_MUTEX_INITIALIZER};

static unsigned way_count(void)
{
    return config()->model->chiplets > 1 ? 2 : 1;
}

/* A GPU samples in one way at a time, for all its processes. */
static struct way way_in_use(const struct session *session)
{
    struct way others = ways[0];
    others.interval = config()->other_sampler_us;
    return others.interval ? others : session->way;
}

static int query(const struct session *session, struct request *request)
{
    const struct way current = way_in_use(session);
    const bool is_narrowed = current.interval && !(request->flags & QUERY_ALL);
    const unsigned room = request->count;
    request->version = config()->sampling_version;
    request->count = is_narrowed ? 1 : way_count();
    if (request->ways && room < request->count)
        return -ENOSPC;
    if (request->ways)
        memcpy(request->ways, is_narrowed ? &current : ways, request->count * sizeof *ways);
    return 0;
}

static int create(struct session *session, struct request *request)
{
    const struct way asked = *request->ways, current = way_in_use(session);
    const struct way *way = asked.method - 1 < way_count() ? &ways[asked.method - 1] : NULL;
    if (!way || asked.unit != way->unit || asked.interval < way->least ||
        asked.interval > way->most || (way->flags && asked.interval & (asked.interval - 1)))
        return -EINVAL;
    if (current.interval && (current.method != asked.method || current.interval != asked.interval))
        return -EBUSY;
    session->way = asked;
    request->trace_id = TRACE_ID;
    return 0;
}

static int serve(struct session *session, struct request *request)
{
    if (request->operation <= CREATE)
        return request->operation == QUERY ? query(session, request) : create(session, request);
    if (request->trace_id != TRACE_ID || !session->way.interval || request->operation > STOP)
        return -EINVAL;
    if (request->operation == DESTROY)
        session->way.interval = 0;
    else if ((request->operation == START) == (session->since != 0))
        return -EALREADY;
    session->since = request->operation == START ? clock_now() : 0;
    return 0;
}

int sampling_ioctl(void *args)
{
    const int gpu = gpu_index(((struct request *)args)->gpu_id);
    if (gpu < 0 || config()->kfd_minor < 16 || !config()->sampling_version)
        return -EINVAL;
    pthread_mutex_lock(&state.lock);
    const int result = serve(&state.sessions[gpu], args);
    pthread_mutex_unlock(&state.lock);
    return result;
}

int sampling_set_trap_handler(const struct kfd_ioctl_set_trap_handler_args *args)
{
    const int gpu = gpu_index(args->gpu_id);
    if (gpu < 0)
        return -EINVAL;
    pthread_mutex_lock(&state.lock);
    state.sessions[gpu].trap_memory = args->tma_addr;
    pthread_mutex_unlock(&state.lock);
    return 0;
}

/* Of a gfx9 instruction, by its encoding and whether a constant follows. */
static unsigned words_in(uint32_t word)
{
    enum { LITERAL = 255, SDWA = 249, DPP = 250, SOP1 = 0x17d, SOPP = 0x17f, SOPK = 0xb };
    const unsigned vector_source = word & 0x1ff, vector_opcode = word >> 25;
    if (word >> 30 == 3)
        return 2;
    if (word >> 31 == 0)
        return 1 + (vector_source == LITERAL || vector_source == SDWA || vector_source == DPP ||
                    vector_opcode == 23 || vector_opcode == 24); /* v_madmk and v_madak */
    if (word >> 23 == SOPP || (word >> 28 == SOPK && word >> 23 < SOP1))
        return 1;
    return 1 + ((word & 0xff) == LITERAL || (word >> 23 != SOP1 && (word >> 8 & 0xff) == LITERAL));
}

/* The kernel's instructions up to its first s_endpgm, again and again. */
static const uint32_t *instruction_of(const struct kernel *kernel, uint64_t number)
{
    const int64_t entry_offset = ((const int64_t *)kernel->object)[2];
    const uint32_t *entry = (const uint32_t *)(kernel->object + (uint64_t)entry_offset);
    const uint32_t *at = entry;
    uint64_t count = 1;
    for (; *at >> 16 != S_ENDPGM && count < MOST_INSTRUCTIONS; at += words_in(*at))
        count++;
    for (at = entry, number %= count; number; number--)
        at += words_in(*at);
    return at;
}

static uint32_t snapshot_of(uint32_t instruction, uint64_t number)
{
    enum { VALID = 1, ISSUED = 2, FAILED = 1 << 26, TYPE = 3, REASON = 7 };
    enum { SMEM = 0x30, VALU = 0, SCALAR = 2, NO_INST = 13, WAITCNT = 2, OTHER_WAIT = 7 };
    const uint32_t validity = VALID | (number % INVALID_EVERY ? 0 : FAILED);
    if (instruction >> 16 == S_WAITCNT)
        return validity | NO_INST << TYPE | WAITCNT << REASON;
    return validity | ISSUED |
           (instruction >> 30 == 2 || instruction >> 26 == SMEM ? SCALAR : VALU) << TYPE |
           OTHER_WAIT << REASON;
}

static void put(struct trap_buffers *buffers, const struct sample *sample)
{
    const uint64_t entered = buffers->entered++, half = entered >> 63, place = entered << 1 >> 1;
    if (place >= buffers->size)
        return;
    buffers->samples[half * buffers->size + place] = *sample;
    if (buffers->halves[half].written++ != buffers->halves[half].watermark)
        return;
    amd_signal_t *signal = buffers->halves[half].signal;
    __atomic_store_n(&signal->value, 0, __ATOMIC_SEQ_CST);
    if (signal->event_mailbox_ptr)
        event_set(signal->event_id);
}

static void take_due(const struct session *session, struct queue *queue, uint64_t until)
{
    struct aql_state *aql = &queue->aql;
    const struct way *way = &session->way;
    const uint64_t period = clock_whole_ticks(
        way->interval * 1000 / (way->unit == CYCLES ? config()->model->megahertz : 1));
    struct trap_buffers *buffers = ((struct trap_buffers **)session->trap_memory)[way->method - 1];
    for (uint64_t time; buffers && (time = aql->start + (aql->samples + 1) * period) < until;) {
        const uint32_t *instruction = instruction_of(aql->kernel, aql->samples++);
        const uint64_t packet = *queue->read_index - (aql->phase == AQL_RUNNING);
        struct sample sample = {.pc = (uint64_t)instruction,
                                .exec_mask = UINT64_MAX >> (aql->samples - 1) % 64,
                                .ticks = clock_to_ticks(queue->gpu, time),
                                .packet = (uint32_t)(packet % (queue->ring_bytes / 64)),
                                .doorbell = queue->id};
        if (way->method == STOCHASTIC) {
            sample.snapshot[0] = snapshot_of(*instruction, aql->samples);
            sample.snapshot[1] = 1 + (aql->samples - 1) % 32;
        }
        if (time >= session->since)
            put(buffers, &sample);
    }
}

void sampling_catch_up(struct queue *queue)
{
    const struct session *session = &state.sessions[queue->gpu];
    const struct aql_state *aql = &queue->aql;
    if (!__atomic_load_n(&session->since, __ATOMIC_RELAXED) || aql->phase == AQL_IDLE ||
        !aql->kernel || strcmp(aql->type, "blit") == 0)
        return;
    const uint64_t now = clock_now(), end = aql->phase == AQL_RUNNING ? queue->busy_until : NEVER;
    pthread_mutex_lock(&state.lock);
    if (session->since && session->trap_memory)
        take_due(session, queue, now < end ? now : end);
    pthread_mutex_unlock(&state.lock);
}

void sampling_forget(void)
{
    state = (struct sampling_state){.lock = PTHREAD_MUTEX_INITIALIZER};
}
