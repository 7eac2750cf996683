/*
 * The rows of one table, read from a SQLite file's pages, several times faster than SQLite
 * gives them. It knows only the plain case, and reports anything else as odd, damage included, so
 * that SQLite can deal with it. The layout is at sqlite.org/fileformat2.html.
 */
#ifndef RTL_SQLITE_BTREE_H
#define RTL_SQLITE_BTREE_H

#include "sqlite/database.h"

#include <stdint.h>

enum { RTL_BTREE_DEPTH = 20, RTL_BTREE_SLOTS = 64 };

/* The file must be locked against writers. */
struct rtl_pages {
    sqlite3_file *file; /* SQLite's own: to close a second descriptor would drop its lock */
    uint32_t size, usable, count;
};

enum rtl_btree_status { RTL_BTREE_ROW, RTL_BTREE_NO_ROW, RTL_BTREE_ODD };

/* One either steps or seeks. */
struct rtl_btree {
    int64_t rowid;
    const uint8_t *record, *record_end; /* until the next move; 16 more bytes may be read */

    struct rtl_pages pages;
    uint32_t root;
    const uint8_t *leaf;
    uint32_t cell, cells;
    int64_t lowest, highest;            /* the ids that a search would bring to this leaf */
    int64_t absent_from, absent_before; /* ids that the last failed seek showed to have no row */
    struct {
        uint32_t page, child;
    } path[RTL_BTREE_DEPTH];
    size_t depth;
    uint8_t *cache;
    uint32_t cached[RTL_BTREE_SLOTS], slots, run_end, run_length;
};

/* False if the file is not in UTF-8, may have a write-ahead log, or has no readable header. */
bool rtl_pages_find(const struct rtl_database *database, struct rtl_pages *pages);

/* False when out of memory. A zeroed tree may be closed. */
bool rtl_btree_open(struct rtl_btree *tree, const struct rtl_pages *pages, uint32_t root);
void rtl_btree_close(struct rtl_btree *tree);

/* Goes back to before the first row. A step then takes the next, and a seek the one with that id.
 */
void rtl_btree_rewind(struct rtl_btree *tree);
enum rtl_btree_status rtl_btree_step(struct rtl_btree *tree);
/* In place of the first step: takes the first row with at least that id. */
enum rtl_btree_status rtl_btree_step_to(struct rtl_btree *tree, int64_t rowid);
enum rtl_btree_status rtl_btree_seek(struct rtl_btree *tree, int64_t rowid);

/* Reads at most 9 bytes. */
static inline const uint8_t *rtl_btree_varint(const uint8_t *at, uint64_t *number)
{
    uint64_t value = 0;
#pragma GCC unroll 8
    for (int i = 0; i < 8; i++) {
        value = value << 7 | (at[i] & 0x7f);
        if (at[i] < 0x80) {
            *number = value;
            return at + i + 1;
        }
    }
    *number = value << 8 | at[8];
    return at + 9;
}

#endif
