/* The events. Each has a row in rocpd_event, whose stack_id joins a call to its ops. */
#include "export/rocpd/rocpd.h"

#include "export/database_file.h"
#include "export/export.h"
#include "model/fields.h"
#include "model/links.h"
#include "model/scan.h"

#include <math.h>

static int64_t add_event(struct rocpd_export *rocpd, int64_t category, uint64_t correlation)
{
    int64_t id = ++rocpd->events;
    rocpd_store_add(&rocpd->store, ROCPD_EVENT, RTL_INTEGERS(id, category, (int64_t)correlation),
                    NULL);
    return id;
}

static void add_args(struct rocpd_export *rocpd, int64_t event, const struct rtl_arg *args,
                     size_t count)
{
    struct rtl_trace *trace = rocpd->trace;
    struct rtl_arena repairs = {0};
    char number[RTL_NUMBER_ROOM];
    for (size_t i = 0; i < count; i++)
        rocpd_store_add(
            &rocpd->store, ROCPD_ARG, RTL_INTEGERS(event, (int64_t)i),
            ROCPD_TEXTS(rtl_export_text(trace, &repairs, rtl_trace_text(trace, args[i].key)),
                        rtl_export_text(trace, &repairs, rtl_arg_text(&args[i], number))));
    rtl_arena_free(&repairs);
}

static void add_counters(struct rocpd_export *rocpd, const struct rtl_op *op, int64_t pid,
                         int64_t event)
{
    for (size_t i = 0; i < op->arg_count; i++) {
        const struct rtl_counter counter = {.name = op->args[i].key,
                                            .gpu = rtl_op_gpu(rocpd->trace, op)};
        double value;
        if (rtl_counter_value(rocpd->trace, &op->args[i], &value))
            rocpd_store_add_value(&rocpd->store, event, rocpd_counter(rocpd, pid, &counter), value);
    }
}

static int64_t *describe_dispatch(struct rocpd_export *rocpd, const struct rtl_op *op, int64_t *to)
{
    const struct rtl_shape *shape = &rocpd->trace->shapes.items[op->shape];
    *to++ = v3_gpu_agent(&rocpd->numbers, rtl_op_gpu(rocpd->trace, op));
    *to++ = v3_kernel_id(&rocpd->numbers, op);
    *to++ = (int64_t)v3_dispatch_id(&rocpd->numbers, op);
    *to++ = shape->scratch;
    *to++ = shape->lds;
    for (int axis = 0; axis < 3; axis++)
        *to++ = rtl_workgroup_along(shape, axis);
    for (int axis = 0; axis < 3; axis++)
        *to++ = (int64_t)rtl_grid_along(shape, axis);
    return to;
}

static int64_t *describe_copy(struct rocpd_export *rocpd, const struct rtl_op *op, int64_t *to)
{
    to[0] = rocpd_word(rocpd, v3_copy_operations[v3_copy_operation(op)]);
    v3_copy_agents(&rocpd->numbers, op, &to[1], &to[2]);
    to[3] = op->flags & RTL_OP_HAS_BYTES ? (int64_t)op->bytes : RTL_INSERT_NULL;
    return to + 4;
}

static bool write_op(void *context, const struct rtl_op *op, struct rtl_error *err)
{
    enum { SHARED_COLUMNS = 8 };
    struct rocpd_export *rocpd = context;
    enum v3_kind kind = v3_kind_of_op(op);
    if (kind == V3_NO_KIND) {
        rtl_trace_count_flaw(rocpd->trace, &rtl_unexported_op, 1);
        return true;
    }
    const struct rtl_queue *queue = &rocpd->trace->queues.items[op->queue];
    struct rocpd_place place =
        rocpd_place(rocpd, rtl_op_pid(rocpd->trace, op), op->thread, op->start_ns, op->end_ns);
    int64_t event = add_event(rocpd, rocpd_word(rocpd, v3_kinds[kind].name), op->correlation);
    int64_t row[RTL_INSERT_COLUMNS] = {place.pid,
                                       place.thread,
                                       op->start_ns,
                                       op->end_ns,
                                       rocpd_queue(rocpd, place.pid, queue->id),
                                       rocpd_stream(rocpd, place.pid, queue->stream),
                                       rocpd_string(rocpd, op->range),
                                       event};
    int64_t *end =
        (kind == V3_COPY ? describe_copy : describe_dispatch)(rocpd, op, row + SHARED_COLUMNS);
    rocpd_store_add(&rocpd->store, kind == V3_COPY ? ROCPD_COPY : ROCPD_DISPATCH, row,
                    (size_t)(end - row), NULL);
    if (kind == V3_DISPATCH)
        add_counters(rocpd, op, place.pid, event);
    return rocpd_store_check(&rocpd->store, rocpd->path, err);
}

static int64_t add_marker_event(struct rocpd_export *rocpd, const struct rtl_slice *marker,
                                int64_t category)
{
    const char *message =
        rtl_export_text(rocpd->trace, &rocpd->arena, rtl_trace_text(rocpd->trace, marker->name));
    int64_t id = ++rocpd->events;
    rocpd_store_add(&rocpd->store, ROCPD_MARKER_EVENT,
                    RTL_INTEGERS(id, category, (int64_t)marker->correlation), ROCPD_TEXTS(message));
    return id;
}

static void add_allocation(struct rocpd_export *rocpd, const struct rtl_slice *slice,
                           struct rocpd_place place, int64_t event,
                           const struct rtl_memory_event *memory)
{
    static const char *const words[RTL_MEMORY_OPERATIONS][3] = {
        {"ALLOC", "REAL"},    {"ALLOC", "VIRTUAL"}, {"FREE", "REAL"},      {"FREE", "VIRTUAL"},
        {"ALLOC", "SCRATCH"}, {"FREE", "SCRATCH"},  {"RECLAIM", "SCRATCH"}};
    rocpd_store_add(&rocpd->store, ROCPD_ALLOCATION,
                    RTL_INTEGERS(place.pid, place.thread, slice->start_ns, slice->end_ns,
                                 v3_memory_agent(&rocpd->numbers, memory), memory->address,
                                 memory->bytes, rocpd_queue(rocpd, place.pid, memory->queue),
                                 event),
                    words[memory->operation]);
}

/* A region can be of any category, so slices that rocprofv3 does not know keep their own. */
static bool write_slice(void *context, const struct rtl_slice *slice, struct rtl_error *err)
{
    struct rocpd_export *rocpd = context;
    enum v3_kind kind = v3_kind_of_slice(rocpd->trace, slice);
    struct rocpd_place place = rocpd_place(rocpd, rtl_thread_pid(rocpd->trace, slice->thread),
                                           slice->thread, slice->start_ns, slice->end_ns);
    int64_t category =
        kind ? rocpd_word(rocpd, v3_kinds[kind].name) : rocpd_string(rocpd, slice->category);
    bool is_marker = kind == V3_MARKER;
    int64_t event = is_marker ? add_marker_event(rocpd, slice, category)
                              : add_event(rocpd, category, slice->correlation);
    struct rtl_memory_event memory;
    if (rtl_memory_event_of(rocpd->trace, slice, &memory)) {
        add_allocation(rocpd, slice, place, event, &memory);
        return rocpd_store_check(&rocpd->store, rocpd->path, err);
    }
    int64_t name = is_marker && slice->name
                       ? rocpd_word(rocpd, v3_marker_operations[v3_marker_operation(slice)])
                       : rocpd_string(rocpd, slice->name);
    if (is_marker && slice->flags & RTL_SLICE_INSTANT)
        rocpd_store_add(&rocpd->store, ROCPD_SAMPLE,
                        RTL_INTEGERS(rocpd_track(rocpd, place, name), slice->start_ns, event),
                        NULL);
    else
        rocpd_store_add(
            &rocpd->store, ROCPD_REGION,
            RTL_INTEGERS(place.pid, place.thread, slice->start_ns, slice->end_ns, name, event),
            NULL);
    add_args(rocpd, event, slice->args, slice->arg_count);
    return rocpd_store_check(&rocpd->store, rocpd->path, err);
}

static bool write_sample(void *context, const struct rtl_sample *sample, struct rtl_error *err)
{
    struct rocpd_export *rocpd = context;
    const struct rtl_trace *trace = rocpd->trace;
    const struct rtl_counter *counter = &trace->counters.items[sample->counter];
    if (!isfinite(sample->value) || rtl_is_memory_in_use(trace, sample))
        return true;
    /* Every row needs a process, so a GPU's samples go to the first. */
    uint32_t process = counter->gpu && trace->processes.count > 1 ? 1 : counter->process;
    struct rocpd_place place = rocpd_place(rocpd, trace->processes.items[process].pid, 0,
                                           sample->time_ns, sample->time_ns);
    int64_t event = add_event(rocpd, rocpd_word(rocpd, "counter"), 0);
    int64_t track = rocpd_track(rocpd, place, rocpd_string(rocpd, counter->name));
    rocpd_store_add(&rocpd->store, ROCPD_SAMPLE, RTL_INTEGERS(track, sample->time_ns, event), NULL);
    rocpd_store_add_value(&rocpd->store, event, rocpd_counter(rocpd, place.pid, counter),
                          sample->value);
    return rocpd_store_check(&rocpd->store, rocpd->path, err);
}

static bool fill_database(struct rocpd_export *rocpd, const char *temporary, const char *shortfall,
                          struct rtl_error *err)
{
    struct rtl_trace *trace = rocpd->trace;
    const struct rtl_visitor events = {rocpd, RTL_DETAIL_ALL, write_op, write_slice,
                                       .sample = write_sample};
    rocpd_store_open(&rocpd->store, temporary, shortfall);
    rtl_trace_count_flaw(trace, &rtl_unexported_flow, (int64_t)trace->flows.count);
    if (!rtl_link_launches(trace, err) || !v3_load_pc_samples(trace, err) ||
        !rtl_trace_scan(trace, &events, err))
        return false;
    rocpd_write_pc_samples(rocpd);
    rocpd_write_info(rocpd);
    rocpd_store_commit(&rocpd->store);
    return trace->out_of_memory ? rtl_fail_memory(err)
                                : rocpd_store_check(&rocpd->store, rocpd->path, err);
}

static bool write_rocpd(struct rtl_trace *trace, const struct rtl_export_options *options,
                        struct rtl_error *err)
{
    struct rocpd_export rocpd = {
        .trace = trace, .path = options->path, .numbers = v3_numbers_for(trace)};
    struct rtl_database_file file;
    bool ok = rtl_database_file_begin(&file, options->path, trace->path, err) &&
              fill_database(&rocpd, file.draft.temporary, options->shortfall, err);
    rocpd_store_close(&rocpd.store);
    ok = ok && rtl_database_file_commit(&file, err);
    rtl_database_file_discard(&file);
    v3_numbers_free(&rocpd.numbers);
    rtl_arena_free(&rocpd.arena);
    rtl_map_free(&rocpd.strings);
    rtl_map_free(&rocpd.streams);
    rtl_claims_free(&rocpd.threads);
    rtl_claims_free(&rocpd.queues);
    rtl_strtab_free(&rocpd.tracks);
    rtl_strtab_free(&rocpd.counters);
    free(rocpd.lives.items);
    return ok;
}

/* AMD's schema quotes the names of its columns. */
static enum rtl_existing classify_rocpd(const struct rtl_found_file *found,
                                        const struct rtl_file_kind *kind)
{
    (void)kind;
    return rtl_classify_trace(
        found, "rocpd",
        rtl_found_has_row(found, "SELECT 1 FROM sqlite_master WHERE sql GLOB 'CREATE TABLE "
                                 "rocpd_metadata* (id INTEGER PRIMARY KEY, tag TEXT, *'"));
}

const struct rtl_exporter rtl_exporter_rocpd = {
    .name = "rocpd",
    .description = "rocprofv3's database",
    .extensions = {"_results.db", ".rocpd"},
    .has_no_arrows = true,
    .is_binary = true,
    .kind = {"a rocpd database", "_results.db", .classify = classify_rocpd},
    .write = write_rocpd,
};
