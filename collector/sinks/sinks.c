/* Every sink. */
#include "collector/sinks/sink.h"

#include "base/list.h"

#include <stdlib.h>
#include <string.h>

RTL_LIST(struct sink, sinks, sink_monitor, sink_hosts, sink_watchdog, sink_triggers,
         sink_forgetting);

static size_t room_for(const struct sink *sink)
{
    return (sink->state_size / sizeof(max_align_t) + 1) * sizeof(max_align_t);
}

static size_t room_for_all(void)
{
    size_t size = sizeof(max_align_t);
    for (const struct sink *const *sink = sinks; *sink; sink++)
        size += room_for(*sink);
    return size;
}

#define CALL_EACH(states, function, ...)                             \
    for (size_t i = 0, at = 0; sinks[i]; at += room_for(sinks[i++])) \
        if (sinks[i]->function)                                      \
    sinks[i]->function((char *)(states) + at __VA_OPT__(, ) __VA_ARGS__)

void *sinks_create(void)
{
    return calloc(1, room_for_all());
}

void sinks_start(void *states, const struct job_options *options)
{
    CALL_EACH(states, start, options);
}

void sinks_read_blocks(void *states, struct collector *collector)
{
    CALL_EACH(states, read_blocks, collector);
}

void sinks_work(void *states, struct collector *collector)
{
    CALL_EACH(states, work, collector);
}

void sinks_conclude(void *states, struct collector *collector)
{
    CALL_EACH(states, conclude, collector);
}

void sinks_finish(void *states, struct collector *collector)
{
    CALL_EACH(states, finish, collector);
}

void sinks_release(void *states)
{
    CALL_EACH(states, release);
    memset(states, 0, room_for_all());
}
