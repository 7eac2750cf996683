/* What the meter takes from calls, markers, copies and allocations. */
#include "collector/sinks/meter/meter.h"

#include "collector/decoder/decoder.h"
#include "spool/signature.h"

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
    if (meter_is_sound(time))
        lane->totals->busy_ns += (uint64_t)busy_add(&meter->gpus[lane->totals->gpu].busy, &time, 1);
}

static void count_memory(struct meter *meter, struct meter_process *process,
                         const struct spool_memory *memory)
{
    struct meter_lane *lane = memory->operation < SPOOL_SCRATCH_ALLOCATE
                                  ? meter_lane_of(meter, process, memory->gpu)
                                  : NULL;
    if (!lane || memory->end_ns < lane->memory_ns || memory->in_use < 0 ||
        memory->in_use > METER_LARGEST)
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
        !meter_is_sound((struct rtl_interval){time_ns, time_ns}))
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
