/* A database's table as attributes. */
#include "read/common/rows.h"

enum { COLUMN_LIMIT = 32 };

struct scan {
    const struct rtl_attr_column *columns;
    rtl_attrs_visitor *visit;
    void *context;
};

static bool visit_row(void *context, sqlite3_stmt *row, struct rtl_error *err)
{
    const struct scan *scan = context;
    struct rtl_attrs attrs;
    attrs.known = 0;
    for (int i = 0; scan->columns[i].name; i++) {
        enum rtl_attr attr = scan->columns[i].attr;
        if (attr == RTL_ATTR_NONE)
            continue;
        sqlite3_value *value = sqlite3_column_value(row, i);
        int type = sqlite3_value_type(value);
        if (type == SQLITE_TEXT)
            rtl_attrs_parse(&attrs, attr, rtl_row_text(row, i));
        else if (type != SQLITE_NULL)
            rtl_attrs_set(&attrs, attr, sqlite3_value_int64(value));
    }
    return scan->visit(scan->context, row, &attrs, err);
}

bool rtl_scan_attrs(const struct rtl_database *database, const char *table,
                    const struct rtl_attr_column *columns, rtl_attrs_visitor *visit, void *context,
                    struct rtl_error *err)
{
    const char *names[COLUMN_LIMIT + 1] = {0};
    for (size_t i = 0; i < COLUMN_LIMIT && columns[i].name; i++)
        names[i] = columns[i].name;
    struct scan scan = {columns, visit, context};
    return rtl_database_scan(database, table, names, visit_row, &scan, err);
}
