/* What a collective kernel is for, from the RCCL call that launched it. */
#ifndef RTL_ANALYSIS_COLLECTIVES_RCCL_H
#define RTL_ANALYSIS_COLLECTIVES_RCCL_H

#include "analysis/collectives/world.h"

/* One communicator's work in a call, or in a group of calls: RCCL launches a kernel for it. */
struct rtl_rccl_work {
    int64_t communicator, rank, peer; /* `peer` is RTL_UNKNOWN unless it has just one */
    struct rtl_message message;
};

struct rtl_rccl_launch {
    int64_t start_ns, end_ns;
    uint32_t thread, first_work, work_count, kernels_seen;
};

/* A zeroed one is empty. */
struct rtl_rccl_calls {
    RTL_ARRAY(struct rtl_rccl_launch) launches; /* by thread and start */
    RTL_ARRAY(struct rtl_rccl_work) work;
};

/* Notes the trace's calls of RCCL, with their texts in `world`. Free it whatever the result. */
bool rtl_rccl_gather(struct rtl_rccl_calls *calls, struct rtl_world *world, struct rtl_trace *trace,
                     struct rtl_error *err);
void rtl_rccl_free(struct rtl_rccl_calls *calls);

/* Ask for each kernel once, in the order of launch. NULL if no call made it. */
const struct rtl_message *rtl_rccl_message_of(struct rtl_rccl_calls *calls,
                                              const struct rtl_op *kernel);

/* A communicator's members are the ranks that were seen to use it. For a world that is numbered. */
void rtl_rccl_name_members(struct rtl_world *world);

#endif
