/* The parts of the Chrome JSON exporter. */
#include "export/chrome/chrome.h"
#include "export/chrome/openings.h"
#include "export/values.h"

#include "export/export.h"
#include "export/ids.h"
#include "export/words.h"
#include "model/scan.h"
#include "text/digits.h"

#include <inttypes.h>
#include <math.h>

/* Some readers tell arrows by their id alone, and a launch's is its correlation. */
#define FIRST_WAIT_ID (UINT64_C(1) << 52)

static bool still_well(struct chrome *chrome, struct rtl_error *err)
{
    if (chrome->out_of_memory)
        return rtl_fail_memory(err);
    /* Committing a failed output words its error, and writes nothing. */
    return !chrome->out.failure || rtl_output_commit(&chrome->out, err);
}

static void set_add(struct chrome *chrome, struct rtl_map *set, uint64_t member)
{
    chrome->out_of_memory |= !rtl_set_add(set, member);
}

static void put_when(struct chrome *chrome, struct rtl_span place, int64_t time_ns)
{
    chrome_put(chrome, place);
    rtl_output_text(&chrome->out, ",\"ts\":");
    rtl_output_micros(&chrome->out, time_ns);
}

static void put_interval(struct chrome *chrome, uint32_t lane, int64_t start_ns, int64_t end_ns)
{
    put_when(chrome, chrome->lane_places.items[lane], start_ns);
    rtl_output_text(&chrome->out, ",\"dur\":");
    rtl_output_micros(&chrome->out, end_ns - start_ns);
}

static bool write_lane(void *context, const struct rtl_lane *lane, struct rtl_error *err)
{
    chrome_add_lane(context, lane);
    return still_well(context, err);
}

static void put_slice_category(struct chrome *chrome, const struct rtl_slice *slice)
{
    const char *category = rtl_slice_category(chrome->trace, slice);
    if (category)
        rtl_output_json_string(&chrome->out, category, strlen(category));
    else
        chrome_put_string(chrome, slice->category);
}

static bool was_moved(const struct chrome *chrome, const struct rtl_slice *slice, uint32_t lane)
{
    return slice->thread >= chrome->thread_places.count ||
           chrome->lane_places.items[lane].data != chrome->thread_places.items[slice->thread].data;
}

/*
 * An op's launch time and thread place its arrow on the call. That fails for a call that was moved
 * to another lane, and for a graph, whose kernels may be submitted later by another thread.
 */
static void remember_call(struct chrome *chrome, const struct rtl_slice *call, uint32_t lane)
{
    set_add(chrome, &chrome->calls_written, call->correlation);
    if (was_moved(chrome, call, lane) ||
        strstr(rtl_trace_text(chrome->trace, call->name), "GraphLaunch"))
        chrome->out_of_memory |=
            !RTL_PUSH(&chrome->odd_calls, (struct chrome_call){call->start_ns, lane}) ||
            !rtl_map_put(&chrome->odd_call_numbers, call->correlation, chrome->odd_calls.count);
}

static bool write_slice(void *context, const struct rtl_slice *slice, uint32_t lane,
                        struct rtl_error *err)
{
    struct chrome *chrome = context;
    bool instant = slice->flags & RTL_SLICE_INSTANT;
    rtl_output_text(&chrome->out, instant ? ",\n{\"ph\":\"i\",\"s\":\"t\",\"cat\":"
                                          : ",\n{\"ph\":\"X\",\"cat\":");
    put_slice_category(chrome, slice);
    rtl_output_text(&chrome->out, ",\"name\":");
    chrome_put_string(chrome, slice->name);
    if (instant)
        put_when(chrome, chrome->lane_places.items[lane], slice->start_ns);
    else
        put_interval(chrome, lane, slice->start_ns, slice->end_ns);
    chrome_put_slice_args(chrome, slice, was_moved(chrome, slice, lane));
    rtl_output_char(&chrome->out, '}');
    if (chrome->draws_launches && slice->kind == RTL_SLICE_CALL && slice->correlation)
        remember_call(chrome, slice, lane);
    return still_well(chrome, err);
}

static void put_arrow_end(struct chrome *chrome, bool is_head, uint64_t id, struct rtl_span place,
                          int64_t time_ns)
{
    if (is_head)
        rtl_output_text(&chrome->out,
                        ",\n{\"ph\":\"f\",\"bp\":\"e\",\"cat\":\"ac2g\",\"name\":\"ac2g\",\"id\":");
    else
        rtl_output_text(&chrome->out,
                        ",\n{\"ph\":\"s\",\"cat\":\"ac2g\",\"name\":\"ac2g\",\"id\":");
    rtl_output_uint(&chrome->out, id);
    put_when(chrome, place, time_ns);
    rtl_output_char(&chrome->out, '}');
}

/* It stands in for the call. TraceLens counts only kernels that hang on a "launch". */
static void put_submission(struct chrome *chrome, const struct rtl_op *op, struct rtl_span place)
{
    rtl_output_text(&chrome->out,
                    ",\n{\"ph\":\"X\",\"cat\":\"cuda_runtime\",\"name\":\"launch\",\"dur\":0");
    put_when(chrome, place, op->launch_ns);
    rtl_output_text(&chrome->out, ",\"args\":{\"correlation\":");
    rtl_output_uint(&chrome->out, op->correlation);
    rtl_output_text(&chrome->out, "}}");
}

static void put_launch(struct chrome *chrome, const struct rtl_op *op, uint32_t lane)
{
    bool has_call = !(op->flags & RTL_OP_NO_CALL);
    if (!op->correlation || !(op->flags & RTL_OP_HAS_LAUNCH) ||
        (has_call && !rtl_set_has(&chrome->calls_written, op->correlation)))
        return;
    size_t odd = rtl_map_get(&chrome->odd_call_numbers, op->correlation);
    const struct chrome_call *call = odd ? &chrome->odd_calls.items[odd - 1] : NULL;
    int64_t launch_ns = call ? call->start_ns : op->launch_ns;
    struct rtl_span from =
        call ? chrome->lane_places.items[call->lane] : chrome_thread_place(chrome, op->thread);
    if (!has_call)
        put_submission(chrome, op, from);
    if (launch_ns > op->start_ns)
        return;
    if (!has_call || !rtl_set_has(&chrome->arrows_begun, op->correlation))
        put_arrow_end(chrome, false, op->correlation, from, launch_ns);
    if (has_call)
        set_add(chrome, &chrome->arrows_begun, op->correlation);
    put_arrow_end(chrome, true, op->correlation, chrome->lane_places.items[lane], op->start_ns);
}

static void note_waits(struct chrome *chrome, const struct rtl_op *op, uint32_t lane)
{
    for (size_t end = rtl_wait_first_end(&chrome->waits, op); end;
         end = rtl_wait_next_end(&chrome->waits, end))
        chrome->wait_lanes[end - 1] = lane + 1;
}

/* After the ops, since only those with both ends on the timeline are drawn. */
static void put_waits(struct chrome *chrome)
{
    for (size_t i = 0; chrome->wait_lanes && i < chrome->trace->waits.count; i++) {
        const struct rtl_wait *wait = &chrome->trace->waits.items[i];
        const uint32_t *lanes = &chrome->wait_lanes[2 * i];
        if (!lanes[0] || !lanes[1] || wait->awaited.start_ns >= wait->waiter.start_ns)
            continue;
        for (int is_head = 0; is_head < 2; is_head++) {
            rtl_output_text(&chrome->out,
                            is_head ? ",\n{\"ph\":\"f\",\"bp\":\"e\"" : ",\n{\"ph\":\"s\"");
            rtl_output_text(&chrome->out, ",\"cat\":\"wait\",\"name\":\"wait\",\"id\":");
            rtl_output_uint(&chrome->out, FIRST_WAIT_ID + i);
            put_when(chrome, chrome->lane_places.items[lanes[is_head] - 1],
                     is_head ? wait->waiter.start_ns : wait->awaited.start_ns);
            rtl_output_char(&chrome->out, '}');
        }
    }
}

static bool find_waits(struct chrome *chrome, struct rtl_error *err)
{
    if (!chrome->draws_launches)
        return true;
    return rtl_wait_index_build(&chrome->waits, chrome->trace, err) &&
           (!chrome->trace->waits.count ||
            (chrome->wait_lanes = calloc(2 * chrome->trace->waits.count, sizeof(uint32_t))) ||
            rtl_fail_memory(err));
}

static bool write_op(void *context, const struct rtl_op *op, uint32_t lane, struct rtl_error *err)
{
    static const char *const openings[RTL_OP_KINDS] = {
        [RTL_OP_KERNEL] = ",\n{\"ph\":\"X\",\"cat\":\"kernel\",\"name\":",
        [RTL_OP_COPY] = ",\n{\"ph\":\"X\",\"cat\":\"gpu_memcpy\",\"name\":",
        [RTL_OP_FILL] = ",\n{\"ph\":\"X\",\"cat\":\"gpu_memset\",\"name\":",
        [RTL_OP_OTHER] = ",\n{\"ph\":\"X\",\"cat\":\"cuda_sync\",\"name\":",
    };
    struct chrome *chrome = context;
    rtl_output_text(&chrome->out, openings[op->kind]);
    chrome_put_string(chrome, op->name);
    put_interval(chrome, lane, op->start_ns, op->end_ns);
    chrome_put_op_args(chrome, op);
    rtl_output_char(&chrome->out, '}');
    if (chrome->draws_launches)
        put_launch(chrome, op, lane);
    note_waits(chrome, op, lane);
    return still_well(chrome, err);
}

static bool write_sample(void *context, const struct rtl_sample *sample, struct rtl_error *err)
{
    struct chrome *chrome = context;
    struct rtl_output *out = &chrome->out;
    const struct rtl_counter *counter = &chrome->trace->counters.items[sample->counter];
    if (!isfinite(sample->value) ||
        !rtl_cut_keeps(chrome->options->cut, sample->time_ns, sample->time_ns))
        return true;
    uint32_t pid = counter->gpu ? chrome_gpu_pid(chrome, counter->gpu)
                                : chrome_process_pid(chrome, counter->process);
    rtl_output_format(out, ",\n{\"ph\":\"C\",\"pid\":%" PRIu32 ",\"tid\":0,\"name\":", pid);
    chrome_put_string(chrome, counter->name);
    put_when(chrome, (struct rtl_span){0}, sample->time_ns);
    rtl_output_text(out, ",\"args\":{");
    if (counter->unit)
        chrome_put_string(chrome, counter->unit);
    else
        rtl_output_text(out, "\"value\"");
    rtl_output_char(out, ':');
    out->next = rtl_put_real(rtl_output_room(out, RTL_NUMBER_ROOM), sample->value);
    rtl_output_text(out, "}}");
    return still_well(chrome, err);
}

static bool write_flow(void *context, const struct rtl_flow *flow, struct rtl_error *err)
{
    static const char *const phases[] = {"\"s\"", "\"t\"", "\"f\""};
    struct chrome *chrome = context;
    struct rtl_output *out = &chrome->out;
    if (!rtl_cut_keeps_flow(chrome->options->cut, flow))
        return true;
    struct rtl_span place = chrome_thread_place(chrome, flow->thread);
    rtl_output_format(out, ",\n{\"ph\":%s%s,\"id\":%" PRIu64 ",\"cat\":", phases[flow->phase],
                      flow->phase == RTL_FLOW_END && !flow->binds_to_next ? ",\"bp\":\"e\"" : "",
                      flow->id);
    chrome_put_string(chrome, flow->category);
    rtl_output_text(out, ",\"name\":");
    chrome_put_string(chrome, flow->name);
    put_when(chrome, place, flow->time_ns);
    rtl_output_char(out, '}');
    return still_well(chrome, err);
}

static bool write_events(struct chrome *chrome, struct rtl_error *err)
{
    const struct rtl_timeline_visitor timeline = {chrome, write_lane, write_slice, .op = write_op};
    const struct rtl_visitor rest = {chrome, RTL_DETAIL_ALL, .sample = write_sample,
                                     .flow = chrome->draws_launches ? write_flow : NULL};
    rtl_output_text(&chrome->out, RTL_CHROME_OPENING);
    if (!find_waits(chrome, err) ||
        !rtl_timeline_walk(chrome->trace, chrome->options, &timeline, err) ||
        !rtl_trace_scan(chrome->trace, &rest, err))
        return false;
    put_waits(chrome);
    rtl_end_chrome_json(&chrome->out, chrome->options->shortfall,
                        chrome->counter_names.text.count ? chrome->counter_names.text.items : NULL);
    return true;
}

static bool write_chrome(struct rtl_trace *trace, const struct rtl_export_options *options,
                         struct rtl_error *err)
{
    struct chrome chrome = {
        .trace = trace, .options = options, .draws_launches = !options->no_launches};
    bool ok = rtl_output_open(&chrome.out, options->path, trace->path, err) &&
              write_events(&chrome, err) && rtl_output_commit(&chrome.out, err);
    rtl_output_discard(&chrome.out);
    struct chrome_pieces *pieces[] = {&chrome.lane_places, &chrome.thread_places, &chrome.strings,
                                      &chrome.queues, &chrome.shapes};
    for (size_t i = 0; i < RTL_COUNT(pieces); i++)
        free(pieces[i]->items);
    struct rtl_map *maps[] = {&chrome.gpu_pids,        &chrome.process_pids,  &chrome.taken_pids,
                              &chrome.taken_tids,      &chrome.calls_written, &chrome.arrows_begun,
                              &chrome.odd_call_numbers};
    for (size_t i = 0; i < RTL_COUNT(maps); i++)
        rtl_map_free(maps[i]);
    rtl_counter_names_free(&chrome.counter_names);
    free(chrome.odd_calls.items);
    rtl_wait_index_free(&chrome.waits);
    free(chrome.wait_lanes);
    rtl_map_free(&chrome.sites);
    rtl_arena_free(&chrome.arena);
    return ok;
}

static enum rtl_existing classify_chrome(const struct rtl_found_file *found,
                                         const struct rtl_file_kind *kind)
{
    (void)kind;
    return rtl_classify_trace(found, "chrome-json",
                              rtl_span_starts(found->head, RTL_CHROME_OPENING) ||
                                  rtl_span_starts(found->head, RTL_FUSION_OPENING));
}

const struct rtl_exporter rtl_exporter_chrome = {
    .name = "perfetto",
    .description = "Chrome JSON, for ui.perfetto.dev and chrome://tracing",
    .extensions = {".json"},
    .has_tracks = true,
    .kind = {"a timeline in Chrome JSON", .classify = classify_chrome},
    .write = write_chrome,
};
