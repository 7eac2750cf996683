/* What the meter takes from each kind of block. */
#include "collector/sinks/meter/meter.h"

#include "analysis/categories.h"
#include "analysis/collective.h"
#include "collector/decoder/decoder.h"
#include "collector/sinks/live/names.h"
#include "spool/rank.h"
#include "spool/signature.h"
#include "spool/sites.h"

#define LONGEST_NS (INT64_C(1) << 52) /* so that no sum overflows */

static struct lane_metrics *lane_for(struct metrics *metrics, int32_t rank, int32_t gpu)
{
    for (struct lane_metrics *lane = metrics->lanes;
         lane < metrics->lanes + metrics->job.lane_count; lane++)
        if (lane->rank == rank && lane->gpu == gpu)
            return lane;
    /* There is always room for each GPU's lane with no rank. */
    if (rank != SPOOL_NO_RANK && metrics->job.lane_count >= METRICS_MOST_RANKS)
        return NULL;
    metrics->lanes[metrics->job.lane_count] = (struct lane_metrics){rank, .gpu = gpu};
    return &metrics->lanes[metrics->job.lane_count++];
}

struct meter_lane *meter_lane_of(struct meter *meter, struct meter_process *process, int32_t gpu)
{
    if ((uint32_t)gpu >= SPOOL_MAX_GPUS || !RTL_EXTEND(&process->lanes, (size_t)gpu + 1))
        return NULL;
    struct meter_lane *lane = &process->lanes.items[gpu];
    if (!lane->totals && !(lane->totals = lane_for(&meter->metrics, process->rank->rank, gpu)))
        lane->totals = lane_for(&meter->metrics, SPOOL_NO_RANK, gpu);
    lane->totals->domains |= process->spool->header->domains;
    return lane;
}

static uint8_t category_for(struct job_metrics *job, const char *name)
{
    uint8_t at = 0;
    while (at < METRICS_CATEGORIES - 1 && *job->categories[at] &&
           strcmp(job->categories[at], name) != 0)
        at++;
    if (!*job->categories[at])
        snprintf(job->categories[at], sizeof *job->categories, "%s", name);
    return at;
}

struct meter_symbol meter_name_kernel(struct meter *meter, const char *name)
{
    struct job_metrics *job = &meter->metrics.job;
    struct rtl_pattern *pattern = meter->patterns[TRIGGER_KERNEL];
    struct meter_symbol symbol = {rtl_strtab_find(&meter->names->strings, name, strlen(name)),
                                  category_for(job, rtl_kernel_category(name)),
                                  rtl_is_collective(name), .is_known = true};
    symbol.is_watched = pattern ? rtl_pattern_found(pattern, name) : !symbol.is_collective;
    if (!symbol.name && rtl_strtab_limit(&meter->names->strings) < METRICS_MOST_KERNELS) {
        symbol.name = rtl_trace_string(meter->names, name);
        names_add(meter->names_file, NAME_OF_TOTAL(symbol.name), name);
        job->kernel_count = (uint32_t)rtl_strtab_limit(&meter->names->strings);
    }
    return symbol;
}

static void define_symbol(struct meter *meter, struct meter_process *process, uint64_t id,
                          const struct spool_symbol *record)
{
    const size_t before = offsetof(struct spool_symbol, name);
    /* The last part of a name that is longer than a block says nothing. */
    char *name =
        record->head.bytes > before && !record->earlier_part
            ? decoder_kernel_name(record->name, strnlen(record->name, record->head.bytes - before),
                                  meter->naming)
            : NULL;
    uint64_t *value = name ? rtl_map_at(&process->symbols, id) : NULL;
    if (value) {
        const struct meter_symbol symbol = meter_name_kernel(meter, name);
        memcpy(value, &symbol, sizeof *value);
    }
    free(name);
}
_Static_assert(sizeof(struct meter_symbol) == sizeof(uint64_t), "it is a map's value");

static double flops_at(const struct meter_process *process, uint32_t site)
{
    return site < process->flops.count ? process->flops.items[site] : 0;
}

/* A call that launches several kernels counts at its first. */
static void define_site(struct meter_process *process, const struct spool_numbered *record)
{
    const struct spool_shape *shape = (const struct spool_shape *)record;
    const struct spool_join *join = (const struct spool_join *)record;
    double flops = 0;
    if (record->head.type == SPOOL_RECORD_JOIN) {
        flops = join->kind == SPOOL_LATER_LAUNCH ? 0 : flops_at(process, join->inner);
    } else if (record->head.bytes >= sizeof *shape && !shape->is_convolution) {
        flops = 2;
        for (int word = SPOOL_GEMM_M; word <= SPOOL_GEMM_BATCH; word++)
            flops *= (double)RTL_MAX(shape->gemm[word], word == SPOOL_GEMM_BATCH);
    }
    if (flops > 0 && record->number && record->number <= SPOOL_MOST_SITES &&
        RTL_EXTEND(&process->flops, (size_t)record->number + 1))
        process->flops.items[record->number] = flops;
}

void meter_read_definitions(struct meter *meter, struct meter_process *process,
                            const struct spool_block *block, uint32_t *at)
{
    struct decoder decoder = decoder_of(block);
    for (const struct spool_record *record; (record = decoder_next_record(&decoder));) {
        if (decoder.at <= *at)
            continue;
        if (record->type == SPOOL_RECORD_SYMBOL)
            define_symbol(meter, process, decoder.id, (const struct spool_symbol *)record);
        else if (record->type == SPOOL_RECORD_SHAPE || record->type == SPOOL_RECORD_JOIN)
            define_site(process, (const struct spool_numbered *)record);
    }
    *at = decoder.used;
}

static bool is_sound(struct rtl_interval time)
{
    return time.start > 0 && time.end >= time.start && time.end - time.start < LONGEST_NS;
}

static void count_copy(struct meter *meter, struct meter_process *process,
                       const struct spool_copy *copy)
{
    const struct meter_lane *lane = meter_lane_of(meter, process, copy->gpu);
    const struct rtl_interval time = {copy->start_ns, copy->end_ns};
    const int direction = 2 * (copy->source_gpu != SPOOL_HOST) + (copy->target_gpu != SPOOL_HOST);
    if (!lane)
        return;
    lane->totals->copies[direction]++;
    lane->totals->copy_bytes[direction] += copy->bytes;
    if (is_sound(time))
        lane->totals->busy_ns += (uint64_t)busy_add(&meter->gpus[lane->totals->gpu].busy, &time, 1);
}

static void count_memory(struct meter *meter, struct meter_process *process,
                         const struct spool_memory *memory)
{
    struct meter_lane *lane = memory->operation < SPOOL_SCRATCH_ALLOCATE
                                  ? meter_lane_of(meter, process, memory->gpu)
                                  : NULL;
    if (!lane || memory->end_ns < lane->memory_ns || memory->in_use < 0 ||
        memory->in_use > LONGEST_NS)
        return;
    lane->totals->memory_bytes += memory->in_use - lane->memory_bytes;
    lane->memory_bytes = memory->in_use;
    lane->memory_ns = memory->end_ns;
}

static void count_call(struct meter_process *process, const struct spool_block *block,
                       const struct spool_span *span)
{
    struct collective_call call;
    if (span->head.function == CALL_ROW_ncclGroupEnd) {
        call = (struct collective_call){.name = "ncclGroupEnd"};
    } else if (collectives_read_call(span, &call)) {
        histogram_add(&process->rank->collective_bytes, metrics_collective_bounds_bytes,
                      call.bytes);
        collectives_count(&process->groups, &call);
    } else {
        return;
    }
    process->last_call = call;
    process->last_call_ns = span->start_ns;
    process->open_call = span;
    process->open_call_block = block;
}

static void take_marker(struct meter *meter, struct meter_process *process,
                        const struct spool_block *block, const struct spool_span *span)
{
    const char *text = (const char *)&span->words[1];
    const int64_t time_ns = span->start_ns;
    if (!memchr(text, 0, span->head.bytes - sizeof *span - sizeof *span->words) ||
        !is_sound((struct rtl_interval){time_ns, time_ns}))
        return;
    const struct live_step *step = steps_take_marker(
        &process->steps,
        (struct step_marker){text, time_ns, block->tid, span->head.type != SPOOL_RECORD_MARK},
        meter->step_marker);
    if (step) {
        struct meter_window *window = &process->window;
        process->step_number = step->number;
        if (meter->end_wanted && !window->begin_ns && step->number >= meter->first_wanted)
            window->begin_ns = time_ns;
        else if (window->begin_ns && !window->end_ns && step->number >= meter->end_wanted)
            window->end_ns = time_ns;
    }
    struct meter_alert *alert =
        meter->patterns[TRIGGER_MARKER] && rtl_pattern_found(meter->patterns[TRIGGER_MARKER], text)
            ? meter_raise(meter, process, TRIGGER_MARKER, (struct rtl_interval){time_ns, time_ns})
            : NULL;
    if (alert)
        snprintf(alert->name, sizeof alert->name, "%s", text);
}

void meter_read_events(struct meter *meter, struct meter_process *process,
                       const struct spool_block *block, uint32_t *at)
{
    struct decoder decoder = decoder_of(block);
    decoder.at = *at;
    for (const struct spool_record *record; (record = decoder_next_record(&decoder));) {
        if (record->type == SPOOL_RECORD_CALL)
            count_call(process, block, (const struct spool_span *)record);
        else if (record->type <= SPOOL_RECORD_PROCESS_RANGE)
            take_marker(meter, process, block, (const struct spool_span *)record);
        else if (record->type == SPOOL_RECORD_COPY && record->bytes >= sizeof(struct spool_copy))
            count_copy(meter, process, (const struct spool_copy *)record);
        else if (record->type == SPOOL_RECORD_MEMORY &&
                 record->bytes >= sizeof(struct spool_memory))
            count_memory(meter, process, (const struct spool_memory *)record);
    }
    *at = decoder.used;
}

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
        lane->gemm_flops += flops_at(process, record->origin.site);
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
        *sampled = (struct rtl_sampled_kernel){time.start, time.end, symbol.name, kernels,
                                               .gpu = (uint32_t)lane->gpu};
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
        if (state != SPOOL_TIMED || !is_sound(time)) {
            meter->metrics.job.lost[decoder_loss_for(state)] += spool_kernels_in(record);
            continue;
        }
        /* The gaps inside a batch count as busy. */
        if (record->flags & SPOOL_JOINS_BATCH && record > records &&
            record[-1].state == SPOOL_TIMED &&
            is_sound((struct rtl_interval){record[-1].end_ns, time.end}))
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
