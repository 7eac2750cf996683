/*
 * Tables back from a workbook or a folder of CSV files, as any spreadsheet saves them.
 * Titles above the header and blank rows are passed over. A column is numbers if all its cells are.
 */
#ifndef RTL_TABLES_READING_H
#define RTL_TABLES_READING_H

#include "model/table.h"

/* `names` ends with NULL. Whether `path` is a workbook, or a folder with one of those tables. */
bool rtl_is_book(const char *path, const char *const *names);
/* Adds those of the named tables that are there. Errors name `path`. */
bool rtl_book_read(const char *path, const char *const *names, struct rtl_book *book,
                   struct rtl_error *err);

#endif
