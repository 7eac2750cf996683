/* A row of a timeline: events that follow each other, packed in chunks that each have a summary. */
#ifndef RTL_ANALYSIS_OVERVIEW_ROWS_H
#define RTL_ANALYSIS_OVERVIEW_ROWS_H

#include "base/arena.h"
#include "base/array.h"

#include <stdint.h>

enum { RTL_CHUNK_EVENTS = 128, RTL_ROW_BLOCK_SIZE = 4 << 20 };

struct rtl_stroke {
    int64_t start_ns, end_ns;
    uint32_t label;
};

/* One event, or several that are too close to tell apart. */
struct rtl_bar {
    int64_t start_ns, end_ns, busy_ns;
    int64_t longest_ns;
    uint32_t label; /* of the longest */
    uint32_t events;
};

struct rtl_packed_chunk {
    struct rtl_bar all;
    const uint8_t *bytes;
};

struct rtl_packed_row {
    RTL_ARRAY(struct rtl_packed_chunk) chunks;
    RTL_ARRAY(struct rtl_stroke) unpacked;
    struct rtl_stroke last;
};

/* Where chunks are kept. A zeroed one uses the heap. */
struct rtl_row_store {
    /* Gives RTL_ROW_BLOCK_SIZE bytes that outlast the rows, or NULL for the heap's. */
    uint8_t *(*take_block)(void *context);
    void *context;
    uint8_t *next, *end;
    struct rtl_arena heap;
};

/* Both return false when out of memory. */
bool rtl_row_add(struct rtl_packed_row *row, struct rtl_row_store *store, struct rtl_stroke stroke);
bool rtl_row_pack(struct rtl_packed_row *row, struct rtl_row_store *store);
void rtl_row_free(struct rtl_packed_row *row);

/* Gives `chunk->all.events` of them. */
void rtl_chunk_unpack(const struct rtl_packed_chunk *chunk,
                      struct rtl_stroke strokes[RTL_CHUNK_EVENTS]);

static inline struct rtl_bar rtl_bar_of(struct rtl_stroke stroke)
{
    const int64_t ns = stroke.end_ns - stroke.start_ns;
    return (struct rtl_bar){stroke.start_ns, stroke.end_ns, ns, ns, stroke.label, 1};
}

void rtl_bar_join(struct rtl_bar *bar, const struct rtl_bar *other);

#endif
