/* How long a run's steps take, or the whole of it, and what that time is made of. */
#include "analysis/pace.h"

#include "analysis/collective.h"
#include "base/sort.h"

const char *const rtl_time_part_names[RTL_TIME_PARTS] = {
    "slower kernels",        "faster kernels",        "more frequent kernels",
    "less frequent kernels", "new kernels",           "kernels that are gone",
    "overlap of kernels",    "exposed communication", "idle time"};

/* The time that intervals cover, which come by start. */
struct cover {
    int64_t until_ns, ns;
};

struct gpu_time {
    struct cover busy, computing;
    size_t ops;
};

static void cover(struct cover *cover, const struct rtl_op *op)
{
    cover->ns += RTL_MAX(op->end_ns - RTL_MAX(op->start_ns, cover->until_ns), 0);
    cover->until_ns = RTL_MAX(cover->until_ns, op->end_ns);
}

bool rtl_steps_stand_for(const struct rtl_steps *steps, const struct rtl_trace *trace)
{
    double all_ns = 0, in_steps_ns = 0;
    for (size_t i = 0; i < trace->ops.count; i++)
        all_ns += trace->ops.items[i].kind == RTL_OP_OTHER
                      ? 0
                      : (double)(trace->ops.items[i].end_ns - trace->ops.items[i].start_ns);
    for (size_t i = 0; i < steps->list.count; i++)
        in_steps_ns += (double)steps->list.items[i].work_ns;
    return steps->list.count >= 2 && in_steps_ns > all_ns / 2;
}

static void add_up_gpus(struct rtl_pace *pace, const struct rtl_trace *trace,
                        const struct rtl_keyed *work, size_t count, double steps)
{
    struct gpu_time *gpus = calloc(trace->gpus.count, sizeof *gpus);
    struct rtl_map verdicts = {0}; /* by name: 1 + whether it is a collective's */
    for (size_t i = 0; gpus && i < count; i++) {
        const struct rtl_op *op = &trace->ops.items[work[i].index];
        struct gpu_time *gpu = &gpus[rtl_op_gpu(trace, op)];
        uint64_t *verdict = rtl_map_at(&verdicts, op->name);
        pace->periods.out_of_memory |= !verdict;
        if (verdict && !*verdict)
            *verdict = 1 + rtl_is_collective(rtl_trace_text(trace, op->name));
        if (!gpu->ops++) {
            gpu->busy.until_ns = gpu->computing.until_ns = op->start_ns;
            pace->gpus++;
        }
        cover(&gpu->busy, op);
        if (verdict && *verdict == 1)
            cover(&gpu->computing, op);
    }
    for (size_t i = 0; gpus && pace->gpus && i < trace->gpus.count; i++) {
        pace->computing_ns += (double)gpus[i].computing.ns / steps / (double)pace->gpus;
        pace->communicating_ns +=
            (double)(gpus[i].busy.ns - gpus[i].computing.ns) / steps / (double)pace->gpus;
    }
    pace->periods.out_of_memory |= !gpus;
    rtl_map_free(&verdicts);
    free(gpus);
}

/* In pieces, whose spread then tells how much of a difference may be chance. */
static void add_whole_run(struct rtl_pace *pace, const struct rtl_trace *trace,
                          const struct rtl_keyed *work, size_t count)
{
    int64_t end_ns = -RTL_TIME_LIMIT;
    for (size_t i = 0; i < count; i++) {
        end_ns = RTL_MAX(end_ns, trace->ops.items[work[i].index].end_ns);
        rtl_timings_add_call(&pace->periods, "time",
                             (i + 1 < count ? work[i + 1].key : end_ns) - work[i].key);
    }
    pace->all_ns = count ? (double)(end_ns - work->key) : 0;
}

static void add_steps(struct rtl_pace *pace, const struct rtl_steps *steps)
{
    /* Where only kernels show the steps, nothing tells the idle time after the last. */
    const size_t count = steps->list.count - steps->by_repetition;
    for (size_t i = 0; i < count; i++) {
        rtl_timings_add_call(&pace->periods, "time", steps->list.items[i].length_ns);
        pace->all_ns += (double)steps->list.items[i].length_ns / (double)count;
    }
    pace->periods.steps = (int64_t)count;
}

void rtl_measure_pace(struct rtl_pace *pace, const struct rtl_trace *trace,
                      const struct rtl_steps *steps)
{
    struct rtl_keyed *work = malloc((trace->ops.count + 1) * sizeof *work);
    size_t count = 0;
    for (uint32_t i = 0; work && i < trace->ops.count; i++)
        if (trace->ops.items[i].kind != RTL_OP_OTHER &&
            (!steps || rtl_step_of_op(steps, &trace->ops.items[i]) >= 0))
            work[count++] = (struct rtl_keyed){trace->ops.items[i].start_ns, i};
    if (!work || !rtl_sort_keyed(work, count)) {
        pace->periods.out_of_memory = true;
    } else {
        add_up_gpus(pace, trace, work, count, steps ? (double)steps->list.count : 1);
        if (steps)
            add_steps(pace, steps);
        else
            add_whole_run(pace, trace, work, count);
    }
    free(work);
}

void rtl_divide_difference(const struct rtl_pace *const paces[2], const struct rtl_changes *kernels,
                           double parts_ns[RTL_TIME_PARTS])
{
    double of_kernels_ns = 0;
    memset(parts_ns, 0, RTL_TIME_PARTS * sizeof *parts_ns);
    for (const struct rtl_change *change = kernels->by_name.items;
         change && change < kernels->by_name.items + kernels->by_name.count; change++) {
        if (rtl_is_collective(change->name))
            continue;
        const double before_ns = change->total_ns[0] / (double)paces[0]->gpus,
                     after_ns = change->total_ns[1] / (double)paces[1]->gpus;
        of_kernels_ns += after_ns - before_ns;
        if (!change->calls[0] || !change->calls[1]) {
            parts_ns[change->calls[0] ? RTL_PART_GONE : RTL_PART_NEW] += after_ns - before_ns;
            continue;
        }
        /* What the new run's calls would have taken at the old speed. */
        const double as_before_ns =
            change->mean.percent > -100 ? after_ns / (1 + change->mean.percent / 100) : before_ns;
        parts_ns[after_ns > as_before_ns ? RTL_PART_SLOWER : RTL_PART_FASTER] +=
            after_ns - as_before_ns;
        parts_ns[as_before_ns > before_ns ? RTL_PART_MORE_FREQUENT : RTL_PART_LESS_FREQUENT] +=
            as_before_ns - before_ns;
    }
    const double computing_ns = paces[1]->computing_ns - paces[0]->computing_ns;
    parts_ns[RTL_PART_OVERLAP] = computing_ns - of_kernels_ns;
    parts_ns[RTL_PART_COMMUNICATION] = paces[1]->communicating_ns - paces[0]->communicating_ns;
    parts_ns[RTL_PART_IDLE] =
        paces[1]->all_ns - paces[0]->all_ns - computing_ns - parts_ns[RTL_PART_COMMUNICATION];
}
