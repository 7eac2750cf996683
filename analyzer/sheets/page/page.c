/* What the tables of a page share. */
#include "sheets/page/columns.h"

struct rtl_table *rtl_page_table(struct rtl_book *book, const char *name,
                                 const struct rtl_column *columns, size_t count)
{
    struct rtl_table *table = rtl_book_add(book, name, columns, count);
    if (table)
        table->is_for_charts = true;
    return table;
}

void rtl_page_add_inputs(struct rtl_book *book, const char *const *paths, size_t count)
{
    static const struct rtl_column columns[] = {TEXT("path")};
    struct rtl_table *table = RTL_PAGE_TABLE(book, "inputs", columns);
    for (size_t i = 0; table && i < count; i++)
        rtl_table_text(table, paths[i]);
}

const char *const *rtl_page_queue_keys(struct rtl_book *book, const struct rtl_trace *trace)
{
    const char **keys =
        (const char **)rtl_arena_alloc(&book->arena, trace->queues.count * sizeof *keys);
    for (uint32_t i = 0; keys && i < trace->queues.count; i++)
        if (!(keys[i] = rtl_place_of_queue(trace, i, RTL_TRACK_STREAM, &book->arena).key))
            keys = NULL;
    book->out_of_memory |= !keys;
    return keys;
}
