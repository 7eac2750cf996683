/*
 * The collective kernels of every rank, and which of them are one collective.
 * Add ranks, number them, match, and then perhaps align their clocks. A zeroed world is empty.
 */
#ifndef RTL_ANALYSIS_COLLECTIVES_WORLD_H
#define RTL_ANALYSIS_COLLECTIVES_WORLD_H

#include "model/timebase.h"

/* All that is known of a kernel but its times. Texts are the world's; numbers may be RTL_UNKNOWN.
 */
struct rtl_message {
    int64_t group_size, elements_in, elements_out, stream;
    rtl_str group, members, kind, type, splits_in, splits_out;
    rtl_str kernel;        /* only where the kind is not known */
    uint32_t is_from_call; /* of RCCL. This wide, since messages are compared as bytes */
};

struct rtl_comm_call {
    int64_t start_ns, end_ns; /* on its rank's clock */
    int64_t sequence;         /* its number in its group, if the trace tells; or RTL_UNKNOWN */
    rtl_str message;
    uint32_t collective; /* once matched */
    uint32_t op;         /* its place in the scan of its trace */
};

struct rtl_rank {
    int64_t number; /* RTL_UNKNOWN until it is numbered */
    size_t source;  /* which of the world's traces holds it */
    struct rtl_rank_info rank_info;
    rtl_str host;
    bool is_cut_off;
    bool has_own_clock;     /* though it shares its source, which was joined from several files */
    struct rtl_drift drift; /* which has been taken out of its calls */
    int64_t shift_ns;       /* from its clock to the world's */
    int64_t refined_ns;     /* the part of that which the collectives gave */
    size_t refined_on;      /* how many of them */
    RTL_ARRAY(struct rtl_comm_call) calls; /* by start */
};

struct rtl_part {
    uint32_t rank, call; /* indexes */
};

struct rtl_collective {
    uint32_t group, place;           /* its place among the group's */
    uint32_t first_part, part_count; /* by rank */
    bool is_matched;                 /* the parts are known to belong together */
    bool is_matched_by_time;         /* it has no group, but its parts end together */
};

struct rtl_comm_group {
    rtl_str name, members;
    bool is_by_sequence; /* or else its kernels are matched in order */
    RTL_ARRAY(uint32_t) collectives;
};

struct rtl_world {
    struct rtl_strtab strings, messages;
    RTL_ARRAY(struct rtl_rank) ranks; /* by number, once matched */
    /* Sources with no calls of their own: a rank's later cycles, whose shift is from that rank's
     * clock, and those of no rank. */
    RTL_ARRAY(struct rtl_rank) others;
    RTL_ARRAY(struct rtl_comm_group) groups;
    RTL_ARRAY(struct rtl_collective) collectives;
    RTL_ARRAY(struct rtl_part) parts;
    RTL_ARRAY(rtl_str) problems; /* in words: a rank that is missing, say */
    int64_t world_size;
    bool has_groups; /* or else all kernels are matched in order, as one group */
    bool out_of_memory;
};

void rtl_world_free(struct rtl_world *world);
RTL_PRINTF(2) void rtl_world_note(struct rtl_world *world, const char *format, ...);

/*
 * Adds a rank for each process and GPU that has collective kernels, or one if `as_one` or if there
 * is none. A rank has a number only if its own process tells it.
 */
bool rtl_world_add_trace(struct rtl_world *world, struct rtl_trace *trace, bool as_one,
                         struct rtl_error *err);
/* Moves the ranks of `part`, which is then only fit to be freed. */
void rtl_world_absorb(struct rtl_world *world, struct rtl_world *part, size_t source);

/* A source's rank as its file's name has it, which is binding if the user said so. */
struct rtl_rank_hint {
    int64_t number; /* or RTL_UNKNOWN */
    bool is_binding;
};

/*
 * By binding hints, or else the traces' own word, the other hints, or their order. Traces of one
 * rank that follow each other in time become one.
 */
void rtl_world_number_ranks(struct rtl_world *world, const struct rtl_rank_hint *hints);
/* `world_size` may be RTL_UNKNOWN. Puts the clocks together by their dates. */
bool rtl_world_match(struct rtl_world *world, int64_t world_size, struct rtl_error *err);

/* After matching, and in place of rtl_world_refine_clocks, for a report. Also matches what only
 * time can. */
void rtl_world_align(struct rtl_world *world);

/* The steps of the two above. Each notes a lack of memory in the world. */
bool rtl_world_gather_parts(struct rtl_world *world);
void rtl_world_date_clocks(struct rtl_world *world);
/* Whether many collectives end on one rank before they start on another, as none can. */
bool rtl_world_clocks_disagree(const struct rtl_world *world);
/* Takes out each clock's offset and drift, so that its collectives end with the others'. */
void rtl_world_refine_clocks(struct rtl_world *world);

static inline const char *rtl_world_text(const struct rtl_world *world, rtl_str id)
{
    return rtl_strtab_text(&world->strings, id);
}

static inline const struct rtl_message *rtl_world_message(const struct rtl_world *world, rtl_str id)
{
    return (const struct rtl_message *)rtl_strtab_text(&world->messages, id);
}

/* A rank's share of a collective, on the world's clock. */
struct rtl_arrival {
    uint32_t rank;
    int64_t start_ns, end_ns;
    const struct rtl_message *message;
};

static inline struct rtl_arrival rtl_world_arrival(const struct rtl_world *world,
                                                   const struct rtl_collective *collective,
                                                   size_t part)
{
    const struct rtl_part at = world->parts.items[collective->first_part + part];
    const struct rtl_rank *rank = &world->ranks.items[at.rank];
    const struct rtl_comm_call *call = &rank->calls.items[at.call];
    return (struct rtl_arrival){at.rank, call->start_ns + rank->shift_ns,
                                call->end_ns + rank->shift_ns,
                                rtl_world_message(world, call->message)};
}

#endif
