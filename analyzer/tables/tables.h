/* The formats in which tables are written. They know no sheet, and keep a user's text as text. */
#ifndef RTL_TABLES_TABLES_H
#define RTL_TABLES_TABLES_H

#include "model/table.h"
#include "targets/kinds.h"

#include <stdio.h>

struct rtl_destination {
    const char *path;  /* "-" is standard output, for the formats that are text */
    const char *input; /* which must not be overwritten */
    const char *title;
    bool is_brief; /* text leaves out what Markdown does */
};

struct rtl_table_format {
    const char *extensions[3]; /* with which -o chooses it */
    bool has_charts, has_front;
    struct rtl_file_kind
        kind; /* tells the files that it may replace; zeroed if it is no one file */
    /* Writes whole or not at all. */
    bool (*write)(const struct rtl_book *book, const struct rtl_destination *to,
                  struct rtl_error *err);
};

/* Those that an extension chooses, and NULL. The list is in formats.c. */
extern const struct rtl_table_format *const rtl_table_formats[];
/* Those that have an option of their own. Text goes to standard output. */
extern const struct rtl_table_format rtl_format_xlsx, rtl_format_markdown, rtl_format_json,
    rtl_format_text, rtl_format_csv_folder;
/* These write a book's first table alone. */
extern const struct rtl_table_format rtl_format_json_rows, rtl_format_csv_file;

struct rtl_output;
void rtl_put_json_cell(struct rtl_output *out, const struct rtl_table *table, size_t row,
                       size_t column);

/* By its extension, and text for "-". NULL if there is none. */
const struct rtl_table_format *rtl_table_format_for(const char *path);
/* Writes the book, without the tables that are only for formats of another kind. */
bool rtl_book_write(const struct rtl_book *book, const struct rtl_table_format *format,
                    const struct rtl_destination *to, struct rtl_error *err);

/* Aligned columns for a terminal, with control codes spelled out. False when out of memory. */
bool rtl_table_print(const struct rtl_table *table, FILE *file);

/* The kind of a table's file in a folder of CSV files. It borrows the table. */
struct rtl_file_kind rtl_kind_of_sheet(const struct rtl_table *table);
/* The `classify` of workbooks. */
enum rtl_existing rtl_classify_workbook(const struct rtl_found_file *found,
                                        const struct rtl_file_kind *kind);

#endif
