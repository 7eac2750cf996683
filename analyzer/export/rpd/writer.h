/*
 * Adds rows to a database in the layout of schema.sql. Single-threaded, and the file's
 * only user. After a failure all calls do nothing, until rtl_rpd_commit reports it.
 */
#ifndef RTL_EXPORT_RPD_WRITER_H
#define RTL_EXPORT_RPD_WRITER_H

#include "base/error.h"

#include <sqlite3.h>
#include <stddef.h>
#include <stdint.h>

enum { RTL_RPD_EMPTY_TEXT = 1 };
#define RTL_RPD_NONE INT64_MIN /* stored as NULL */

/* Rows, in the order of their columns. A field that names text holds an id from rtl_rpd_text. */
struct rtl_rpd_api {
    int64_t id, pid, tid, start, end, name, category, domain, args, correlation, site;
};
struct rtl_rpd_op {
    int64_t id, gpu, queue, sequence, start, end, description, type, range, correlation;
};
struct rtl_rpd_kernel {
    int64_t api, stream, grid[3], workgroup[3], lds, scratch, name, symbol;
};
struct rtl_rpd_copy {
    int64_t api, stream, bytes, width, height, kind, target, source, target_gpu, source_gpu;
};

/* These two are of compact.sql. */
struct rtl_rpd_launch {
    int64_t pid, tid, submission, category, domain, stream, grid[3], workgroup[3], lds, scratch,
        name, symbol, site;
};
struct rtl_rpd_launched_op {
    struct rtl_rpd_op op;
    int64_t api, launch, submitted;
};

/* Each is also the file's format version. */
enum rtl_rpd_layout { RTL_RPD_PLAIN = 1, RTL_RPD_COMPACT = 2 };

struct rtl_rpd_writer;

/* Creates the compact layout if the file is new or empty. It is journalled, and survives a kill. */
bool rtl_rpd_open(const char *path, struct rtl_rpd_writer **writer, struct rtl_error *err);
/* The same with no journal, for a file that is thrown away after a failure. */
bool rtl_rpd_open_draft(const char *path, enum rtl_rpd_layout layout,
                        struct rtl_rpd_writer **writer, struct rtl_error *err);
/* Accepts NULL. What was not committed is lost. */
void rtl_rpd_close(struct rtl_rpd_writer *writer);

/* Stores all since the last commit; or undoes it, text ids included, and says why. */
bool rtl_rpd_commit(struct rtl_rpd_writer *writer, struct rtl_error *err);
/* For a failure of the caller's own, such as a lack of memory. */
void rtl_rpd_fail_memory(struct rtl_rpd_writer *writer);
void rtl_rpd_fail_disk(struct rtl_rpd_writer *writer);
/* After the caller has written to the file itself, between two transactions. */
void rtl_rpd_reread(struct rtl_rpd_writer *writer);

/* The id of a text. Memory is bounded, so one that was last seen very long ago gets a new id. */
int64_t rtl_rpd_text(struct rtl_rpd_writer *writer, const char *text, size_t size);

/* A failure is kept in the writer, and reported by its commit. */
void rtl_rpd_add_api(struct rtl_rpd_writer *writer, const struct rtl_rpd_api *row);
void rtl_rpd_add_copy(struct rtl_rpd_writer *writer, const struct rtl_rpd_copy *row);
/* For the plain layout. */
void rtl_rpd_add_op(struct rtl_rpd_writer *writer, const struct rtl_rpd_op *row, int64_t api);
void rtl_rpd_add_kernel(struct rtl_rpd_writer *writer, const struct rtl_rpd_kernel *row);
/* For the compact one. Launches get their ids as texts do. */
int64_t rtl_rpd_launch(struct rtl_rpd_writer *writer, const struct rtl_rpd_launch *row);
void rtl_rpd_add_launched_op(struct rtl_rpd_writer *writer, const struct rtl_rpd_launched_op *row);

/*
 * Runs one statement. `sql` must be a constant, since it is prepared once and found by address.
 * `types` has a letter for each parameter: i int, l int64_t, t a C string, d double, b a
 * pointer to bytes and their size_t.
 * It does not see rows from rtl_rpd_add_* until rtl_rpd_flush or the commit.
 */
void rtl_rpd_run(struct rtl_rpd_writer *writer, const char *sql, const char *types, ...);
/* The same for a query: its first value as an integer, or 0. */
int64_t rtl_rpd_number(struct rtl_rpd_writer *writer, const char *sql, const char *types, ...);
/* Calls `visit` with the first two values of each row. The query need not use `parameter`. */
void rtl_rpd_each(struct rtl_rpd_writer *writer, const char *sql, int64_t parameter,
                  void (*visit)(void *context, int64_t number, const char *text), void *context);
/* The same, with the whole row. */
void rtl_rpd_each_row(struct rtl_rpd_writer *writer, const char *sql, int64_t parameter,
                      void (*visit)(void *context, sqlite3_stmt *row), void *context);
/* Several statements, with no parameters. */
void rtl_rpd_run_script(struct rtl_rpd_writer *writer, const char *sql);
void rtl_rpd_flush(struct rtl_rpd_writer *writer);

void rtl_rpd_set_metadata(struct rtl_rpd_writer *writer, const char *tag, const char *value);

#endif
