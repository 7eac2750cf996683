/* A row of a timeline: events that follow each other, packed in chunks that each have a summary. */
#include "analysis/overview/rows.h"

#include "model/event.h"
#include "syntax/proto.h"

enum { LARGEST_CHUNK = RTL_CHUNK_EVENTS * (10 + 10 + 5) };

void rtl_bar_join(struct rtl_bar *bar, const struct rtl_bar *other)
{
    bar->start_ns = RTL_MIN(bar->start_ns, other->start_ns);
    bar->end_ns = RTL_MAX(bar->end_ns, other->end_ns);
    bar->busy_ns = rtl_add_capped(bar->busy_ns, other->busy_ns);
    bar->label = other->longest_ns > bar->longest_ns ? other->label : bar->label;
    bar->longest_ns = RTL_MAX(bar->longest_ns, other->longest_ns);
    bar->events += other->events;
}

static bool make_room(struct rtl_row_store *store)
{
    if (store->next && store->end - store->next >= LARGEST_CHUNK)
        return true;
    store->next = store->take_block ? store->take_block(store->context) : NULL;
    store->next = store->next ? store->next : rtl_arena_alloc(&store->heap, RTL_ROW_BLOCK_SIZE);
    store->end = store->next ? store->next + RTL_ROW_BLOCK_SIZE : NULL;
    return store->next != NULL;
}

/* Each start counts from the one before. In a track's last row that may wrap, and wraps back. */
bool rtl_row_pack(struct rtl_packed_row *row, struct rtl_row_store *store)
{
    const struct rtl_stroke *strokes = row->unpacked.items;
    if (!row->unpacked.count)
        return true;
    if (!make_room(store))
        return false;
    struct rtl_packed_chunk chunk = {rtl_bar_of(*strokes), store->next};
    for (size_t i = 1; i < row->unpacked.count; i++) {
        const struct rtl_bar next = rtl_bar_of(strokes[i]);
        rtl_bar_join(&chunk.all, &next);
    }
    uint8_t *to = store->next;
    for (size_t i = 0; i < row->unpacked.count; i++) {
        const int64_t before_ns = i ? strokes[i - 1].start_ns : chunk.all.start_ns;
        to = rtl_put_varint(to, (uint64_t)(strokes[i].start_ns - before_ns));
        to = rtl_put_varint(to, (uint64_t)(strokes[i].end_ns - strokes[i].start_ns));
        to = rtl_put_varint(to, strokes[i].label);
    }
    store->next = to;
    row->unpacked.count = 0;
    return RTL_PUSH(&row->chunks, chunk);
}

bool rtl_row_add(struct rtl_packed_row *row, struct rtl_row_store *store, struct rtl_stroke stroke)
{
    row->last = stroke;
    return RTL_PUSH(&row->unpacked, stroke) &&
           (row->unpacked.count < RTL_CHUNK_EVENTS || rtl_row_pack(row, store));
}

void rtl_row_free(struct rtl_packed_row *row)
{
    free(row->chunks.items);
    free(row->unpacked.items);
}

void rtl_chunk_unpack(const struct rtl_packed_chunk *chunk,
                      struct rtl_stroke strokes[RTL_CHUNK_EVENTS])
{
    struct rtl_proto from = {.pos = (const char *)chunk->bytes,
                             .end = (const char *)chunk->bytes + LARGEST_CHUNK};
    int64_t start_ns = chunk->all.start_ns;
    for (size_t i = 0; i < chunk->all.events; i++) {
        uint64_t later_ns, ns, label;
        rtl_proto_varint(&from, &later_ns);
        rtl_proto_varint(&from, &ns);
        rtl_proto_varint(&from, &label);
        start_ns += (int64_t)later_ns;
        strokes[i] = (struct rtl_stroke){start_ns, start_ns + (int64_t)ns, (uint32_t)label};
    }
}
