/* What the names that profilers give to copies, calls and categories mean. */
#ifndef RTL_READ_COMMON_WORDS_H
#define RTL_READ_COMMON_WORDS_H

#include "base/span.h"
#include "model/trace.h"

enum rtl_role {
    RTL_ROLE_NONE,
    RTL_ROLE_LAUNCH, /* has a correlation, but is named after its work and not after a function */
    RTL_ROLE_CALL,
    RTL_ROLE_MARKER,
    RTL_ROLE_KERNEL, /* this and the rest are on a GPU's timeline */
    RTL_ROLE_COPY,
    RTL_ROLE_FILL,
    RTL_ROLE_GPU_WORK, /* one of those three, as its name says */
    RTL_ROLE_GPU_NOTE, /* no work: an annotation, a wait, or work that is listed twice */
};

/* The role of a category, such as "gpu_memcpy" or "HIP_RUNTIME_API_EXT". */
enum rtl_role rtl_role_of_category(struct rtl_span category);
/* For the runtime's own operations, such as "CopyHostToDevice" or "FillBuffer"; else a kernel. */
enum rtl_op_kind rtl_op_kind_of_name(struct rtl_span name);
/* The kind of an op in one of the GPU's roles. */
enum rtl_op_kind rtl_op_kind_in_role(enum rtl_role role, struct rtl_span name);
/* From "MEMORY_COPY_HOST_TO_DEVICE", "Memcpy HtoD (Pageable -> Device)", "MemcpyH2D"... */
enum rtl_direction rtl_direction_of_name(struct rtl_span name);
/* From a function's name, such as "hipMalloc"; RTL_DOMAIN_OTHER if that does not say. */
enum rtl_domain rtl_domain_of_name(struct rtl_span name);

/* Sets `kind`, `domain` and the instant flag of a slice that has its name, category and times. */
void rtl_slice_take_role(const struct rtl_trace *trace, struct rtl_slice *slice,
                         enum rtl_role role);

static inline struct rtl_span rtl_trace_span(const struct rtl_trace *trace, rtl_str id)
{
    return (struct rtl_span){rtl_trace_text(trace, id), rtl_strtab_size(&trace->strings, id)};
}

static inline rtl_str rtl_trace_intern_span(struct rtl_trace *trace, struct rtl_span text)
{
    return rtl_trace_intern(trace, text.data, text.size);
}

/* Whose call it is, by its name or else its category. */
enum rtl_domain rtl_domain_of_call(struct rtl_span name, struct rtl_span category);

/* Only these two of HIP's launches take a grid in work-items. */
static inline bool rtl_launches_work_items(const char *call)
{
    return strcmp(call, "hipExtModuleLaunchKernel") == 0 ||
           strcmp(call, "hipHccModuleLaunchKernel") == 0;
}

#endif
