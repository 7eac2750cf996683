/*
 * NAME.rtl-leaves, where the rows of ops and calls wait as finished pages of their tables, which
 * takes a fraction of an insert's time.
 */
#include "collector/sinks/database/leaves.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

/* The rows are on the disk twice for a moment, which must never crowd the program. */
#define LEAST_FREE_BYTES (UINT64_C(1) << 30)
#define STEP_BYTES (INT64_C(16) << 20) /* more than a commit adds */

#define COLUMN(type, field) ((int)(offsetof(struct type, field) / sizeof(int64_t)))
#define COLUMNS(type) ((int)(sizeof(struct type) / sizeof(int64_t)))
_Static_assert(COLUMNS(rtl_rpd_launched_op) + 1 <= PAGE_MOST_COLUMNS, "a row fits");

void leaves_begin(struct leaves *leaves, const char *path, int database_fd)
{
    struct rlimit size;
    if (getrlimit(RLIMIT_FSIZE, &size) != 0 || size.rlim_cur != RLIM_INFINITY ||
        !leaves_reserve(leaves, database_fd))
        return;
    leaves->fd = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    leaves->is_on = leaves->fd >= 0;
}

bool leaves_reserve(struct leaves *leaves, int database_fd)
{
    struct stat file;
    struct statvfs disk;
    if (fstat(database_fd, &file) != 0)
        return false;
    /* Strays are copied out of the file, and may begin a page between any two runs. */
    const int64_t pages = leaves->pages + leaves->runs;
    const int64_t needed = 2 * file.st_size + (pages + pages / 64) * PAGE_BYTES + STEP_BYTES;
    if (needed <= leaves->reserved)
        return true;
    const int64_t more = needed + STEP_BYTES - leaves->reserved;
    if (fstatvfs(database_fd, &disk) != 0 ||
        disk.f_bavail * disk.f_frsize < LEAST_FREE_BYTES + (uint64_t)more ||
        fallocate(database_fd, FALLOC_FL_KEEP_SIZE, leaves->reserved, more) != 0)
        return false;
    leaves->reserved += more;
    return true;
}

bool leaves_release(int database_fd)
{
    struct stat file;
    return fstat(database_fd, &file) == 0 && ftruncate(database_fd, file.st_size) == 0;
}

struct page_row leaves_row_of_op(const struct rtl_rpd_launched_op *op)
{
    return (struct page_row){(const int64_t *)op, COLUMNS(rtl_rpd_launched_op),
                             COLUMN(rtl_rpd_op, range)};
}

static void add(struct leaves *leaves, struct rtl_rpd_writer *writer, enum leaves_table table,
                struct page_row row)
{
    if (!leaves->run.count) {
        leaves->table = table;
        leaves->first_id = row.values[0];
    } else if (leaf_add(&leaves->run.items[leaves->run.count - 1], row)) {
        return;
    }
    if (!RTL_RESERVE(&leaves->run, leaves->run.count + 1)) {
        rtl_rpd_fail_memory(writer);
        return;
    }
    leaf_begin(&leaves->run.items[leaves->run.count]);
    leaf_add(&leaves->run.items[leaves->run.count++], row);
}

/* Flattened, so that each table's rows are encoded by code for just its columns. */
__attribute__((flatten)) void leaves_add_op(struct leaves *leaves, struct rtl_rpd_writer *writer,
                                            const struct rtl_rpd_launched_op *op)
{
    add(leaves, writer, LEAVES_OF_OPS, leaves_row_of_op(op));
}

__attribute__((flatten)) void leaves_add_call(struct leaves *leaves, struct rtl_rpd_writer *writer,
                                              const struct rtl_rpd_api *call)
{
    add(leaves, writer, LEAVES_OF_CALLS,
        (struct page_row){(const int64_t *)call, COLUMNS(rtl_rpd_api), 0});
}

void leaves_end_run(struct leaves *leaves, struct rtl_rpd_writer *writer)
{
    const int64_t count = (int64_t)leaves->run.count;
    if (!count)
        return;
    leaves->run.count = 0;
    if (pwrite(leaves->fd, leaves->run.items, (size_t)count * PAGE_BYTES,
               leaves->pages * PAGE_BYTES) != count * PAGE_BYTES) {
        rtl_rpd_fail_disk(writer);
        return;
    }
    rtl_rpd_run(writer, "INSERT OR IGNORE INTO rtl_work_leaves VALUES (?, ?, ?, ?)", "lill",
                leaves->first_id, leaves->table, leaves->pages, count);
    leaves->pages += count;
    leaves->runs++;
}

void leaves_add_stray(struct rtl_rpd_writer *writer, const struct rtl_rpd_launched_op *op)
{
    rtl_rpd_run(writer, "INSERT OR IGNORE INTO rtl_work_stray VALUES (?, ?)", "lb", op->op.id,
                (const void *)op, sizeof *op);
}

struct search {
    const struct leaves *leaves;
    int64_t id, args;
};

static void search_run(void *context, sqlite3_stmt *run)
{
    struct search *search = context;
    struct page leaf;
    for (int64_t i = 0; !search->args && i < sqlite3_column_int64(run, 1); i++)
        if (pread(search->leaves->fd, &leaf, sizeof leaf,
                  (sqlite3_column_int64(run, 0) + i) * PAGE_BYTES) == sizeof leaf)
            search->args = leaf_value(&leaf, search->id, COLUMN(rtl_rpd_api, args));
}

int64_t leaves_args_of(const struct leaves *leaves, struct rtl_rpd_writer *writer, int64_t id)
{
    struct search search = {leaves, id, 0};
    if (leaves->is_on)
        rtl_rpd_each_row(writer,
                         "SELECT page, pages FROM rtl_work_leaves WHERE first_id <= ? "
                         "ORDER BY first_id DESC LIMIT 1",
                         id, search_run, &search);
    return search.args;
}

void leaves_close(struct leaves *leaves)
{
    if (leaves->is_on)
        close(leaves->fd);
    free(leaves->run.items);
    *leaves = (struct leaves){0};
}
