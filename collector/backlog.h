/*
 * NAME.rtl-backlog, where blocks wait when a job records faster than they are stored.
 * Copying a block there is many times cheaper, so the spools stay small and lose nothing.
 */
#ifndef RTL_COLLECTOR_BACKLOG_H
#define RTL_COLLECTOR_BACKLOG_H

#include "spool/layout.h"

#include <stdbool.h>

/* Blocks from `first` up to `end` are waiting. */
struct backlog {
    const char *path;
    int fd; /* -1 until the file is needed */
    uint64_t first, end;
    /* On tmpfs, places that were put before are rewritten through a mapping, at half the cost. */
    struct spool_block *mapping;
    int mapped_fd;
    uint64_t places_put;
};

/* Takes up the file if an earlier collector left one. */
void backlog_open(struct backlog *backlog, const char *path);
void backlog_close(struct backlog *backlog); /* deletes the file if nothing is waiting */

/*
 * How many more blocks it may take and yet leave the database room for all that it holds, on the
 * disk and under `max_bytes`, which may be 0 for none.
 */
uint64_t backlog_room(const struct backlog *backlog, int database_fd, int64_t max_bytes);
bool backlog_append(struct backlog *backlog, const struct spool_block *block);

/* For a place that is empty. A kill leaves it empty or whole. */
bool backlog_put(struct backlog *backlog, uint64_t place, const struct spool_block *block);
void backlog_clear(struct backlog *backlog, uint64_t place);
/* False if the block at `place` cannot be read or has already been stored. */
bool backlog_read(const struct backlog *backlog, uint64_t place, struct spool_block *block);
/* Gives back the space of the first `count` blocks, which are now in the database. */
void backlog_drop(struct backlog *backlog, uint64_t count);

#endif
