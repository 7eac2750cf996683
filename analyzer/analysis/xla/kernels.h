/* A JAX profile's kernels, each with the XLA instruction that it carries out. */
#ifndef RTL_ANALYSIS_XLA_KERNELS_H
#define RTL_ANALYSIS_XLA_KERNELS_H

#include "analysis/xla/hlo.h"

#define RTL_XLA_UNCATEGORIZED "Uncategorized Events/XLA"
#define RTL_XLA_COMMUNICATION "Communication rccl/nccl"

/* What the kernels with one name and instruction share. */
struct rtl_xla_site {
    rtl_str name;
    const char *category;
    const struct rtl_hlo_instruction *instruction; /* or NULL */
    const char *module;
    int64_t program; /* several may have one module name */
};

struct rtl_xla_kernel {
    const struct rtl_op *op;
    uint32_t site;
    int64_t call_ns; /* the time of all the kernels of its instruction's run */
};

/* Zeroed at first. Free it whatever happens. */
struct rtl_xla {
    struct rtl_hlo hlo;
    RTL_ARRAY(struct rtl_xla_site) sites;
    RTL_ARRAY(struct rtl_xla_kernel) kernels; /* by GPU, and then by start */
};

/* Both take a loaded trace. */
bool rtl_trace_is_of_xla(const struct rtl_trace *trace);
bool rtl_xla_list_kernels(struct rtl_xla *xla, const struct rtl_trace *trace,
                          struct rtl_error *err);
void rtl_xla_free(struct rtl_xla *xla);

#endif
