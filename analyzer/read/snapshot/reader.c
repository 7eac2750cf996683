/*
 * PyTorch's memory snapshot: each device's blocks at one moment, and the latest events before it.
 * It becomes the events that the profiler would have recorded, from the oldest of those on.
 */
#include "read/reader.h"
#include "model/fields.h"
#include "model/memory.h"
#include "read/common/words.h"
#include "read/snapshot/snapshot.h"

#define MOST_BYTES (INT64_C(1) << 50)
#define TAKEN UINT32_MAX /* in a record's note */
enum { MOST_DEVICES = 1024, BLOCK_UNIT = 512 };

static const struct rtl_flaw odd_records = {"odd_record", "records that are repeated or malformed",
                                            true};

struct event {
    const char *name;
    int64_t time_ns, address, bytes, reserved_bytes, device_free;
    uint32_t site;
};

struct device {
    RTL_ARRAY(struct event) earlier, events; /* the first are blocks from before the history */
    struct rtl_map blocks;                   /* by address: 1 + its place in `events` */
    int64_t segments, records, allocated, reserved, largest_free;
};

struct snapshot {
    struct rtl_trace *trace;
    RTL_ARRAY(struct device) devices;
    int64_t first_ns, last_ns;
    bool has_times;
};

/* No pickler of snapshots shares one, and taking each once bounds the work. */
static struct rtl_pickled *take_item(struct snapshot *snapshot, const struct rtl_pickled *list,
                                     size_t index, enum rtl_pickled_type type)
{
    struct rtl_pickled *item = list->list.items[index];
    if (item->type != type || (item->note && item->list.count)) {
        rtl_trace_count_flaw(snapshot->trace, &odd_records, 1);
        return NULL;
    }
    item->note = TAKEN;
    return item;
}

static struct device *device_numbered(struct snapshot *snapshot, int64_t number)
{
    const bool fits = number >= 0 && number < MOST_DEVICES;
    snapshot->trace->out_of_memory |= fits && !RTL_EXTEND(&snapshot->devices, (size_t)number + 1);
    return fits && !snapshot->trace->out_of_memory ? &snapshot->devices.items[number] : NULL;
}

static int64_t bytes_at(const struct rtl_pickled *record, const char *key)
{
    const int64_t bytes = rtl_pickled_integer(record, key, 0);
    return bytes >= 0 && bytes < MOST_BYTES ? bytes : 0;
}

/* Without times, events are a microsecond apart. */
static int64_t time_of(struct snapshot *snapshot, const struct rtl_pickled *record, int64_t place)
{
    const int64_t us = rtl_pickled_integer(record, "time_us", 0);
    const bool is_known = us > 0 && us < RTL_TIME_LIMIT / 2000;
    const int64_t ns = 1000 * (is_known ? us : place + 1);
    snapshot->has_times |= is_known;
    snapshot->first_ns = snapshot->last_ns ? RTL_MIN(snapshot->first_ns, ns) : ns;
    snapshot->last_ns = RTL_MAX(snapshot->last_ns, ns);
    return ns;
}

/* An event has the size that was asked for, and blocks come in units. */
static bool take_block_event(struct device *device, struct event *event, bool frees)
{
    uint64_t *made = rtl_map_at(&device->blocks, (uint64_t)event->address);
    if (!made)
        return false;
    event->bytes = frees && *made ? device->events.items[*made - 1].bytes
                                  : (event->bytes + BLOCK_UNIT - 1) / BLOCK_UNIT * BLOCK_UNIT;
    const struct event earlier = {RTL_ALLOCATOR_EVENT,
                                  .bytes = event->bytes}; /* of no known owner */
    const bool ok = !frees || *made || RTL_PUSH(&device->earlier, earlier);
    *made = frees ? 0 : device->events.count + 1;
    event->bytes = frees ? -event->bytes : event->bytes;
    return ok;
}

static bool take_event(struct snapshot *snapshot, struct device *device,
                       const struct rtl_pickled *record)
{
    const struct rtl_span action = rtl_pickled_text(record, "action");
    struct event event = {RTL_ALLOCATOR_EVENT, time_of(snapshot, record, device->records++),
                          rtl_pickled_integer(record, "addr", 0),
                          .bytes = bytes_at(record, "size")};
    const bool frees = rtl_span_is(action, "free_requested");
    if (rtl_span_starts(action, "segment_")) {
        const bool adds = rtl_span_ends(action, "_alloc") || rtl_span_ends(action, "_map");
        event = (struct event){event.name, event.time_ns,
                               .reserved_bytes = adds ? event.bytes : -event.bytes};
    } else if (rtl_span_is(action, "oom")) {
        event.name = RTL_OUT_OF_MEMORY_EVENT;
        event.device_free = bytes_at(record, "device_free");
    } else if (!frees && !rtl_span_is(action, "alloc")) {
        return true;
    } else if (!take_block_event(device, &event, frees)) {
        return false;
    }
    event.site = event.bytes > 0 ? snapshot_site_of(snapshot->trace, record) : 0;
    return RTL_PUSH(&device->events, event);
}

static bool take_segment(struct snapshot *snapshot, const struct rtl_pickled *segment)
{
    struct device *device = device_numbered(snapshot, rtl_pickled_integer(segment, "device", 0));
    const struct rtl_pickled *blocks = rtl_pickled_at(segment, "blocks", RTL_PICKLED_LIST);
    uint64_t address = (uint64_t)rtl_pickled_integer(segment, "address", 0);
    bool ok = true;
    if (!device)
        return true;
    device->segments++;
    device->reserved = rtl_add_capped(device->reserved, bytes_at(segment, "total_size"));
    for (size_t i = 0; ok && i < rtl_pickled_count(blocks); i++) {
        const struct rtl_pickled *block = take_item(snapshot, blocks, i, RTL_PICKLED_DICT);
        const struct rtl_span state = rtl_pickled_text(block, "state");
        const int64_t bytes = bytes_at(block, "size");
        const uint64_t made = rtl_map_get(&device->blocks, address);
        if (!block)
            break;
        if (rtl_span_is(state, "inactive"))
            device->largest_free = RTL_MAX(device->largest_free, bytes);
        if (rtl_span_is(state, "active_allocated")) {
            device->allocated = rtl_add_capped(device->allocated, bytes);
            if (made)
                device->events.items[made - 1].bytes = bytes;
            ok = made || RTL_PUSH(&device->earlier,
                                  (struct event){RTL_ALLOCATOR_EVENT, 0, (int64_t)address, bytes,
                                                 .site = snapshot_site_of(snapshot->trace, block)});
        }
        address += (uint64_t)bytes;
    }
    return ok;
}

struct figure {
    const char *key;
    int64_t value;
};

static bool add_instant(struct rtl_trace *trace, const struct event *event,
                        const struct figure *figures, size_t count, struct rtl_error *err)
{
    struct rtl_arg args[8];
    for (size_t i = 0; i < count; i++)
        args[i] = (struct rtl_arg){rtl_trace_string(trace, figures[i].key), RTL_ARG_INT,
                                   .integer = figures[i].value};
    args[count] = (struct rtl_arg){0, RTL_ARG_INT, RTL_MEANS_SITE, .integer = event->site};
    const struct rtl_slice slice = {event->time_ns,
                                    event->time_ns,
                                    .args = rtl_trace_args(trace, args, count + 1),
                                    .name = rtl_trace_string(trace, event->name),
                                    .category = rtl_trace_string(trace, "cpu_instant_event"),
                                    .thread = rtl_trace_thread(trace, 0, 0),
                                    .arg_count = (uint16_t)count,
                                    .derived_count = 1,
                                    .flags = RTL_SLICE_INSTANT};
    return rtl_trace_add_slice(trace, &slice, err);
}

static bool add_device(const struct snapshot *snapshot, int64_t number, struct rtl_error *err)
{
    const struct device *device = &snapshot->devices.items[number];
    const size_t earlier = device->earlier.count;
    uint64_t allocated = 0, reserved = (uint64_t)device->reserved;
    bool ok = true;
    for (size_t i = 0; i < device->events.count; i++)
        reserved -= (uint64_t)device->events.items[i].reserved_bytes;
    for (size_t i = 0; ok && i < earlier + device->events.count; i++) {
        struct event event =
            i < earlier ? device->earlier.items[i] : device->events.items[i - earlier];
        const bool has_failed = strcmp(event.name, RTL_OUT_OF_MEMORY_EVENT) == 0;
        event.time_ns = i < earlier ? snapshot->first_ns - 1 : event.time_ns;
        allocated += has_failed ? 0 : (uint64_t)event.bytes;
        reserved += (uint64_t)event.reserved_bytes;
        const struct figure figures[] = {
            {"Device Id", number},
            {"Bytes", event.bytes},
            {has_failed ? "Device Free" : "Addr", has_failed ? event.device_free : event.address},
            {"Total Allocated", (int64_t)allocated},
            {"Total Reserved", (int64_t)reserved}};
        ok = add_instant(snapshot->trace, &event, figures, RTL_COUNT(figures), err);
    }
    const struct figure figures[] = {{"Device Id", number},
                                     {"Total Allocated", device->allocated},
                                     {"Total Reserved", device->reserved},
                                     {"Largest Free Block", device->largest_free},
                                     {"Segments", device->segments},
                                     {"Events", device->records}};
    return ok && (!(device->segments + device->records) ||
                  add_instant(snapshot->trace,
                              &(struct event){"[snapshot]", .time_ns = snapshot->last_ns}, figures,
                              RTL_COUNT(figures), err));
}

/* Those of record_function. */
static bool add_ranges(struct snapshot *snapshot, const struct rtl_pickled *annotations,
                       struct rtl_error *err)
{
    struct rtl_trace *trace = snapshot->trace;
    struct rtl_map starts = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < rtl_pickled_count(annotations); i++) {
        const struct rtl_pickled *record = take_item(snapshot, annotations, i, RTL_PICKLED_DICT);
        if (!snapshot->has_times || rtl_pickled_integer(record, "time_us", 0) <= 0)
            continue;
        const rtl_str name = rtl_trace_intern_span(trace, rtl_pickled_text(record, "name"));
        const int64_t time_ns = time_of(snapshot, record, 0);
        const bool begins = rtl_span_is(rtl_pickled_text(record, "stage"), "START");
        const struct rtl_slice range = {(int64_t)rtl_map_get(&starts, name),
                                        time_ns,
                                        .name = name,
                                        .category = rtl_trace_string(trace, "user_annotation"),
                                        .thread = rtl_trace_thread(trace, 0, 0),
                                        .kind = RTL_SLICE_MARKER};
        ok = (begins || !range.start_ns || rtl_trace_add_slice(trace, &range, err)) &&
             (rtl_map_put(&starts, name, begins ? (uint64_t)time_ns : 0) || rtl_fail_memory(err));
    }
    rtl_map_free(&starts);
    return ok;
}

static bool take_root(struct snapshot *snapshot, const struct rtl_pickled *root,
                      struct rtl_error *err)
{
    /* torch.cuda.memory_snapshot() gives the segments alone. */
    const struct rtl_pickled *segments = root->type == RTL_PICKLED_LIST
                                             ? root
                                             : rtl_pickled_at(root, "segments", RTL_PICKLED_LIST),
                             *histories = rtl_pickled_at(root, "device_traces", RTL_PICKLED_LIST);
    if (!segments || (segments->list.count &&
                      !rtl_pickled_at(*segments->list.items, "total_size", RTL_PICKLED_INTEGER)))
        return rtl_fail(err, "is a pickle, but no memory snapshot of PyTorch's");
    bool ok = true;
    for (size_t i = 0; ok && i < rtl_pickled_count(histories); i++) {
        const struct rtl_pickled *history = take_item(snapshot, histories, i, RTL_PICKLED_LIST);
        struct device *device = device_numbered(snapshot, (int64_t)i);
        for (size_t at = 0; ok && device && at < rtl_pickled_count(history); at++) {
            const struct rtl_pickled *record = take_item(snapshot, history, at, RTL_PICKLED_DICT);
            ok = !record || take_event(snapshot, device, record);
        }
    }
    for (size_t i = 0; ok && i < segments->list.count; i++) {
        const struct rtl_pickled *segment = take_item(snapshot, segments, i, RTL_PICKLED_DICT);
        ok = !segment || take_segment(snapshot, segment);
    }
    if (snapshot->last_ns && !snapshot->has_times)
        rtl_trace_warn(snapshot->trace,
                       "the snapshot has no times, so its events are set 1 us apart");
    ok = (ok || rtl_fail_memory(err)) &&
         add_ranges(snapshot, rtl_pickled_at(root, "external_annotations", RTL_PICKLED_LIST), err);
    for (size_t i = 0; ok && i < snapshot->devices.count; i++)
        ok = add_device(snapshot, (int64_t)i, err);
    return ok;
}

static bool read_snapshot(struct rtl_input *input, struct rtl_trace *trace, struct rtl_error *err)
{
    struct rtl_pickle pickle = {0};
    struct snapshot snapshot = {trace, .first_ns = 1, .last_ns = 0};
    const bool ok = rtl_pickle_read(&pickle, input, err) && take_root(&snapshot, pickle.root, err);
    for (size_t i = 0; i < snapshot.devices.count; i++) {
        free(snapshot.devices.items[i].earlier.items);
        free(snapshot.devices.items[i].events.items);
        rtl_map_free(&snapshot.devices.items[i].blocks);
    }
    free(snapshot.devices.items);
    rtl_pickle_free(&pickle);
    return ok;
}

static bool recognise(const struct rtl_input *input)
{
    return rtl_is_pickle(rtl_input_window(input));
}

/* A folder of traces may have any pickle beside them. */
const struct rtl_reader rtl_snapshot_reader = {
    .format = "pytorch-snapshot", .is_guess = true, .recognise = recognise, .read = read_snapshot};
