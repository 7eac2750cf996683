/* What a trace says of its place in a job of many processes and machines. */
#ifndef RTL_MODEL_RANK_H
#define RTL_MODEL_RANK_H

#include "model/trace.h"

enum { RTL_MOST_RANKS = 1 << 20 };

/* Each is RTL_UNKNOWN if the trace does not say. */
struct rtl_rank_info {
    int64_t rank, world_size, gpus_per_node;
    int64_t epoch_ns;      /* the date of its time 0 */
    bool counts_from_boot; /* then that date was measured, with a small error */
};

/* From its properties: rtl's own, or PyTorch's distributedInfo. */
struct rtl_rank_info rtl_trace_rank_info(const struct rtl_trace *trace);

/* Gives its processes this rank and its host, where they have none, and its GPU work a process.
 * RTL_UNKNOWN changes nothing. */
void rtl_trace_claim_rank(struct rtl_trace *trace, int64_t rank);

/* What a timeline calls a process or a GPU: its name, after its rank in a trace of several. */
const char *rtl_process_title(struct rtl_trace *trace, uint32_t process);
/* A GPU's product, after the rank that uses it in a trace of several. */
const char *rtl_gpu_label(struct rtl_trace *trace, uint32_t gpu);

#endif
