/* The spools in a job's folder, mapped, and whether their processes still record. */
#ifndef RTL_COLLECTOR_JOB_SPOOLS_H
#define RTL_COLLECTOR_JOB_SPOOLS_H

#include "collector/job/folder.h"

#include <stddef.h>

struct spool {
    struct spool *next;
    struct spool_header *header;
    int fd;
    char name[32];
    uint32_t block_limit, block_count; /* checked against the file, unlike the header's */
    bool over;                         /* nothing more will be written, so open blocks are ours */
    bool listed;                       /* its process has a row in the database */
    bool accounted;                    /* and that row and its counts are final */
    bool end_is_reported;              /* its fault or crash, if any, has been reported */

    /* How far its open block of definitions has been stored. */
    uint64_t definitions_id;
    uint32_t definitions_used;
};

struct spools {
    struct spool *first;
    struct job_folder *folder;
    uint64_t members_seen;
    int64_t checked_ns;
    bool scanned;
    unsigned unreadable; /* files that could not be mapped at the last scan */
};

/* Maps new spools and finds those that are over. Unless `now`, it does the latter only so often. */
void spools_refresh(struct spools *spools, bool now);
/* NULL unless the file is a spool of this release. */
struct spool_header *spool_map(int fd, int protection, uint32_t *block_limit);

/* How many processes still record, as of the last refresh. */
size_t spools_recording(const struct spools *spools);

/* Whether so many blocks, left waiting, take half the room that a spool or the job may have. */
bool spools_are_pressed(const struct spools *spools, size_t waiting);

static inline enum spool_block_state spool_state(const struct spool *spool, uint32_t index)
{
    return atomic_load_explicit(&spool->header->states[index], memory_order_acquire);
}

/* Whether the block will not change again, and has yet to be stored. */
static inline bool spool_is_ready(const struct spool *spool, uint32_t index)
{
    enum spool_block_state state = spool_state(spool, index);
    return state == SPOOL_SEALED || (state == SPOOL_OPEN && spool->over);
}

static inline void spool_free_block(struct spool *spool, uint32_t index)
{
    atomic_store_explicit(&spool->header->states[index], SPOOL_FREE, memory_order_release);
}

/* Deletes the spools that are accounted for and have been emptied. */
void spools_remove_spent(struct spools *spools);
void spools_close(struct spools *spools);

#endif
