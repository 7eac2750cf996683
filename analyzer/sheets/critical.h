/* What the sheets that need the dependency graph share. */
#ifndef RTL_SHEETS_CRITICAL_H
#define RTL_SHEETS_CRITICAL_H

#include "analysis/dag/dag.h"
#include "sheets/sheet.h"

/* The input's graph, built if it is the first call; NULL on failure. The report destroys it. */
const struct rtl_dag *rtl_sheet_dag(struct rtl_sheet_input *input, struct rtl_error *err);

/* Says what the graph lacks, and how to record it. */
void rtl_remark_on_dag(struct rtl_sheet_input *input);

#endif
