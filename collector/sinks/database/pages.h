/* The pages of an SQLite table whose rows are integers, as its file format has them. */
#ifndef RTL_COLLECTOR_SINKS_DATABASE_PAGES_H
#define RTL_COLLECTOR_SINKS_DATABASE_PAGES_H

#include "sqlite/format.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { PAGE_BYTES = 4096, PAGE_MOST_CHILDREN = 256, PAGE_MOST_COLUMNS = 14 };

struct page {
    uint8_t bytes[PAGE_BYTES];
};

struct page_row {
    const int64_t *values; /* the first is the id, and positive; INT64_MIN is NULL */
    int count;
    int empty_text; /* the value that has a column of '' before it, or 0 */
};

/* A page, and the highest id in or under it. */
struct page_child {
    uint32_t number;
    int64_t last_id;
};

void leaf_begin(struct page *leaf);
/* False if the leaf is full. Ids must rise. */
bool leaf_add(struct page *leaf, struct page_row row);
/* 0 if the page is not a leaf with rows. */
int64_t leaf_last_id(const struct page *leaf);
/* 0 if the leaf does not have it. */
int64_t leaf_value(const struct page *leaf, int64_t id, int column);

/* For two children or more. */
void interior_make(struct page *page, const struct page_child *children, size_t count);

#endif
