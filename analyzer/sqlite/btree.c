/*
 * The rows of one table, read from a SQLite file's pages, several times faster than SQLite gives
 * them.
 */
#include "sqlite/btree.h"

#include "base/array.h"
#include "sqlite/format.h"

enum {
    UTF8 = 1,
    LEAST_USABLE = 480,
    LEAF_RESERVE = 35, /* a record longer than the page less this goes on in other pages */
    CACHE_BYTES = 1 << 20,
    RUN_BYTES = 64 << 10,
    SLACK = 32, /* lets two varints at the end of a page be read before they are checked */
};

static bool may_have_log(const struct rtl_database *database)
{
    sqlite3_stmt *mode = rtl_database_prepare(database, sqlite3_mprintf("PRAGMA journal_mode"));
    const bool may = !mode || sqlite3_step(mode) != SQLITE_ROW || !rtl_row_text(mode, 0).size ||
                     rtl_span_is(rtl_row_text(mode, 0), "wal");
    sqlite3_finalize(mode);
    return may;
}

bool rtl_pages_find(const struct rtl_database *database, struct rtl_pages *pages)
{
    sqlite3_file *file = NULL;
    sqlite3_int64 bytes = 0;
    uint8_t header[RTL_FILE_HEADER_BYTES];
    if (may_have_log(database) ||
        sqlite3_file_control(database->handle, "main", SQLITE_FCNTL_FILE_POINTER, &file) !=
            SQLITE_OK ||
        !file || !file->pMethods || file->pMethods->xFileSize(file, &bytes) != SQLITE_OK ||
        file->pMethods->xRead(file, header, sizeof header, 0) != SQLITE_OK)
        return false;
    const uint32_t size = rtl_page_size(header), reserved = header[RTL_RESERVED_BYTES_AT];
    if (size < LEAST_USABLE + reserved || rtl_get_u32(header + RTL_ENCODING_AT) != UTF8)
        return false;
    *pages = (struct rtl_pages){file, size, size - reserved,
                                (uint32_t)RTL_MIN(bytes / size, (int64_t)UINT32_MAX - 1)};
    return true;
}

bool rtl_btree_open(struct rtl_btree *tree, const struct rtl_pages *pages, uint32_t root)
{
    const uint32_t slots = RTL_MIN(CACHE_BYTES / pages->size, (uint32_t)RTL_BTREE_SLOTS);
    *tree = (struct rtl_btree){.pages = *pages,
                               .root = root,
                               .slots = slots,
                               .cache = calloc((size_t)slots * pages->size + SLACK, 1)};
    rtl_btree_rewind(tree);
    return tree->cache != NULL;
}

void rtl_btree_rewind(struct rtl_btree *tree)
{
    tree->rowid = INT64_MIN;
    tree->leaf = NULL;
    tree->cell = tree->cells = 0;
    tree->depth = 0;
}

void rtl_btree_close(struct rtl_btree *tree)
{
    free(tree->cache);
    tree->cache = NULL;
}

/* Reads further ahead for as long as each page is wanted right after the last one read. */
static bool read_run(struct rtl_btree *tree, uint32_t number, uint32_t slot)
{
    const struct rtl_pages *pages = &tree->pages;
    const uint32_t longest = RUN_BYTES / pages->size;
    tree->run_length = number == tree->run_end ? RTL_MIN(tree->run_length + 1, longest) : 1;
    const uint32_t room = RTL_MIN(tree->slots - slot, pages->count - number + 1);
    const uint32_t count = RTL_MIN(tree->run_length, room);
    const bool read =
        pages->file->pMethods->xRead(pages->file, tree->cache + (size_t)slot * pages->size,
                                     (int)(count * pages->size),
                                     (int64_t)(number - 1) * pages->size) == SQLITE_OK;
    for (uint32_t i = 0; i < count; i++)
        tree->cached[slot + i] = read ? number + i : 0;
    tree->run_end = number + count;
    return read;
}

static uint32_t cells_of(const uint8_t *page)
{
    return rtl_get_u16(page + 3);
}

static uint32_t header_size_of(const uint8_t *page)
{
    return page[0] == RTL_LEAF_PAGE ? RTL_LEAF_HEADER_BYTES : RTL_INTERIOR_HEADER_BYTES;
}

/* NULL unless it is a page of a table. It lasts until the next is loaded. */
static const uint8_t *load(struct rtl_btree *tree, uint32_t number)
{
    const uint32_t slot = number % tree->slots;
    if (number < 2 || number > tree->pages.count ||
        (tree->cached[slot] != number && !read_run(tree, number, slot)))
        return NULL;
    const uint8_t *page = tree->cache + (size_t)slot * tree->pages.size;
    const bool may_be_empty = page[0] == RTL_LEAF_PAGE && number == tree->root;
    return (page[0] == RTL_LEAF_PAGE || page[0] == RTL_INTERIOR_PAGE) &&
                   (cells_of(page) || may_be_empty) &&
                   header_size_of(page) + 2 * cells_of(page) <= tree->pages.usable
               ? page
               : NULL;
}

static inline const uint8_t *cell_at(const struct rtl_btree *tree, const uint8_t *page,
                                     uint32_t index)
{
    const uint8_t *offsets = page + header_size_of(page);
    const uint8_t *cell = page + rtl_get_u16(offsets + 2 * (size_t)index);
    return cell >= offsets + 2 * (size_t)cells_of(page) && cell + 4 <= page + tree->pages.usable
               ? cell
               : NULL;
}

/* 0, which is no page, if the cell is out of place. */
static uint32_t child_at(const struct rtl_btree *tree, const uint8_t *page, uint32_t index)
{
    const uint8_t *child = index == cells_of(page) ? page + 8 : cell_at(tree, page, index);
    return child ? rtl_get_u32(child) : 0;
}

/* A leaf's cell has a row's id, and an interior one the highest that its child may have. */
static bool key_at(const struct rtl_btree *tree, const uint8_t *page, uint32_t index, int64_t *key)
{
    const uint8_t *cell = cell_at(tree, page, index);
    uint64_t number;
    if (!cell)
        return false;
    rtl_btree_varint(page[0] == RTL_LEAF_PAGE ? rtl_btree_varint(cell, &number) : cell + 4,
                     &number);
    *key = (int64_t)number;
    return true;
}

static inline enum rtl_btree_status take_row(struct rtl_btree *tree)
{
    const uint32_t offset =
        rtl_get_u16(tree->leaf + RTL_LEAF_HEADER_BYTES + 2 * (size_t)tree->cell);
    const uint32_t usable = tree->pages.usable;
    uint64_t size, rowid;
    if (offset < RTL_LEAF_HEADER_BYTES + 2 * tree->cells || offset >= usable)
        return RTL_BTREE_ODD;
    const uint8_t *record = rtl_btree_varint(rtl_btree_varint(tree->leaf + offset, &size), &rowid);
    if (size > usable - LEAF_RESERVE || (size_t)(record - tree->leaf) + size > usable)
        return RTL_BTREE_ODD;
    tree->rowid = (int64_t)rowid;
    tree->record = record;
    tree->record_end = record + size;
    return RTL_BTREE_ROW;
}

static void enter_leaf(struct rtl_btree *tree, const uint8_t *page)
{
    tree->leaf = page;
    tree->cell = 0;
    tree->cells = cells_of(page);
}

static enum rtl_btree_status enter_first_leaf(struct rtl_btree *tree, uint32_t number)
{
    const uint8_t *page;
    while ((page = load(tree, number)) && page[0] == RTL_INTERIOR_PAGE &&
           tree->depth < RTL_BTREE_DEPTH) {
        tree->path[tree->depth].page = number;
        tree->path[tree->depth++].child = 0;
        number = child_at(tree, page, 0);
    }
    if (!page || page[0] != RTL_LEAF_PAGE)
        return RTL_BTREE_ODD;
    enter_leaf(tree, page);
    return tree->cells ? RTL_BTREE_ROW : tree->depth ? RTL_BTREE_ODD : RTL_BTREE_NO_ROW;
}

static enum rtl_btree_status enter_next_leaf(struct rtl_btree *tree)
{
    if (!tree->leaf)
        return enter_first_leaf(tree, tree->root);
    for (; tree->depth; tree->depth--) {
        const uint8_t *parent = load(tree, tree->path[tree->depth - 1].page);
        uint32_t *child = &tree->path[tree->depth - 1].child;
        if (!parent)
            return RTL_BTREE_ODD;
        if (*child < cells_of(parent))
            return enter_first_leaf(tree, child_at(tree, parent, ++*child));
    }
    return RTL_BTREE_NO_ROW;
}

enum rtl_btree_status rtl_btree_step(struct rtl_btree *tree)
{
    const int64_t before = tree->rowid;
    enum rtl_btree_status status =
        ++tree->cell < tree->cells ? RTL_BTREE_ROW : enter_next_leaf(tree);
    if (status == RTL_BTREE_ROW)
        status = take_row(tree);
    /* Rising ids also end a walk round a loop of pages. */
    return status == RTL_BTREE_ROW && tree->rowid <= before ? RTL_BTREE_ODD : status;
}

/* Finds the first cell whose key is at least `rowid`, or else the number of cells. */
static bool search(const struct rtl_btree *tree, const uint8_t *page, int64_t rowid,
                   uint32_t *index)
{
    *index = 0;
    for (uint32_t end = cells_of(page); *index < end;) {
        const uint32_t middle = (*index + end) / 2;
        int64_t key;
        if (!key_at(tree, page, middle, &key))
            return false;
        if (key < rowid)
            *index = middle + 1;
        else
            end = middle;
    }
    return true;
}

enum rtl_btree_status rtl_btree_step_to(struct rtl_btree *tree, int64_t rowid)
{
    uint32_t number = tree->root;
    for (const uint8_t *page; (page = load(tree, number)) && page[0] == RTL_INTERIOR_PAGE;) {
        if (tree->depth == RTL_BTREE_DEPTH ||
            !search(tree, page, rowid, &tree->path[tree->depth].child))
            return RTL_BTREE_ODD;
        tree->path[tree->depth].page = number;
        number = child_at(tree, page, tree->path[tree->depth++].child);
    }
    enum rtl_btree_status status = enter_first_leaf(tree, number);
    status = status == RTL_BTREE_ROW ? take_row(tree) : status;
    while (status == RTL_BTREE_ROW && tree->rowid < rowid)
        status = rtl_btree_step(tree);
    return status;
}

static bool enter_leaf_of(struct rtl_btree *tree, int64_t rowid)
{
    tree->leaf = NULL;
    tree->lowest = INT64_MIN;
    tree->highest = INT64_MAX;
    const uint8_t *page = load(tree, tree->root);
    for (size_t depth = 0; page && page[0] == RTL_INTERIOR_PAGE; depth++) {
        uint32_t child;
        if (depth == RTL_BTREE_DEPTH || !search(tree, page, rowid, &child) ||
            (child && !key_at(tree, page, child - 1, &tree->lowest)) ||
            (child < cells_of(page) && !key_at(tree, page, child, &tree->highest)))
            return false;
        tree->lowest += child > 0; /* search() found that key to be below `rowid` */
        page = load(tree, child_at(tree, page, child));
    }
    if (page)
        enter_leaf(tree, page);
    return page != NULL;
}

enum rtl_btree_status rtl_btree_seek(struct rtl_btree *tree, int64_t rowid)
{
    if (rowid >= tree->absent_from && rowid < tree->absent_before)
        return RTL_BTREE_NO_ROW;
    if (!tree->leaf || rowid < tree->lowest || rowid > tree->highest) {
        if (!enter_leaf_of(tree, rowid))
            return RTL_BTREE_ODD;
    } else if (++tree->cell < tree->cells && take_row(tree) == RTL_BTREE_ROW &&
               tree->rowid == rowid) {
        return RTL_BTREE_ROW; /* most joins go through both tables in order */
    }
    int64_t key = 0;
    if (!search(tree, tree->leaf, rowid, &tree->cell) ||
        (tree->cell < tree->cells && !key_at(tree, tree->leaf, tree->cell, &key)))
        return RTL_BTREE_ODD;
    if (tree->cell < tree->cells && key == rowid)
        return take_row(tree);
    tree->absent_from = rowid;
    tree->absent_before = tree->cell < tree->cells ? key : tree->highest;
    return RTL_BTREE_NO_ROW;
}
