/* The sampled addresses of a job, with their functions, instructions and source lines. */
#ifndef RTL_COLLECTOR_SAMPLING_PLACES_H
#define RTL_COLLECTOR_SAMPLING_PLACES_H

#include "model/trace.h"
#include "spool/sampling.h"

struct place {
    uint64_t code, address; /* as in spool_sample */
    uint64_t process_id;    /* of the first that ran it */
    int gpu;
    uint32_t code_number; /* from 1; this and the texts come from places_describe */
    rtl_str function, instruction, source;
};

/* Zeroed but for the trace, which holds the texts and notes a lack of memory. */
struct places {
    struct rtl_trace *trace;
    RTL_ARRAY(struct place) all;
    struct rtl_strtab keys;
};

/* Adds it if it is new. It lasts until the next call; NULL when out of memory. */
const struct place *places_get(struct places *places, const struct spool_sample *sample,
                               uint64_t process_id);

/* What only the database knows. Its texts last as long as the trace. */
struct place_setting {
    const char *folder; /* the job's; NULL if it is gone */
    enum spool_naming naming;
    const char *(*architecture_of)(void *context, int64_t gpu);
    const char *(*runtime_of)(void *context, int64_t process_id);
    void *context;
};

/* What it cannot tell becomes a note of the trace. */
void places_describe(struct places *places, const struct place_setting *setting);
void places_free(struct places *places);

#endif
