/* The step's time with changes made. */
#include "sheets/whatif.h"

#include "analysis/attribution/rooflines.h"
#include "analysis/categories.h"
#include "analysis/dag/changes.h"
#include "analysis/statistics.h"
#include "model/cell.h"
#include "sheets/critical.h"
#include "sheets/pytorch/view.h"
#include "text/number.h"

#include <inttypes.h>

#define AT(name) .offset = offsetof(struct rtl_whatif_options, name)
#define LEAST_KERNEL_NS 2000.0 /* that any kernel takes, on any GPU */

const struct rtl_option rtl_whatif_option_rows[] = {
    {.name = "faster",
     .type = RTL_OPTION_TEXTS,
     AT(faster),
     .value = "REGEX=FACTOR",
     .help =
         "make this so many times as fast: a class (host, launch, compute, communication, copy), a "
         "category such as GEMM, kernels, or else operators and ranges; may be repeated"},
    {.name = "graph",
     .type = RTL_OPTION_FLAG,
     AT(graph),
     .help = "launch each step's work as a graph"},
    {.name = "no-wait",
     .type = RTL_OPTION_TEXTS,
     AT(waits),
     .value = "REGEX",
     .help =
         "remove the host's waits whose call, operator, range or line matches; may be repeated"},
    {.name = "overlap",
     .type = RTL_OPTION_FLAG,
     AT(overlap),
     .help = "run all communication beside the other work"},
    {.name = "bandwidth",
     .type = RTL_OPTION_REAL,
     AT(bandwidth),
     .value = "GB/S",
     .help = "run collectives at this bus bandwidth"},
    {.name = "no-straggler",
     .type = RTL_OPTION_FLAG,
     AT(no_straggler),
     .help = "let the rank that is late keep up with the others"},
    {.name = "on-gpu",
     .type = RTL_OPTION_TEXT,
     AT(gpu),
     .value = "GPU",
     .help = "run on another GPU, such as MI355X, by its rooflines"},
    {0},
};

/* A pattern may have "=" in it too. NULL if there is no factor. */
static const char *split_factor(const char *text, double *factor)
{
    const char *mark = strrchr(text, '=');
    struct rtl_span number = rtl_span_of(mark ? mark + 1 : "");
    number.size -= rtl_span_ends(number, "x");
    return mark && mark > text && rtl_parse_real(number, factor) && *factor >= 1e-6 ? mark : NULL;
}

bool rtl_whatif_options_check(const struct rtl_whatif_options *options, struct rtl_error *err)
{
    bool ok = !options->gpu || rtl_check_gpu_name("--on-gpu", options->gpu, err);
    for (size_t i = 0; ok && i < options->faster.count; i++) {
        double factor;
        const char *text = options->faster.items[i], *mark = split_factor(text, &factor);
        char *pattern = mark ? strndup(text, (size_t)(mark - text)) : NULL;
        ok = mark ? rtl_pattern_check("--faster", pattern, err)
                  : rtl_fail(err,
                             "--faster: '%.80s' lacks a factor above 0; write one such as gemm=2, "
                             "or host=1.5",
                             text);
        free(pattern);
    }
    for (size_t i = 0; ok && i < options->waits.count; i++)
        ok = rtl_pattern_check("--no-wait", options->waits.items[i], err);
    return ok &&
           (options->bandwidth != 0 || rtl_fail(err, "--bandwidth: give a rate above 0, in GB/s"));
}

struct trial {
    struct rtl_sheet_input *input;
    const struct rtl_dag *dag;
    struct rtl_replay replay;
    struct rtl_table *changes;
    struct rtl_error *err;
};

/* A change that applies to nothing is refused, since "no gain" would mislead. */
static bool note_change(struct trial *trial, const char *option, const char *value, size_t count,
                        const char *what, const char *lack)
{
    if (!count)
        return rtl_fail(trial->err, "%s: %s%s%.80s: %s", trial->dag->trace->path, option,
                        *value ? " " : "", value, lack);
    rtl_table_format(trial->changes, "%s%s%s", option, *value ? " " : "", value);
    rtl_table_integer(trial->changes, (int64_t)count);
    rtl_table_text(trial->changes, what);
    return true;
}

#define NO_CALLS "the trace has no HIP calls; record with rtl trace, or rocprofv3 --hip-trace"
#define NO_COLLECTIVES "the trace has no collectives"

static bool make_faster(struct trial *trial, const char *text)
{
    static const char *const matched[] = {
        [RTL_MATCHES_CLASS] = "parts of that class",
        [RTL_MATCHES_CATEGORY] = "kernels of that category",
        [RTL_MATCHES_WORK] = "kernels or copies",
        [RTL_MATCHES_OPERATORS] = "parts of operators or ranges, on the host and the GPU"};
    double factor = 1;
    struct rtl_changed changed = {0};
    char *name = strndup(text, (size_t)(split_factor(text, &factor) - text));
    const bool ok = (name || rtl_fail_memory(trial->err)) &&
                    rtl_make_faster(&trial->replay, name, factor, &changed, trial->err);
    free(name);
    return ok && note_change(trial, "--faster", text, changed.count, matched[changed.match],
                             changed.match == RTL_MATCHES_CLASS
                                 ? "the trace has no time of that class"
                                 : "matches no class, kernel, operator or range; `rtl report "
                                   "critical` lists them");
}

/* For work with no roofline: a product by the rates of 16-bit matrices, and the rest by memory's.
 */
static double guessed_scale(const struct rtl_peaks *from, const struct rtl_peaks *to,
                            const char *kernel)
{
    const char *category = rtl_kernel_category(kernel);
    const double before = from->tflops[RTL_UNIT_MATRIX][RTL_FP16],
                 after = to->tflops[RTL_UNIT_MATRIX][RTL_FP16];
    const bool is_product = strcmp(category, "GEMM") == 0 || strcmp(category, "Attention") == 0 ||
                            strncmp(category, "Conv", strlen("Conv")) == 0;
    return is_product && before > 0 && after > 0 ? before / after
                                                 : from->memory_gbps / to->memory_gbps;
}

static bool move_to_gpu(struct trial *trial, const char *name)
{
    const struct rtl_trace *trace = trial->dag->trace;
    struct rtl_pytorch_view *view = rtl_pytorch_view(trial->input, trial->err);
    struct rtl_op_roofline *rooflines = NULL;
    struct rtl_peaks to;
    struct rtl_map guesses = {0};
    double all_ns = 0, guessed_ns = 0;
    size_t count = 0;
    const bool ok = view && rtl_peaks_named(name, &to) &&
                    rtl_find_rooflines(&view->attributor, &rooflines, trial->err);
    for (size_t i = 0; ok && i < trace->ops.count; i++) {
        const struct rtl_op *op = &trace->ops.items[i];
        const struct rtl_peaks *from = &view->attributor.peaks[rtl_op_gpu(trace, op)];
        const struct rtl_dependency *edge = rtl_edge_of_op(trial->dag, i);
        if (!edge || edge->ns <= 0 || trial->dag->ops[i].is_collective ||
            !(from->memory_gbps > 0) ||
            (op->kind == RTL_OP_COPY && op->direction != RTL_COPY_DEVICE_TO_DEVICE))
            continue;
        const double least_ns =
            rooflines[i].estimate ? rtl_least_ns(&to, &rooflines[i].estimate->work) : 0;
        const bool is_known = least_ns > 0;
        uint64_t *guess =
            is_known ? NULL : rtl_map_at(&guesses, rtl_map_pair(rtl_op_gpu(trace, op), op->name));
        if (guess && !*guess)
            *guess =
                (uint64_t)(1e9 *
                           fmin(guessed_scale(from, &to, rtl_trace_text(trace, op->name)), 1e6));
        const double scale = is_known ? least_ns / rooflines[i].least_ns
                             : guess  ? (double)*guess / 1e9
                                      : 1;
        const double fixed = fmin(LEAST_KERNEL_NS / (double)edge->ns, 1);
        rtl_replay_scale(&trial->replay, edge, fixed + (1 - fixed) * scale);
        all_ns += (double)edge->ns;
        guessed_ns += is_known ? 0 : (double)edge->ns;
        count++;
    }
    free(rooflines);
    rtl_map_free(&guesses);
    if (guessed_ns > all_ns / 100)
        rtl_book_remark(trial->input->book,
                        "--on-gpu: %.0f%% of the kernels' time has no roofline, and is scaled by "
                        "the peak rate of its category; record shapes, or give --capture-folder",
                        100 * guessed_ns / all_ns);
    return ok &&
           note_change(
               trial, "--on-gpu", name, count, "kernels, which keep their share of the roofline",
               "the trace does not say which GPU it ran on; name that with --gpu-arch-platform");
}

static bool set_bandwidth(struct trial *trial, double bandwidth)
{
    char text[RTL_NUMBER_ROOM];
    size_t unsized = 0;
    const size_t count = rtl_set_bandwidth(&trial->replay, bandwidth, &unsized);
    *rtl_put_real(text, bandwidth) = '\0';
    if (count && unsized)
        rtl_book_remark(trial->input->book,
                        "--bandwidth: %zu collectives have no size on record, and stay as they are",
                        unsized);
    return note_change(trial, "--bandwidth", text, count, "collectives",
                       unsized ? "the trace lacks the collectives' sizes; record with rtl trace, "
                                 "or give --faster communication=FACTOR"
                               : NO_COLLECTIVES);
}

static bool make_changes(struct trial *trial, const struct rtl_whatif_options *options)
{
    const struct rtl_dag *dag = trial->dag;
    struct rtl_replay *replay = &trial->replay;
    bool ok = (!options->gpu || move_to_gpu(trial, options->gpu)) &&
              (isnan(options->bandwidth) || set_bandwidth(trial, options->bandwidth));
    for (size_t i = 0; ok && i < options->faster.count; i++)
        ok = make_faster(trial, options->faster.items[i]);
    for (size_t i = 0, count = 0; ok && i < options->waits.count; i++, count = 0)
        ok = rtl_remove_waits(replay, options->waits.items[i], &count, trial->err) &&
             note_change(trial, "--no-wait", options->waits.items[i], count, "waits",
                         dag->has_calls ? "matches no call in which the host waits for the GPU"
                                        : NO_CALLS);
    return ok &&
           (!options->graph ||
            note_change(trial, "--graph", "", rtl_launch_as_graphs(replay), "launches",
                        dag->has_launches
                            ? "no step has launches in a row; it may use graphs already"
                            : NO_CALLS)) &&
           (!options->no_straggler ||
            note_change(trial, "--no-straggler", "", rtl_remove_straggler(replay),
                        dag->has_straggler
                            ? "collectives of the rank that is usually last"
                            : "collectives, at which the ranks take turns to be last",
                        dag->has_collectives
                            ? "the trace has one rank's collectives; give a folder with all ranks"
                            : NO_COLLECTIVES)) &&
           (!options->overlap || note_change(trial, "--overlap", "", rtl_hide_collectives(replay),
                                             "collectives", NO_COLLECTIVES));
}

/* Runs the replay. NAN when out of memory. */
static double median_period(struct rtl_replay *replay, double *total_ns)
{
    rtl_replay_run(replay);
    double *periods = rtl_replay_periods(replay);
    const struct rtl_statistics statistics =
        rtl_statistics_of(periods, periods ? replay->dag->steps.list.count : 0);
    free(periods);
    *total_ns = statistics.sum;
    return statistics.median;
}

static double measured_period(const struct rtl_steps *steps)
{
    double *periods = calloc(steps->list.count, sizeof *periods);
    for (size_t i = 0; periods && i < steps->list.count; i++)
        periods[i] = (double)steps->list.items[i].length_ns;
    const double median = rtl_statistics_of(periods, periods ? steps->list.count : 0).median;
    free(periods);
    return median;
}

static void add_headline(const struct trial *trial, double measured, double replayed,
                         double predicted)
{
    const size_t steps = trial->dag->steps.list.count;
    const char *subject = steps > 1               ? "The median step"
                          : trial->dag->has_steps ? "The step"
                                                  : "The trace";
    rtl_cell_buffer texts[3];
    rtl_format_duration(measured, texts[0]);
    rtl_format_duration(predicted, texts[1]);
    if (!rtl_table_rows(trial->changes))
        rtl_book_headline(trial->input->book, "%s takes %s, and %s in a replay with no change.",
                          subject, texts[0], texts[1]);
    else if (fabs(predicted - replayed) <= replayed / 2000)
        rtl_book_headline(trial->input->book, "%s would still take %s: that wins nothing.", subject,
                          texts[0]);
    else
        rtl_book_headline(
            trial->input->book, "%s would take %s in place of %s: %s (%.1f%%) %s.", subject,
            texts[1], texts[0], rtl_format_duration(fabs(replayed - predicted), texts[2]),
            100 * fabs(1 - predicted / fmax(replayed, 1)), predicted < replayed ? "less" : "more");
}

static bool add(struct rtl_sheet_input *input, struct rtl_error *err)
{
    static const struct rtl_column columns[] = {
        {"steps", RTL_COL_INTEGER, "how many were replayed"},
        {"measured_step_ns", RTL_COL_DURATION, "the median step's period, as recorded"},
        {"replayed_step_ns", RTL_COL_DURATION, "the same in a replay with no change"},
        {"predicted_step_ns", RTL_COL_DURATION, "the same with the changes"},
        {"replayed_total_ns", RTL_COL_DURATION, "all steps, with no change"},
        {"predicted_total_ns", RTL_COL_DURATION, "all steps, with the changes"}};
    static const struct rtl_column change_columns[] = {
        {"change", RTL_COL_TEXT, "its option"},
        {"count", RTL_COL_INTEGER, "how many it applies to"},
        {"of", RTL_COL_TEXT, "what those are"}};
    struct trial trial = {input, rtl_sheet_dag(input, err), .err = err};
    if (!trial.dag)
        return false;
    struct rtl_table *table = rtl_book_add(input->book, "prediction", columns, RTL_COUNT(columns));
    trial.changes = rtl_book_add(input->book, "changes", change_columns, RTL_COUNT(change_columns));
    bool ok = (table && trial.changes && rtl_replay_init(&trial.replay, trial.dag)) ||
              rtl_fail_memory(err);
    double figures[5] = {measured_period(&trial.dag->steps)};
    figures[1] = ok ? median_period(&trial.replay, &figures[3]) : 0;
    if ((ok = ok && make_changes(&trial, &input->options->whatif))) {
        figures[2] = median_period(&trial.replay, &figures[4]);
        ok = (!isnan(figures[0] + figures[1] + figures[2]) && !input->trace->out_of_memory) ||
             rtl_fail_memory(err);
    }
    if (ok) {
        rtl_table_integer(table, (int64_t)trial.dag->steps.list.count);
        for (size_t i = 0; i < RTL_COUNT(figures); i++)
            rtl_table_integer(table, llround(fmin(figures[i], 0x1p62)));
        add_headline(&trial, figures[0], figures[1], figures[2]);
        rtl_remark_on_dag(input);
    }
    rtl_replay_free(&trial.replay);
    return ok;
}

const struct rtl_sheet rtl_sheet_whatif = {
    .name = "prediction", .need = RTL_NEEDS_GPU_WORK, .add = add};
