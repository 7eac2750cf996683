/* Each op's share of the roofline of the operator that it is a part of. */
#include "analysis/attribution/rooflines.h"

#include "analysis/attribution/attribution.h"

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
        const bool is_known =
            call->estimate && call->estimate->roofline.time_us > 0 && call->busy_ns > 0;
        for (uint32_t at = 0; !call->is_synthetic && at < call->work_count; at++) {
            const struct rtl_op *op = rtl_tree_op(tree, call->work[at]);
            if (op)
                (*rooflines)[op - tree->trace->ops.items] = (struct rtl_op_roofline){
                    is_known ? call->estimate : NULL, call->busy_ns, call->name};
        }
    }
    free(calls.list.items);
    return ok;
}
