/* PC samples, and the text of their instructions. */
#include "export/rocpd/rocpd.h"

#include <inttypes.h>
#include <stdio.h>

static int64_t number_of(const struct rtl_trace *trace, rtl_str word, const char *const *words,
                         int64_t count)
{
    while (word && count--)
        if (strcmp(words[count], rtl_trace_text(trace, word)) == 0)
            return count;
    return RTL_INSERT_NULL;
}

/* Text is found by address, so an instruction without one is a code object of its own. */
static int64_t code_of(const struct rtl_hot_spot *spot, uint32_t index)
{
    return spot->code && spot->address != RTL_UNKNOWN ? spot->code : -1 - (int64_t)index;
}

static int64_t offset_of(const struct rtl_hot_spot *spot)
{
    return spot->address == RTL_UNKNOWN ? RTL_INSERT_NULL : spot->address;
}

void rocpd_write_pc_samples(struct rocpd_export *rocpd)
{
    struct rtl_trace *trace = rocpd->trace;
    for (uint32_t i = 0; i < trace->hot_spots.count; i++) {
        const struct rtl_hot_spot *spot = &trace->hot_spots.items[i];
        rocpd_store_add(
            &rocpd->store, ROCPD_INSTRUCTION, RTL_INTEGERS(code_of(spot, i), offset_of(spot)),
            ROCPD_TEXTS(
                rtl_export_text(trace, &rocpd->arena, rtl_trace_text(trace, spot->instruction)),
                rtl_export_text(trace, &rocpd->arena, rtl_trace_text(trace, spot->source))));
    }
    for (size_t i = 0; i < trace->pc_samples.count; i++) {
        const struct rtl_pc_sample *sample = &trace->pc_samples.items[i];
        const struct rtl_hot_spot *spot = &trace->hot_spots.items[sample->spot];
        char mask[24];
        snprintf(mask, sizeof mask, "%" PRIu64, sample->exec_mask);
        rocpd_store_add(
            &rocpd->store, ROCPD_PC_SAMPLE,
            RTL_INTEGERS(sample->time_ns,
                         (int64_t)v3_renumbered(&rocpd->numbers, sample->op.dispatch_id),
                         v3_pc_correlation(&rocpd->numbers, sample), code_of(spot, sample->spot),
                         offset_of(spot), spot->issue ? spot->issue == RTL_ISSUED : RTL_INSERT_NULL,
                         number_of(trace, spot->type, rtl_pc_types, RTL_PC_TYPES),
                         number_of(trace, spot->reason, rtl_pc_reasons, RTL_PC_REASONS),
                         spot->issue ? sample->waves : RTL_INSERT_NULL),
            ROCPD_TEXTS(mask));
    }
}
