/* What the calling thread is doing, and the spans (ranges and calls) that it records. */
#ifndef RTL_TRACER_THREAD_H
#define RTL_TRACER_THREAD_H

#include "core/clock.h"
#include "core/pause.h"
#include "core/settings.h"
#include "core/writer.h"
#include "sites/stacks.h"
#include "spool/system.h"

/* An id of 0 means that the span is not on record. */
struct span {
    uint64_t id;
    struct spool_span *record;
};

struct thread {
    struct writer writer; /* its tid is 0 until the thread has first been seen */
    uint64_t range_id, call_id;
    uint64_t graph_launch; /* a number for the one in progress, or 0 */
    uint32_t stream;
    uint32_t site;       /* of the call of HIP in progress */
    uint32_t shape;      /* the site of the math library's */
    bool shape_is_used;  /* by a launch of that call */
    uint8_t in_calls;    /* a bit for each library */
    bool has_submitted;  /* a packet or a copy, in the call in progress */
    uint8_t device;      /* HIP's current one */
    uint32_t own_stream; /* the number of HIP's per-thread stream */
    struct clock clock;
    int64_t scratch_start_ns;
    uint32_t depth, capacity;
    struct stack_cache *stacks;
    struct span *ranges; /* the first `capacity` of the `depth` pushed ranges */
};

/* Small, because a library that is loaded late shares a fixed reserve of this kind of storage. */
extern _Thread_local struct thread self __attribute__((tls_model("initial-exec")));

/* Starts the process's recording if need be. */
void thread_introduce(void);
void thread_forget(void); /* in a forked child */

static inline int64_t thread_now(void)
{
    return clock_now(&self.clock);
}

static inline int32_t thread_id(void)
{
    if (UNLIKELY(!self.writer.tid))
        thread_introduce();
    return self.writer.tid;
}

/* For work and allocations. Those of a program that calls HSA itself are in no call of HIP. */
static inline uint32_t thread_site(bool is_paused)
{
    return UNLIKELY(settings.domains & SPOOL_STACKS) && !self.site && !is_paused ? stack_site()
                                                                                 : self.site;
}

static inline struct spool_origin thread_origin(void)
{
    const int32_t tid = thread_id();
    const bool paused = pause_holds(tid);
    const uint32_t site = thread_site(paused);
    return (struct spool_origin){
        .time_ns = thread_now(),
        .range_id = self.range_id,
        .call_id = self.call_id,
        .tid = (uint32_t)tid,
        .site = site,
        .stream = self.call_id ? self.stream : SPOOL_NO_STREAM,
        .in_graph = self.graph_launch != 0,
        .paused = paused,
    };
}

/* Room for a span and `bytes` after it. NULL, with the loss counted, if it cannot be recorded. */
static inline struct spool_span *span_begin(enum spool_event event, enum spool_record_type type,
                                            size_t bytes)
{
    bool paused = pause_holds(thread_id());
    struct spool_span *record =
        paused ? NULL : writer_begin(&self.writer, type, sizeof *record + bytes);
    if (UNLIKELY(!record))
        spool_count_lost(event, paused ? SPOOL_LOST_PAUSED : SPOOL_LOST_SPOOL_FULL, 1);
    return record;
}

/* Starts the span's clock and publishes it. */
static inline struct span span_open(struct spool_span *record)
{
    atomic_store_explicit(&record->end_ns, 0, memory_order_relaxed);
    record->start_ns = thread_now();
    return (struct span){.id = writer_commit(&self.writer), .record = record};
}

/* Whether the span's record is still in this thread's open block, and so may be changed. */
static inline bool span_is_at_hand(struct span span)
{
    const struct spool_block *block = self.writer.block;
    return block && span.id - block->first_id < SPOOL_IDS_PER_BLOCK;
}

/* Copies a whole record, and of its head the site, or counts it as lost. */
void thread_record(enum spool_event event, enum spool_record_type type, const void *record,
                   size_t bytes);

/* Ends a span whose own record can no longer be written to. */
void span_close_apart(uint64_t id, int64_t end_ns);

/* Any thread may close a span. */
static inline void span_close(struct span span)
{
    if (span_is_at_hand(span))
        atomic_store_explicit(&span.record->end_ns, thread_now(), memory_order_release);
    else if (span.id)
        span_close_apart(span.id, thread_now());
}

#endif
