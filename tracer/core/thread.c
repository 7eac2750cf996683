/* What the calling thread is doing, and the spans (ranges and calls) that it records. */
#include "core/thread.h"

#include "core/definitions.h"
#include "core/process.h"

#include <sys/prctl.h>

_Thread_local struct thread self __attribute__((tls_model("initial-exec")));

static pthread_key_t exit_key;
static bool has_exit_key;

static void at_thread_exit(void *unused)
{
    (void)unused;
    writer_close(&self.writer);
    free(self.ranges);
    self = (struct thread){0};
}

static void create_exit_key(void)
{
    has_exit_key = pthread_key_create(&exit_key, at_thread_exit) == 0;
}

COLD void thread_introduce(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    struct detour detour = detour_begin();
    self.writer.tid = (int32_t)syscall(SYS_gettid);
    self.writer.kind = SPOOL_BLOCK_EVENTS;
    pthread_once(&once, create_exit_key);
    if (has_exit_key)
        pthread_setspecific(exit_key, &self);
    char name[17] = "";
    if (process_start() && prctl(PR_GET_NAME, name) == 0)
        define_text(SPOOL_RECORD_THREAD_NAME, self.writer.tid, name);
    detour_end(detour);
}

/* The ranges stay pushed, so that pops still pair up, but their records are the parent's. */
void thread_forget(void)
{
    self.writer = (struct writer){0};
    self.range_id = self.call_id = self.graph_launch = self.site = self.shape = 0;
    if (self.ranges)
        memset(self.ranges, 0, self.capacity * sizeof *self.ranges);
}

void span_close_apart(uint64_t id, int64_t end_ns)
{
    thread_id();
    struct spool_end end = {.span_id = id, .end_ns = end_ns};
    struct spool_end *record = writer_begin(&self.writer, SPOOL_RECORD_END, sizeof end);
    if (!record) {
        define(SPOOL_RECORD_END, &end, sizeof end, NULL); /* that block fills far more slowly */
        return;
    }
    end.head = record->head;
    *record = end;
    writer_commit(&self.writer);
}

void thread_record(enum spool_event event, enum spool_record_type type, const void *record,
                   size_t bytes)
{
    const size_t head = sizeof(struct spool_record);
    struct spool_span *stored = span_begin(event, type, bytes - sizeof(struct spool_span));
    if (!stored)
        return;
    stored->head.site = ((const struct spool_record *)record)->site;
    memcpy((char *)stored + head, (const char *)record + head, bytes - head);
    writer_commit(&self.writer);
}
