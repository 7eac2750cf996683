/* Each sheet of several reports as one, with the differences of its measures. */
#include "model/cell.h"
#include "reports/compare/compare.h"
#include "reports/compare/matching.h"
#include "text/letters.h"

#include <math.h>
#include <stdlib.h>

#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})
#define CALL_KEYS LIST("name", "Input type", "Input Dims", "Input Strides", "Concrete Inputs")
#define RUNNING_SHARE "Cumulative Percentage (%)"
#define FAMILY(sheet, title)                                                                     \
    {                                                                                            \
        RTL_GROUP_ROOFLINE, sheet, title, LIST("name"),                                          \
            LIST("Kernel Time (µs)_sum", "Kernel Time (µs)_mean", "name_count", "TFLOPS/s_mean", \
                 "TB/s_mean"),                                                                   \
            "name_count", "",                                                                    \
            "GFLOPS_first|Data Moved (MB)_first|FLOPS/Byte_first|Input type_first|Input "        \
            "Dims_first|Input Strides_first|Concrete Inputs_first"                               \
    }

static const struct join {
    enum rtl_sheet_group group;
    const char *sheet, *title;
    const char *const *keys, *const *measures; /* rows go by the first measure */
    const char *calls;
    const char *dropped, *baseline_only; /* columns, as "a|b" */
} joins[] = {
    {RTL_GROUP_TIMELINE, "gpu_timeline", "gpu_timeline", LIST("type"), LIST("time ms"), "", "", ""},
    {RTL_GROUP_OPERATORS, "ops_summary", "ops_summary", LIST("name"),
     LIST("total_direct_kernel_time_ms", "Count"), "Count", "total_direct_kernel_time_sum",
     RUNNING_SHARE},
    {RTL_GROUP_KERNELS, "kernel_summary", "kernel_summary", LIST("Kernel name"),
     LIST("Kernel duration (µs)_sum", "Kernel duration (µs)_mean", "Kernel duration (µs)_count"),
     "Kernel duration (µs)_count",
     "Kernel duration (µs)_min|Kernel duration (µs)_max|Parent op category", RUNNING_SHARE},
    {RTL_GROUP_KERNELS, "kernel_summary", "kernel_summary", LIST("name"),
     LIST("Total Kernel Time (ms)", "Mean Kernel Time (µs)", "Count"), "Count",
     "Median Kernel Time (µs)|Std Kernel Time (µs)|Min Kernel Time (µs)|Max Kernel Time "
     "(µs)|Category",
     RUNNING_SHARE},
    {RTL_GROUP_CALLS, "ops_all", "ops_all", CALL_KEYS,
     LIST("total_direct_kernel_time_sum", "total_direct_kernel_time_mean", "operation_count"),
     "operation_count", "", ""},
    {RTL_GROUP_CALLS, "ops_unique_args", "ops_unique_args", CALL_KEYS,
     LIST("total_direct_kernel_time_sum", "total_direct_kernel_time_mean", "operation_count"),
     "operation_count", "", ""},
    {RTL_GROUP_CALLS, "unified_perf_summary", "unified_perf_summary", CALL_KEYS,
     LIST("Kernel Time (µs)_sum", "Kernel Time (µs)_mean", "operation_count"), "operation_count",
     "", ""},
    FAMILY("GEMM", "GEMM"),
    FAMILY("SDPA_fwd", "SDPA_fwd"),
    FAMILY("SDPA_bwd", "SDPA_bwd"),
    FAMILY("CONV_fwd", "CONV_fwd"),
    FAMILY("CONV_bwd", "CONV_bwd"),
    FAMILY("UnaryElementwise", "un_eltwise"),
    FAMILY("BinaryElementwise", "bin_eltwise"),
};

const char *const rtl_compared_sheets[] = {"gpu_timeline",
                                           "ops_summary",
                                           "kernel_summary",
                                           "ops_all",
                                           "ops_unique_args",
                                           "unified_perf_summary",
                                           "GEMM",
                                           "SDPA_fwd",
                                           "SDPA_bwd",
                                           "CONV_fwd",
                                           "CONV_bwd",
                                           "UnaryElementwise",
                                           "BinaryElementwise",
                                           NULL};

const char *const rtl_sheet_group_names[] = {
    "gpu_timeline", "ops_summary", "kernel_summary", "ops_all", "roofline", "all", NULL};

struct joining {
    const struct join *join;
    const struct rtl_run *runs;
    struct rtl_matching matching;
    struct rtl_book *book;
};

/* A column of the result: a key, a run's own column, or its difference from the baseline's. */
struct source {
    enum { KEY, OWN, DIFFERENCE, PERCENT } kind;
    size_t run;
    int column, baseline_column;
};

struct layout {
    RTL_ARRAY(struct source) sources;
    struct rtl_table *table;
};

struct ranked_row {
    double before, after;
    size_t row;
};

/* A key counts only if every run has it: a trace without shapes has no inputs, say. */
static void add_key(struct joining *joining, const char *name)
{
    struct rtl_matching *matching = &joining->matching;
    size_t having = 0;
    for (size_t i = 0; matching->key_count < RTL_MOST_KEYS && i < matching->side_count; i++)
        having += (matching->sides[i].keys[matching->key_count] =
                       rtl_table_column(matching->sides[i].table, name)) >= 0;
    matching->key_count += having == matching->side_count;
}

static int by_text(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

static void choose_keys(struct joining *joining)
{
    const struct rtl_table *baseline = joining->matching.sides->table;
    const char *parameters[RTL_MOST_KEYS];
    size_t count = 0;
    for (const char *const *key = joining->join->keys; *key; key++)
        add_key(joining, *key);
    add_key(joining, "is_recompute");
    for (size_t i = 0; i < baseline->columns.count && count < RTL_MOST_KEYS; i++)
        if (rtl_span_starts(rtl_span_of(baseline->columns.items[i].name), "param:"))
            parameters[count++] = baseline->columns.items[i].name;
    rtl_sort(parameters, count, sizeof *parameters, by_text);
    /* One that a run could not tell, such as a product's transposes, would keep all rows apart. */
    for (size_t i = 0; i < count; i++) {
        bool is_known = true;
        for (size_t run = 0; run < joining->matching.side_count; run++)
            is_known &= rtl_table_has_values(
                joining->matching.sides[run].table,
                rtl_table_column(joining->matching.sides[run].table, parameters[i]));
        if (is_known)
            add_key(joining, parameters[i]);
    }
}

static bool is_key(const struct rtl_matching *matching, size_t run, int column)
{
    for (size_t i = 0; i < matching->key_count; i++)
        if (matching->sides[run].keys[i] == column)
            return true;
    return false;
}

static void add_column(struct layout *layout, struct source source, const char *name,
                       enum rtl_column_type type, const char *description)
{
    layout->table->out_of_memory |= !name || !RTL_PUSH(&layout->sources, source);
    if (!layout->table->out_of_memory)
        rtl_table_add_columns(layout->table, &(struct rtl_column){name, type, description}, 1);
}

static void lay_out_differences(struct joining *joining, struct layout *layout, const bool *shown)
{
    const struct rtl_side *sides = joining->matching.sides;
    struct rtl_arena *arena = &joining->book->arena;
    for (const char *const *measure = joining->join->measures; shown[0] && *measure; measure++) {
        for (size_t run = 1; run < joining->matching.side_count; run++) {
            struct source source = {DIFFERENCE, run, rtl_table_column(sides[run].table, *measure),
                                    rtl_table_column(sides->table, *measure)};
            if (!shown[run] || source.column < 0 || source.baseline_column < 0)
                continue;
            const char *tag = joining->runs[run].tag;
            add_column(layout, source, rtl_arena_format(arena, "%s__%s_diff", *measure, tag),
                       RTL_COL_REAL, "that column in this run, less the baseline's");
            source.kind = PERCENT;
            add_column(layout, source, rtl_arena_format(arena, "%s__%s_pct", *measure, tag),
                       RTL_COL_PERCENT, "that difference, as a share of the baseline's value");
        }
    }
}

/* A report that was read from a file has only its columns' names. */
static const char *description_of(const struct rtl_column *column)
{
    return column->description ? column->description : "as in the reports that are compared";
}

static void lay_out(struct joining *joining, struct layout *layout, const bool *shown)
{
    const struct rtl_matching *matching = &joining->matching;
    for (size_t i = 0; i < matching->key_count; i++) {
        const struct rtl_column *key =
            &matching->sides->table->columns.items[matching->sides->keys[i]];
        add_column(layout, (struct source){KEY, .column = (int)i}, key->name, key->type,
                   description_of(key));
    }
    lay_out_differences(joining, layout, shown);
    for (size_t run = 0; run < matching->side_count; run++) {
        const struct rtl_table *table = matching->sides[run].table;
        for (int i = 0; shown[run] && (size_t)i < table->columns.count; i++) {
            const struct rtl_column *own = &table->columns.items[i];
            struct rtl_span name = rtl_span_of(own->name);
            if (name.size && !is_key(matching, run, i) &&
                !rtl_letters_match(name, joining->join->dropped) &&
                !(run && rtl_letters_match(name, joining->join->baseline_only)))
                add_column(layout, (struct source){OWN, run, .column = i},
                           rtl_arena_format(&joining->book->arena, "%s::%s", joining->runs[run].tag,
                                            own->name),
                           own->type, description_of(own));
        }
    }
}

static double number_at(const struct rtl_side *side, size_t row, int column)
{
    const struct rtl_cell cell = rtl_matched_cell(side, row, column);
    return column >= 0 && rtl_cell_is_number(&side->table->columns.items[column], &cell)
               ? rtl_cell_number(&side->table->columns.items[column], &cell)
               : NAN;
}

static void add_cell(const struct rtl_matching *matching, struct rtl_table *table,
                     struct source source, size_t row)
{
    const struct rtl_side *side = &matching->sides[source.run];
    if (source.kind == KEY) {
        while (!side->first.items[row])
            side++;
        source.column = side->keys[source.column];
    }
    if (source.kind == KEY || source.kind == OWN) {
        const struct rtl_cell cell = rtl_matched_cell(side, row, source.column);
        rtl_table_copy_cell(table, side->table, &cell);
        return;
    }
    double before = number_at(matching->sides, row, source.baseline_column);
    double difference = number_at(side, row, source.column) - before;
    rtl_table_real(table, source.kind == PERCENT ? 100 * difference / before : difference);
}

static int longest_first(const void *left, const void *right)
{
    const struct ranked_row *a = left, *b = right;
    int order =
        a->before != b->before ? RTL_ORDER(b->before, a->before) : RTL_ORDER(b->after, a->after);
    return order ? order : RTL_ORDER(a->row, b->row);
}

/* With a `variant`, only the rows that it and the baseline have or lack as `shown` says. */
static size_t choose_rows(const struct joining *joining, const bool *shown, size_t variant,
                          struct ranked_row *rows)
{
    const struct rtl_side *before = joining->matching.sides,
                          *after = &before[variant ? variant : 1];
    const char *measure = joining->join->measures[0];
    int columns[] = {rtl_table_column(before->table, measure),
                     rtl_table_column(after->table, measure)};
    size_t count = 0;
    for (size_t row = 0; row < joining->matching.row_count; row++)
        if (!variant ||
            (shown[0] == !!before->first.items[row] && shown[variant] == !!after->first.items[row]))
            rows[count++] = (struct ranked_row){fmax(number_at(before, row, columns[0]), -1),
                                                fmax(number_at(after, row, columns[1]), -1), row};
    if (joining->join->group != RTL_GROUP_TIMELINE)
        rtl_sort(rows, count, sizeof *rows, longest_first);
    return count;
}

static void add_table(struct joining *joining, const char *title, const bool *shown, size_t variant)
{
    struct layout layout = {.table = rtl_book_add(joining->book, title, NULL, 0)};
    struct rtl_table *table = layout.table;
    if (!table)
        return;
    struct ranked_row *rows = malloc((joining->matching.row_count + 1) * sizeof *rows);
    table->out_of_memory |= !rows;
    lay_out(joining, &layout, shown);
    size_t count = rows && !table->out_of_memory ? choose_rows(joining, shown, variant, rows) : 0;
    for (size_t i = 0; i < count; i++)
        for (size_t column = 0; column < layout.sources.count; column++)
            add_cell(&joining->matching, table, layout.sources.items[column], rows[i].row);
    for (int column = (int)table->columns.count; variant && count && column-- > 1;)
        if (!rtl_table_has_values(table, column))
            rtl_table_remove_column(table, table->columns.items[column].name);
    free(rows);
    free(layout.sources.items);
}

static void add_tables(struct joining *joining, bool *shown)
{
    static const struct {
        const char *name;
        bool baseline, variant;
    } parts[] = {
        {"intersect", true, true}, {"only_baseline", true, false}, {"only_variant", false, true}};
    size_t count = joining->matching.side_count;
    if (joining->join->group < RTL_GROUP_CALLS) {
        memset(shown, true, count);
        add_table(joining, joining->join->title, shown, 0);
        return;
    }
    for (size_t run = 1; run < count; run++) {
        for (size_t i = 0; i < RTL_COUNT(parts); i++) {
            memset(shown, false, count);
            shown[0] = parts[i].baseline;
            shown[run] = parts[i].variant;
            add_table(joining,
                      rtl_arena_format(&joining->book->arena, "%s_%s_%s", joining->join->title,
                                       parts[i].name, joining->runs[run].tag),
                      shown, run);
        }
    }
}

/* NULL unless the run has the sheet in this form. */
static const struct rtl_table *table_of(const struct rtl_run *run, const struct join *join)
{
    const struct rtl_table *table = rtl_book_table(&run->report, join->sheet);
    return rtl_table_column(table, join->keys[0]) >= 0 &&
                   rtl_table_column(table, join->measures[0]) >= 0
               ? table
               : NULL;
}

static bool join_sheet(const struct join *join, const struct rtl_run *runs, size_t count,
                       struct rtl_book *book)
{
    for (size_t i = 0; i < count; i++) {
        if (table_of(&runs[i], join))
            continue;
        if (i)
            rtl_book_remark(book, "%s is not compared: %s has no such sheet as %s has", join->sheet,
                            runs[i].tag, runs->tag);
        return false;
    }
    struct joining joining = {
        join, runs, {calloc(count, sizeof(struct rtl_side)), .side_count = count}, book};
    bool *shown = malloc(count), ok = joining.matching.sides && shown;
    for (size_t i = 0; ok && i < count; i++) {
        joining.matching.sides[i].table = table_of(&runs[i], join);
        joining.matching.sides[i].weight = rtl_table_column(table_of(&runs[i], join), join->calls);
    }
    if (ok)
        choose_keys(&joining);
    if (ok && rtl_match_rows(&joining.matching))
        add_tables(&joining, shown);
    else
        book->out_of_memory = true;
    rtl_matching_free(&joining.matching);
    free(shown);
    return true;
}

size_t rtl_join_reports(const struct rtl_run *runs, size_t count, enum rtl_sheet_group group,
                        struct rtl_book *book)
{
    size_t joined = 0;
    for (size_t i = 0; count > 1 && i < RTL_COUNT(joins); i++)
        joined += joins[i].group == group && join_sheet(&joins[i], runs, count, book);
    return joined;
}
