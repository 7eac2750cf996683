/* The rare records that name things. */
#include "core/definitions.h"

#include "core/job.h"
#include "core/log.h"
#include "core/writer.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* only the spool's is taken under it */
static struct writer writer = {.kind = SPOOL_BLOCK_DEFINITIONS};

uint64_t define(enum spool_record_type type, const void *record, size_t bytes, const char *text)
{
    const size_t head = sizeof(struct spool_record), length = text ? writer_text_length(text) : 0;
    uint64_t id = 0;
    pthread_mutex_lock(&lock);
    char *stored = writer_begin(&writer, type, bytes + length + 1);
    if (stored) {
        memcpy(stored + head, (const char *)record + head, bytes - head);
        if (text)
            memcpy(stored + bytes, text, length);
        stored[bytes + length] = '\0';
        id = writer_commit(&writer);
    }
    pthread_mutex_unlock(&lock);
    return id;
}

void define_text(enum spool_record_type type, int32_t tid, const char *text)
{
    define(type, &(struct spool_text){.tid = tid}, offsetof(struct spool_text, text), text);
}

uint64_t define_earlier_parts(const char **text)
{
    enum { MOST_PARTS = 16 };
    struct spool_text_part part = {0};
    size_t length;
    for (int count = 0; count < MOST_PARTS && (*text)[length = writer_text_length(*text)];
         count++) {
        const uint64_t id = define(SPOOL_RECORD_TEXT_PART, &part, sizeof part, *text);
        if (!id)
            break;
        part.earlier_part = id;
        *text += length;
    }
    return part.earlier_part;
}

int32_t define_queue(int32_t gpu, uint32_t for_copies)
{
    struct spool_queue record = {.gpu = gpu, .for_copies = for_copies};
    record.queue = (int32_t)atomic_fetch_add(&job->next_queue[gpu % SPOOL_MAX_GPUS], 1);
    define(SPOOL_RECORD_QUEUE, &record, sizeof record, NULL);
    return record.queue;
}

void note(const char *format, ...)
{
    char text[LOG_LINE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    log_line("%s", text);
    define_text(SPOOL_RECORD_NOTE, 0, text);
}

void definitions_forget(void)
{
    pthread_mutex_init(&lock, NULL);
    writer.block = NULL;
}
