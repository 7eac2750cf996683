/* The runtime's reports of the scratch memory that it gives to a queue, or takes back. */
#include "hsa/scratch.h"

#include "core/definitions.h"
#include "core/thread.h"
#include "hsa/harvest.h"
#include "hsa/queues.h"
#include "hsa/table.h"

/* The slots are the start and the end of an allocation, a free and a reclaim. */
enum { SLOTS = 6, ALLOCATION_END = 1 };

struct scratch_event {
    uint32_t kind; /* its slot plus 1 */
    const hsa_queue_t *queue;
    uint32_t flags;
    uint64_t dispatch, bytes; /* an allocation's */
};

typedef hsa_status_t scratch_callback(const struct scratch_event *event);

static scratch_callback *earlier[SLOTS];

/* The runtime names the hardware's queue, which has the id of the proxy that stands for it. */
static void find_queue(const hsa_queue_t *hardware, struct spool_memory *record)
{
    harvest_lock();
    for (const struct queue *queue = queues; hardware && queue; queue = queue->next)
        if (queue->proxy->id == hardware->id) {
            record->gpu = queue->flights.gpu->index;
            record->queue = queue->flights.queue_id;
        }
    harvest_unlock();
}

static hsa_status_t on_event(const struct scratch_event *event)
{
    const uint32_t slot = event->kind - 1;
    if (slot >= SLOTS)
        return HSA_STATUS_SUCCESS;
    if (slot % 2 == 0) {
        self.scratch_start_ns = thread_now();
    } else if (self.scratch_start_ns) {
        struct spool_memory record = {.operation = SPOOL_SCRATCH_ALLOCATE + slot / 2,
                                      .start_ns = self.scratch_start_ns,
                                      .end_ns = thread_now(),
                                      .bytes = slot == ALLOCATION_END ? event->bytes : 0,
                                      .flags = event->flags,
                                      .gpu = SPOOL_HOST};
        find_queue(event->queue, &record);
        thread_record(SPOOL_CALL, SPOOL_RECORD_MEMORY, &record, sizeof record);
    }
    return earlier[slot] ? earlier[slot](event) : HSA_STATUS_SUCCESS;
}

void scratch_install(void)
{
    if (!table_slot(TABLE_TOOLS, SLOTS - 1)) {
        note("scratch memory is not traced: this HSA runtime does not report it, as ROCm 6.1 and "
             "later do");
        return;
    }
    for (unsigned i = 0; i < SLOTS; i++) {
        void **slot = table_slot(TABLE_TOOLS, i);
        if (*slot != (void *)on_event)
            earlier[i] = (scratch_callback *)*slot;
        *slot = (void *)on_event;
    }
}
