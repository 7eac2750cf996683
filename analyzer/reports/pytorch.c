/* rtl report pytorch: GPU time by operator and shape. */
#include "reports/report.h"
#include "reports/sheet_groups.h"

RTL_LIST(struct rtl_sheet, rtl_pytorch_sheets, RTL_PYTORCH_SHEETS);

const struct rtl_report rtl_report_pytorch = {
    .name = "pytorch",
    .command = "report pytorch",
    .compat_name = "TraceLens_generate_perf_report_pytorch",
    .help = "report GPU time by operator and shape, and how far each is from the GPU's peak",
    .details = "It takes a trace of torch.profiler, or any trace with roctx or NVTX ranges, which "
               "then play the operators.",
    .options = RTL_GROUPS(RTL_TRACE_OPTIONS, RTL_PYTORCH_OPTIONS, RTL_SHORT_KERNEL_OPTIONS),
    .workbook = "_perf_report.xlsx",
    .sheets = {rtl_pytorch_sheets, .is_of_call_tree = true},
};
