/* Turns Nsight Systems' records into events. */
#include "read/common/flaws.h"
#include "read/common/launches.h"
#include "read/nsys/nsys.h"
#include "text/number.h"

enum { NVTX_MARK = 34, NVTX_PUSH_POP = 59, NVTX_START_END = 60 };

/* By CUPTI's kind of copy. An array is a kind of device memory. */
static const char *const copy_names[] = {
    "Memcpy",
    "Memcpy HtoD",
    "Memcpy DtoH",
    "Memcpy HtoA",
    "Memcpy AtoH",
    "Memcpy AtoA",
    "Memcpy AtoD",
    "Memcpy DtoA",
    "Memcpy DtoD",
    "Memcpy HtoH",
    "Memcpy PtoP",
    "Unified Memcpy HtoD",
    "Unified Memcpy DtoH",
    "Unified Memcpy DtoD",
};

static int64_t tid_of(int64_t global_id)
{
    return global_id & 0xffffff;
}

bool rtl_nsys_add_string(struct nsys_reader *reader, int64_t id, struct rtl_span text,
                         struct rtl_error *err)
{
    rtl_str own;
    return (rtl_strtab_intern(&reader->texts, text.data, text.size, &own) &&
            rtl_map_put(&reader->text_ids, (uint64_t)id, own)) ||
           rtl_fail_memory(err);
}

static bool want_name(struct nsys_reader *reader, const struct nsys_record *record, size_t index,
                      struct rtl_error *err)
{
    const struct nsys_wanted_name wanted = {record->kind, index, record->name_id};
    return record->name || RTL_PUSH(&reader->wanted, wanted) || rtl_fail_memory(err);
}

static bool add_op(struct nsys_reader *reader, struct nsys_record *record, struct rtl_error *err)
{
    static const uint8_t kinds[] = {[NSYS_KERNEL] = RTL_OP_KERNEL,
                                    [NSYS_COPY] = RTL_OP_COPY,
                                    [NSYS_FILL] = RTL_OP_FILL,
                                    [NSYS_GRAPH] = RTL_OP_OTHER};
    struct rtl_trace *trace = reader->trace;
    if (record->kind == NSYS_COPY)
        record->name = rtl_trace_string(
            trace, copy_names[(uint64_t)record->type < RTL_COUNT(copy_names) ? record->type : 0]);
    else if (record->kind != NSYS_KERNEL)
        record->name = rtl_trace_string(trace, record->kind == NSYS_FILL ? "Memset" : "Graph");
    if (record->kind == NSYS_GRAPH)
        rtl_trace_warn(trace, "the kernels inside CUDA graphs are not in the file; profile with "
                              "--cuda-graph-trace=node to have them");
    struct rtl_op op = {.kind = kinds[record->kind], .spelling = record->name};
    size_t index = trace->ops.count;
    rtl_attrs_default(&record->attrs, RTL_ATTR_DEVICE, 0);
    rtl_attrs_fill_op(&record->attrs, NULL, trace, &op);
    return rtl_trace_add_op(trace, &op, err) &&
           (trace->ops.count == index || want_name(reader, record, index, err));
}

static bool add_slice(struct nsys_reader *reader, struct nsys_record *record, struct rtl_error *err)
{
    struct rtl_trace *trace = reader->trace;
    struct rtl_attrs *attrs = &record->attrs;
    bool is_call = record->kind == NSYS_CALL, is_marker = record->kind == NSYS_NVTX;
    struct rtl_slice slice = {.name = record->name,
                              .category = rtl_trace_string(trace, is_call     ? "cuda_runtime"
                                                                  : is_marker ? "nvtx"
                                                                              : "osrt")};
    if (is_marker) {
        /* The other types give names to domains, categories and threads. */
        if (record->type != NVTX_MARK && record->type != NVTX_PUSH_POP &&
            record->type != NVTX_START_END)
            return true;
        bool is_open = record->type != NVTX_MARK && !rtl_attrs_have(attrs, RTL_ATTR_END);
        slice.flags = (record->type == NVTX_START_END ? RTL_SLICE_ASYNC : 0) |
                      (is_open ? RTL_SLICE_UNCLOSED : 0);
        rtl_attrs_default(attrs, RTL_ATTR_END, rtl_attr_or(attrs, RTL_ATTR_START, RTL_UNKNOWN));
    }
    if (record->global_id != RTL_UNKNOWN)
        rtl_attrs_set(attrs, RTL_ATTR_TID, tid_of(record->global_id));
    size_t index = trace->slices.count;
    rtl_attrs_fill_slice(attrs,
                         is_call     ? RTL_ROLE_CALL
                         : is_marker ? RTL_ROLE_MARKER
                                     : RTL_ROLE_NONE,
                         trace, &slice);
    return rtl_trace_add_slice(trace, &slice, err) &&
           (trace->slices.count == index || want_name(reader, record, index, err));
}

bool rtl_nsys_add_record(struct nsys_reader *reader, struct nsys_record *record,
                         struct rtl_error *err)
{
    struct rtl_attrs *attrs = &record->attrs;
    int64_t pid = record->global_id == RTL_UNKNOWN ? RTL_UNKNOWN : rtl_nsys_pid(record->global_id);
    if (record->kind == NSYS_NOTHING)
        return true;
    if (record->kind == NSYS_THREAD_NAME)
        return rtl_map_put(&reader->thread_names,
                           rtl_map_pair((uint32_t)pid, (uint32_t)tid_of(record->global_id)),
                           (uint64_t)record->name_id) ||
               rtl_fail_memory(err);
    /* Each process counts its correlations from 1. */
    uint32_t process = rtl_trace_process(reader->trace, pid);
    uint64_t correlation = (uint64_t)rtl_attr_or(attrs, RTL_ATTR_CORRELATION, 0);
    rtl_attrs_set(attrs, RTL_ATTR_CORRELATION,
                  (int64_t)rtl_correlation_in(process ? process - 1 : 0, correlation));
    rtl_attrs_set(attrs, RTL_ATTR_PID, pid);
    return record->kind <= NSYS_GRAPH ? add_op(reader, record, err)
                                      : add_slice(reader, record, err);
}

static struct rtl_span text_of(const struct nsys_reader *reader, int64_t id)
{
    rtl_str own = (rtl_str)rtl_map_get(&reader->text_ids, (uint64_t)id);
    return (struct rtl_span){rtl_strtab_text(&reader->texts, own),
                             rtl_strtab_size(&reader->texts, own)};
}

/* CUPTI adds the release that last changed a function: "cudaLaunchKernel_v7000". */
static struct rtl_span without_release(struct rtl_span name)
{
    enum { LEAST_DIGITS = 4 };
    size_t size = name.size;
    while (size && rtl_is_digit(name.data[size - 1]))
        size--;
    struct rtl_span stem = {name.data, size};
    if (name.size - size < LEAST_DIGITS || !rtl_span_ends(stem, "_v"))
        return name;
    return (struct rtl_span){name.data, size - 2};
}

static void give_name(struct nsys_reader *reader, const struct nsys_wanted_name *wanted)
{
    struct rtl_trace *trace = reader->trace;
    struct rtl_span text = text_of(reader, wanted->id);
    rtl_str name =
        rtl_trace_intern_span(trace, wanted->kind == NSYS_CALL ? without_release(text) : text);
    if (wanted->kind != NSYS_KERNEL) {
        trace->slices.items[wanted->index].name = name;
        return;
    }
    if (!name) {
        name = rtl_numbered_name(trace, RTL_NAMELESS_KERNEL, wanted->id);
        rtl_trace_count_flaw(trace, &rtl_flaw_nameless_kernel, 1);
    }
    trace->ops.items[wanted->index].spelling = name;
    trace->ops.items[wanted->index].name = rtl_trace_kernel_name(trace, name);
}

static void end_open_ranges(struct rtl_trace *trace)
{
    int64_t end_ns = rtl_last_time(trace), count = 0;
    for (size_t i = 0; i < trace->slices.count; i++) {
        if (trace->slices.items[i].flags & RTL_SLICE_UNCLOSED) {
            trace->slices.items[i].end_ns = end_ns;
            count++;
        }
    }
    rtl_trace_count_flaw(trace, &rtl_flaw_unclosed_slice, count);
}

bool rtl_nsys_finish(struct nsys_reader *reader, struct rtl_error *err)
{
    struct rtl_trace *trace = reader->trace;
    for (size_t i = 0; i < reader->wanted.count; i++)
        give_name(reader, &reader->wanted.items[i]);
    for (uint32_t i = 1; i < trace->threads.count; i++) {
        const uint64_t *name = rtl_map_find(&reader->thread_names,
                                            rtl_map_pair((uint32_t)rtl_thread_pid(trace, i),
                                                         (uint32_t)trace->threads.items[i].tid));
        if (name)
            trace->threads.items[i].name =
                rtl_trace_intern_span(trace, text_of(reader, (int64_t)*name));
    }
    end_open_ranges(trace);
    return rtl_complete_from_launches(trace, err);
}

void rtl_nsys_release(struct nsys_reader *reader)
{
    rtl_strtab_free(&reader->texts);
    rtl_map_free(&reader->text_ids);
    rtl_map_free(&reader->thread_names);
    free(reader->wanted.items);
}
