/* What goes over a trigger's limit, and the step in which it fell. */
#include "collector/sinks/meter/meter.h"

#include "spool/system.h"

static bool holds(const struct live_step *step, const struct meter_alert *alert)
{
    /* A marker is on the host's time, and so is in the step that the host was queueing. */
    return alert->kind == TRIGGER_MARKER && step->number >= 0
               ? step->number >= alert->host_step
               : step->period.end > alert->time.start + (alert->kind == TRIGGER_IDLE);
}

static void place_alert(struct meter_alert *alert, const struct steps *steps,
                        const struct live_step *step)
{
    const struct live_step *usual = steps_usual(steps, step);
    alert->has_step = true;
    alert->step = *step;
    alert->has_usual = usual && usual->begin_ns != step->begin_ns;
    if (usual)
        alert->usual = *usual;
}

struct meter_alert *meter_raise(struct meter *meter, const struct meter_process *process,
                                enum trigger_kind kind, struct rtl_interval time)
{
    const struct steps *steps = &process->steps;
    struct meter_alert *alert = &meter->alert;
    meter->metrics.job.triggers[kind]++;
    if (meter->has_alert)
        return NULL;
    meter->has_alert = true;
    *alert = (struct meter_alert){kind,
                                  process->id,
                                  process->pid,
                                  process->rank->rank,
                                  process->last_gpu,
                                  time,
                                  .host_step = process->step_number,
                                  .usual_ns = process->usual_ns};
    for (size_t i = 0; i < RTL_MIN(steps->count, (uint64_t)STEPS_REMEMBERED); i++)
        if (kind != TRIGGER_MARKER && steps->latest[i].period.start <= time.start &&
            holds(&steps->latest[i], alert))
            place_alert(alert, steps, &steps->latest[i]);
    return alert;
}

static bool is_slow(const struct meter_limits *limits, const struct meter_process *process,
                    const struct live_step *step)
{
    const double ns = (double)step_time(step);
    if (limits->ns[TRIGGER_STEP] && ns >= (double)limits->ns[TRIGGER_STEP])
        return true;
    if (!limits->step_factor)
        return false;
    /* Most steps are told from the quickest of late, with no need to sort. */
    int64_t least_ns = INT64_MAX;
    for (size_t i = 0; i < RTL_MIN(process->steps.count, (uint64_t)STEPS_REMEMBERED); i++)
        least_ns = RTL_MIN(least_ns, step_time(&process->steps.latest[i]));
    const struct live_step *usual =
        ns > limits->step_factor * (double)least_ns ? steps_usual(&process->steps, step) : NULL;
    return usual && ns > limits->step_factor * (double)step_time(usual);
}

void meter_take_steps(struct meter *meter, struct meter_process *process)
{
    struct steps *steps = &process->steps;
    struct meter_alert *alert = &meter->alert;
    /* One that never uses a GPU, such as a loader's worker, has no steps of the job's. */
    for (size_t i = 0; process->lanes.count && i < steps->ended.count; i++) {
        const struct live_step *step = &steps->ended.items[i];
        histogram_add(&process->rank->step_ns, metrics_step_bounds_ns,
                      (uint64_t)(step->period.end - step->period.start));
        if (is_slow(&meter->limits, process, step))
            meter_raise(meter, process, TRIGGER_STEP, step->period);
        if (meter->has_alert && !alert->has_step && alert->process_id == process->id &&
            holds(step, alert))
            place_alert(alert, steps, step);
        if (process->window.end_ns && step->period.end >= process->window.end_ns &&
            step->number + 1 >= meter->end_wanted)
            process->window.has_ended = true;
        steps_remember(steps, step);
    }
    const struct live_step *usual =
        steps->ended.count ? steps_usual(steps, &steps->ended.items[steps->ended.count - 1]) : NULL;
    process->usual_ns = usual ? usual->period.end - usual->period.start : process->usual_ns;
    steps->ended.count = 0;
}

static void raise_idle(struct meter *meter, int32_t index, struct rtl_interval gap, bool goes_on)
{
    struct meter_alert *alert = meter_raise(meter, meter->gpus[index].user, TRIGGER_IDLE, gap);
    meter->gpus[index].searched_ns = gap.start + 1;
    if (alert) {
        alert->gpu = index;
        alert->goes_on = goes_on;
    }
}

/* A gap is certain only up to the launch of the first kernel that has yet to finish. */
void meter_watch_idleness(struct meter *meter, int64_t now_ns)
{
    const int64_t limit_ns = meter->limits.ns[TRIGGER_IDLE];
    for (int32_t index = 0; limit_ns && index < SPOOL_MAX_GPUS; index++) {
        struct meter_gpu *gpu = &meter->gpus[index];
        const int64_t until_ns = busy_until(&gpu->busy);
        struct rtl_interval gap;
        if (!gpu->user || gpu->user->was_interrupted || meter->metrics.job.is_paused) {
            gpu->searched_ns = RTL_MAX(gpu->searched_ns, now_ns);
            continue;
        }
        const int64_t certain_ns = RTL_MIN(gpu->unread_ns, now_ns - METER_LATENESS_NS);
        while (busy_find_gap(&gpu->busy, (struct rtl_interval){gpu->searched_ns, certain_ns},
                             limit_ns, &gap))
            raise_idle(meter, index, gap, false);
        if (until_ns && until_ns >= gpu->searched_ns && certain_ns - until_ns >= limit_ns)
            raise_idle(meter, index, (struct rtl_interval){until_ns, certain_ns}, true);
        gpu->searched_ns = RTL_MAX(gpu->searched_ns, busy_end_before(&gpu->busy, certain_ns));
    }
}
