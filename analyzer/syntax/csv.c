/*
 * A cursor over the rows of a table, as tools write it and as spreadsheets save it again: any of ,
 * ; tab | between cells, any line ending, title and blank rows, padded cells.
 */
#include "syntax/csv.h"

#include "syntax/csv_number.h"
#include "text/letters.h"

#include <inttypes.h>
#include <stdlib.h>

enum { TITLE_LINE_LIMIT = 200 };

enum split { SPLIT_DONE, SPLIT_NO_NEWLINE, SPLIT_OPEN_QUOTE, SPLIT_TOO_WIDE, SPLIT_NO_MEMORY };

static bool is_newline(char c)
{
    return c == '\n' || c == '\r';
}

static const char *line_end(const char *p, const char *end)
{
    while (p < end && !is_newline(*p))
        p++;
    return p;
}

static const char *past_newline(const char *p, const char *end)
{
    p += p < end && *p == '\r';
    return p + (p < end && *p == '\n');
}

static const char *past_padding(const struct rtl_csv *csv, const char *p, const char *end)
{
    while (p < end && (*p == ' ' || *p == '\t') && *p != csv->delimiter)
        p++;
    return p;
}

static bool ends_cell(const struct rtl_csv *csv, const char *p, const char *end)
{
    return p == end || *p == csv->delimiter || is_newline(*p);
}

/* The quote that closes the cell whose text starts at `p`, or NULL. */
static const char *closing_quote(const struct rtl_csv *csv, const char *p, const char *end,
                                 bool *has_quotes)
{
    while ((p = memchr(p, '"', (size_t)(end - p)))) {
        if (ends_cell(csv, past_padding(csv, p + 1, end), end))
            return p;
        *has_quotes = true;
        p += p[1] == '"' ? 2 : 1;
    }
    return NULL;
}

static enum split add_cell(struct rtl_csv *csv, struct rtl_span cell)
{
    if (csv->cell_count == csv->cell_capacity) {
        size_t capacity = csv->cell_capacity ? csv->cell_capacity * 2 : 64;
        if (capacity > RTL_CSV_COLUMN_LIMIT)
            return SPLIT_TOO_WIDE;
        struct rtl_span *cells = realloc(csv->cells, capacity * sizeof *cells);
        if (!cells)
            return SPLIT_NO_MEMORY;
        csv->cells = cells;
        csv->cell_capacity = capacity;
    }
    csv->cells[csv->cell_count++] = cell;
    return SPLIT_DONE;
}

/* Splits the row at `*pos` and leaves `*pos` at its line ending. */
static enum split split_row(struct rtl_csv *csv, const char **pos, const char *end,
                            bool *has_quotes)
{
    csv->cell_count = 0;
    for (const char *p = *pos;; p++) {
        const char *begin = p = past_padding(csv, p, end);
        struct rtl_span cell;
        if (p < end && *p == '"') {
            const char *quote = closing_quote(csv, p + 1, end, has_quotes);
            if (!quote)
                return SPLIT_OPEN_QUOTE;
            cell = rtl_span_between(p + 1, quote);
            p = past_padding(csv, quote + 1, end);
        } else {
            while (!ends_cell(csv, p, end))
                p++;
            cell = rtl_span_trim(rtl_span_between(begin, p));
        }
        enum split added = add_cell(csv, cell);
        if (added != SPLIT_DONE)
            return added;
        if (p == end || *p != csv->delimiter) {
            *pos = p;
            return p == end ? SPLIT_NO_NEWLINE : SPLIT_DONE;
        }
    }
}

static struct rtl_span unquoted(const char *begin, const char *end)
{
    struct rtl_span cell = rtl_span_trim(rtl_span_between(begin, end));
    if (cell.size >= 2 && cell.data[0] == '"' && cell.data[cell.size - 1] == '"')
        return (struct rtl_span){cell.data + 1, cell.size - 2};
    return cell;
}

/* Takes cells from both ends of one line; the text column gets all that is left between them. */
static bool split_around_text(struct rtl_csv *csv, const char *begin, const char *end)
{
    size_t text = (size_t)csv->text_column, delimiters = 0;
    for (const char *p = begin; p < end; p++)
        delimiters += *p == csv->delimiter;
    if (delimiters + 1 < csv->column_count || text >= csv->column_count)
        return false;
    for (size_t i = 0; i < text; i++) {
        const char *stop = memchr(begin, csv->delimiter, (size_t)(end - begin));
        csv->cells[i] = unquoted(begin, stop);
        begin = stop + 1;
    }
    for (size_t i = csv->column_count - 1; i > text; i--) {
        const char *stop = memrchr(begin, csv->delimiter, (size_t)(end - begin));
        csv->cells[i] = unquoted(stop + 1, end);
        end = stop;
    }
    csv->cells[text] = unquoted(begin, end);
    csv->cell_count = csv->column_count;
    return true;
}

static size_t filled_cells(const struct rtl_csv *csv)
{
    size_t count = csv->cell_count;
    while (count && csv->cells[count - 1].size == 0)
        count--;
    return count;
}

/* Copies the cells to the scratch buffer, with "" as one quote. */
static bool undouble_quotes(struct rtl_csv *csv, size_t row_size)
{
    if (!RTL_RESERVE(&csv->scratch, row_size))
        return false;
    char *out = csv->scratch.items;
    for (size_t c = 0; c < csv->cell_count; c++) {
        struct rtl_span cell = csv->cells[c];
        const char *begin = out;
        for (size_t i = 0; i < cell.size; i++) {
            *out++ = cell.data[i];
            i += cell.data[i] == '"' && i + 1 < cell.size && cell.data[i + 1] == '"';
        }
        csv->cells[c] = rtl_span_between(begin, out);
    }
    return true;
}

static uint64_t count_line_feeds(struct rtl_span row)
{
    uint64_t count = 0;
    for (const char *at = row.data, *end = at + row.size;
         (at = memchr(at, '\n', (size_t)(end - at))); at++)
        count++;
    return count;
}

static enum rtl_csv_read fail_row(const struct rtl_csv *csv, enum split split,
                                  struct rtl_error *err)
{
    if (split == SPLIT_TOO_WIDE)
        rtl_error_set(err, "has more cells than the limit of %d", RTL_CSV_COLUMN_LIMIT);
    if (split == SPLIT_NO_MEMORY)
        rtl_fail_memory(err);
    rtl_error_prepend(err, "line %" PRIu64, csv->line);
    return RTL_CSV_FAILED;
}

static enum rtl_csv_read read_row(struct rtl_csv *csv, struct rtl_error *err)
{
    struct rtl_input *input = csv->input;
    const char *stop;
    bool has_quotes = false;
    enum split split;
    csv->line = csv->next_line++;
    for (;;) {
        stop = input->pos;
        split = split_row(csv, &stop, input->end, &has_quotes);
        if (split >= SPLIT_TOO_WIDE)
            return fail_row(csv, split, err);
        if (input->at_end || (split == SPLIT_DONE && input->end - stop >= 2))
            break;
        if (!rtl_input_widen(input, err))
            return fail_row(csv, SPLIT_DONE, err);
    }
    if (input->pos == input->end)
        return input->cut_off ? RTL_CSV_CUT_OFF : RTL_CSV_END;
    bool whole = split != SPLIT_OPEN_QUOTE && csv->cell_count >= csv->column_count;
    if (csv->text_column >= 0 && (!whole || filled_cells(csv) > csv->column_count)) {
        const char *line = line_end(input->pos, input->end);
        if ((whole || line < input->end) && split_around_text(csv, input->pos, line)) {
            stop = line;
            split = line < input->end ? SPLIT_DONE : SPLIT_NO_NEWLINE;
            whole = true;
            has_quotes = false;
        }
    }
    struct rtl_span row = rtl_span_between(input->pos, stop);
    /* A short last row with nothing after it, or with only zeros, is where the writer stopped. */
    bool stopped = split == SPLIT_NO_NEWLINE &&
                   (input->cut_off || stop[-1] == '\0' || (!whole && csv->cell_count > 1));
    if (split == SPLIT_OPEN_QUOTE || stopped)
        return RTL_CSV_CUT_OFF;
    input->pos = past_newline(stop, input->end);
    csv->next_line += count_line_feeds(row);
    if (has_quotes && !undouble_quotes(csv, row.size))
        return fail_row(csv, SPLIT_NO_MEMORY, err);
    return RTL_CSV_ROW;
}

enum rtl_csv_read rtl_csv_next(struct rtl_csv *csv, struct rtl_error *err)
{
    enum rtl_csv_read read;
    if (csv->has_doubt) {
        *err = csv->doubt;
        return RTL_CSV_FAILED;
    }
    do
        read = read_row(csv, err);
    while (read == RTL_CSV_ROW && filled_cells(csv) == 0);
    return read;
}

/* Sets the delimiter and the line, and returns where the header's line starts; else NULL. */
static const char *find_header(struct rtl_csv *csv, struct rtl_span head, rtl_csv_header_test *test)
{
    const char *line = head.data, *end = head.data + head.size;
    for (csv->next_line = 1; line < end && csv->next_line <= TITLE_LINE_LIMIT; csv->next_line++) {
        const char *stop = line_end(line, end);
        for (const char *delimiter = ",;\t|"; *delimiter; delimiter++) {
            const char *pos = line;
            bool has_quotes;
            csv->delimiter = *delimiter;
            if (split_row(csv, &pos, stop, &has_quotes) == SPLIT_NO_NEWLINE && test(csv))
                return line;
        }
        line = past_newline(stop, end);
    }
    return NULL;
}

bool rtl_csv_has_header(struct rtl_span head, rtl_csv_header_test *test)
{
    struct rtl_csv csv = {0};
    /* Searching the lines of a JSON object takes as long as reading a small trace. */
    const struct rtl_span text = rtl_span_trim(head);
    const bool is_json = rtl_span_starts(text, "{") &&
                         rtl_span_starts(rtl_span_trim(rtl_span_after(text, "{")), "\"");
    bool found = head.size && !is_json && find_header(&csv, head, test);
    rtl_csv_finish(&csv);
    return found;
}

/* By the numbers in the rest of the window that only one mark can explain. */
static void find_decimal_mark(struct rtl_csv *csv)
{
    struct rtl_csv ahead = {.delimiter = csv->delimiter};
    const char *end = csv->input->end;
    int64_t points = 0, commas = 0;
    bool has_quotes;
    for (const char *at = csv->input->pos; at < end; at = past_newline(at, end)) {
        const enum split split = split_row(&ahead, &at, end, &has_quotes);
        if (split > (csv->input->at_end ? SPLIT_NO_NEWLINE : SPLIT_DONE))
            break;
        for (size_t i = 0; i < ahead.cell_count; i++) {
            const char mark = rtl_csv_mark_shown_by(ahead.cells[i]);
            points += mark == '.';
            commas += mark == ',';
        }
    }
    csv->decimal_mark = (char)(points > commas ? '.' : commas > points ? ',' : 0);
    free(ahead.cells);
}

bool rtl_csv_start(struct rtl_csv *csv, struct rtl_input *input, rtl_csv_header_test *test,
                   struct rtl_error *err)
{
    *csv = (struct rtl_csv){.input = input, .text_column = -1};
    if (!rtl_input_as_text(input, err))
        return false;
    const char *header = find_header(csv, rtl_input_window(input), test);
    if (!header)
        return rtl_fail(err, "has no known header in its first %d lines", TITLE_LINE_LIMIT);
    input->pos = header;
    enum rtl_csv_read read = read_row(csv, err);
    if (read != RTL_CSV_ROW)
        return read != RTL_CSV_FAILED && rtl_fail(err, "is cut off inside its header");
    csv->column_count = filled_cells(csv);
    find_decimal_mark(csv);
    return true;
}

void rtl_csv_finish(struct rtl_csv *csv)
{
    free(csv->cells);
    free(csv->scratch.items);
    *csv = (struct rtl_csv){0};
}

int rtl_csv_column(const struct rtl_csv *csv, const char *names)
{
    for (struct rtl_span name; rtl_next_alternative(&names, &name);)
        for (size_t i = 0; i < csv->cell_count; i++)
            if (rtl_letters_equal(csv->cells[i], name))
                return (int)i;
    return -1;
}
