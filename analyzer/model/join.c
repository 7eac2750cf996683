/* Joins the traces of several processes into one, for a folder and for `rtl merge`. */
#include "model/join.h"

#include "model/fields.h"
#include "model/rank.h"

#include <inttypes.h>
#include <stdio.h>

/* Each list gives the trace's index for each of the part's. */
struct joining {
    struct rtl_trace *trace;
    const struct rtl_trace *part;
    int64_t shift_ns;
    struct rtl_drift drift;
    uint32_t correlation_part;
    struct rtl_map pids;
    rtl_str *strings; /* filled on first use */
    uint32_t *gpus, *processes, *threads, *queues, *shapes, *counters;
    uint32_t *locations, *frames, *library_calls, *sites, *hot_spots;
};

static rtl_str string_of(struct joining *join, rtl_str id)
{
    if (!join->strings[id])
        join->strings[id] = rtl_trace_intern(join->trace, rtl_trace_text(join->part, id),
                                             rtl_strtab_size(&join->part->strings, id));
    return join->strings[id];
}

/* Adding the event checks that the result is a time. */
static int64_t shifted(const struct joining *join, int64_t time_ns)
{
    return rtl_add_capped(rtl_without_drift(join->drift, time_ns), join->shift_ns);
}

enum { GPUS_A_MACHINE = 100 };

/* Two ranks do not share a GPU, so with no host named, one id for both means two machines. */
static int64_t first_gpu_id_by_rank(struct joining *join)
{
    const struct rtl_gpu *own = join->part->gpus.items;
    for (size_t i = 1; i < join->part->gpus.count; i++)
        own = join->part->gpus.items[i].rank ? &join->part->gpus.items[i] : own;
    int64_t first_id = 0;
    for (size_t i = 1; own->rank && i < join->trace->gpus.count; i++) {
        const struct rtl_gpu *other = &join->trace->gpus.items[i];
        if (!other->rank || other->id < own->id || (other->id - own->id) % GPUS_A_MACHINE)
            continue;
        if (other->rank == own->rank)
            return other->id - own->id;
        first_id = RTL_MAX(first_id, rtl_add_capped(other->id - own->id, GPUS_A_MACHINE));
    }
    if (first_id)
        rtl_trace_note(join->trace, "ranks that name no machine and have one GPU id are told apart "
                                    "by adding hundreds to it");
    return first_id;
}

/* The id of the first GPU of the part's machine, which the trace remembers as a property. */
static int64_t first_gpu_id(struct joining *join)
{
    struct rtl_trace *trace = join->trace;
    const char *first = rtl_trace_property(trace, "hostname");
    const char *host = rtl_trace_property(join->part, "hostname");
    char key[300], value[32];
    if (!first || !host)
        return first_gpu_id_by_rank(join);
    if (strcmp(first, host) == 0)
        return 0;
    snprintf(key, sizeof key, "first GPU of %.255s", host);
    if (!rtl_trace_property(trace, key)) {
        int64_t highest = 0;
        for (size_t i = 1; i < trace->gpus.count; i++)
            highest = RTL_MAX(highest, RTL_MIN(trace->gpus.items[i].id, INT32_MAX));
        snprintf(value, sizeof value, "%" PRId64, (highest / GPUS_A_MACHINE + 1) * GPUS_A_MACHINE);
        rtl_trace_set_property(trace, key, value);
        rtl_trace_warn(trace, "%s is another machine: its GPUs are numbered from %s", host, value);
    }
    const char *known = rtl_trace_property(trace, key);
    return known ? strtoll(known, NULL, 10) : 0;
}

static void join_gpus(struct joining *join)
{
    int64_t first_id = first_gpu_id(join);
    for (size_t i = 1; i < join->part->gpus.count; i++) {
        struct rtl_gpu gpu = join->part->gpus.items[i];
        size_t known = join->trace->gpus.count;
        gpu.id = rtl_add_capped(gpu.id, first_id);
        gpu.architecture = string_of(join, gpu.architecture);
        gpu.product = string_of(join, gpu.product);
        gpu.pci = string_of(join, gpu.pci);
        gpu.uuid = string_of(join, gpu.uuid);
        join->gpus[i] = rtl_trace_gpu(join->trace, gpu.id);
        if (join->gpus[i] >= known)
            join->trace->gpus.items[join->gpus[i]] = gpu;
        else if (gpu.rank)
            join->trace->gpus.items[join->gpus[i]].rank = gpu.rank;
    }
}

/* Ranks on two machines, or in two containers, may have one pid. Then the later gets another. */
static uint32_t place_process(struct joining *join, struct rtl_process *process)
{
    enum { ABOVE_ANY_PID = 1 << 22 };
    struct rtl_trace *trace = join->trace;
    int64_t pid = process->pid;
    for (size_t known = trace->processes.count;;
         process->pid = ABOVE_ANY_PID +
                        (process->pid == pid ? (int64_t)known : process->pid - ABOVE_ANY_PID + 1)) {
        uint32_t index = rtl_trace_process(trace, process->pid);
        const struct rtl_process *other = &trace->processes.items[index];
        if (index && index < known &&
            (other->rank != process->rank || other->host != process->host))
            continue;
        trace->out_of_memory |= !rtl_map_put(&join->pids, (uint64_t)pid, (uint64_t)process->pid);
        return index;
    }
}

static int64_t pid_of(struct joining *join, int64_t pid)
{
    const uint64_t *other = rtl_map_find(&join->pids, (uint64_t)pid);
    return other ? (int64_t)*other : pid;
}

static void join_threads(struct joining *join)
{
    const struct rtl_trace *part = join->part;
    struct rtl_trace *trace = join->trace;
    for (size_t i = 1; i < part->processes.count; i++) {
        struct rtl_process process = part->processes.items[i];
        size_t known = trace->processes.count;
        process.start_ns = shifted(join, process.start_ns);
        process.end_ns = shifted(join, process.end_ns);
        process.name = string_of(join, process.name);
        process.labels = string_of(join, process.labels);
        process.mode = string_of(join, process.mode);
        process.runtime = string_of(join, process.runtime);
        process.host = string_of(join, process.host);
        join->processes[i] = place_process(join, &process);
        if (join->processes[i] >= known)
            trace->processes.items[join->processes[i]] = process;
    }
    for (uint32_t i = 1; i < part->threads.count; i++) {
        const struct rtl_thread *thread = &part->threads.items[i];
        rtl_str name = string_of(join, thread->name);
        join->threads[i] =
            rtl_trace_thread(trace, pid_of(join, rtl_thread_pid(part, i)), thread->tid);
        if (join->threads[i] && name)
            trace->threads.items[join->threads[i]].name = name;
    }
}

static void join_lists(struct joining *join)
{
    const struct rtl_trace *part = join->part;
    for (size_t i = 1; i < part->queues.count; i++) {
        struct rtl_queue queue = part->queues.items[i];
        queue.pid = pid_of(join, queue.pid);
        queue.gpu = join->gpus[queue.gpu];
        queue.name = string_of(join, queue.name);
        join->queues[i] = rtl_trace_queue(join->trace, &queue);
    }
    for (size_t i = 1; i < part->shapes.count; i++) {
        struct rtl_shape shape = part->shapes.items[i];
        shape.short_name = string_of(join, shape.short_name);
        join->shapes[i] = rtl_trace_shape(join->trace, &shape);
    }
    for (size_t i = 1; i < part->counters.count; i++) {
        const struct rtl_counter *old = &part->counters.items[i];
        const struct rtl_counter counter = {string_of(join, old->name), string_of(join, old->unit),
                                            join->gpus[old->gpu], join->processes[old->process]};
        join->counters[i] = rtl_trace_counter(join->trace, &counter);
    }
}

static void join_sites(struct joining *join)
{
    const struct rtl_trace *part = join->part;
    for (size_t i = 1; i < part->locations.count; i++) {
        struct rtl_location each = part->locations.items[i];
        rtl_str *texts[] = {&each.name, &each.function, &each.file, &each.module,
                            &each.operator_name};
        for (size_t at = 0; at < RTL_COUNT(texts); at++)
            *texts[at] = string_of(join, *texts[at]);
        join->locations[i] = rtl_trace_location(join->trace, &each);
    }
    for (size_t i = 1; i < part->frames.count; i++)
        join->frames[i] =
            rtl_trace_frame(join->trace, join->locations[part->frames.items[i].location],
                            join->frames[part->frames.items[i].caller]);
    for (size_t i = 1; i < part->library_calls.count; i++) {
        struct rtl_library_call each = part->library_calls.items[i];
        rtl_str *texts[] = {&each.function, &each.dims,   &each.types,
                            &each.strides,  &each.values, &each.command};
        for (size_t at = 0; at < RTL_COUNT(texts); at++)
            *texts[at] = string_of(join, *texts[at]);
        join->library_calls[i] = rtl_trace_library_call(join->trace, &each);
    }
    for (size_t i = 1; i < part->sites.count; i++) {
        const struct rtl_site *old = &part->sites.items[i];
        join->sites[i] =
            rtl_trace_site(join->trace, &(struct rtl_site){join->frames[old->frame],
                                                           join->library_calls[old->library_call],
                                                           old->continues});
    }
}

/* NULL if there are none, or when out of memory, which then fails the adding of their event. */
static const struct rtl_arg *join_args(struct joining *join, struct rtl_fields fields)
{
    struct rtl_arg *copy = (struct rtl_arg *)rtl_trace_args(join->trace, fields.args, fields.count);
    for (size_t i = 0; copy && i < fields.count; i++) {
        copy[i].meaning = (uint8_t)rtl_arg_meaning(join->part, &copy[i]);
        copy[i].key = string_of(join, copy[i].key);
        if (copy[i].meaning == RTL_MEANS_SITE)
            copy[i].integer = join->sites[copy[i].integer];
        if (copy[i].type == RTL_ARG_TEXT || copy[i].type == RTL_ARG_JSON)
            copy[i].text = rtl_trace_text(join->trace, rtl_trace_string(join->trace, copy[i].text));
    }
    return copy;
}

static bool join_ops(struct joining *join, struct rtl_error *err)
{
    for (size_t i = 0; i < join->part->ops.count; i++) {
        struct rtl_op op = join->part->ops.items[i];
        op.start_ns = shifted(join, op.start_ns);
        op.end_ns = shifted(join, op.end_ns);
        op.launch_ns = op.flags & RTL_OP_HAS_LAUNCH ? shifted(join, op.launch_ns) : 0;
        op.correlation = rtl_correlation_in(join->correlation_part, op.correlation);
        op.args = join_args(join, rtl_op_fields(join->part, &op));
        op.name = string_of(join, op.name);
        op.spelling = string_of(join, op.spelling);
        op.range = string_of(join, op.range);
        op.queue = join->queues[op.queue];
        op.thread = join->threads[op.thread];
        op.shape = join->shapes[op.shape];
        op.site = join->sites[op.site];
        op.from_gpu = (uint16_t)join->gpus[op.from_gpu];
        op.to_gpu = (uint16_t)join->gpus[op.to_gpu];
        if (!rtl_trace_add_op(join->trace, &op, err))
            return false;
    }
    return true;
}

static void join_waits_and_batches(struct joining *join)
{
    const struct rtl_trace *part = join->part;
    struct rtl_trace *trace = join->trace;
    for (size_t i = 0; i < part->waits.count; i++) {
        struct rtl_wait wait = part->waits.items[i];
        wait.waiter.start_ns = shifted(join, wait.waiter.start_ns);
        wait.awaited.start_ns = shifted(join, wait.awaited.start_ns);
        wait.correlation = rtl_correlation_in(join->correlation_part, wait.correlation);
        trace->out_of_memory |= !RTL_PUSH(&trace->waits, wait);
    }
    for (size_t i = 0; i < part->batches.capacity; i++) {
        const struct rtl_map_slot batch = part->batches.slots[i];
        trace->out_of_memory |=
            batch.key &&
            !rtl_map_put(&trace->batches, string_of(join, (rtl_str)batch.key), batch.value);
    }
}

static bool join_host_events(struct joining *join, struct rtl_error *err)
{
    const struct rtl_trace *part = join->part;
    bool ok = true;
    for (size_t i = 0; ok && i < part->slices.count; i++) {
        struct rtl_slice slice = part->slices.items[i];
        slice.start_ns = shifted(join, slice.start_ns);
        slice.end_ns = shifted(join, slice.end_ns);
        slice.correlation = rtl_correlation_in(join->correlation_part, slice.correlation);
        slice.args = join_args(join, rtl_slice_fields(part, &slice));
        slice.name = string_of(join, slice.name);
        slice.category = string_of(join, slice.category);
        slice.thread = join->threads[slice.thread];
        ok = rtl_trace_add_slice(join->trace, &slice, err);
    }
    for (size_t i = 0; ok && i < part->flows.count; i++) {
        struct rtl_flow flow = part->flows.items[i];
        flow.time_ns = shifted(join, flow.time_ns);
        flow.id += rtl_correlation_in(join->correlation_part, 1) - 1;
        flow.name = string_of(join, flow.name);
        flow.category = string_of(join, flow.category);
        flow.thread = join->threads[flow.thread];
        ok = rtl_trace_add_flow(join->trace, &flow, err);
    }
    for (size_t i = 0; ok && i < part->samples.count; i++) {
        struct rtl_sample sample = part->samples.items[i];
        sample.time_ns = shifted(join, sample.time_ns);
        sample.counter = join->counters[sample.counter];
        ok = rtl_trace_add_sample(join->trace, &sample, err);
    }
    return ok;
}

static void join_pc_samples(struct joining *join)
{
    const struct rtl_trace *part = join->part;
    for (size_t i = 0; i < part->hot_spots.count; i++) {
        struct rtl_hot_spot spot = part->hot_spots.items[i];
        rtl_str *texts[] = {&spot.kernel, &spot.instruction, &spot.source, &spot.type,
                            &spot.reason};
        for (size_t at = 0; at < RTL_COUNT(texts); at++)
            *texts[at] = string_of(join, *texts[at]);
        spot.code = (int64_t)rtl_correlation_in(join->correlation_part, (uint64_t)spot.code);
        join->hot_spots[i] = rtl_trace_hot_spot(join->trace, &spot);
        rtl_trace_add_untimed_samples(join->trace, join->hot_spots[i], spot.untimed);
    }
    for (size_t i = 0; i < part->pc_samples.count; i++) {
        struct rtl_pc_sample sample = part->pc_samples.items[i];
        sample.time_ns = shifted(join, sample.time_ns);
        if (rtl_pc_sample_has_op(&sample))
            sample.op.start_ns = shifted(join, sample.op.start_ns);
        sample.spot = join->hot_spots[sample.spot];
        sample.gpu = (uint16_t)join->gpus[sample.gpu];
        rtl_trace_add_pc_sample(join->trace, &sample);
    }
}

static bool join_remarks(struct joining *join, struct rtl_error *err)
{
    const struct rtl_trace *part = join->part;
    struct rtl_trace *trace = join->trace;
    for (size_t i = 0; i < part->losses.count; i++) {
        const struct rtl_loss *loss = &part->losses.items[i];
        rtl_trace_add_loss(trace, &(struct rtl_loss){string_of(join, loss->kind),
                                                     string_of(join, loss->cause),
                                                     string_of(join, loss->detail), loss->count});
    }
    for (size_t i = 0; i < part->programs.count; i++) {
        const struct rtl_program *program = &part->programs.items[i];
        rtl_trace_add_program(trace, string_of(join, program->name), program->hlo,
                              program->hlo_size);
    }
    for (size_t i = 0; i < part->incidents.count; i++) {
        const struct rtl_incident *incident = &part->incidents.items[i];
        trace->out_of_memory |=
            !RTL_PUSH(&trace->incidents, (struct rtl_incident){string_of(join, incident->kind),
                                                               string_of(join, incident->text),
                                                               shifted(join, incident->time_ns)});
    }
    for (size_t i = 0; i < part->flaws.count; i++)
        rtl_trace_count_flaw(trace, part->flaws.items[i].flaw, part->flaws.items[i].count);
    for (size_t i = 0; i < part->warnings.count; i++)
        rtl_trace_warn(trace, "%s: %s", part->path, rtl_trace_text(part, part->warnings.items[i]));
    if (rtl_trace_property(part, RTL_CUT_SHORT))
        rtl_trace_set_property(trace, RTL_CUT_SHORT, rtl_trace_property(part, RTL_CUT_SHORT));
    for (size_t i = 0; i < part->notes.count; i++)
        rtl_trace_note(trace, "%s", rtl_trace_text(part, part->notes.items[i]));
    for (size_t i = 0; i < part->totals.count; i++) {
        struct rtl_total total = part->totals.items[i];
        total.name = string_of(join, total.name);
        if (!rtl_trace_add_total(trace, &total, err))
            return false;
    }
    return !trace->out_of_memory || rtl_fail_memory(err);
}

/* The first part, as rtl_correlation_in() counts them, that no id of `trace` is in. */
static uint32_t unused_part(const struct rtl_trace *trace)
{
    if (trace->next_part)
        return trace->next_part;
    uint64_t highest = 0, part_size = rtl_correlation_in(1, 1) - 1;
    for (size_t i = 0; i < trace->ops.count; i++)
        highest = RTL_MAX(highest, trace->ops.items[i].correlation);
    for (size_t i = 0; i < trace->slices.count; i++)
        highest = RTL_MAX(highest, trace->slices.items[i].correlation);
    return (uint32_t)(highest / part_size + 1);
}

bool rtl_trace_join(struct rtl_trace *trace, struct rtl_trace *part, int64_t rank, int64_t shift_ns,
                    struct rtl_drift drift, struct rtl_error *err)
{
    rtl_trace_claim_rank(part, rank);
    trace->was_counted |= part->was_counted;
    if (!rtl_trace_property(trace, "hostname") && rtl_trace_property(part, "hostname"))
        rtl_trace_set_property(trace, "hostname", rtl_trace_property(part, "hostname"));
    struct joining join = {.trace = trace,
                           .part = part,
                           .shift_ns = shift_ns,
                           .drift = drift,
                           .correlation_part = unused_part(trace)};
    const struct {
        uint32_t **list;
        size_t count;
    } lists[] = {{&join.strings, rtl_strtab_limit(&part->strings)},
                 {&join.gpus, part->gpus.count},
                 {&join.processes, part->processes.count},
                 {&join.threads, part->threads.count},
                 {&join.queues, part->queues.count},
                 {&join.shapes, part->shapes.count},
                 {&join.counters, part->counters.count},
                 {&join.locations, part->locations.count},
                 {&join.frames, part->frames.count},
                 {&join.library_calls, part->library_calls.count},
                 {&join.sites, part->sites.count},
                 {&join.hot_spots, part->hot_spots.count}};
    size_t total = 0;
    for (size_t i = 0; i < RTL_COUNT(lists); i++)
        total += lists[i].count;
    uint32_t *indexes = calloc(total, sizeof *indexes), *next = indexes;
    if (!indexes)
        return rtl_fail_memory(err);
    for (size_t i = 0; i < RTL_COUNT(lists); next += lists[i++].count)
        *lists[i].list = next;
    trace->next_part = join.correlation_part + unused_part(part);
    join_gpus(&join);
    join_threads(&join);
    join_lists(&join);
    join_sites(&join);
    join_waits_and_batches(&join);
    join_pc_samples(&join);
    bool ok = join_ops(&join, err) && join_host_events(&join, err) && join_remarks(&join, err);
    free(indexes);
    rtl_map_free(&join.pids);
    return ok;
}
