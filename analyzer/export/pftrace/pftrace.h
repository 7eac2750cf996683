/*
 * The parts of the exporter of Perfetto's own format. All packets are on one sequence, so
 * each name is written once. A lack of memory is noted in the trace.
 */
#ifndef RTL_EXPORT_PFTRACE_PFTRACE_H
#define RTL_EXPORT_PFTRACE_PFTRACE_H

#include "export/counters.h"
#include "export/layout.h"
#include "export/pftrace/packets.h"
#include "export/values.h"
#include "model/waits.h"

/* Fields of a TrackEvent. */
enum {
    PF_CATEGORY = 3,
    PF_ANNOTATION = 4,
    PF_TYPE = 9,
    PF_NAME = 10,
    PF_TRACK = 11,
    PF_VALUE = 44,
    PF_FLOW = 47,
};
enum pf_type { PF_BEGIN = 1, PF_END, PF_INSTANT, PF_COUNTER };

enum pf_table { PF_CATEGORIES, PF_NAMES, PF_KEYS, PF_VALUES, PF_TABLES };

/* Clocks that count from their last reading, since small steps compress well. */
enum { PF_STEP_CLOCKS = 32 };

struct pf_lane {
    uint64_t track;
    uint32_t clock;
    RTL_ARRAY(int64_t) open; /* ends that are still to be written, innermost last */
};

/* Encoded fields that recur, by the index of what they describe. */
struct pf_pieces {
    struct rtl_span *items;
    size_t count, capacity;
};

struct pftrace {
    struct rtl_trace *trace;
    const struct rtl_export_options *options;
    struct pf_file file;
    struct rtl_pb event; /* the fields of the next TrackEvent */
    struct rtl_counter_names counter_names;
    struct rtl_arena arena;

    struct rtl_map interned[PF_TABLES]; /* a string of the trace to its id in the file */
    struct rtl_map constants;           /* a literal's address to its string in the trace */
    int64_t readings[PF_STEP_CLOCKS];

    uint64_t track_count;
    struct rtl_map gpu_tracks, process_tracks, thread_tracks, counter_tracks;
    RTL_ARRAY(struct pf_lane) lanes;

    struct pf_pieces queues, shapes, sites;

    bool draws_launches;
    /* Correlations whose call is to send arrows; and how many beyond the first. */
    struct rtl_map launching_calls, further_arrows;
    /* The trace's own flows: for a slice's address or a flow, the index + 1 of its next flow. */
    struct rtl_map first_flows;
    size_t *next_flows;
    struct rtl_strtab arrow_keys;
    struct rtl_wait_index waits;
};

/* sequence.c */
void pf_start_sequence(struct pftrace *pf);
size_t pf_sequence_packet(struct pftrace *pf);
/* The id of a string in a table of the file, which gains it if need be. */
uint64_t pf_intern(struct pftrace *pf, enum pf_table table, rtl_str text);
uint64_t pf_intern_literal(struct pftrace *pf, enum pf_table table, const char *literal);
/* Writes `event` and empties it. A `clock` of PF_STEP_CLOCKS or more gives the time in full. */
void pf_write_event(struct pftrace *pf, enum pf_type type, uint64_t track, uint32_t clock,
                    int64_t time_ns);

/* tracks.c. Each describes the track the first time. */
uint64_t pf_thread_track(struct pftrace *pf, uint32_t thread);
uint64_t pf_counter_track(struct pftrace *pf, uint32_t counter);
uint64_t pf_lane_track(struct pftrace *pf, const struct rtl_lane *lane);

/* details.c. Each adds to `event`. */
void pf_add_op_details(struct pftrace *pf, const struct rtl_op *op);
void pf_add_slice_details(struct pftrace *pf, const struct rtl_slice *slice);

#endif
