/* The program's marks and ranges. */
#include "api/markers.h"

#include "core/definitions.h"
#include "core/settings.h"
#include "core/thread.h"

enum { FIRST_DEPTH = 16, BUCKETS = 1024 };

static struct span record(enum spool_record_type type, const char *text)
{
    thread_id(); /* which loads the settings */
    if (settings.domains & SPOOL_NO_MARKERS)
        return (struct span){0};
    text = text ? text : "";
    size_t length = writer_text_length(text);
    uint64_t earlier_part = 0;
    if (UNLIKELY(text[length]) && !pause_holds(thread_id())) {
        earlier_part = define_earlier_parts(&text);
        length = writer_text_length(text);
    }
    struct spool_span *span = span_begin(SPOOL_MARKER, type, sizeof earlier_part + length + 1);
    if (!span)
        return (struct span){0};
    span->words[0] = earlier_part;
    *(char *)mempcpy(&span->words[1], text, length) = '\0';
    return span_open(span);
}

void marker_mark(const char *text)
{
    record(SPOOL_RECORD_MARK, text);
}

static COLD bool deepen(void)
{
    const uint32_t capacity = self.capacity ? 2 * self.capacity : FIRST_DEPTH;
    int error = errno;
    struct span *ranges = realloc(self.ranges, capacity * sizeof *ranges);
    errno = error;
    if (ranges) {
        self.ranges = ranges;
        self.capacity = capacity;
    }
    return ranges;
}

int marker_push(const char *text)
{
    if (self.depth < self.capacity || (self.depth == self.capacity && deepen())) {
        const struct span span = self.ranges[self.depth] = record(SPOOL_RECORD_RANGE, text);
        self.range_id = span.id ? span.id : self.range_id;
    } else {
        spool_count_lost(SPOOL_MARKER, SPOOL_LOST_POOL, 1);
    }
    return (int)self.depth++;
}

int marker_pop(void)
{
    if (!self.depth)
        return -1;
    if (--self.depth < self.capacity && self.ranges[self.depth].id) {
        span_close(self.ranges[self.depth]);
        self.range_id = 0;
        for (uint32_t depth = self.depth; depth-- && !self.range_id;)
            self.range_id = self.ranges[depth].id;
    }
    return (int)self.depth;
}

struct started {
    struct started *next;
    uint64_t id;
    struct span span;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* nothing is called under it */
static struct started *started[BUCKETS];

/* The ranges are the parent's to end. */
static void in_forked_child(void)
{
    pthread_mutex_init(&lock, NULL);
    memset(started, 0, sizeof started);
}

static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, in_forked_child);
}

void marker_start(uint64_t id, const char *text)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    int error = errno;
    pthread_once(&once, watch_forks);
    struct started *range = malloc(sizeof *range);
    errno = error;
    if (!range) {
        spool_count_lost(SPOOL_MARKER, SPOOL_LOST_POOL, 1);
        return;
    }
    *range = (struct started){.id = id, .span = record(SPOOL_RECORD_PROCESS_RANGE, text)};
    pthread_mutex_lock(&lock);
    range->next = started[id % BUCKETS];
    started[id % BUCKETS] = range;
    pthread_mutex_unlock(&lock);
}

void marker_stop(uint64_t id)
{
    pthread_mutex_lock(&lock);
    struct started **link = &started[id % BUCKETS], *range;
    while ((range = *link) && range->id != id)
        link = &range->next;
    if (range)
        *link = range->next;
    pthread_mutex_unlock(&lock);
    if (range)
        span_close(range->span);
    free(range);
}
