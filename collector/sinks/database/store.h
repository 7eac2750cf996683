/*
 * Turns spool blocks into rows. Failures are the writer's, and show at store_commit.
 */
#ifndef RTL_COLLECTOR_SINKS_DATABASE_STORE_H
#define RTL_COLLECTOR_SINKS_DATABASE_STORE_H

#include "collector/decoder/decoder.h"
#include "collector/sinks/database/call_claims.h"
#include "collector/sinks/database/leaves.h"
#include "collector/sinks/database/losses.h"
#include "collector/sinks/database/totals.h"
#include "collector/sites/sites.h"
#include "spool/counters.h"

#include <stdio.h>

enum { STORE_LEAST_MAX_BYTES = 256 * 1024 };
/* More than the rows of one event ever take, for the size limit. */
enum { STORE_OP_BYTES = 400, STORE_API_BYTES = 150, STORE_WAIT_BYTES = 48 };

/* What is set aside on the disk, so that the counts can be written when it is full. */
static inline int64_t store_spare_bytes(int64_t max_bytes)
{
    const int64_t most = 256 << 10;
    return max_bytes ? RTL_MIN(max_bytes / 16, most) : most;
}

/* A program makes the same calls over and over, and their text costs more than their row. */
struct known_call {
    uint64_t words[12];
    uint32_t function, bytes; /* of the record; 0 if this is empty */
    int64_t name, domain, args;
};

struct store {
    struct rtl_rpd_writer *writer;
    struct losses losses;
    struct totals totals;
    struct leaves leaves;
    struct sites sites;          /* with no trace until the first */
    struct rtl_map named_frames; /* for `live_names` */
    struct rtl_map names;        /* a symbol's id to its name's */
    struct rtl_map constants;    /* the address of a constant text to its id */
    struct rtl_map driver_gpus;  /* the driver's id of a GPU to its index + 1 */
    struct {
        int64_t submission, hsa, dispatch, kernel;
    } ids; /* of the constants that every kernel needs; 0 until the first */
    struct known_call *known_calls; /* by a hash */
    struct call_claims kernel_calls, copy_calls;
    bool names_loaded, claims_loaded, renames, forgets;
    enum spool_naming naming;
    struct spool_counting *counting; /* mapped, or NULL */
    const char *job_folder;          /* with the sampled code objects; or NULL */
    FILE *live_names;                /* or NULL */
    int64_t from_ns, until_ns;       /* of the events to store; 0 is no limit */
    int64_t max_bytes, room;
    int64_t owed_bytes; /* for rows that are made at the end */
    bool full;          /* events are now only counted, as lost to `full_cause` */
    enum spool_loss full_cause;
    int64_t latest_ns; /* in the block being stored */
};

/* Whether a file, which may be anything, is a database with this metadata. NULL is any value. */
bool store_file_has(const char *path, const char *tag, const char *value);

bool store_open(struct store *store, const char *path, struct rtl_error *err);
/* For a copy of the file, made after a commit. The store is as it was if this fails. */
bool store_reopen(struct store *store, const char *path, struct rtl_error *err);
void store_close(struct store *store);
bool store_commit(struct store *store, struct rtl_error *err);

/* Puts what is listed of `leaves_fd`, which may be -1, into the database. `is_whole` may be NULL.
 */
bool store_graft(struct store *store, int database_fd, int leaves_fd, bool *is_whole,
                 struct rtl_error *err);

void store_process(struct store *store, const struct spool_header *spool);
/* Stores the records from byte `from` on, and returns where they end. Doing so twice is safe. */
uint32_t store_definitions(struct store *store, const struct spool_block *block, uint32_t from);
/* For a block of kernels or events, which must be stored exactly once. */
void store_block(struct store *store, const struct spool_block *block);

/* Whether the block was in the last commit, and so is stored although it was never freed. */
bool store_has_block(struct store *store, const struct spool_block *block);
void store_forget_blocks(struct store *store);

/* For a job that goes on without end. No event of the process may be stored afterwards. */
void store_forget_process(struct store *store, int64_t id);
/* Of threads' names and of the parts of very long markers. */
void store_forget_oldest_texts(struct store *store);

/* Leaves out what began up to then, as a flight recorder has lost some of that. */
void store_keep_from(struct store *store, int64_t horizon_ns, const struct spool_job *job);

void store_note(struct store *store, const char *text);
/* Says that an unknown number of events are missing. The first reason stays. */
void store_cut_short(struct store *store, const char *why);

/* Storing one twice is safe. */
void store_incident(struct store *store, const char *kind, int64_t time_ns, const char *text);

/* Ends the open spans and drops the working tables. */
void store_finish(struct store *store);

/* For the files that store each kind of record. */

/* Whether `bytes` more fit under the database's limit. */
bool store_admits(struct store *store, size_t bytes);
void store_api_row(struct store *store, const struct rtl_rpd_api *row);
int64_t store_constant(struct store *store, const char *text);
int64_t store_kernel_name(struct store *store, uint64_t symbol_id);
/* A text with its earlier parts before it. The caller frees it; NULL fails the transaction. */
char *store_whole_text(struct store *store, uint64_t earlier_part, const char *text, size_t length);
/* Both count the `count` events as lost if they are not to be stored. */
bool store_admits_events(struct store *store, const struct spool_block *block,
                         enum spool_event event, size_t bytes, uint64_t count);
bool store_is_too_old(struct store *store, const struct spool_block *block, enum spool_event event,
                      int64_t time_ns, uint64_t count);
void store_note_definitions(struct store *store, const struct spool_block *block);
void store_site(struct store *store, const struct spool_block *block,
                const struct spool_numbered *record);
int64_t store_find_site(struct store *store, const struct spool_block *block, uint32_t number);
/* The id of what the block's process calls by that number, or 0. */
static inline int64_t store_site_id(struct store *store, const struct spool_block *block,
                                    uint32_t number)
{
    return number ? store_find_site(store, block, number) : 0;
}
void store_kernels(struct store *store, const struct spool_block *block);
void store_copy(struct store *store, const struct spool_block *block,
                const struct spool_copy *copy);
void store_wait(struct store *store, const struct spool_block *block,
                const struct spool_wait *wait);
void store_resolve_waits(struct store *store); /* at the end */
void store_counts(struct store *store, const struct spool_block *block,
                  const struct spool_counts *counts);
void store_finish_counts(struct store *store); /* at the end */
/* False if it is no block of samples. */
bool store_samples(struct store *store, const struct spool_block *block);
void store_resolve_samples(struct store *store); /* at the end, before kernels are renamed */
void store_end(struct store *store, const struct spool_end *end);
void store_memory(struct store *store, const struct spool_block *block, int64_t id,
                  const struct spool_memory *memory);
void store_memory_in_use(struct store *store); /* at the end */
void store_driver_event(struct store *store, const struct spool_block *block, int64_t id,
                        const struct spool_text *record);
void store_events(struct store *store, const struct spool_block *block);

#endif
