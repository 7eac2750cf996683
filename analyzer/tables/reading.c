/* Tables back from a workbook or a folder of CSV files, as any spreadsheet saves them. */
#include "tables/reading.h"

#include "syntax/csv_number.h"
#include "syntax/csv_writer.h"
#include "tables/grid.h"
#include "text/escape.h"

#include <dirent.h>
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <sys/stat.h>

/* "NAME.csv", also packed; or "BOOK-NAME.csv", as LibreOffice saves each sheet of a workbook. */
static int how_well_named(const char *file, const char *name)
{
    struct rtl_span stem = rtl_span_of(file);
    size_t size = strlen(name);
    stem.size -= rtl_has_suffix(file, ".gz") ? strlen(".gz") : 0;
    if (file[0] == '.' || stem.size < size + strlen(".csv"))
        return 0;
    stem.size -= strlen(".csv");
    if (strncasecmp(file + stem.size, ".csv", strlen(".csv")) != 0 ||
        strncasecmp(file + stem.size - size, name, size) != 0)
        return 0;
    return stem.size == size ? 2 : file[stem.size - size - 1] == '-';
}

static bool find_file(const char *folder, const char *name, char path[PATH_MAX])
{
    DIR *listing = opendir(folder);
    int best = 0;
    for (struct dirent *entry; listing && (entry = readdir(listing));) {
        int fit = how_well_named(entry->d_name, name);
        if (fit > best || (fit && fit == best && strcmp(entry->d_name, basename(path)) < 0)) {
            best = fit;
            snprintf(path, PATH_MAX, "%s/%s", folder, entry->d_name);
        }
    }
    if (listing)
        closedir(listing);
    return best > 0;
}

static bool is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool rtl_is_book(const char *path, const char *const *names)
{
    char found[PATH_MAX], head[4] = "";
    struct stat status;
    if (is_folder(path)) {
        while (*names && !find_file(path, *names, found))
            names++;
        return *names != NULL;
    }
    FILE *file = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "rb") : NULL;
    if (!file)
        return false;
    bool is_zip =
        fread(head, 1, sizeof head, file) == sizeof head && memcmp(head, "PK\3\4", 4) == 0;
    fclose(file);
    return is_zip || rtl_has_suffix(path, ".xlsx") || rtl_has_suffix(path, ".xls");
}

static bool is_header(const struct rtl_csv *csv)
{
    size_t filled = 0;
    for (size_t i = 0; i < csv->cell_count; i++) {
        if (rtl_csv_is_number(csv->cells[i]))
            return false;
        filled += csv->cells[i].size > 0;
    }
    return filled > 1 || (filled && rtl_span_is_any_case(csv->cells[0], RTL_NOTES_COLUMN));
}

/* A number in doubt matters only in a column of numbers, which is known at the end. */
struct column_doubt {
    bool has_text;
    char *message;
};

struct doubts {
    struct column_doubt *items;
    size_t count, capacity;
};

static void take_row(struct rtl_grid *grid, struct rtl_csv *csv, struct doubts *doubts)
{
    const bool is_past_units = rtl_table_rows(grid->table) > 0;
    if (!RTL_EXTEND(doubts, csv->cell_count)) {
        grid->table->out_of_memory = true;
        return;
    }
    for (size_t i = 0; i < csv->cell_count; i++) {
        struct column_doubt *column = &doubts->items[i];
        const struct rtl_span text = csv->cells[i];
        double number = NAN;
        if (!rtl_grid_holds_names(grid, i) && !rtl_csv_real(csv, (int)i, &number) &&
            !csv->has_doubt)
            column->has_text |= is_past_units && text.size && !rtl_span_is_any_case(text, "nan");
        if (csv->has_doubt && !column->message)
            grid->table->out_of_memory |= !(column->message = strdup(csv->doubt.message));
        csv->has_doubt = false;
        rtl_grid_set(grid, i, rtl_csv_unguarded(text), number);
    }
    rtl_grid_end_row(grid);
}

/* Also frees them. */
static bool check_doubts(struct doubts *doubts, bool ok, struct rtl_error *err)
{
    for (size_t i = 0; i < doubts->count; i++) {
        if (ok && doubts->items[i].message && !doubts->items[i].has_text)
            ok = rtl_fail(err, "%s", doubts->items[i].message);
        free(doubts->items[i].message);
    }
    free(doubts->items);
    return ok;
}

static bool read_csv(const char *path, struct rtl_table *table, struct rtl_error *err)
{
    struct rtl_input *input = NULL;
    struct rtl_csv csv = {0};
    struct rtl_grid grid = {.table = table};
    struct doubts doubts = {0};
    enum rtl_csv_read state = rtl_input_open(path, &input, err) ? RTL_CSV_END : RTL_CSV_FAILED;
    /* An empty table may be saved as a file with no header. */
    if (state == RTL_CSV_END && rtl_csv_has_header(rtl_input_window(input), is_header))
        state = rtl_csv_start(&csv, input, is_header, err) ? RTL_CSV_ROW : RTL_CSV_FAILED;
    for (; state == RTL_CSV_ROW; state = rtl_csv_next(&csv, err))
        take_row(&grid, &csv, &doubts);
    if (state == RTL_CSV_CUT_OFF)
        rtl_error_set(err, "is cut off in line %" PRIu64 "; make the report again", csv.line);
    rtl_grid_finish(&grid);
    rtl_csv_finish(&csv);
    rtl_input_close(input);
    return check_doubts(&doubts, state == RTL_CSV_END, err) ||
           rtl_error_prefix(err, "%s", basename(path));
}

static bool read_folder(const char *folder, const char *const *names, struct rtl_book *book,
                        struct rtl_error *err)
{
    for (char path[PATH_MAX]; *names; names++) {
        if (!find_file(folder, *names, path))
            continue;
        struct rtl_table *table = rtl_book_add(book, *names, NULL, 0);
        if (table && !read_csv(path, table, err))
            return false;
    }
    return true;
}

bool rtl_book_read(const char *path, const char *const *names, struct rtl_book *book,
                   struct rtl_error *err)
{
    return ((is_folder(path) ? read_folder : rtl_read_workbook)(path, names, book, err) &&
            rtl_book_check(book, err)) ||
           rtl_error_prefix(err, "%s", path);
}
