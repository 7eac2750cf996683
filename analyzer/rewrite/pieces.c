/* A loaded trace whose events are assigned to numbered parts, written some parts at a time. */
#include "rewrite/pieces.h"

#include <stdlib.h>
#include <sys/stat.h>

#include "rewrite/records.h"

enum list { OPS, SLICES, SAMPLES, FLOWS, PC_SAMPLES, RECORDS, LISTS };
enum { IN_NONE = -1, IN_ALL = -2, NOT_AN_EVENT = -3 };

/* Indexes, by part. */
struct assigned {
    struct rtl_keyed *items;
    size_t count, capacity;
};

struct rtl_pieces {
    struct rtl_trace *trace;
    const struct rtl_exporter *exporter;
    const struct rtl_assigner *assigner;
    struct assigned lists[LISTS];
    bool out_of_memory;
    /* For copying records. */
    int32_t *by_order;
    struct rtl_map by_correlation, open_slices;
    RTL_ARRAY(struct rtl_keyed)
    begun; /* the part of each begin, and 1 + the index of the one around it */
    RTL_ARRAY(struct rtl_span) records, headers; /* a header is its key, and then its value */
    struct rtl_arena arena;
};

static void assign(struct rtl_pieces *pieces, enum list list, ptrdiff_t part, size_t index)
{
    if (part != IN_NONE)
        pieces->out_of_memory |=
            !RTL_PUSH(&pieces->lists[list], (struct rtl_keyed){part, (uint32_t)index});
}

static ptrdiff_t part_at(const struct rtl_pieces *pieces, int64_t start_ns, int64_t end_ns)
{
    return pieces->assigner->of_time(pieces->assigner->context, start_ns, end_ns);
}

static void note_record(struct rtl_pieces *pieces, uint32_t order, uint64_t correlation,
                        ptrdiff_t part)
{
    if (!pieces->by_order || order >= pieces->trace->record_count)
        return;
    pieces->by_order[order] = (int32_t)part;
    if (correlation && part >= 0)
        pieces->out_of_memory |=
            !rtl_map_put(&pieces->by_correlation, correlation, (uint64_t)part + 1);
}

static void assign_events(struct rtl_pieces *pieces)
{
    const struct rtl_trace *trace = pieces->trace;
    for (size_t i = 0; i < trace->slices.count; i++) {
        const struct rtl_slice *slice = &trace->slices.items[i];
        ptrdiff_t part = part_at(pieces, slice->start_ns, slice->end_ns);
        assign(pieces, SLICES, part, i);
        note_record(pieces, slice->order, slice->correlation, part);
    }
    for (size_t i = 0; i < trace->ops.count; i++) {
        const struct rtl_op *op = &trace->ops.items[i];
        ptrdiff_t part = pieces->assigner->of_op(pieces->assigner->context, op);
        assign(pieces, OPS, part, i);
        note_record(pieces, op->order, op->correlation, part);
    }
    for (size_t i = 0; i < trace->samples.count; i++)
        assign(pieces, SAMPLES,
               part_at(pieces, trace->samples.items[i].time_ns, trace->samples.items[i].time_ns),
               i);
    for (size_t i = 0; i < trace->flows.count; i++)
        assign(pieces, FLOWS,
               part_at(pieces, trace->flows.items[i].time_ns, trace->flows.items[i].time_ns), i);
}

/* They go with their kernels. Mere counts are the whole run's, and go nowhere. */
static void assign_pc_samples(struct rtl_pieces *pieces)
{
    struct rtl_trace *trace = pieces->trace;
    const struct assigned *ops = &pieces->lists[OPS];
    struct rtl_map parts = {0};
    for (size_t i = 0; trace->pc_samples.count && i < ops->count; i++)
        pieces->out_of_memory |= !rtl_map_put(
            &parts, rtl_op_key_hash(rtl_op_key_of(&trace->ops.items[ops->items[i].index])),
            (uint64_t)ops->items[i].key + 1);
    for (size_t i = 0; i < trace->pc_samples.count; i++) {
        const struct rtl_pc_sample *sample = &trace->pc_samples.items[i];
        assign(pieces, PC_SAMPLES,
               rtl_pc_sample_has_op(sample)
                   ? (ptrdiff_t)rtl_map_get(&parts, rtl_op_key_hash(sample->op)) - 1
                   : part_at(pieces, sample->time_ns, sample->time_ns),
               i);
    }
    for (size_t i = 0; i < trace->hot_spots.count; i++)
        trace->hot_spots.items[i].untimed = 0;
    rtl_map_free(&parts);
}

/* An end goes where its begin went. */
static ptrdiff_t pair_up(struct rtl_pieces *pieces, const struct rtl_record *record, ptrdiff_t part)
{
    bool is_async = record->phase == 'b' || record->phase == 'e';
    uint64_t *top =
        rtl_map_at(&pieces->open_slices,
                   rtl_map_pair((uint32_t)record->pid,
                                is_async ? ~(uint32_t)record->id : (uint32_t)record->tid));
    if (top && (record->phase == 'E' || record->phase == 'e')) {
        if (!*top)
            return IN_NONE;
        const struct rtl_keyed begin = pieces->begun.items[*top - 1];
        *top = begin.index;
        return begin.key;
    }
    if (top && RTL_PUSH(&pieces->begun, (struct rtl_keyed){part, (uint32_t)*top}))
        *top = pieces->begun.count;
    else
        pieces->out_of_memory = true;
    return part;
}

static ptrdiff_t part_of_record(struct rtl_pieces *pieces, const struct rtl_record *record)
{
    if (record->phase == 'M' || record->time_ns == RTL_UNKNOWN)
        return IN_ALL;
    if (rtl_span_is(record->category, "ac2g"))
        return (ptrdiff_t)rtl_map_get(&pieces->by_correlation, (uint64_t)record->id) - 1;
    ptrdiff_t part = record->order < pieces->trace->record_count ? pieces->by_order[record->order]
                                                                 : NOT_AN_EVENT;
    if (part == NOT_AN_EVENT)
        part = part_at(pieces, record->time_ns, record->time_ns);
    return record->phase && strchr("BEbe", record->phase) ? pair_up(pieces, record, part) : part;
}

static struct rtl_span kept(struct rtl_pieces *pieces, struct rtl_span text)
{
    const char *copy = rtl_arena_copy(&pieces->arena, text.size ? text.data : "", text.size);
    pieces->out_of_memory |= !copy;
    return (struct rtl_span){copy, copy ? text.size : 0};
}

static void keep_record(void *context, const struct rtl_record *record)
{
    struct rtl_pieces *pieces = context;
    ptrdiff_t part = part_of_record(pieces, record);
    if (part == IN_NONE)
        return;
    assign(pieces, RECORDS, part, pieces->records.count);
    pieces->out_of_memory |= !RTL_PUSH(&pieces->records, kept(pieces, record->text));
}

static void keep_header(void *context, struct rtl_span key, struct rtl_span value)
{
    struct rtl_pieces *pieces = context;
    pieces->out_of_memory |= !RTL_PUSH(&pieces->headers, kept(pieces, key)) ||
                             !RTL_PUSH(&pieces->headers, kept(pieces, value));
}

bool rtl_pieces_assign(struct rtl_trace *trace, const struct rtl_exporter *exporter,
                       const struct rtl_assigner *assigner, struct rtl_pieces **result,
                       struct rtl_error *err)
{
    struct rtl_pieces *pieces = *result = malloc(sizeof *pieces);
    if (!pieces)
        return rtl_fail_memory(err);
    *pieces = (struct rtl_pieces){trace, exporter, .assigner = assigner};
    struct stat status;
    if (exporter == rtl_exporters[0] && strcmp(trace->format, "chrome-json") == 0 &&
        stat(trace->path, &status) == 0 && S_ISREG(status.st_mode)) {
        pieces->by_order = malloc(((size_t)trace->record_count + 1) * sizeof *pieces->by_order);
        if (!pieces->by_order)
            return rtl_fail_memory(err);
        for (size_t i = 0; i < trace->record_count; i++)
            pieces->by_order[i] = NOT_AN_EVENT;
    }
    assign_events(pieces);
    assign_pc_samples(pieces);
    const struct rtl_record_visitor keeper = {pieces, keep_record, keep_header};
    if (pieces->by_order && !rtl_records_walk(trace->path, &keeper, err))
        return false;
    for (int list = 0; list < LISTS; list++)
        pieces->out_of_memory |=
            !rtl_sort_keyed(pieces->lists[list].items, pieces->lists[list].count);
    return !pieces->out_of_memory || rtl_fail_memory(err);
}

/* How many are in parts before this one. */
static size_t count_before(const struct assigned *list, int64_t part)
{
    return RTL_LOWER_BOUND(list->items, list->count, key, part);
}

static void put_records(const struct rtl_pieces *pieces, int64_t first, int64_t end,
                        struct rtl_output *out, int64_t *events)
{
    const struct assigned *list = &pieces->lists[RECORDS];
    for (size_t i = count_before(list, first); i < list->count && list->items[i].key < end; i++) {
        const struct rtl_span text = pieces->records.items[list->items[i].index];
        rtl_output_text(out, (*events)++ ? ",\n" : "\n");
        rtl_output_bytes(out, text.data, text.size);
    }
}

static bool write_records(const struct rtl_pieces *pieces, size_t first, size_t end,
                          const char *path, int64_t *events, struct rtl_error *err)
{
    struct rtl_output out;
    if (!rtl_output_open(&out, path, pieces->trace->path, err))
        return false;
    rtl_output_char(&out, '{');
    for (size_t i = 0; i + 1 < pieces->headers.count; i += 2) {
        const struct rtl_span *header = &pieces->headers.items[i];
        rtl_output_json_string(&out, header[0].data, header[0].size);
        rtl_output_char(&out, ':');
        rtl_output_bytes(&out, header[1].data, header[1].size);
        rtl_output_text(&out, ",\n");
    }
    rtl_output_text(&out, "\"traceEvents\":[");
    put_records(pieces, (int64_t)first, (int64_t)end, &out, events);
    put_records(pieces, IN_ALL, IN_ALL + 1, &out, events);
    rtl_output_text(&out, "\n]}\n");
    return rtl_output_commit(&out, err);
}

/* A copy of the items in parts [first, end); NULL when out of memory. */
static void *gather(const struct assigned *list, size_t first, size_t end, const void *items,
                    size_t item_size, size_t *count)
{
    size_t from = count_before(list, (int64_t)first);
    *count = count_before(list, (int64_t)end) - from;
    char *copy = malloc(RTL_MAX(*count * item_size, (size_t)1));
    for (size_t i = 0; copy && i < *count; i++)
        memcpy(copy + i * item_size, (const char *)items + list->items[from + i].index * item_size,
               item_size);
    return copy;
}

#define NARROW(field, list)                                                           \
    (trace->field.items = gather(&pieces->lists[list], first, end, whole.field.items, \
                                 sizeof *whole.field.items, &trace->field.count),     \
     *events += (int64_t)trace->field.count, ok &= trace->field.items != NULL)
#define WIDEN(field) (free(trace->field.items), trace->field = whole.field)

/* For the time of the export, the trace has only these parts' events. */
static bool write_events(const struct rtl_pieces *pieces, size_t first, size_t end,
                         const char *path, int64_t *events, struct rtl_error *err)
{
    struct rtl_trace *trace = pieces->trace;
    const struct rtl_trace whole = *trace;
    bool ok = true;
    NARROW(ops, OPS);
    NARROW(slices, SLICES);
    NARROW(samples, SAMPLES);
    NARROW(flows, FLOWS);
    NARROW(pc_samples, PC_SAMPLES);
    *events -= (int64_t)trace->pc_samples.count;
    trace->losses.count = 0; /* which are the whole run's */
    ok = ok ? rtl_export(pieces->exporter, trace, &(struct rtl_export_options){.path = path}, err)
            : rtl_fail_memory(err);
    trace->losses.count = whole.losses.count;
    WIDEN(ops);
    WIDEN(slices);
    WIDEN(samples);
    WIDEN(flows);
    WIDEN(pc_samples);
    return ok;
}

bool rtl_pieces_write(struct rtl_pieces *pieces, size_t first, size_t end, const char *path,
                      int64_t *events, struct rtl_error *err)
{
    *events = 0;
    return (pieces->by_order ? write_records : write_events)(pieces, first, end, path, events, err);
}

void rtl_pieces_destroy(struct rtl_pieces *pieces)
{
    if (!pieces)
        return;
    for (int list = 0; list < LISTS; list++)
        free(pieces->lists[list].items);
    free(pieces->by_order);
    rtl_map_free(&pieces->by_correlation);
    rtl_map_free(&pieces->open_slices);
    free(pieces->begun.items);
    free(pieces->records.items);
    free(pieces->headers.items);
    rtl_arena_free(&pieces->arena);
    free(pieces);
}
