/* Writes a trace's steps, phases or steady state as traces of their own. */
#include "rewrite/split.h"

#include "inputs/trace.h"
#include "io/draft.h"
#include "rewrite/pieces.h"
#include "rewrite/split_plan.h"
#include "targets/target.h"
#include "text/escape.h"

#include <math.h>

bool rtl_split_options_check(const struct rtl_split_options *options, struct rtl_error *err)
{
    size_t first, end;
    bool has_length = !isnan(options->output_length), has_ratio = !isnan(options->length_ratio);
    if (!options->folder)
        return rtl_fail(err, "name a folder for the pieces with -o");
    if ((has_length || has_ratio) &&
        !(has_length && has_ratio && options->concurrency != RTL_UNKNOWN))
        return rtl_fail(err, "--OSL and --R go together, and with --CONC");
    if (options->length_ratio > 1 || options->output_length < 1)
        return rtl_fail(err, "--R must be from 0 to 1, and --OSL at least 1");
    return (!options->iterations ||
            rtl_parse_range("--iterations", options->iterations, &first, &end, err)) &&
           (!options->dummy || rtl_parse_range("--dummy", options->dummy, &first, &end, err));
}

static bool choose(const struct rtl_split_plan *plan, const char *option, const char *text,
                   const struct rtl_steps *steps, struct rtl_step_range *range,
                   struct rtl_error *err)
{
    bool is_all = !text || strcmp(text, "all") == 0;
    if (!rtl_parse_range(option, is_all ? "all" : text, &range->first, &range->end, err))
        return false;
    range->end = RTL_MIN(range->end, steps->list.count);
    return is_all || range->first < range->end ||
           rtl_fail(err, "%s: %s %s: the trace has only %zu, counted from 0", plan->trace->path,
                    option, text, steps->list.count);
}

static bool make_plan(struct rtl_split_plan *plan, const struct rtl_steps *steps,
                      const struct rtl_steps *dummies, struct rtl_error *err)
{
    const struct rtl_split_options *options = plan->options;
    bool is_steady = options->steady_state || options->by_phase,
         singly = options->singly || !is_steady;
    struct rtl_step_range range, dummy_range;
    if (!steps->list.count && (is_steady || !dummies->list.count))
        return rtl_fail(err, "%s: " RTL_NO_STEPS "; cut it with rtl convert --start and --end",
                        plan->trace->path);
    if (!choose(plan, "--iterations", options->iterations, steps, &range, err) ||
        !choose(plan, "--dummy", options->dummy, dummies, &dummy_range, err))
        return false;
    /* In a capture, what repeats is the dummy runs themselves. */
    if (singly && (options->iterations || !steps->by_repetition || !dummies->list.count))
        rtl_plan_each_step(plan, steps, range, "annotation_iteration");
    if (is_steady)
        rtl_plan_steady_state(
            plan, steps,
            options->iterations && strcmp(options->iterations, "all") != 0 ? &range : NULL);
    if (singly || options->dummy)
        rtl_plan_each_step(plan, dummies, dummy_range, "dummy_run");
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
static bool name_pieces(struct rtl_split_plan *plan, const struct rtl_exporter *exporter,
                        struct rtl_error *err)
{
    const char *extension = exporter == rtl_exporters[0] ? ".json.gz" : exporter->extensions[0],
               *top = plan->options->folder;
    for (size_t i = 0; i < plan->pieces.count; i++) {
        struct rtl_piece *piece = &plan->pieces.items[i];
        piece->folder =
            piece->subfolder ? rtl_arena_format(&plan->arena, "%s/%s", top, piece->subfolder) : top;
        if (!piece->folder ||
            !(piece->path = rtl_arena_format(&plan->arena, "%s%s%s%s", piece->folder,
                                             rtl_has_suffix(piece->folder, "/") ? "" : "/",
                                             piece->name, extension)))
            return rtl_fail_memory(err);
        if (!rtl_check_target(piece->path, &exporter->kind,
                              rtl_naming_of(top, plan->options->force), plan->trace->path, err))
            return false;
    }
    return true;
}

static bool write_pieces(struct rtl_split_plan *plan, struct rtl_trace *trace,
                         const struct rtl_steps *steps, const struct rtl_exporter *exporter,
                         struct rtl_error *err)
{
    const struct rtl_assigner assigner = {steps, step_of_time, step_of_op};
    struct rtl_pieces *pieces = NULL;
    bool ok = true;
    for (size_t i = 0; ok && i < plan->pieces.count; i++) {
        struct rtl_piece *piece = &plan->pieces.items[i];
        if (piece->steps != steps)
            continue;
        ok = (pieces || rtl_pieces_assign(trace, exporter, &assigner, &pieces, err)) &&
             rtl_make_folder(piece->folder, err) &&
             rtl_pieces_write(pieces, piece->range.first, piece->range.end, piece->path,
                              &piece->events, err);
    }
    rtl_pieces_destroy(pieces);
    return ok;
}

static void list_pieces(const struct rtl_split_plan *plan, struct rtl_book *book)
{
    static const struct rtl_column columns[] = {
        {"file", RTL_COL_TEXT, "that was written"},
        {"first_step", RTL_COL_INTEGER, "or dummy run, from 0"},
        {"steps", RTL_COL_INTEGER, "how many it has"}};
    struct rtl_table *table = rtl_book_add(book, "pieces", columns, RTL_COUNT(columns));
    for (size_t i = 0; table && i < plan->pieces.count; i++) {
        const struct rtl_piece *piece = &plan->pieces.items[i];
        rtl_table_text(table, piece->path);
        rtl_table_integer(table, (int64_t)piece->range.first);
        rtl_table_integer(table, (int64_t)(piece->range.end - piece->range.first));
    }
    if (table)
        table->is_detail = true;
}

bool rtl_split(struct rtl_trace *trace, const struct rtl_split_options *options,
               const struct rtl_exporter *exporter, struct rtl_book *book, struct rtl_error *err)
{
    static const char profiler_ending[] = ".pt.trace";
    struct rtl_steps steps = {0}, dummies = {0};
    char *stem = rtl_path_beside(trace->path, "");
    if (!stem)
        return rtl_fail_memory(err);
    if (rtl_has_suffix(stem, profiler_ending))
        stem[strlen(stem) - strlen(profiler_ending)] = '\0';
    struct rtl_split_plan plan = {options, trace, book, .stem = basename(stem)};
    bool ok = rtl_find_steps(trace, &steps, err) && rtl_find_dummy_runs(trace, &dummies, err) &&
              make_plan(&plan, &steps, &dummies, err) && name_pieces(&plan, exporter, err) &&
              write_pieces(&plan, trace, &steps, exporter, err) &&
              write_pieces(&plan, trace, &dummies, exporter, err) &&
              rtl_make_folder(options->folder, err) && rtl_write_split_details(&plan, err);
    if (ok) {
        list_pieces(&plan, book);
        rtl_pass_on_flaws(trace, book);
        rtl_book_aside(book, "found %zu steps by %s and %zu dummy runs; wrote %zu piece%s to %s",
                       steps.list.count, steps.source, dummies.list.count, plan.pieces.count,
                       plan.pieces.count == 1 ? "" : "s", options->folder);
    }
    free(plan.pieces.items);
    rtl_arena_free(&plan.arena);
    free(steps.list.items);
    free(dummies.list.items);
    free(stem);
    return ok;
}
