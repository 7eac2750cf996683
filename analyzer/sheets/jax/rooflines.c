/* A sheet for each category of XLA's kernels whose work is known. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "analysis/xla/work.h"
#include "sheets/jax/jax.h"

static const struct family {
    const char *sheet, *category;
} families[] = {
    {"op_gemm", "GEMM"},   {"op_fa_bwd", "FA BWD"}, {"op_fa_fwd", "FA FWD"},
    {"op_fa_v3", "FA V3"}, {"op_conv", "Conv"},     {"op_te", "TE"},
};

struct sheet {
    struct rtl_jax_view *view;
    const struct rtl_attributor *attributor;
    const struct rtl_xla_work *works; /* by site */
    const char *category;
    RTL_ARRAY(const char *) parameters;
    struct rtl_table *table;
};

static const char *work_key(struct rtl_jax_view *view, uint32_t site, const void *context)
{
    const struct sheet *sheet = context;
    const struct rtl_work *work = &sheet->works[site].work;
    if (!work->known || !view->texts[site].is_listed ||
        strcmp(view->xla.sites.items[site].category, sheet->category) != 0)
        return NULL;
    const char *parameters =
        rtl_jax_text(view, rtl_dict_literal(&view->arena, work->parameters, work->parameter_count));
    return rtl_jax_text(view, rtl_arena_format(&view->arena, "%s%d%s", view->texts[site].name,
                                               sheet->works[site].pass, parameters));
}

static void add_parameter_columns(struct sheet *sheet, const struct rtl_work *work)
{
    for (size_t i = 0; i < work->parameter_count; i++) {
        char name[96];
        snprintf(name, sizeof name, "param: %s", work->parameters[i].name);
        if (rtl_table_column(sheet->table, name) >= 0)
            continue;
        if (RTL_PUSH(&sheet->parameters, work->parameters[i].name))
            rtl_table_add_columns(
                sheet->table, &(struct rtl_column){name, RTL_COL_TEXT, "what its instruction says"},
                1);
        else
            sheet->table->out_of_memory = true;
    }
}

static void add_columns(struct sheet *sheet)
{
    static const struct rtl_column
        work[] =
            {
                {"GFLOPS_first", RTL_COL_REAL,
                 "10^9 floating-point operations in a run of the instruction"},
                {"Data Moved (MB)_first", RTL_COL_REAL, "2^20 bytes that it must read and write"},
                {"FLOPS/Byte_first", RTL_COL_REAL, "operations for each byte"},
            },
        kernel[] =
            {
                {"kernel_details__summarize_kernel_stats", RTL_COL_TEXT,
                 "the kernel and its durations"},
                {"Input Dims_first", RTL_COL_TEXT, "the sizes of the operands"},
                {"Input type_first", RTL_COL_TEXT, "their types"},
            },
        rest[] = {
            {"Kernel Time (µs)_sum", RTL_COL_US, "this kernel's summed duration"},
            {"name_count", RTL_COL_INTEGER, "its dispatches"},
            {"UID_first", RTL_COL_INTEGER, "the first one's place among the trace's events"},
            {"Call Time (µs)_mean", RTL_COL_US,
             "the time of all the kernels of a run, which the rates go by"},
            {"Compute Spec", RTL_COL_TEXT, "which of the GPU's peak rates applies"},
            {"Roofline Time (µs)_first", RTL_COL_REAL, "µs that a run takes at those rates"},
            {"Roofline Bound_first", RTL_COL_TEXT,
             "whether computing or moving bytes takes longer"},
            {"Pct Roofline_mean", RTL_COL_PERCENT, "that time's share of a run's"},
            {"Origami Time (µs)_first", RTL_COL_REAL, "µs by rtl's tile-and-wave model"},
            {"Pct Origami_mean", RTL_COL_PERCENT, "that time's share of a run's"},
        };
    rtl_table_add_columns(sheet->table, work, RTL_COUNT(work));
    rtl_add_statistics_columns(sheet->table,
                               (struct rtl_column){"TB/s", RTL_COL_REAL, "10^12 bytes a second"});
    rtl_add_statistics_columns(
        sheet->table, (struct rtl_column){"TFLOPS/s", RTL_COL_REAL, "10^12 operations a second"});
    rtl_table_add_columns(sheet->table, kernel, RTL_COUNT(kernel));
    rtl_add_statistics_columns(sheet->table, (struct rtl_column){"Kernel Time (µs)", RTL_COL_US,
                                                                 "this kernel's durations"});
    rtl_table_add_columns(sheet->table, rest,
                          RTL_COUNT(rest) - (sheet->attributor->options.simulates ? 0 : 2));
}

/* Of `amount` over each run's nanoseconds. */
static struct rtl_statistics rate(struct rtl_jax_view *view, const struct rtl_kernel_set *set,
                                  double amount)
{
    size_t count = 0;
    for (size_t i = 0; i < set->members.count && !isnan(amount); i++)
        if (set->members.items[i]->call_ns)
            view->values[count++] = amount / (double)set->members.items[i]->call_ns;
    return rtl_statistics_of(view->values, count);
}

static void add_roofline_cells(const struct sheet *sheet, const struct rtl_kernel_set *set)
{
    const struct rtl_xla_kernel *first = set->members.items[0];
    const struct rtl_xla_work *known = &sheet->works[first->site];
    const struct rtl_peaks *peaks =
        &sheet->attributor->peaks[rtl_op_gpu(sheet->view->input->trace, first->op)];
    struct rtl_table *table = sheet->table;
    struct rtl_roofline roofline;
    double call_ns = 0;
    for (size_t i = 0; i < set->members.count; i++)
        call_ns += (double)set->members.items[i]->call_ns / (double)set->members.count;
    if (!rtl_roofline_of(peaks, &known->work, &roofline))
        roofline = (struct rtl_roofline){NAN, false};
    rtl_table_real(table, call_ns);
    rtl_table_text_or_empty(table, known->work.compute_spec);
    rtl_table_real(table, roofline.time_us);
    rtl_table_text_or_empty(table, isnan(roofline.time_us)  ? NULL
                                   : roofline.compute_bound ? "COMPUTE_BOUND"
                                                            : "MEMORY_BOUND");
    rtl_table_real(table, rate(sheet->view, set, 1e5 * roofline.time_us).mean);
    if (!sheet->attributor->options.simulates)
        return;
    double simulated_us =
        known->model ? rtl_simulated_us(peaks, known->model, known->pass, &known->work) : NAN;
    rtl_table_real(table, simulated_us);
    rtl_table_real(table, rate(sheet->view, set, 1e5 * simulated_us).mean);
}

static void add_row(const struct sheet *sheet, const struct rtl_kernel_set *set)
{
    struct rtl_jax_view *view = sheet->view;
    struct rtl_table *table = sheet->table;
    const struct rtl_xla_kernel *first = set->members.items[0];
    const struct rtl_work *work = &sheet->works[first->site].work;
    rtl_table_text(table,
                   rtl_trace_text(view->input->trace, view->xla.sites.items[first->site].name));
    for (size_t i = 0; i < sheet->parameters.count; i++)
        rtl_add_value_cell(table, &view->arena,
                           rtl_work_parameter(work, sheet->parameters.items[i]));
    rtl_table_real(table, work->flops / 1e9);
    rtl_table_real(table, work->bytes / (1 << 20));
    rtl_table_real(table, work->flops / work->bytes);
    const struct rtl_statistics by_measure[] = {rate(view, set, work->bytes / 1e3),
                                                rate(view, set, work->flops / 1e3),
                                                rtl_kernel_set_statistics(view, set)};
    rtl_add_statistics_cells(table, &by_measure[0]);
    rtl_add_statistics_cells(table, &by_measure[1]);
    rtl_add_set_details(view, set, "", table);
    rtl_table_text(table, view->texts[first->site].dims);
    rtl_table_text(table, view->texts[first->site].types);
    rtl_add_statistics_cells(table, &by_measure[2]);
    rtl_table_integer(table, set->total_ns);
    rtl_table_integer(table, (int64_t)set->members.count);
    rtl_table_integer(table, first->op->order);
    add_roofline_cells(sheet, set);
}

/* False if it would be empty. */
static bool add_sheet(struct sheet sheet, const char *name)
{
    static const struct rtl_column first = {"name", RTL_COL_TEXT, "the kernel"};
    struct rtl_kernel_sets sets = {0};
    rtl_group_kernels(sheet.view, work_key, &sheet, &sets);
    sheet.table = sets.list.count ? rtl_book_add(sheet.view->input->book, name, &first, 1) : NULL;
    for (size_t i = 0; sheet.table && i < sets.list.count; i++)
        add_parameter_columns(&sheet, &sheet.works[sets.list.items[i].members.items[0]->site].work);
    if (sheet.table)
        add_columns(&sheet);
    for (size_t i = 0;
         sheet.table &&
         i < rtl_at_most(sets.list.count, sheet.view->input->options->pytorch.most_roofline_rows);
         i++)
        add_row(&sheet, &sets.list.items[i]);
    free((void *)sheet.parameters.items);
    rtl_kernel_sets_free(&sets);
    return sheet.table;
}

bool rtl_add_xla_rooflines(struct rtl_jax_view *view, struct rtl_error *err)
{
    struct rtl_pytorch_view *models = rtl_pytorch_view(view->input, err);
    struct rtl_xla_work *works = calloc(view->xla.sites.count + 1, sizeof *works);
    bool ok = models && (works || rtl_fail_memory(err)), has_any = false;
    for (size_t i = 0; ok && i < view->xla.sites.count; i++)
        ok = rtl_xla_work_of(view->xla.sites.items[i].instruction, models->operators, &view->arena,
                             &works[i], err);
    for (size_t i = 0; ok && i < RTL_COUNT(families); i++)
        has_any |= add_sheet(
            (struct sheet){view, &models->attributor, works, .category = families[i].category},
            families[i].sheet);
    if (has_any)
        rtl_view_remark_on_peaks(models);
    free(works);
    return ok;
}
