/* Formats made for viewers (Chrome JSON, Perfetto, XPlane) hold only named slices on
 * named tracks. Their readers add those here, and this works out which are kernels, copies, calls
 * and markers: from a slice's category, or else from the names of its track.
 *
 * Until rtl_timeline_finish(), the `thread` of a slice or flow is a track, and the `process` of a
 * counter is a group. Running out of memory sets the trace's `out_of_memory`. */
#ifndef RTL_READ_TIMELINE_TIMELINE_H
#define RTL_READ_TIMELINE_TIMELINE_H

#include "read/common/arg_attrs.h"

/* What a viewer draws as a process. */
struct rtl_group {
    int64_t pid;
    rtl_str name, labels;
};

/* What a viewer draws as a thread. */
struct rtl_track {
    int64_t tid;
    uint32_t group;
    rtl_str name;
};

/* One end of a slice that comes in two parts. */
struct rtl_edge {
    int64_t time_ns;
    uint32_t stack;
    uint32_t arrival;
    uint32_t part; /* 1 + an index into `parts`, or 0 if the edge brings nothing */
    bool is_end;
    bool sorts_first; /* among edges at the same time */
};

struct rtl_timeline {
    struct rtl_trace *trace;
    RTL_ARRAY(struct rtl_group) groups; /* entry 0 of both stands for "not known" */
    RTL_ARRAY(struct rtl_track) tracks;
    bool calls_have_correlations; /* so far */

    struct rtl_map group_places, made_up_ids;
    struct rtl_strtab track_keys;
    uint32_t last_track;
    RTL_ARRAY(uint8_t) category_roles; /* 1 + the role, by the category's id */
    struct rtl_attr_keys attr_keys;
    RTL_ARRAY(struct rtl_arg) other_args;
    RTL_ARRAY(uint32_t) op_tracks; /* by op */

    RTL_ARRAY(struct rtl_edge) edges;
    RTL_ARRAY(struct rtl_slice) parts;
    struct rtl_arena part_args;
};

/* Release it whatever the result. */
bool rtl_timeline_init(struct rtl_timeline *timeline, struct rtl_trace *trace,
                       struct rtl_error *err);
void rtl_timeline_release(struct rtl_timeline *timeline);

/* Each finds or adds an entry and returns its index. */
uint32_t rtl_timeline_group(struct rtl_timeline *timeline, int64_t pid);
uint32_t rtl_timeline_track(struct rtl_timeline *timeline, int64_t pid, int64_t tid);

/* A pid or tid for what the file calls by a name or a wide id: one for each `key`, and clear of
 * those that Linux gives out. */
#define RTL_FIRST_MADE_UP_ID 2000000000
int64_t rtl_timeline_made_up_id(struct rtl_timeline *timeline, uint64_t key);

/* A slice's args are copied, but not their texts. */
bool rtl_timeline_add(struct rtl_timeline *timeline, const struct rtl_slice *slice,
                      struct rtl_error *err);

/* An end closes the latest begin of its `stack`, which is a small number; in time order, however
 * they arrive. A begin has only `start_ns`; an end has only `end_ns`, and may add args. With
 * RTL_SLICE_ASYNC, an end goes before a begin at the same time. */
bool rtl_timeline_begin(struct rtl_timeline *timeline, uint32_t stack,
                        const struct rtl_slice *begin, struct rtl_error *err);
bool rtl_timeline_end(struct rtl_timeline *timeline, uint32_t stack, const struct rtl_slice *end,
                      struct rtl_error *err);

/* After the last slice: pairs begins with ends, and tells ops, calls and markers apart. */
bool rtl_timeline_finish(struct rtl_timeline *timeline, struct rtl_error *err);

/* Whether the slice says for itself, in nanoseconds, when it began and ended. */
bool rtl_timeline_has_own_times(struct rtl_timeline *timeline, const struct rtl_slice *slice);
/* Whether its correlation ties it to its call or its ops, so that an arrow would add nothing. */
bool rtl_timeline_is_correlated(struct rtl_timeline *timeline, const struct rtl_slice *slice);

#endif
