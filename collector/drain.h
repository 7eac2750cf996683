/*
 * Moves blocks from the spools into the database, each exactly once whenever it is killed.
 * A block is freed only after its commit, and each commit lists its blocks for a recovery.
 */
#ifndef RTL_COLLECTOR_DRAIN_H
#define RTL_COLLECTOR_DRAIN_H

#include "base/array.h"
#include "collector/backlog.h"
#include "collector/job/spools.h"
#include "collector/sinks/database/store.h"
#include "collector/sinks/meter/meter.h"
#include "collector/sinks/recorder/recorder.h"

struct block_place {
    struct spool *spool;
    uint32_t index;
    uint64_t first_id;
};

struct drain {
    struct spools spools;
    struct backlog backlog;
    struct recorder recorder;
    struct store store;
    struct meter *meter;                   /* the collector's, or NULL */
    void (*before_freeing)(void *context); /* in each step, once the definitions are stored */
    void *context;
    RTL_ARRAY(struct block_place) taken, waiting; /* `taken` are in the open transaction */
    bool has_set_aside;                           /* in the last step */
    bool is_roomy;                                /* the spools can hold several commits */
    bool has_caught_up;                           /* it took all that waited */
    int database_fd;                              /* which outlives the file's name */
    const char *database_path;
    /* After a failed commit, each takes one block until some have succeeded. */
    unsigned cautious_commits;
    int64_t failing_since_ns; /* or 0 */
    struct rtl_error trouble; /* why the last commit failed */
    struct spool_block *buffer;
};

/* Stuck means that the database cannot be written now. Blocks wait while the spools have room. */
enum drain_result { DRAIN_IDLE, DRAIN_BUSY, DRAIN_STUCK };

/* Frees what an earlier collector had stored or set aside just before it was killed. */
void drain_resume(struct drain *drain);

/* One transaction, of a few blocks. It also commits whatever else was added to the store. */
enum drain_result drain_step(struct drain *drain);

/* Grafts the leaves, if there are any; rows are inserted from then on. */
bool drain_end_leaves(struct drain *drain, struct rtl_error *err);

/* For a disk that stays full: counts all that waits as lost, and stores only what must be. */
void drain_give_up(struct drain *drain);

/* Stores from now on what a flight recorder has kept. Call it once no process records. */
void drain_release_recorder(struct drain *drain);

/* Into `buffer`. False if the place is empty. */
bool drain_read_backlog(struct drain *drain, uint64_t place);

/* Closes the database, the spools and the backlog, and deletes none of them. */
void drain_close(struct drain *drain);

#endif
