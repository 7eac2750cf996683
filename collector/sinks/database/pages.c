/* The pages of an SQLite table whose rows are integers, as its file format has them. */
#include "collector/sinks/database/pages.h"

#include "sqlite/btree.h"

#include <endian.h>
#include <string.h>

enum { CELLS_AT = 3, CONTENT_AT = 5, LAST_CHILD_AT = 8 };
enum { TYPE_NULL = 0, TYPE_ZERO = 8, TYPE_ONE = 9, TYPE_EMPTY_TEXT = 13 };
/* A record's size then takes one byte. */
enum { MOST_RECORD_BYTES = 1 + PAGE_MOST_COLUMNS + 8 * (PAGE_MOST_COLUMNS - 1), MOST_ID_BYTES = 9 };
_Static_assert(MOST_RECORD_BYTES < 128, "a varint of one byte");

static const uint8_t size_of_type[16] = {0, 1, 2, 3, 4, 6, 8};

/* Seven bits to a byte, highest first; a ninth byte has eight. */
static size_t id_bytes(uint64_t id)
{
    size_t size = 1;
    while (size < MOST_ID_BYTES && id >> 7 * size)
        size++;
    return size;
}

static uint8_t *put_id(uint8_t *to, uint64_t id)
{
    const size_t size = id_bytes(id);
    to[size - 1] = (uint8_t)(size == MOST_ID_BYTES ? id : id & 0x7f);
    id >>= size == MOST_ID_BYTES ? 8 : 7;
    for (size_t i = size - 1; i--; id >>= 7)
        to[i] = (uint8_t)(id | 0x80);
    return to + size;
}

static void begin(struct page *page, uint8_t kind)
{
    memset(page, 0, sizeof *page);
    page->bytes[0] = kind;
    rtl_put_u16(page->bytes + CONTENT_AT, PAGE_BYTES);
}

/* Cells fill a page from its end, and offsets from its header. NULL unless `spare` bytes stay. */
static uint8_t *make_room(struct page *page, size_t header, size_t size, size_t spare)
{
    const size_t count = rtl_get_u16(page->bytes + CELLS_AT);
    const size_t content = rtl_get_u16(page->bytes + CONTENT_AT);
    if (header + 2 * (count + 1) + spare + size > content)
        return NULL;
    rtl_put_u16(page->bytes + header + 2 * count, content - size);
    rtl_put_u16(page->bytes + CONTENT_AT, content - size);
    rtl_put_u16(page->bytes + CELLS_AT, count + 1);
    return page->bytes + content - size;
}

void leaf_begin(struct page *leaf)
{
    begin(leaf, RTL_LEAF_PAGE);
}

static uint8_t type_of(int64_t value)
{
    const uint64_t magnitude = (uint64_t)(value < 0 ? ~value : value);
    if (magnitude < 1 << 15)
        return (uint64_t)value <= 1 ? (uint8_t)(TYPE_ZERO + value) : magnitude < 1 << 7 ? 1 : 2;
    if (magnitude < UINT64_C(1) << 31)
        return magnitude < 1 << 23 ? 3 : 4;
    return magnitude < UINT64_C(1) << 47 ? 5 : value == INT64_MIN ? TYPE_NULL : 6;
}

/*
 * The cell is written in its place, since a copy would wait for each of its bytes to be stored.
 * That goes from its end, each value as eight bytes, of which the next overwrites the spare ones.
 */
bool leaf_add(struct page *leaf, struct page_row row)
{
    uint8_t types[PAGE_MOST_COLUMNS] = {0};
    const uint64_t id = (uint64_t)row.values[0];
    const size_t header = 1 + (size_t)row.count + !!row.empty_text;
    size_t record = header;
#pragma GCC unroll 16
    for (int column = 1; column < row.count; column++)
        record += size_of_type[types[column] = type_of(row.values[column])];
    const size_t size = 1 + id_bytes(id) + record;
    uint8_t *const cell = make_room(leaf, RTL_LEAF_HEADER_BYTES, size, sizeof(uint64_t));
    if (!cell)
        return false;
    uint8_t *to = cell + size;
#pragma GCC unroll 16
    for (int column = row.count - 1; column > 0; column--) {
        const uint64_t bytes = htobe64((uint64_t)row.values[column]);
        memcpy(to - sizeof bytes, &bytes, sizeof bytes);
        to -= size_of_type[types[column]];
    }
    cell[0] = (uint8_t)record;
    to = put_id(cell + 1, id);
    *to++ = (uint8_t)header;
    *to++ = TYPE_NULL; /* the id is not stored twice */
#pragma GCC unroll 16
    for (int column = 1; column < row.count; column++) {
        if (column == row.empty_text)
            *to++ = TYPE_EMPTY_TEXT;
        *to++ = types[column];
    }
    return true;
}

static unsigned rows_in(const struct page *leaf)
{
    const unsigned count = rtl_get_u16(leaf->bytes + CELLS_AT);
    return leaf->bytes[0] == RTL_LEAF_PAGE && RTL_LEAF_HEADER_BYTES + 2 * count < PAGE_BYTES ? count
                                                                                             : 0;
}

/* A copy, in which no damage can lead past the end. */
struct cell {
    uint8_t bytes[2 * UINT8_MAX];
};

static const uint8_t *read_cell(const struct page *leaf, unsigned index, struct cell *cell,
                                int64_t *id)
{
    const size_t at =
        rtl_get_u16(leaf->bytes + RTL_LEAF_HEADER_BYTES + 2 * (size_t)index) % PAGE_BYTES;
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
    _Static_assert(RTL_INTERIOR_HEADER_BYTES + PAGE_MOST_CHILDREN * (6 + MOST_ID_BYTES) <
                       PAGE_BYTES,
                   "all fit");
    begin(page, RTL_INTERIOR_PAGE);
    for (size_t i = 0; i + 1 < count; i++) {
        const uint64_t id = (uint64_t)children[i].last_id;
        uint8_t *cell = make_room(page, RTL_INTERIOR_HEADER_BYTES, 4 + id_bytes(id), 0);
        rtl_put_u32(cell, children[i].number);
        put_id(cell + 4, id);
    }
    rtl_put_u32(page->bytes + LAST_CHILD_AT, children[count - 1].number);
}
