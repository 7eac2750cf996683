/* Fills the sheets that only scan, apart from the rest. */
#include "sheets/scanners.h"

#include "base/parallel.h"
#include "model/twin.h"

enum { LEAST_EVENTS_FOR_THREADS = 1 << 13 };

void rtl_scanners_keep_place(struct rtl_scanners *scanners, const struct rtl_sheet *sheet,
                             const struct rtl_book *book)
{
    for (size_t i = 0; i < scanners->count; i++)
        if (scanners->items[i].sheet == sheet) {
            scanners->items[i].table_place = book->tables.count;
            scanners->items[i].remark_place = book->remarks.count;
        }
}

static struct rtl_sheet_input borrow(const struct rtl_sheet_input *input)
{
    return (struct rtl_sheet_input){input->trace,   input->sources,  input->list,
                                    input->options, input->contents, .coverage = input->coverage};
}

static void run(struct rtl_scanner *scanner, struct rtl_sheet_input input)
{
    input.book = &scanner->book;
    scanner->ok = rtl_sheet_add(&input, scanner->sheet, &scanner->err) &&
                  rtl_book_check(&scanner->book, &scanner->err);
    rtl_sheet_free_names(&input);
}

static bool check(const struct rtl_scanner *scanner, struct rtl_error *err)
{
    if (!scanner->ok)
        *err = scanner->err;
    return scanner->ok;
}

bool rtl_scanners_run(struct rtl_scanners *scanners, const struct rtl_sheet_input *input,
                      struct rtl_error *err)
{
    bool ok = true;
    for (size_t i = 0; ok && i < scanners->count; i++) {
        run(&scanners->items[i], borrow(input));
        ok = check(&scanners->items[i], err);
    }
    return ok;
}

struct team {
    struct rtl_scanners *scanners;
    struct rtl_sheet_input input;
    struct rtl_trace twin;
    bool (*rest)(void *context, struct rtl_error *err);
    void *context;
    struct rtl_error *err;
    bool ok;
};

static void take_part(void *context, size_t index)
{
    struct team *team = context;
    struct rtl_trace trace = team->twin; /* in which to note a lack of memory */
    struct rtl_sheet_input input = team->input;
    input.trace = &trace;
    if (index)
        run(&team->scanners->items[index - 1], input);
    else
        team->ok = team->rest(team->context, team->err);
}

bool rtl_scanners_run_beside(struct rtl_scanners *scanners, const struct rtl_sheet_input *input,
                             bool (*rest)(void *context, struct rtl_error *err), void *context,
                             struct rtl_error *err)
{
    if (!scanners->count)
        return rest(context, err);
    struct team team = {scanners, borrow(input), .rest = rest, context, err};
    if (rtl_twin_make(input->trace, &team.twin))
        rtl_parallel_for(scanners->count + 1,
                         input->contents.events < LEAST_EVENTS_FOR_THREADS ? 1
                                                                           : rtl_processor_count(),
                         take_part, &team);
    else
        rtl_fail_memory(err);
    rtl_twin_release(&team.twin);
    for (size_t i = 0; team.ok && i < scanners->count; i++)
        team.ok = check(&scanners->items[i], err);
    return team.ok;
}

#define INSERT(list, place, item)                                   \
    (RTL_RESERVE(list, (list)->count + 1) &&                        \
     (memmove((list)->items + (place) + 1, (list)->items + (place), \
              ((list)->count++ - (place)) * sizeof(void *)),        \
      (list)->items[place] = (item), true))

static void move_to(struct rtl_book *book, struct rtl_scanner *scanner)
{
    struct rtl_book *own = &scanner->book;
    while (own->tables.count && !book->out_of_memory) {
        book->out_of_memory =
            !INSERT(&book->tables, scanner->table_place, own->tables.items[own->tables.count - 1]);
        own->tables.count -= !book->out_of_memory;
    }
    while (own->kept.count && !book->out_of_memory) {
        book->out_of_memory = !RTL_PUSH(&book->kept, own->kept.items[own->kept.count - 1]);
        own->kept.count -= !book->out_of_memory;
    }
    for (size_t i = own->remarks.count; i-- && !book->out_of_memory;)
        book->out_of_memory = !INSERT(&book->remarks, scanner->remark_place, own->remarks.items[i]);
    rtl_arena_adopt(&book->arena, &own->arena);
}

/* Several sheets may have had the same to say. */
static void drop_repeats(struct rtl_lines *lines)
{
    size_t kept = 0;
    for (size_t i = 0; i < lines->count; i++) {
        size_t other = 0;
        while (other < kept && strcmp(lines->items[other], lines->items[i]) != 0)
            other++;
        if (other == kept)
            lines->items[kept++] = lines->items[i];
    }
    lines->count = kept;
}

void rtl_scanners_finish(struct rtl_scanners *scanners, struct rtl_book *book)
{
    for (size_t i = scanners->count; i--;) {
        if (book)
            move_to(book, &scanners->items[i]);
        rtl_book_free(&scanners->items[i].book);
    }
    if (book)
        drop_repeats(&book->remarks);
    free(scanners->items);
}
