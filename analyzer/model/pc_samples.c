/* What PC sampling found: waves at instructions. */
#include "model/trace.h"

const char *const rtl_pc_types[RTL_PC_TYPES] = {
    "NONE",         "VALU", "MATRIX", "SCALAR",  "TEX",      "LDS",
    "LDS_DIRECT",   "FLAT", "EXPORT", "MESSAGE", "BARRIER",  "BRANCH_NOT_TAKEN",
    "BRANCH_TAKEN", "JUMP", "OTHER",  "NO_INST", "DUAL_VALU"};
const char *const rtl_pc_reasons[RTL_PC_REASONS] = {"NONE",
                                                    "NO_INSTRUCTION_AVAILABLE",
                                                    "ALU_DEPENDENCY",
                                                    "WAITCNT",
                                                    "INTERNAL_INSTRUCTION",
                                                    "BARRIER_WAIT",
                                                    "ARBITER_NOT_WIN",
                                                    "ARBITER_WIN_EX_STALL",
                                                    "OTHER_WAIT",
                                                    "SLEEP_WAIT"};

uint32_t rtl_trace_hot_spot(struct rtl_trace *trace, const struct rtl_hot_spot *spot)
{
    const size_t key_size = offsetof(struct rtl_hot_spot, untimed);
    rtl_str number;
    if (!rtl_strtab_intern(&trace->hot_spot_keys, spot, key_size, &number) ||
        !RTL_EXTEND(&trace->hot_spots, number)) {
        trace->out_of_memory = true;
        return 0;
    }
    memcpy(&trace->hot_spots.items[number - 1], spot, key_size);
    return number - 1;
}

void rtl_trace_add_pc_sample(struct rtl_trace *trace, const struct rtl_pc_sample *sample)
{
    if (!trace->out_of_memory && rtl_trace_check_times(trace, sample->time_ns, sample->time_ns))
        trace->out_of_memory = !RTL_PUSH(&trace->pc_samples, *sample);
}

void rtl_trace_add_untimed_samples(struct rtl_trace *trace, uint32_t spot, int64_t count)
{
    if (!trace->out_of_memory && count > 0)
        trace->hot_spots.items[spot].untimed =
            rtl_add_capped(trace->hot_spots.items[spot].untimed, count);
}

int64_t *rtl_count_pc_samples(const struct rtl_trace *trace)
{
    int64_t *counts = calloc(trace->hot_spots.count + 1, sizeof *counts);
    for (size_t i = 0; counts && i < trace->pc_samples.count; i++)
        counts[trace->pc_samples.items[i].spot]++;
    for (size_t i = 0; counts && i < trace->hot_spots.count; i++)
        counts[i] = rtl_add_capped(counts[i], trace->hot_spots.items[i].untimed);
    return counts;
}
