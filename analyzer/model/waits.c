/* Finds the waits that an op has a part in, as the ops go by. */
#include "model/waits.h"

#include "model/scan.h"

bool rtl_wait_index_build(struct rtl_wait_index *index, struct rtl_trace *trace,
                          struct rtl_error *err)
{
    *index = (struct rtl_wait_index){0};
    if (!rtl_trace_load_waits(trace, err))
        return false;
    const size_t ends = 2 * trace->waits.count;
    if (ends && !(index->next_ends = calloc(ends, sizeof *index->next_ends)))
        return rtl_fail_memory(err);
    for (size_t end = ends; end > 0; end--) {
        const struct rtl_wait *wait = &trace->waits.items[rtl_wait_of_end(end)];
        uint64_t *first =
            rtl_map_at(&index->first_ends, rtl_op_key_hash(end % 2 ? wait->awaited : wait->waiter));
        if (!first)
            return rtl_fail_memory(err);
        index->next_ends[end - 1] = *first;
        *first = end;
    }
    return true;
}

void rtl_wait_index_free(struct rtl_wait_index *index)
{
    rtl_map_free(&index->first_ends);
    free(index->next_ends);
}

size_t rtl_wait_first_end(const struct rtl_wait_index *index, const struct rtl_op *op)
{
    return index->next_ends ? rtl_map_get(&index->first_ends, rtl_op_key_hash(rtl_op_key_of(op)))
                            : 0;
}
