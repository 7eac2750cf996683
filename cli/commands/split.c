#include <math.h>
#include <stdlib.h>

#include "base/draft.h"
#include "base/text.h"
#include "command.h"
#include "export/pieces.h"
#include "formats.h"
#include "input.h"
#include "split/plan.h"
#include "target.h"

#define AT(name) .offset = offsetof(struct cli_split_args, name)
static const struct cli_option options[] = {
    {.name = "output-dir",
     .letter = 'o',
     .type = CLI_TEXT,
     AT(folder),
     .value = "FOLDER",
     .help = "where the pieces go; needed"},
    {.name = "format",
     .letter = 'f',
     .type = CLI_TEXT,
     AT(format),
     .value = "FORMAT",
     .help = "the pieces' format, one of those above (default: perfetto)"},
    {.name = "iterations",
     .letter = 'i',
     .type = CLI_TEXT,
     AT(iterations),
     .value = "RANGE",
     .help = "which steps, from 0: all, 50 or 10:20; they then count as the steady state"},
    {.name = "dummy",
     .letter = 'd',
     .type = CLI_TEXT,
     AT(dummy),
     .value = "RANGE",
     .help = "likewise, which of vLLM's dummy runs; each becomes a file"},
    {.name = "store-single-iteration",
     .type = CLI_FLAG,
     AT(singly),
     .help = "write a file for each step, as is done if nothing else is asked for"},
    {.name = "find-steady-state",
     .type = CLI_FLAG,
     AT(steady_state),
     .help = "write a typical window of the steady state, one of decoding and one with prefill"},
    {.name = "num-steps",
     .type = CLI_COUNT,
     AT(wanted_steps),
     .least = 1,
     .most = INT32_MAX,
     .fallback = "32",
     .help = "the steps in such a window"},
    {.name = "divide-phases",
     .type = CLI_FLAG,
     AT(by_phase),
     .help = "write each steady run of like steps into prefilldecodemix/ or decode_only/"},
    {.name = "CONC",
     .type = CLI_COUNT,
     AT(concurrency),
     .least = 1,
     .help = "the expected peak of concurrent requests"},
    {.name = "OSL",
     .type = CLI_REAL,
     AT(output_length),
     .value = "TOKENS",
     .help = "the longest output; with --CONC and --R, it says what window is typical"},
    {.name = "R",
     .type = CLI_REAL,
     AT(length_ratio),
     .value = "RATIO",
     .help = "the shortest output over the longest, from 0 to 1"},
    {.name = "json", .type = CLI_FLAG, AT(json), .help = "print what was written as JSON"},
    CLI_FORCE_OPTION(offsetof(struct cli_split_args, force)),
};

static bool check_usage(const struct cli_split_args *args, struct rtl_error *err)
{
    size_t first, end;
    bool has_length = !isnan(args->output_length), has_ratio = !isnan(args->length_ratio);
    if (!args->folder)
        return rtl_fail(err, "name a folder for the pieces with -o");
    if ((has_length || has_ratio) && !(has_length && has_ratio && args->concurrency != CLI_UNSET))
        return rtl_fail(err, "--OSL and --R go together, and with --CONC");
    if (args->length_ratio > 1 || args->output_length < 1)
        return rtl_fail(err, "--R must be from 0 to 1, and --OSL at least 1");
    if (args->concurrency != CLI_UNSET && !args->steady_state)
        cli_say("--CONC, --OSL and --R are not used without --find-steady-state");
    return (!args->iterations ||
            cli_parse_range("--iterations", args->iterations, &first, &end, err)) &&
           (!args->dummy || cli_parse_range("--dummy", args->dummy, &first, &end, err));
}

static bool choose(const struct cli_plan *plan, const char *option, const char *text,
                   const struct rtl_steps *steps, struct rtl_step_range *range,
                   struct rtl_error *err)
{
    bool is_all = !text || strcmp(text, "all") == 0;
    if (!cli_parse_range(option, is_all ? "all" : text, &range->first, &range->end, err))
        return false;
    range->end = RTL_MIN(range->end, steps->list.count);
    return is_all || range->first < range->end ||
           rtl_fail(err, "%s: %s %s: the trace has only %zu, counted from 0", plan->trace->path,
                    option, text, steps->list.count);
}

static bool make_plan(struct cli_plan *plan, const struct rtl_steps *steps,
                      const struct rtl_steps *dummies, struct rtl_error *err)
{
    const struct cli_split_args *args = plan->args;
    bool is_steady = args->steady_state || args->by_phase, singly = args->singly || !is_steady;
    struct rtl_step_range range, dummy_range;
    if (!steps->list.count && (is_steady || !dummies->list.count))
        return rtl_fail(err, "%s: " RTL_NO_STEPS "; cut it with rtl convert --start and --end",
                        plan->trace->path);
    if (!choose(plan, "--iterations", args->iterations, steps, &range, err) ||
        !choose(plan, "--dummy", args->dummy, dummies, &dummy_range, err))
        return false;
    /* In a capture, what repeats is the dummy runs themselves. */
    if (singly && (args->iterations || !steps->by_repetition || !dummies->list.count))
        cli_plan_singly(plan, steps, range, "annotation_iteration");
    if (is_steady)
        cli_plan_steady(plan, steps,
                        args->iterations && strcmp(args->iterations, "all") != 0 ? &range : NULL);
    if (singly || args->dummy)
        cli_plan_singly(plan, dummies, dummy_range, "dummy_run");
    return !plan->out_of_memory || rtl_fail_memory(err);
}

static ptrdiff_t step_of_time(const void *steps, int64_t start_ns, int64_t end_ns)
{
    return rtl_step_around(steps, start_ns, end_ns);
}

static ptrdiff_t step_of_op(const void *steps, const struct rtl_op *op)
{
    return rtl_step_of_op(steps, op);
}

/* All are checked before the first is written. */
static bool name_pieces(struct cli_plan *plan, const struct rtl_exporter *exporter,
                        struct rtl_error *err)
{
    const char *extension = exporter == rtl_exporters[0] ? ".json.gz" : exporter->extensions[0],
               *top = plan->args->folder;
    for (size_t i = 0; i < plan->pieces.count; i++) {
        struct cli_piece *piece = &plan->pieces.items[i];
        piece->folder =
            piece->subfolder ? rtl_arena_format(&plan->arena, "%s/%s", top, piece->subfolder) : top;
        if (!piece->folder ||
            !(piece->path = rtl_arena_format(&plan->arena, "%s%s%s%s", piece->folder,
                                             rtl_has_suffix(piece->folder, "/") ? "" : "/",
                                             piece->name, extension)))
            return rtl_fail_memory(err);
        if (!cli_check_target(piece->path, rtl_kind_of_export(exporter),
                              cli_naming_of(top, plan->args->force), plan->trace->path, err))
            return false;
    }
    return true;
}

static bool write_pieces(struct cli_plan *plan, struct rtl_trace *trace,
                         const struct rtl_steps *steps, const struct rtl_exporter *exporter,
                         struct rtl_error *err)
{
    const struct rtl_dealer dealer = {steps, step_of_time, step_of_op};
    struct rtl_pieces *pieces = NULL;
    bool ok = true;
    for (size_t i = 0; ok && i < plan->pieces.count; i++) {
        struct cli_piece *piece = &plan->pieces.items[i];
        if (piece->steps != steps)
            continue;
        ok = (pieces || rtl_pieces_deal(trace, exporter, &dealer, &pieces, err)) &&
             rtl_make_folder(piece->folder, err) &&
             rtl_pieces_write(pieces, piece->range.first, piece->range.end, piece->path,
                              &piece->events, err);
    }
    rtl_pieces_destroy(pieces);
    return ok;
}

static bool split(struct rtl_trace *trace, const struct cli_split_args *args,
                  const struct rtl_exporter *exporter, struct rtl_error *err)
{
    static const char profiler_ending[] = ".pt.trace";
    struct rtl_steps steps = {0}, dummies = {0};
    char *stem = cli_path_beside(trace->path, "");
    if (!stem)
        return rtl_fail_memory(err);
    if (rtl_has_suffix(stem, profiler_ending))
        stem[strlen(stem) - strlen(profiler_ending)] = '\0';
    struct cli_plan plan = {args, trace, .stem = basename(stem)};
    bool ok = rtl_find_steps(trace, &steps, err) && rtl_find_dummy_runs(trace, &dummies, err) &&
              make_plan(&plan, &steps, &dummies, err) && name_pieces(&plan, exporter, err) &&
              write_pieces(&plan, trace, &steps, exporter, err) &&
              write_pieces(&plan, trace, &dummies, exporter, err) &&
              rtl_make_folder(args->folder, err) && cli_write_split_details(&plan, err);
    if (ok) {
        cli_warn_of_flaws(trace);
        cli_say("found %zu steps by %s and %zu dummy runs; wrote %zu piece%s to %s",
                steps.list.count, steps.source, dummies.list.count, plan.pieces.count,
                plan.pieces.count == 1 ? "" : "s", args->folder);
    }
    free(plan.pieces.items);
    rtl_arena_free(&plan.arena);
    free(steps.list.items);
    free(dummies.list.items);
    free(stem);
    return ok;
}

static int run(const struct cli_call *call, struct rtl_error *err)
{
    const struct cli_split_args *args = call->args;
    const struct rtl_exporter *exporter = cli_choose_exporter(args->format, NULL, err);
    if (!exporter || !check_usage(args, err))
        return CLI_USAGE;
    if (!cli_check_split_details(args, err))
        return CLI_FAILED;
    struct rtl_trace *trace;
    int status = cli_open_trace(call->operands[0], NULL, &trace, err);
    if (status == CLI_DONE && !split(trace, args, exporter, err))
        status = CLI_FAILED;
    rtl_trace_destroy(trace);
    return status;
}

const struct cli_command cli_split = {
    .name = "split",
    .compat_name = "TraceLens_split_inference_trace",
    .operands = "TRACE",
    .least_operands = 1,
    .most_operands = 1,
    .help = "write a trace's steps, phases or steady state as traces of their own",
    .print_details = cli_print_formats,
    .groups = {CLI_GROUP(options, 0)},
    .args_size = sizeof(struct cli_split_args),
    .run = run,
};
