/* rtl report jax: a JAX profile's kernels, with what XLA knows of them. */
#include "analysis/tree/tree.h"
#include "analysis/xla/kernels.h"
#include "model/scan.h"
#include "reports/report.h"
#include "sheets/fill.h"

RTL_LIST(struct rtl_sheet, rtl_jax_sheets, rtl_sheet_xla_timeline, rtl_sheet_xla, rtl_sheet_steps);

extern const struct rtl_report rtl_report_pytorch;

static const struct rtl_option options[] = {
    {.name = "profile-path",
     .type = RTL_OPTION_TEXT,
     .offset = offsetof(struct rtl_request, trace_path),
     .value = "TRACE",
     .help = "the input, in place of the operand"},
    {.name = "kernel-metadata-keyword-filters",
     .type = RTL_OPTION_WORDS,
     .offset = offsetof(struct rtl_request, sheets.keywords),
     .value = "WORD...",
     .help = "list only the kernels whose XLA metadata has one of these, such as remat"},
    {0},
};

static bool fill(struct rtl_request *request, struct rtl_result *result, struct rtl_error *err)
{
    struct rtl_trace *trace = result->sources.subjects[0].trace;
    const struct rtl_sheet_list *sheets = &request->report->sheets;
    if (!rtl_trace_load(trace, err))
        return false;
    if (!rtl_trace_is_of_xla(trace) && rtl_trace_has_operators(trace)) {
        rtl_book_remark(&result->book, "the trace is not of JAX, so this is its PyTorch report%s",
                        request->sheets.keywords.count
                            ? ", which does not use --kernel-metadata-keyword-filters"
                            : "");
        sheets = &rtl_report_pytorch.sheets;
    }
    return rtl_fill_sheets(sheets, &result->sources, &request->sheets, &result->book, err);
}

const struct rtl_report rtl_report_jax = {
    .name = "jax",
    .command = "report jax",
    .compat_name = "TraceLens_generate_perf_report_jax",
    .help = "report a JAX profile's kernels with their XLA shapes, rooflines and collectives",
    .details = "A PyTorch trace gets the PyTorch report.",
    .options =
        RTL_GROUPS({options, 0}, RTL_TRACE_OPTIONS, RTL_PYTORCH_OPTIONS, RTL_SHORT_KERNEL_OPTIONS),
    .fill = fill,
    .workbook = "_perf_report.xlsx",
    .input_ending = ".xplane.pb",
    .sheets = {rtl_jax_sheets, .counts_unlinked = true, .skips_tree_remarks = true},
};
