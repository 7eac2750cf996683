/* A book as the JSON that viewer/book.js reads. */
#include "tables/page_data.h"

#include "base/map.h"
#include "model/cell.h"
#include "text/escape.h"
#include "text/shorten.h"

#include <float.h>
#include <string.h>

enum { SHORT_NAME = 64 };

void rtl_put_page_string(FILE *file, const char *text)
{
    char part[1024];
    putc_unlocked('"', file);
    for (const char *end = text + strlen(text); text < end;) {
        const char *bracket = strchrnul(text, '<');
        while (text < bracket)
            fwrite_unlocked(part, 1,
                            (size_t)(rtl_put_json_text(part, sizeof part, &text, bracket) - part),
                            file);
        fputs_unlocked(*text ? "\\u003c" : "", file);
        text += *text != '\0';
    }
    putc_unlocked('"', file);
}

static void put_strings(FILE *file, const char *key, const char *const *texts, size_t count)
{
    fprintf(file, ",\"%s\":[", key);
    for (size_t i = 0; i < count && texts[i]; i++) {
        fputs(i ? "," : "", file);
        rtl_put_page_string(file, texts[i]);
    }
    putc(']', file);
}

/* Those whose texts may be kernels' signatures. Others, such as advice, must not be folded. */
static bool holds_names(const struct rtl_column *column)
{
    return rtl_has_suffix(column->name, "name") || rtl_has_suffix(column->name, "kernel") ||
           strcmp(column->name, "culprit") == 0;
}

/* A stack or a line, whose end matters most. */
static bool is_code(const char *text)
{
    return strchr(text, '\n') || text[strcspn(text, "/<(")] == '/';
}

/* Each text is written once, since kernels' names are long and repeat. */
struct texts {
    struct rtl_strtab all;
    struct rtl_map is_name;
    RTL_ARRAY(const char *) names;
};

/* Other numbers, such as dates in nanoseconds, go as texts, since JavaScript would round them. */
static bool fits_a_double(const struct rtl_column *column, const struct rtl_cell *cell)
{
    const int64_t most = INT64_C(1) << DBL_MANT_DIG;
    return rtl_cell_is_number(column, cell) &&
           (!rtl_cell_is_whole(column, cell) || (cell->integer >= -most && cell->integer <= most));
}

/* A text is a list that holds its index. */
static bool put_cell(FILE *file, const struct rtl_table *table, size_t index,
                     const struct rtl_cell *cell, struct texts *texts)
{
    const struct rtl_column *column = &table->columns.items[index];
    rtl_cell_buffer buffer;
    rtl_str id = 0;
    const char *text =
        cell->type == RTL_CELL_EMPTY ? "null" : rtl_cell_exact(table, index, cell, buffer);
    if (cell->type == RTL_CELL_EMPTY || fits_a_double(column, cell)) {
        fputs_unlocked(text, file);
        return true;
    }
    const size_t size = strlen(text);
    const bool ok = rtl_strtab_intern(&texts->all, text, size, &id);
    fprintf(file, "[%u]", id);
    if (!ok || rtl_map_get(&texts->is_name, id) || !holds_names(column) || is_code(text))
        return ok;
    return RTL_PUSH(&texts->names, rtl_strtab_text(&texts->all, id)) &&
           rtl_map_put(&texts->is_name, id, texts->names.count);
}

/* By a text's index, a form that fits a label and still tells it from the table's other names. */
static bool put_short_names(FILE *file, struct texts *texts)
{
    struct rtl_arena arena = {0};
    const bool ok = rtl_shorten_names(&arena, texts->names.items, texts->names.count, SHORT_NAME);
    const char *comma = "";
    fputs(",\"shorts\":{", file);
    for (rtl_str id = 1; ok && id < rtl_strtab_limit(&texts->all); id++) {
        const uint64_t place = rtl_map_get(&texts->is_name, id);
        if (!place || rtl_strtab_size(&texts->all, id) <= SHORT_NAME)
            continue;
        fprintf(file, "%s\"%u\":", comma, id);
        rtl_put_page_string(file, texts->names.items[place - 1]);
        comma = ",\n";
    }
    putc('}', file);
    rtl_arena_free(&arena);
    return ok;
}

bool rtl_put_page_rows(FILE *file, const struct rtl_table *table, size_t most_rows)
{
    struct texts texts = {0};
    bool ok = true;
    fputs("{\"rows\":[", file);
    for (size_t row = 0; ok && row < RTL_MIN(rtl_table_rows(table), most_rows); row++) {
        const struct rtl_cell *cells = rtl_table_row(table, row);
        ok = !table->out_of_memory;
        fputs_unlocked(row ? ",\n[" : "\n[", file);
        for (size_t column = 0; ok && column < table->columns.count; column++) {
            fputs_unlocked(column ? "," : "", file);
            ok = put_cell(file, table, column, &cells[column], &texts);
        }
        putc_unlocked(']', file);
    }
    fputs("],\"texts\":[\"\"", file);
    for (rtl_str id = 1; id < rtl_strtab_limit(&texts.all); id++) {
        fputs(",\n", file);
        rtl_put_page_string(file, rtl_strtab_text(&texts.all, id));
    }
    putc(']', file);
    ok = ok && put_short_names(file, &texts);
    putc('}', file);
    rtl_strtab_free(&texts.all);
    rtl_map_free(&texts.is_name);
    free((void *)texts.names.items);
    return ok;
}

static void put_heading(FILE *file, const struct rtl_table *table)
{
    fputs("{\"name\":", file);
    rtl_put_page_string(file, table->name);
    fprintf(file, ",\"count\":%zu,\"hidden\":%d,\"columns\":[", rtl_table_rows(table),
            table->is_for_charts);
    for (size_t i = 0; i < table->columns.count; i++) {
        const struct rtl_column *column = &table->columns.items[i];
        fputs(i ? ",{\"name\":" : "{\"name\":", file);
        rtl_put_page_string(file, column->name);
        fprintf(file, ",\"unit\":\"%s\",\"about\":",
                column->type == RTL_COL_DURATION ? "ns"
                : column->type == RTL_COL_BYTES  ? "B"
                                                 : "");
        rtl_put_page_string(file, column->description ? column->description : "");
        putc('}', file);
    }
    fputs("]}", file);
}

void rtl_put_page_contents(FILE *file, const struct rtl_book *book, const char *title)
{
    fputs("{\"title\":", file);
    rtl_put_page_string(file, title ? title : "rtl");
    put_strings(file, "headlines", book->headlines.items, book->headlines.count);
    put_strings(file, "remarks", book->remarks.items, book->remarks.count);
    fputs(",\"tables\":[", file);
    for (size_t i = 0; i < book->tables.count; i++) {
        fputs(i ? ",\n" : "\n", file);
        put_heading(file, book->tables.items[i]);
    }
    fputs("],\"charts\":[", file);
    for (size_t i = 0; i < book->charts.count; i++) {
        const struct rtl_chart *chart = &book->charts.items[i];
        size_t table = 0;
        while (table < book->tables.count && book->tables.items[table] != chart->table)
            table++;
        fprintf(file, "%s\n{\"kind\":\"%s\",\"table\":%zu,\"title\":", i ? "," : "", chart->kind,
                table);
        rtl_put_page_string(file, chart->title);
        put_strings(file, "columns", chart->columns, RTL_COUNT(chart->columns));
        putc('}', file);
    }
    fputs("]}", file);
}

bool rtl_put_page_book(FILE *file, const struct rtl_book *book)
{
    bool ok = true;
    fputs("{\"contents\":", file);
    rtl_put_page_contents(file, book, NULL);
    fputs(",\"data\":[", file);
    for (size_t i = 0; ok && i < book->tables.count; i++) {
        fputs(i ? "," : "", file);
        ok = rtl_put_page_rows(file, book->tables.items[i], SIZE_MAX);
    }
    fputs("]}", file);
    return ok;
}
