/* HIP's streams and events, and the waits between them. */
#include "api/streams.h"

#include "core/thread.h"

struct event {
    struct handle_node node;
    struct capture capture;
    struct milestone milestone;
};

static struct handle_map streams, events;

static uint32_t next_number(void)
{
    static _Atomic uint32_t count;
    return atomic_fetch_add(&count, 1) % (SPOOL_NO_STREAM - 1) + 1;
}

static COLD struct stream *begin(uint64_t key, uint32_t number)
{
    static _Atomic uint32_t strands;
    struct stream *stream = handle_map_get(&streams, key, sizeof *stream);
    if (!stream)
        return NULL;
    stream->number = number;
    stream->own_capture = stream->capture.serial = 0;
    strand_reset(&stream->strand, ++strands);
    return stream;
}

struct stream *stream_created(uint64_t handle)
{
    return begin(handle, next_number());
}

static struct stream *find(uint64_t key)
{
    struct stream *stream = handle_map_find(&streams, key);
    return stream && stream->strand.number ? stream : NULL;
}

/* Each device has its own of these streams. Their keys are odd, as no handle is. */
static struct stream *built_in(uint32_t number)
{
    const uint64_t key = (uint64_t)number << 16 | (uint64_t)self.device << 8 | 1;
    struct stream *stream = find(key);
    return stream ? stream : begin(key, number);
}

struct stream *stream_of(uint64_t handle)
{
    if (handle <= STREAM_HANDLE_LEGACY)
        return built_in(0);
    if (handle == STREAM_HANDLE_PER_THREAD)
        return built_in(self.own_stream ? self.own_stream : (self.own_stream = next_number()));
    struct stream *stream = find(handle);
    return stream ? stream : stream_created(handle);
}

static bool is_in_progress(const struct capture *capture)
{
    const uint32_t serial = capture->serial;
    return serial && capture->origin->own_capture == serial;
}

static void join(struct capture *to, const struct capture *capture)
{
    to->origin = capture->origin;
    to->serial = capture->serial;
}

const struct stream *stream_capturer(const struct stream *stream)
{
    return is_in_progress(&stream->capture) ? stream->capture.origin : NULL;
}

static _Atomic uint32_t captures, ended_captures;

bool streams_are_capturing(void)
{
    return captures != ended_captures;
}

void stream_end_capture(struct stream *stream)
{
    ended_captures += atomic_exchange(&stream->own_capture, 0) != 0;
}

void stream_begin_capture(struct stream *stream)
{
    stream->capture.origin = stream;
    stream->capture.serial = stream->own_capture = ++captures;
}

void stream_record_event(struct stream *stream, uint64_t handle)
{
    struct event *event = handle_map_get(&events, handle, sizeof *event);
    if (!event) {
        spool_count_lost(SPOOL_WAIT, SPOOL_LOST_POOL, 1);
    } else if (is_in_progress(&stream->capture)) {
        join(&event->capture, &stream->capture);
    } else {
        event->capture.serial = 0;
        strand_mark(&stream->strand, &event->milestone, true);
    }
}

void stream_await_event(struct stream *stream, uint64_t handle, uint64_t call_id)
{
    struct event *event = handle_map_find(&events, handle);
    if (event && is_in_progress(&event->capture))
        join(&stream->capture, &event->capture);
    else if (event && call_id && !event->capture.serial && !is_in_progress(&stream->capture))
        strand_await(&stream->strand, &event->milestone, call_id);
}

void stream_forget_event(uint64_t handle)
{
    struct event *event = handle_map_find(&events, handle);
    if (!event)
        return;
    event->capture.serial = 0;
    milestone_set(&event->milestone, (struct awaited){0});
}
