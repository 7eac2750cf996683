/*
 * NAME.rtl-leaves, where the rows of ops and calls wait as finished pages of their tables,
 * which takes a fraction of an insert's time. Each commit lists its runs of them, and graft.h puts
 * them all into the database. They are given up for inserts at the first sign of trouble.
 */
#ifndef RTL_COLLECTOR_SINKS_DATABASE_LEAVES_H
#define RTL_COLLECTOR_SINKS_DATABASE_LEAVES_H

#include "base/array.h"
#include "collector/sinks/database/pages.h"
#include "export/rpd/writer.h"

enum leaves_table { LEAVES_OF_OPS, LEAVES_OF_CALLS, LEAVES_TABLES };

/* A zeroed one is off. */
struct leaves {
    bool is_on;
    int fd;
    int64_t pages, runs;        /* in the file, those of failed commits included */
    int64_t reserved;           /* bytes of the database's file */
    RTL_ARRAY(struct page) run; /* of the block being stored */
    enum leaves_table table;
    int64_t first_id;
};

/* For a database with no op or call. Stays off if the disk is small, or cannot reserve space. */
void leaves_begin(struct leaves *leaves, const char *path, int database_fd);
/* Sets aside the room for a graft after one more commit. False if the disk is too full for that. */
bool leaves_reserve(struct leaves *leaves, int database_fd);
/* Gives back what no graft has used. False leaves the cause in errno. */
bool leaves_release(int database_fd);

struct page_row leaves_row_of_op(const struct rtl_rpd_launched_op *op);
/* The rows of a run are of one table. Their ids rise, and no other row's lies between them. */
void leaves_add_op(struct leaves *leaves, struct rtl_rpd_writer *writer,
                   const struct rtl_rpd_launched_op *op);
void leaves_add_call(struct leaves *leaves, struct rtl_rpd_writer *writer,
                     const struct rtl_rpd_api *call);
void leaves_end_run(struct leaves *leaves, struct rtl_rpd_writer *writer);
/* For an op that belongs to no run. */
void leaves_add_stray(struct rtl_rpd_writer *writer, const struct rtl_rpd_launched_op *op);

/* The id of a call's arguments or a marker's text; 0 if it is not here. */
int64_t leaves_args_of(const struct leaves *leaves, struct rtl_rpd_writer *writer, int64_t id);

/* Leaves the file, and is off. */
void leaves_close(struct leaves *leaves);

#endif
