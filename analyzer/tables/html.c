/* One page that needs no network. A user's text is only ever data in it, which page.js shows as
 * text. */
#include "tables/tables.h"

#include "io/output.h"
#include "model/cell.h"
#include "text/escape.h"

#include <stdlib.h>

/* rtl knows its own files by this, so it never changes. */
#define OPENING                                                           \
    "<!doctype html>\n<html lang=\"en\"><meta charset=\"utf-8\">\n<meta " \
    "http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "

extern const char rtl_page_style[], rtl_page_script[], rtl_page_charts[];

enum { MOST_ROWS = 20000 };

/* With no "<" in it, nothing can end its script element. */
static void put_string(struct rtl_output *out, const char *text)
{
    rtl_output_char(out, '"');
    for (const char *end = text + strlen(text); text < end;) {
        const char *bracket = strchrnul(text, '<');
        while (text < bracket)
            out->next = rtl_put_json_text(rtl_output_room(out, RTL_OUTPUT_MOST_ROOM),
                                          RTL_OUTPUT_MOST_ROOM, &text, bracket);
        rtl_output_text(out, *text ? "\\u003c" : "");
        text += *text != '\0';
    }
    rtl_output_char(out, '"');
}

static void put_strings(struct rtl_output *out, const char *key, const char *const *texts,
                        size_t count)
{
    rtl_output_format(out, ",\"%s\":[", key);
    for (size_t i = 0; i < count && texts[i]; i++) {
        rtl_output_text(out, i ? "," : "");
        put_string(out, texts[i]);
    }
    rtl_output_char(out, ']');
}

/* A text is a list that holds its index among `texts`, since kernels' names are long and repeat. */
static bool put_cell(struct rtl_output *out, const struct rtl_table *table, size_t column,
                     const struct rtl_cell *cell, struct rtl_strtab *texts)
{
    rtl_cell_buffer buffer;
    rtl_str id = 0;
    const char *text =
        cell->type == RTL_CELL_EMPTY ? "null" : rtl_cell_exact(table, column, cell, buffer);
    if (cell->type == RTL_CELL_EMPTY || rtl_cell_is_number(&table->columns.items[column], cell)) {
        rtl_output_text(out, text);
        return true;
    }
    const bool ok = rtl_strtab_intern(texts, text, strlen(text), &id);
    rtl_output_char(out, '[');
    rtl_output_uint(out, id);
    rtl_output_char(out, ']');
    return ok;
}

static bool put_rows(struct rtl_output *out, const struct rtl_table *table)
{
    const size_t rows = table->is_for_charts ? rtl_table_rows(table)
                                             : RTL_MIN(rtl_table_rows(table), (size_t)MOST_ROWS);
    struct rtl_strtab texts = {0};
    bool ok = true;
    rtl_output_text(out, "<script type=\"application/json\" class=\"rows\">{\"rows\":[");
    for (size_t row = 0; ok && row < rows; row++) {
        rtl_output_text(out, row ? ",\n[" : "\n[");
        for (size_t column = 0; ok && column < table->columns.count; column++) {
            rtl_output_text(out, column ? "," : "");
            ok = put_cell(out, table, column, &rtl_table_row(table, row)[column], &texts);
        }
        rtl_output_char(out, ']');
    }
    rtl_output_text(out, "],\"texts\":[\"\"");
    for (rtl_str id = 1; id < rtl_strtab_limit(&texts); id++) {
        rtl_output_text(out, ",\n");
        put_string(out, rtl_strtab_text(&texts, id));
    }
    rtl_output_text(out, "]}</script>\n");
    rtl_strtab_free(&texts);
    return ok;
}

static void put_heading(struct rtl_output *out, const struct rtl_table *table)
{
    rtl_output_text(out, "{\"name\":");
    put_string(out, table->name);
    rtl_output_format(out, ",\"count\":%zu,\"hidden\":%d,\"columns\":[", rtl_table_rows(table),
                      table->is_for_charts);
    for (size_t i = 0; i < table->columns.count; i++) {
        const struct rtl_column *column = &table->columns.items[i];
        rtl_output_text(out, i ? ",{\"name\":" : "{\"name\":");
        put_string(out, column->name);
        rtl_output_format(out, ",\"isDuration\":%d,\"about\":", column->type == RTL_COL_DURATION);
        put_string(out, column->description ? column->description : "");
        rtl_output_char(out, '}');
    }
    rtl_output_text(out, "]}");
}

static void put_contents(struct rtl_output *out, const struct rtl_book *book, const char *title)
{
    rtl_output_text(out, "<script type=\"application/json\" id=\"contents\">{\"title\":");
    put_string(out, title ? title : "rtl");
    put_strings(out, "headlines", book->headlines.items, book->headlines.count);
    put_strings(out, "remarks", book->remarks.items, book->remarks.count);
    rtl_output_text(out, ",\"tables\":[");
    for (size_t i = 0; i < book->tables.count; i++) {
        rtl_output_text(out, i ? ",\n" : "\n");
        put_heading(out, book->tables.items[i]);
    }
    rtl_output_text(out, "],\"charts\":[");
    for (size_t i = 0; i < book->charts.count; i++) {
        const struct rtl_chart *chart = &book->charts.items[i];
        size_t table = 0;
        while (table < book->tables.count && book->tables.items[table] != chart->table)
            table++;
        rtl_output_format(out, "%s\n{\"kind\":\"%s\",\"table\":%zu,\"title\":", i ? "," : "",
                          chart->kind, table);
        put_string(out, chart->title);
        put_strings(out, "columns", chart->columns, RTL_COUNT(chart->columns));
        rtl_output_char(out, '}');
    }
    rtl_output_text(out, "]}</script>\n");
}

static bool write_html(const struct rtl_book *book, const struct rtl_destination *to,
                       struct rtl_error *err)
{
    struct rtl_output out;
    bool ok = true;
    if (!rtl_output_open(&out, to->path, to->input, err))
        return false;
    rtl_output_text(
        &out,
        OPENING "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n<meta name=\"viewport\" "
                "content=\"width=device-width\">\n<title>rtl</title>\n<style>\n");
    rtl_output_text(&out, rtl_page_style);
    rtl_output_text(&out, "</style>\n<body><noscript>This report needs JavaScript.</noscript>\n");
    put_contents(&out, book, to->title);
    for (size_t i = 0; ok && i < book->tables.count; i++)
        ok = put_rows(&out, book->tables.items[i]);
    rtl_output_text(&out, "<script>\n");
    rtl_output_text(&out, rtl_page_script);
    rtl_output_text(&out, rtl_page_charts);
    rtl_output_text(&out, "showPage();\n</script></body></html>\n");
    ok = ok ? rtl_output_commit(&out, err) : rtl_fail_memory(err);
    rtl_output_discard(&out);
    return ok;
}

const struct rtl_table_format rtl_format_html = {
    .extensions = {".html", ".htm"},
    .has_charts = true,
    .kind = {"a report's page", .classify = rtl_classify_by_opening, .detail = OPENING},
    .write = write_html,
};
