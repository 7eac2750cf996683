/* Finding and reading the traces of a job of many. */
#ifndef RTL_INPUTS_RANKS_H
#define RTL_INPUTS_RANKS_H

#include "analysis/collectives/world.h"
#include "inputs/selection.h"
#include "read/runs.h"

struct rtl_rank_options {
    const char *folder, *pattern, *glob, *rank_regex;
    int64_t most_workers;
    bool parallel; /* as it is anyway */
};

extern const struct rtl_option rtl_rank_option_rows[];

/* Zeroed at first. Free it whatever happens. */
struct rtl_rank_traces {
    struct rtl_run_list list;
    RTL_ARRAY(struct rtl_rank_hint) hints; /* by source */
    struct rtl_texts paths;                /* likewise */
    struct rtl_world world;
    int64_t untimed;                             /* kernels */
    bool all_are_chrome_json, has_shared_traces; /* such a trace holds several ranks */
};

/* Lists the traces that `paths` or the options name. Under `compat`, a file's name decides its
 * rank. */
bool rtl_find_ranks(struct rtl_rank_traces *ranks, const struct rtl_texts *paths,
                    const struct rtl_rank_options *options, int64_t world_size, bool compat,
                    struct rtl_error *err);
/* Fills and numbers the job, on all cores. A trace that cannot be read is noted, unless all are. */
bool rtl_read_ranks(struct rtl_rank_traces *ranks, const struct rtl_rank_options *options,
                    const struct rtl_selection_options *selection, struct rtl_error *err);
void rtl_rank_traces_free(struct rtl_rank_traces *ranks);

#endif
