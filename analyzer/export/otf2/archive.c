/* The events: each lane of the timeline is a location, and each slice a visit to a region. */
#include "export/otf2/archive.h"

#include "export/layout.h"
#include "model/scan.h"

#include <inttypes.h>

static bool still_well(struct otf2 *otf2, struct rtl_error *err)
{
    return !otf2->failure || rtl_fail(err, "%s: cannot write: %s", otf2->options->path,
                                      OTF2_Error_GetDescription(otf2->failure));
}

/* libotf2 would print its errors, and does not pass all of them on. */
static OTF2_ErrorCode take_error(void *context, const char *file, uint64_t line,
                                 const char *function, OTF2_ErrorCode code, const char *format,
                                 va_list values)
{
    (void)file, (void)line, (void)function, (void)format, (void)values;
    if (code > OTF2_SUCCESS)
        otf2_note(context, code);
    return code;
}

static OTF2_FlushType always_flush(void *context, OTF2_FileType type, OTF2_LocationRef location,
                                   void *caller, bool last)
{
    (void)context, (void)type, (void)location, (void)caller, (void)last;
    return OTF2_FLUSH;
}

/* Refusing a writer its second chunk makes it flush the first, so memory does not grow. */
static void *lend_chunk(void *context, OTF2_FileType type, OTF2_LocationRef location, void **chunk,
                        uint64_t size)
{
    (void)context, (void)type, (void)location;
    return *chunk ? NULL : (*chunk = malloc(size));
}

static void take_chunk_back(void *context, OTF2_FileType type, OTF2_LocationRef location,
                            void **chunk, bool last)
{
    (void)context, (void)type, (void)location, (void)last;
    free(*chunk);
    *chunk = NULL;
}

static bool add_location(struct otf2 *otf2, struct otf2_location location, struct rtl_error *err)
{
    location.writer = OTF2_Archive_GetEvtWriter(otf2->archive, otf2->locations.count);
    otf2_got(otf2, location.writer);
    return still_well(otf2, err) && (RTL_PUSH(&otf2->locations, location) || rtl_fail_memory(err));
}

static bool take_lane(void *context, const struct rtl_lane *lane, struct rtl_error *err)
{
    struct otf2 *otf2 = context;
    const struct rtl_thread *thread = &otf2->trace->threads.items[lane->thread];
    const char *name = *lane->name ? lane->name
                                   : rtl_arena_format(&otf2->arena, "Thread %" PRId64,
                                                      rtl_known_or_zero(thread->tid));
    const struct otf2_location location = {
        .type =
            lane->on_gpu ? OTF2_LOCATION_TYPE_ACCELERATOR_STREAM : OTF2_LOCATION_TYPE_CPU_THREAD,
        .group = {lane->on_gpu, lane->on_gpu ? lane->gpu : thread->process},
        .name = rtl_trace_string(otf2->trace, name),
    };
    return name ? add_location(otf2, location, err) : rtl_fail_memory(err);
}

static bool take_times(struct otf2 *otf2, int64_t start_ns, int64_t end_ns, struct rtl_error *err)
{
    otf2->start_ns = RTL_MIN(otf2->start_ns, start_ns);
    otf2->end_ns = RTL_MAX(otf2->end_ns, end_ns);
    return rtl_check_unsigned_time(otf2->trace, start_ns, err);
}

static void leave_regions(struct otf2 *otf2, struct otf2_location *location, int64_t until_ns)
{
    while (!otf2->failure && location->open.count &&
           location->open.items[location->open.count - 1].end_ns <= until_ns) {
        const struct otf2_open *open = &location->open.items[--location->open.count];
        otf2_note(otf2, OTF2_EvtWriter_Leave(location->writer, NULL, (uint64_t)open->end_ns,
                                             open->region));
    }
}

static bool enter_region(struct otf2 *otf2, uint32_t lane, struct otf2_region region,
                         int64_t start_ns, int64_t end_ns, struct rtl_error *err)
{
    struct otf2_location *location = &otf2->locations.items[lane];
    rtl_str number;
    leave_regions(otf2, location, start_ns);
    if (!take_times(otf2, start_ns, end_ns, err) || !still_well(otf2, err))
        return false;
    if (!rtl_strtab_intern(&otf2->regions, &region, sizeof region, &number) ||
        !RTL_PUSH(&location->open, (struct otf2_open){end_ns, number - 1}))
        return rtl_fail_memory(err);
    location->events += 2;
    otf2_note(otf2, OTF2_EvtWriter_Enter(location->writer, otf2->attributes, (uint64_t)start_ns,
                                         number - 1));
    return still_well(otf2, err);
}

static void add_attribute(struct otf2 *otf2, enum otf2_attribute attribute, uint64_t value)
{
    if (value)
        otf2_note(otf2, OTF2_AttributeList_AddUint64(otf2->attributes, attribute, value));
}

static bool write_slice(void *context, const struct rtl_slice *slice, uint32_t lane,
                        struct rtl_error *err)
{
    bool is_call = slice->kind == RTL_SLICE_CALL;
    struct otf2_region region = {slice->name,
                                 is_call ? OTF2_REGION_ROLE_FUNCTION : OTF2_REGION_ROLE_CODE,
                                 OTF2_PARADIGM_USER};
    if (is_call)
        region.paradigm = slice->domain == RTL_DOMAIN_CUDA ? OTF2_PARADIGM_CUDA : OTF2_PARADIGM_HIP;
    add_attribute(context, OTF2_CORRELATION, slice->correlation);
    return enter_region(context, lane, region, slice->start_ns, slice->end_ns, err);
}

static bool write_op(void *context, const struct rtl_op *op, uint32_t lane, struct rtl_error *err)
{
    static const uint16_t roles[RTL_OP_KINDS] = {
        OTF2_REGION_ROLE_FUNCTION, OTF2_REGION_ROLE_DATA_TRANSFER, OTF2_REGION_ROLE_DATA_TRANSFER,
        OTF2_REGION_ROLE_ARTIFICIAL};
    struct otf2 *otf2 = context;
    const struct rtl_shape *shape = &otf2->trace->shapes.items[op->shape];
    uint64_t work_items = 1, group_size = 1;
    for (int axis = 0; axis < 3; axis++) {
        work_items *= rtl_grid_along(shape, axis);
        group_size *= rtl_workgroup_along(shape, axis);
    }
    add_attribute(otf2, OTF2_CORRELATION, op->correlation);
    add_attribute(otf2, OTF2_BYTES, op->bytes);
    add_attribute(otf2, OTF2_WORK_ITEMS, work_items);
    add_attribute(otf2, OTF2_GROUP_SIZE, group_size);
    return enter_region(otf2, lane,
                        (struct otf2_region){op->name, roles[op->kind], OTF2_PARADIGM_HIP},
                        op->start_ns, op->end_ns, err);
}

static bool keep_sample(void *context, const struct rtl_sample *sample, struct rtl_error *err)
{
    struct otf2 *otf2 = context;
    return !rtl_sample_fits_unsigned(otf2->trace, sample) ||
           (take_times(otf2, sample->time_ns, sample->time_ns, err) &&
            (RTL_PUSH(&otf2->samples, *sample) || rtl_fail_memory(err)));
}

static int by_counter_and_time(const void *left, const void *right)
{
    const struct rtl_sample *a = left, *b = right;
    return a->counter != b->counter ? RTL_ORDER(a->counter, b->counter)
                                    : RTL_ORDER(a->time_ns, b->time_ns);
}

static bool add_metric(struct otf2 *otf2, uint32_t index, struct rtl_error *err)
{
    const struct rtl_counter *counter = &otf2->trace->counters.items[index];
    const struct otf2_location location = {
        .type = OTF2_LOCATION_TYPE_METRIC,
        .group = {counter->gpu != 0, counter->gpu ? counter->gpu : counter->process},
        .name = counter->name};
    return add_location(otf2, location, err) &&
           (RTL_PUSH(&otf2->metrics, index) || rtl_fail_memory(err));
}

static bool write_samples(struct otf2 *otf2, struct rtl_error *err)
{
    RTL_SORT(&otf2->samples, by_counter_and_time);
    for (size_t i = 0; i < otf2->samples.count && !otf2->failure; i++) {
        const struct rtl_sample *sample = &otf2->samples.items[i];
        if ((!i || sample[-1].counter != sample->counter) &&
            !add_metric(otf2, sample->counter, err))
            return false;
        struct otf2_location *location = &otf2->locations.items[otf2->locations.count - 1];
        location->events++;
        otf2_note(otf2,
                  OTF2_EvtWriter_Metric(location->writer, NULL, (uint64_t)sample->time_ns,
                                        (OTF2_MetricRef)otf2->metrics.count - 1, 1,
                                        &(OTF2_Type){OTF2_TYPE_DOUBLE},
                                        &(OTF2_MetricValue){.floating_point = sample->value}));
    }
    return true;
}

static bool write_events(struct otf2 *otf2, struct rtl_error *err)
{
    const struct rtl_timeline_visitor timeline = {otf2, take_lane, write_slice, .op = write_op};
    const struct rtl_visitor samples = {otf2, RTL_DETAIL_ALL, .sample = keep_sample};
    if (!rtl_timeline_walk(otf2->trace, otf2->options, &timeline, err) ||
        !rtl_trace_scan(otf2->trace, &samples, err) || !write_samples(otf2, err))
        return false;
    /* Readers refuse an archive with no location. */
    if (!otf2->locations.count && !take_lane(otf2, &(struct rtl_lane){.name = ""}, err))
        return false;
    for (size_t i = 0; i < otf2->locations.count && !otf2->failure; i++) {
        leave_regions(otf2, &otf2->locations.items[i], INT64_MAX);
        if (!otf2->failure)
            otf2_note(otf2,
                      OTF2_Archive_CloseEvtWriter(otf2->archive, otf2->locations.items[i].writer));
    }
    if (!otf2->failure)
        otf2_note(otf2, OTF2_Archive_CloseEvtFiles(otf2->archive));
    return still_well(otf2, err);
}

static bool open_archive(struct otf2 *otf2, const char *folder, const char *name,
                         struct rtl_error *err)
{
    static const OTF2_FlushCallbacks flushing = {.otf2_pre_flush = always_flush};
    static const OTF2_MemoryCallbacks memory = {lend_chunk, take_chunk_back};
    otf2->attributes = OTF2_AttributeList_New();
    otf2->archive =
        OTF2_Archive_Open(folder, name, OTF2_FILEMODE_WRITE, OTF2_CHUNK_SIZE_MIN,
                          OTF2_UNDEFINED_UINT64, OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
    OTF2_Archive *archive = otf2->archive;
    if (otf2_got(otf2, otf2->attributes) && otf2_got(otf2, archive) &&
        otf2_note(otf2, OTF2_Archive_SetFlushCallbacks(archive, &flushing, NULL)) &&
        otf2_note(otf2, OTF2_Archive_SetMemoryCallbacks(archive, &memory, NULL)) &&
        otf2_note(otf2, OTF2_Archive_SetSerialCollectiveCallbacks(archive)) &&
        otf2_note(otf2, OTF2_Archive_SetCreator(archive, "rtl " RTL_VERSION)))
        otf2_note(otf2, OTF2_Archive_OpenEvtFiles(archive));
    return still_well(otf2, err);
}

bool otf2_write_archive(struct rtl_trace *trace, const char *folder, const char *name,
                        const struct rtl_export_options *options, struct rtl_error *err)
{
    struct otf2 otf2 = {.trace = trace, .options = options, .start_ns = INT64_MAX};
    OTF2_ErrorCallback earlier = OTF2_Error_RegisterCallback(take_error, &otf2);
    rtl_trace_count_flaw(trace, &rtl_unexported_flow, (int64_t)trace->flows.count);
    bool ok = open_archive(&otf2, folder, name, err) && write_events(&otf2, err);
    if (ok)
        otf2_write_definitions(&otf2);
    /* After a failed write libotf2 3.0 has freed a buffer that closing would use, so it is left. */
    if (otf2.archive && !otf2.failure)
        otf2_note(&otf2, OTF2_Archive_Close(otf2.archive));
    if (otf2.attributes)
        OTF2_AttributeList_Delete(otf2.attributes);
    OTF2_Error_RegisterCallback(earlier, NULL);
    for (size_t i = 0; i < otf2.locations.count; i++)
        free(otf2.locations.items[i].open.items);
    free(otf2.locations.items);
    free(otf2.samples.items);
    free(otf2.metrics.items);
    rtl_strtab_free(&otf2.regions);
    rtl_arena_free(&otf2.arena);
    return ok && (trace->out_of_memory ? rtl_fail_memory(err) : still_well(&otf2, err));
}
