/* What every format is read into. */
#include "model/trace.h"

#include "model/scan.h"
#include "model/selection.h"
#include "text/demangle.h"

#include <stdarg.h>
#include <stdio.h>

_Static_assert(sizeof(struct rtl_queue) == 32, "a queue is its own key, so it has no padding");
_Static_assert(sizeof(struct rtl_shape) == 64, "a shape is its own key, so it has no padding");

const struct rtl_flaw rtl_impossible_times = {
    "impossible_times", "events that end before they start, or have an impossible time", true};

struct rtl_trace *rtl_trace_create(const char *path)
{
    struct rtl_trace *trace = calloc(1, sizeof *trace);
    if (!trace)
        return NULL;
    trace->path = strdup(path);
    trace->format = "";
    const struct rtl_gpu gpu = {.id = RTL_UNKNOWN, .agent = RTL_UNKNOWN, .handle = RTL_UNKNOWN};
    const struct rtl_queue queue = {.pid = RTL_UNKNOWN, .id = RTL_UNKNOWN, .stream = RTL_UNKNOWN};
    if (trace->path && RTL_PUSH(&trace->gpus, gpu) && RTL_PUSH(&trace->queues, queue) &&
        RTL_PUSH(&trace->processes, (struct rtl_process){.pid = RTL_UNKNOWN}) &&
        RTL_PUSH(&trace->threads, (struct rtl_thread){.tid = RTL_UNKNOWN}) &&
        RTL_EXTEND(&trace->shapes, 1) && RTL_EXTEND(&trace->counters, 1) &&
        RTL_EXTEND(&trace->locations, 1) && RTL_EXTEND(&trace->frames, 1) &&
        RTL_EXTEND(&trace->library_calls, 1) && RTL_EXTEND(&trace->sites, 1))
        return trace;
    rtl_trace_destroy(trace);
    return NULL;
}

void rtl_trace_destroy(struct rtl_trace *trace)
{
    if (!trace)
        return;
    if (trace->source)
        trace->source->destroy(trace->source);
    rtl_selection_destroy(trace->selection);
    void *lists[] = {
        trace->gpus.items,       trace->queues.items,     trace->processes.items,
        trace->threads.items,    trace->shapes.items,     trace->counters.items,
        trace->ops.items,        trace->slices.items,     trace->samples.items,
        trace->flows.items,      trace->totals.items,     trace->losses.items,
        trace->flaws.items,      trace->warnings.items,   trace->notes.items,
        trace->properties.items, trace->programs.items,   trace->hot_spots.items,
        trace->incidents.items,  trace->waits.items,      trace->frames.items,
        trace->meanings.items,   trace->locations.items,  trace->library_calls.items,
        trace->sites.items,      trace->pc_samples.items,
    };
    for (size_t i = 0; i < RTL_COUNT(lists); i++)
        free(lists[i]);
    rtl_strtab_free(&trace->strings);
    rtl_strtab_free(&trace->queue_keys);
    rtl_strtab_free(&trace->process_keys);
    rtl_strtab_free(&trace->thread_keys);
    rtl_strtab_free(&trace->shape_keys);
    rtl_strtab_free(&trace->counter_keys);
    rtl_strtab_free(&trace->hot_spot_keys);
    rtl_strtab_free(&trace->location_keys);
    rtl_strtab_free(&trace->frame_keys);
    rtl_strtab_free(&trace->library_call_keys);
    rtl_strtab_free(&trace->site_keys);
    rtl_map_free(&trace->kernel_names);
    rtl_map_free(&trace->copy_directions);
    rtl_map_free(&trace->call_roles);
    rtl_map_free(&trace->batches);
    rtl_arena_free(&trace->arena);
    free(trace->path);
    free(trace);
}

static uint32_t run_out(struct rtl_trace *trace)
{
    trace->out_of_memory = true;
    return 0;
}

static uint32_t number_of(struct rtl_trace *trace, struct rtl_strtab *keys, const void *key,
                          size_t size)
{
    rtl_str id;
    return rtl_strtab_intern(keys, key, size, &id) ? id : run_out(trace);
}

rtl_str rtl_trace_intern(struct rtl_trace *trace, const char *text, size_t size)
{
    return number_of(trace, &trace->strings, text, size);
}

rtl_str rtl_trace_kernel_name(struct rtl_trace *trace, rtl_str spelling)
{
    rtl_str name = (rtl_str)rtl_map_get(&trace->kernel_names, spelling);
    if (name || !spelling)
        return name;
    char *plain =
        rtl_demangle(rtl_trace_text(trace, spelling), rtl_strtab_size(&trace->strings, spelling));
    if (!plain)
        return run_out(trace);
    name = rtl_trace_string(trace, plain);
    free(plain);
    return rtl_map_put(&trace->kernel_names, spelling, name) ? name : run_out(trace);
}

uint32_t rtl_trace_gpu(struct rtl_trace *trace, int64_t id)
{
    for (size_t i = 0; i < trace->gpus.count; i++)
        if (trace->gpus.items[i].id == id)
            return (uint32_t)i;
    /* Copies hold a GPU in 16 bits. Only a corrupt file has more, and those become "not known". */
    if (trace->gpus.count > UINT16_MAX)
        return 0;
    const struct rtl_gpu gpu = {.id = id, .agent = RTL_UNKNOWN, .handle = RTL_UNKNOWN};
    return RTL_PUSH(&trace->gpus, gpu) ? (uint32_t)trace->gpus.count - 1 : run_out(trace);
}

/* Keys are numbered from 1 in order of arrival, so a key's number is its index in the list. */
#define FIND_OR_ADD(trace, list, keys, key, entry)                             \
    do {                                                                       \
        if (!RTL_RESERVE(&(trace)->list, (trace)->list.count + 1))             \
            return run_out(trace);                                             \
        uint32_t index = number_of(trace, &(trace)->keys, key, sizeof *(key)); \
        if (index == (trace)->list.count)                                      \
            (trace)->list.items[(trace)->list.count++] = entry;                \
        return index;                                                          \
    } while (0)

uint32_t rtl_trace_queue(struct rtl_trace *trace, const struct rtl_queue *queue)
{
    FIND_OR_ADD(trace, queues, queue_keys, queue, *queue);
}

uint32_t rtl_trace_process(struct rtl_trace *trace, int64_t pid)
{
    if (pid == RTL_UNKNOWN)
        return 0;
    FIND_OR_ADD(trace, processes, process_keys, &pid, (struct rtl_process){.pid = pid});
}

uint32_t rtl_trace_thread(struct rtl_trace *trace, int64_t pid, int64_t tid)
{
    if (pid == RTL_UNKNOWN && tid == RTL_UNKNOWN)
        return 0;
    const struct {
        int64_t pid, tid;
    } key = {pid, tid};
    FIND_OR_ADD(trace, threads, thread_keys, &key,
                ((struct rtl_thread){.tid = tid, .process = rtl_trace_process(trace, pid)}));
}

uint32_t rtl_trace_shape(struct rtl_trace *trace, const struct rtl_shape *shape)
{
    if (memcmp(shape, trace->shapes.items, sizeof *shape) == 0)
        return 0;
    FIND_OR_ADD(trace, shapes, shape_keys, shape, *shape);
}

uint32_t rtl_trace_counter(struct rtl_trace *trace, const struct rtl_counter *counter)
{
    FIND_OR_ADD(trace, counters, counter_keys, counter, *counter);
}

uint32_t rtl_trace_location(struct rtl_trace *trace, const struct rtl_location *location)
{
    FIND_OR_ADD(trace, locations, location_keys, location, *location);
}

uint32_t rtl_trace_frame(struct rtl_trace *trace, uint32_t location, uint32_t caller)
{
    const struct rtl_frame frame = {location, caller};
    FIND_OR_ADD(trace, frames, frame_keys, &frame, frame);
}

uint32_t rtl_trace_library_call(struct rtl_trace *trace, const struct rtl_library_call *call)
{
    FIND_OR_ADD(trace, library_calls, library_call_keys, call, *call);
}

uint32_t rtl_trace_site(struct rtl_trace *trace, const struct rtl_site *site)
{
    if (!site->frame && !site->library_call)
        return 0;
    FIND_OR_ADD(trace, sites, site_keys, site, *site);
}

rtl_str rtl_trace_format(struct rtl_trace *trace, const char *format, ...)
{
    char *text;
    va_list values;
    va_start(values, format);
    const int size = vasprintf(&text, format, values);
    va_end(values);
    if (size < 0)
        return run_out(trace);
    const rtl_str id = rtl_trace_intern(trace, text, (size_t)size);
    free(text);
    return id;
}

const struct rtl_arg *rtl_trace_args(struct rtl_trace *trace, const struct rtl_arg *args,
                                     size_t count)
{
    if (!count)
        return NULL;
    struct rtl_arg *copy = rtl_arena_alloc(&trace->arena, count * sizeof *args);
    if (!copy) {
        run_out(trace);
        return NULL;
    }
    return memcpy(copy, args, count * sizeof *args);
}

const struct rtl_arg *rtl_trace_find_arg(const struct rtl_trace *trace, const struct rtl_arg *args,
                                         size_t count, const char *key)
{
    for (size_t i = 0; i < count; i++)
        if (strcmp(rtl_trace_text(trace, args[i].key), key) == 0)
            return &args[i];
    return NULL;
}

bool rtl_trace_check_times(struct rtl_trace *trace, int64_t start_ns, int64_t end_ns)
{
    if (rtl_times_possible(start_ns, end_ns))
        return true;
    rtl_trace_count_flaw(trace, &rtl_impossible_times, 1);
    return false;
}

static bool added(const struct rtl_trace *trace, bool pushed, struct rtl_error *err)
{
    return (pushed && !trace->out_of_memory) || rtl_fail_memory(err);
}

bool rtl_trace_add_op(struct rtl_trace *trace, const struct rtl_op *op, struct rtl_error *err)
{
    return !rtl_trace_check_times(trace, op->start_ns, op->end_ns) ||
           added(trace, RTL_PUSH(&trace->ops, *op), err);
}

bool rtl_trace_add_slice(struct rtl_trace *trace, const struct rtl_slice *slice,
                         struct rtl_error *err)
{
    return !rtl_trace_check_times(trace, slice->start_ns, slice->end_ns) ||
           added(trace, RTL_PUSH(&trace->slices, *slice), err);
}

bool rtl_trace_add_sample(struct rtl_trace *trace, const struct rtl_sample *sample,
                          struct rtl_error *err)
{
    return !rtl_trace_check_times(trace, sample->time_ns, sample->time_ns) ||
           added(trace, RTL_PUSH(&trace->samples, *sample), err);
}

bool rtl_trace_add_flow(struct rtl_trace *trace, const struct rtl_flow *flow, struct rtl_error *err)
{
    return !rtl_trace_check_times(trace, flow->time_ns, flow->time_ns) ||
           added(trace, RTL_PUSH(&trace->flows, *flow), err);
}

bool rtl_trace_add_total(struct rtl_trace *trace, const struct rtl_total *total,
                         struct rtl_error *err)
{
    return added(trace, RTL_PUSH(&trace->totals, *total), err);
}

void rtl_trace_add_loss(struct rtl_trace *trace, const struct rtl_loss *loss)
{
    for (size_t i = 0; i < trace->losses.count; i++) {
        struct rtl_loss *known = &trace->losses.items[i];
        if (known->kind == loss->kind && known->cause == loss->cause &&
            known->detail == loss->detail) {
            known->count = rtl_add_capped(known->count, loss->count);
            return;
        }
    }
    if (!RTL_PUSH(&trace->losses, *loss))
        run_out(trace);
}

void rtl_trace_count_flaw(struct rtl_trace *trace, const struct rtl_flaw *flaw, int64_t count)
{
    for (size_t i = 0; i < trace->flaws.count; i++) {
        if (strcmp(trace->flaws.items[i].flaw->key, flaw->key) == 0) {
            trace->flaws.items[i].count += count;
            return;
        }
    }
    if (count && !RTL_PUSH(&trace->flaws, (struct rtl_flaw_count){flaw, count}))
        run_out(trace);
}

__attribute__((format(printf, 2, 0))) static rtl_str
intern_formatted(struct rtl_trace *trace, const char *format, va_list args)
{
    char *text;
    if (vasprintf(&text, format, args) < 0)
        return run_out(trace);
    rtl_str id = rtl_trace_string(trace, text);
    free(text);
    return id;
}

void rtl_trace_warn(struct rtl_trace *trace, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    rtl_str warning = intern_formatted(trace, format, args);
    va_end(args);
    for (size_t i = 0; i < trace->warnings.count; i++)
        if (trace->warnings.items[i] == warning)
            return;
    if (!RTL_PUSH(&trace->warnings, warning))
        run_out(trace);
}

void rtl_trace_note(struct rtl_trace *trace, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    rtl_str note = intern_formatted(trace, format, args);
    va_end(args);
    for (size_t i = 0; i < trace->notes.count; i++)
        if (trace->notes.items[i] == note)
            return;
    if (!RTL_PUSH(&trace->notes, note))
        run_out(trace);
}

void rtl_trace_set_property(struct rtl_trace *trace, const char *key, const char *value)
{
    struct rtl_property property = {rtl_trace_string(trace, key), rtl_trace_string(trace, value)};
    for (size_t i = 0; i < trace->properties.count; i++) {
        if (trace->properties.items[i].key == property.key) {
            trace->properties.items[i] = property;
            return;
        }
    }
    if (!RTL_PUSH(&trace->properties, property))
        run_out(trace);
}

const char *rtl_trace_property(const struct rtl_trace *trace, const char *key)
{
    for (size_t i = 0; i < trace->properties.count; i++)
        if (strcmp(rtl_trace_text(trace, trace->properties.items[i].key), key) == 0)
            return rtl_trace_text(trace, trace->properties.items[i].value);
    return NULL;
}

void rtl_trace_add_program(struct rtl_trace *trace, rtl_str name, const char *hlo, size_t size)
{
    const char *copy = rtl_arena_copy(&trace->arena, hlo, size);
    trace->out_of_memory |=
        !copy || !RTL_PUSH(&trace->programs, (struct rtl_program){name, copy, size});
}
