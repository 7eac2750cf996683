/* What the readers of PC samples share. */
#include "read/common/pc_samples.h"

rtl_str rtl_pc_word(struct rtl_trace *trace, struct rtl_span name)
{
    static const char *const prefixes[] = {RTL_PC_TYPE_PREFIX, RTL_PC_REASON_PREFIX};
    name = rtl_span_trim(name);
    for (size_t i = 0; i < RTL_COUNT(prefixes); i++)
        if (rtl_span_starts(name, prefixes[i]))
            name = rtl_span_after(name, prefixes[i]);
    return rtl_trace_intern(trace, name.data, name.size);
}

uint64_t rtl_pc_exec_mask(struct rtl_span text)
{
    uint64_t mask = 0;
    text = rtl_span_trim(text);
    for (size_t i = 0; i < text.size; i++)
        if (text.data[i] < '0' || text.data[i] > '9' || __builtin_mul_overflow(mask, 10, &mask) ||
            __builtin_add_overflow(mask, text.data[i] - '0', &mask))
            return 0;
    return mask;
}

static int64_t distance(const struct rtl_op *op, const struct rtl_pc_sample *sample)
{
    return RTL_MAX(RTL_MAX(op->start_ns - sample->time_ns, sample->time_ns - op->end_ns), 0);
}

/* Each process counts its dispatches from 1, so in a file of several the nearest in time is taken.
 */
void rtl_tie_pc_samples(struct rtl_trace *trace, size_t first_sample, size_t first_op)
{
    enum { MOST_NAMESAKES = 1024 };
    if (first_sample == trace->pc_samples.count)
        return;
    const struct rtl_op *ops = trace->ops.items;
    struct rtl_map lasts = {0}; /* this and `earlier` give 1 + an op's index */
    size_t *earlier = calloc(trace->ops.count + 1, sizeof *earlier);
    bool ok = earlier;
    for (size_t i = first_op; ok && i < trace->ops.count; i++)
        if (ops[i].kind == RTL_OP_KERNEL && ops[i].dispatch_id) {
            earlier[i + 1] = rtl_map_get(&lasts, ops[i].dispatch_id);
            ok = rtl_map_put(&lasts, ops[i].dispatch_id, i + 1);
        }
    for (size_t i = first_sample; ok && !trace->out_of_memory && i < trace->pc_samples.count; i++) {
        struct rtl_pc_sample *sample = &trace->pc_samples.items[i];
        const struct rtl_op *op = NULL;
        for (size_t at = rtl_map_get(&lasts, sample->op.dispatch_id), tried = 0;
             at && tried < MOST_NAMESAKES; at = earlier[at], tried++)
            if (!op || distance(&ops[at - 1], sample) < distance(op, sample))
                op = &ops[at - 1];
        if (!op)
            continue;
        struct rtl_hot_spot spot = trace->hot_spots.items[sample->spot];
        spot.kernel = op->name;
        sample->spot = rtl_trace_hot_spot(trace, &spot);
        sample->op = rtl_op_key_of(op);
        sample->gpu = (uint16_t)rtl_op_gpu(trace, op);
    }
    trace->out_of_memory |= !ok;
    rtl_map_free(&lasts);
    free(earlier);
}
