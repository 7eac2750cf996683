/* The tables of rocprofv3's --summary and its kin. */
#include "export/rocprofv3/summary.h"

#include "export/rocprofv3/stats.h"
#include "model/scan.h"
#include "text/escape.h"
#include "text/pattern.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { NAME, DOMAIN, COLUMNS = 9, CELL_BYTES = 40, WIDEST_PADDING = 160 };

struct summing {
    struct rtl_trace *trace;
    const struct v3_summary_request *request;
    struct v3_stats stats[V3_LISTS];
    struct rtl_arena arena;
    FILE *file;
};

struct row {
    struct v3_tally tally;
    const char *name, *domain;
};

static bool count(struct summing *summing, enum v3_kind kind, rtl_str name, int64_t duration_ns,
                  struct rtl_error *err)
{
    const enum v3_list list = v3_kinds[kind].list;
    return list == V3_NO_LIST || v3_stats_add(&summing->stats[list], name, duration_ns) ||
           rtl_fail_memory(err);
}

static bool count_op(void *context, const struct rtl_op *op, struct rtl_error *err)
{
    struct summing *summing = context;
    return count(summing, v3_kind_of_op(op), v3_stats_name(summing->trace, op),
                 op->end_ns - op->start_ns, err);
}

static bool count_slice(void *context, const struct rtl_slice *slice, struct rtl_error *err)
{
    struct summing *summing = context;
    return count(summing, v3_kind_of_slice(summing->trace, slice), slice->name,
                 slice->end_ns - slice->start_ns, err);
}

/* A NULL row is the heading. */
static void format_figures(const struct summing *summing, const struct row *row, double whole_ns,
                           char cells[COLUMNS][CELL_BYTES])
{
    static const char *const headings[COLUMNS] = {
        "", "", "CALLS", "DURATION (", "AVERAGE (", "PERCENT (INC)", "MIN (", "MAX (", "STDDEV"};
    const double unit = (double)summing->request->unit_ns;
    const int digits = summing->request->unit_ns > 1 ? 6 : 0;
    for (int i = 0; !row && i < COLUMNS; i++)
        snprintf(cells[i], CELL_BYTES, rtl_has_suffix(headings[i], "(") ? "%s%s)" : "%s",
                 headings[i], summing->request->unit);
    if (!row)
        return;
    const struct v3_tally *tally = &row->tally;
    const struct {
        double value;
        int digits;
    } figures[] = {
        {(double)tally->calls, 0},
        {(double)tally->total_ns / unit, digits},
        {(double)tally->total_ns / (double)tally->calls / unit, 6},
        {whole_ns > 0 ? 100 * (double)tally->total_ns / whole_ns : 0, 6},
        {(double)tally->min_ns / unit, digits},
        {(double)tally->max_ns / unit, digits},
        {v3_deviation(tally) / unit, 6},
    };
    for (size_t i = 0; i < RTL_COUNT(figures); i++)
        snprintf(cells[DOMAIN + 1 + i], CELL_BYTES, "%.*f", figures[i].digits, figures[i].value);
}

/* Widens the columns to fit the row, and prints it if there is a file. */
static void lay_out(const struct summing *summing, const struct row *row, double whole_ns,
                    int widths[COLUMNS], FILE *file)
{
    char cells[COLUMNS][CELL_BYTES];
    format_figures(summing, row, whole_ns, cells);
    for (int i = 0; i < COLUMNS; i++) {
        const char *text = i == NAME     ? (row ? row->name : "NAME")
                           : i == DOMAIN ? (row ? row->domain : "DOMAIN")
                                         : cells[i];
        const int width = (int)RTL_MIN(rtl_text_width(text), (size_t)WIDEST_PADDING);
        widths[i] = RTL_MAX(widths[i], width);
        const int before = i > DOMAIN ? widths[i] - width : 0;
        if (file)
            fprintf(file, "%s %*s%s%*s |%s", i ? "" : "    |", before, "", text,
                    widths[i] - width - before, "", i + 1 < COLUMNS ? "" : "\n");
    }
}

static void print_rows(const struct summing *summing, const struct row *rows, size_t count)
{
    int widths[COLUMNS] = {0};
    double whole_ns = 0;
    for (size_t i = 0; i < count; i++)
        whole_ns += (double)rows[i].tally.total_ns;
    for (size_t i = 0; i < count; i++)
        lay_out(summing, &rows[i], whole_ns, widths, NULL);
    lay_out(summing, NULL, whole_ns, widths, summing->file);
    fputs("    |", summing->file);
    for (int i = 0; i < COLUMNS; i++)
        for (int dash = 0; dash <= widths[i] + 2; dash++)
            fputc(dash < widths[i] + 2 ? '-' : '|', summing->file);
    fputc('\n', summing->file);
    for (size_t i = 0; i < count; i++)
        lay_out(summing, &rows[i], whole_ns, widths, summing->file);
}

/* `lists` has a bit for each. */
static bool print_table(struct summing *summing, unsigned lists, bool is_titled,
                        struct rtl_error *err)
{
    RTL_ARRAY(struct row) rows = {0};
    bool ok = true;
    fputs("\n    ROCPROFV3 ", summing->file);
    for (int list = 0; list < V3_LISTS; list++) {
        const struct v3_stats *stats = &summing->stats[list];
        if (is_titled && lists >> list & 1)
            fprintf(summing->file, "%s%s ", rows.count ? "+ " : "", v3_lists[list].domain);
        for (size_t i = 0; ok && lists >> list & 1 && i < stats->tallies.count; i++) {
            const char *name = rtl_printable(
                &summing->arena, rtl_trace_text(summing->trace, stats->tallies.items[i].name));
            ok = name && RTL_PUSH(&rows, (struct row){stats->tallies.items[i], name,
                                                      v3_lists[list].domain});
        }
    }
    fputs("SUMMARY:\n\n", summing->file);
    RTL_SORT(&rows, v3_longest_first);
    print_rows(summing, rows.items, rows.count);
    free(rows.items);
    return ok || rtl_fail_memory(err);
}

/* rocprofv3's manual gives "*._API", whose star repeats nothing. */
static bool compile_group(const char *pattern, struct rtl_pattern **regex, struct rtl_error *err)
{
    return rtl_pattern_compile(pattern + (*pattern == '*'), regex, err);
}

bool v3_summary_check_group(const char *pattern, struct rtl_error *err)
{
    struct rtl_pattern *regex;
    const bool ok = compile_group(pattern, &regex, err);
    rtl_pattern_destroy(regex);
    return ok;
}

static bool print_group(struct summing *summing, const char *pattern, unsigned present,
                        struct rtl_error *err)
{
    struct rtl_pattern *regex;
    unsigned lists = 0;
    if (!compile_group(pattern, &regex, err))
        return false;
    for (int list = 0; list < V3_LISTS; list++)
        if (present >> list & 1 && rtl_pattern_found(regex, v3_lists[list].domain))
            lists |= 1U << list;
    rtl_pattern_destroy(regex);
    if (lists)
        return print_table(summing, lists, true, err);
    fputs("\n    No recorded domain matches ", summing->file);
    rtl_print_line(summing->file, pattern);
    return true;
}

bool v3_summary_print(struct rtl_trace *trace, const struct v3_summary_request *request, FILE *file,
                      struct rtl_error *err)
{
    struct summing summing = {.trace = trace, .request = request, .file = file};
    unsigned present = 0;
    bool ok = rtl_trace_scan(
        trace, &(struct rtl_visitor){&summing, RTL_DETAIL_RANGE, count_op, .slice = count_slice},
        err);
    for (int list = 0; list < V3_LISTS; list++)
        present |= (unsigned)(summing.stats[list].tallies.count > 0) << list;
    for (int list = 0; ok && request->per_domain && list < V3_LISTS; list++)
        ok = !(present >> list & 1) || print_table(&summing, 1U << list, true, err);
    for (size_t i = 0; ok && i < request->group_count; i++)
        ok = print_group(&summing, request->groups[i], present, err);
    ok = ok && (!request->whole || print_table(&summing, present, false, err));
    for (int list = 0; list < V3_LISTS; list++)
        v3_stats_free(&summing.stats[list]);
    rtl_arena_free(&summing.arena);
    return ok;
}
