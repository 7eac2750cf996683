/* The GPU's side: the ops of each stream in order, and the launches that they wait for. */
#include "analysis/dag/builder.h"

/* Stamps of one stream overlap a little. More than that is another branch of a graph. */
#define STAMP_OVERLAP_NS (2 * RTL_MICROSECOND)
#define SOON_NS (50 * RTL_MICROSECOND)

enum { MOST_LOOKED_AT = 16 };

static bool add_stream(struct dag_builder *builder, struct rtl_map *devices,
                       const struct rtl_op *op)
{
    const struct rtl_trace *trace = builder->trace;
    const struct rtl_queue *queue = &trace->queues.items[op->queue];
    const uint32_t process = trace->threads.items[op->thread].process,
                   stream = (uint32_t)builder->streams.count;
    uint64_t *device = rtl_map_at(devices, rtl_map_pair(process, queue->gpu));
    if (!device || (!*device && !RTL_PUSH(&builder->devices, (struct device){.process = process})))
        return false;
    *device = *device ? *device : builder->devices.count;
    return RTL_PUSH(&builder->streams, (struct stream){.device = (uint32_t)*device - 1}) &&
           RTL_PUSH(&builder->devices.items[*device - 1].streams, stream) &&
           (queue->stream == RTL_UNKNOWN ||
            rtl_map_put(&builder->numbered_streams,
                        rtl_map_pair((uint32_t)*device - 1, (uint32_t)queue->stream), stream + 1));
}

/* A stream's process is that of its first op with a thread, so those come first. */
static bool number_streams(struct dag_builder *builder)
{
    const struct rtl_trace *trace = builder->trace;
    uint32_t *of_queues = calloc(trace->queues.count, sizeof *of_queues);
    struct rtl_map devices = {0};
    bool ok = of_queues != NULL;
    for (size_t at = 0; ok && at < 2 * trace->ops.count; at++) {
        const size_t i = at < trace->ops.count ? at : at - trace->ops.count;
        const struct rtl_op *op = &trace->ops.items[i];
        if (op->kind == RTL_OP_OTHER || (op->thread != 0) != (at < trace->ops.count))
            continue;
        struct rtl_queue key = trace->queues.items[op->queue];
        key.id = key.stream == RTL_UNKNOWN ? key.id : RTL_UNKNOWN;
        uint32_t *number = &of_queues[op->queue];
        ok = *number || (rtl_strtab_intern(&builder->stream_keys, &key, sizeof key, number) &&
                         (*number <= builder->streams.count || add_stream(builder, &devices, op)));
        builder->dag->ops[i].stream = *number - 1;
    }
    free(of_queues);
    rtl_map_free(&devices);
    return ok;
}

static int64_t launch_of(const struct rtl_op *op)
{
    return op->flags & RTL_OP_HAS_LAUNCH ? op->launch_ns : -RTL_TIME_LIMIT;
}

/* `work` is by start. */
static bool deal_out(struct dag_builder *builder, struct rtl_keyed *work, size_t count)
{
    const struct rtl_op *ops = builder->trace->ops.items;
    for (size_t i = 0; i < count; i++) {
        struct stream *stream = &builder->streams.items[builder->dag->ops[work[i].index].stream];
        stream->first++;
        builder->devices.items[stream->device].first++;
    }
    for (uint32_t i = 0, sum = 0; i < builder->streams.count; i++)
        builder->streams.items[i].first =
            (sum += builder->streams.items[i].first) - builder->streams.items[i].first;
    for (uint32_t i = 0, sum = 0; i < builder->devices.count; i++)
        builder->devices.items[i].first =
            (sum += builder->devices.items[i].first) - builder->devices.items[i].first;
    for (size_t i = 0; i < count; i++) {
        const uint32_t op = work[i].index;
        struct stream *stream = &builder->streams.items[builder->dag->ops[op].stream];
        struct device *device = &builder->devices.items[stream->device];
        const uint32_t at = stream->first + stream->count++;
        const bool is_last =
            at == stream->first || ops[op].end_ns >= ops[builder->last_to_end[at - 1]].end_ns;
        builder->by_stream[at] = (struct rtl_keyed){launch_of(&ops[op]), op};
        builder->last_to_end[at] = is_last ? op : builder->last_to_end[at - 1];
        builder->by_end[device->first + device->count++] = (struct rtl_keyed){ops[op].end_ns, op};
        if (ops[op].thread && !builder->thread_devices[ops[op].thread])
            builder->thread_devices[ops[op].thread] = stream->device + 1;
    }
    bool ok = true;
    for (size_t i = 0; ok && i < builder->devices.count; i++)
        ok = rtl_sort_keyed(builder->by_end + builder->devices.items[i].first,
                            builder->devices.items[i].count);
    return ok;
}

void dag_list_streams(struct dag_builder *builder)
{
    struct rtl_trace *trace = builder->trace;
    const size_t room = trace->ops.count + 1;
    struct rtl_keyed *work = malloc(room * sizeof *work);
    size_t count = 0;
    builder->by_stream = malloc(room * sizeof *builder->by_stream);
    builder->by_end = malloc(room * sizeof *builder->by_end);
    builder->last_to_end = calloc(room, sizeof *builder->last_to_end);
    builder->thread_devices = calloc(trace->threads.count, sizeof *builder->thread_devices);
    for (uint32_t i = 0; work && i < trace->ops.count; i++)
        if (trace->ops.items[i].kind != RTL_OP_OTHER)
            work[count++] = (struct rtl_keyed){trace->ops.items[i].start_ns, i};
    trace->out_of_memory |=
        !(work && builder->by_stream && builder->by_end && builder->last_to_end &&
          builder->thread_devices && number_streams(builder) && rtl_sort_keyed(work, count) &&
          deal_out(builder, work, count));
    free(work);
}

static size_t count_up_to(const struct rtl_keyed *items, size_t count, int64_t key)
{
    return key == INT64_MAX ? count : RTL_LOWER_BOUND(items, count, key, key + 1);
}

uint32_t dag_last_launched(const struct dag_builder *builder, uint32_t index, int64_t time_ns)
{
    const struct stream *stream = &builder->streams.items[index];
    const size_t count =
        count_up_to(builder->by_stream + stream->first, stream->count, time_ns - 1);
    return count ? builder->last_to_end[stream->first + count - 1] + 1 : 0;
}

uint32_t dag_first_launched(const struct dag_builder *builder, uint32_t index, int64_t time_ns)
{
    const struct stream *stream = &builder->streams.items[index];
    const size_t count = count_up_to(builder->by_stream + stream->first, stream->count, time_ns);
    return count < stream->count ? builder->by_stream[stream->first + count].index + 1 : 0;
}

uint32_t dag_last_ended(const struct dag_builder *builder, uint32_t index, int64_t launched_ns,
                        int64_t ended_ns, uint32_t other_than_stream)
{
    const struct device *device = &builder->devices.items[index];
    const struct rtl_keyed *ops = builder->by_end + device->first;
    const size_t count = count_up_to(ops, device->count, ended_ns);
    for (size_t at = count; at && count - at < MOST_LOOKED_AT; at--) {
        const uint32_t op = ops[at - 1].index;
        if (builder->dag->ops[op].stream != other_than_stream &&
            launch_of(&builder->trace->ops.items[op]) <= launched_ns)
            return op + 1;
    }
    return 0;
}

/* Of those before it in its stream: the last to end, unless that ran beside it. */
static uint32_t predecessor_of(const struct dag_builder *builder, const struct stream *stream,
                               uint32_t at)
{
    const struct rtl_op *ops = builder->trace->ops.items, *op = &ops[builder->by_stream[at].index];
    uint32_t best = 0;
    for (uint32_t back = 1; back <= at - stream->first && back <= MOST_LOOKED_AT; back++) {
        const uint32_t index = builder->by_stream[at - back].index;
        const bool is_branch =
            ops[index].queue != op->queue
                ? ops[index].end_ns - op->start_ns > STAMP_OVERLAP_NS
                : ops[index].end_ns >= op->end_ns && ops[index].end_ns > op->start_ns;
        if (!is_branch && (!best || ops[index].end_ns > ops[best - 1].end_ns))
            best = index + 1;
        if (!is_branch && builder->last_to_end[at - back] == index)
            break;
    }
    return best;
}

/* Work that starts late, and just as other work ends, is taken to have waited for that. */
static void infer_wait(struct dag_builder *builder, uint32_t index, uint32_t before)
{
    const struct rtl_op *ops = builder->trace->ops.items, *op = &ops[index];
    const uint32_t stream = builder->dag->ops[index].stream;
    const bool has_launch = op->flags & RTL_OP_HAS_LAUNCH;
    const int64_t ready_ns =
        RTL_MAX(before ? ops[before - 1].end_ns + STAMP_OVERLAP_NS : -RTL_TIME_LIMIT,
                has_launch ? op->launch_ns + CLOCK_SKEW_NS : -RTL_TIME_LIMIT);
    if (op->start_ns <= ready_ns ||
        builder->devices.items[builder->streams.items[stream].device].streams.count < 2)
        return;
    const uint32_t other =
        dag_last_ended(builder, builder->streams.items[stream].device,
                       has_launch ? op->launch_ns : RTL_TIME_LIMIT, op->start_ns, stream);
    if (other && ops[other - 1].end_ns > ready_ns &&
        (!has_launch || op->start_ns - ops[other - 1].end_ns < SOON_NS))
        dag_add_edge(builder, RTL_ACROSS_STREAMS, rtl_op_start(other - 1) + 1, rtl_op_start(index));
}

void dag_link_streams(struct dag_builder *builder)
{
    const struct rtl_dag *dag = builder->dag;
    for (const struct stream *stream = builder->streams.items;
         stream && stream < builder->streams.items + builder->streams.count; stream++)
        for (uint32_t at = stream->first; at < stream->first + stream->count; at++) {
            const uint32_t op = builder->by_stream[at].index,
                           before = predecessor_of(builder, stream, at);
            if (before)
                dag_add_edge(builder, RTL_IN_STREAM, rtl_op_start(before - 1) + 1,
                             rtl_op_start(op));
            if (dag->ops[op].call)
                dag_add_edge(builder, RTL_LAUNCHED, rtl_call_start(dag, dag->ops[op].call - 1),
                             rtl_op_start(op));
            infer_wait(builder, op, before);
        }
}
