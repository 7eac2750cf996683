/* What the two exports of Nsight Systems, SQLite and JSON lines, have in common. */
#ifndef RTL_READ_NSYS_NSYS_H
#define RTL_READ_NSYS_NSYS_H

#include "read/common/attrs.h"

/* Rows of {name, attribute} for what both exports call by the same name. */
#define NSYS_GPU_ATTRS                                                                             \
    {"correlationId", RTL_ATTR_CORRELATION}, {"deviceId", RTL_ATTR_DEVICE},                        \
        {"streamId", RTL_ATTR_STREAM}, {"srcDeviceId", RTL_ATTR_FROM_DEVICE},                      \
        {"dstDeviceId", RTL_ATTR_TO_DEVICE}, {"gridX", RTL_ATTR_GRID}, {"gridY", RTL_ATTR_GRID_Y}, \
        {"gridZ", RTL_ATTR_GRID_Z}, {"blockX", RTL_ATTR_BLOCK}, {"blockY", RTL_ATTR_BLOCK_Y},      \
        {"blockZ", RTL_ATTR_BLOCK_Z}, {"staticSharedMemory", RTL_ATTR_LDS},                        \
        {"dynamicSharedMemory", RTL_ATTR_DYNAMIC_LDS}, {"localMemoryPerThread", RTL_ATTR_SCRATCH}, \
    {                                                                                              \
        "registersPerThread", RTL_ATTR_VGPR                                                        \
    }

enum nsys_kind {
    NSYS_KERNEL,
    NSYS_COPY,
    NSYS_FILL,
    NSYS_GRAPH, /* a whole graph, whose kernels were not traced one by one */
    NSYS_CALL,
    NSYS_SYSTEM_CALL,
    NSYS_NVTX,
    NSYS_THREAD_NAME,
    NSYS_NOTHING,
};

struct nsys_record {
    enum nsys_kind kind;
    struct rtl_attrs attrs;
    int64_t global_id; /* of its process or thread; or RTL_UNKNOWN */
    int64_t name_id;   /* in the table of strings; or RTL_UNKNOWN */
    rtl_str name;      /* where the record has the text itself */
    int64_t type;      /* a copy's kind, or an NVTX event's */
};

/* A name that waits for the table of strings, which may come last. */
struct nsys_wanted_name {
    enum nsys_kind kind;
    size_t index; /* of an op or a slice */
    int64_t id;
};

struct nsys_reader {
    struct rtl_trace *trace;
    /* The table also holds the program's environment and output, so it stays out of the trace. */
    struct rtl_strtab texts;
    struct rtl_map text_ids;
    RTL_ARRAY(struct nsys_wanted_name) wanted;
    struct rtl_map thread_names; /* pid and tid to a string's id */
};

/* Strings and records may come in any order; rtl_nsys_finish then gives events their names. */
bool rtl_nsys_add_string(struct nsys_reader *reader, int64_t id, struct rtl_span text,
                         struct rtl_error *err);
bool rtl_nsys_add_record(struct nsys_reader *reader, struct nsys_record *record,
                         struct rtl_error *err);
bool rtl_nsys_finish(struct nsys_reader *reader, struct rtl_error *err);
void rtl_nsys_release(struct nsys_reader *reader);

/* A global id is 16 bits of machine, 24 of pid and 24 of tid. */
static inline int64_t rtl_nsys_pid(int64_t global_id)
{
    return (int64_t)((uint64_t)global_id >> 24 & 0xffffff);
}

#endif
