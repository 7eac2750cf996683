/*
 * Numbers in a CSV file's cells, as spreadsheets of any locale print them.
 *
 * A file has one decimal mark, which its numbers show: 0.5 and 1,234,567 do, and 1.234 does not.
 * A number that is ambiguous, or that goes against the others, is none, and sets the cursor's
 * doubt.
 */
#ifndef RTL_SYNTAX_CSV_NUMBER_H
#define RTL_SYNTAX_CSV_NUMBER_H

#include "syntax/csv.h"

enum rtl_csv_number {
    RTL_CSV_EXACT,
    RTL_CSV_ROUNDED,     /* written with an exponent that leaves out the last digits */
    RTL_CSV_DIGITS_LOST, /* as 1.7E+15: too few are left to be of use */
    RTL_CSV_EMPTY,
    RTL_CSV_NOT_A_NUMBER,
};

/* A whole number, also as 1,234,567 or 1.234.567 or 12,0 or ="12". */
enum rtl_csv_number rtl_csv_integer(struct rtl_csv *csv, int column, int64_t *value);
/* False if the cell is no number. */
bool rtl_csv_real(struct rtl_csv *csv, int column, double *value);

/* Whether it is a number under either mark. */
bool rtl_csv_is_number(struct rtl_span cell);
/* The one mark under which it is a number; else 0. */
char rtl_csv_mark_shown_by(struct rtl_span cell);

#endif
