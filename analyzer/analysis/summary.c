/* Time by name and by GPU, from one pass that keeps no events. */
#include "analysis/summary.h"

#include "analysis/attribution/ranges.h"
#include "analysis/categories.h"
#include "analysis/statistics.h"
#include "model/links.h"
#include "model/rank.h"
#include "model/selection.h"
#include "model/stacks.h"

#include <inttypes.h>
#include <math.h>

enum { FEW_OPS = 1 << 17 };

struct summing {
    struct rtl_trace *trace;
    struct rtl_summary *summary;
    enum rtl_breakdown split;
    bool with_packages, has_stacks;
    struct rtl_map share_numbers;
    struct rtl_map labels; /* by site or kernel: 1 + the name of its line, function or category */
    struct rtl_steps steps;
    int64_t rank;
    int64_t durations_left; /* of as many more ops are they kept */
};

static int64_t times_capped(int64_t each, int64_t count)
{
    int64_t product;
    return __builtin_mul_overflow(each, count, &product) ? INT64_MAX : product;
}

static inline bool tally(struct rtl_tallies *tallies, const struct summing *summing, rtl_str name,
                         struct rtl_tally more)
{
    const struct rtl_trace *trace = summing->trace;
    const int64_t each = rtl_kernels_named(trace, name);
    const int64_t all = times_capped(each, more.count);
    tallies->count = rtl_add_capped(tallies->count, all);
    if (each > 1) {
        tallies->batches = rtl_add_capped(tallies->batches, more.count);
        tallies->batched = rtl_add_capped(tallies->batched, all);
    }
    tallies->total_ns = rtl_add_capped(tallies->total_ns, more.total_ns);
    size_t number = rtl_map_get(&tallies->numbers, name);
    if (!number && !(RTL_PUSH(&tallies->by_name,
                              (struct rtl_tally){rtl_trace_text(trace, name), .min_ns = more.min_ns,
                                                 .max_ns = more.max_ns}) &&
                     rtl_map_put(&tallies->numbers, name, number = tallies->by_name.count)))
        return false;
    struct rtl_tally *known = &tallies->by_name.items[number - 1];
    known->count = rtl_add_capped(known->count, more.count);
    known->total_ns = rtl_add_capped(known->total_ns, more.total_ns);
    known->min_ns = RTL_MIN(known->min_ns, more.min_ns);
    known->max_ns = RTL_MAX(known->max_ns, more.max_ns);
    return summing->durations_left <= 0 || RTL_PUSH(&known->durations, (double)more.total_ns);
}

static struct rtl_tally once(int64_t duration_ns)
{
    return (struct rtl_tally){NULL, 1, duration_ns, duration_ns, .max_ns = duration_ns};
}

static rtl_str name_code(struct summing *summing, uint32_t stack)
{
    struct rtl_trace *trace = summing->trace;
    const uint32_t index =
        trace->frames.items[rtl_charged_frame(trace, stack, summing->with_packages)].location;
    const struct rtl_location *location = &trace->locations.items[index];
    summing->has_stacks |= stack != 0;
    return summing->split == RTL_BY_LINE || !location->line
               ? rtl_line_name(trace, index)
               : rtl_trace_format(trace, "%s in %s", rtl_trace_text(trace, location->function),
                                  rtl_trace_text(trace, location->file));
}

static rtl_str label_of(struct summing *summing, const struct rtl_op *op)
{
    if (summing->split == RTL_BY_RANGE)
        return op->range;
    const bool is_category = summing->split == RTL_BY_CATEGORY;
    if (is_category && op->kind != RTL_OP_KERNEL)
        return rtl_trace_string(summing->trace, "Copies and fills");
    uint64_t *label = rtl_map_at(&summing->labels, is_category ? op->name : op->site);
    summing->trace->out_of_memory |= !label;
    if (label && !*label)
        *label =
            1 + (uint64_t)(is_category
                               ? rtl_trace_string(
                                     summing->trace,
                                     rtl_kernel_category(rtl_trace_text(summing->trace, op->name)))
                               : name_code(summing, summing->trace->sites.items[op->site].frame));
    return label ? (rtl_str)(*label - 1) : 0;
}

static const struct rtl_process *process_of(struct rtl_trace *trace, const struct rtl_op *op)
{
    const uint32_t index = rtl_trace_process(trace, rtl_op_pid(trace, op));
    return &trace->processes.items[index];
}

/* Of its share. A stream's is its own number, or else its queue's. */
static int64_t number_of(struct summing *summing, const struct rtl_op *op)
{
    struct rtl_trace *trace = summing->trace;
    const struct rtl_queue *queue = &trace->queues.items[op->queue];
    int64_t number;
    switch (summing->split) {
    case RTL_BY_GPU:
        return trace->gpus.items[queue->gpu].id;
    case RTL_BY_PROCESS:
        return rtl_op_pid(trace, op);
    case RTL_BY_STEP:
        return (number = rtl_step_of_op(&summing->steps, op)) < 0 ? RTL_UNKNOWN : number;
    case RTL_BY_STREAM:
        return !op->queue ? RTL_UNKNOWN : queue->stream != RTL_UNKNOWN ? queue->stream : queue->id;
    case RTL_BY_RANK:
        return (number = process_of(trace, op)->rank) ? number - 1 : summing->rank;
    default:
        return RTL_UNKNOWN;
    }
}

/* Each GPU numbers its own streams. */
static rtl_str name_of(struct summing *summing, const struct rtl_op *op)
{
    struct rtl_trace *trace = summing->trace;
    const struct rtl_gpu *gpu = &trace->gpus.items[rtl_op_gpu(trace, op)];
    const int64_t number = number_of(summing, op);
    switch (summing->split) {
    case RTL_BY_GPU:
        return gpu->architecture;
    case RTL_BY_PROCESS:
        return process_of(trace, op)->name;
    case RTL_BY_STEP:
        return number < 0 ? 0 : summing->steps.list.items[number].name;
    case RTL_BY_STREAM:
        return gpu == trace->gpus.items ? 0 : rtl_trace_format(trace, "on GPU %" PRId64, gpu->id);
    case RTL_BY_RANK:
        return process_of(trace, op)->host;
    default:
        return label_of(summing, op);
    }
}

static struct rtl_share new_share(struct summing *summing, const struct rtl_op *op)
{
    return (struct rtl_share){.number = number_of(summing, op),
                              .name = rtl_trace_text(summing->trace, name_of(summing, op))};
}

static bool add_to_share(struct summing *summing, const struct rtl_op *op, struct rtl_tally more)
{
    struct rtl_summary *summary = summing->summary;
    const uint64_t key =
        summing->split >= RTL_BY_RANGE
            ? label_of(summing, op)
            : (uint64_t)number_of(summing, op) ^
                  (summing->split == RTL_BY_STREAM ? (uint64_t)rtl_op_gpu(summing->trace, op) << 48
                                                   : 0);
    uint64_t *number = rtl_map_at(&summing->share_numbers, key);
    if (!number || (!*number && !RTL_PUSH(&summary->shares, new_share(summing, op))))
        return false;
    if (!*number)
        *number = summary->shares.count;
    struct rtl_share *share = &summary->shares.items[*number - 1];
    if (op->kind == RTL_OP_KERNEL)
        return tally(&share->kernels, summing, op->name, more);
    share->copies = rtl_add_capped(share->copies, more.count);
    share->copy_ns = rtl_add_capped(share->copy_ns, more.total_ns);
    return true;
}

/* `op` stands for all that `more` counts. Returns its GPU's entry, or NULL without memory. */
static inline struct rtl_gpu_use *add_ops(struct summing *summing, const struct rtl_op *op,
                                          struct rtl_tally more)
{
    struct rtl_summary *summary = summing->summary;
    const uint32_t gpu = rtl_op_gpu(summing->trace, op);
    const bool is_kernel = op->kind == RTL_OP_KERNEL;
    if (!tally(is_kernel ? &summary->kernels : &summary->copies, summing, op->name, more) ||
        (summing->split != RTL_BY_NOTHING && !add_to_share(summing, op, more)) ||
        !RTL_EXTEND(&summary->gpus, (size_t)gpu + 1))
        return NULL;
    struct rtl_gpu_use *use = &summary->gpus.items[gpu];
    const bool first = !use->kernels && !use->copies;
    use->gpu = gpu;
    use->start_ns = first ? op->start_ns : RTL_MIN(use->start_ns, op->start_ns);
    use->end_ns = first ? op->end_ns : RTL_MAX(use->end_ns, op->end_ns);
    int64_t *count = is_kernel ? &use->kernels : &use->copies;
    *count = rtl_add_capped(*count,
                            times_capped(rtl_kernels_named(summing->trace, op->name), more.count));
    int64_t *total_ns = is_kernel ? &use->kernel_ns : &use->copy_ns;
    *total_ns = rtl_add_capped(*total_ns, more.total_ns);
    return use;
}

static bool add_op(void *context, const struct rtl_op *op, struct rtl_error *err)
{
    struct summing *summing = context;
    if (op->kind == RTL_OP_OTHER)
        return true;
    struct rtl_gpu_use *use = add_ops(summing, op, once(op->end_ns - op->start_ns));
    summing->durations_left--;
    return (use && rtl_intervals_add(&use->work, op->start_ns, op->end_ns)) || rtl_fail_memory(err);
}

static bool add_sums(struct summing *summing, const struct rtl_op_sums *sums, struct rtl_error *err)
{
    for (size_t i = 0; i < sums->list.count; i++) {
        const struct rtl_op_sum *sum = &sums->list.items[i];
        struct rtl_gpu_use *use = add_ops(summing, &sum->op,
                                          (struct rtl_tally){NULL, sum->count, sum->total_ns,
                                                             sum->min_ns, .max_ns = sum->max_ns});
        if (!use)
            return rtl_fail_memory(err);
        use->busy_ns = sum->gpu_busy_ns;
    }
    return true;
}

static bool add_all_ops(struct summing *summing, struct rtl_error *err)
{
    struct rtl_trace *trace = summing->trace;
    struct rtl_op_sums sums = {0};
    const enum rtl_breakdown by = summing->split;
    const unsigned details = by == RTL_BY_PROCESS || by == RTL_BY_RANK  ? RTL_DETAIL_PROCESS
                             : by == RTL_BY_RANGE                       ? RTL_DETAIL_RANGE
                             : by >= RTL_BY_LINE || by == RTL_BY_STREAM ? RTL_DETAIL_LAUNCH
                                                                        : 0;
    int64_t count = 0;
    bool ok = details || !trace->source || trace->selection ||
              trace->source->read_sums(trace->source, summing->durations_left, &sums, err);
    for (size_t i = 0; i < sums.list.count; i++)
        count = rtl_add_capped(count, sums.list.items[i].count);
    if (count >= summing->durations_left) {
        summing->durations_left = 0;
        ok = ok && add_sums(summing, &sums, err);
    } else {
        ok =
            ok && rtl_trace_scan(trace, &(struct rtl_visitor){summing, details, .op = add_op}, err);
    }
    free(sums.list.items);
    return ok;
}

static bool add_slice(void *context, const struct rtl_slice *slice, struct rtl_error *err)
{
    struct summing *summing = context;
    return tally(&summing->summary->host, summing, slice->name,
                 once(slice->end_ns - slice->start_ns)) ||
           rtl_fail_memory(err);
}

static bool add_totals(struct summing *summing, bool of_host, struct rtl_error *err)
{
    const struct rtl_trace *trace = summing->trace;
    struct rtl_summary *summary = summing->summary;
    summing->durations_left *= !trace->totals.count;
    for (size_t i = 0; i < trace->totals.count; i++) {
        const struct rtl_total *total = &trace->totals.items[i];
        struct rtl_tallies *tallies = total->kind == RTL_TOTAL_KERNEL ? &summary->kernels
                                      : total->kind == RTL_TOTAL_COPY ? &summary->copies
                                                                      : &summary->host;
        struct rtl_tally more = {NULL, total->count, total->total_ns, total->min_ns,
                                 .max_ns = total->max_ns};
        if ((tallies == &summary->host) == of_host && !tally(tallies, summing, total->name, more))
            return rtl_fail_memory(err);
    }
    return true;
}

static int most_time_first(const void *left, const void *right)
{
    const struct rtl_tally *a = left, *b = right;
    return a->total_ns != b->total_ns ? RTL_ORDER(b->total_ns, a->total_ns)
                                      : strcmp(a->name, b->name);
}

static int share_order(const void *left, const void *right)
{
    const struct rtl_share *a = left, *b = right;
    if (a->number != b->number)
        return RTL_ORDER((uint64_t)a->number, (uint64_t)b->number); /* unknown last */
    if (a->kernels.total_ns != b->kernels.total_ns)
        return RTL_ORDER(b->kernels.total_ns, a->kernels.total_ns);
    return strcmp(a->name, b->name);
}

static int gpu_order(const void *left, const void *right, void *context)
{
    const struct rtl_gpu *gpus = context;
    return RTL_ORDER((uint64_t)gpus[((const struct rtl_gpu_use *)left)->gpu].id,
                     (uint64_t)gpus[((const struct rtl_gpu_use *)right)->gpu].id);
}

static void finish_tallies(struct rtl_tallies *tallies, bool has_durations)
{
    for (size_t i = 0; i < tallies->by_name.count; i++) {
        struct rtl_tally *each = &tallies->by_name.items[i];
        each->median_ns =
            has_durations ? rtl_quantile(each->durations.items, each->durations.count, 0.5) : NAN;
        each->p99_ns =
            has_durations ? rtl_quantile(each->durations.items, each->durations.count, 0.99) : NAN;
    }
    RTL_SORT(&tallies->by_name, most_time_first);
}

static bool finish(struct rtl_trace *trace, struct rtl_summary *summary, bool has_durations)
{
    bool ok = true;
    size_t kept = 0;
    for (size_t i = 0; i < summary->gpus.count; i++) {
        struct rtl_gpu_use *use = &summary->gpus.items[i];
        if (use->work.recent.count)
            ok &= rtl_intervals_length(&use->work, &use->busy_ns);
        rtl_intervals_free(&use->work);
        if (use->kernels || use->copies)
            summary->gpus.items[kept++] = *use;
    }
    summary->gpus.count = kept;
    if (kept)
        qsort_r(summary->gpus.items, kept, sizeof *summary->gpus.items, gpu_order,
                trace->gpus.items);
    finish_tallies(&summary->kernels, has_durations);
    finish_tallies(&summary->copies, has_durations);
    finish_tallies(&summary->host, has_durations);
    RTL_SORT(&summary->shares, share_order);
    for (size_t i = 0; i < summary->shares.count; i++)
        finish_tallies(&summary->shares.items[i].kernels, has_durations);
    return ok;
}

/* Most formats tie an op to its process and range only through its call. */
static bool link_for_split(struct summing *summing, enum rtl_breakdown split, struct rtl_error *err)
{
    struct rtl_trace *trace = summing->trace;
    if (split == RTL_BY_NOTHING)
        return true;
    if (trace->totals.count)
        return rtl_fail(err, "%s: holds totals, which cannot be split", trace->path);
    if (split >= RTL_BY_LINE)
        return rtl_find_stacks(trace, err);
    if (split == RTL_BY_STEP)
        return rtl_find_steps(trace, &summing->steps, err) &&
               (summing->steps.list.count ||
                rtl_fail(err, "%s: " RTL_NO_STEPS "; --step-marker names one", trace->path));
    if (split == RTL_BY_GPU || split == RTL_BY_STREAM || split == RTL_BY_CATEGORY ||
        (trace->source && (split != RTL_BY_RANGE || trace->source->gives_ranges)))
        return true;
    return rtl_trace_load(trace, err) && rtl_link_launches(trace, err) &&
           (split != RTL_BY_RANGE || rtl_attribute_to_ranges(trace, err));
}

static bool time_steps(struct rtl_trace *trace, struct rtl_summary *summary, struct rtl_error *err)
{
    const struct rtl_gpu_use *busiest = summary->gpus.items;
    for (size_t i = 0; i < summary->gpus.count; i++)
        busiest =
            summary->gpus.items[i].kernels > busiest->kernels ? &summary->gpus.items[i] : busiest;
    const int64_t ops =
        rtl_add_capped(summary->kernels.count - summary->kernels.batched + summary->kernels.batches,
                       summary->copies.count);
    return !busiest || rtl_time_steps(trace, ops, busiest->gpu, &summary->steps, err);
}

bool rtl_summarise(struct rtl_trace *trace, struct rtl_summary_options options,
                   struct rtl_summary *summary, struct rtl_error *err)
{
    const enum rtl_breakdown split = options.by;
    *summary = (struct rtl_summary){0};
    struct summing summing = {
        .trace = trace,
        .summary = summary,
        .split = split == RTL_BY_NOTHING && trace->has_recorded_stacks ? RTL_BY_LINE : split,
        options.with_packages,
        .rank = rtl_trace_rank_info(trace).rank,
        .durations_left = trace->source && split != RTL_BY_STEP && !options.needs_percentiles
                              ? FEW_OPS
                              : INT64_MAX};
    const struct rtl_visitor slices = {&summing, RTL_DETAIL_RANGE, .slice = add_slice};
    bool ok = link_for_split(&summing, split, err) && add_all_ops(&summing, err) &&
              (split < RTL_BY_LINE || summing.has_stacks || rtl_fail_without_stacks(trace, err)) &&
              add_totals(&summing, false, err);
    if (ok && !summary->kernels.count && !summary->copies.count)
        ok = rtl_trace_scan(trace, &slices, err) && add_totals(&summing, true, err);
    ok = ok && (!summary->kernels.count || time_steps(trace, summary, err));
    ok = ok && rtl_find_memory_peaks(trace, &summary->memory, err);
    rtl_map_free(&summing.share_numbers);
    rtl_map_free(&summing.labels);
    free(summing.steps.list.items);
    return ok && (finish(trace, summary, summing.durations_left > 0) || rtl_fail_memory(err));
}

static void free_tallies(struct rtl_tallies *tallies)
{
    for (size_t i = 0; i < tallies->by_name.count; i++)
        free(tallies->by_name.items[i].durations.items);
    free(tallies->by_name.items);
    rtl_map_free(&tallies->numbers);
}

void rtl_summary_free(struct rtl_summary *summary)
{
    free_tallies(&summary->kernels);
    free_tallies(&summary->copies);
    free_tallies(&summary->host);
    for (size_t i = 0; i < summary->gpus.count; i++)
        rtl_intervals_free(&summary->gpus.items[i].work);
    for (size_t i = 0; i < summary->shares.count; i++)
        free_tallies(&summary->shares.items[i].kernels);
    free(summary->gpus.items);
    free(summary->shares.items);
    free(summary->memory.items);
}
