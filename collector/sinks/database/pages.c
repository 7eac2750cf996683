#include "collector/sinks/database/pages.h"

#include "base/btree.h"

#include <endian.h>
#include <string.h>

enum { LEAF = 13, INTERIOR = 5, LEAF_HEADER = 8, INTERIOR_HEADER = 12 };
enum { CELLS_AT = 3, CONTENT_AT = 5, LAST_CHILD_AT = 8 };
enum { TYPE_NULL = 0, TYPE_ZERO = 8, TYPE_ONE = 9, TYPE_EMPTY_TEXT = 13 };
/* A record's size then takes one byte. */
enum { MOST_RECORD_BYTES = 1 + PAGE_MOST_COLUMNS + 8 * (PAGE_MOST_COLUMNS - 1), MOST_ID_BYTES = 9 };
_Static_assert(MOST_RECORD_BYTES < 128, "a varint of one byte");

static const uint8_t size_of_type[16] = {0, 1, 2, 3, 4, 6, 8},
                     type_of_size[] = {0, 1, 2, 3, 4, 5, 5, 6, 6};

static unsigned get_short(const uint8_t *from)
{
    return (unsigned)from[0] << 8 | from[1];
}

static void put_short(uint8_t *to, size_t number)
{
    to[0] = (uint8_t)(number >> 8);
    to[1] = (uint8_t)number;
}

uint32_t page_get_number(const uint8_t *from)
{
    return get_short(from) << 16 | get_short(from + 2);
}

void page_put_number(uint8_t *to, uint32_t number)
{
    put_short(to, number >> 16);
    put_short(to + 2, number);
}

/* Seven bits to a byte, highest first; a ninth byte has eight. */
static uint8_t *put_id(uint8_t *to, uint64_t id)
{
    const bool is_long = id >> 56;
    for (int shift = is_long ? 57 : (63 - __builtin_clzll(id | 1)) / 7 * 7; shift > is_long;
         shift -= 7)
        *to++ = (uint8_t)(id >> shift | 0x80);
    *to++ = (uint8_t)(is_long ? id : id & 0x7f);
    return to;
}

static void begin(struct page *page, uint8_t kind)
{
    memset(page, 0, sizeof *page);
    page->bytes[0] = kind;
    put_short(page->bytes + CONTENT_AT, PAGE_BYTES);
}

/* Cells fill a page from its end, and their offsets from its header. */
static bool add_cell(struct page *page, size_t header, const uint8_t *cell, size_t size)
{
    const size_t count = get_short(page->bytes + CELLS_AT);
    const size_t content = get_short(page->bytes + CONTENT_AT);
    if (header + 2 * (count + 1) + size > content)
        return false;
    memcpy(page->bytes + content - size, cell, size);
    put_short(page->bytes + header + 2 * count, content - size);
    put_short(page->bytes + CONTENT_AT, content - size);
    put_short(page->bytes + CELLS_AT, count + 1);
    return true;
}

void leaf_begin(struct page *leaf)
{
    begin(leaf, LEAF);
}

bool leaf_add(struct page *leaf, struct page_row row)
{
    uint8_t cell[1 + MOST_ID_BYTES + MOST_RECORD_BYTES + sizeof(uint64_t)];
    uint8_t *const record = put_id(cell + 1, (uint64_t)row.values[0]), *type = record;
    uint8_t *to = record + (*type++ = (uint8_t)(1 + row.count + !!row.empty_text));
    *type++ = TYPE_NULL; /* the id is not stored twice */
    for (int column = 1; column < row.count; column++) {
        const int64_t value = row.values[column];
        if (column == row.empty_text)
            *type++ = TYPE_EMPTY_TEXT;
        if ((uint64_t)value <= 1 || value == INT64_MIN) {
            *type++ = value == INT64_MIN ? TYPE_NULL : (uint8_t)(TYPE_ZERO + value);
            continue;
        }
        const int size = size_of_type[ *type++ = type_of_size[8 - __builtin_clrsbll(value) / 8]];
        const uint64_t bytes = htobe64((uint64_t)value << (64 - 8 * size));
        memcpy(to, &bytes, sizeof bytes);
        to += size;
    }
    cell[0] = (uint8_t)(to - record);
    return add_cell(leaf, LEAF_HEADER, cell, (size_t)(to - cell));
}

static unsigned rows_in(const struct page *leaf)
{
    const unsigned count = get_short(leaf->bytes + CELLS_AT);
    return leaf->bytes[0] == LEAF && LEAF_HEADER + 2 * count < PAGE_BYTES ? count : 0;
}

/* A copy, in which no damage can lead past the end. */
struct cell {
    uint8_t bytes[2 * UINT8_MAX];
};

static const uint8_t *read_cell(const struct page *leaf, unsigned index, struct cell *cell,
                                int64_t *id)
{
    const size_t at = get_short(leaf->bytes + LEAF_HEADER + 2 * (size_t)index) % PAGE_BYTES;
    *cell = (struct cell){0};
    memcpy(cell, leaf->bytes + at, at + sizeof *cell > PAGE_BYTES ? PAGE_BYTES - at : sizeof *cell);
    return rtl_btree_varint(cell->bytes + 1, (uint64_t *)id);
}

int64_t leaf_last_id(const struct page *leaf)
{
    struct cell cell;
    int64_t id = 0;
    if (rows_in(leaf))
        read_cell(leaf, rows_in(leaf) - 1, &cell, &id);
    return id;
}

int64_t leaf_value(const struct page *leaf, int64_t id, int column)
{
    for (unsigned index = 0; index < rows_in(leaf); index++) {
        struct cell cell;
        int64_t found;
        const uint8_t *record = read_cell(leaf, index, &cell, &found), *from = record + *record;
        if (found != id)
            continue;
        for (int before = 0; before < column; before++)
            from += size_of_type[record[1 + before] % 16];
        const uint8_t type = record[1 + column] % 16;
        uint64_t value = size_of_type[type] && *from >> 7 ? UINT64_MAX : type == TYPE_ONE;
        for (int i = 0; i < size_of_type[type]; i++)
            value = value << 8 | from[i];
        return (int64_t)value;
    }
    return 0;
}

void interior_make(struct page *page, const struct page_child *children, size_t count)
{
    _Static_assert(INTERIOR_HEADER + PAGE_MOST_CHILDREN * (6 + MOST_ID_BYTES) < PAGE_BYTES,
                   "all fit");
    begin(page, INTERIOR);
    for (size_t i = 0; i + 1 < count; i++) {
        uint8_t cell[4 + MOST_ID_BYTES];
        page_put_number(cell, children[i].number);
        add_cell(page, INTERIOR_HEADER, cell,
                 (size_t)(put_id(cell + 4, (uint64_t)children[i].last_id) - cell));
    }
    page_put_number(page->bytes + LAST_CHILD_AT, children[count - 1].number);
}
