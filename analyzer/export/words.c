/* The categories of a timeline's slices. */
#include "export/words.h"

const char *rtl_op_category(enum rtl_op_kind kind)
{
    static const char *const categories[RTL_OP_KINDS] = {"kernel", "gpu_memcpy", "gpu_memset",
                                                         "cuda_sync"};
    return categories[kind];
}

const char *rtl_slice_category(const struct rtl_trace *trace, const struct rtl_slice *slice)
{
    if (slice->kind != RTL_SLICE_CALL)
        return slice->kind == RTL_SLICE_MARKER ? "user_annotation" : NULL;
    if (slice->domain == RTL_DOMAIN_HSA)
        return "hsa_api";
    if (slice->domain == RTL_DOMAIN_RCCL)
        return "rccl_api";
    /* PyTorch's word for HIP too. */
    return strcmp(rtl_trace_text(trace, slice->category), "cuda_driver") != 0 ? "cuda_runtime"
                                                                              : NULL;
}
