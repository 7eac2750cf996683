/* The cells of an .xlsx file. */
#include "syntax/csv.h"
#include "tables/grid.h"
#include "tables/package.h"
#include "text/number.h"
#include "text/unicode.h"

#include <math.h>
#include <stdio.h>

#define STRINGS_PART "xl/sharedStrings.xml"

enum { MOST_CELLS = 1 << 26 };

struct sheet {
    const char *name, *relation, *part;
};

struct workbook {
    struct rtl_arena arena;
    RTL_ARRAY(struct sheet) sheets;
    RTL_ARRAY(const char *) shared;
    RTL_ARRAY(char) text; /* of the current cell or shared string */
    bool takes_text, in_phonetics;
    struct rtl_grid grid;
    size_t column;
    char type; /* of the current cell: 's'hared, 'b'oolean, 'e'rror, or else as it stands */
    bool out_of_memory, too_large;
};

static const char *keep(struct workbook *book, const char *text)
{
    const char *copy = rtl_arena_copy(&book->arena, text, strlen(text));
    book->out_of_memory |= !copy;
    return copy ? copy : "";
}

static void list_sheet(void *context, const char *name, const char **attributes)
{
    struct workbook *book = context;
    if (strcmp(name, "sheet") == 0)
        book->out_of_memory |= !RTL_PUSH(
            &book->sheets, (struct sheet){keep(book, rtl_xml_attribute(attributes, "name")),
                                          keep(book, rtl_xml_attribute(attributes, "id")), ""});
}

static void locate_sheet(void *context, const char *name, const char **attributes)
{
    struct workbook *book = context;
    const char *target = rtl_xml_attribute(attributes, "Target");
    for (size_t i = 0; strcmp(name, "Relationship") == 0 && i < book->sheets.count; i++) {
        if (strcmp(book->sheets.items[i].relation, rtl_xml_attribute(attributes, "Id")) != 0)
            continue;
        const char *part = *target == '/' ? keep(book, target + 1)
                                          : rtl_arena_format(&book->arena, "xl/%s", target);
        book->out_of_memory |= !part;
        book->sheets.items[i].part = part ? part : "";
    }
}

static void gather_text(void *context, struct rtl_span text)
{
    struct workbook *book = context;
    if (!book->takes_text || book->in_phonetics)
        return;
    if (!RTL_RESERVE(&book->text, book->text.count + text.size + 1)) {
        book->out_of_memory = true;
        return;
    }
    memcpy(book->text.items + book->text.count, text.data, text.size);
    book->text.count += text.size;
}

/* What XML cannot hold is spelled _x000D_. */
static struct rtl_span take_text(struct workbook *book)
{
    enum { ESCAPE = 7, DIGITS = 4 };
    char *text = book->text.items;
    size_t size = 0, count = book->text.count;
    for (size_t i = 0; i < count;) {
        text[count] = '\0';
        if (count - i >= ESCAPE && text[i] == '_' && text[i + 1] == 'x' &&
            text[i + ESCAPE - 1] == '_' &&
            strspn(text + i + 2, "0123456789abcdefABCDEF") == DIGITS) {
            size += rtl_put_utf8(text + size, (uint32_t)strtoul(text + i + 2, NULL, 16));
            i += ESCAPE;
        } else {
            text[size++] = text[i++];
        }
    }
    book->text.count = 0;
    return (struct rtl_span){size ? text : "", size};
}

static void start_cell(struct workbook *book, const char **attributes)
{
    const char *type = rtl_xml_attribute(attributes, "t");
    size_t column = 0;
    for (const char *place = rtl_xml_attribute(attributes, "r");
         *place >= 'A' && *place <= 'Z' && column <= RTL_CSV_COLUMN_LIMIT; place++)
        column = column * 26 + (size_t)(*place - 'A' + 1);
    book->column = column ? column : book->column + 1;
    book->type = (char)(type[0] && !type[1] ? type[0] : 0);
    book->text.count = 0;
}

static void end_cell(struct workbook *book)
{
    struct rtl_span text = take_text(book);
    int64_t index;
    double number;
    if (book->type == 's')
        text = rtl_span_of(rtl_parse_integer(text, &index) && (uint64_t)index < book->shared.count
                               ? book->shared.items[index]
                               : "");
    else if (book->type == 'b' && text.size)
        text = rtl_span_of(rtl_span_is(text, "0") ? "False" : "True");
    if (book->type != 'e' && book->column && book->column <= RTL_CSV_COLUMN_LIMIT)
        rtl_grid_set(&book->grid, book->column - 1, text,
                     rtl_parse_real(text, &number) ? number : NAN);
}

static void open_element(void *context, const char *name, const char **attributes)
{
    struct workbook *book = context;
    book->takes_text = strcmp(name, "t") == 0 || strcmp(name, "v") == 0;
    book->in_phonetics |= strcmp(name, "rPh") == 0;
    if (strcmp(name, "c") == 0)
        start_cell(book, attributes);
}

static void close_element(void *context, const char *name)
{
    struct workbook *book = context;
    book->takes_text = false;
    book->in_phonetics &= strcmp(name, "rPh") != 0;
    if (!book->grid.table) {
        if (strcmp(name, "si") != 0)
            return;
        const struct rtl_span text = take_text(book);
        const char *copy = rtl_arena_copy(&book->arena, text.data, text.size);
        book->out_of_memory |= !copy || !RTL_PUSH(&book->shared, copy);
    } else if ((book->too_large |= book->grid.table->cells.count > MOST_CELLS)) {
        return;
    } else if (strcmp(name, "c") == 0) {
        end_cell(book);
    } else if (strcmp(name, "row") == 0) {
        rtl_grid_end_row(&book->grid);
        book->column = 0;
    }
}

static const struct sheet *sheet_named(const struct workbook *book, const char *name, size_t part)
{
    char wanted[80];
    if (part > 1)
        snprintf(wanted, sizeof wanted, "%.25s (%zu)", name, part);
    else
        snprintf(wanted, sizeof wanted, "%.31s", name);
    for (size_t i = 0; i < book->sheets.count; i++)
        if (rtl_span_is_any_case(rtl_span_trim(rtl_span_of(book->sheets.items[i].name)), wanted))
            return &book->sheets.items[i];
    return NULL;
}

static bool read_table(struct workbook *book, struct rtl_package *package, const char *name,
                       struct rtl_book *tables, struct rtl_error *err)
{
    enum { FULL_SHEET = (1 << 20) - 1 };
    const struct rtl_xml_visitor cells = {book, open_element, gather_text, close_element};
    const struct sheet *sheet = sheet_named(book, name, 1);
    book->grid.table = sheet ? rtl_book_add(tables, name, NULL, 0) : NULL;
    bool ok = true;
    for (size_t part = 2; ok && sheet && book->grid.table; part++) {
        ok = rtl_package_visit(package, sheet->part, &cells, err);
        /* Excel names a copy of a sheet the same way. */
        book->grid.awaits_header = rtl_table_rows(book->grid.table) >= FULL_SHEET;
        sheet = book->grid.awaits_header ? sheet_named(book, name, part) : NULL;
    }
    rtl_grid_finish(&book->grid);
    return ok && (!book->too_large || rtl_fail(err, "%s has over %d cells", name, MOST_CELLS));
}

bool rtl_read_workbook(const char *path, const char *const *names, struct rtl_book *tables,
                       struct rtl_error *err)
{
    struct workbook book = {0};
    struct rtl_package *package = NULL;
    const struct rtl_xml_visitor sheets = {.context = &book, .open = list_sheet};
    const struct rtl_xml_visitor relations = {.context = &book, .open = locate_sheet};
    const struct rtl_xml_visitor strings = {&book, open_element, gather_text, close_element};
    bool ok = rtl_package_open(path, &package, err) &&
              rtl_package_visit(package, "xl/workbook.xml", &sheets, err) &&
              rtl_package_visit(package, "xl/_rels/workbook.xml.rels", &relations, err) &&
              (!rtl_package_has(package, STRINGS_PART) ||
               rtl_package_visit(package, STRINGS_PART, &strings, err));
    for (; ok && *names; names++)
        ok = read_table(&book, package, *names, tables, err);
    rtl_package_close(package);
    free(book.sheets.items);
    free(book.shared.items);
    free(book.text.items);
    rtl_arena_free(&book.arena);
    return ok && (!book.out_of_memory || rtl_fail_memory(err));
}
