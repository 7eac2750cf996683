/*
 * The messages of torch.autograd.profiler.emit_nvtx, such as
 * "aten::mm, seq = 3, op_id = 12, sizes = [[2, 3], [3, 4]], input_op_ids = [(1,0), (2,0)]".
 */
#ifndef RTL_READ_COMMON_RANGE_TEXT_H
#define RTL_READ_COMMON_RANGE_TEXT_H

#include "base/span.h"
#include "model/event.h"

struct rtl_range_text {
    struct rtl_span name;  /* the whole message, if it is in no such form */
    struct rtl_span sizes; /* a list of lists of digits, with its brackets; or empty */
    int64_t sequence;      /* or RTL_UNKNOWN */
};

/* The parts borrow `message`. One of any other form is all name. */
struct rtl_range_text rtl_parse_range_text(struct rtl_span message);

#endif
