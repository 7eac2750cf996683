/*
 * A book as the JSON that viewer/book.js reads. It has no "<", so nothing in it can end a script
 * element. The functions that return false do so when out of memory.
 */
#ifndef RTL_TABLES_PAGE_DATA_H
#define RTL_TABLES_PAGE_DATA_H

#include "model/table.h"

#include <stdio.h>

/* All but the tables' rows. */
void rtl_put_page_contents(FILE *file, const struct rtl_book *book, const char *title);
bool rtl_put_page_rows(FILE *file, const struct rtl_table *table, size_t most_rows);
/* Both as one object. */
bool rtl_put_page_book(FILE *file, const struct rtl_book *book);
void rtl_put_page_string(FILE *file, const char *text);

/* html.c. A page that is served may ask its server for more. */
bool rtl_put_page(FILE *file, const struct rtl_book *book, const char *title, bool is_served);

#endif
