/* The rows that several tables have for each key. */
#ifndef RTL_REPORTS_COMPARE_MATCHING_H
#define RTL_REPORTS_COMPARE_MATCHING_H

#include "model/table.h"

enum { RTL_MOST_KEYS = 64 };

struct rtl_side {
    const struct rtl_table *table;
    int keys[RTL_MOST_KEYS];   /* columns */
    int weight;                /* the column that counts calls, or -1 */
    RTL_ARRAY(uint32_t) first; /* by key: its first row + 1, or 0 */
    uint32_t *next;            /* by row: the next with its key + 1, or 0 */
};

/* Zeroed but for the sides' tables and columns, and the two counts. */
struct rtl_matching {
    struct rtl_side *sides;
    size_t side_count, key_count;
    size_t row_count; /* of distinct keys */
};

/* Keys are equal however a spreadsheet, or Python, spelled them. False when out of memory. */
bool rtl_match_rows(struct rtl_matching *matching);
void rtl_matching_free(struct rtl_matching *matching);

/*
 * A side's cell for a key. Several rows become one: sums and counts add up, means are weighted,
 * and otherwise texts are the first's and numbers that differ are left empty.
 */
struct rtl_cell rtl_matched_cell(const struct rtl_side *side, size_t row, int column);

#endif
