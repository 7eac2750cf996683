/* Time by name and by GPU, from one pass that keeps no events. */
#include "analysis/summary.h"

#include "analysis/attribution/ranges.h"
#include "model/links.h"
#include "model/selection.h"
#include "model/stacks.h"

struct summing {
    struct rtl_trace *trace;
    struct rtl_summary *summary;
    enum rtl_breakdown split;
    bool with_packages, has_stacks;
    struct rtl_map share_numbers;
    struct rtl_map labels; /* by site: 1 + the name of its line or function */
};

static int64_t times_capped(int64_t each, int64_t count)
{
    int64_t product;
    return __builtin_mul_overflow(each, count, &product) ? INT64_MAX : product;
}

static inline bool tally(struct rtl_tallies *tallies, const struct rtl_trace *trace, rtl_str name,
                         struct rtl_tally more)
{
    const int64_t each = rtl_kernels_named(trace, name);
    const int64_t all = times_capped(each, more.count);
    tallies->count = rtl_add_capped(tallies->count, all);
    if (each > 1) {
        tallies->batches = rtl_add_capped(tallies->batches, more.count);
        tallies->batched = rtl_add_capped(tallies->batched, all);
    }
    tallies->total_ns = rtl_add_capped(tallies->total_ns, more.total_ns);
    size_t number = rtl_map_get(&tallies->numbers, name);
    if (!number) {
        more.name = rtl_trace_text(trace, name);
        return RTL_PUSH(&tallies->by_name, more) &&
               rtl_map_put(&tallies->numbers, name, tallies->by_name.count);
    }
    struct rtl_tally *known = &tallies->by_name.items[number - 1];
    known->count = rtl_add_capped(known->count, more.count);
    known->total_ns = rtl_add_capped(known->total_ns, more.total_ns);
    known->min_ns = RTL_MIN(known->min_ns, more.min_ns);
    known->max_ns = RTL_MAX(known->max_ns, more.max_ns);
    return true;
}

static struct rtl_tally once(int64_t duration_ns)
{
    return (struct rtl_tally){NULL, 1, duration_ns, duration_ns, duration_ns};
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
    uint64_t *label = rtl_map_at(&summing->labels, op->site);
    summing->trace->out_of_memory |= !label;
    if (label && !*label)
        *label = 1 + (uint64_t)name_code(summing, summing->trace->sites.items[op->site].frame);
    return label ? (rtl_str)(*label - 1) : 0;
}

static struct rtl_share new_share(struct summing *summing, const struct rtl_op *op)
{
    struct rtl_trace *trace = summing->trace;
    if (summing->split >= RTL_BY_RANGE)
        return (struct rtl_share){.number = RTL_UNKNOWN,
                                  .name = rtl_trace_text(trace, label_of(summing, op))};
    if (summing->split == RTL_BY_GPU) {
        const struct rtl_gpu *gpu = &trace->gpus.items[rtl_op_gpu(trace, op)];
        return (struct rtl_share){.number = gpu->id,
                                  .name = rtl_trace_text(trace, gpu->architecture)};
    }
    uint32_t index = rtl_trace_process(trace, rtl_op_pid(trace, op));
    const struct rtl_process *process = &trace->processes.items[index];
    return (struct rtl_share){.number = process->pid, .name = rtl_trace_text(trace, process->name)};
}

static bool add_to_share(struct summing *summing, const struct rtl_op *op, struct rtl_tally more)
{
    struct rtl_summary *summary = summing->summary;
    uint64_t key = summing->split == RTL_BY_GPU     ? rtl_op_gpu(summing->trace, op)
                   : summing->split >= RTL_BY_RANGE ? label_of(summing, op)
                                                    : (uint64_t)rtl_op_pid(summing->trace, op);
    uint64_t *number = rtl_map_at(&summing->share_numbers, key);
    if (!number || (!*number && !RTL_PUSH(&summary->shares, new_share(summing, op))))
        return false;
    if (!*number)
        *number = summary->shares.count;
    struct rtl_share *share = &summary->shares.items[*number - 1];
    if (op->kind == RTL_OP_KERNEL)
        return tally(&share->kernels, summing->trace, op->name, more);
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
    if (!tally(is_kernel ? &summary->kernels : &summary->copies, summing->trace, op->name, more) ||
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
    return (use && rtl_intervals_add(&use->work, op->start_ns, op->end_ns)) || rtl_fail_memory(err);
}

static bool add_sums(struct summing *summing, const struct rtl_op_sums *sums, struct rtl_error *err)
{
    for (size_t i = 0; i < sums->list.count; i++) {
        const struct rtl_op_sum *sum = &sums->list.items[i];
        struct rtl_gpu_use *use =
            add_ops(summing, &sum->op,
                    (struct rtl_tally){NULL, sum->count, sum->total_ns, sum->min_ns, sum->max_ns});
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
    const unsigned details = summing->split == RTL_BY_PROCESS ? RTL_DETAIL_PROCESS
                             : summing->split == RTL_BY_RANGE ? RTL_DETAIL_RANGE
                             : summing->split >= RTL_BY_LINE  ? RTL_DETAIL_LAUNCH
                                                              : 0;
    const bool ok =
        (details || !trace->source || trace->selection ||
         trace->source->read_sums(trace->source, &sums, err)) &&
        (sums.list.count
             ? add_sums(summing, &sums, err)
             : rtl_trace_scan(trace, &(struct rtl_visitor){summing, details, .op = add_op}, err));
    free(sums.list.items);
    return ok;
}

static bool add_slice(void *context, const struct rtl_slice *slice, struct rtl_error *err)
{
    struct summing *summing = context;
    return tally(&summing->summary->host, summing->trace, slice->name,
                 once(slice->end_ns - slice->start_ns)) ||
           rtl_fail_memory(err);
}

static bool add_totals(const struct rtl_trace *trace, struct rtl_summary *summary, bool of_host,
                       struct rtl_error *err)
{
    for (size_t i = 0; i < trace->totals.count; i++) {
        const struct rtl_total *total = &trace->totals.items[i];
        struct rtl_tallies *tallies = total->kind == RTL_TOTAL_KERNEL ? &summary->kernels
                                      : total->kind == RTL_TOTAL_COPY ? &summary->copies
                                                                      : &summary->host;
        struct rtl_tally more = {NULL, total->count, total->total_ns, total->min_ns, total->max_ns};
        if ((tallies == &summary->host) == of_host && !tally(tallies, trace, total->name, more))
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

static bool finish(struct rtl_trace *trace, struct rtl_summary *summary)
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
    RTL_SORT(&summary->kernels.by_name, most_time_first);
    RTL_SORT(&summary->copies.by_name, most_time_first);
    RTL_SORT(&summary->host.by_name, most_time_first);
    RTL_SORT(&summary->shares, share_order);
    for (size_t i = 0; i < summary->shares.count; i++)
        RTL_SORT(&summary->shares.items[i].kernels.by_name, most_time_first);
    return ok;
}

/* Most formats tie an op to its process and range only through its call. */
static bool link_for_split(struct rtl_trace *trace, enum rtl_breakdown split, struct rtl_error *err)
{
    if (split == RTL_BY_NOTHING)
        return true;
    if (trace->totals.count)
        return rtl_fail(err, "%s: holds totals, which cannot be split", trace->path);
    if (split >= RTL_BY_LINE)
        return rtl_find_stacks(trace, err);
    if (split == RTL_BY_GPU ||
        (trace->source && (split == RTL_BY_PROCESS || trace->source->gives_ranges)))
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

bool rtl_summarise(struct rtl_trace *trace, enum rtl_breakdown split, bool with_packages,
                   struct rtl_summary *summary, struct rtl_error *err)
{
    *summary = (struct rtl_summary){0};
    struct summing summing = {
        .trace = trace,
        .summary = summary,
        .split = split == RTL_BY_NOTHING && trace->has_recorded_stacks ? RTL_BY_LINE : split,
        with_packages};
    const struct rtl_visitor slices = {&summing, RTL_DETAIL_RANGE, .slice = add_slice};
    bool ok = link_for_split(trace, split, err) && add_all_ops(&summing, err) &&
              (split < RTL_BY_LINE || summing.has_stacks || rtl_fail_without_stacks(trace, err)) &&
              add_totals(trace, summary, false, err);
    if (ok && !summary->kernels.count && !summary->copies.count)
        ok = rtl_trace_scan(trace, &slices, err) && add_totals(trace, summary, true, err);
    ok = ok && (!summary->kernels.count || time_steps(trace, summary, err));
    ok = ok && rtl_find_memory_peaks(trace, &summary->memory, err);
    rtl_map_free(&summing.share_numbers);
    rtl_map_free(&summing.labels);
    return ok && (finish(trace, summary) || rtl_fail_memory(err));
}

static void free_tallies(struct rtl_tallies *tallies)
{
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
