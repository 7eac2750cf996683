/* What each rule's remedy would win, alone and with the others, by replays of the graph. */
#include "analysis/findings/checker.h"

#include <math.h>

enum { LEAST_PERCENT = 2 };

static void apply(const struct checker *checker, struct rtl_replay *replay, enum rtl_rule rule)
{
    for (size_t i = 0; i < checker->savings[rule].count; i++) {
        const struct saving *saving = &checker->savings[rule].items[i];
        if (saving->ns == REMOVES_EDGE)
            rtl_replay_remove(replay, saving->edge);
        else if (saving->ns == HIDES_OP)
            rtl_replay_hide(replay, saving->edge);
        else
            rtl_replay_shorten(replay, saving->edge, saving->ns);
    }
}

/* How much sooner the mean GPU is done, with a bit set for each rule that is heeded. */
static int64_t gain_of(struct checker *checker, struct rtl_replay *replay, unsigned rules)
{
    const struct rtl_findings *findings = checker->findings;
    const struct rtl_trace *trace = checker->trace;
    struct {
        double length_ns, hidden_ns[2]; /* of copies, and of collectives */
    } *gpus = calloc(trace->gpus.count, sizeof *gpus);
    double gain_ns = 0;
    rtl_replay_reset(replay);
    for (enum rtl_rule rule = 0; rule < RTL_RULES; rule++)
        if (rules >> rule & 1)
            apply(checker, replay, rule);
    rtl_replay_run(replay);
    for (size_t i = 0; gpus && i < trace->ops.count; i++) {
        const struct rtl_op *op = &trace->ops.items[i];
        __typeof__(*gpus) *gpu = &gpus[rtl_op_gpu(trace, op)];
        if (op->kind == RTL_OP_OTHER || !checker_covers(checker, op->end_ns, op->end_ns))
            continue;
        gpu->length_ns =
            fmax(gpu->length_ns, (double)(replay->times[rtl_op_start(i) + 1] - findings->start_ns));
        gpu->hidden_ns[op->kind == RTL_OP_KERNEL] += replay->hidden ? (double)replay->hidden[i] : 0;
    }
    for (size_t gpu = 0; gpus && gpu < trace->gpus.count; gpu++)
        if (checker->last_ops[gpu])
            gain_ns += fmax(
                (double)(trace->ops.items[checker->last_ops[gpu] - 1].end_ns - findings->start_ns) -
                    fmax(gpus[gpu].length_ns, fmax(gpus[gpu].hidden_ns[0], gpus[gpu].hidden_ns[1])),
                0);
    gain_ns /= (double)findings->gpus.count;
    checker->trace->out_of_memory |= !gpus;
    free(gpus);
    gain_ns += rules >> RTL_OUTLIER_STEPS & 1 ? (double)check_steps(checker, replay->times) : 0;
    return (int64_t)fmin(gain_ns, fmin((double)(findings->end_ns - findings->start_ns), 0x1p62));
}

static int most_telling_first(const void *left, const void *right)
{
    const struct rtl_finding *a = *(const struct rtl_finding *const *)left,
                             *b = *(const struct rtl_finding *const *)right;
    const double of_a = (double)a->gain_ns * rtl_rules[a->rule].preference,
                 of_b = (double)b->gain_ns * rtl_rules[b->rule].preference;
    return of_a != of_b ? RTL_ORDER(of_b, of_a) : RTL_ORDER(a->rule, b->rule);
}

static int largest_first(const void *left, const void *right)
{
    const struct rtl_finding *a = *(const struct rtl_finding *const *)left,
                             *b = *(const struct rtl_finding *const *)right;
    return a->gain_ns != b->gain_ns ? RTL_ORDER(b->gain_ns, a->gain_ns)
                                    : RTL_ORDER(a->rule, b->rule);
}

void check_gains(struct checker *checker)
{
    struct rtl_findings *findings = checker->findings;
    const int64_t least_ns = RTL_MAX((findings->end_ns - findings->start_ns) / 100 * LEAST_PERCENT,
                                     10 * RTL_MICROSECOND);
    struct rtl_finding *worthy[RTL_RULES];
    struct rtl_replay replay;
    size_t count = 0;
    unsigned heeded = 0;
    checker->trace->out_of_memory |= !rtl_replay_init(&replay, checker->dag);
    for (enum rtl_rule rule = 0; rule < RTL_RULES && !checker->trace->out_of_memory; rule++) {
        struct rtl_finding *finding = &findings->all[rule];
        finding->rule = rule;
        if (finding->cases >= rtl_rules[rule].least_cases &&
            (finding->gain_ns = gain_of(checker, &replay, 1U << rule)) >= least_ns)
            worthy[count++] = finding;
    }
    rtl_sort((void *)worthy, count, sizeof(void *), most_telling_first);
    for (size_t i = 0; i < count; i++) {
        const int64_t together_ns =
            heeded ? gain_of(checker, &replay, heeded | 1U << worthy[i]->rule) : worthy[i]->gain_ns;
        worthy[i]->gain_ns = RTL_MIN(worthy[i]->gain_ns, together_ns - findings->together_ns);
        if (worthy[i]->gain_ns < least_ns)
            continue;
        heeded |= 1U << worthy[i]->rule;
        findings->together_ns = together_ns;
        findings->ranked[findings->count++] = worthy[i];
    }
    rtl_sort((void *)findings->ranked, findings->count, sizeof(void *), largest_first);
    rtl_replay_free(&replay);
}
