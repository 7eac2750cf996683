/* PC sampling: what is asked for, a sample's record, and the copies of the code it points into. */
#ifndef RTL_SPOOL_SAMPLING_H
#define RTL_SPOOL_SAMPLING_H

#include "spool/records.h"

#include <inttypes.h>

/* In the job's folder. The number is a hash of the content, and never 0. */
#define SPOOL_CODE_FILE "%s/code-%016" PRIx64 ".hsaco"

/* A wave at one instruction. A block that has one of these has nothing else. */
struct spool_sample {
    struct spool_record head;
    int64_t time_ns;
    uint64_t code;    /* its file's number; or 0 for code that the runtime did not show */
    uint64_t address; /* in that file's terms */
    uint64_t exec_mask;
    int32_t queue; /* or -1 */
    uint8_t gpu;
    uint8_t is_stochastic : 1, issued : 1; /* this and the rest are the hardware's, if so */
    uint8_t type : 4, reason : 3;
    uint8_t waves;
};
_Static_assert(sizeof(struct spool_sample) == 48, "a GPU gives very many");

#endif
