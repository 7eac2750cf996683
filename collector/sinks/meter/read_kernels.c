/* Counts a block's kernels. */
#include "collector/sinks/meter/meter.h"

#include "collector/decoder/decoder.h"

static void check_duration(struct meter *meter, struct meter_process *process,
                           struct meter_symbol symbol, struct rtl_interval time)
{
    const int64_t *limits = meter->limits.ns, ns = time.end - time.start;
    const bool is_collective =
        symbol.is_collective && limits[TRIGGER_COLLECTIVE] && ns >= limits[TRIGGER_COLLECTIVE];
    struct meter_alert *alert =
        is_collective ||
                (symbol.is_watched && limits[TRIGGER_KERNEL] && ns >= limits[TRIGGER_KERNEL])
            ? meter_raise(meter, process, is_collective ? TRIGGER_COLLECTIVE : TRIGGER_KERNEL, time)
            : NULL;
    if (alert)
        snprintf(alert->name, sizeof alert->name, "%s",
                 symbol.name ? rtl_trace_text(meter->names, symbol.name) : "a kernel");
}

static void count_kernel(struct meter *meter, struct meter_process *process,
                         struct lane_metrics *lane, const struct spool_kernel *record,
                         struct rtl_interval time)
{
    const uint32_t kernels = spool_kernels_in(record);
    const uint64_t ns = (uint64_t)(time.end - time.start),
                   known = rtl_map_get(&process->symbols, record->symbol_id);
    struct meter_symbol symbol = meter->unknown;
    struct steps *steps = &process->steps;
    if (record->flags & SPOOL_JOINS_BATCH)
        symbol = meter->batch;
    else if (known)
        memcpy(&symbol, &known, sizeof symbol);
    lane->kernels += kernels;
    lane->category_ns[symbol.category] += ns;
    meter->metrics.kernels[symbol.name].calls += kernels;
    meter->metrics.kernels[symbol.name].ns += ns;
    if (record->origin.site && !(record->flags & SPOOL_JOINS_BATCH))
        lane->gemm_flops += meter_flops_at(process, record->origin.site);
    if (symbol.is_collective)
        histogram_add(&lane->collective_ns, metrics_collective_bounds_ns, ns);
    if (meter->limits.kinds)
        check_duration(meter, process, symbol, time);
    struct live_step *step =
        steps->open.count ? steps_find_open(steps, record->origin.time_ns) : NULL;
    if (step)
        step_add_work(step, time, kernels);
    if (steps->by_markers)
        return;
    if (steps->rounds.anchor.every)
        steps_follow_anchor(steps, symbol.name, (uint32_t)lane->gpu, time, kernels);
    struct rtl_sampled_kernel *sampled =
        steps->rounds.is_sampling ? steps_add_to_sample(steps) : NULL;
    if (sampled)
        *sampled = (struct rtl_sampled_kernel){time.start, time.end, symbol.name,
                                               .kernels = (uint16_t)RTL_MIN(kernels, UINT16_MAX),
                                               .gpu = (uint16_t)lane->gpu};
}

void meter_read_kernels(struct meter *meter, struct meter_process *process,
                        const struct spool_block *block, uint32_t *at, int64_t until_ns)
{
    const struct spool_kernel *const records = (const struct spool_kernel *)block->data;
    const struct spool_kernel *record = records + *at / sizeof *records, *const end =
                                                                             records +
                                                                             decoder_used_bytes(
                                                                                 block) /
                                                                                 sizeof *records;
    const struct meter_lane *lane = meter_lane_of(meter, process, block->gpu);
    struct rtl_interval run[SPOOL_KERNELS_PER_BLOCK];
    size_t count = 0;
    if (!lane)
        return;
    struct meter_gpu *gpu = &meter->gpus[lane->totals->gpu];
    gpu->user = process;
    process->last_gpu = lane->totals->gpu;
    for (; record < end; record++) {
        const uint8_t state = atomic_load_explicit(&record->state, memory_order_acquire);
        struct rtl_interval time = {record->start_ns, record->end_ns};
        decoder_prefetch(record);
        if (until_ns != INT64_MAX &&
            (state == SPOOL_IN_FLIGHT || record->origin.time_ns > until_ns))
            break;
        if (state != SPOOL_TIMED || !meter_is_sound(time)) {
            meter->metrics.job.lost[decoder_loss_for(state)] += spool_kernels_in(record);
            continue;
        }
        /* The gaps inside a batch count as busy. */
        if (record->flags & SPOOL_JOINS_BATCH && record > records &&
            record[-1].state == SPOOL_TIMED &&
            meter_is_sound((struct rtl_interval){record[-1].end_ns, time.end}))
            time.start = record[-1].end_ns;
        count_kernel(meter, process, lane->totals, record, time);
        if (count && time.start <= run[count - 1].end && time.start >= run[count - 1].start) {
            run[count - 1].end = RTL_MAX(run[count - 1].end, time.end);
            continue;
        }
        if (count && time.start < run[count - 1].start) {
            lane->totals->busy_ns += (uint64_t)busy_add(&gpu->busy, run, count);
            count = 0;
        }
        run[count++] = time;
    }
    lane->totals->busy_ns += (uint64_t)busy_add(&gpu->busy, run, count);
    if (count) {
        process->last_tid = (int32_t)record[-1].origin.tid;
        rtl_map_put(&process->queue_ends, meter_queue_of(block), (uint64_t)run[count - 1].end);
    }
    *at = (uint32_t)((size_t)(record - records) * sizeof *records);
}
