/* Which track of a timeline an event belongs to, and what that is called. */
#ifndef RTL_ANALYSIS_OVERVIEW_PLACES_H
#define RTL_ANALYSIS_OVERVIEW_PLACES_H

#include "model/trace.h"

/* In their order within a group. */
enum rtl_track_kind {
    RTL_TRACK_STREAM,
    RTL_TRACK_MARKS,
    RTL_TRACK_RANGES,
    RTL_TRACK_THREAD,
    RTL_TRACK_PYTHON,
    RTL_TRACK_COUNTER,
    RTL_TRACK_KINDS,
};

extern const char *const rtl_track_kind_names[RTL_TRACK_KINDS];

/* Its texts are in the arena that it was made with. A NULL key means a lack of memory. */
struct rtl_place {
    const char *key; /* the same in every window of a trace, and for a rank alone or joined */
    const char *group, *name;
    const char *unit; /* of a counter */
    enum rtl_track_kind kind;
    bool is_on_host;
    int64_t rank, owner, number; /* which order the tracks; the owner is a GPU or a process */
};

/* RTL_TRACK_MARKS is for the ops that are no work, such as ranges, which would push the work aside.
 */
struct rtl_place rtl_place_of_queue(const struct rtl_trace *trace, uint32_t queue,
                                    enum rtl_track_kind kind, struct rtl_arena *arena);
struct rtl_place rtl_place_of_thread(const struct rtl_trace *trace, uint32_t thread,
                                     enum rtl_track_kind kind, struct rtl_arena *arena);
struct rtl_place rtl_place_of_counter(const struct rtl_trace *trace, uint32_t counter,
                                      struct rtl_arena *arena);

/* What the page colours an op by. The result is static. */
const char *rtl_drawn_category(const struct rtl_trace *trace, const struct rtl_op *op);

#endif
