/* Cuts a trace down to the work under some of its marker ranges, for --range. */
#include "analysis/attribution/ranges.h"
#include "analysis/intervals.h"
#include "model/links.h"
#include "model/selection.h"
#include "text/pattern.h"

struct times {
    struct rtl_interval *items;
    size_t count, capacity;
};

struct keeping {
    struct rtl_trace *trace;
    struct rtl_pattern *pattern;
    struct rtl_map verdicts;
    struct times *of_threads, *of_processes; /* the first process's are those of all */
    bool *has_ranges;                        /* by thread */
};

static bool matches(struct keeping *keeping, rtl_str name)
{
    uint64_t *verdict = name ? rtl_map_at(&keeping->verdicts, name) : NULL;
    keeping->trace->out_of_memory |= name && !verdict;
    if (verdict && !*verdict)
        *verdict = 1 + rtl_pattern_found(keeping->pattern, rtl_trace_text(keeping->trace, name));
    return verdict && *verdict > 1;
}

static void gather_ranges(struct keeping *keeping)
{
    struct rtl_trace *trace = keeping->trace;
    for (size_t i = 0; i < trace->slices.count; i++) {
        const struct rtl_slice *slice = &trace->slices.items[i];
        const struct rtl_interval time = {slice->start_ns, slice->end_ns + 1};
        if (slice->kind != RTL_SLICE_MARKER || slice->flags & RTL_SLICE_INSTANT)
            continue;
        keeping->has_ranges[slice->thread] = true;
        if (matches(keeping, slice->name))
            trace->out_of_memory |=
                !RTL_PUSH(&keeping->of_threads[slice->thread], time) ||
                !RTL_PUSH(&keeping->of_processes[trace->threads.items[slice->thread].process],
                          time) ||
                !RTL_PUSH(keeping->of_processes, time);
    }
    for (struct times *each = keeping->of_threads;
         each < keeping->of_processes + trace->processes.count; each++)
        each->count = each->count ? rtl_join_intervals(each->items, each->count) : 0;
}

/* A thread with no ranges of its own, such as autograd's, goes by those of its process. */
static int64_t time_under(const struct keeping *keeping, uint32_t thread, int64_t start_ns,
                          int64_t end_ns)
{
    const struct times *times =
        keeping->has_ranges[thread]
            ? &keeping->of_threads[thread]
            : &keeping->of_processes[keeping->trace->threads.items[thread].process];
    return times->count ? rtl_covered_by(times->items, times->count,
                                         (struct rtl_interval){start_ns, end_ns + 1})
                        : 0;
}

static void keep_events(struct keeping *keeping)
{
    struct rtl_trace *trace = keeping->trace;
    size_t kept = 0;
    for (size_t i = 0; i < trace->ops.count; i++) {
        const struct rtl_op *op = &trace->ops.items[i];
        if (op->flags & RTL_OP_HAS_LAUNCH
                ? time_under(keeping, op->thread, op->launch_ns, op->launch_ns) > 0
            : op->range ? matches(keeping, op->range)
                        : time_under(keeping, 0, op->start_ns, op->start_ns) > 0)
            trace->ops.items[kept++] = *op;
        else if (op->kind == RTL_OP_KERNEL)
            trace->selection->kernels_left_out++;
    }
    trace->ops.count = kept;
    kept = 0;
    for (size_t i = 0; i < trace->slices.count; i++) {
        const struct rtl_slice *slice = &trace->slices.items[i];
        /* One that only touches a range is its neighbour. */
        if (time_under(keeping, slice->thread, slice->start_ns, slice->end_ns) >
            (slice->end_ns > slice->start_ns))
            trace->slices.items[kept++] = *slice;
    }
    trace->slices.count = kept;
}

bool rtl_keep_ranges(struct rtl_trace *trace, const char *pattern, struct rtl_error *err)
{
    struct keeping keeping = {.trace = trace};
    bool ok = rtl_trace_load(trace, err) && rtl_link_launches(trace, err) &&
              rtl_pattern_compile(pattern, &keeping.pattern, err);
    const size_t lists = trace->threads.count + trace->processes.count;
    ok = ok && (((keeping.of_threads = calloc(lists, sizeof *keeping.of_threads)) &&
                 (keeping.has_ranges = calloc(trace->threads.count, sizeof *keeping.has_ranges))) ||
                rtl_fail_memory(err));
    if (ok) {
        keeping.of_processes = keeping.of_threads + trace->threads.count;
        rtl_selection_origin(trace);
        gather_ranges(&keeping);
        const bool has_any = keeping.of_processes->count;
        keep_events(&keeping);
        ok = (!trace->out_of_memory || rtl_fail_memory(err)) &&
             rtl_trace_load_pc_samples(trace, err) &&
             rtl_pattern_check_searches(keeping.pattern, err) &&
             (has_any || trace->ops.count ||
              rtl_fail(err,
                       "%s: --range: no marker range matches '%.80s'; `rtl summary --by range` "
                       "lists them",
                       trace->path, pattern));
    }
    for (size_t i = 0; keeping.of_threads && i < lists; i++)
        free(keeping.of_threads[i].items);
    free(keeping.of_threads);
    free(keeping.has_ranges);
    rtl_map_free(&keeping.verdicts);
    rtl_pattern_destroy(keeping.pattern);
    return ok;
}
