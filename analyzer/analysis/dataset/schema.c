/* The tables of a trace's events. */
#include "analysis/dataset/schema.h"

#define TEXT(name, about)         \
    {                             \
        name, RTL_COL_TEXT, about \
    }
#define NUMBER(name, about)          \
    {                                \
        name, RTL_COL_INTEGER, about \
    }

const struct rtl_column rtl_attributes[RTL_ATTRIBUTES] = {
    [RTL_OF_RUN] = TEXT("run", "which trace: its path, or in Parquet a name made from its content"),
    [RTL_OF_HOST] = TEXT("host", "the machine"),
    [RTL_OF_RANK] = NUMBER("rank", "its process's place in a job of many"),
    [RTL_OF_KIND] =
        TEXT("kind", "on a GPU: kernel, copy, fill or gpu; on the host: call, marker or host"),
    [RTL_OF_NAME] = TEXT("name", "its name; a kernel's is demangled"),
    [RTL_OF_START] = NUMBER("start_ns", "when it began, on the trace's clock"),
    [RTL_OF_END] = NUMBER("end_ns", "when it ended"),
    [RTL_OF_DURATION] = NUMBER("duration_ns", "the time between those"),
    [RTL_OF_GPU] = NUMBER("gpu", "its GPU, or that of the work that it launched"),
    [RTL_OF_STREAM] = NUMBER("stream", "likewise, its stream"),
    [RTL_OF_QUEUE] = NUMBER("queue", "its hardware queue"),
    [RTL_OF_PID] = NUMBER("pid", "its process"),
    [RTL_OF_TID] = NUMBER("tid", "its thread, or the thread that launched it"),
    [RTL_OF_STEP] = NUMBER("step", "the step in which it was launched or began, from 0"),
    [RTL_OF_CATEGORY] =
        TEXT("category", "of a kernel, such as GEMM; copy or fill; else as the file has it"),
    [RTL_OF_FILES_CATEGORY] = TEXT("category", "of a host event, as the file has it"),
    [RTL_OF_RANGE] = TEXT("range", "the innermost marker range around it or its launch"),
    [RTL_OF_OPERATOR] = TEXT("operator", "likewise, the innermost operator or library call"),
    [RTL_OF_LINE] = TEXT("line", "the line of your own code that it came from"),
    [RTL_OF_STACK] = NUMBER("stack", "its innermost frame, among the stacks of its run"),
    [RTL_OF_CORRELATION] =
        NUMBER("correlation", "the same for a call and the GPU work that it made"),
    [RTL_OF_LAUNCH] = NUMBER("launch_ns", "when it was launched"),
    [RTL_OF_KERNELS] = NUMBER("kernels", "1, or more for a batch that was timed as one"),
    [RTL_OF_GRID_X] = NUMBER("grid_x", "a kernel's work-items along x, or all of them"),
    [RTL_OF_GRID_Y] = NUMBER("grid_y", "along y"),
    [RTL_OF_GRID_Z] = NUMBER("grid_z", "along z"),
    [RTL_OF_WORKGROUP_X] =
        NUMBER("workgroup_x", "a workgroup's work-items along x, or all of them"),
    [RTL_OF_WORKGROUP_Y] = NUMBER("workgroup_y", "along y"),
    [RTL_OF_WORKGROUP_Z] = NUMBER("workgroup_z", "along z"),
    [RTL_OF_LDS] = NUMBER("lds_bytes", "of a workgroup"),
    [RTL_OF_SCRATCH] = NUMBER("scratch_bytes", "of a work-item"),
    [RTL_OF_VGPRS] = NUMBER("vgprs", "its vector registers"),
    [RTL_OF_SGPRS] = NUMBER("sgprs", "its scalar registers"),
    [RTL_OF_BYTES] = NUMBER("bytes", "of a copy or fill"),
    [RTL_OF_DIRECTION] = TEXT("direction", "h2d, d2h, d2d or h2h"),
    [RTL_OF_INPUT_DIMS] = TEXT("input_dims", "the shapes of its operator's arguments, as JSON"),
    [RTL_OF_INPUT_TYPES] = TEXT("input_types", "their types, as JSON"),
    [RTL_OF_COLLECTIVE] = TEXT("collective", "such as allreduce"),
    [RTL_OF_GROUP] = TEXT("process_group", "the name of its ranks"),
    [RTL_OF_GROUP_SIZE] = NUMBER("group_size", "how many they are"),
    [RTL_OF_MESSAGE_BYTES] = NUMBER("bytes", "that this rank puts in"),
    [RTL_OF_NUMBER] =
        NUMBER("number", "its place among its group's, which is the same on all ranks"),
    [RTL_OF_COUNTER] = TEXT("name", "of a hardware counter, or of a sampled one"),
    [RTL_OF_VALUE] = {"value", RTL_COL_REAL, "for that kernel, or from that time on"},
    [RTL_OF_KERNEL] = TEXT("kernel", "that was counted; empty for a sample"),
    [RTL_OF_ADDED] = NUMBER("bytes", "negative for a free"),
    [RTL_OF_ADDRESS] = NUMBER("address", "of the block"),
    [RTL_OF_FREED] = NUMBER("freed_ns", "when it was freed"),
    [RTL_OF_ALLOCATED] = NUMBER("allocated_bytes", "in use after it"),
    [RTL_OF_RESERVED] = NUMBER("reserved_bytes", "that PyTorch held after it"),
    [RTL_OF_FAILED] = NUMBER("failed", "1 if there was no room"),
    [RTL_OF_PHASE] = TEXT("phase", "of a server: prefill, decode or mixed"),
    [RTL_OF_HOST_TIME] = NUMBER("host_ns", "from its start on the host to the next one's"),
    [RTL_OF_BUSY] = NUMBER("busy_ns", "of the busiest GPU"),
    [RTL_OF_WORK_COUNT] = NUMBER("work_count", "its kernels, copies and fills, on all GPUs"),
    [RTL_OF_WORK_TIME] = NUMBER("work_ns", "their summed duration"),
    [RTL_OF_CALLER] = NUMBER("caller", "the frame that called it"),
    [RTL_OF_FUNCTION] = TEXT("function", "or operator"),
    [RTL_OF_FILE] = TEXT("file", "its source, or else its program or library"),
    [RTL_OF_LINE_NUMBER] = NUMBER("line", "in that file"),
    [RTL_OF_IS_OWN] = NUMBER("is_own", "1 for your own code, and 0 for a package's"),
    [RTL_OF_ARCHITECTURE] = TEXT("architecture", "such as gfx942"),
    [RTL_OF_COMPUTE_UNITS] = NUMBER("compute_units", "how many"),
    [RTL_OF_PCI] = TEXT("pci", "its address on the bus"),
    [RTL_OF_PATH] = TEXT("path", "from which it was read"),
    [RTL_OF_FORMAT] = TEXT("format", "as `rtl info` names it"),
    [RTL_OF_DATE] = TEXT("date", "of its first event in UTC, if it tells: 2026-03-01 14:05:09"),
    [RTL_OF_INCOMPLETE] = NUMBER("incomplete", "1 if a part of the run is missing"),
};

#define COLUMNS(...) (const uint8_t[]){__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__})
#define TIMES RTL_OF_START, RTL_OF_END, RTL_OF_DURATION
#define ORIGIN RTL_OF_RANK, RTL_OF_HOST, RTL_OF_RUN
#define EVENT                                                                                  \
    RTL_OF_NAME, TIMES, RTL_OF_GPU, RTL_OF_STREAM, RTL_OF_STEP, RTL_OF_CATEGORY, RTL_OF_RANGE, \
        RTL_OF_OPERATOR, RTL_OF_PID, RTL_OF_TID
#define LAUNCHED RTL_OF_LINE, RTL_OF_STACK, RTL_OF_CORRELATION
#define GEOMETRY                                                                         \
    RTL_OF_GRID_X, RTL_OF_GRID_Y, RTL_OF_GRID_Z, RTL_OF_WORKGROUP_X, RTL_OF_WORKGROUP_Y, \
        RTL_OF_WORKGROUP_Z

const struct rtl_relation_terms rtl_relations[RTL_RELATIONS] = {
    [RTL_KERNELS] = {"kernels", "each timed kernel",
                     COLUMNS(EVENT, LAUNCHED, RTL_OF_LAUNCH, RTL_OF_QUEUE, RTL_OF_KERNELS, GEOMETRY,
                             RTL_OF_LDS, RTL_OF_SCRATCH, RTL_OF_VGPRS, RTL_OF_SGPRS,
                             RTL_OF_INPUT_DIMS, RTL_OF_INPUT_TYPES, ORIGIN)},
    [RTL_COPIES] = {"copies", "each copy and fill on a GPU",
                    COLUMNS(EVENT, LAUNCHED, RTL_OF_LAUNCH, RTL_OF_BYTES, RTL_OF_DIRECTION,
                            ORIGIN)},
    [RTL_CALLS] = {"calls", "each call of a GPU's runtime or its libraries",
                   COLUMNS(EVENT, LAUNCHED, ORIGIN)},
    [RTL_MARKERS] = {"markers", "each range or mark of roctx, NVTX or record_function",
                     COLUMNS(EVENT, ORIGIN)},
    [RTL_OPERATORS] = {"operators", "each call of a framework's operator",
                       COLUMNS(EVENT, RTL_OF_LINE, RTL_OF_STACK, RTL_OF_INPUT_DIMS,
                               RTL_OF_INPUT_TYPES, ORIGIN)},
    [RTL_STEPS] = {"steps", "each step, with its period on the busiest GPU",
                   COLUMNS(RTL_OF_STEP, RTL_OF_NAME, TIMES, RTL_OF_GPU, RTL_OF_PHASE,
                           RTL_OF_HOST_TIME, RTL_OF_BUSY, RTL_OF_WORK_COUNT, RTL_OF_WORK_TIME,
                           ORIGIN)},
    [RTL_COLLECTIVES] = {"collectives", "each kernel that communicates",
                         COLUMNS(EVENT, RTL_OF_COLLECTIVE, RTL_OF_GROUP, RTL_OF_GROUP_SIZE,
                                 RTL_OF_MESSAGE_BYTES, RTL_OF_NUMBER, RTL_OF_CORRELATION, ORIGIN)},
    [RTL_STACKS] = {"stacks", "each frame of the distinct call stacks",
                    COLUMNS(RTL_OF_STACK, RTL_OF_CALLER, RTL_OF_NAME, RTL_OF_FUNCTION, RTL_OF_FILE,
                            RTL_OF_LINE_NUMBER, RTL_OF_IS_OWN, RTL_OF_RUN)},
    [RTL_COUNTERS] = {"counters", "each hardware counter of a kernel, and each sample",
                      COLUMNS(RTL_OF_COUNTER, RTL_OF_VALUE, RTL_OF_KERNEL, TIMES, RTL_OF_GPU,
                              RTL_OF_STREAM, RTL_OF_STEP, RTL_OF_CATEGORY, RTL_OF_RANGE,
                              RTL_OF_OPERATOR, RTL_OF_CORRELATION, ORIGIN)},
    [RTL_ALLOCATIONS] = {"allocations", "each allocation and free",
                         COLUMNS(EVENT, RTL_OF_LINE, RTL_OF_STACK, RTL_OF_ADDED, RTL_OF_ADDRESS,
                                 RTL_OF_FREED, RTL_OF_ALLOCATED, RTL_OF_RESERVED, RTL_OF_FAILED,
                                 ORIGIN)},
    [RTL_GPUS] = {"gpus", "each GPU",
                  COLUMNS(RTL_OF_GPU, RTL_OF_NAME, RTL_OF_ARCHITECTURE, RTL_OF_COMPUTE_UNITS,
                          RTL_OF_PCI, RTL_OF_HOST, RTL_OF_RUN)},
    [RTL_TRACES] = {"runs", "each trace",
                    COLUMNS(RTL_OF_RUN, RTL_OF_PATH, RTL_OF_FORMAT, RTL_OF_DATE, TIMES,
                            RTL_OF_INCOMPLETE, RTL_OF_RANK, RTL_OF_HOST)},
    [RTL_EVENTS] = {"events", "each event of any kind, in order of its start",
                    COLUMNS(RTL_OF_KIND, RTL_OF_NAME, RTL_OF_FILES_CATEGORY, RTL_OF_START,
                            RTL_OF_END, RTL_OF_PID, RTL_OF_TID, RTL_OF_GPU, RTL_OF_QUEUE,
                            RTL_OF_STREAM, RTL_OF_CORRELATION, RTL_OF_BYTES, GEOMETRY)},
};
