/* Numbers in cells, as spreadsheets of any locale print them. */
#include "syntax/csv.h"
#include "text/number.h"

enum {
    TEXT_LIMIT = 96,
    /* A spreadsheet's General format shows six digits of a number that has twelve or more. */
    USELESS_DIGITS = 9,
    USELESS_MISSING = 4,
};

struct plain_number {
    char text[TEXT_LIMIT];
    size_t size;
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

/* Where the decimal mark is, or the cell's size if it has none. */
static size_t decimal_mark(struct rtl_span cell, char delimiter, bool whole)
{
    size_t last = cell.size, marks = 0, following = 0;
    bool mixed = false;
    for (size_t i = 0; i < cell.size; i++) {
        if (cell.data[i] != '.' && cell.data[i] != ',')
            continue;
        mixed |= marks++ && cell.data[i] != cell.data[last];
        last = i;
    }
    if (marks != 1)
        return mixed ? last : cell.size;
    while (last + 1 + following < cell.size && rtl_is_digit(cell.data[last + 1 + following]))
        following++;
    if (following != 3 || last + 4 != cell.size || last > 3 || last == 0 || cell.data[0] == '0')
        return last;
    /* 1.234 can only be thousands in a column of whole numbers. Otherwise go by the delimiter:
     * the locales that write semicolons are those with a decimal comma. */
    if (whole && !rtl_span_ends(cell, "000"))
        return cell.size;
    return (cell.data[last] == ',') == (delimiter == ';') ? last : cell.size;
}

static size_t group_mark_size(struct rtl_span rest)
{
    static const char *const marks[] = {".", ",", " ", "'", "\u00a0", "\u202f", "\u2019"};
    for (size_t i = 0; i < sizeof marks / sizeof *marks; i++)
        if (rtl_span_starts(rest, marks[i]))
            return strlen(marks[i]);
    return 0;
}

static bool make_plain(const struct rtl_csv *csv, int column, bool whole, struct plain_number *out)
{
    struct rtl_span cell = unwrapped(rtl_csv_cell(csv, column));
    if (cell.size >= TEXT_LIMIT)
        return false;
    size_t mark = decimal_mark(cell, csv->delimiter, whole);
    int decimals = 0;
    bool in_exponent = false;
    *out = (struct plain_number){0};
    for (size_t i = 0; i < cell.size; i++) {
        struct rtl_span rest = {cell.data + i, cell.size - i};
        char c = cell.data[i];
        size_t group = i < mark && out->digits ? group_mark_size(rest) : 0;
        if (group) {
            if (rest.size < group + 2 || !rtl_is_digit(rest.data[group + 1]))
                return false;
            i += group - 1;
            continue;
        }
        int64_t exponent;
        if ((c | 0x20) == 'e' &&
            rtl_parse_scaled((struct rtl_span){rest.data + 1, rest.size - 1}, 0, &exponent)) {
            in_exponent = true;
            out->missing_digits =
                exponent > decimals && exponent < TEXT_LIMIT ? (int)exponent - decimals : 0;
        }
        out->digits += !in_exponent && rtl_is_digit(c);
        decimals += !in_exponent && rtl_is_digit(c) && i > mark;
        out->text[out->size++] = (char)(i == mark ? '.' : c);
    }
    return true;
}

enum rtl_csv_number rtl_csv_integer(const struct rtl_csv *csv, int column, int64_t *value)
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
    if (!make_plain(csv, column, true, &plain) ||
        !rtl_parse_integer((struct rtl_span){plain.text, plain.size}, value))
        return RTL_CSV_NOT_A_NUMBER;
    if (plain.digits <= USELESS_DIGITS && plain.missing_digits >= USELESS_MISSING)
        return RTL_CSV_DIGITS_LOST;
    return plain.missing_digits ? RTL_CSV_ROUNDED : RTL_CSV_EXACT;
}

bool rtl_csv_real(const struct rtl_csv *csv, int column, double *value)
{
    struct plain_number plain;
    return make_plain(csv, column, false, &plain) &&
           rtl_parse_real((struct rtl_span){plain.text, plain.size}, value);
}
