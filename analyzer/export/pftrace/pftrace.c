/* The events. Ops go first, since a call must name every arrow that leaves it. */
#include "export/pftrace/pftrace.h"

#include "export/export.h"
#include "export/ids.h"
#include "export/words.h"
#include "model/nesting.h"
#include "model/scan.h"

enum { FULL_TIME = PF_STEP_CLOCKS };

static bool still_well(struct pftrace *pf, int64_t time_ns, struct rtl_error *err)
{
    return rtl_check_unsigned_time(pf->trace, time_ns, err) && pf_file_check(&pf->file, err);
}

/* The first arrow of a correlation has its number. The others are kept clear of those. */
static uint64_t arrow_id(uint64_t correlation, uint64_t number)
{
    const uint64_t scatter = 0x9e3779b97f4a7c15;
    return number ? (correlation + number * scatter) | (uint64_t)1 << 63 : correlation;
}

/* Both ends are written alike: that compresses better, and either may have been cut off. */
static void add_arrow(struct pftrace *pf, uint64_t id)
{
    rtl_pb_head(&pf->event, PF_FLOW, RTL_WIRE_FIXED64, id);
}

/* Returns the id of a new arrow to this op. */
static uint64_t count_arrow(struct pftrace *pf, const struct rtl_op *op)
{
    if (!rtl_set_has(&pf->launching_calls, op->correlation)) {
        pf->trace->out_of_memory |= !rtl_set_add(&pf->launching_calls, op->correlation);
        return arrow_id(op->correlation, 0);
    }
    uint64_t *further = rtl_map_at(&pf->further_arrows, op->correlation);
    pf->trace->out_of_memory |= !further;
    return further ? arrow_id(op->correlation, ++*further) : 0;
}

/* Draws a tick in place of a call that is not on record. Returns the op's arrow, or 0. */
static uint64_t write_launch(struct pftrace *pf, const struct rtl_op *op)
{
    if (!op->correlation || !(op->flags & RTL_OP_HAS_LAUNCH) || op->launch_ns < 0)
        return 0;
    /* Perfetto joins the points of an arrow in order of time, and then of their place in the file.
     */
    if (!(op->flags & RTL_OP_NO_CALL))
        return op->launch_ns < op->start_ns ? count_arrow(pf, op) : 0;
    uint64_t arrow = op->launch_ns <= op->start_ns ? arrow_id(op->correlation, 0) : 0;
    rtl_pb_number(&pf->event, PF_CATEGORY, pf_intern_literal(pf, PF_CATEGORIES, "cuda_runtime"));
    rtl_pb_number(&pf->event, PF_NAME, pf_intern_literal(pf, PF_NAMES, "launch"));
    pf_add_slice_details(pf, &(struct rtl_slice){.correlation = op->correlation});
    if (arrow)
        add_arrow(pf, arrow);
    pf_write_event(pf, PF_INSTANT, pf_thread_track(pf, op->thread), FULL_TIME, op->launch_ns);
    return arrow;
}

static bool take_lane(void *context, const struct rtl_lane *lane, struct rtl_error *err)
{
    struct pftrace *pf = context;
    /* A clock only goes forward, and time starts again after the ops. */
    enum { HALF = PF_STEP_CLOCKS / 2 };
    const struct pf_lane added = {.track = pf_lane_track(pf, lane),
                                  .clock = lane->index % HALF + (lane->on_gpu ? 0 : HALF)};
    return RTL_PUSH(&pf->lanes, added) || rtl_fail_memory(err);
}

static void add_wait_arrows(struct pftrace *pf, const struct rtl_op *op)
{
    const uint64_t no_correlation = (uint64_t)1 << 62;
    for (size_t end = rtl_wait_first_end(&pf->waits, op); end;
         end = rtl_wait_next_end(&pf->waits, end)) {
        const struct rtl_wait *wait = &pf->trace->waits.items[rtl_wait_of_end(end)];
        if (wait->awaited.start_ns < wait->waiter.start_ns)
            add_arrow(pf, no_correlation + rtl_wait_of_end(end));
    }
}

static bool write_op(void *context, const struct rtl_op *op, uint32_t index, struct rtl_error *err)
{
    struct pftrace *pf = context;
    const struct pf_lane *lane = &pf->lanes.items[index];
    uint64_t arrow = pf->draws_launches ? write_launch(pf, op) : 0;
    rtl_pb_number(&pf->event, PF_CATEGORY,
                  pf_intern_literal(pf, PF_CATEGORIES, rtl_op_category(op->kind)));
    rtl_pb_number(&pf->event, PF_NAME, pf_intern(pf, PF_NAMES, op->name));
    pf_add_op_details(pf, op);
    if (arrow)
        add_arrow(pf, arrow);
    add_wait_arrows(pf, op);
    pf_write_event(pf, PF_BEGIN, lane->track, lane->clock, op->start_ns);
    pf_write_event(pf, PF_END, lane->track, lane->clock, op->end_ns);
    return still_well(pf, op->start_ns, err);
}

static void close_slices(struct pftrace *pf, struct pf_lane *lane, int64_t until_ns)
{
    while (lane->open.count && lane->open.items[lane->open.count - 1] <= until_ns)
        pf_write_event(pf, PF_END, lane->track, lane->clock, lane->open.items[--lane->open.count]);
}

static void add_launch_arrows(struct pftrace *pf, uint64_t correlation)
{
    /* Of the calls that share a correlation, the first has the arrows. */
    if (!rtl_set_has(&pf->launching_calls, correlation))
        return;
    rtl_set_remove(&pf->launching_calls, correlation);
    uint64_t further = rtl_map_get(&pf->further_arrows, correlation);
    for (uint64_t number = 0; number <= further; number++)
        add_arrow(pf, arrow_id(correlation, number));
}

static void add_flow(struct pftrace *pf, const struct rtl_flow *flow)
{
    const uint64_t key[] = {flow->id, rtl_map_pair(flow->name, flow->category)};
    rtl_str number;
    pf->trace->out_of_memory |= !rtl_strtab_intern(&pf->arrow_keys, key, sizeof key, &number);
    add_arrow(pf, arrow_id(0, number));
}

static bool write_slice(void *context, const struct rtl_slice *slice, uint32_t index,
                        struct rtl_error *err)
{
    struct pftrace *pf = context;
    struct pf_lane *lane = &pf->lanes.items[index];
    bool instant = slice->flags & RTL_SLICE_INSTANT;
    close_slices(pf, lane, slice->start_ns);
    const char *category = rtl_slice_category(pf->trace, slice);
    if (category || slice->category)
        rtl_pb_number(&pf->event, PF_CATEGORY,
                      category ? pf_intern_literal(pf, PF_CATEGORIES, category)
                               : pf_intern(pf, PF_CATEGORIES, slice->category));
    rtl_pb_number(&pf->event, PF_NAME, pf_intern(pf, PF_NAMES, slice->name));
    pf_add_slice_details(pf, slice);
    if (slice->kind == RTL_SLICE_CALL)
        add_launch_arrows(pf, slice->correlation);
    for (size_t flow = rtl_map_get(&pf->first_flows, (uintptr_t)slice); flow;
         flow = pf->next_flows[flow - 1])
        add_flow(pf, &pf->trace->flows.items[flow - 1]);
    pf_write_event(pf, instant ? PF_INSTANT : PF_BEGIN, lane->track, lane->clock, slice->start_ns);
    if (!instant && !RTL_PUSH(&lane->open, slice->end_ns))
        return rtl_fail_memory(err);
    return still_well(pf, slice->start_ns, err);
}

static bool write_sample(void *context, const struct rtl_sample *sample, struct rtl_error *err)
{
    struct pftrace *pf = context;
    if (!rtl_sample_fits_unsigned(pf->trace, sample) ||
        !rtl_cut_keeps(pf->options->cut, sample->time_ns, sample->time_ns))
        return true;
    rtl_pb_real(&pf->event, PF_VALUE, sample->value);
    pf_write_event(pf, PF_COUNTER, pf_counter_track(pf, sample->counter), FULL_TIME,
                   sample->time_ns);
    return still_well(pf, sample->time_ns, err);
}

static bool can_hold_flows(const struct rtl_slice *slice)
{
    return !(slice->flags & (RTL_SLICE_INSTANT | RTL_SLICE_ASYNC));
}

/* Here an arrow is part of a slice. A point that lies in none gets an instant of its own. */
static bool bind_flows(struct pftrace *pf, struct rtl_error *err)
{
    struct rtl_trace *trace = pf->trace;
    struct rtl_nesting nesting = {0};
    if (!trace->flows.count || !pf->draws_launches)
        return true;
    pf->next_flows = calloc(trace->flows.count, sizeof *pf->next_flows);
    bool ok = pf->next_flows ? rtl_nesting_build(&nesting, trace, can_hold_flows, err)
                             : rtl_fail_memory(err);
    for (size_t i = 0; ok && i < trace->flows.count; i++) {
        const struct rtl_flow *flow = &trace->flows.items[i];
        if (!rtl_cut_keeps_flow(pf->options->cut, flow))
            continue;
        const struct rtl_slice *slice = rtl_nesting_around(&nesting, flow->thread, flow->time_ns);
        if (slice && (!flow->binds_to_next || slice->start_ns == flow->time_ns)) {
            pf->next_flows[i] = rtl_map_get(&pf->first_flows, (uintptr_t)slice);
            ok = rtl_map_put(&pf->first_flows, (uintptr_t)slice, i + 1) || rtl_fail_memory(err);
            continue;
        }
        rtl_pb_number(&pf->event, PF_NAME, pf_intern(pf, PF_NAMES, flow->name));
        add_flow(pf, flow);
        pf_write_event(pf, PF_INSTANT, pf_thread_track(pf, flow->thread), FULL_TIME, flow->time_ns);
        ok = still_well(pf, flow->time_ns, err);
    }
    rtl_nesting_free(&nesting);
    return ok;
}

static bool write_events(struct pftrace *pf, struct rtl_error *err)
{
    const struct rtl_timeline_visitor timeline = {pf, take_lane, write_slice, write_op,
                                                  .ops_first = true};
    const struct rtl_visitor samples = {pf, RTL_DETAIL_ALL, .sample = write_sample};
    pf_start_sequence(pf);
    if ((pf->draws_launches && !rtl_wait_index_build(&pf->waits, pf->trace, err)) ||
        !bind_flows(pf, err) || !rtl_timeline_walk(pf->trace, pf->options, &timeline, err))
        return false;
    for (size_t i = 0; i < pf->lanes.count; i++)
        close_slices(pf, &pf->lanes.items[i], INT64_MAX);
    if (!rtl_trace_scan(pf->trace, &samples, err))
        return false;
    if (pf->counter_names.text.count)
        pf_put_mark(&pf->file, &pf->file.batch, RTL_COUNTERS_PROPERTY,
                    pf->counter_names.text.items);
    pf_put_mark(&pf->file, &pf->file.batch, PACKET_END_MARK,
                pf->options->shortfall ? pf->options->shortfall : "");
    return true;
}

static void release(struct pftrace *pf)
{
    struct rtl_map *maps[] = {&pf->constants,      &pf->gpu_tracks,     &pf->process_tracks,
                              &pf->thread_tracks,  &pf->counter_tracks, &pf->launching_calls,
                              &pf->further_arrows, &pf->first_flows};
    for (size_t i = 0; i < RTL_COUNT(maps); i++)
        rtl_map_free(maps[i]);
    rtl_counter_names_free(&pf->counter_names);
    for (size_t i = 0; i < PF_TABLES; i++)
        rtl_map_free(&pf->interned[i]);
    for (size_t i = 0; i < pf->lanes.count; i++)
        free(pf->lanes.items[i].open.items);
    void *lists[] = {pf->lanes.items, pf->queues.items, pf->shapes.items,
                     pf->sites.items, pf->event.items,  pf->next_flows};
    for (size_t i = 0; i < RTL_COUNT(lists); i++)
        free(lists[i]);
    rtl_strtab_free(&pf->arrow_keys);
    rtl_wait_index_free(&pf->waits);
    rtl_arena_free(&pf->arena);
    pf_file_release(&pf->file);
}

static bool write_pftrace(struct rtl_trace *trace, const struct rtl_export_options *options,
                          struct rtl_error *err)
{
    struct pftrace pf = {
        .trace = trace, .options = options, .draws_launches = !options->no_launches};
    bool ok = rtl_output_open(&pf.file.out, options->path, trace->path, err) &&
              write_events(&pf, err) && pf_file_commit(&pf.file, err);
    release(&pf);
    return ok;
}

/* A first packet that starts sequence 1, and sets the boot clock and its own first one to 0. */
static enum rtl_existing classify_pftrace(const struct rtl_found_file *found,
                                          const struct rtl_file_kind *kind)
{
    static const char opening[] = "\x0a\x8f\x02\x50\x01\x68\x01\x32\x88\x02\x0a\x06\x08\x06\x10\x00"
                                  "\x18\x00\x0a\x06\x08\x40\x10\x00\x18\x01";
    (void)kind;
    return rtl_classify_trace(found, "pftrace",
                              found->head.size >= sizeof opening &&
                                  memcmp(found->head.data, opening, sizeof opening - 1) == 0);
}

const struct rtl_exporter rtl_exporter_pftrace = {
    .name = "pftrace",
    .description = "Perfetto's own format: the same timeline, far smaller",
    .extensions = {".pftrace", ".perfetto-trace"},
    .has_tracks = true,
    .is_binary = true,
    .kind = {"a Perfetto trace", .classify = classify_pftrace},
    .write = write_pftrace,
};
