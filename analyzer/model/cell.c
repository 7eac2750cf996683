/* A table's values in the unit and form that their column asks for. */
#include "model/cell.h"

#include <math.h>
#include <stdio.h>

static double stored_value(const struct rtl_cell *cell)
{
    return cell->type == RTL_CELL_REAL ? cell->real : (double)cell->integer;
}

static int decimals_of(const struct rtl_column *column)
{
    return column->type == RTL_COL_US ? 3 : column->type == RTL_COL_MS ? 6 : 0;
}

bool rtl_cell_is_whole(const struct rtl_column *column, const struct rtl_cell *cell)
{
    return cell->type == RTL_CELL_INTEGER && !decimals_of(column);
}

double rtl_cell_number(const struct rtl_column *column, const struct rtl_cell *cell)
{
    int decimals = decimals_of(column);
    return stored_value(cell) / (decimals == 6 ? 1e6 : decimals == 3 ? 1e3 : 1);
}

char *rtl_cell_put_number(char *to, const struct rtl_column *column, const struct rtl_cell *cell)
{
    return cell->type == RTL_CELL_REAL ? rtl_put_real(to, rtl_cell_number(column, cell))
           : decimals_of(column)       ? rtl_put_scaled(to, cell->integer, decimals_of(column))
                                       : rtl_put_int(to, cell->integer);
}

double rtl_table_number(const struct rtl_table *table, size_t row, int column)
{
    if (column < 0)
        return NAN;
    const struct rtl_column *kind = &table->columns.items[column];
    const struct rtl_cell *cell = &rtl_table_row(table, row)[column];
    return rtl_cell_is_number(kind, cell) ? rtl_cell_number(kind, cell) : NAN;
}

static const char *format_in_units(double value, double base, const char *const *units,
                                   size_t count, rtl_cell_buffer buffer)
{
    size_t unit = 0;
    for (; unit + 1 < count && fabs(value) >= base - 0.5; unit++)
        value /= base;
    int decimals = !unit || fabs(value) >= 99.95 ? 0 : fabs(value) >= 9.995 ? 1 : 2;
    snprintf(buffer, RTL_NUMBER_ROOM, "%.*f %s", decimals, value, units[unit]);
    return buffer;
}

const char *rtl_format_duration(double ns, rtl_cell_buffer buffer)
{
    static const char *const units[] = {"ns", "us", "ms", "s"};
    return format_in_units(ns, 1000, units, RTL_COUNT(units), buffer);
}

const char *rtl_format_bytes(double bytes, rtl_cell_buffer buffer)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB"};
    return format_in_units(bytes, 1024, units, RTL_COUNT(units), buffer);
}

/* As Nsight Systems and TraceLens print times. */
static void format_time_text(double ns, rtl_cell_buffer buffer)
{
    if (ns >= 1e6)
        snprintf(buffer, RTL_NUMBER_ROOM, "%.3f ms", ns / 1e6);
    else if (ns >= 1e3)
        snprintf(buffer, RTL_NUMBER_ROOM, "%.3f μs", ns / 1e3);
    else
        snprintf(buffer, RTL_NUMBER_ROOM, "%.0f ns", floor(ns));
}

const char *rtl_cell_exact(const struct rtl_table *table, size_t column,
                           const struct rtl_cell *cell, rtl_cell_buffer buffer)
{
    const struct rtl_column *kind = &table->columns.items[column];
    if (cell->type == RTL_CELL_EMPTY)
        return "";
    if (cell->type == RTL_CELL_TEXT)
        return rtl_cell_text(table, cell);
    if (kind->type == RTL_COL_TIME_TEXT)
        format_time_text(stored_value(cell), buffer);
    else if (kind->type == RTL_COL_PERCENT_TEXT)
        snprintf(buffer, RTL_NUMBER_ROOM, "%.1f%%", stored_value(cell));
    else
        *rtl_cell_put_number(buffer, kind, cell) = '\0';
    return buffer;
}

const char *rtl_cell_rounded(const struct rtl_table *table, size_t column,
                             const struct rtl_cell *cell, rtl_cell_buffer buffer)
{
    const struct rtl_column *kind = &table->columns.items[column];
    if (!rtl_cell_is_number(kind, cell))
        return rtl_cell_exact(table, column, cell, buffer);
    if (kind->type == RTL_COL_DURATION)
        return rtl_format_duration(stored_value(cell), buffer);
    if (kind->type == RTL_COL_BYTES)
        return rtl_format_bytes(stored_value(cell), buffer);
    if (cell->type == RTL_CELL_INTEGER && !decimals_of(kind))
        return rtl_cell_exact(table, column, cell, buffer);
    int decimals = kind->type == RTL_COL_FRACTION  ? 4
                   : kind->type == RTL_COL_PERCENT ? 2
                   : kind->type == RTL_COL_NS      ? 1
                                                   : 3;
    snprintf(buffer, RTL_NUMBER_ROOM, "%.*f", decimals, rtl_cell_number(kind, cell));
    return buffer;
}
