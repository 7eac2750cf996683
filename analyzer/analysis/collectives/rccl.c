/* What a collective kernel is for, from the RCCL call that launched it. */
#include "analysis/collectives/rccl.h"

#include "base/span.h"
#include "model/fields.h"
#include "model/scan.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* Kinds are PyTorch's. A call's count may be that of one rank's part. */
static const struct operation {
    const char *function, *kind;
    bool parts_in, parts_out;
} operations[] = {
    {"ncclAllReduce", "allreduce", false, false},
    {"ncclAllReduceWithBias", "allreduce", false, false},
    {"ncclAllGather", "allgather", false, true},
    {"ncclReduceScatter", "reducescatter", true, false},
    {"ncclAllToAll", "all_to_all", true, true},
    {"ncclAllToAllv", "all_to_allv", false, false},
    {"ncclAlltoAll", "all_to_all", true, true},
    {"ncclAlltoAllv", "all_to_allv", false, false},
    {"ncclBroadcast", "broadcast", false, false},
    {"ncclBcast", "broadcast", false, false},
    {"ncclReduce", "reduce", false, false},
    {"ncclGather", "gather", false, true},
    {"ncclScatter", "scatter", true, false},
    {"ncclSend", "sendrecv", false, false},
    {"ncclRecv", "sendrecv", false, false},
};

struct call {
    int64_t start_ns, end_ns;
    uint32_t thread;
    int nesting; /* 1 opens a group and -1 closes one; else it has work */
    struct rtl_rccl_work work;
};

struct gathering {
    struct rtl_world *world;
    const struct rtl_trace *trace;
    RTL_ARRAY(struct call) calls;
};

static rtl_str intern(struct rtl_world *world, struct rtl_span text)
{
    rtl_str id = 0;
    world->out_of_memory |=
        text.size && !rtl_strtab_intern(&world->strings, text.data, text.size, &id);
    return id;
}

static int64_t times(int64_t count, int64_t parts)
{
    return count < 0 || parts < 1 || __builtin_mul_overflow(count, parts, &count) ? RTL_UNKNOWN
                                                                                  : count;
}

static struct rtl_rccl_work work_of(const struct gathering *gathering,
                                    const struct rtl_slice *slice,
                                    const struct operation *operation)
{
    const struct rtl_fields fields = rtl_slice_fields(gathering->trace, slice);
    const int64_t count = rtl_integer_field(fields, RTL_MEANS_SEND_COUNT, RTL_UNKNOWN),
                  size = rtl_integer_field(fields, RTL_MEANS_COMMUNICATOR_SIZE, 0);
    return (struct rtl_rccl_work){
        rtl_integer_field(fields, RTL_MEANS_COMMUNICATOR, 0),
        rtl_integer_field(fields, RTL_MEANS_RANK, 0),
        rtl_integer_field(fields, RTL_MEANS_PEER, RTL_UNKNOWN),
        {.group_size = size > 0 ? size : RTL_UNKNOWN,
         .elements_in = times(count, operation->parts_in ? size : 1),
         .elements_out = times(rtl_integer_field(fields, RTL_MEANS_RECEIVE_COUNT, count),
                               operation->parts_out ? size : 1),
         .kind = intern(gathering->world, rtl_span_of(operation->kind)),
         .type = intern(gathering->world, rtl_span_of(rtl_text_field(fields, RTL_MEANS_DATA_TYPE))),
         .is_from_call = true},
    };
}

static bool take_slice(void *context, const struct rtl_slice *slice, struct rtl_error *err)
{
    struct gathering *gathering = context;
    if (slice->domain != RTL_DOMAIN_RCCL)
        return true;
    const struct rtl_span name = rtl_span_of(rtl_trace_text(gathering->trace, slice->name));
    struct call call = {slice->start_ns, slice->end_ns, slice->thread,
                        .nesting = rtl_span_is(name, "ncclGroupStart") -
                                   rtl_span_is(name, "ncclGroupEnd")};
    for (size_t i = 0; i < RTL_COUNT(operations); i++)
        if (rtl_span_is(name, operations[i].function))
            call.work = work_of(gathering, slice, &operations[i]);
    return !(call.nesting || call.work.message.type) || RTL_PUSH(&gathering->calls, call) ||
           rtl_fail_memory(err);
}

static int by_thread_and_start(const void *left, const void *right)
{
    const struct call *a = left, *b = right;
    return a->thread != b->thread       ? RTL_ORDER(a->thread, b->thread)
           : a->start_ns != b->start_ns ? RTL_ORDER(a->start_ns, b->start_ns)
                                        : RTL_ORDER(b->end_ns, a->end_ns);
}

static int64_t sum(int64_t a, int64_t b, bool alike)
{
    return alike && a != RTL_UNKNOWN && b != RTL_UNKNOWN ? rtl_add_capped(a, b) : RTL_UNKNOWN;
}

/* The calls of a group on one communicator become one kernel. */
static bool add_work(struct rtl_rccl_calls *calls, struct rtl_world *world, size_t first,
                     const struct rtl_rccl_work *work)
{
    for (size_t i = first; i < calls->work.count; i++) {
        struct rtl_rccl_work *other = &calls->work.items[i];
        struct rtl_message *message = &other->message;
        if (other->communicator != work->communicator || other->rank != work->rank)
            continue;
        const bool alike =
            message->kind == work->message.kind && message->type == work->message.type;
        message->elements_in = sum(message->elements_in, work->message.elements_in, alike);
        message->elements_out = sum(message->elements_out, work->message.elements_out, alike);
        if (message->kind != work->message.kind)
            message->kind = intern(world, rtl_span_of("grouped"));
        /* Only those who take part in an exchange launch it, and here they are not known. */
        if (other->peer != work->peer)
            other->peer = -1;
        return true;
    }
    return RTL_PUSH(&calls->work, *work);
}

static void name_group(struct rtl_world *world, struct rtl_rccl_work *work)
{
    char name[80];
    const int size = snprintf(name, sizeof name, "%016" PRIx64, (uint64_t)work->communicator);
    if (work->peer >= 0) {
        snprintf(name + size, sizeof name - (size_t)size, ":%" PRId64 "-%" PRId64,
                 RTL_MIN(work->rank, work->peer), RTL_MAX(work->rank, work->peer));
        work->message.group_size = 2;
    }
    if (work->communicator && work->peer != -1)
        work->message.group = intern(world, rtl_span_of(name));
}

static bool find_launches(struct rtl_rccl_calls *calls, const struct gathering *gathering)
{
    const struct call *last = NULL;
    size_t first = 0;
    int depth = 0;
    for (size_t i = 0; i < gathering->calls.count; i++) {
        const struct call *call = &gathering->calls.items[i];
        if (last && last->thread != call->thread) {
            depth = 0;
            first = calls->work.count;
        } else if (last && call->start_ns < last->end_ns) {
            continue; /* RCCL's own call */
        }
        last = call;
        depth = RTL_MAX(depth + call->nesting, 0);
        if (!call->nesting && !add_work(calls, gathering->world, first, &call->work))
            return false;
        if (depth || first == calls->work.count)
            continue;
        if (!RTL_PUSH(&calls->launches,
                      (struct rtl_rccl_launch){call->start_ns, call->end_ns, call->thread,
                                               (uint32_t)first,
                                               (uint32_t)(calls->work.count - first), 0}))
            return false;
        for (; first < calls->work.count; first++)
            name_group(gathering->world, &calls->work.items[first]);
    }
    return true;
}

bool rtl_rccl_gather(struct rtl_rccl_calls *calls, struct rtl_world *world, struct rtl_trace *trace,
                     struct rtl_error *err)
{
    struct gathering gathering = {world, trace, {0}};
    bool ok = rtl_trace_scan(
        trace, &(struct rtl_visitor){&gathering, RTL_DETAIL_ALL, .slice = take_slice}, err);
    RTL_SORT(&gathering.calls, by_thread_and_start);
    ok = ok && (find_launches(calls, &gathering) || rtl_fail_memory(err));
    free(gathering.calls.items);
    return ok;
}

void rtl_rccl_free(struct rtl_rccl_calls *calls)
{
    free(calls->launches.items);
    free(calls->work.items);
}

const struct rtl_message *rtl_rccl_message_of(struct rtl_rccl_calls *calls,
                                              const struct rtl_op *kernel)
{
    size_t begun = 0;
    for (size_t end = kernel->flags & RTL_OP_HAS_LAUNCH ? calls->launches.count : 0; begun < end;) {
        const size_t middle = begun + (end - begun) / 2;
        const struct rtl_rccl_launch *launch = &calls->launches.items[middle];
        if (launch->thread != kernel->thread ? launch->thread < kernel->thread
                                             : launch->start_ns <= kernel->launch_ns)
            begun = middle + 1;
        else
            end = middle;
    }
    struct rtl_rccl_launch *launch = begun ? &calls->launches.items[begun - 1] : NULL;
    if (!launch || launch->thread != kernel->thread || launch->end_ns < kernel->launch_ns)
        return NULL;
    return &calls->work.items[launch->first_work + launch->kernels_seen++ % launch->work_count]
                .message;
}

struct roster {
    RTL_ARRAY(char) text;
    size_t last_rank; /* its index + 1 */
};

static bool enrol(struct roster *roster, size_t index, int64_t number)
{
    enum { ROOM = 32 };
    if (roster->last_rank == index + 1)
        return true;
    if (!RTL_RESERVE(&roster->text, roster->text.count + ROOM))
        return false;
    /* Each writes over the closing bracket of the one before. */
    const size_t at = roster->text.count - (roster->last_rank != 0);
    roster->text.count = at + (size_t)snprintf(roster->text.items + at, ROOM, "%s%" PRId64 "]",
                                               at ? ", " : "[", number);
    roster->last_rank = index + 1;
    return true;
}

void rtl_rccl_name_members(struct rtl_world *world)
{
    const size_t names = rtl_strtab_limit(&world->strings);
    struct roster *rosters = calloc(names, sizeof *rosters);
    world->out_of_memory |= !rosters;
    for (size_t i = 0; rosters && i < world->ranks.count; i++) {
        const struct rtl_rank *rank = &world->ranks.items[i];
        for (size_t call = 0; call < rank->calls.count; call++) {
            const struct rtl_message *message =
                rtl_world_message(world, rank->calls.items[call].message);
            if (message->is_from_call && message->group)
                world->out_of_memory |= !enrol(&rosters[message->group], i, rank->number);
        }
    }
    /* No message is added from here on, so they can change where they lie. */
    for (rtl_str id = 1; rosters && id < rtl_strtab_limit(&world->messages); id++) {
        struct rtl_message *message = (struct rtl_message *)rtl_world_message(world, id);
        const struct roster *roster = &rosters[message->group];
        if (message->is_from_call)
            message->members =
                intern(world, (struct rtl_span){roster->text.items, roster->text.count});
    }
    for (size_t i = 0; rosters && i < names; i++)
        free(rosters[i].text.items);
    free(rosters);
}
