/* Telling headers, and other rows that are no records. */
#include "read/rocprof_csv/table.h"
#include "text/letters.h"

enum { MOST_NEEDED = 3 };

/* The first row whose columns are all there decides. */
static const struct {
    enum csv_kind kind;
    const char *columns[MOST_NEEDED];
} kinds[] = {
    {CSV_AGENTS, {"Node_Id|Logical_Node_Id", "Agent_Type"}},
    {CSV_STATS, {"Name", "Calls", "TotalDurationNs"}},
    {CSV_COUNTERS, {"Kernel_Name", "Counter_Name", "Counter_Value"}},
    {CSV_SAMPLES, {"Sample_Timestamp", "Instruction"}},
    {CSV_OPERATIONS, {"Operation", "Start_Timestamp"}},
    {CSV_KERNELS, {"Kernel_Name", "Start_Timestamp|BeginNs|gpu-id|Agent_Id|Dispatch_Id"}},
    {CSV_COPIES, {"Direction", "Start_Timestamp"}},
    {CSV_CALLS, {"Function", "Start_Timestamp"}},
};

static bool has(const struct rtl_csv *csv, const char *names)
{
    return !names || rtl_csv_column(csv, names) >= 0;
}

enum csv_kind rtl_csv_kind(const struct rtl_csv *csv)
{
    for (size_t i = 0; csv->cell_count > 1 && i < RTL_COUNT(kinds); i++)
        if (has(csv, kinds[i].columns[0]) && has(csv, kinds[i].columns[1]) &&
            has(csv, kinds[i].columns[2]))
            return kinds[i].kind;
    return CSV_UNKNOWN;
}

enum csv_tool rtl_csv_tool(const struct rtl_csv *csv)
{
    if (has(csv, "Kind|Agent_Id|Agent_Type|Process_Id|Thread_Id|MinNs"))
        return CSV_ROCPROFV3;
    if (has(csv, "BeginNs|grd|Calls|queue-index"))
        return CSV_ROCPROF;
    return has(csv, "GPU_ID|Domain") ? CSV_ROCPROFV2 : CSV_ROCPROFV3;
}

const char *rtl_csv_missing_column(const struct rtl_csv *csv)
{
    if (csv->cell_count < 3)
        return NULL;
    if (has(csv, "TotalDurationNs|AverageNs"))
        return !has(csv, "Name") ? "Name" : !has(csv, "Calls") ? "Calls" : "TotalDurationNs";
    if (!has(csv, "Start_Timestamp|End_Timestamp|BeginNs|EndNs"))
        return NULL;
    if (!has(csv, "Start_Timestamp|BeginNs"))
        return "Start_Timestamp";
    if (has(csv, "Source_Agent_Id|Destination_Agent_Id"))
        return "Direction";
    return has(csv, "Domain") ? "Function" : "Kernel_Name";
}

bool rtl_csv_drop_summing_row(struct csv_table *table, int name_column)
{
    static const struct rtl_flaw summing_row = {"summing_row", "rows that only sum up the others",
                                                true};
    const struct rtl_csv *csv = &table->csv;
    int first = 0;
    while ((size_t)first + 1 < csv->cell_count && csv->cells[first].size == 0)
        first++;
    /* A kernel may be called total, and a marker Total; but not where a person would write it. */
    struct rtl_span label = rtl_csv_cell(csv, first);
    bool is_name = first == name_column && table->kind != CSV_STATS;
    if (is_name || label.size == 0 || label.size > sizeof "Grand total:" ||
        !strchr("TSGA", label.data[0]) ||
        !rtl_letters_match(label, "Total|Totals|Sum|Subtotal|Grand total|Average"))
        return false;
    rtl_trace_count_flaw(table->run->trace, &summing_row, 1);
    return true;
}
