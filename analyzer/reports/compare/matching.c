/* The rows that several tables have for each key. */
#include "reports/compare/matching.h"

#include "model/cell.h"
#include "text/number.h"

#include <math.h>
#include <stdlib.h>

struct spelling {
    RTL_ARRAY(char) bytes;
};

/* In a Python literal, lists and tuples are alike, and blanks and last commas mean nothing. */
static bool spell_key(struct spelling *key, const struct rtl_table *table, size_t row, int column)
{
    rtl_cell_buffer buffer;
    struct rtl_span text = rtl_span_trim(rtl_span_of(
        rtl_cell_exact(table, (size_t)column, &rtl_table_row(table, row)[column], buffer)));
    double number;
    if (rtl_parse_real(text, &number) && isfinite(number))
        text = rtl_span_between(buffer, rtl_put_real(buffer, number));
    if (rtl_span_is(text, "None"))
        text.size = 0;
    bool is_literal = rtl_span_starts(text, "(") || rtl_span_starts(text, "[");
    if (!RTL_RESERVE(&key->bytes, key->bytes.count + text.size + 1))
        return false;
    char *to = key->bytes.items + key->bytes.count;
    for (size_t i = 0; i < text.size; i++) {
        char c = text.data[i];
        bool closes = is_literal && (c == ')' || c == ']');
        to -= closes && to[-1] == ',';
        if (!is_literal || c != ' ')
            *to++ = (char)(closes ? ')' : is_literal && c == '[' ? '(' : c);
    }
    *to++ = '\0';
    key->bytes.count = (size_t)(to - key->bytes.items);
    return true;
}

static bool index_side(struct rtl_matching *matching, struct rtl_side *side,
                       struct rtl_strtab *keys)
{
    size_t rows = rtl_table_rows(side->table);
    struct spelling key = {0};
    rtl_str *ids = malloc((rows + 1) * sizeof *ids);
    side->next = malloc((rows + 1) * sizeof *side->next);
    bool ok = ids && side->next;
    for (size_t row = 0; ok && row < rows; row++) {
        key.bytes.count = 0;
        for (size_t i = 0; ok && i < matching->key_count; i++)
            ok = spell_key(&key, side->table, row, side->keys[i]);
        ok = ok && rtl_strtab_intern(keys, key.bytes.items, key.bytes.count, &ids[row]);
    }
    ok = ok && RTL_EXTEND(&side->first, keys->entries.count);
    for (size_t row = rows; ok && row--;) {
        side->next[row] = side->first.items[ids[row] - 1];
        side->first.items[ids[row] - 1] = (uint32_t)row + 1;
    }
    free(ids);
    free(key.bytes.items);
    return ok;
}

bool rtl_match_rows(struct rtl_matching *matching)
{
    struct rtl_strtab keys = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < matching->side_count; i++)
        ok = index_side(matching, &matching->sides[i], &keys);
    matching->row_count = keys.entries.count;
    for (size_t i = 0; ok && i < matching->side_count; i++)
        ok = RTL_EXTEND(&matching->sides[i].first, matching->row_count);
    rtl_strtab_free(&keys);
    return ok;
}

void rtl_matching_free(struct rtl_matching *matching)
{
    for (size_t i = 0; matching->sides && i < matching->side_count; i++) {
        free(matching->sides[i].first.items);
        free(matching->sides[i].next);
    }
    free(matching->sides);
}

enum rule { SAME, SUM, MEAN, LEAST, MOST };

static enum rule rule_for(const char *column)
{
    static const struct {
        const char *word;
        enum rule rule;
    } rules[] = {{"Cumulative", MOST}, {"mean", MEAN}, {"_min", LEAST}, {"_max", MOST},
                 {"UID", LEAST},       {"_sum", SUM},  {"count", SUM},  {"percent", SUM},
                 {"time ms", SUM},     {"_ms", SUM},   {"(ms)", SUM},   {"total_duration", SUM}};
    for (size_t i = 0; i < RTL_COUNT(rules); i++)
        if (strcasestr(column, rules[i].word))
            return rules[i].rule;
    return SAME;
}

struct rtl_cell rtl_matched_cell(const struct rtl_side *side, size_t row, int column)
{
    const struct rtl_cell empty = {RTL_CELL_EMPTY, .integer = 0};
    uint32_t at = side->first.items[row];
    if (!at || column < 0)
        return empty;
    const struct rtl_cell first = rtl_table_row(side->table, at - 1)[column];
    if (!side->next[at - 1] || first.type == RTL_CELL_TEXT)
        return first;
    enum rule rule = rule_for(side->table->columns.items[column].name);
    double result = NAN, weights = 0;
    bool whole = rule != MEAN;
    for (; at; at = side->next[at - 1]) {
        const struct rtl_cell *cell = &rtl_table_row(side->table, at - 1)[column];
        if (cell->type != RTL_CELL_INTEGER && cell->type != RTL_CELL_REAL)
            continue;
        double value = cell->type == RTL_CELL_REAL ? cell->real : (double)cell->integer;
        double weight =
            rule == MEAN ? fmax(rtl_table_number(side->table, at - 1, side->weight), 1) : 1;
        whole &= cell->type == RTL_CELL_INTEGER;
        if (rule == SAME && weights > 0 && value != result)
            return empty;
        result = weights == 0    ? value * weight
                 : rule == LEAST ? fmin(result, value)
                 : rule == MOST  ? fmax(result, value)
                 : rule == SAME  ? value
                                 : result + value * weight;
        weights += weight;
    }
    if (!isfinite(result))
        return empty;
    if (whole && fabs(result) < 0x1p62)
        return (struct rtl_cell){RTL_CELL_INTEGER, .integer = (int64_t)result};
    return (struct rtl_cell){RTL_CELL_REAL, .real = rule == MEAN ? result / weights : result};
}
