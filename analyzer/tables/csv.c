/* Writes each table as a CSV file in a folder, or one table by itself. */
#include "tables/tables.h"

#include "base/parallel.h"
#include "io/output.h"
#include "model/cell.h"
#include "syntax/csv_writer.h"

#include <limits.h>
#include <stdatomic.h>
#include <unistd.h>

static void put_row(struct rtl_csv_writer *writer, struct rtl_output *out,
                    const struct rtl_table *table, size_t row)
{
    const struct rtl_cell *cells = rtl_table_row(table, row);
    for (size_t column = 0, width = table->columns.count; column < width; column++) {
        rtl_cell_buffer buffer;
        const struct rtl_cell *cell = &cells[column];
        const struct rtl_column *kind = &table->columns.items[column];
        if (cell->type == RTL_CELL_TEXT)
            rtl_csv_put_string(writer, out, cell->text, rtl_cell_text(table, cell));
        else if (rtl_cell_is_number(kind, cell))
            out->next = rtl_cell_put_number(rtl_output_room(out, RTL_NUMBER_ROOM), kind, cell);
        else
            rtl_output_text(out, rtl_cell_exact(table, column, cell, buffer));
        rtl_output_char(out, column + 1 < width ? ',' : '\n');
    }
}

/* False when out of memory. */
static bool put_table(struct rtl_output *out, const struct rtl_table *table)
{
    struct rtl_csv_writer writer = {0};
    for (size_t column = 0; column < table->columns.count; column++) {
        rtl_csv_put_text(&writer, out, table->columns.items[column].name);
        rtl_output_char(out, column + 1 < table->columns.count ? ',' : '\n');
    }
    for (size_t row = 0; !out->failure && row < rtl_table_rows(table); row++)
        put_row(&writer, out, table, row);
    rtl_csv_writer_free(&writer);
    return !writer.out_of_memory && !table->out_of_memory;
}

/* An earlier report's notes would pass for this one's. */
static void remove_old_notes(const char *folder)
{
    char path[PATH_MAX], header[sizeof RTL_NOTES_COLUMN "\n"] = "";
    snprintf(path, sizeof path, "%s/" RTL_NOTES_SHEET ".csv", folder);
    FILE *file = fopen(path, "re");
    if (file && fgets(header, sizeof header, file) && strcmp(header, RTL_NOTES_COLUMN "\n") == 0)
        unlink(path);
    if (file)
        fclose(file);
}

static bool write_table(const struct rtl_table *table, const char *path, const char *input,
                        struct rtl_error *err)
{
    struct rtl_output out = {0};
    const bool ok = rtl_output_open(&out, path, input, err) &&
                    (put_table(&out, table) || rtl_fail_memory(err)) &&
                    rtl_output_commit(&out, err);
    rtl_output_discard(&out);
    return ok;
}

static bool write_csv_file(const struct rtl_book *book, const struct rtl_destination *to,
                           struct rtl_error *err)
{
    return write_table(*book->tables.items, to->path, to->input, err);
}

struct folder {
    const struct rtl_book *book;
    const struct rtl_destination *to;
    bool has_made_rows; /* the tables that are written in this round */
    atomic_flag has_failed;
    struct rtl_error *err;
};

static void write_member(void *context, size_t index)
{
    struct folder *folder = context;
    const struct rtl_table *table = folder->book->tables.items[index];
    struct rtl_arena arena = {0};
    struct rtl_error err;
    if ((table->maker.make != NULL) != folder->has_made_rows)
        return;
    const char *path = rtl_arena_format(&arena, "%s/%s.csv", folder->to->path, table->name);
    if (!(path ? write_table(table, path, folder->to->input, &err) : rtl_fail_memory(&err)) &&
        !atomic_flag_test_and_set(&folder->has_failed))
        *folder->err = err;
    rtl_arena_free(&arena);
}

static bool write_csv_folder(const struct rtl_book *book, const struct rtl_destination *to,
                             struct rtl_error *err)
{
    enum { MOST_FILES_AT_ONCE = 4 }; /* most of the time is a wait for the disk */
    struct folder folder = {book, to, false, ATOMIC_FLAG_INIT, err};
    if (!rtl_make_folder(to->path, err))
        return false;
    rtl_parallel_for(book->tables.count, MOST_FILES_AT_ONCE, write_member, &folder);
    folder.has_made_rows = true; /* and may share what they are made from */
    rtl_parallel_for(book->tables.count, 1, write_member, &folder);
    const bool ok = !atomic_flag_test_and_set(&folder.has_failed);
    /* A report with no timeline leaves the sheets that those notes are about. */
    if (ok && !rtl_book_table(book, RTL_NOTES_SHEET) && rtl_book_table(book, "gpu_timeline"))
        remove_old_notes(to->path);
    return ok;
}

/* `compare` makes RUN::column and column__RUN_diff of a column. */
static struct rtl_span without_run(struct rtl_span name)
{
    if (rtl_span_has(name, "::"))
        return rtl_span_after(name, "::");
    const char *mark = memmem(name.data, name.size, "__", 2);
    return mark ? rtl_span_between(name.data, mark) : name;
}

static bool has_column(const struct rtl_table *table, struct rtl_span name)
{
    for (size_t i = 0; i < table->columns.count; i++)
        if (rtl_span_equal(without_run(rtl_span_of(table->columns.items[i].name)),
                           without_run(name)))
            return true;
    return false;
}

/* Options add columns, so most of the shorter header must be in the other. */
static enum rtl_existing classify_sheet(const struct rtl_found_file *found,
                                        const struct rtl_file_kind *kind)
{
    const struct rtl_table *table = kind->detail;
    struct rtl_span rest = found->head;
    size_t columns = 0, shared = 0;
    for (struct rtl_span header = rtl_span_take_until(&rest, '\n'); header.size; columns++)
        shared += has_column(table, rtl_span_take_until(&header, ','));
    const bool is_alike = table->columns.count == 1
                              ? shared == columns
                              : 2 * shared > RTL_MIN(columns, table->columns.count);
    /* pandas writes a table with no columns as one blank line. */
    return (columns && is_alike) || !rtl_span_trim(found->head).size ? RTL_SAME_KIND
                                                                     : RTL_OTHER_FILE;
}

struct rtl_file_kind rtl_kind_of_sheet(const struct rtl_table *table)
{
    return (struct rtl_file_kind){"that sheet of a report", .classify = classify_sheet,
                                  .detail = table};
}

const struct rtl_table_format rtl_format_csv_folder = {.write = write_csv_folder},
                              rtl_format_csv_file = {.write = write_csv_file};
