/* rtl report counters: why each kernel is as slow as it is. */
#include "reports/report.h"

enum { VALUES_TO_SHOW = 30 };

RTL_LIST(struct rtl_sheet, rtl_counter_sheets, rtl_sheet_bounds, rtl_sheet_counters,
         rtl_sheet_instructions, rtl_sheet_occupancy);

static bool check(struct rtl_request *request, struct rtl_error *err)
{
    const char *gpu = request->sheets.pytorch.peaks_name;
    return !gpu || rtl_check_gpu_name("--gpu-arch-platform", gpu, err);
}

static bool print(const struct rtl_request *request, const struct rtl_result *result, FILE *file,
                  struct rtl_error *err)
{
    for (size_t i = 0; i < result->book.tables.count; i++) {
        struct rtl_table *table = result->book.tables.items[i];
        table->rows_to_show = table->rows_to_show ? table->rows_to_show : VALUES_TO_SHOW;
    }
    return rtl_print_briefly(request, result, file, err);
}

const struct rtl_report rtl_report_counters = {
    .name = "counters",
    .command = "report counters",
    .help = "say what bounds each kernel, by its hardware counters and its occupancy",
    .details = "'rtl trace --why REGEX' reads the counters. Occupancy needs none.",
    .options = RTL_GROUPS(RTL_SELECTION_OPTIONS, RTL_PEAK_OPTIONS),
    .check = check,
    .has_no_charts = true,
    .print = print,
    .sheets = {.sheets = rtl_counter_sheets},
};
