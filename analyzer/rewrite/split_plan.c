/* Which steps go into which file, under the names that TraceLens gives them. */
#include "rewrite/split_plan.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

struct rtl_piece_totals rtl_piece_totals(const struct rtl_steps *steps, struct rtl_step_range range)
{
    struct rtl_piece_totals totals = {0};
    for (size_t i = range.first; i < range.end; i++) {
        const struct rtl_step *step = &steps->list.items[i];
        const struct rtl_step_load load = rtl_assumed_load(step);
        bool prefills = load.requests[RTL_PREFILL], decodes = load.requests[RTL_DECODE];
        totals.prefill += prefills && !decodes;
        totals.mixed += prefills && decodes;
        totals.decode += !prefills && decodes;
        totals.mean_batch += load.batch;
        totals.mean_requests += rtl_step_requests(&load);
        totals.work_count += step->work_count;
        totals.span_ns = rtl_add_capped(totals.span_ns, step->gpu_end_ns - step->gpu_start_ns);
        totals.work_ns = rtl_add_capped(totals.work_ns, step->work_ns);
    }
    totals.mean_batch /= RTL_MAX((int64_t)(range.end - range.first), 1);
    totals.mean_requests /= RTL_MAX((int64_t)(range.end - range.first), 1);
    return totals;
}

static void add_piece(struct rtl_split_plan *plan, const struct rtl_piece *piece)
{
    plan->out_of_memory |= !piece->name || !RTL_PUSH(&plan->pieces, *piece);
}

/* An annotation as part of a file's name. */
static void spell_safely(const char *name, char *to, size_t room)
{
    for (*to++ = '_'; *name && room > 2; name++) {
        if (*name == ')' || *name == ':')
            continue;
        *to++ = (char)(isalnum((unsigned char)*name) || strchr("[]=-.,+", *name) ? *name : '_');
        room--;
    }
    *to = '\0';
}

void rtl_plan_each_step(struct rtl_split_plan *plan, const struct rtl_steps *steps,
                        struct rtl_step_range range, const char *kind)
{
    for (size_t i = range.first; i < range.end; i++) {
        const struct rtl_step *step = &steps->list.items[i];
        char ending[144] = "";
        if (step->load.batch)
            spell_safely(rtl_trace_text(plan->trace, step->name), ending, sizeof ending);
        add_piece(plan, &(struct rtl_piece){.name = rtl_arena_format(&plan->arena, "%s_%s_%zu%s",
                                                                     plan->stem, kind, i, ending),
                                            .steps = steps,
                                            .range = {i, i + 1},
                                            .number = i});
    }
}

static void add_window(struct rtl_split_plan *plan, const struct rtl_steps *steps,
                       struct rtl_step_range range, const char *subfolder, const char *label)
{
    if (range.first == range.end) {
        rtl_book_warn(plan->book, "%s is left out: the steady state has no such step", label);
        return;
    }
    const struct rtl_piece_totals totals = rtl_piece_totals(steps, range);
    const char *name = rtl_arena_format(&plan->arena,
                                        "%s_prefill_%" PRId64 "_prefilldecode_%" PRId64
                                        "_decode_%" PRId64 "_bs%" PRId64 "_conc%" PRId64 "_%s",
                                        label, totals.prefill, totals.mixed, totals.decode,
                                        totals.mean_batch, totals.mean_requests, plan->stem);
    add_piece(plan, &(struct rtl_piece){subfolder, name, steps, .range = range});
}

static void plan_phases(struct rtl_split_plan *plan, const struct rtl_steps *steps,
                        const struct rtl_step_ranges *regions)
{
    static const char *const folders[] = {"decode_only", "prefilldecodemix"};
    size_t chunks[2] = {0};
    for (size_t i = 0; i < regions->count; i++) {
        for (struct rtl_step_range run = {regions->items[i].first, regions->items[i].first};
             run.first < regions->items[i].end; run.first = run.end) {
            bool prefills = steps->list.items[run.first].load.requests[RTL_PREFILL];
            while (run.end < regions->items[i].end &&
                   !!steps->list.items[run.end].load.requests[RTL_PREFILL] == prefills)
                run.end++;
            const struct rtl_piece_totals totals = rtl_piece_totals(steps, run);
            char label[128];
            snprintf(label, sizeof label, "%s_chunk%zu_steps%zu_bs%" PRId64 "_conc%" PRId64,
                     folders[prefills], chunks[prefills]++, run.end - run.first, totals.mean_batch,
                     totals.mean_requests);
            add_window(plan, steps, run, folders[prefills], label);
        }
    }
}

static void plan_windows(struct rtl_split_plan *plan, const struct rtl_steps *steps,
                         const struct rtl_step_ranges *regions)
{
    const struct rtl_split_options *options = plan->options;
    size_t wanted = (size_t)options->wanted_steps, mixed_size = wanted;
    int64_t peak = 0;
    for (size_t i = 0; i < steps->list.count; i++)
        peak = RTL_MAX(peak, rtl_step_requests(&steps->list.items[i].load));
    if (options->concurrency != RTL_UNKNOWN && options->concurrency != peak)
        rtl_book_warn(plan->book,
                      "warning: --CONC is %" PRId64 ", but the trace's peak is %" PRId64
                      " requests",
                      options->concurrency, peak);
    /* Each request is read once and then decodes for its mean output length. */
    double share =
        (double)options->concurrency / (options->output_length * (1 + options->length_ratio) / 2);
    if (!isnan(share))
        mixed_size = RTL_MAX(wanted, (size_t)fmin(ceil(1 / share), INT32_MAX));
    add_window(plan, steps, rtl_typical_window(steps, regions, mixed_size, share), NULL,
               "mixed_steady_state");
    add_window(plan, steps, rtl_longest_run(steps, regions, wanted, false), NULL,
               "decode_only_steady_state");
    add_window(plan, steps, rtl_longest_run(steps, regions, wanted, true), NULL,
               "prefilldecode_steady_state");
}

void rtl_plan_steady_state(struct rtl_split_plan *plan, const struct rtl_steps *steps,
                           const struct rtl_step_range *chosen)
{
    struct rtl_step_ranges regions = {0};
    plan->out_of_memory |=
        chosen ? !RTL_PUSH(&regions, *chosen)
               : !rtl_find_steady_regions(steps, (size_t)plan->options->wanted_steps, &regions);
    if (plan->options->by_phase)
        plan_phases(plan, steps, &regions);
    if (plan->options->steady_state)
        plan_windows(plan, steps, &regions);
    free(regions.items);
}
