/* A table's values in the unit and form that their column asks for. */
#ifndef RTL_MODEL_CELL_H
#define RTL_MODEL_CELL_H

#include "model/table.h"
#include "text/digits.h"

typedef char rtl_cell_buffer[RTL_NUMBER_ROOM];

/* Whether programs get this cell as a number. */
static inline bool rtl_cell_is_number(const struct rtl_column *column, const struct rtl_cell *cell)
{
    return (cell->type == RTL_CELL_INTEGER || cell->type == RTL_CELL_REAL) &&
           column->type != RTL_COL_TIME_TEXT && column->type != RTL_COL_PERCENT_TEXT;
}

bool rtl_cell_is_whole(const struct rtl_column *column,
                       const struct rtl_cell *cell); /* of a number */
double rtl_cell_number(const struct rtl_column *column, const struct rtl_cell *cell);
/* With every digit, as text/digits.h writes. */
char *rtl_cell_put_number(char *to, const struct rtl_column *column, const struct rtl_cell *cell);

/* NAN if it is no number, or the column is -1. */
double rtl_table_number(const struct rtl_table *table, size_t row, int column);
/* For programs: every digit. The result is in `buffer` or in the table. */
const char *rtl_cell_exact(const struct rtl_table *table, size_t column,
                           const struct rtl_cell *cell, rtl_cell_buffer buffer);
/* For people: rounded. */
const char *rtl_cell_rounded(const struct rtl_table *table, size_t column,
                             const struct rtl_cell *cell, rtl_cell_buffer buffer);

/* "812 ns", "3.41 ms", "12.5 s" */
const char *rtl_format_duration(double ns, rtl_cell_buffer buffer);
/* "812 B", "3.41 MiB" */
const char *rtl_format_bytes(double bytes, rtl_cell_buffer buffer);

#endif
