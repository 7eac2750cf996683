/* Whose blocks are alive at a moment. */
#include "analysis/memory/holders.h"

#include "base/span.h"

rtl_str rtl_holder_of(struct rtl_trace *trace, const struct rtl_entry *entry, enum rtl_holding by)
{
    rtl_str name = entry->range;
    if (by == RTL_BY_STACK)
        return entry->frame ? rtl_stack_text(trace, entry->frame) : 0;
    if (by == RTL_BY_LINE)
        return rtl_line_name(
            trace, trace->frames.items[rtl_charged_frame(trace, entry->frame, false)].location);
    for (uint32_t frame = entry->frame; frame; frame = trace->frames.items[frame].caller) {
        const rtl_str its = rtl_frame_location(trace, frame)->operator_name;
        if (its && !rtl_span_starts(rtl_span_of(rtl_trace_text(trace, its)), "autograd::engine::"))
            name = its;
    }
    return name;
}

static int largest_first(const void *left, const void *right)
{
    const struct rtl_holder *a = left, *b = right;
    return a->bytes != b->bytes ? RTL_ORDER(b->bytes, a->bytes) : RTL_ORDER(a->name, b->name);
}

bool rtl_find_holders(struct rtl_trace *trace, const struct rtl_pool *pool, size_t first,
                      size_t end, size_t last, enum rtl_holding by, struct rtl_holders *holders)
{
    struct rtl_map of_origins = {0}, of_names = {0}; /* each to 1 + its holder's place */
    bool ok = true;
    for (size_t i = first; ok && i < end; i++) {
        const struct rtl_entry *entry = &pool->entries.items[i];
        if (entry->freed <= last)
            continue;
        uint64_t *place = rtl_map_at(&of_origins, rtl_map_pair(entry->frame, entry->range));
        if (place && !*place) {
            const rtl_str name = rtl_holder_of(trace, entry, by);
            uint64_t *named = rtl_map_at(&of_names, name);
            if (named && !*named && RTL_PUSH(holders, (struct rtl_holder){.name = name}))
                *named = holders->count;
            *place = named ? *named : 0;
        }
        if ((ok = place && *place)) {
            struct rtl_holder *holder = &holders->items[*place - 1];
            holder->bytes = rtl_add_capped(holder->bytes, entry->bytes);
            holder->blocks++;
        }
    }
    rtl_map_free(&of_origins);
    rtl_map_free(&of_names);
    RTL_SORT(holders, largest_first);
    return ok;
}
