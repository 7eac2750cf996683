/*
 * A timeline that can be drawn at any zoom. It keeps each event's times and name alone, in about
 * six bytes, and needs no trace once it is built. After rtl_overview_finish it is only read, so
 * any number of threads may ask it.
 *
 *     for each run: rtl_overview_add_trace for each of its traces, then rtl_overview_end_run
 *     rtl_overview_finish
 */
#ifndef RTL_ANALYSIS_OVERVIEW_OVERVIEW_H
#define RTL_ANALYSIS_OVERVIEW_OVERVIEW_H

#include "analysis/overview/places.h"
#include "analysis/overview/rows.h"

/* What the events of one name and kind share. */
struct rtl_label {
    const char *name, *short_name;
    const char *category; /* static */
    int64_t kernels;      /* that one event stands for */
    int64_t events;
    bool is_busy; /* time of a GPU */
};

struct rtl_level {
    int64_t time_ns;
    double value;
};

/* A lane of the timeline. Events that overlap lie in different rows of it. */
struct rtl_overview_track {
    struct rtl_place place;
    size_t run;
    int64_t events;
    bool is_of_idle_gpu; /* which has only sensors, and comes last */
    int64_t thread_events,
        process_events; /* of the host, but for Python's; the busiest come first */
    RTL_ARRAY(struct rtl_packed_row) rows;
    RTL_ARRAY(struct rtl_level) levels;    /* of a counter */
    RTL_ARRAY(struct rtl_stroke) unplaced; /* which wait for any that come out of order */
};

/* A zeroed one is empty. Times count from the first event of their run. */
struct rtl_overview {
    RTL_ARRAY(struct rtl_overview_track) tracks;
    RTL_ARRAY(struct rtl_label) labels;
    struct rtl_row_store store;
    int64_t end_ns;
    size_t runs;

    size_t first_of_run;
    struct rtl_strtab keys, label_keys;
    struct rtl_arena arena;
};

/* Scans the trace, whose times become later by `shift_ns`. It notes the trace's first event. */
bool rtl_overview_add_trace(struct rtl_overview *overview, struct rtl_trace *trace,
                            int64_t shift_ns, struct rtl_error *err);

/* For events that come from elsewhere. All three return false when out of memory. */
bool rtl_overview_track(struct rtl_overview *overview, const struct rtl_place *place,
                        uint32_t *track);
bool rtl_overview_label(struct rtl_overview *overview, struct rtl_label label, uint32_t *index);
/* `may_place` bounds the memory, at the price of more rows if events are far out of order. */
bool rtl_overview_add(struct rtl_overview *overview, uint32_t track, struct rtl_stroke stroke,
                      bool may_place);

/* Both return false when out of memory. The second puts the tracks in the order of the page. */
bool rtl_overview_end_run(struct rtl_overview *overview, int64_t origin_ns);
bool rtl_overview_finish(struct rtl_overview *overview);
void rtl_overview_free(struct rtl_overview *overview);

/* Some time on tracks [first, end). An event that lies partly inside counts whole. */
struct rtl_area {
    int64_t start_ns, end_ns;
    size_t first, end;
};

static inline struct rtl_area rtl_whole_area(const struct rtl_overview *overview)
{
    return (struct rtl_area){0, overview->end_ns + 1, 0, overview->tracks.count};
}

/* The tracks of one kind, as bits. */
#define RTL_TRACKS_OF(kind) (1U << (kind))
#define RTL_ALL_TRACKS (~0U)

struct rtl_bar_visitor {
    void (*visit)(void *context, size_t track, size_t row, const struct rtl_bar *bar);
    void *context;
};

/* By track, row and time. Neighbours that fit into `grain_ns` together are one bar. */
void rtl_overview_bars(const struct rtl_overview *overview, struct rtl_area area, unsigned kinds,
                       int64_t grain_ns, struct rtl_bar_visitor visitor);

/* About how many events lie there; never too few. */
int64_t rtl_overview_count(const struct rtl_overview *overview, struct rtl_area area,
                           unsigned kinds);

struct rtl_label_total {
    int64_t events, ns, longest_ns;
};

struct rtl_area_totals {
    struct rtl_label_total *by_label;
    int64_t *busy_ns; /* by track: of its GPU within the area, on the first of the GPU's tracks */
};

/* Of the GPUs' work, or of the host's events if the area has no stream. Free both lists. */
bool rtl_overview_total(const struct rtl_overview *overview, struct rtl_area area,
                        struct rtl_area_totals *totals);

/* An event's place. They are ordered by start, track and row. */
struct rtl_spot {
    struct rtl_stroke stroke;
    size_t track, row;
};

struct rtl_search {
    struct rtl_spot from;
    bool backwards, in_its_row;
    const bool *matches; /* by label; NULL for all */
};

/* The nearest event beyond `from`. False if there is none. */
bool rtl_overview_find(const struct rtl_overview *overview, const struct rtl_search *search,
                       struct rtl_spot *found);

#endif
