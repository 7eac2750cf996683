/*
 * NAME.lock, which makes one collector the owner of an output and says where its spools
 * are. It outlives a collector that was killed, and so leads `rtl recover` to them.
 */
#ifndef RTL_COLLECTOR_JOB_CLAIM_H
#define RTL_COLLECTOR_JOB_CLAIM_H

#include "base/error.h"

#include <limits.h>
#include <stdint.h>
#include <time.h>

enum { CLAIM_NAME_BYTES = PATH_MAX + 32, CLAIM_HOST_BYTES = HOST_NAME_MAX + 1 };

struct claim {
    char output[PATH_MAX]; /* absolute */
    char lock[CLAIM_NAME_BYTES], partial[CLAIM_NAME_BYTES], backlog[CLAIM_NAME_BYTES],
        leaves[CLAIM_NAME_BYTES];
    int fd;                /* -1 unless the claim is ours */
    bool made;             /* the file is rtl's, and so may be removed */
    char folder[PATH_MAX]; /* of the job that has or had the claim, or empty */
    char host[CLAIM_HOST_BYTES];
    time_t heartbeat;
};

/* The absolute path of an output that may be written. */
bool claim_resolve(const char *output, char path[PATH_MAX], struct rtl_error *err);

enum claim_result { CLAIM_TAKEN, CLAIM_HELD, CLAIM_FAILED };

/* Reads `folder` and `host` whether it is taken or held by another. Either way fills `err`. */
enum claim_result claim_take(struct claim *claim, const char *output, struct rtl_error *err);
bool claim_is_from_this_host(const struct claim *claim);

/* Puts its working files into `folder`, or with NULL beside the output. The lock stays. */
void claim_work_in(struct claim *claim, const char *folder);

/* Whether `output` has the files of a job of ours beside it. Changes nothing. */
bool claim_is_left(const char *output);

/* Shows other hosts that we live, for file systems whose locks they cannot see. */
void claim_heartbeat(struct claim *claim);

/* Names our job's folder, and sets disk space aside for closing the database on a full disk. */
bool claim_record(struct claim *claim, const char *folder, int64_t spare_bytes,
                  struct rtl_error *err);
void claim_free_space(struct claim *claim);

/* Lets go. With `remove` false the file stays, for a later recovery. */
void claim_release(struct claim *claim, bool remove);

/* The length of a path without its file's extension. */
int path_stem_length(const char *path);

/* "trace.db" and "dump" give "trace.dump.db", or "trace.dump2.db" if that exists. */
void claim_name_beside(const char *output, const char *word, char *path, size_t size);

#endif
