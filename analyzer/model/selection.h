/* Cutting a trace down by time, GPU and kernel name. */
#ifndef RTL_MODEL_SELECTION_H
#define RTL_MODEL_SELECTION_H

#include "model/scan.h"

struct rtl_filter {
    /*
     * Counted from the trace's first event; RTL_UNKNOWN for no limit. An event that lies partly
     * inside is kept whole.
     */
    int64_t start_ns, end_ns;
    const int64_t *gpus; /* ids; none means all */
    size_t gpu_count;
    const char *kernel; /* a pattern (text/pattern.h) that leaves only the kernels it matches */
    bool on_own_clock;  /* the times are the trace's, not counted from its first event */
    bool is_by_range;   /* the caller then drops the work outside some ranges */
};

struct rtl_selection {
    int64_t start_ns, end_ns; /* on the trace's clock */
    RTL_ARRAY(int64_t) gpus;
    int64_t kernels_left_out;
    bool is_by_range;
    struct rtl_pattern *kernel;  /* or NULL */
    RTL_ARRAY(uint8_t) verdicts; /* for each name */
};

/* From now on the trace shows only what `filter` keeps. Call it once at most. */
bool rtl_trace_select(struct rtl_trace *trace, const struct rtl_filter *filter,
                      struct rtl_error *err);

/* Leaves of a database that is not loaded only what also lies in this time, on its own clock. */
bool rtl_trace_narrow(struct rtl_trace *trace, int64_t start_ns, int64_t end_ns,
                      struct rtl_error *err);

/* The first event of a loaded trace, selected or not, from which --start counts. It is remembered.
 */
int64_t rtl_selection_origin(struct rtl_trace *trace);

void rtl_note_start(struct rtl_trace *trace, int64_t start_ns); /* which may lower that */

/* Narrows an interval, which may become empty, to the selected time. */
void rtl_selection_clip(const struct rtl_selection *selection, int64_t *start_ns, int64_t *end_ns);
/* Whether some kernels were left out by name or range, so that the gaps between the rest are not
 * idle. */
bool rtl_selection_by_name(const struct rtl_selection *selection);
/* By the last scan of ops. */
int64_t rtl_selection_kernels_left_out(const struct rtl_selection *selection);
void rtl_selection_destroy(struct rtl_selection *selection); /* all four accept NULL */

/* Drops the loaded events that the trace's selection leaves out. */
void rtl_selection_drop_the_rest(struct rtl_trace *trace);

/* Likewise its PC samples. `ops` is the set of the hashes of the selected ops' keys. Returns how
 * many were dropped for being mere counts. */
int64_t rtl_selection_drop_pc_samples(struct rtl_trace *trace, const struct rtl_map *ops);

/* Passes the selected events on to `next`. For model/scan.c. */
struct rtl_selector {
    struct rtl_trace *trace;
    const struct rtl_visitor *next;
};

/* It borrows `selector`, whose trace must have a selection. */
struct rtl_visitor rtl_selecting_visitor(struct rtl_selector *selector);

/* Fails if its pattern could not be searched for in some name. Accepts NULL. */
bool rtl_selection_check(const struct rtl_selection *selection, struct rtl_error *err);

#endif
