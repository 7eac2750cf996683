/* tables: writers for tables. They know no sheet by name, and keep a user's text as text. */
#ifndef RTL_TABLES_TABLES_H
#define RTL_TABLES_TABLES_H

#include "base/span.h"
#include "model/table.h"

#include <stdio.h>

/* Aligned columns for a terminal, with control codes spelled out. False when out of memory. */
bool rtl_table_print(const struct rtl_table *table, FILE *file);

struct rtl_destination {
    const char *path;  /* "-" is standard output, for the forms that are text */
    const char *input; /* which must not be overwritten */
    const char *title;
    bool is_brief; /* text leaves out what Markdown does */
};

/* files/kinds.h knows rtl's own files by how they begin, so these stay. */
#define RTL_SHEETS_OPENING "{\"sheets\":{"
#define RTL_PAGE_OPENING                                                  \
    "<!doctype html>\n<html lang=\"en\"><meta charset=\"utf-8\">\n<meta " \
    "http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "

/* Each writes whole or not at all. */
typedef bool rtl_book_writer(const struct rtl_book *book, const struct rtl_destination *to,
                             struct rtl_error *err);

rtl_book_writer rtl_write_xlsx, rtl_write_markdown, rtl_write_json, rtl_write_html;
rtl_book_writer rtl_write_text;       /* to standard output */
rtl_book_writer rtl_write_csv_folder; /* one NAME.csv for each table */

/* Whether a CSV field gets a leading apostrophe, so that no spreadsheet runs it as a formula. */
bool rtl_csv_needs_guard(struct rtl_span text);

#endif
