/* The FLOPs and bytes of XLA's GEMMs, convolutions and attention. */
#ifndef RTL_ANALYSIS_XLA_WORK_H
#define RTL_ANALYSIS_XLA_WORK_H

#include "analysis/operators/operators.h"
#include "analysis/xla/hlo.h"

struct rtl_xla_work {
    struct rtl_work work;
    const struct rtl_operator *model; /* that gave it; NULL for a convolution */
    enum rtl_pass pass;
};

/* `work.known` is false for any other instruction. What it points to goes in `arena`. */
bool rtl_xla_work_of(const struct rtl_hlo_instruction *instruction, struct rtl_operators *operators,
                     struct rtl_arena *arena, struct rtl_xla_work *result, struct rtl_error *err);

/* A tuple; None when out of memory. */
struct rtl_value rtl_xla_sizes(struct rtl_arena *arena, const int64_t *sizes, size_t count);

#endif
