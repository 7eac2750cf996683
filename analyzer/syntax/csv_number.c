/* Numbers in a CSV file's cells, as spreadsheets of any locale print them. */
#include "syntax/csv_number.h"

#include "text/number.h"

#include <inttypes.h>

enum {
    TEXT_LIMIT = 96,
    /* A spreadsheet's General format shows six digits of a number that has twelve or more. */
    USELESS_DIGITS = 9,
    USELESS_MISSING = 4,
};

struct plain_number {
    char text[TEXT_LIMIT];
    size_t size;
    double value;
    int digits;         /* in the mantissa */
    int missing_digits; /* places before the decimal point that an exponent leaves unstated */
};

/* Without the wrappings that keep a spreadsheet from rounding: ="123" and '123. */
static struct rtl_span unwrapped(struct rtl_span cell)
{
    cell = rtl_span_trim(cell);
    if (cell.size >= 3 && rtl_span_starts(cell, "=\"") && rtl_span_ends(cell, "\""))
        return (struct rtl_span){cell.data + 2, cell.size - 3};
    if (rtl_span_starts(cell, "'"))
        return (struct rtl_span){cell.data + 1, cell.size - 1};
    return cell;
}

static size_t group_mark_size(struct rtl_span rest)
{
    static const char *const marks[] = {".", ",", " ", "'", "\u00a0", "\u202f", "\u2019"};
    for (size_t i = 0; i < sizeof marks / sizeof *marks; i++)
        if (rtl_span_starts(rest, marks[i]))
            return strlen(marks[i]);
    return 0;
}

/* Copies the digits before the decimal mark. Groups have three, or two before the last, as in
 * India. */
static bool take_whole_part(struct rtl_span *rest, char mark, struct plain_number *out)
{
    const bool may_have_groups =
        !rtl_span_starts(*rest, "0") && !rtl_span_has(*rest, "E") && !rtl_span_has(*rest, "e");
    for (bool is_first = true;; is_first = false) {
        size_t digits = 0;
        while (digits < rest->size && rtl_is_digit(rest->data[digits]))
            out->text[out->size++] = rest->data[digits++];
        out->digits += (int)digits;
        *rest = (struct rtl_span){rest->data + digits, rest->size - digits};
        const size_t separator = rest->size && *rest->data != mark ? group_mark_size(*rest) : 0;
        if (!separator)
            return is_first || digits == 3;
        if (!may_have_groups || digits > 3 || digits < (is_first ? 1 : 2))
            return false;
        *rest = (struct rtl_span){rest->data + separator, rest->size - separator};
    }
}

/* Rewrites a number that has this decimal mark as C would have it. False if it is none. */
static bool make_plain(struct rtl_span cell, char mark, struct plain_number *out)
{
    struct rtl_span rest = unwrapped(cell);
    if (!rest.size || rest.size >= TEXT_LIMIT)
        return false;
    out->size = 0;
    out->digits = out->missing_digits = 0;
    if (*rest.data == '-' || *rest.data == '+') {
        out->text[out->size++] = *rest.data++;
        rest.size--;
    }
    if (!take_whole_part(&rest, mark, out))
        return false;
    const int whole_digits = out->digits;
    size_t at = 0;
    if (rest.size && *rest.data == mark)
        for (out->text[out->size++] = '.', at = 1; at < rest.size && rtl_is_digit(rest.data[at]);
             out->digits++)
            out->text[out->size++] = rest.data[at++];
    const int decimals = out->digits - whole_digits;
    int64_t exponent = 0;
    if (at < rest.size && (rest.data[at] | 0x20) == 'e' &&
        rtl_parse_scaled((struct rtl_span){rest.data + at + 1, rest.size - at - 1}, 0, &exponent))
        out->missing_digits =
            exponent > decimals && exponent < TEXT_LIMIT ? (int)exponent - decimals : 0;
    memcpy(out->text + out->size, rest.data + at, rest.size - at);
    out->size += rest.size - at;
    return !memchr(rest.data + at, '.', rest.size - at) &&
           rtl_parse_real((struct rtl_span){out->text, out->size}, &out->value);
}

static bool has_mark(struct rtl_span cell)
{
    return cell.size && cell.size < TEXT_LIMIT &&
           (memchr(cell.data, '.', cell.size) || memchr(cell.data, ',', cell.size));
}

bool rtl_csv_is_number(struct rtl_span cell)
{
    struct plain_number plain;
    return make_plain(cell, '.', &plain) || make_plain(cell, ',', &plain);
}

char rtl_csv_mark_shown_by(struct rtl_span cell)
{
    struct plain_number plain;
    if (!has_mark(cell))
        return 0;
    const bool with_point = make_plain(cell, '.', &plain),
               with_comma = make_plain(cell, ',', &plain);
    return (char)(with_point == with_comma ? 0 : with_point ? '.' : ',');
}

static bool doubt(struct rtl_csv *csv, int column, const char *why)
{
    if (!csv->has_doubt)
        rtl_error_set(&csv->doubt,
                      "line %" PRIu64
                      ", column %d: %.*s %s; save the file with plain numbers, such as 1234.5",
                      csv->line, column + 1, RTL_SPAN_ARGS(rtl_csv_cell(csv, column)), why);
    csv->has_doubt = true;
    return false;
}

/*
 * With no number to go by, the delimiter suggests a mark, since the locales that write semicolons
 * have a decimal comma. That is taken for thousands in a whole number, and for the plain form that
 * tools write. Else 0.
 */
static char assumed_mark(const struct rtl_csv *csv, struct rtl_span cell, bool is_whole)
{
    const bool has_point = memchr(cell.data, '.', cell.size) != NULL;
    if (csv->delimiter == ',')
        return has_point != is_whole ? '.' : 0;
    return csv->delimiter == ';' && has_point && is_whole ? ',' : 0;
}

static bool read_number(struct rtl_csv *csv, int column, bool is_whole, struct plain_number *plain)
{
    const struct rtl_span cell = rtl_csv_cell(csv, column);
    if (!has_mark(cell))
        return make_plain(cell, '.', plain);
    if (csv->decimal_mark && !csv->mark_is_assumed && make_plain(cell, csv->decimal_mark, plain))
        return true;
    if (!rtl_csv_is_number(cell))
        return false;
    const char shown = rtl_csv_mark_shown_by(cell),
               mark = (char)(shown ? shown : assumed_mark(csv, cell, is_whole));
    if (!mark)
        return doubt(csv, column,
                     "may have decimals or thousands, and no other number tells which");
    if (csv->decimal_mark && csv->decimal_mark != mark)
        return doubt(csv, column,
                     mark == ',' ? "does not go with the decimal point of other numbers"
                                 : "does not go with the decimal comma of other numbers");
    csv->decimal_mark = mark;
    csv->mark_is_assumed = !shown;
    return make_plain(cell, mark, plain);
}

enum rtl_csv_number rtl_csv_integer(struct rtl_csv *csv, int column, int64_t *value)
{
    struct rtl_span cell = rtl_csv_cell(csv, column);
    struct plain_number plain;
    uint64_t digits = 0;
    if (cell.size == 0)
        return RTL_CSV_EMPTY;
    const char *end = cell.data + cell.size;
    if (cell.size <= 19 && rtl_scan_digits(cell.data, end, &digits) == end) {
        *value = (int64_t)digits;
        return RTL_CSV_EXACT;
    }
    if (rtl_span_starts(cell, "0x"))
        return rtl_parse_integer(cell, value) ? RTL_CSV_EXACT : RTL_CSV_NOT_A_NUMBER;
    if (!read_number(csv, column, true, &plain) ||
        !rtl_parse_integer((struct rtl_span){plain.text, plain.size}, value))
        return RTL_CSV_NOT_A_NUMBER;
    if (plain.digits <= USELESS_DIGITS && plain.missing_digits >= USELESS_MISSING)
        return RTL_CSV_DIGITS_LOST;
    return plain.missing_digits ? RTL_CSV_ROUNDED : RTL_CSV_EXACT;
}

bool rtl_csv_real(struct rtl_csv *csv, int column, double *value)
{
    struct plain_number plain;
    if (!read_number(csv, column, false, &plain))
        return false;
    *value = plain.value;
    return true;
}
