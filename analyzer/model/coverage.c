/* What is missing from a trace, in words. */
#include "model/coverage.h"

#include "model/recording.h"
#include "model/selection.h"
#include "text/escape.h"

#include <inttypes.h>

/* A later row of the same cause wins when both were seen: full mode times what standard does. */
static const struct explanation {
    const char *cause, *detail;
    const char *why, *remedy;
} explanations[] = {
    {"mode", "own_signal",
     "lite mode leaves the program's own signals alone, and could not read theirs",
     "trace with -m standard to time them"},
    {"mode", "batch", "only full mode times those that come in a batch, as a graph's do",
     "trace with -m full to time them"},
    {"filter", "keep_last", "they came before the time that --keep-last holds", NULL},
    {"filter", NULL, "recording was paused or they were filtered out", NULL},
    {"waits", "collective", "they communicate, and holding one back could hang the job", NULL},
    {"waits", "overdue",
     "one ran for over a second while others were held back, and may have been waiting for them",
     "if it was, leave it out with --kernel-exclude-regex"},
    {"unavailable", NULL, "their GPU's counters could not be used", NULL},
    {"pool", NULL, "no signal could be had for them", NULL},
    {"disk", "spool", "the spool was full", "raise RTL_SPOOL_SIZE, or set RTL_SPOOL_DIR"},
    {"disk", "database", "the database's disk was full", "write to a disk with more room"},
    {"disk", "max_size", "the database reached its size limit", "raise --max-size"},
    {"disk", "deleted", "the unfinished database was deleted", NULL},
    {"unfinished", NULL, "they had not finished when their process ended", NULL},
    {"missing", NULL, "their launches are in the file, and they are not", NULL},
    {"bad_stamps", "shared_signal", "they shared one signal, and so one pair of times", NULL},
    {"bad_stamps", NULL, "the GPU gave no times for them, or impossible ones", NULL},
};

static const struct explanation of_samples[] = {
    {"pool", NULL, "the GPU's buffer was full", "raise --pc-sampling-interval"},
    {"bad_stamps", NULL, "the GPU marked them as invalid, or gave impossible times", NULL},
};

static const struct explanation *explain(const struct rtl_trace *trace, const struct rtl_loss *loss)
{
    const bool is_of_samples = strcmp(rtl_trace_text(trace, loss->kind), "sample") == 0;
    for (size_t i = 0; is_of_samples && i < RTL_COUNT(of_samples); i++)
        if (strcmp(of_samples[i].cause, rtl_trace_text(trace, loss->cause)) == 0)
            return &of_samples[i];
    for (size_t i = 0; i < RTL_COUNT(explanations); i++) {
        const struct explanation *each = &explanations[i];
        if (strcmp(each->cause, rtl_trace_text(trace, loss->cause)) == 0 &&
            (!each->detail || strcmp(each->detail, rtl_trace_text(trace, loss->detail)) == 0))
            return each;
    }
    return NULL;
}

static bool is_of_kernels(const struct rtl_trace *trace, const struct rtl_loss *loss)
{
    return strcmp(rtl_trace_text(trace, loss->kind), "kernel") == 0;
}

/* A pause or a filter is the user's wish, and leaves the rest of the trace whole. */
static bool is_unwanted(const struct rtl_trace *trace, const struct rtl_loss *loss)
{
    return is_of_kernels(trace, loss) && strcmp(rtl_trace_text(trace, loss->cause), "filter") != 0;
}

static const char *headline_for(const struct rtl_trace *trace, struct rtl_coverage *coverage)
{
    const struct rtl_loss *largest = NULL;
    for (size_t i = 0; i < trace->losses.count; i++) {
        const struct rtl_loss *loss = &trace->losses.items[i];
        if (is_unwanted(trace, loss) && (!largest || loss->count > largest->count))
            largest = loss;
    }
    const struct explanation *chief = largest ? explain(trace, largest) : NULL;
    for (size_t i = 0; chief && i < trace->losses.count; i++) {
        const struct explanation *other = explain(trace, &trace->losses.items[i]);
        if (other && other > chief && strcmp(chief->cause, "mode") == 0 &&
            strcmp(other->cause, "mode") == 0)
            chief = other;
    }
    const char *advice = !chief ? "" : chief->remedy ? chief->remedy : chief->why;
    int64_t all = rtl_add_capped(coverage->timed, coverage->untimed);
    return rtl_arena_format(&coverage->arena,
                            RTL_INCOMPLETE "%.1f%% of kernels (%" PRId64 " of %" PRId64
                                           ") were not timed%s%s.",
                            100.0 * (double)coverage->untimed / (double)all, coverage->untimed, all,
                            *advice ? "; " : "", advice);
}

static const char *loss_line(const struct rtl_trace *trace, const struct rtl_loss *loss,
                             struct rtl_arena *arena)
{
    const struct explanation *known = explain(trace, loss);
    const char *kind = rtl_trace_text(trace, loss->kind);
    bool is_copy = strcmp(kind, "copy") == 0, many = loss->count != 1;
    const bool is_of_counters = strcmp(kind, "counters") == 0;
    const char *remedy = known && known->remedy ? known->remedy : "";
    const char *why = known ? known->why : rtl_trace_text(trace, loss->cause);
    if (is_of_counters && strcmp(rtl_trace_text(trace, loss->cause), "pool") == 0)
        why = "they came in a batch too long for their queue to take the counters' packets too";
    return rtl_arena_format(arena, "%" PRId64 " %s%s not %s: %s%s%s.", loss->count,
                            is_of_counters    ? "kernel"
                            : is_copy && many ? "copie"
                                              : kind,
                            many ? "s" : "",
                            is_of_counters               ? "counted"
                            : is_of_kernels(trace, loss) ? "timed"
                                                         : "recorded",
                            why, *remedy ? "; " : "", remedy);
}

static bool add_line(struct rtl_coverage *coverage, const char *line)
{
    return line && RTL_PUSH(&coverage->lines, line);
}

static bool add_incidents(const struct rtl_trace *trace, struct rtl_coverage *coverage)
{
    for (size_t i = 0; i < trace->incidents.count; i++)
        for (const char *at = rtl_trace_text(trace, trace->incidents.items[i].text), *end; *at;
             at = end + (*end != '\0')) {
            end = strchrnul(at, '\n');
            const char *line = rtl_arena_copy(&coverage->arena, at, (size_t)(end - at));
            if (!line || !RTL_PUSH(&coverage->incidents, line))
                return false;
        }
    return true;
}

/* Of what the default mode records. The rest is never shown as a number unless it was asked for. */
static bool add_unrecorded(struct rtl_coverage *coverage, uint32_t bits, const char *where)
{
    const char *list = "";
    bits &= (1U << RTL_RECORDS_BY_DEFAULT) - 1;
    for (uint32_t left = bits; list && left; left &= left - 1)
        list = rtl_arena_format(&coverage->arena, "%s%s%s", list,
                                left == bits        ? ""
                                : left & (left - 1) ? ", "
                                                    : " and ",
                                rtl_recordables[__builtin_ctz(left)].words);
    return !bits ||
           (list && add_line(coverage, rtl_arena_format(&coverage->arena,
                                                        "Not recorded%s: %s. The default mode of "
                                                        "rtl trace records them.",
                                                        where, list)));
}

static bool add_lines(const struct rtl_trace *trace, struct rtl_coverage *coverage)
{
    struct rtl_arena *arena = &coverage->arena;
    const struct rtl_unrecorded unrecorded = rtl_trace_unrecorded(trace);
    bool ok =
        add_unrecorded(coverage, unrecorded.in_all, "") &&
        add_unrecorded(coverage, unrecorded.in_any & ~unrecorded.in_all, " in some processes") &&
        (!trace->batches.count ||
         add_line(coverage, "A batch is timed as one piece, with the gaps between its "
                            "kernels; trace with -m full to time each.")) &&
        (!trace->was_counted ||
         add_line(coverage, "Times were taken under hardware counters: counted kernels ran one at "
                            "a time, with gaps that a plain run does not have."));
    for (size_t i = 0; ok && i < trace->losses.count; i++)
        ok = add_line(coverage, loss_line(trace, &trace->losses.items[i], arena));
    for (size_t i = 0; ok && i < trace->flaws.count; i++) {
        const struct rtl_flaw_count *each = &trace->flaws.items[i];
        ok = add_line(coverage, rtl_arena_format(arena, "%s on import: %" PRId64 " %s.",
                                                 each->flaw->dropped ? "Dropped" : "Repaired",
                                                 each->count, each->flaw->description));
    }
    for (size_t i = 0; ok && i < trace->notes.count; i++)
        ok = add_line(coverage, rtl_arena_format(arena, "Note: %s",
                                                 rtl_trace_text(trace, trace->notes.items[i])));
    return ok;
}

/* However few events that cost, nobody knows what share of the time they were. */
static const char *why_it_stops_short(const struct rtl_trace *trace)
{
    for (size_t i = 0; i < trace->losses.count; i++) {
        const struct explanation *known = explain(trace, &trace->losses.items[i]);
        if (known && known->detail && strcmp(known->detail, "max_size") == 0)
            return known->why;
    }
    return rtl_trace_property(trace, RTL_CUT_SHORT);
}

bool rtl_coverage_of(const struct rtl_trace *trace, int64_t selected_kernels,
                     struct rtl_coverage *coverage, struct rtl_error *err)
{
    /* Losses have no times or GPUs, so their share is of the whole trace. */
    *coverage = (struct rtl_coverage){.timed = selected_kernels +
                                               rtl_selection_kernels_left_out(trace->selection)};
    int64_t filtered = 0;
    for (size_t i = 0; i < trace->losses.count; i++) {
        const struct rtl_loss *loss = &trace->losses.items[i];
        int64_t *sum = is_unwanted(trace, loss) ? &coverage->untimed : &filtered;
        if (is_of_kernels(trace, loss) &&
            strcmp(rtl_trace_text(trace, loss->detail), "keep_last") != 0)
            *sum = rtl_add_capped(*sum, loss->count);
    }
    coverage->incomplete = coverage->untimed > coverage->timed / 99;
    coverage->gaps_are_idle = rtl_add_capped(coverage->untimed, filtered) <= coverage->timed / 99 &&
                              !rtl_selection_by_name(trace->selection) && !trace->was_counted;
    if (coverage->incomplete)
        coverage->headline = headline_for(trace, coverage);
    const char *shortfall = coverage->incomplete ? NULL : why_it_stops_short(trace);
    if (shortfall) {
        const char *printable = rtl_printable(&coverage->arena, shortfall);
        coverage->incomplete = true;
        coverage->gaps_are_idle = false;
        coverage->headline =
            printable ? rtl_arena_format(&coverage->arena, RTL_INCOMPLETE "%s.", printable) : NULL;
    }
    return ((!coverage->incomplete || coverage->headline) && add_incidents(trace, coverage) &&
            add_lines(trace, coverage)) ||
           rtl_fail_memory(err);
}

void rtl_coverage_free(struct rtl_coverage *coverage)
{
    free(coverage->lines.items);
    free(coverage->incidents.items);
    rtl_arena_free(&coverage->arena);
}
