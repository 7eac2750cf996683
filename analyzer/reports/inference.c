/* rtl report inference: the PyTorch report of a server, with its steps and graphs. */
#include "reports/report.h"
#include "reports/sheet_groups.h"

RTL_LIST(struct rtl_sheet, rtl_inference_sheets, RTL_PYTORCH_SHEETS, rtl_sheet_steps,
         rtl_sheet_serving);

static bool check(struct rtl_request *request, struct rtl_error *err)
{
    (void)err;
    /* TraceLens's inference report has no such sheet. */
    request->sheets.pytorch.no_collectives |= request->sheets.compat;
    return true;
}

const struct rtl_report rtl_report_inference = {
    .name = "inference",
    .command = "report inference",
    .compat_name = "TraceLens_generate_perf_report_pytorch_inference",
    .help = "report a serving trace's steps, and its operators with those inside graphs",
    .options = RTL_GROUPS(RTL_TRACE_OPTIONS, RTL_INFERENCE_OPTIONS, RTL_PYTORCH_OPTIONS,
                          RTL_SHORT_KERNEL_OPTIONS),
    .check = check,
    .workbook = "_perf_report.xlsx",
    .sheets = {rtl_inference_sheets, .is_of_call_tree = true, .is_for_inference = true},
};
