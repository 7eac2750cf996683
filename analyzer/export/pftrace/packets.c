/* Perfetto's TracePackets, built field by field and written in compressed batches. */
#include "export/pftrace/packets.h"

#include "io/deflate.h"

/* Perfetto refuses a compressed packet of 512 KB. */
enum { BATCH_SIZE = 384 << 10, MOST_PACKED = 500 << 10 };

/* Leaves `packed` empty if the batch must be written as it is. */
static void pack(void *context, size_t slot, size_t thread)
{
    struct pf_file *file = context;
    struct pf_packing *packing = &file->packings[slot];
    struct rtl_pb *packed = &packing->packed;
    const struct rtl_span batch = {(char *)packing->batch.items, packing->batch.count};
    size_t packet = rtl_pb_begin(packed, TRACE_PACKET),
           content = rtl_pb_begin(packed, PACKET_DEFLATED);
    const size_t room = rtl_deflate_bound(batch.size),
                 size = rtl_pb_room(packed, room)
                            ? rtl_deflate(batch, RTL_DEFLATE_ZLIB, packed->items + content, room,
                                          &file->memories[thread])
                            : 0;
    packed->count += size;
    rtl_pb_end(packed, content);
    rtl_pb_end(packed, packet);
    packed->out_of_memory |= !size;
    if (size > MOST_PACKED || packed->out_of_memory)
        packed->count = 0;
}

void pf_put_mark(const struct pf_file *file, struct rtl_pb *to, const char *name, const char *text)
{
    const size_t packet = rtl_pb_begin(to, TRACE_PACKET);
    rtl_pb_number(to, PACKET_SEQUENCE, PF_SEQUENCE);
    const size_t bundle = rtl_pb_begin(to, PACKET_CHROME_EVENTS),
                 metadata = rtl_pb_begin(to, CHROME_METADATA);
    rtl_pb_text(to, METADATA_NAME, name);
    rtl_pb_text(to, METADATA_TEXT, text);
    rtl_pb_end(to, metadata);
    rtl_pb_end(to, bundle);
    rtl_pb_number(to, PACKET_TIME, (uint64_t)file->time_ns);
    /* A packet of this kind has another clock by default. */
    rtl_pb_number(to, PACKET_CLOCK, BUILTIN_CLOCK_BOOTTIME);
    rtl_pb_end(to, packet);
}

static void write_oldest(struct pf_file *file)
{
    if (file->head.count) {
        pf_put_mark(file, &file->head, PACKET_BEGIN_MARK, "");
        rtl_output_bytes(&file->out, file->head.items, file->head.count);
        file->head.count = 0;
    }
    struct pf_packing *packing = &file->packings[rtl_tasks_take(&file->packers)];
    const struct rtl_pb *chosen = packing->packed.count ? &packing->packed : &packing->batch;
    file->lacked_memory |= packing->packed.out_of_memory;
    rtl_output_bytes(&file->out, chosen->items, chosen->count);
    packing->packed.count = packing->batch.count = 0;
}

static void hand_over_batch(struct pf_file *file)
{
    if (!file->batch.count || file->batch.out_of_memory)
        return;
    if (!file->packers.work)
        rtl_tasks_open(&file->packers, pack, file);
    struct pf_packing *packing = &file->packings[rtl_tasks_next_slot(&file->packers)];
    const struct rtl_pb full = file->batch;
    file->batch = packing->batch;
    packing->batch = full;
    rtl_tasks_add(&file->packers);
    if (rtl_tasks_are_full(&file->packers))
        write_oldest(file);
}

size_t pf_packet_begin(struct pf_file *file)
{
    return rtl_pb_begin(&file->batch, TRACE_PACKET);
}

void pf_packet_end(struct pf_file *file, size_t begun)
{
    rtl_pb_end(&file->batch, begun);
    if (file->batch.count >= BATCH_SIZE)
        hand_over_batch(file);
}

bool pf_file_check(struct pf_file *file, struct rtl_error *err)
{
    if (file->lacked_memory || file->batch.out_of_memory || file->head.out_of_memory)
        return rtl_fail_memory(err);
    return rtl_output_check(&file->out, err);
}

bool pf_file_commit(struct pf_file *file, struct rtl_error *err)
{
    hand_over_batch(file);
    while (rtl_tasks_pending(&file->packers))
        write_oldest(file);
    return pf_file_check(file, err) && rtl_output_commit(&file->out, err);
}

void pf_file_release(struct pf_file *file)
{
    rtl_tasks_close(&file->packers);
    rtl_output_discard(&file->out);
    free(file->batch.items);
    free(file->head.items);
    for (size_t i = 0; i < RTL_MOST_TASKS; i++) {
        free(file->packings[i].batch.items);
        free(file->packings[i].packed.items);
    }
    for (size_t i = 0; i < RTL_MOST_TASK_THREADS; i++)
        free(file->memories[i]);
}
