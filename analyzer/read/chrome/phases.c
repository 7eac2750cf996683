/* What each phase of event adds to the timeline. */
#include "read/chrome/chrome.h"
#include "read/common/flaws.h"

#include <inttypes.h>
#include <stdio.h>

static const struct rtl_flaw no_duration = {
    "missing_duration", "slices without a duration, given their CPU time or none", false};

static uint32_t track_of(struct chrome_reader *reader, const struct chrome_event *event)
{
    struct rtl_timeline *timeline = &reader->timeline;
    uint32_t index = rtl_timeline_track(timeline, event->pid, event->tid);
    struct rtl_track *track = &timeline->tracks.items[index];
    if (event->tid_name && !track->name)
        track->name = event->tid_name;
    if (event->pid_name && !timeline->groups.items[track->group].name)
        timeline->groups.items[track->group].name = event->pid_name;
    return index;
}

static void add_metadata(struct chrome_reader *reader, const struct chrome_event *event)
{
    const struct rtl_slice *slice = &event->slice;
    struct rtl_span what = rtl_trace_span(reader->trace, slice->name);
    const struct rtl_arg *arg =
        rtl_trace_find_arg(reader->trace, slice->args, slice->arg_count,
                           rtl_span_is(what, "process_labels") ? "labels" : "name");
    if (!arg || arg->type != RTL_ARG_TEXT || slice->thread == 0)
        return;
    struct rtl_span text = rtl_span_trim(rtl_span_of(arg->text));
    struct rtl_track *track = &reader->timeline.tracks.items[slice->thread];
    struct rtl_group *group = &reader->timeline.groups.items[track->group];
    if (rtl_span_is(what, "thread_name"))
        track->name = rtl_trace_intern_span(reader->trace, text);
    else if (rtl_span_is(what, "process_name"))
        group->name = rtl_trace_intern_span(reader->trace, text);
    else if (rtl_span_is(what, "process_labels"))
        group->labels = rtl_trace_intern_span(reader->trace, text);
}

/* An event holds a value for each of its series. */
static rtl_str series_name(struct chrome_reader *reader, const struct chrome_event *event,
                           rtl_str series)
{
    struct rtl_trace *trace = reader->trace;
    const char *name = rtl_trace_text(trace, event->slice.name);
    bool alone = event->slice.arg_count == 1;
    if (alone && !event->has_id)
        return event->slice.name ? event->slice.name : series;
    char id[32] = "", *text;
    if (event->has_id)
        snprintf(id, sizeof id, " [%" PRIu64 "]", event->id);
    if (asprintf(&text, "%s%s%s%s", name, id, alone ? "" : " ",
                 alone ? "" : rtl_trace_text(trace, series)) < 0) {
        trace->out_of_memory = true;
        return 0;
    }
    rtl_str joined = rtl_trace_string(trace, text);
    free(text);
    return joined;
}

static bool add_samples(struct chrome_reader *reader, const struct chrome_event *event,
                        struct rtl_error *err)
{
    for (size_t i = 0; i < event->slice.arg_count; i++) {
        const struct rtl_arg *arg = &event->slice.args[i];
        struct rtl_sample sample = {.time_ns = event->slice.start_ns};
        if (arg->type == RTL_ARG_INT)
            sample.value = (double)arg->integer;
        else if (arg->type == RTL_ARG_REAL)
            sample.value = arg->real;
        else if (!rtl_parse_real(rtl_span_of(arg->text), &sample.value))
            continue;
        const struct rtl_counter counter = {
            .name = series_name(reader, event, arg->key),
            .process = reader->timeline.tracks.items[event->slice.thread].group};
        sample.counter = rtl_trace_counter(reader->trace, &counter);
        if (!rtl_trace_add_sample(reader->trace, &sample, err))
            return false;
    }
    return true;
}

/* Ids that are local to a process must not meet those of another. */
static uint64_t global_id(const struct chrome_event *event)
{
    return event->id_is_local ? event->id ^ (uint64_t)event->pid << 32 : event->id;
}

static bool add_flow(struct chrome_reader *reader, const struct chrome_event *event,
                     enum rtl_flow_phase phase, struct rtl_error *err)
{
    const struct rtl_slice *slice = &event->slice;
    struct rtl_span category = rtl_trace_span(reader->trace, slice->category);
    /* PyTorch's arrows from a launch to its kernel only repeat their correlation. */
    if (reader->timeline.calls_have_correlations &&
        (rtl_span_is(category, "ac2g") || rtl_span_is(category, "async_gpu") ||
         rtl_span_is(category, "async_cpu_to_gpu") ||
         (rtl_span_is(category, "async") &&
          rtl_span_is(rtl_trace_span(reader->trace, slice->name), "launch"))))
        return true;
    const struct rtl_flow flow = {
        .time_ns = slice->start_ns,
        .id = global_id(event),
        .name = slice->name,
        .category = slice->category,
        .thread = slice->thread,
        .order = slice->order,
        .phase = phase,
        .binds_to_next = phase == RTL_FLOW_END && !event->binds_to_enclosing,
    };
    return rtl_trace_add_flow(reader->trace, &flow, err);
}

/* The short form of an arrow, carried by the slices at its ends. */
static bool add_bound_flow(struct chrome_reader *reader, const struct chrome_event *event,
                           struct rtl_error *err)
{
    if (!event->flows_in && !event->flows_out)
        return true;
    const struct rtl_flow flow = {
        .time_ns = event->slice.start_ns,
        .id = event->bind_id,
        .thread = event->slice.thread,
        .order = event->slice.order,
        .phase = !event->flows_in   ? RTL_FLOW_START
                 : event->flows_out ? RTL_FLOW_STEP
                                    : RTL_FLOW_END,
    };
    return rtl_timeline_is_correlated(&reader->timeline, &event->slice) ||
           rtl_trace_add_flow(reader->trace, &flow, err);
}

/* Threads nest their slices. Async events pair by category, id and name, on any thread. */
static uint32_t stack_of(struct chrome_reader *reader, const struct chrome_event *event)
{
    const struct rtl_slice *slice = &event->slice;
    const uint64_t async_key[] = {global_id(event), rtl_map_pair(slice->category, slice->name),
                                  event->scope};
    rtl_str stack;
    bool found =
        slice->flags & RTL_SLICE_ASYNC
            ? rtl_strtab_intern(&reader->stack_keys, async_key, sizeof async_key, &stack)
            : rtl_strtab_intern(&reader->stack_keys, &slice->thread, sizeof slice->thread, &stack);
    reader->trace->out_of_memory |= !found;
    return stack;
}

static bool add_complete(struct chrome_reader *reader, struct chrome_event *event,
                         struct rtl_error *err)
{
    enum { UNFINISHED_NS = -1000 }; /* traceconv's "dur": -1 */
    struct rtl_slice *slice = &event->slice;
    int64_t duration_ns = event->duration_ns;
    if (duration_ns == UNFINISHED_NS)
        return rtl_timeline_begin(&reader->timeline, 0, slice, err); /* nothing ends on stack 0 */
    if (duration_ns == RTL_UNKNOWN) {
        duration_ns = RTL_MAX(event->thread_duration_ns, 0);
        if (!rtl_timeline_has_own_times(&reader->timeline, slice))
            rtl_trace_count_flaw(reader->trace, &no_duration, 1);
    }
    if (__builtin_add_overflow(slice->start_ns, duration_ns, &slice->end_ns))
        slice->end_ns = INT64_MAX;
    return rtl_timeline_add(&reader->timeline, slice, err) && add_bound_flow(reader, event, err);
}

static bool add_timed(struct chrome_reader *reader, struct chrome_event *event,
                      struct rtl_error *err)
{
    struct rtl_slice *slice = &event->slice;
    char phase = event->phase;
    slice->end_ns = slice->start_ns;
    if (phase == 'b' || phase == 'e' || phase == 'S' || phase == 'F')
        slice->flags = RTL_SLICE_ASYNC;
    switch (phase) {
    case '\0':
    case 'X':
        return add_complete(reader, event, err);
    case 'B':
    case 'b':
    case 'S':
        return rtl_timeline_begin(&reader->timeline, stack_of(reader, event), slice, err) &&
               add_bound_flow(reader, event, err);
    case 'E':
    case 'e':
    case 'F':
        return rtl_timeline_end(&reader->timeline, stack_of(reader, event), slice, err);
    case 'i':
    case 'I':
    case 'R':
    case 'n':
    case 'T':
    case 'p':
        slice->flags = RTL_SLICE_INSTANT;
        return rtl_timeline_add(&reader->timeline, slice, err);
    case 'C':
        return add_samples(reader, event, err);
    case 's':
        return add_flow(reader, event, RTL_FLOW_START, err);
    case 't':
        return add_flow(reader, event, RTL_FLOW_STEP, err);
    case 'f':
        return add_flow(reader, event, RTL_FLOW_END, err);
    default:
        rtl_trace_count_flaw(reader->trace, &rtl_flaw_unsupported_event, 1);
        return true;
    }
}

static bool add_event(struct chrome_reader *reader, struct chrome_event *event,
                      struct rtl_error *err)
{
    struct rtl_slice *slice = &event->slice;
    slice->thread = track_of(reader, event);
    if (event->phase == 'M') {
        add_metadata(reader, event);
        return true;
    }
    if (slice->start_ns != RTL_UNKNOWN)
        return add_timed(reader, event, err);
    if (rtl_timeline_has_own_times(&reader->timeline, slice))
        return rtl_timeline_add(&reader->timeline, slice, err);
    /* rocprof and rpd2tracing open their lists with {}. */
    if (event->phase || slice->name)
        rtl_trace_count_flaw(reader->trace, &rtl_flaw_missing_time, 1);
    return true;
}

static void adopt_strings(struct chrome_reader *reader, struct rtl_lexicon *lexicon,
                          struct chrome_event *event)
{
    const uint64_t named = (uint64_t)1 << 52;
    struct rtl_trace *trace = reader->trace;
    event->slice.category = rtl_lexicon_string(lexicon, trace, event->slice.category);
    event->slice.name = rtl_lexicon_string(lexicon, trace, event->slice.name);
    event->scope = rtl_lexicon_string(lexicon, trace, event->scope);
    if ((event->pid_name = rtl_lexicon_string(lexicon, trace, event->pid_name)))
        event->pid = rtl_timeline_made_up_id(&reader->timeline, event->pid_name);
    if ((event->tid_name = rtl_lexicon_string(lexicon, trace, event->tid_name)))
        event->tid = rtl_timeline_made_up_id(&reader->timeline, event->tid_name);
    if (event->id_is_word)
        event->id = named | rtl_lexicon_string(lexicon, trace, (rtl_str)event->id);
    if (event->bind_id_is_word)
        event->bind_id = named | rtl_lexicon_string(lexicon, trace, (rtl_str)event->bind_id);
}

bool rtl_chrome_add_batch(struct chrome_reader *reader, struct chrome_batch *batch,
                          struct rtl_error *err)
{
    struct rtl_trace *trace = reader->trace;
    struct rtl_lexicon *lexicon = &batch->parser->lexicon;
    bool ok = true;
    for (size_t i = 0, arg = 0; ok && i < batch->events.count; i++) {
        struct chrome_event event = batch->events.items[i];
        adopt_strings(reader, lexicon, &event);
        event.slice.order += trace->record_count;
        event.slice.args = event.slice.arg_count ? &batch->args.items[arg] : NULL;
        for (const size_t end = arg + event.slice.arg_count; arg < end; arg++)
            rtl_lexicon_adopt(lexicon, trace, &batch->args.items[arg]);
        ok = add_event(reader, &event, err);
    }
    trace->record_count += batch->records;
    return ok;
}
