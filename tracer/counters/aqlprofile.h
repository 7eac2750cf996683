/* The packets that start, read and stop a GPU's counters, from AMD's aqlprofile. */
#ifndef RTL_TRACER_COUNTERS_AQLPROFILE_H
#define RTL_TRACER_COUNTERS_AQLPROFILE_H

#include "hsa/gpus.h"
#include "hsa/packet.h"
#include "spool/counters.h"

/* One group on one GPU. All its kernels are read into one buffer, so they must take turns. */
struct profile {
    union packet start, read, stop, leave;
    uint64_t handle;
    const struct spool_group *group;
    uint32_t blocks[SPOOL_MOST_SELECTS];
};

/* The one beside the runtime, or else `other`. False, with a note, if neither serves. */
bool aqlprofile_open(const char *runtime, const char *other);

/* Makes a profile for each group. Returns NULL, or what went wrong. */
const char *profiles_create(const struct gpu *gpu, const struct spool_counting *counting,
                            struct profile *profiles);

/* What the last `read` packet found, for each select. */
bool profile_read(const struct profile *profile, struct spool_count *values);

#endif
