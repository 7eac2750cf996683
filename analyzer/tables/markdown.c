/* Writes tables as Markdown. */
#include "tables/tables.h"

#include "io/output.h"
#include "model/cell.h"
#include "text/escape.h"

#include <ctype.h>

struct page {
    struct rtl_output out;
    struct rtl_arena arena;
    bool out_of_memory;
};

static void put_text(struct page *page, const char *raw)
{
    const char *text = rtl_printable(&page->arena, raw);
    page->out_of_memory |= !text;
    for (const char *at = text; at && *at; at++) {
        /* An underscore inside a word means nothing, and names are full of them. */
        bool inside_word = *at == '_' && at > text && isalnum((unsigned char)at[-1]) &&
                           isalnum((unsigned char)at[1]);
        if (!inside_word && strchr("\\|*_`[]<>&~$", *at))
            rtl_output_char(&page->out, '\\');
        rtl_output_char(&page->out, *at);
    }
}

static void put_cell(struct page *page, const char *text)
{
    rtl_output_text(&page->out, "| ");
    put_text(page, text);
    rtl_output_char(&page->out, ' ');
}

static void put_table(struct page *page, const struct rtl_table *table)
{
    struct rtl_output *out = &page->out;
    size_t width = table->columns.count, shown = rtl_table_rows_shown(table);
    rtl_output_text(out, "\n## ");
    put_text(page, table->name);
    rtl_output_text(out, "\n\n");
    for (size_t column = 0; column < width; column++)
        put_cell(page, table->columns.items[column].name);
    rtl_output_text(out, "|\n");
    for (size_t column = 0; column < width; column++)
        rtl_output_text(out, table->columns.items[column].type == RTL_COL_TEXT ? "|---" : "|--:");
    rtl_output_text(out, "|\n");
    for (size_t row = 0; row < shown; row++) {
        rtl_cell_buffer buffer;
        for (size_t column = 0; column < width; column++)
            put_cell(page,
                     rtl_cell_rounded(table, column, &rtl_table_row(table, row)[column], buffer));
        rtl_output_text(out, "|\n");
    }
    if (shown < rtl_table_rows(table))
        rtl_output_format(out, "\nThe first %zu of %zu rows.\n", shown, rtl_table_rows(table));
}

static bool write_markdown(const struct rtl_book *book, const struct rtl_destination *to,
                           struct rtl_error *err)
{
    struct page page = {0};
    if (!rtl_output_open(&page.out, to->path, to->input, err))
        return false;
    rtl_output_text(&page.out, "# ");
    put_text(&page, to->title);
    rtl_output_char(&page.out, '\n');
    for (size_t i = 0; i < book->headlines.count; i++) {
        rtl_output_char(&page.out, '\n');
        put_text(&page, book->headlines.items[i]);
        rtl_output_char(&page.out, '\n');
    }
    for (size_t i = 0; i < book->tables.count; i++)
        if (!book->tables.items[i]->is_detail)
            put_table(&page, book->tables.items[i]);
    bool ok = page.out_of_memory ? rtl_fail_memory(err) : rtl_output_commit(&page.out, err);
    rtl_output_discard(&page.out);
    rtl_arena_free(&page.arena);
    return ok;
}

/* Ours has prose only above its first table. Another tool's report is mostly tables. */
static enum rtl_existing classify_markdown(const struct rtl_found_file *found,
                                           const struct rtl_file_kind *kind)
{
    size_t rows = 0, prose = 0, sections = 0, tables = 0;
    bool is_annotated = false;
    (void)kind;
    for (struct rtl_span rest = found->head; rest.size;) {
        const struct rtl_span line = rtl_span_take_until(&rest, '\n');
        if (rtl_span_starts(line, "|")) {
            rows++;
            tables += rtl_span_starts(line, "|--");
        } else if (rtl_span_starts(line, "## ")) {
            sections++;
        } else if (line.size && !rtl_span_starts(line, "The first ") &&
                   (rest.size || found->file.input->at_end)) {
            prose++;
            is_annotated |= sections > 0;
        }
    }
    if (!rtl_span_starts(found->head, "# ") || !tables)
        return RTL_OTHER_FILE;
    return !is_annotated && sections && (sections == tables || !found->file.input->at_end)
               ? RTL_OUR_FILE
           : rows > prose ? RTL_SAME_KIND
                          : RTL_OTHER_FILE;
}

const struct rtl_table_format rtl_format_markdown = {
    .extensions = {".md"},
    .kind = {"a report in Markdown", .classify = classify_markdown},
    .write = write_markdown,
};
