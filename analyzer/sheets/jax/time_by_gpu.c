/* Each GPU's time by class, and its mean over the GPUs, as the JAX report lays them out. */
#include "sheets/jax/jax.h"

enum { GPU, TYPE, TIME, PERCENT };

static const struct rtl_column columns[] = {
    {"type", RTL_COL_TEXT, "which part of the time"},
    {"time ms", RTL_COL_MS, "its length; overlapping work counts once"},
    {"percent", RTL_COL_PERCENT, "its share of total_time"},
    {"gpu_pid", RTL_COL_INTEGER, "the GPU's number plus 1"},
};

static void add_each(struct rtl_book *book, const struct rtl_table *all)
{
    struct rtl_table *table = rtl_book_add(book, "gpu_timeline", columns, RTL_COUNT(columns));
    for (size_t i = 0; table && i < rtl_table_rows(all); i++) {
        const struct rtl_cell *row = rtl_table_row(all, i);
        for (int column = TYPE; column <= PERCENT; column++)
            rtl_table_copy_cell(table, all, &row[column]);
        rtl_table_integer(table, row[GPU].type == RTL_CELL_INTEGER
                                     ? rtl_add_capped(row[GPU].integer, 1)
                                     : RTL_UNKNOWN);
    }
}

static double mean_ns(const struct rtl_table *all, rtl_str type)
{
    double sum = 0, count = 0;
    for (size_t i = 0; i < rtl_table_rows(all); i++) {
        if (rtl_table_row(all, i)[TYPE].text != type)
            continue;
        sum += (double)rtl_table_row(all, i)[TIME].integer;
        count++;
    }
    return count > 0 ? sum / count : 0;
}

static void add_means(struct rtl_book *book, const struct rtl_table *all)
{
    struct rtl_table *table =
        rtl_book_add(book, "gpu_events_averages", columns, RTL_COUNT(columns) - 1);
    double total_ns =
        mean_ns(all, rtl_strtab_find(&all->strings, "total_time", strlen("total_time")));
    for (size_t i = 0; table && i < rtl_table_rows(all); i++) {
        const struct rtl_cell *type = &rtl_table_row(all, i)[TYPE];
        if (i && type->text == rtl_table_row(all, 0)[TYPE].text)
            break;
        rtl_table_copy_cell(table, all, type);
        rtl_table_real(table, mean_ns(all, type->text));
        rtl_table_real(table, 100 * mean_ns(all, type->text) / total_ns);
    }
}

static void remark_on_unused(const struct rtl_sheet_input *input)
{
    const struct rtl_pytorch_options *given = &input->options->pytorch;
    if (given->kernel_summary || given->pseudo_operators || given->by_kernel_count ||
        given->overlap || given->recompute || given->first_occurrence || given->call_stack ||
        given->comparison_path || given->assumed_type || given->most_operators != RTL_UNKNOWN ||
        input->options->kernels.short_study)
        rtl_book_remark(input->book, "the options about operators and their kernels are not used: "
                                     "they are for a PyTorch trace");
}

static bool add_timelines(struct rtl_sheet_input *input, struct rtl_error *err)
{
    const struct rtl_sheet *sheet = &rtl_sheet_class_timeline_by_gpu;
    struct rtl_table *all = rtl_table_create(sheet->name);
    if (!all)
        return rtl_fail_memory(err);
    rtl_table_add_columns(all, sheet->columns, sheet->column_count);
    bool ok = rtl_fill_class_timeline(input, all, true, err) &&
              (!all->out_of_memory || rtl_fail_memory(err));
    if (ok) {
        add_each(input->book, all);
        add_means(input->book, all);
        remark_on_unused(input);
    }
    rtl_table_destroy(all);
    return ok;
}

const struct rtl_sheet rtl_sheet_xla_timeline = {
    .name = "gpu_timeline",
    .need = RTL_NEEDS_GPU_WORK,
    .add = add_timelines,
};
