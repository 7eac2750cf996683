/*
 * HIP's streams and events, and the waits between them. Each stream has a small number,
 * since HIP reuses their handles; 0 is the default.
 */
#ifndef RTL_TRACER_STREAMS_H
#define RTL_TRACER_STREAMS_H

#include "core/handle_map.h"
#include "core/waits.h"
#include "spool/records.h"

enum { STREAM_HANDLE_NULL = 0, STREAM_HANDLE_LEGACY = 1, STREAM_HANDLE_PER_THREAD = 2 };

/* While a graph is captured, calls only describe it. Other streams join by waiting for an event. */
struct capture {
    const struct stream *_Atomic origin;
    _Atomic uint32_t serial;
};

struct stream {
    struct handle_node node;
    _Atomic uint32_t number;
    _Atomic uint32_t own_capture; /* the serial of the one that it began and has not ended, or 0 */
    struct capture capture;
    struct strand strand; /* whose work is the calls that submitted some */
};

/* NULL if out of memory. */
struct stream *stream_of(uint64_t handle);
struct stream *stream_created(uint64_t handle);

static inline uint32_t stream_number(const struct stream *stream)
{
    return stream ? atomic_load_explicit(&stream->number, memory_order_relaxed) : SPOOL_NO_STREAM;
}

/* The stream that began the capture which this one is in, or NULL. */
const struct stream *stream_capturer(const struct stream *stream);
/* Whether any stream may be capturing. */
bool streams_are_capturing(void);

/* Each notes that call of HIP, so that waits between streams can be worked out. */
void stream_begin_capture(struct stream *stream);
void stream_end_capture(struct stream *stream);
void stream_record_event(struct stream *stream, uint64_t event);
void stream_await_event(struct stream *stream, uint64_t event, uint64_t call_id);
void stream_forget_event(uint64_t event);

#endif
