/* Fills the sheets that only scan, each into a book of its own, and then puts them in their places.
 */
#ifndef RTL_SHEETS_SCANNERS_H
#define RTL_SHEETS_SCANNERS_H

#include "sheets/sheet.h"

struct rtl_scanner {
    const struct rtl_sheet *sheet;
    size_t table_place, remark_place; /* in the report's book, without the scanners' own */
    struct rtl_book book;
    bool ok;
    struct rtl_error err;
};

struct rtl_scanners {
    struct rtl_scanner *items;
    size_t count, capacity;
};

/* The sheet belongs after what the book has now. */
void rtl_scanners_keep_place(struct rtl_scanners *scanners, const struct rtl_sheet *sheet,
                             const struct rtl_book *book);

/* One after another, as a database must be scanned. */
bool rtl_scanners_run(struct rtl_scanners *scanners, const struct rtl_sheet_input *input,
                      struct rtl_error *err);
/* On a loaded trace: on all processors, and beside `rest`, which may add to the trace. */
bool rtl_scanners_run_beside(struct rtl_scanners *scanners, const struct rtl_sheet_input *input,
                             bool (*rest)(void *context, struct rtl_error *err), void *context,
                             struct rtl_error *err);

/* Moves their tables and remarks to `book`, unless that is NULL, and frees them. */
void rtl_scanners_finish(struct rtl_scanners *scanners, struct rtl_book *book);

#endif
