/*
 * A cursor over the rows of a table, as tools write it and as spreadsheets save it again: any of
 * , ; tab | between cells, any line ending, title and blank rows, padded cells. Single-threaded.
 */
#ifndef RTL_SYNTAX_CSV_H
#define RTL_SYNTAX_CSV_H

#include "base/array.h"
#include "io/input.h"

#define RTL_CSV_COLUMN_LIMIT 16384 /* a spreadsheet's */

struct rtl_csv {
    struct rtl_span *cells; /* of the current row; they last until the next */
    size_t cell_count;
    uint64_t line; /* where the current row starts, from 1 */
    char delimiter;
    size_t column_count; /* in the header, without empty cells at its end */
    /* Set this to a column of free text, or leave it -1. rocprof does not escape what it puts
     * there, so a row with the wrong number of cells is split again around that column. */
    int text_column;
    char decimal_mark; /* of the whole file: '.' or ',', or 0 while no number has shown it */
    bool mark_is_assumed;
    bool has_doubt; /* about a number, which fails the next row unless the caller clears this */
    struct rtl_error doubt;

    struct rtl_input *input;
    uint64_t next_line;
    size_t cell_capacity;
    RTL_ARRAY(char) scratch;
};

/* Says whether the current row is the header of a table that the caller knows. */
typedef bool rtl_csv_header_test(const struct rtl_csv *csv);

/* Whether such a header is among the first lines of `head`. */
bool rtl_csv_has_header(struct rtl_span head, rtl_csv_header_test *test);

/* Leaves the header as the current row. Call rtl_csv_finish() whatever the result. */
bool rtl_csv_start(struct rtl_csv *csv, struct rtl_input *input, rtl_csv_header_test *test,
                   struct rtl_error *err);
void rtl_csv_finish(struct rtl_csv *csv);

/* The cell of the current row that spells the first of `names` ("a|b") found, or -1. Only letters
 * and digits count, in either case. */
int rtl_csv_column(const struct rtl_csv *csv, const char *names);

enum rtl_csv_read { RTL_CSV_ROW, RTL_CSV_END, RTL_CSV_CUT_OFF, RTL_CSV_FAILED };

/* Moves to the next row that is not blank. */
enum rtl_csv_read rtl_csv_next(struct rtl_csv *csv, struct rtl_error *err);

/* Empty for column -1 and past the end of a short row. */
static inline struct rtl_span rtl_csv_cell(const struct rtl_csv *csv, int column)
{
    return (size_t)column < csv->cell_count ? csv->cells[column] : (struct rtl_span){0};
}

#endif
