/* What PC sampling found: waves at instructions. */
#ifndef RTL_MODEL_PC_SAMPLES_H
#define RTL_MODEL_PC_SAMPLES_H

#include "model/event.h"

struct rtl_trace;

/* Only stochastic sampling tells. */
enum rtl_issue { RTL_ISSUE_UNKNOWN, RTL_ISSUED, RTL_STALLED };

/* An instruction, in one kernel and one state. All before `untimed` is its key. */
struct rtl_hot_spot {
    rtl_str kernel, instruction, source;
    rtl_str type, reason; /* words of the two lists below; the reason matters only in a stall */
    uint32_t issue;       /* enum rtl_issue */
    int64_t code;         /* tells its code object from the trace's others; or 0 */
    int64_t address;      /* in that code object; or RTL_UNKNOWN */
    int64_t untimed;      /* samples that are known only as a count */
};

struct rtl_pc_sample {
    int64_t time_ns;
    struct rtl_op_key op; /* its start is RTL_UNKNOWN if the trace lacks that kernel */
    uint64_t exec_mask;
    uint32_t spot;
    uint16_t gpu;
    uint16_t waves; /* on its compute unit; 0 if not known */
};

/* In rocprofiler-sdk's order. Its names for them begin with these prefixes. */
#define RTL_PC_TYPE_PREFIX "ROCPROFILER_PC_SAMPLING_INSTRUCTION_TYPE_"
#define RTL_PC_REASON_PREFIX "ROCPROFILER_PC_SAMPLING_INSTRUCTION_NOT_ISSUED_REASON_"
enum { RTL_PC_TYPES = 17, RTL_PC_REASONS = 10 };
extern const char *const rtl_pc_types[RTL_PC_TYPES], *const rtl_pc_reasons[RTL_PC_REASONS];

/* Finds or adds one, with no count, and returns its index. */
uint32_t rtl_trace_hot_spot(struct rtl_trace *trace, const struct rtl_hot_spot *spot);

/* Counts a sample with an impossible time as dropped. A lack of memory is noted in the trace. */
void rtl_trace_add_pc_sample(struct rtl_trace *trace, const struct rtl_pc_sample *sample);
void rtl_trace_add_untimed_samples(struct rtl_trace *trace, uint32_t spot, int64_t count);

/* All the samples of each hot spot. The caller frees it; NULL when out of memory. */
int64_t *rtl_count_pc_samples(const struct rtl_trace *trace);

static inline bool rtl_pc_sample_has_op(const struct rtl_pc_sample *sample)
{
    return sample->op.start_ns != RTL_UNKNOWN;
}

#endif
