/* The parts of the Chrome JSON exporter. It uses PyTorch's words, which tools expect. */
#ifndef RTL_EXPORT_CHROME_CHROME_H
#define RTL_EXPORT_CHROME_CHROME_H

#include "base/span.h"
#include "export/counters.h"
#include "export/layout.h"
#include "io/output.h"
#include "model/waits.h"

/* Pieces of JSON that recur, by the id of what they describe. An empty one is not made yet. */
struct chrome_pieces {
    struct rtl_span *items;
    size_t count, capacity;
};

struct chrome_call {
    int64_t start_ns;
    uint32_t lane;
};

struct chrome {
    struct rtl_trace *trace;
    const struct rtl_export_options *options;
    struct rtl_output out;
    struct rtl_counter_names counter_names;
    struct rtl_arena arena;
    bool out_of_memory, draws_launches;

    /* `,"pid":1,"tid":2` */
    struct chrome_pieces lane_places, thread_places;
    struct rtl_map gpu_pids, process_pids, taken_pids, taken_tids;

    struct chrome_pieces strings, queues, shapes;
    struct rtl_map sites; /* to the texts of its library call and its stack */

    /* Sets of correlations, 64 to an entry. */
    struct rtl_map calls_written, arrows_begun;
    /* Calls whose ops do not tell where they are: correlation to index + 1. */
    struct rtl_map odd_call_numbers;
    RTL_ARRAY(struct chrome_call) odd_calls;

    struct rtl_wait_index waits;
    uint32_t *wait_lanes; /* of each end, plus 1 once its op is written */
};

static inline void chrome_put(struct chrome *chrome, struct rtl_span piece)
{
    if (piece.size)
        rtl_output_bytes(&chrome->out, piece.data, piece.size);
}

/* The slot for `id`; NULL when out of memory, which is then noted. */
struct rtl_span *chrome_piece(struct chrome *chrome, struct chrome_pieces *pieces, size_t id);
/* Passes on `text` from the arena, noting if that ran out. */
struct rtl_span chrome_keep(struct chrome *chrome, const char *text);

/* These write the records that name a process or thread the first time, so call them between. */
uint32_t chrome_gpu_pid(struct chrome *chrome, uint32_t gpu);
uint32_t chrome_process_pid(struct chrome *chrome, uint32_t process);
struct rtl_span chrome_thread_place(struct chrome *chrome, uint32_t thread);
void chrome_add_lane(struct chrome *chrome, const struct rtl_lane *lane);

void chrome_put_string(struct chrome *chrome, rtl_str text);
/* Each writes `,"args":{...}`. */
void chrome_put_op_args(struct chrome *chrome, const struct rtl_op *op);
void chrome_put_slice_args(struct chrome *chrome, const struct rtl_slice *slice, bool moved);

#endif
