/* Finds the kernel that a sample was taken in. */
#include "collector/sampling/runs.h"

/* The runtime converts the two clocks at different moments, and its estimate moves in between. */
enum { SLACK_NS = 2000, MOST_OVERLAPPING = 4096 };

static void take_run(void *context, sqlite3_stmt *row)
{
    struct runs *runs = context;
    const struct run run = {
        sqlite3_column_int64(row, 0), sqlite3_column_int64(row, 1), sqlite3_column_int64(row, 2),
        .lane = rtl_map_pair((uint32_t)sqlite3_column_int(row, 3),
                             (uint32_t)sqlite3_column_int(row, 4)),
        rtl_trace_string(runs->trace, (const char *)sqlite3_column_text(row, 5))};
    runs->trace->out_of_memory |=
        rtl_times_possible(run.start_ns, run.end_ns) &&
        !(RTL_PUSH(&runs->all, run) && (!run.name || rtl_map_put(&runs->kernels, run.name, 1)));
}

static int in_lanes(const void *left, const void *right)
{
    const struct run *a = left, *b = right;
    return a->lane != b->lane ? RTL_ORDER(a->lane, b->lane) : RTL_ORDER(a->start_ns, b->start_ns);
}

void runs_read(struct runs *runs, struct rtl_rpd_writer *writer)
{
    rtl_rpd_each_row(
        writer,
        "SELECT o.id, start, end, gpuId, queueId, CASE t.string WHEN 'KernelExecution' "
        "THEN n.string END FROM rocpd_op o CROSS JOIN rocpd_string t ON t.id = "
        "opType_id CROSS JOIN rocpd_string n ON n.id = description_id WHERE t.string "
        "IN ('KernelExecution', 'KernelBatch')",
        0, take_run, runs);
    RTL_SORT(&runs->all, in_lanes);
    for (size_t i = 0; i < runs->all.count; i++) {
        struct run *run = &runs->all.items[i];
        run->reach_ns =
            i && run[-1].lane == run->lane ? RTL_MAX(run[-1].reach_ns, run->end_ns) : run->end_ns;
    }
}

void runs_free(struct runs *runs)
{
    free(runs->all.items);
    rtl_map_free(&runs->kernels);
}

/* How many runs come no later than one that starts then on the sample's queue. */
static size_t count_up_to(const struct runs *runs, const struct run *key)
{
    size_t count = 0;
    for (size_t end = runs->all.count; count < end;) {
        const size_t middle = count + (end - count) / 2;
        if (in_lanes(&runs->all.items[middle], key) <= 0)
            count = middle + 1;
        else
            end = middle;
    }
    return count;
}

static uint64_t lane_of(const struct spool_sample *sample)
{
    return rtl_map_pair(sample->gpu, (uint32_t)sample->queue);
}

/* A function that is no kernel may have been called by any. */
const struct run *runs_find(const struct runs *runs, const struct spool_sample *sample,
                            rtl_str function)
{
    const int64_t time_ns = sample->time_ns;
    const struct run key = {.start_ns = time_ns + SLACK_NS, .lane = lane_of(sample)}, *best = NULL;
    const bool is_kernel = rtl_map_get(&runs->kernels, function);
    int64_t least_ns = SLACK_NS + 1;
    for (size_t at = count_up_to(runs, &key), tried = 0; at-- && tried < MOST_OVERLAPPING;
         tried++) {
        const struct run *run = &runs->all.items[at];
        if (run->lane != key.lane || run->reach_ns < time_ns - SLACK_NS)
            break;
        const bool is_its_own = function && run->name == function;
        const int64_t away_ns = RTL_MAX(RTL_MAX(run->start_ns - time_ns, time_ns - run->end_ns), 0);
        if (is_its_own ? away_ns < least_ns : !away_ns && !best && !(is_kernel && run->name)) {
            best = run;
            least_ns = is_its_own || !run->name ? away_ns : least_ns;
        }
    }
    return best;
}

bool runs_end_before(const struct runs *runs, const struct spool_sample *sample)
{
    const struct run key = {.start_ns = sample->time_ns, .lane = lane_of(sample)};
    const size_t next = count_up_to(runs, &key);
    return next == runs->all.count || runs->all.items[next].lane != key.lane;
}
