/*
 * For --keep-last. Blocks wait in the backlog's file, where each new one pushes out the
 * oldest, and reach a database only at a dump or at the end.
 */
#ifndef RTL_COLLECTOR_SINKS_RECORDER_RECORDER_H
#define RTL_COLLECTOR_SINKS_RECORDER_RECORDER_H

#include "base/array.h"
#include "base/error.h"
#include "collector/backlog.h"
#include "collector/decoder/decoder.h"

struct recorder_slot {
    uint64_t first_id; /* 0 if it is empty */
    uint64_t process_id;
    struct block_counts counts;
    uint32_t cost; /* the more of its bytes here and in a database */
};

enum { RECORDER_FOR_TRIGGER, RECORDER_FOR_CAPTURE, RECORDER_HOLDS };

/* A zeroed one is off. */
struct recorder {
    struct spool_job *job;
    struct backlog *backlog;
    RTL_ARRAY(struct recorder_slot) slots;
    int64_t cost, latest_ns;
    size_t vacated;  /* the place that was emptied last */
    bool is_resumed; /* from a collector that was killed */
    /* Unless 0: it keeps what came after this time, if need be in four times its room. */
    int64_t holds_ns[RECORDER_HOLDS];
};

/* If the job asks for it. It takes over the blocks that an earlier collector left. */
void recorder_start(struct recorder *recorder, struct spool_job *job, struct backlog *backlog);

/* False if the block could not be written. */
bool recorder_take(struct recorder *recorder, const struct spool_block *block,
                   struct block_counts counts);
/* Pushes out what is too much, which may be that block: so its spool must have freed it. */
void recorder_trim(struct recorder *recorder);

/* Every event that began after this is kept; 0 if it is off. `latest_ns` may be of other blocks. */
int64_t recorder_horizon(const struct recorder *recorder, int64_t latest_ns);

/* Leaves its blocks to the backlog, and is off. */
void recorder_stop(struct recorder *recorder);

/* "30s" or "64M". A bare "m" is minutes, as "M" is megabytes. */
bool recorder_parse_limit(const char *text, int64_t *bytes, int64_t *ns, struct rtl_error *err);

#endif
