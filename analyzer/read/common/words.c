/* What the names that profilers give to copies, calls and categories mean. */
#include "read/common/words.h"

#include "text/letters.h"

struct meaning {
    const char *words; /* as rtl_letters_match() takes them */
    int value;
};

static const struct meaning category_roles[] = {
    {"kernel|kernels|gpu_kernel|kernel_dispatch|rocm_kernel_dispatch", RTL_ROLE_KERNEL},
    {"memcpy|gpu_memcpy|memory_copy|rocm_memory_copy|mem_copies|hsa_ops_domain", RTL_ROLE_COPY},
    {"memset|gpu_memset", RTL_ROLE_FILL},
    {"hip_ops|hip_ops_domain|gpu_activity", RTL_ROLE_GPU_WORK},
    {"gpu_user_annotation|cuda_sync|cuda_profiler_range", RTL_ROLE_GPU_NOTE},
    {"user_annotation|UserMarker|nvtx|roctx|roctx_domain|roctx_marker|roctx_range_push_pop|"
     "roctx_range_start_stop|marker_api|rocm_marker_api|marker_core_api|marker_core_range_api",
     RTL_ROLE_MARKER},
    {"runtime|cuda_runtime|cuda_driver|xpu_runtime|hip_runtime|hip_api|hip_api_domain|rocm_hip_api|"
     "hip_runtime_api|hip_runtime_api_ext|hip_compiler_api|hip_compiler_api_ext|"
     "hsa_api|hsa_api_domain|rocm_hsa_api|hsa_core_api|hsa_amd_ext_api|hsa_image_ext_api|"
     "hsa_finalize_ext_api|rccl_api|rccl_api_ext|rocm_rccl_api|rocdecode_api|rocdecode_api_ext|"
     "rocm_rocdecode_api|rocjpeg_api|rocm_rocjpeg_api",
     RTL_ROLE_CALL},
};

static const struct meaning directions[] = {
    {"hosttodevice|htod|h2d|htoa", RTL_COPY_HOST_TO_DEVICE},
    {"devicetohost|dtoh|d2h|atoh", RTL_COPY_DEVICE_TO_HOST},
    {"devicetodevice|dtod|d2d|ptop|p2p|peertopeer|atod|dtoa|atoa", RTL_COPY_DEVICE_TO_DEVICE},
    {"hosttohost|htoh|h2h", RTL_COPY_HOST_TO_HOST},
};

/* A kernel may well be named copy_rows or memset32, so these are exact and case matters. */
static const struct meaning operation_prefixes[] = {
    {"CopyHostTo", RTL_OP_COPY},   {"CopyDeviceTo", RTL_OP_COPY}, {"CopyBuffer", RTL_OP_COPY},
    {"MEMORY_COPY_", RTL_OP_COPY}, {"async-copy", RTL_OP_COPY},   {"MEMCPY", RTL_OP_COPY},
    {"Memcpy", RTL_OP_COPY},       {"FillBuffer", RTL_OP_FILL},   {"Memset", RTL_OP_FILL},
    {"MEMSET", RTL_OP_FILL},
};

static const struct meaning function_prefixes[] = {
    {"hip", RTL_DOMAIN_HIP}, {"__hip", RTL_DOMAIN_HIP},   {"cuda", RTL_DOMAIN_CUDA},
    {"cu", RTL_DOMAIN_CUDA}, {"__cuda", RTL_DOMAIN_CUDA}, {"nccl", RTL_DOMAIN_RCCL},
};

static const char libraries[] =
    "hipblas|hipsparse|hipsolver|hipfft|hiprand|hiprtc|hiptensor|hipdnn|rocblas|rocsparse|"
    "rocsolver|"
    "rocfft|rocrand|miopen|cublas|cusparse|cusolver|cufft|curand|cudnn|cutensor|nvrtc";

enum rtl_role rtl_role_of_category(struct rtl_span category)
{
    for (size_t i = 0; i < RTL_COUNT(category_roles); i++)
        if (rtl_letters_match(category, category_roles[i].words))
            return (enum rtl_role)category_roles[i].value;
    return RTL_ROLE_NONE;
}

enum rtl_op_kind rtl_op_kind_of_name(struct rtl_span name)
{
    if (rtl_span_is(name, "Marker") || rtl_span_is(name, "InternalMarker") ||
        rtl_span_is(name, "Barrier") || rtl_span_is(name, "<barrier packet>"))
        return RTL_OP_OTHER;
    /* A C++ kernel may start with the same word; its parameters follow without a space. */
    const char *parenthesis = name.size ? memchr(name.data, '(', name.size) : NULL;
    if (parenthesis && parenthesis > name.data && parenthesis[-1] != ' ')
        return RTL_OP_KERNEL;
    for (size_t i = 0; i < RTL_COUNT(operation_prefixes); i++)
        if (rtl_span_starts(name, operation_prefixes[i].words))
            return (enum rtl_op_kind)operation_prefixes[i].value;
    return RTL_OP_KERNEL;
}

enum rtl_op_kind rtl_op_kind_in_role(enum rtl_role role, struct rtl_span name)
{
    switch (role) {
    case RTL_ROLE_KERNEL:
        return RTL_OP_KERNEL;
    case RTL_ROLE_COPY: /* rocprof lists fills among the copies */
        return rtl_op_kind_of_name(name) == RTL_OP_FILL ? RTL_OP_FILL : RTL_OP_COPY;
    case RTL_ROLE_FILL:
        return RTL_OP_FILL;
    case RTL_ROLE_GPU_WORK:
        return rtl_op_kind_of_name(name);
    default:
        return RTL_OP_OTHER;
    }
}

enum rtl_direction rtl_direction_of_name(struct rtl_span name)
{
    for (size_t i = 0; i < RTL_COUNT(directions); i++)
        if (rtl_letters_contain(name, directions[i].words))
            return (enum rtl_direction)directions[i].value;
    return RTL_COPY_UNKNOWN;
}

enum rtl_domain rtl_domain_of_name(struct rtl_span name)
{
    if (rtl_span_starts(name, "hsa_"))
        return RTL_DOMAIN_HSA;
    for (size_t i = 0; i < RTL_COUNT(function_prefixes); i++) {
        size_t size = strlen(function_prefixes[i].words);
        if (name.size > size && rtl_span_starts(name, function_prefixes[i].words) &&
            name.data[size] >= 'A' && name.data[size] <= 'Z')
            return (enum rtl_domain)function_prefixes[i].value;
    }
    const char *rest = libraries;
    for (struct rtl_span library; rtl_next_alternative(&rest, &library);)
        if (name.size > library.size && memcmp(name.data, library.data, library.size) == 0)
            return RTL_DOMAIN_LIBRARY;
    return RTL_DOMAIN_OTHER;
}

enum rtl_domain rtl_domain_of_call(struct rtl_span name, struct rtl_span category)
{
    static const struct meaning domains[] = {{"hipblas|rocblas|miopen", RTL_DOMAIN_LIBRARY},
                                             {"hip", RTL_DOMAIN_HIP},
                                             {"hsa", RTL_DOMAIN_HSA},
                                             {"cuda", RTL_DOMAIN_CUDA},
                                             {"rccl|nccl", RTL_DOMAIN_RCCL}};
    /* The name goes first: PyTorch files HIP's calls under "cuda_runtime". */
    enum rtl_domain domain = rtl_domain_of_name(name);
    for (size_t i = 0; domain == RTL_DOMAIN_OTHER && i < RTL_COUNT(domains); i++)
        if (rtl_letters_contain(category, domains[i].words))
            domain = (enum rtl_domain)domains[i].value;
    return domain;
}

void rtl_slice_take_role(const struct rtl_trace *trace, struct rtl_slice *slice, enum rtl_role role)
{
    if (role == RTL_ROLE_MARKER) {
        slice->kind = RTL_SLICE_MARKER;
        if (slice->start_ns == slice->end_ns && !(slice->flags & RTL_SLICE_UNCLOSED))
            slice->flags |= RTL_SLICE_INSTANT;
    } else if (role == RTL_ROLE_CALL) {
        slice->kind = RTL_SLICE_CALL;
        slice->domain = rtl_domain_of_call(rtl_trace_span(trace, slice->name),
                                           rtl_trace_span(trace, slice->category));
    }
}
