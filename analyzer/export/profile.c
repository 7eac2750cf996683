/* GPU time by call stack, for the formats of profilers that sample. */
#include "export/profile.h"

#include "model/scan.h"
#include "model/stacks.h"

struct summing {
    struct rtl_trace *trace;
    struct rtl_profile *profile;
    struct rtl_map numbers; /* by frame and name: index + 1 */
    bool has_stacks;
};

static bool add_op(void *context, const struct rtl_op *op, struct rtl_error *err)
{
    struct summing *summing = context;
    struct rtl_trace *trace = summing->trace;
    if (op->kind == RTL_OP_OTHER)
        return true;
    const uint32_t caller = trace->sites.items[op->site].frame;
    uint64_t *number = rtl_map_at(&summing->numbers, rtl_map_pair(caller, op->name));
    if (number && !*number) {
        const uint32_t location =
            rtl_trace_location(trace, &(struct rtl_location){op->name, .function = op->name});
        if (RTL_PUSH(summing->profile,
                     (struct rtl_stack_sum){.frame = rtl_trace_frame(trace, location, caller)}))
            *number = summing->profile->count;
    }
    if (!number || !*number)
        return rtl_fail_memory(err);
    struct rtl_stack_sum *sum = &summing->profile->items[*number - 1];
    sum->count = rtl_add_capped(sum->count, rtl_kernels_named(trace, op->name));
    sum->total_ns = rtl_add_capped(sum->total_ns, op->end_ns - op->start_ns);
    summing->has_stacks |= caller != 0;
    return true;
}

bool rtl_profile_of(struct rtl_trace *trace, struct rtl_profile *profile, struct rtl_error *err)
{
    struct summing summing = {trace, .profile = profile};
    const bool ok =
        rtl_find_stacks(trace, err) &&
        rtl_trace_scan(trace, &(struct rtl_visitor){&summing, RTL_DETAIL_LAUNCH, .op = add_op},
                       err);
    rtl_map_free(&summing.numbers);
    return ok && (summing.has_stacks || rtl_fail_without_stacks(trace, err));
}
