/* Writes tables as a workbook. */
#include "tables/tables.h"

#include "io/draft.h"
#include "model/cell.h"
#include "text/escape.h"

#include <errno.h>
#include <string.h>
#include <xlsxwriter.h>

enum {
    ROWS_ON_A_SHEET = LXW_ROW_MAX - 1,
    NAME_BEFORE_PART = LXW_SHEETNAME_MAX - 6,
    LONGEST_TEXT = 32767,
    ROWS_TO_FIT = 500,
    WIDEST_COLUMN = 90,
    FILTER_BUTTON_WIDTH = 4,
    NUMBER_FORMATS = RTL_COL_PERCENT_TEXT + 1,
};

/* A double holds no more digits than this, and an id must not be rounded. */
static const int64_t largest_exact = 999999999999999;

struct workbook {
    lxw_workbook *file;
    lxw_format *header, *numbers[NUMBER_FORMATS];
    struct rtl_arena arena;
    lxw_error status;
    int write_error;
};

/* The library does not look whether its writes succeed, so errno must tell. */
static void check(struct workbook *book, lxw_error status)
{
    if (errno == ENOSPC || errno == EDQUOT || errno == EFBIG || errno == EIO)
        book->write_error = errno;
    if (book->write_error && status == LXW_NO_ERROR)
        status = LXW_ERROR_ZIP_FILE_OPERATION;
    if (book->status == LXW_NO_ERROR)
        book->status = status;
}

static void add_formats(struct workbook *book)
{
    static const char *const patterns[NUMBER_FORMATS] = {
        [RTL_COL_INTEGER] = "0",      [RTL_COL_PERCENT] = "0.00", [RTL_COL_FRACTION] = "0.0000",
        [RTL_COL_NS] = "#,##0",       [RTL_COL_US] = "#,##0.000", [RTL_COL_MS] = "#,##0.000",
        [RTL_COL_DURATION] = "#,##0", [RTL_COL_BYTES] = "#,##0",
    };
    for (size_t type = 0; type < NUMBER_FORMATS; type++) {
        /* The library would hash a second format of the same pattern again for every cell. */
        for (size_t other = 0; patterns[type] && other < type; other++)
            if (patterns[other] && strcmp(patterns[other], patterns[type]) == 0)
                book->numbers[type] = book->numbers[other];
        if (patterns[type] && !book->numbers[type] &&
            (book->numbers[type] = workbook_add_format(book->file)))
            format_set_num_format(book->numbers[type], patterns[type]);
    }
    book->header = workbook_add_format(book->file);
    if (book->header) {
        format_set_bold(book->header);
        format_set_bottom(book->header, LXW_BORDER_THIN);
    }
}

/* A workbook spells a control code as _x000D_, so a text that looks so has its "_" spelled too. */
static bool looks_escaped(const char *at)
{
    enum { DIGITS = 4 };
    return at[0] == '_' && at[1] == 'x' && strspn(at + 2, "0123456789abcdefABCDEF") == DIGITS &&
           at[2 + DIGITS] && (at[2 + DIGITS] == '_' || (unsigned char)at[2 + DIGITS] < ' ');
}

/* NULL when out of memory. */
static const char *escape(struct rtl_arena *arena, const char *text)
{
    static const char underscore[] = "_x005F_";
    size_t count = 0;
    for (const char *at = text; (at = strstr(at, "_x")); at++)
        count += looks_escaped(at);
    if (!count)
        return text;
    char *escaped = rtl_arena_alloc(arena, strlen(text) + count * strlen(underscore) + 1),
         *to = escaped;
    for (; to && *text; text++) {
        if (looks_escaped(text))
            to = stpcpy(to, underscore);
        else
            *to++ = *text;
    }
    if (to)
        *to = '\0';
    return escaped;
}

static void put_text(struct workbook *book, lxw_worksheet *sheet, size_t row, size_t column,
                     const char *text, lxw_format *format)
{
    text = rtl_valid_utf8(&book->arena, text);
    text = text ? escape(&book->arena, text) : NULL;
    if (text && strlen(text) > LONGEST_TEXT) {
        int size = LONGEST_TEXT - (int)strlen("...");
        while ((text[size] & 0xc0) == 0x80)
            size--;
        text = rtl_arena_format(&book->arena, "%.*s...", size, text);
    }
    check(book, text
                    ? worksheet_write_string(sheet, (lxw_row_t)row, (lxw_col_t)column, text, format)
                    : LXW_ERROR_MEMORY_MALLOC_FAILED);
}

static void put_cell(struct workbook *book, lxw_worksheet *sheet, const struct rtl_table *table,
                     size_t row, size_t column, const struct rtl_cell *cell)
{
    const struct rtl_column *kind = &table->columns.items[column];
    bool too_long = cell->type == RTL_CELL_INTEGER && kind->type == RTL_COL_INTEGER &&
                    (cell->integer > largest_exact || cell->integer < -largest_exact);
    rtl_cell_buffer buffer;
    if (rtl_cell_is_number(kind, cell) && !too_long)
        check(book, worksheet_write_number(sheet, (lxw_row_t)row, (lxw_col_t)column,
                                           rtl_cell_number(kind, cell), book->numbers[kind->type]));
    else if (cell->type != RTL_CELL_EMPTY)
        put_text(book, sheet, row, column, rtl_cell_exact(table, column, cell, buffer), NULL);
}

static void fit_columns(struct workbook *book, lxw_worksheet *sheet, const struct rtl_table *table)
{
    size_t rows = rtl_table_rows(table), step = rows / ROWS_TO_FIT + 1,
           count = table->columns.count;
    size_t *widths = calloc(count + 1, sizeof *widths);
    check(book, widths ? LXW_NO_ERROR : LXW_ERROR_MEMORY_MALLOC_FAILED);
    for (size_t row = 0; widths && row < rows; row += step) {
        for (size_t column = 0; column < count; column++) {
            rtl_cell_buffer buffer;
            size_t size = rtl_text_width(
                rtl_cell_rounded(table, column, &rtl_table_row(table, row)[column], buffer));
            size_t commas = table->columns.items[column].type == RTL_COL_TEXT ? 0 : size / 3;
            widths[column] = RTL_MAX(widths[column], size + commas + 2);
        }
    }
    for (size_t column = 0; widths && column < count; column++) {
        size_t width = RTL_MAX(widths[column], rtl_text_width(table->columns.items[column].name) +
                                                   FILTER_BUTTON_WIDTH);
        check(book, worksheet_set_column(sheet, (lxw_col_t)column, (lxw_col_t)column,
                                         (double)RTL_MIN(width, (size_t)WIDEST_COLUMN), NULL));
    }
    free(widths);
}

static void note_part(struct workbook *book, lxw_worksheet *sheet, const struct rtl_table *table,
                      size_t first, size_t count)
{
    const size_t rows = rtl_table_rows(table);
    char note[160];
    snprintf(note, sizeof note, "Rows %zu to %zu of %zu, which are too many for one sheet.%s",
             first + 1, first + count, rows,
             first + count < rows ? " The next sheet goes on." : "");
    check(book, worksheet_write_comment(sheet, 0, 0, note));
    worksheet_show_comments(sheet);
}

static void put_sheet(struct workbook *book, const struct rtl_table *table, const char *name,
                      size_t first, size_t count)
{
    lxw_worksheet *sheet = workbook_add_worksheet(book->file, name);
    if (!sheet) {
        check(book, LXW_ERROR_CREATING_TMPFILE);
        return;
    }
    if (count < rtl_table_rows(table))
        note_part(book, sheet, table, first, count);
    size_t width = table->columns.count;
    fit_columns(book, sheet, table);
    for (size_t column = 0; column < width; column++)
        put_text(book, sheet, 0, column, table->columns.items[column].name, book->header);
    worksheet_freeze_panes(sheet, 1, 0);
    check(book, worksheet_autofilter(sheet, 0, 0, (lxw_row_t)count, (lxw_col_t)(width - 1)));
    for (size_t row = 0; row < count && book->status == LXW_NO_ERROR; row++)
        for (size_t column = 0; column < width; column++)
            put_cell(book, sheet, table, row + 1, column,
                     &rtl_table_row(table, first + row)[column]);
}

/* Excel allows few characters, and no two names alike in any letter case. */
static void name_sheet(struct workbook *book, const char *wanted, char *name, size_t size)
{
    const char *valid = rtl_valid_utf8(&book->arena, wanted);
    for (size_t attempt = 1; attempt < LXW_ROW_MAX; attempt++) {
        size_t length =
            valid ? strnlen(valid, attempt > 1 ? NAME_BEFORE_PART : LXW_SHEETNAME_MAX) : 0;
        while (length && (valid[length] & 0xc0) == 0x80)
            length--;
        for (size_t i = 0; i < length; i++)
            name[i] =
                (char)(strchr("[]:*?/\\'", valid[i]) || (unsigned char)valid[i] < ' ' ? '_'
                                                                                      : valid[i]);
        name[length] = '\0';
        if (attempt > 1)
            snprintf(name + length, size - length, " (%zu)", attempt);
        if (workbook_validate_sheet_name(book->file, name) != LXW_ERROR_SHEETNAME_ALREADY_USED)
            return;
    }
}

/* A table too long for one sheet goes on in "NAME (2)". */
static void put_table(struct workbook *book, const struct rtl_table *table)
{
    size_t rows = rtl_table_rows(table), first = 0;
    char name[2 * LXW_SHEETNAME_MAX];
    for (size_t part = 1; first < rows || part == 1; part++, first += ROWS_ON_A_SHEET) {
        const char *wanted = part == 1 ? table->name
                                       : rtl_arena_format(&book->arena, "%.*s (%zu)",
                                                          NAME_BEFORE_PART, table->name, part);
        name_sheet(book, wanted ? wanted : "", name, sizeof name);
        put_sheet(book, table, name, first, RTL_MIN(rows - first, (size_t)ROWS_ON_A_SHEET));
    }
}

static bool write_xlsx(const struct rtl_book *tables, const struct rtl_destination *to,
                       struct rtl_error *err)
{
    struct rtl_draft draft;
    if (!rtl_draft_begin(&draft, to->path, to->input, err))
        return false;
    errno = 0;
    lxw_workbook_options options = {.constant_memory = true, .tmpdir = getenv("TMPDIR")};
    struct workbook book = {.file = workbook_new_opt(draft.temporary, &options)};
    if (book.file) {
        add_formats(&book);
        for (size_t i = 0; i < tables->tables.count; i++)
            put_table(&book, tables->tables.items[i]);
        check(&book, workbook_close(book.file));
    } else {
        book.status = LXW_ERROR_MEMORY_MALLOC_FAILED;
    }
    bool ok =
        book.status == LXW_NO_ERROR
            ? rtl_draft_commit(&draft, err)
            : rtl_fail(err, "%s: cannot write it, or its parts in TMPDIR: %s", to->path,
                       book.write_error ? strerror(book.write_error) : lxw_strerror(book.status));
    rtl_draft_discard(&draft);
    rtl_arena_free(&book.arena);
    return ok;
}

const struct rtl_table_format rtl_format_xlsx = {
    .extensions = {".xlsx"},
    .kind = {"a workbook", .classify = rtl_classify_workbook},
    .write = write_xlsx,
};
