/* Lists the formats of tables, and writes a book in one. */
#include "base/list.h"
#include "io/progress.h"
#include "tables/tables.h"
#include "text/escape.h"

RTL_LIST(struct rtl_table_format, rtl_table_formats, rtl_format_xlsx, rtl_format_html,
         rtl_format_markdown, rtl_format_json);

const struct rtl_table_format *rtl_table_format_for(const char *path)
{
    for (const struct rtl_table_format *const *each = rtl_table_formats; *each; each++)
        for (const char *const *extension = (*each)->extensions; *extension; extension++)
            if (rtl_has_suffix(path, *extension))
                return *each;
    return strcmp(path, "-") == 0 ? &rtl_format_text : NULL;
}

bool rtl_book_write(const struct rtl_book *book, const struct rtl_table_format *format,
                    const struct rtl_destination *to, struct rtl_error *err)
{
    struct rtl_book sheets = *book;
    sheets.tables.count = 0;
    if (!(sheets.tables.items = calloc(book->tables.count + 1, sizeof(void *))))
        return rtl_fail_memory(err);
    if (book->front && format->has_front)
        sheets.tables.items[sheets.tables.count++] = book->front;
    for (size_t i = 0; i < book->tables.count; i++)
        if (format->has_charts || !book->tables.items[i]->is_for_charts)
            sheets.tables.items[sheets.tables.count++] = book->tables.items[i];
    if (strcmp(to->path, "-") == 0)
        rtl_progress_stop();
    rtl_progress_enter("writing");
    const bool ok = format->write(&sheets, to, err);
    rtl_progress_leave();
    free((void *)sheets.tables.items);
    /* Rows that are made as they are written can run out of memory only now. */
    return ok && rtl_book_check(book, err);
}
