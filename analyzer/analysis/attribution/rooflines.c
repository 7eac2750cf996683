/* Each op's share of the roofline of the operator that it is a part of. */
#include "analysis/attribution/rooflines.h"

#include "analysis/attribution/attribution.h"

double rtl_least_ns(const struct rtl_peaks *peaks, const struct rtl_work *work)
{
    struct rtl_roofline roofline;
    if (rtl_roofline_of(peaks, work, &roofline))
        return 1e3 * roofline.time_us;
    return work->known && work->bytes > 0 && peaks->memory_gbps > 0
               ? work->bytes / peaks->memory_gbps
               : 0;
}

bool rtl_find_rooflines(struct rtl_attributor *attributor, struct rtl_op_roofline **rooflines,
                        struct rtl_error *err)
{
    const struct rtl_tree *tree = attributor->tree;
    struct rtl_attributions calls = {0};
    const bool ok = ((*rooflines = calloc(tree->trace->ops.count + 1, sizeof **rooflines)) ||
                     rtl_fail_memory(err)) &&
                    rtl_attribute_to_outermost(attributor, &calls, err);
    for (size_t i = 0; ok && i < calls.list.count; i++) {
        const struct rtl_attribution *call = &calls.list.items[i];
        for (uint32_t at = 0; !call->is_synthetic && at < call->work_count; at++) {
            const struct rtl_op *op = rtl_tree_op(tree, call->work[at]);
            if (!op)
                continue;
            const double least_ns =
                call->estimate && call->busy_ns > 0
                    ? rtl_least_ns(&attributor->peaks[rtl_op_gpu(tree->trace, op)],
                                   &call->estimate->work)
                    : 0;
            (*rooflines)[op - tree->trace->ops.items] = (struct rtl_op_roofline){
                least_ns > 0 ? call->estimate : NULL, least_ns, call->busy_ns, call->name};
        }
    }
    free(calls.list.items);
    return ok;
}
