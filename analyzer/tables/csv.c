/* Writes each table as a CSV file in a folder, or one table by itself. */
#include "tables/tables.h"

#include "base/parallel.h"
#include "base/tasks.h"
#include "io/output.h"
#include "model/cell.h"
#include "syntax/csv_writer.h"

#include <limits.h>
#include <stdatomic.h>
#include <unistd.h>

enum { CELLS_OF_A_BLOCK = 1 << 15 };

struct block {
    size_t first, end; /* rows */
    RTL_ARRAY(char) text;
    bool out_of_memory;
};

struct writing {
    const struct rtl_table *table;
    struct rtl_csv_writer writer;
    struct block blocks[RTL_MOST_TASKS];
};

static void format_rows(void *context, size_t slot, size_t thread)
{
    struct writing *writing = context;
    const struct rtl_table *table = writing->table;
    const size_t width = table->columns.count;
    struct block block = writing->blocks[slot];
    struct rtl_cell *copies = table->maker.copy ? malloc(width * sizeof *copies) : NULL;
    (void)thread;
    block.out_of_memory = table->maker.copy && !copies;
    for (size_t row = block.first; row < block.end && !block.out_of_memory; row++) {
        if (copies)
            table->maker.copy(table->maker.context, row, copies);
        const struct rtl_cell *cell = copies ? copies : rtl_table_row(table, row);
        for (size_t column = 0; column < width; column++, cell++) {
            const struct rtl_span text =
                cell->type == RTL_CELL_TEXT
                    ? rtl_csv_learn(&writing->writer, cell->text, rtl_cell_text(table, cell))
                    : (struct rtl_span){0};
            if ((block.out_of_memory =
                     !RTL_RESERVE(&block.text, block.text.count + text.size + RTL_NUMBER_ROOM)))
                break;
            char *to = block.text.items + block.text.count;
            rtl_cell_buffer buffer;
            to = text.data ? mempcpy(to, text.data, text.size)
                 : rtl_cell_is_number(&table->columns.items[column], cell)
                     ? rtl_cell_put_number(to, &table->columns.items[column], cell)
                     : stpcpy(to, rtl_cell_exact(table, column, cell, buffer));
            *to++ = column + 1 < width ? ',' : '\n';
            block.text.count = (size_t)(to - block.text.items);
        }
    }
    free(copies);
    writing->blocks[slot] = block;
}

/* False when out of memory. Rows that are made as they are asked for are taken block by block. */
static bool put_rows(struct writing *writing, struct rtl_output *out)
{
    const struct rtl_table *table = writing->table;
    const size_t rows = rtl_table_rows(table),
                 step = CELLS_OF_A_BLOCK / (table->columns.count + 1) + 1;
    struct rtl_tasks tasks;
    bool ok = true;
    for (rtl_str id = 0; id < rtl_strtab_limit(&table->strings); id++)
        rtl_csv_learn(&writing->writer, id, rtl_strtab_text(&table->strings, id));
    if (writing->writer.out_of_memory)
        return false;
    rtl_tasks_open(&tasks, format_rows, writing);
    for (size_t first = 0; ok && !out->failure && (first < rows || rtl_tasks_pending(&tasks));) {
        if (first < rows &&
            !(table->maker.make ? rtl_tasks_pending(&tasks) : rtl_tasks_are_full(&tasks))) {
            struct block *block = &writing->blocks[rtl_tasks_next_slot(&tasks)];
            block->first = first;
            block->end = first = RTL_MIN(first + step, rows);
            block->text.count = 0;
            rtl_tasks_add(&tasks);
            continue;
        }
        const struct block *block = &writing->blocks[rtl_tasks_take(&tasks)];
        if ((ok = !block->out_of_memory) && block->text.count)
            rtl_output_bytes(out, block->text.items, block->text.count);
    }
    rtl_tasks_close(&tasks);
    return ok;
}

/* False when out of memory. */
static bool put_table(struct rtl_output *out, const struct rtl_table *table)
{
    struct writing writing = {.table = table};
    for (size_t column = 0; column < table->columns.count; column++) {
        rtl_csv_put_text(&writing.writer, out, table->columns.items[column].name);
        rtl_output_char(out, column + 1 < table->columns.count ? ',' : '\n');
    }
    const bool ok = put_rows(&writing, out);
    for (size_t i = 0; i < RTL_MOST_TASKS; i++)
        free(writing.blocks[i].text.items);
    rtl_csv_writer_free(&writing.writer);
    return ok && !writing.writer.out_of_memory && !table->out_of_memory;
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
    bool takes_long_ones; /* in this round */
    atomic_flag has_failed;
    struct rtl_error *err;
};

static void write_member(void *context, size_t index)
{
    struct folder *folder = context;
    const struct rtl_table *table = folder->book->tables.items[index];
    struct rtl_arena arena = {0};
    struct rtl_error err;
    if ((table->maker.make || rtl_table_rows(table) * table->columns.count >
                                  4 * (size_t)CELLS_OF_A_BLOCK) != folder->takes_long_ones)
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
    folder.takes_long_ones = true; /* which use all processors, or share what rows are made from */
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
    const char *colons = memmem(name.data, name.size, "::", 2),
               *mark = memmem(name.data, name.size, "__", 2);
    return colons ? rtl_span_between(colons + 2, name.data + name.size)
           : mark ? rtl_span_between(name.data, mark)
                  : name;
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
