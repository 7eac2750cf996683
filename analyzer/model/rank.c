/* What a trace says of its place in a job of many processes and machines. */
#include "model/rank.h"

#include "syntax/json.h"
#include "text/number.h"

static int64_t number_within(struct rtl_span text, int64_t least, int64_t most)
{
    int64_t number;
    return rtl_parse_scaled(text, 0, &number) && number >= least && number <= most ? number
                                                                                   : RTL_UNKNOWN;
}

static int64_t time_property(const struct rtl_trace *trace, const char *key)
{
    return number_within(rtl_span_of(rtl_trace_property(trace, key)), 0, RTL_TIME_LIMIT);
}

/* Ours are properties, and PyTorch's are members of one. */
static int64_t rank_property(const struct rtl_trace *trace, const char *key)
{
    int64_t number = number_within(rtl_span_of(rtl_trace_property(trace, key)), 0, RTL_MOST_RANKS);
    const char *info = rtl_trace_property(trace, "distributedInfo");
    if (number != RTL_UNKNOWN || !info)
        return number;
    struct rtl_json json;
    struct rtl_error ignored;
    rtl_json_init_text(&json, rtl_span_of(info), &ignored);
    bool is_object = rtl_json_enter(&json, '{');
    for (struct rtl_span member; is_object && rtl_json_member(&json, &member);)
        if (rtl_span_equal(member, rtl_span_of(key)))
            number = number_within(rtl_json_text(&json), 0, RTL_MOST_RANKS);
        else
            rtl_json_skip(&json);
    rtl_json_finish(&json);
    return number;
}

static int64_t count_devices(const char *list)
{
    struct rtl_json json;
    struct rtl_error ignored;
    int64_t count = 0;
    rtl_json_init_text(&json, rtl_span_of(list ? list : "[]"), &ignored);
    if (rtl_json_enter(&json, '['))
        for (; rtl_json_item(&json); count++)
            rtl_json_skip(&json);
    rtl_json_finish(&json);
    return count ? count : RTL_UNKNOWN;
}

struct rtl_rank_info rtl_trace_rank_info(const struct rtl_trace *trace)
{
    int64_t date_ns = time_property(trace, "realtime_ns"),
            uptime_ns = time_property(trace, "boottime_ns");
    return (struct rtl_rank_info){rank_property(trace, "rank"), rank_property(trace, "world_size"),
                                  count_devices(rtl_trace_property(trace, "deviceProperties")),
                                  date_ns != RTL_UNKNOWN && uptime_ns != RTL_UNKNOWN
                                      ? date_ns - uptime_ns
                                      : time_property(trace, "baseTimeNanoseconds"),
                                  uptime_ns != RTL_UNKNOWN};
}

static uint32_t launching_process(struct rtl_trace *trace)
{
    for (size_t i = 0; i < trace->slices.count; i++) {
        const struct rtl_slice *slice = &trace->slices.items[i];
        if (slice->kind == RTL_SLICE_CALL && trace->threads.items[slice->thread].process)
            return trace->threads.items[slice->thread].process;
    }
    return trace->processes.count > 1 ? 1 : rtl_trace_process(trace, 1);
}

/* A rank may touch other GPUs with a stray copy, so its own is the one with most of its work. */
static void claim_gpu(struct rtl_trace *trace, int32_t rank)
{
    size_t *ops = calloc(trace->gpus.count, sizeof *ops), busiest = 0;
    trace->out_of_memory |= !ops;
    for (size_t i = 0; ops && i < trace->ops.count; i++) {
        const uint32_t gpu = trace->queues.items[trace->ops.items[i].queue].gpu;
        if (gpu && ++ops[gpu] > ops[busiest])
            busiest = gpu;
    }
    if (busiest)
        trace->gpus.items[busiest].rank = rank + 1;
    free(ops);
}

void rtl_trace_claim_rank(struct rtl_trace *trace, int64_t rank)
{
    if (rank == RTL_UNKNOWN)
        return;
    claim_gpu(trace, (int32_t)rank);
    rtl_str host = rtl_trace_string(trace, rtl_trace_property(trace, "hostname"));
    uint32_t launcher = 0;
    for (size_t i = 1; i < trace->queues.count; i++) {
        if (trace->queues.items[i].pid != RTL_UNKNOWN)
            (void)rtl_trace_process(trace, trace->queues.items[i].pid);
        else if (launcher || (launcher = launching_process(trace)))
            trace->queues.items[i].pid = trace->processes.items[launcher].pid;
    }
    for (size_t i = 1; i < trace->processes.count; i++) {
        struct rtl_process *process = &trace->processes.items[i];
        process->rank = process->rank ? process->rank : (int32_t)rank + 1;
        process->host = process->host ? process->host : host;
    }
}

static bool has_several_ranks(const struct rtl_trace *trace)
{
    int32_t first = 0;
    for (size_t i = 1; i < trace->processes.count; i++) {
        int32_t rank = trace->processes.items[i].rank;
        if (first && rank && rank != first)
            return true;
        first = first ? first : rank;
    }
    return false;
}

static const char *after_rank(struct rtl_trace *trace, const struct rtl_process *process,
                              rtl_str name)
{
    const char *text = rtl_trace_text(trace, name);
    if (!process->rank || rtl_span_starts(rtl_span_of(text), "RANK ") || !has_several_ranks(trace))
        return text;
    const char *title = rtl_arena_format(
        &trace->arena, "RANK %d%s%s%s%s", process->rank - 1, process->host ? " on " : "",
        rtl_trace_text(trace, process->host), name ? " - " : "", text);
    trace->out_of_memory |= !title;
    return title ? title : text;
}

const char *rtl_process_title(struct rtl_trace *trace, uint32_t process)
{
    return after_rank(trace, &trace->processes.items[process],
                      trace->processes.items[process].name);
}

const char *rtl_gpu_label(struct rtl_trace *trace, uint32_t gpu)
{
    const struct rtl_gpu *entry = &trace->gpus.items[gpu];
    const struct rtl_process *user = trace->processes.items;
    bool is_shared = false;
    for (size_t i = 1; i < trace->queues.count; i++) {
        for (size_t at = 1; trace->queues.items[i].gpu == gpu && at < trace->processes.count;
             at++) {
            const struct rtl_process *process = &trace->processes.items[at];
            if (process->pid != trace->queues.items[i].pid)
                continue;
            is_shared |= user->rank && user->rank != process->rank;
            user = process;
        }
    }
    return after_rank(trace, is_shared ? trace->processes.items : user,
                      entry->product ? entry->product : entry->architecture);
}
