/* In words, what set a trigger off, and why its step was slow. */
#include "collector/sinks/triggers/cause.h"

#include "analysis/collective.h"
#include "model/cell.h"
#include "model/selection.h"
#include "read/read.h"
#include "reports/compare/compare.h"
#include "reports/report.h"

#include <inttypes.h>
#include <math.h>

enum { ROWS = 10, LINE_WIDTH = 160, NAME_WIDTH = 76 };

static const char *name_step(const struct live_step *step, char room[32])
{
    snprintf(room, 32, step->number < 0 ? "a step" : "step %" PRId64, step->number);
    return room;
}

void cause_describe_alert(const struct meter_alert *alert, char text[CAUSE_TEXT_BYTES])
{
    char who[64], room[32], usual[100] = "", place[48] = "";
    rtl_cell_buffer length, other;
    const char *step = name_step(&alert->step, room);
    const int size = alert->rank >= 0 ? snprintf(who, sizeof who, "rank %d, ", alert->rank) : 0;
    snprintf(who + size, sizeof who - (size_t)size, "process %d", alert->pid);
    const int64_t ns =
        alert->kind == TRIGGER_STEP ? step_time(&alert->step) : alert->time.end - alert->time.start;
    const char *took = rtl_format_duration((double)ns, length);
    if (alert->has_usual)
        snprintf(usual, sizeof usual, ", %.1f times the usual %s",
                 (double)ns / (double)RTL_MAX(step_time(&alert->usual), 1),
                 rtl_format_duration((double)step_time(&alert->usual), other));
    if (alert->has_step && alert->step.number >= 0)
        snprintf(place, sizeof place, ", in %s", step);
    if (alert->kind == TRIGGER_STEP)
        snprintf(text, CAUSE_TEXT_BYTES, "Slow step: %s took %s%s (%s)", step, took, usual, who);
    else if (alert->kind == TRIGGER_IDLE)
        snprintf(text, CAUSE_TEXT_BYTES, "Idle GPU: GPU %d had no work for %s%s%s (%s)", alert->gpu,
                 took, alert->goes_on ? " or more" : "", place, who);
    else if (alert->kind == TRIGGER_MARKER)
        snprintf(text, CAUSE_TEXT_BYTES, "Marker: %s%s (%s)", alert->name, place, who);
    else
        snprintf(text, CAUSE_TEXT_BYTES, "Slow %s: %s took %s on GPU %d%s (%s)",
                 trigger_names[alert->kind], alert->name, took, alert->gpu, place, who);
}

static int by_start(const void *left, const void *right)
{
    return RTL_ORDER(((const struct rtl_op *)left)->start_ns,
                     ((const struct rtl_op *)right)->start_ns);
}

static bool load(const char *dump, const struct meter_alert *alert, struct rtl_trace **trace,
                 struct rtl_error *err)
{
    const struct rtl_filter filter = {RTL_MIN(alert->usual.period.start, alert->step.period.start),
                                      RTL_MAX(alert->usual.period.end, alert->step.period.end) + 1,
                                      .on_own_clock = true};
    size_t kept = 0;
    if (!rtl_trace_read(dump, trace, err) || !rtl_trace_select(*trace, &filter, err) ||
        !rtl_trace_load(*trace, err))
        return false;
    for (size_t i = 0; i < (*trace)->ops.count; i++)
        if (rtl_op_pid(*trace, &(*trace)->ops.items[i]) == alert->pid)
            (*trace)->ops.items[kept++] = (*trace)->ops.items[i];
    (*trace)->ops.count = kept;
    RTL_SORT(&(*trace)->ops, by_start);
    return true;
}

static struct rtl_interval time_of(const struct live_step *step)
{
    return step->phase ? step->work : step->period;
}

static bool time_step(struct rtl_run *run, const struct rtl_trace *trace, struct rtl_interval time)
{
    struct rtl_step step = {time.start, time.end - 1, .length_ns = time.end - time.start};
    const struct rtl_steps steps = {.list = {&step, 1, 1}};
    run->timed = "kernel";
    rtl_timings_of_trace(&run->times.kernels, trace, &steps, false);
    rtl_timings_of_trace(&run->times.copies, trace, &steps, true);
    rtl_measure_pace(&run->times.pace, trace, &steps);
    return rtl_run_add_copies(run) && !run->times.pace.periods.out_of_memory;
}

/* The longest gap, and whether the work after it came late from the host or was kept waiting. */
static void describe_idleness(const struct rtl_trace *trace, struct rtl_interval time, FILE *file)
{
    const struct rtl_op *after = NULL;
    struct rtl_interval gap = {0};
    int64_t until_ns = time.start;
    rtl_cell_buffer text;
    for (size_t i = 0; i < trace->ops.count && trace->ops.items[i].start_ns <= time.end; i++) {
        const struct rtl_op *op = &trace->ops.items[i];
        if (op->start_ns - until_ns > gap.end - gap.start) {
            gap = (struct rtl_interval){until_ns, op->start_ns};
            after = op;
        }
        until_ns = RTL_MAX(until_ns, op->end_ns);
    }
    if (!after)
        return;
    fprintf(file, " The longest gap, %s, ends with %.200s",
            rtl_format_duration((double)(gap.end - gap.start), text),
            rtl_trace_text(trace, after->name));
    if (after->range)
        fprintf(file, " in range %.200s", rtl_trace_text(trace, after->range));
    fputs(!(after->flags & RTL_OP_HAS_LAUNCH) ? "."
          : after->launch_ns > gap.start + (gap.end - gap.start) / 2
              ? ", which the host launched late."
              : ", which was launched but had to wait.",
          file);
}

static void describe_change(const struct rtl_changes *changes, bool of_collectives, FILE *file)
{
    rtl_cell_buffer before, after;
    for (size_t i = 0; i < changes->by_name.count; i++) {
        const struct rtl_change *change = &changes->by_name.items[i];
        if (change->total_ns[1] <= change->total_ns[0] ||
            rtl_is_collective(change->name) != of_collectives)
            continue;
        fprintf(file, " %.200s took %s in %" PRId64 " call%s, against %s in %" PRId64 ".",
                change->name, rtl_format_duration(change->total_ns[1], after), change->calls[1],
                change->calls[1] == 1 ? "" : "s", rtl_format_duration(change->total_ns[0], before),
                change->calls[0]);
        return;
    }
}

static bool describe_cause(const struct rtl_trace *trace, const struct rtl_run runs[2],
                           struct rtl_interval time, char cause[CAUSE_TEXT_BYTES])
{
    const struct rtl_pace *const paces[] = {&runs[0].times.pace, &runs[1].times.pace};
    struct rtl_changes changes = {0};
    double parts_ns[RTL_TIME_PARTS];
    rtl_cell_buffer part, all;
    FILE *file = rtl_compare_timings(&runs[0].times.kernels, &runs[1].times.kernels, &changes)
                     ? fmemopen(cause, CAUSE_TEXT_BYTES - 1, "w")
                     : NULL;
    if (file && paces[0]->gpus && paces[1]->gpus && paces[1]->all_ns > 1.1 * paces[0]->all_ns) {
        enum rtl_time_part chief = 0;
        rtl_divide_difference(paces, &changes, parts_ns);
        for (enum rtl_time_part each = 0; each < RTL_TIME_PARTS; each++)
            chief = parts_ns[each] > parts_ns[chief] ? each : chief;
        fprintf(file, "Cause: %s, %s of the %s that the step lost.", rtl_time_part_names[chief],
                rtl_format_duration(parts_ns[chief], part),
                rtl_format_duration(paces[1]->all_ns - paces[0]->all_ns, all));
        if (chief == RTL_PART_IDLE)
            describe_idleness(trace, time, file);
        else
            describe_change(&changes, chief == RTL_PART_COMMUNICATION, file);
    }
    if (file)
        fclose(file);
    free(changes.by_name.items);
    return file;
}

bool cause_compare_steps(const char *dump, const struct meter_alert *alert, FILE *file,
                         char cause[CAUSE_TEXT_BYTES], struct rtl_error *err)
{
    char tag[32];
    struct rtl_run runs[] = {
        {.tag = "the usual step"},
        {.tag = alert->step.number < 0 ? "this step" : name_step(&alert->step, tag)}};
    struct rtl_result result = {0};
    struct rtl_trace *trace = NULL;
    memset(cause, 0, CAUSE_TEXT_BYTES);
    bool ok = load(dump, alert, &trace, err) &&
              ((time_step(&runs[0], trace, time_of(&alert->usual)) &&
                time_step(&runs[1], trace, time_of(&alert->step)) &&
                describe_cause(trace, runs, time_of(&alert->step), cause)) ||
               rtl_fail_memory(err));
    if (ok) {
        rtl_digest_runs(runs, RTL_COUNT(runs),
                        &(struct rtl_digest_options){NAN, 0, ROWS, NAME_WIDTH}, &result.book);
        ok = (!result.book.out_of_memory || rtl_fail_memory(err)) &&
             rtl_print_briefly(&(struct rtl_request){.line_width = LINE_WIDTH}, &result, file, err);
    }
    rtl_book_free(&result.book);
    rtl_run_free(&runs[0]);
    rtl_run_free(&runs[1]);
    rtl_trace_destroy(trace);
    return ok;
}
