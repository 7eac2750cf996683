/* Writes a workbook whose one table has two rows more than a sheet holds. */
#include "tables/tables.h"

static void make_row(const void *context, size_t row, struct rtl_table *table)
{
    (void)context;
    rtl_table_integer(table, (int64_t)row);
}

int main(int count, char **words)
{
    static const struct rtl_column column = {"row", RTL_COL_INTEGER, ""};
    struct rtl_book book = {0};
    struct rtl_table *table = count == 2 ? rtl_book_add(&book, "long", &column, 1) : NULL;
    if (!table)
        return 1;
    rtl_table_make_rows(table, (struct rtl_row_maker){.rows = (1 << 20) + 1, .make = make_row});
    struct rtl_error err;
    const bool written =
        rtl_format_xlsx.write(&book, &(struct rtl_destination){.path = words[1]}, &err);
    rtl_book_free(&book);
    return !written;
}
