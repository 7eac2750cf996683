/* The part of a long database that is loaded for the sheets that cannot scan. */
#include "sheets/part.h"

#include "base/sort.h"
#include "text/digits.h"

#include <inttypes.h>

#define PREFIX "part_"

bool rtl_part_select(struct rtl_sheet_input *input, struct rtl_error *err)
{
    const struct rtl_contents *contents = &input->contents;
    const int64_t most = input->list->most_events;
    const size_t count = contents->starts.count,
                 wanted = RTL_MIN((size_t)(most / rtl_part_stride(most)), count - 1);
    rtl_sort_integers(contents->starts.items, count);
    const int64_t start_ns = contents->starts.items[(count - 1 - wanted) / 2],
                  end_ns = RTL_MAX(contents->starts.items[(count - 1 + wanted) / 2], start_ns + 1);
    char start[RTL_NUMBER_ROOM], end[RTL_NUMBER_ROOM];
    *rtl_put_scaled(start, start_ns - contents->origin_ns, 6) = '\0';
    *rtl_put_scaled(end, end_ns - contents->origin_ns, 6) = '\0';
    rtl_book_headline(input->book,
                      "Of %" PRId64 " events, %s only the middle %" PRId64
                      " or so (--start %sms --end %sms). The other sheets cover all. "
                      "--most-events 0 takes all for these too, in some %.1f GB.",
                      contents->events,
                      input->options->charts
                          ? "the timeline, launches, operators, steps and findings cover"
                          : "the sheets named " PREFIX "* cover",
                      most, start, end, (double)contents->events * 500e-9);
    return rtl_trace_narrow(input->trace, start_ns, end_ns, err);
}

/* A page finds its tables by their names. */
void rtl_part_name_sheets(struct rtl_sheet_input *input, size_t first)
{
    struct rtl_book *book = input->book;
    for (size_t i = first; !input->options->charts && i < book->tables.count; i++) {
        const char *name = rtl_arena_format(&book->arena, PREFIX "%s", book->tables.items[i]->name);
        book->out_of_memory |= !name;
        book->tables.items[i]->name = name ? name : book->tables.items[i]->name;
    }
}
