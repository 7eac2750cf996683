/*
 * drain: moves blocks from the spools into the database, each exactly once whenever it is killed.
 * A block is freed only after its commit, and each commit lists its blocks for a recovery.
 */
#ifndef RTL_COLLECTOR_DRAIN_H
#define RTL_COLLECTOR_DRAIN_H

#include "base/array.h"
#include "collector/backlog.h"
#include "collector/job/spools.h"
#include "collector/sinks/database/store.h"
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
    void (*before_freeing)(void *context); /* in each step, once the definitions are stored */
    void *context;
    RTL_ARRAY(struct block_place) taken, waiting; /* `taken` are in the open transaction */
    bool has_set_aside;                           /* in the last step */
    bool cautious;            /* a commit has failed, so each now takes one block */
    struct rtl_error trouble; /* why the last commit failed */
    struct spool_block *buffer;
};

enum drain_result { DRAIN_IDLE, DRAIN_BUSY, DRAIN_STUCK };

/* Frees what an earlier collector had stored or set aside just before it was killed. */
void drain_resume(struct drain *drain);

/* One transaction, of a few blocks. It also commits whatever else was added to the store. */
enum drain_result drain_step(struct drain *drain);

/* Stores from now on what a flight recorder has kept. Call it once no process records. */
void drain_release_recorder(struct drain *drain);

/* Into `buffer`. False if the place is empty. */
bool drain_read_backlog(struct drain *drain, uint64_t place);

void drain_close(struct drain *drain);

#endif
