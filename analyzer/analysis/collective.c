/* Tells the kernels that communicate between GPUs, by their names. */
#include "analysis/collective.h"

#include "base/array.h"
#include "base/span.h"

#include <stdio.h>

/* RCCL's generic kernels do any kind, whatever their names say. */
static const char *const libraries[] = {"nccl",    "rccl",     "msccl",
                                        "nvshmem", "rocshmem", "userbuffers"};

/* Of vLLM, SGLang, AITER, QuickReduce, MORI and PyTorch's symmetric memory. */
static const char *const kinds[][2] = {
    {"cross_device_reduce", "allreduce"},
    {"allreduce", "allreduce"},
    {"all_reduce", "allreduce"},
    {"allgather", "allgather"},
    {"all_gather", "allgather"},
    {"reduce_scatter", "reducescatter"},
    {"reducescatter", "reducescatter"},
    {"ar_gfx", "allreduce"},
    {"ar_ll_gfx", "allreduce"},
    {"ag_gfx", "allgather"},
    {"rs_gfx", "reducescatter"},
    {"alltoall", NULL},
    {"all_to_all", NULL},
    {"all2all", NULL},
    {"EpDispatch", NULL},
    {"EpCombine", NULL},
};

/* DeepEP's kernels that stay on their own GPU. */
static const char *const local_parts[] = {"layout", "epilogue", "clean_", "mask_buffer"};

/* Template arguments may name a block's own reductions. */
static bool is_in_own_name(const char *kernel, const char *word)
{
    const char *found = strcasestr(kernel, word);
    return found && found < kernel + strcspn(kernel, "<");
}

static bool has_any(const char *kernel, const char *const *words, size_t count, bool anywhere)
{
    for (size_t i = 0; i < count; i++)
        if (anywhere ? strcasestr(kernel, words[i]) != NULL : is_in_own_name(kernel, words[i]))
            return true;
    return false;
}

/* For two-letter names, which also end longer words. */
static bool begins_a_word(const char *kernel, const char *word)
{
    const char *found = strcasestr(kernel, word);
    return found == kernel || found[-1] == ':' || found[-1] == ' ';
}

/* Inductor names a kernel after all the operators around it. */
static const char *const *kind_of(const char *kernel)
{
    for (size_t i = 0; !rtl_span_starts(rtl_span_of(kernel), "triton_") && i < RTL_COUNT(kinds);
         i++)
        if (is_in_own_name(kernel, kinds[i][0]) &&
            (kinds[i][0][2] != '_' || begins_a_word(kernel, kinds[i][0])))
            return kinds[i];
    return NULL;
}

bool rtl_is_collective(const char *kernel)
{
    return has_any(kernel, libraries, RTL_COUNT(libraries), true) || kind_of(kernel) ||
           (is_in_own_name(kernel, "deep_ep") &&
            !has_any(kernel, local_parts, RTL_COUNT(local_parts), false));
}

const char *rtl_collective_in_name(const char *kernel)
{
    const char *const *kind =
        has_any(kernel, libraries, RTL_COUNT(libraries), true) ? NULL : kind_of(kernel);
    return kind ? kind[1] : NULL;
}

bool rtl_collective_pattern(char *pattern, size_t size)
{
    size_t used = (size_t)snprintf(pattern, size, "(?i)deep_ep");
    for (size_t i = 0; used < size && i < RTL_COUNT(libraries); i++)
        used += (size_t)snprintf(pattern + used, size - used, "|%s", libraries[i]);
    for (size_t i = 0; used < size && i < RTL_COUNT(kinds); i++)
        used += (size_t)snprintf(pattern + used, size - used, "%s%s%s",
                                 i ? "|" : "|^(?!triton_)[^<]*?(", kinds[i][0],
                                 i + 1 == RTL_COUNT(kinds) ? ")" : "");
    return used < size;
}
