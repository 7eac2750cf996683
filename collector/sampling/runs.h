/* Finds the kernel that a sample was taken in, by its queue, time and function. */
#ifndef RTL_COLLECTOR_SAMPLING_RUNS_H
#define RTL_COLLECTOR_SAMPLING_RUNS_H

#include "export/rpd/writer.h"
#include "model/trace.h"
#include "spool/sampling.h"

/* Of a kernel, or of a batch, which has no name. */
struct run {
    int64_t id, start_ns, end_ns;
    int64_t reach_ns; /* the latest end of its queue's runs up to this one */
    uint64_t lane;    /* its GPU and queue */
    rtl_str name;
};

struct runs {
    struct rtl_trace *trace; /* holds the names, and notes a lack of memory */
    RTL_ARRAY(struct run) all;
    struct rtl_map kernels; /* the set of the names */
};

void runs_read(struct runs *runs, struct rtl_rpd_writer *writer);
void runs_free(struct runs *runs);

/* NULL if there is none. */
const struct run *runs_find(const struct runs *runs, const struct spool_sample *sample,
                            rtl_str function);

/* Whether its queue has no later run. */
bool runs_end_before(const struct runs *runs, const struct spool_sample *sample);

#endif
