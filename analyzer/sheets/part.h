/* The part of a long database that is loaded for the sheets that cannot scan. */
#ifndef RTL_SHEETS_PART_H
#define RTL_SHEETS_PART_H

#include "sheets/sheet.h"

/* A tree and a graph of so many take under 2 GB. */
#define RTL_MOST_EVENTS 2500000

/* How many events to a start in the contents, for a part to be chosen by. */
static inline int64_t rtl_part_stride(int64_t most_events)
{
    return most_events / 1024 + 1;
}

/* Selects the middle of the run, which is likeliest to be like the rest, and says so. */
bool rtl_part_select(struct rtl_sheet_input *input, struct rtl_error *err);
/* Of the book's tables from `first` on, so that none passes for one of the whole. */
void rtl_part_name_sheets(struct rtl_sheet_input *input, size_t first);

#endif
