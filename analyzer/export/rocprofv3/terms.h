/* How rocprofv3 names and numbers things, in its JSON, its CSV files and rocpd alike. */
#ifndef RTL_EXPORT_ROCPROFV3_TERMS_H
#define RTL_EXPORT_ROCPROFV3_TERMS_H

#include "export/values.h"
#include "model/memory.h"

/* rocprofiler-sdk's kinds of record, with its numbers. */
enum v3_kind {
    V3_NO_KIND,
    V3_HSA_CORE,
    V3_HSA_AMD,
    V3_HSA_IMAGE,
    V3_HSA_FINALIZE,
    V3_HIP_RUNTIME,
    V3_HIP_COMPILER,
    V3_MARKER,
    V3_COPY = 10,
    V3_DISPATCH,
    V3_SCRATCH,
    V3_RCCL = 14,
    V3_ALLOCATION = 16,
    V3_ROCDECODE = 18,
    V3_ROCJPEG,
    V3_DRIVER, /* our own number */
    V3_KINDS,
};

/* Each is an array of the JSON, and a CSV file. */
enum v3_list {
    V3_NO_LIST,
    V3_KERNEL_LIST,
    V3_COPY_LIST,
    V3_HIP_LIST,
    V3_HSA_LIST,
    V3_RCCL_LIST,
    V3_ROCDECODE_LIST,
    V3_ROCJPEG_LIST,
    V3_MARKER_LIST,
    V3_ALLOCATION_LIST,
    V3_SCRATCH_LIST,
    V3_DRIVER_LIST,
    V3_LISTS,
};

extern const struct v3_kind_terms {
    const char *name;
    enum v3_list list;
} v3_kinds[V3_KINDS];

extern const struct v3_list_terms {
    const char *key, *file, *domain;
} v3_lists[V3_LISTS];

/* V3_NO_KIND for an event that rocprofv3 has no kind for. */
enum v3_kind v3_kind_of_op(const struct rtl_op *op);
enum v3_kind v3_kind_of_slice(const struct rtl_trace *trace, const struct rtl_slice *slice);

/* rocprofv3 has no fills, so they are copies with an operation of our own, the last. */
enum { V3_COPY_OPERATIONS = 6, V3_MARKER_OPERATIONS = 5 };
extern const char *const v3_copy_operations[V3_COPY_OPERATIONS];
extern const char *const v3_marker_operations[V3_MARKER_OPERATIONS];
int v3_copy_operation(const struct rtl_op *op);
int v3_marker_operation(const struct rtl_slice *marker);

struct v3_symbol_key {
    rtl_str name, spelling, short_name;
    uint32_t vgpr, agpr, sgpr;
};

/* The numbers of one export. A lack of memory is noted in the trace. */
struct v3_numbers {
    struct rtl_trace *trace;
    int64_t cpus; /* agents are numbered from 0, CPUs first */
    struct rtl_strtab symbols;
    uint64_t dispatches;
    struct rtl_map launch_numbers; /* by dispatch id, where they take its place */
    struct rtl_map correlations;   /* by the hash of a kernel's key, if there are PC samples */
    struct rtl_map pc_names;
};

/* The numbering of a trace's agents and queues. It borrows the trace; free it. */
struct v3_numbers v3_numbers_for(struct rtl_trace *trace);
void v3_numbers_free(struct v3_numbers *numbers);

/* Work whose GPU is not known goes on the first. */
int64_t v3_gpu_agent(const struct v3_numbers *numbers, uint32_t gpu);
int64_t v3_memory_agent(const struct v3_numbers *numbers, const struct rtl_memory_event *event);
void v3_copy_agents(const struct v3_numbers *numbers, const struct rtl_op *op, int64_t *from,
                    int64_t *to);

struct v3_agent {
    int64_t number, index_in_type;
    bool is_gpu;
    const struct rtl_gpu *attrs; /* empty for a CPU */
};

/*
 * Visits every agent, after the events. A reader counts rows to find a GPU's index, so the GPUs
 * below the highest are there even if the trace does not know them.
 */
void v3_each_agent(const struct v3_numbers *numbers,
                   void (*visit)(void *context, const struct v3_agent *agent), void *context);

/* From 1. */
uint32_t v3_kernel_id(struct v3_numbers *numbers, const struct rtl_op *kernel);
uint64_t v3_dispatch_id(struct v3_numbers *numbers, const struct rtl_op *kernel);
/* What that gives a kernel with this id. */
uint64_t v3_renumbered(const struct v3_numbers *numbers, uint64_t dispatch_id);

/* Before the kernels are numbered. Samples that are only counts are counted as left out. */
bool v3_load_pc_samples(struct rtl_trace *trace, struct rtl_error *err);
/* That of its kernel, once v3_dispatch_id has seen it; or 0. */
int64_t v3_pc_correlation(const struct v3_numbers *numbers, const struct rtl_pc_sample *sample);
/* A type or a reason, with its prefix. */
rtl_str v3_pc_name(struct v3_numbers *numbers, const char *prefix, rtl_str word);

static inline const struct v3_symbol_key *v3_symbol(const struct v3_numbers *numbers, uint32_t id)
{
    return (const struct v3_symbol_key *)rtl_strtab_text(&numbers->symbols, id);
}

/* When a recording began and ended. A zeroed one has seen nothing. */
struct v3_life {
    int64_t start_ns, end_ns;
    bool known;
};

static inline void v3_life_add(struct v3_life *life, int64_t start_ns, int64_t end_ns)
{
    life->start_ns = life->known ? RTL_MIN(life->start_ns, start_ns) : start_ns;
    life->end_ns = life->known ? RTL_MAX(life->end_ns, end_ns) : end_ns;
    life->known = true;
}

/* Widens `life` to the selected part of a process's own. */
void v3_life_add_process(struct v3_life *life, const struct rtl_trace *trace, uint32_t process);

/* Counts samples and flows as left out. */
bool v3_leave_out_the_rest(struct rtl_trace *trace, struct rtl_error *err);

#endif
