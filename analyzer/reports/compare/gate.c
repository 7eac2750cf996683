/* The verdict of --fail-over, and what changed in a few lines, for a terminal or a pull request. */
#include "model/cell.h"
#include "reports/compare/compare.h"
#include "text/escape.h"
#include "text/shorten.h"

#include <math.h>
#include <stdlib.h>

enum list { REGRESSIONS, CHANGED, NEW, GONE, LISTS };

static const struct rtl_column run_columns[] = {
    {"run", RTL_COL_TEXT, "its name; the first is the baseline"},
    {"calls", RTL_COL_INTEGER, "how many were timed"},
    {"GPU time", RTL_COL_DURATION, "their summed duration, for each step if all runs have steps"},
    {"change %", RTL_COL_PERCENT, "from the baseline; above 0 is slower"},
    {"noise %", RTL_COL_PERCENT, "the most of a change that the calls' spread would explain"},
    {"steps", RTL_COL_INTEGER, "how many the run has"},
    {"time", RTL_COL_DURATION,
     "the mean step's period, or else from the first GPU work to the last"},
    {"time change %", RTL_COL_PERCENT, "from the baseline; above 0 is slower"},
    {"gate", RTL_COL_TEXT, "pass or fail"},
};

static const struct rtl_column change_columns[] = {
    {"run", RTL_COL_TEXT, "the one that is compared with the baseline"},
    {"before", RTL_COL_DURATION,
     "summed time in the baseline, for each step if all runs have steps"},
    {"after", RTL_COL_DURATION, "likewise, in this run"},
    {"difference", RTL_COL_DURATION, "above 0 is slower"},
    {"calls before", RTL_COL_INTEGER, "calls in the baseline"},
    {"calls after", RTL_COL_INTEGER, "calls in this run"},
    {"per call %", RTL_COL_PERCENT, "the change in a call's mean time"},
    {"noise %", RTL_COL_PERCENT, "the most of that change that its spread would explain"},
    {"name", RTL_COL_TEXT, "the kernel, or the operator where a report has no kernels"},
};

static const struct rtl_column part_columns[] = {
    {"run", RTL_COL_TEXT, "the one that is compared with the baseline"},
    {"difference", RTL_COL_DURATION, "on the mean GPU; the parts add up to the change in `time`"},
    {"of time %", RTL_COL_PERCENT, "of the baseline's time"},
    {"part", RTL_COL_TEXT, "where the time went, or came from"},
};

struct digest {
    const struct rtl_digest_options *options;
    struct rtl_book *book;
    struct rtl_table *runs, *parts, *lists[LISTS];
    bool names_runs;
};

static const struct rtl_rise *regression(const struct digest *digest,
                                         const struct rtl_change *change)
{
    const double limit = digest->options->limit_percent;
    return change->share >= digest->options->least_share
               ? rtl_change_beyond(change, isnan(limit) ? 0 : limit)
               : NULL;
}

static void add_change(const struct digest *digest, enum list list, const char *run,
                       const struct rtl_change *change, const char *name)
{
    struct rtl_table *table = digest->lists[list];
    const struct rtl_rise *rise = list == REGRESSIONS ? regression(digest, change) : &change->mean;
    if (digest->names_runs)
        rtl_table_text(table, run);
    rtl_table_integer(table, llround(change->total_ns[0]));
    rtl_table_integer(table, llround(change->total_ns[1]));
    rtl_table_integer(table, llround(change->total_ns[1] - change->total_ns[0]));
    rtl_table_integer(table, change->calls[0]);
    rtl_table_integer(table, change->calls[1]);
    rtl_table_real(table, rise->percent);
    rtl_table_real(table, rise->chance);
    rtl_table_text(table, name);
}

/* `time` is NULL for the baseline. */
static void add_run(const struct digest *digest, const struct rtl_run *run,
                    const struct rtl_change *total, const struct rtl_change *time,
                    const char *verdict)
{
    const int side = time != NULL;
    rtl_table_text(digest->runs, run->tag);
    rtl_table_integer(digest->runs, total->calls[side]);
    rtl_table_integer(digest->runs, llround(total->total_ns[side]));
    rtl_table_real(digest->runs, side ? total->mean.percent : NAN);
    rtl_table_real(digest->runs, side ? total->mean.chance : NAN);
    rtl_table_integer(digest->runs,
                      run->times.kernels.steps ? run->times.kernels.steps : RTL_UNKNOWN);
    rtl_table_integer(digest->runs,
                      run->times.pace.gpus ? llround(run->times.pace.all_ns) : RTL_UNKNOWN);
    rtl_table_real(digest->runs, time ? time->mean.percent : NAN);
    rtl_table_text(digest->runs, verdict);
}

/* A rise of NAN if a run's pace is not known. */
static struct rtl_change compare_paces(const struct digest *digest, const struct rtl_run *baseline,
                                       const struct rtl_run *run, const struct rtl_changes *kernels)
{
    const struct rtl_pace *const paces[] = {&baseline->times.pace, &run->times.pace};
    struct rtl_changes changes = {.total = {.mean = {NAN, NAN}, .typical = {NAN, NAN}}};
    double parts_ns[RTL_TIME_PARTS];
    if (!paces[0]->gpus || !paces[1]->gpus || paces[0]->all_ns <= 0)
        return changes.total;
    digest->book->out_of_memory |=
        !rtl_compare_timings(&paces[0]->periods, &paces[1]->periods, &changes);
    free(changes.by_name.items);
    rtl_divide_difference(paces, kernels, parts_ns);
    for (int part = 0; part < RTL_TIME_PARTS; part++) {
        if (!llround(parts_ns[part]))
            continue;
        if (digest->names_runs)
            rtl_table_text(digest->parts, run->tag);
        rtl_table_integer(digest->parts, llround(parts_ns[part]));
        rtl_table_real(digest->parts, 100 * parts_ns[part] / paces[0]->all_ns);
        rtl_table_text(digest->parts, rtl_time_part_names[part]);
    }
    return changes.total;
}

static void say_change(const struct digest *digest, const struct rtl_run *baseline,
                       const struct rtl_run *run, const struct rtl_change *total, const char *what)
{
    rtl_cell_buffer before, after;
    double percent = isnan(total->mean.percent) ? 0 : total->mean.percent;
    rtl_book_headline(
        digest->book, "%s takes %.1f%% %s %s%s than %s: %s against %s%s.", run->tag, fabs(percent),
        percent < 0 ? "less" : "more", what, run->times.kernels.steps ? " a step" : "",
        baseline->tag, rtl_format_duration(total->total_ns[1], after),
        rtl_format_duration(total->total_ns[0], before),
        percent != 0 && fabs(percent) <= total->mean.chance ? ", which is within the noise" : "");
}

/* NULL when out of memory. */
static const char **names_to_show(const struct digest *digest, const struct rtl_changes *changes)
{
    struct rtl_arena *arena = &digest->book->arena;
    size_t count = changes->by_name.count, width = digest->options->name_width;
    const char **names = rtl_arena_alloc(arena, (count + 1) * sizeof *names);
    for (size_t i = 0; names && i < count; i++)
        if (!(names[i] = rtl_valid_utf8(arena, changes->by_name.items[i].name)))
            return NULL;
    return names && (!width || rtl_shorten_names(arena, names, count, width)) ? names : NULL;
}

static bool judge(const struct digest *digest, const struct rtl_run *run,
                  const struct rtl_changes *changes, const struct rtl_change *time,
                  const char **names)
{
    double limit = digest->options->limit_percent;
    const struct rtl_rise *rise = rtl_change_beyond(&changes->total, limit);
    const struct rtl_rise *delay = rtl_change_beyond(time, limit);
    bool holds = !rise && !delay;
    if (delay)
        rtl_book_headline(digest->book, "FAIL: %s in %s rose by %.1f%%, over the limit of %g%%.",
                          run->times.kernels.steps ? "step time" : "elapsed time", run->tag,
                          delay->percent, limit);
    if (rise)
        rtl_book_headline(digest->book,
                          "FAIL: GPU time in %s rose by %.1f%%, over the limit of %g%%.", run->tag,
                          rise->percent, limit);
    for (size_t i = 0; i < changes->by_name.count; i++) {
        if (!(rise = regression(digest, &changes->by_name.items[i])))
            continue;
        holds = false;
        rtl_book_headline(
            digest->book, "FAIL: %s %.300s, %.0f%% of the GPU time in %s, is %.1f%% slower.",
            run->timed, names[i], changes->by_name.items[i].share, run->tag, rise->percent);
    }
    if (holds)
        rtl_book_headline(digest->book,
                          "PASS: nothing in %s is slower by more than %g%% and its own noise.",
                          run->tag, limit);
    return holds;
}

static bool add_variant(const struct digest *digest, const struct rtl_run *baseline,
                        const struct rtl_run *run)
{
    struct rtl_changes changes;
    const char **names =
        rtl_compare_timings(&baseline->times.kernels, &run->times.kernels, &changes)
            ? names_to_show(digest, &changes)
            : NULL;
    bool holds = true;
    digest->book->out_of_memory |= !names;
    if (names) {
        const struct rtl_change time = compare_paces(digest, baseline, run, &changes);
        say_change(digest, baseline, run, &changes.total, "GPU time");
        if (!isnan(time.mean.percent))
            say_change(digest, baseline, run, &time, "elapsed time");
        holds = isnan(digest->options->limit_percent) || judge(digest, run, &changes, &time, names);
        if (!rtl_table_rows(digest->runs))
            add_run(digest, baseline, &changes.total, NULL, "");
        add_run(digest, run, &changes.total, &time, holds ? "pass" : "fail");
    }
    for (size_t i = 0; names && i < changes.by_name.count; i++) {
        const struct rtl_change *change = &changes.by_name.items[i];
        enum list list = !change->calls[0] ? NEW : !change->calls[1] ? GONE : CHANGED;
        if (regression(digest, change))
            add_change(digest, REGRESSIONS, run->tag, change, names[i]);
        if ((change->calls[0] != change->calls[1] && !run->times.kernels.steps) ||
            llround(change->total_ns[1] - change->total_ns[0]))
            add_change(digest, list, run->tag, change, names[i]);
    }
    free(changes.by_name.items);
    return holds;
}

bool rtl_digest_runs(const struct rtl_run *runs, size_t count,
                     const struct rtl_digest_options *options, struct rtl_book *book)
{
    static const char *const list_names[LISTS] = {"regressions", "changed", "new", "gone"};
    static const char *const titles[LISTS] = {"Regressions", "What changed most", "New", "Gone"};
    struct digest digest = {options, book, .names_runs = count > 2};
    digest.runs = rtl_book_add(book, "runs", run_columns, RTL_COUNT(run_columns));
    digest.parts = rtl_book_add(book, "time_parts", part_columns + !digest.names_runs,
                                RTL_COUNT(part_columns) - !digest.names_runs);
    for (int list = 0; list < LISTS; list++)
        digest.lists[list] =
            rtl_book_add(book, list_names[list], change_columns + !digest.names_runs,
                         RTL_COUNT(change_columns) - !digest.names_runs);
    if (book->out_of_memory)
        return true;
    bool holds = true;
    for (size_t i = 1; i < count; i++)
        holds &= add_variant(&digest, runs, &runs[i]);
    if (isnan(options->limit_percent))
        rtl_table_remove_column(digest.runs, "gate");
    for (const char *const *name = (const char *const[]){"steps", "time", "time change %", NULL};
         *name; name++)
        if (!rtl_table_has_values(digest.runs, rtl_table_column(digest.runs, *name)))
            rtl_table_remove_column(digest.runs, *name);
    digest.parts->is_detail = !rtl_table_rows(digest.parts);
    for (int list = 0; list < LISTS; list++) {
        struct rtl_table *table = digest.lists[list];
        /* With no limit, a terminal has them among the changes. */
        table->is_detail =
            !rtl_table_rows(table) || (list == REGRESSIONS && isnan(options->limit_percent));
        table->rows_to_show = list == REGRESSIONS ? 0 : options->rows;
        const char *const unused[] = {"per call %", "noise %", "difference",
                                      list == NEW ? "before" : "after",
                                      list == NEW ? "calls before" : "calls after"};
        for (size_t i = 0; list >= NEW && i < RTL_COUNT(unused); i++)
            rtl_table_remove_column(table, unused[i]);
        rtl_book_chart(book, (struct rtl_chart){"bars",
                                                titles[list],
                                                table,
                                                {"name", list == NEW  ? "after"
                                                         : list > NEW ? "before"
                                                                      : "difference"}});
    }
    rtl_book_chart(book, (struct rtl_chart){"bars", "GPU time", digest.runs, {"run", "GPU time"}});
    rtl_book_chart(
        book, (struct rtl_chart){
                  "bars", "Where the elapsed time changed", digest.parts, {"part", "difference"}});
    return holds;
}
