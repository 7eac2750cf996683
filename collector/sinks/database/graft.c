/* Copies the listed leaves to the end of a database, and makes them its empty tables' rows. */
#include "collector/sinks/database/graft.h"

#include "collector/sinks/database/leaves.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

enum { BUFFERED_PAGES = 64, LOCK_PAGE = (1 << 30) / PAGE_BYTES + 1 /* which SQLite never uses */ };

struct graft {
    struct rtl_rpd_writer *writer;
    int database_fd, leaves_fd, error;
    bool has_gaps;
    uint32_t pages; /* of the database, those in the buffer included */
    size_t buffered;
    struct page buffer[BUFFERED_PAGES], run[BUFFERED_PAGES], strays, roots[LEAVES_TABLES];
    /* Of the table being made. */
    RTL_ARRAY(struct page_child) level;
    int64_t last_id, next_stray;
};

bool graft_is_due(struct rtl_rpd_writer *writer)
{
    return rtl_rpd_number(
        writer,
        "SELECT 1 FROM pragma_user_version WHERE user_version = 0 AND "
        "(EXISTS (SELECT 1 FROM rtl_work_leaves) OR EXISTS (SELECT 1 FROM rtl_work_stray))",
        "");
}

static void write_at(struct graft *graft, const void *bytes, size_t size, uint32_t page)
{
    errno = ENOSPC; /* for a short write */
    if (!graft->error &&
        pwrite(graft->database_fd, bytes, size, ((off_t)page - 1) * PAGE_BYTES) != (ssize_t)size)
        graft->error = errno;
}

static void flush(struct graft *graft)
{
    write_at(graft, graft->buffer, graft->buffered * PAGE_BYTES,
             graft->pages + 1 - (uint32_t)graft->buffered);
    graft->buffered = 0;
}

static uint32_t append(struct graft *graft, const struct page *page)
{
    if (graft->buffered == BUFFERED_PAGES || graft->pages + 1 == LOCK_PAGE)
        flush(graft);
    graft->pages += graft->pages + 1 == LOCK_PAGE;
    graft->buffer[graft->buffered++] = *page;
    return ++graft->pages;
}

/* Ids that do not rise are from a damaged spool, and would corrupt the table. */
static void add_leaf(struct graft *graft, const struct page *leaf)
{
    const int64_t last_id = leaf_last_id(leaf);
    if (last_id <= graft->last_id)
        graft->has_gaps = true;
    else if (RTL_PUSH(&graft->level, (struct page_child){append(graft, leaf), last_id}))
        graft->last_id = last_id;
    else
        graft->error = ENOMEM;
}

static void add_stray(void *context, sqlite3_stmt *row)
{
    struct graft *graft = context;
    struct rtl_rpd_launched_op op;
    const void *bytes = sqlite3_column_blob(row, 0);
    if (!bytes || sqlite3_column_bytes(row, 0) != sizeof op)
        return;
    memcpy(&op, bytes, sizeof op);
    if (!leaf_add(&graft->strays, leaves_row_of_op(&op))) {
        add_leaf(graft, &graft->strays);
        leaf_begin(&graft->strays);
        leaf_add(&graft->strays, leaves_row_of_op(&op));
    }
}

static int64_t stray_after(struct graft *graft, int64_t id)
{
    return rtl_rpd_number(graft->writer, "SELECT min(id) FROM rtl_work_stray WHERE id > ?", "l",
                          id);
}

static void add_strays_before(struct graft *graft, int64_t end_id)
{
    if (graft->next_stray && graft->next_stray <= graft->last_id) {
        graft->has_gaps = true;
        graft->next_stray = stray_after(graft, graft->last_id);
    }
    if (!graft->next_stray || graft->next_stray >= end_id)
        return;
    leaf_begin(&graft->strays);
    for (; graft->next_stray && graft->next_stray < end_id;
         graft->next_stray = stray_after(graft, graft->next_stray))
        rtl_rpd_each_row(graft->writer, "SELECT op FROM rtl_work_stray WHERE id = ?",
                         graft->next_stray, add_stray, graft);
    add_leaf(graft, &graft->strays);
}

static void add_run(void *context, sqlite3_stmt *run)
{
    struct graft *graft = context;
    const int64_t first_id = sqlite3_column_int64(run, 0), page = sqlite3_column_int64(run, 1),
                  pages = sqlite3_column_int64(run, 2);
    add_strays_before(graft, first_id);
    bool is_whole = first_id > graft->last_id;
    for (int64_t done = 0; is_whole && done < pages; done += BUFFERED_PAGES) {
        const int64_t count = RTL_MIN(pages - done, BUFFERED_PAGES);
        const ssize_t size = graft->leaves_fd < 0
                                 ? 0
                                 : pread(graft->leaves_fd, graft->run, (size_t)count * PAGE_BYTES,
                                         (page + done) * PAGE_BYTES);
        if (size < 0)
            graft->error = errno;
        is_whole = size == count * PAGE_BYTES;
        for (int64_t i = 0; is_whole && i < count; i++)
            add_leaf(graft, &graft->run[i]);
    }
    graft->has_gaps |= !is_whole;
}

/* Children are shared out evenly, so that no page has only one. */
static void add_level(struct graft *graft)
{
    struct page_child *level = graft->level.items;
    const size_t count = graft->level.count, parents = (count - 1) / PAGE_MOST_CHILDREN + 1;
    for (size_t i = 0; i < parents; i++) {
        const size_t first = i * count / parents, end = (i + 1) * count / parents;
        struct page page;
        interior_make(&page, level + first, end - first);
        level[i] = (struct page_child){append(graft, &page), level[end - 1].last_id};
    }
    graft->level.count = parents;
}

static void make_table(struct graft *graft, enum leaves_table table)
{
    const uint32_t pages_before = graft->pages;
    graft->level.count = 0;
    graft->last_id = 0;
    graft->next_stray = table == LEAVES_OF_OPS ? stray_after(graft, 0) : 0;
    rtl_rpd_each_row(
        graft->writer,
        "SELECT first_id, page, pages FROM rtl_work_leaves WHERE owner = ? ORDER BY first_id",
        table, add_run, graft);
    add_strays_before(graft, INT64_MAX);
    while (graft->level.count > PAGE_MOST_CHILDREN)
        add_level(graft);
    if (graft->level.count > 1) {
        interior_make(&graft->roots[table], graft->level.items, graft->level.count);
    } else if (graft->level.count) {
        graft->roots[table] = graft->buffer[--graft->buffered]; /* a lone leaf is the root */
        graft->pages = pages_before;
    } else {
        leaf_begin(&graft->roots[table]);
    }
    flush(graft);
}

/* The user version says that the graft is done, until the finish drops the list. */
static void write_header(struct graft *graft)
{
    uint8_t header[RTL_FILE_HEADER_BYTES];
    errno = EIO;
    if (pread(graft->database_fd, header, sizeof header, 0) != sizeof header) {
        graft->error = errno;
        return;
    }
    const uint32_t changes = rtl_get_u32(header + RTL_CHANGES_AT) + 1;
    rtl_put_u32(header + RTL_CHANGES_AT, changes);
    rtl_put_u32(header + RTL_COUNT_VALID_FOR_AT, changes);
    rtl_put_u32(header + RTL_PAGE_COUNT_AT, graft->pages);
    rtl_put_u32(header + RTL_USER_VERSION_AT, 1);
    write_at(graft, header, sizeof header, 1);
}

bool graft_leaves(struct rtl_rpd_writer *writer, int database_fd, int leaves_fd, bool *has_gaps,
                  struct rtl_error *err)
{
    static const char *const names[] = {
        [LEAVES_OF_OPS] = "rocpd_op", [LEAVES_OF_CALLS] = "rtl_api"};
    uint32_t roots[LEAVES_TABLES];
    struct graft *graft = calloc(1, sizeof *graft);
    if (!graft)
        return rtl_fail_memory(err);
    graft->writer = writer;
    graft->database_fd = database_fd;
    graft->leaves_fd = leaves_fd;
    graft->pages = (uint32_t)rtl_rpd_number(writer, "PRAGMA page_count", "");
    graft->error = graft->pages ? 0 : EIO;
    for (enum leaves_table table = 0; table < LEAVES_TABLES; table++) {
        roots[table] = (uint32_t)rtl_rpd_number(
            writer, "SELECT rootpage FROM sqlite_master WHERE name = ?", "t", names[table]);
        make_table(graft, table);
    }
    bool ok = rtl_rpd_commit(writer, err);
    /* This gives back what was reserved and not needed. */
    if (ok && !graft->error && ftruncate(database_fd, (off_t)graft->pages * PAGE_BYTES) != 0)
        graft->error = errno;
    for (enum leaves_table table = 0; ok && table < LEAVES_TABLES; table++)
        write_at(graft, &graft->roots[table], PAGE_BYTES, roots[table]);
    if (ok)
        write_header(graft);
    ok = ok && (!graft->error || rtl_fail(err, "%s", strerror(graft->error)));
    if (ok)
        rtl_rpd_reread(writer);
    *has_gaps = graft->has_gaps;
    free(graft->level.items);
    free(graft);
    return ok;
}
