/* Batches, backlogs and unusual packets. */
#include "client.h"

#include <signal.h>
#include <string.h>
#include <unistd.h>

static atomic_bool gate;
static const struct work gated = {.runs_until = &gate};

/* Leaves the write index at `index`, with the queue idle. */
static void advance_to(hsa_queue_t *queue, uint64_t index)
{
    launch(queue, load_kernel(0, "warm_up"), (unsigned)index - 1);
    drain(queue);
}

/*
 * Stalls the GPU and submits two and a half rings, from partway round. With "signals" every tenth
 * kernel carries the program's signal, and with "batches" they come a hundred at a time. "cas" and
 * "store" are the other ways to claim a slot.
 */
static void backlog(char **words)
{
    enum { RING = 1024, KERNELS = 2600, BATCH = 100 };
    if (has_word(words, "cas"))
        claim = CLAIM_BY_SWAPPING;
    if (has_word(words, "store"))
        claim = CLAIM_BY_STORING;
    start_runtime();
    hsa_queue_t *queue = create_queue(0, RING);
    uint64_t kernel = load_kernel(0, "backlog");
    bool signals = has_word(words, "signals");
    size_t at_once = has_word(words, "batches") ? BATCH : 1;
    hsa_signal_t done = create_signal(signals ? KERNELS / 10 : 0);
    advance_to(queue, has_word(words, "first-lap") ? 2 : 700);
    set_recording(!has_word(words, "paused"));
    range_push("stalled");
    submit(queue, kernel_packet(kernel, &gated));
    pthread_t opener = open_when_stuck(&gate);
    for (size_t sent = 0; sent < KERNELS; sent += at_once) {
        union packet packets[BATCH];
        for (size_t i = 0; i < at_once; i++) {
            packets[i] = kernel_packet(kernel, NULL);
            if (signals && (sent + i) % 10 == 0)
                packets[i] = signalling(packets[i], done);
        }
        submit_batch(queue, packets, at_once);
    }
    range_pop();
    drain(queue);
    await(done);
    pthread_join(opener, NULL);
}

/*
 * Fills the ring to its last slot behind a kernel that this same thread then lets go. Untraced it
 * never waits, so to hold it back is to hang it. With "signals" each kernel carries one.
 */
static void ring_behind_gate(char **words)
{
    enum { RING = 1024, PATIENCE_S = 15 };
    start_runtime();
    hsa_queue_t *queue = create_queue(0, RING);
    uint64_t kernel = load_kernel(0, "queued");
    hsa_signal_t done = has_word(words, "signals") ? create_signal(RING) : (hsa_signal_t){0};
    advance_to(queue, 700);
    submit(queue, kernel_packet(kernel, &gated));
    alarm(PATIENCE_S);
    for (int i = 0; i < RING; i++)
        submit(queue, signalling(kernel_packet(kernel, NULL), done));
    gate = true;
    drain(queue);
}

static hsa_queue_t *shared_queue;

static void *launch_past_the_end(void *kernel)
{
    launch(shared_queue, (uintptr_t)kernel, 600);
    return NULL;
}

static void stand_still(int number)
{
    (void)number;
    sleep(1);
}

/*
 * One thread is a second late to fill its slot, so 600 kernels behind it come as one batch. With
 * "lapped" the other then stands still, while the first goes three times round the ring.
 */
static void late_producer(char **words)
{
    const bool laps = has_word(words, "lapped");
    pthread_t follower;
    start_runtime();
    shared_queue = create_queue(0, 1024);
    uint64_t kernel = load_kernel(0, "gemm");
    advance_to(shared_queue, 900);
    union packet late = kernel_packet(kernel, NULL);
    uint64_t slot = claim_slots(shared_queue, 1);
    require(pthread_create(&follower, NULL, launch_past_the_end, (void *)kernel) == 0, "a thread");
    sleep(1);
    if (laps) {
        signal(SIGUSR1, stand_still);
        pthread_kill(follower, SIGUSR1);
        usleep(100000);
    }
    fill_and_ring(shared_queue, slot, &late, 1);
    launch(shared_queue, kernel, laps ? 3 * 1024 : 0);
    pthread_join(follower, NULL);
    drain(shared_queue);
}

/* A batch of kernels, each with its own name, that starts 20 slots before the ring's end. */
static void wrap(char **words)
{
    enum { RING = 1024, SHORT = 50, LONGEST_GRAPH_BATCH = 256 };
    static union packet packets[LONGEST_GRAPH_BATCH];
    size_t count = has_word(words, "longest") ? LONGEST_GRAPH_BATCH : SHORT;
    start_runtime();
    hsa_queue_t *queue = create_queue(0, RING);
    advance_to(queue, RING - 20);
    for (size_t i = 0; i < count; i++) {
        char name[32];
        snprintf(name, sizeof name, "node_%zu", i);
        packets[i] = kernel_packet(load_kernel(0, name), NULL);
    }
    set_recording(!has_word(words, "paused"));
    submit_batch(queue, packets, count);
    drain(queue);
    set_recording(true);
}

/* Its body is a pattern, which would be a wild address if taken for a kernel object. */
static union packet vendor_packet(uint8_t format)
{
    union packet packet;
    memset(&packet, format == VENDOR_BARRIER_VALUE ? 0 : 0x5a, sizeof packet);
    packet.header = HSA_PACKET_TYPE_VENDOR_SPECIFIC | 1 << HSA_PACKET_HEADER_BARRIER;
    packet.format = format;
    return signalling(packet, (hsa_signal_t){0});
}

/* 235 packets of every kind, 141 of them kernels; then 100 ordinary launches behind one ring. */
static void mixed(char **words)
{
    (void)words;
    enum { GRAPH = 235, ORDINARY = 100, UNKNOWN_FORMAT = 0x42 };
    static const uint8_t formats[] = {VENDOR_PM4, VENDOR_BARRIER_VALUE, UNKNOWN_FORMAT};
    static union packet packets[GRAPH];
    start_runtime();
    hsa_queue_t *queue = create_queue(0, 1024);
    uint64_t node = load_kernel(0, "node"), ordinary = load_kernel(0, "ordinary");
    for (size_t i = 0; i < GRAPH; i += 5) {
        packets[i] = kernel_packet(node, NULL);
        packets[i + 1] = overlapping(kernel_packet(node, NULL));
        packets[i + 2] = barrier_packet((hsa_signal_t){0});
        packets[i + 3] = vendor_packet(formats[i % COUNT(formats)]);
        packets[i + 4] = kernel_packet(node, NULL);
    }
    submit_batch(queue, packets, GRAPH);
    for (size_t i = 0; i < ORDINARY; i++)
        packets[i] = kernel_packet(ordinary, NULL);
    submit_batch(queue, packets, ORDINARY);
    drain(queue);
}

/* One reservation as long as the ring, with one signal that counts down. */
static void full_ring(char **words)
{
    (void)words;
    enum { RING = 64 };
    union packet packets[RING];
    start_runtime();
    hsa_queue_t *queue = create_queue(0, RING);
    uint64_t kernel = load_kernel(0, "gemm");
    for (int round = 0; round < 5; round++) {
        hsa_signal_t done = create_signal(RING);
        for (size_t i = 0; i < RING; i++)
            packets[i] = signalling(kernel_packet(kernel, NULL), done);
        submit_batch(queue, packets, RING);
        await(done);
    }
}

/* Four extended dispatches, the last with the program's signal. */
static void extended(char **words)
{
    (void)words;
    start_runtime();
    hsa_queue_t *queue = create_queue(0, 256);
    hsa_signal_t done = create_signal(1);
    union packet packet = {.extended = {
                               .header = 1 << HSA_PACKET_HEADER_BARRIER,
                               .format = VENDOR_EXTENDED_DISPATCH,
                               .setup = 3,
                               .workgroup = {32, 4, 2},
                               .clusters_y = 3,
                               .clusters_z = 5,
                               .cluster_size = {2, 4, 1},
                               .private_bytes = 48,
                               .group_bytes = 2048,
                               .kernel_object = load_kernel(0, "clustered"),
                           }};
    while (++packet.extended.clusters_x < 4)
        submit(queue, packet);
    submit(queue, signalling(packet, done));
    await(done);
}

/* Each thread has a kernel and a range of the same name. */
static void *produce(void *number)
{
    char name[32];
    snprintf(name, sizeof name, "thread_%u", (unsigned)(uintptr_t)number);
    printf("%s %d\n", name, gettid());
    uint64_t kernel = load_kernel(0, name);
    range_push(name);
    for (uint64_t i = 0; i < 1000; i++) {
        static const struct work durations[] = {{.ns = 1000}, {.ns = 30000}, {.ns = 5000}};
        submit(shared_queue, overlapping(kernel_packet(kernel, &durations[i % COUNT(durations)])));
    }
    range_pop();
    return NULL;
}

static void threads(char **words)
{
    (void)words;
    start_runtime();
    shared_queue = create_queue(0, 512);
    run_threads(4, produce);
    drain(shared_queue);
}

const struct client_case batch_cases[] = {
    {"backlog", backlog},
    {"wrap", wrap},
    {"mixed", mixed},
    {"full-ring", full_ring},
    {"extended", extended},
    {"threads", threads},
    {"ring-behind-gate", ring_behind_gate},
    {"late-producer", late_producer},
    {0},
};
