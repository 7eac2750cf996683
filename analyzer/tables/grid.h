/* A table in the making, from rows of cells. For the readers of tables/reading.h. */
#ifndef RTL_TABLES_GRID_H
#define RTL_TABLES_GRID_H

#include "base/span.h"
#include "model/table.h"

struct rtl_grid_cell {
    rtl_str text;
    double number; /* or NAN */
};

/* Zeroed but for `table`, which has no columns yet. Lack of memory is noted in the table. */
struct rtl_grid {
    struct rtl_table *table;
    RTL_ARRAY(struct rtl_grid_cell) row;
    RTL_ARRAY(double) numbers; /* by cell of the table */
    size_t margin;             /* empty columns to the left */
    bool awaits_header;        /* again, on a sheet that continues another */
};

/* Whether its cells are always text: a kernel may be called TRUE, nan or 007. */
bool rtl_grid_holds_names(const struct rtl_grid *grid, size_t column);
/* Sets a cell of the current row. `number` is its value, or NAN. */
void rtl_grid_set(struct rtl_grid *grid, size_t column, struct rtl_span text, double number);
void rtl_grid_end_row(struct rtl_grid *grid);
/* Gives the columns their types, and releases the grid. */
void rtl_grid_finish(struct rtl_grid *grid);

/* Errors do not name the file. */
bool rtl_read_workbook(const char *path, const char *const *names, struct rtl_book *book,
                       struct rtl_error *err);

#endif
