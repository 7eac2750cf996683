/* Gathering each rank's collective kernels. */
#include "analysis/collectives/world.h"

#include "analysis/collective.h"
#include "analysis/collectives/rccl.h"
#include "base/span.h"
#include "model/fields.h"
#include "model/scan.h"
#include "text/digits.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

struct place {
    int64_t gpu, pid, rank;
};

struct gathering {
    struct rtl_world *world;
    struct rtl_trace *trace;
    bool as_one;
    size_t first_rank;
    uint32_t ops; /* so far */
    struct rtl_map
        verdicts; /* by name: 1 + whether it is a collective's, and from bit 2 its kind */
    struct rtl_strtab places;
    struct rtl_rccl_calls rccl;
};

void rtl_world_free(struct rtl_world *world)
{
    for (size_t i = 0; i < world->ranks.count; i++)
        free(world->ranks.items[i].calls.items);
    for (size_t i = 0; i < world->groups.count; i++)
        free(world->groups.items[i].collectives.items);
    void *lists[] = {world->ranks.items,       world->others.items, world->groups.items,
                     world->collectives.items, world->parts.items,  world->problems.items};
    for (size_t i = 0; i < RTL_COUNT(lists); i++)
        free(lists[i]);
    rtl_strtab_free(&world->strings);
    rtl_strtab_free(&world->messages);
    *world = (struct rtl_world){0};
}

static rtl_str intern(struct rtl_world *world, const char *text)
{
    rtl_str id = 0;
    world->out_of_memory |= text && !rtl_strtab_intern(&world->strings, text, strlen(text), &id);
    return id;
}

void rtl_world_note(struct rtl_world *world, const char *format, ...)
{
    struct rtl_error line;
    va_list args;
    va_start(args, format);
    vsnprintf(line.message, sizeof line.message, format, args);
    va_end(args);
    world->out_of_memory |= !RTL_PUSH(&world->problems, intern(world, line.message));
}

static struct rtl_message message_of(struct gathering *gathering, const struct rtl_op *op,
                                     int64_t *rank)
{
    struct rtl_world *world = gathering->world;
    const struct rtl_queue *queue = &gathering->trace->queues.items[op->queue];
    const char *kernel = rtl_trace_text(gathering->trace, op->name);
    struct rtl_message message = {RTL_UNKNOWN, RTL_UNKNOWN, RTL_UNKNOWN,
                                  .stream =
                                      queue->stream != RTL_UNKNOWN ? queue->stream : queue->id};
    rtl_str *const texts[] = {
        [RTL_MEANS_GROUP_NAME] = &message.group,     [RTL_MEANS_GROUP_MEMBERS] = &message.members,
        [RTL_MEANS_COLLECTIVE_KIND] = &message.kind, [RTL_MEANS_ELEMENT_TYPE] = &message.type,
        [RTL_MEANS_SPLITS_IN] = &message.splits_in,  [RTL_MEANS_SPLITS_OUT] = &message.splits_out};
    int64_t *const numbers[] = {[RTL_MEANS_GROUP_SIZE] = &message.group_size,
                                [RTL_MEANS_ELEMENTS_IN] = &message.elements_in,
                                [RTL_MEANS_ELEMENTS_OUT] = &message.elements_out,
                                [RTL_MEANS_RANK] = rank};
    for (size_t i = 0; i < op->arg_count; i++) {
        const struct rtl_arg *arg = &op->args[i];
        const size_t meaning = rtl_arg_meaning(gathering->trace, arg);
        char digits[RTL_NUMBER_ROOM];
        if (meaning < RTL_COUNT(texts) && texts[meaning] && arg->type != RTL_ARG_REAL) {
            if (arg->type == RTL_ARG_INT)
                *rtl_put_int(digits, arg->integer) = '\0';
            *texts[meaning] = intern(world, arg->type == RTL_ARG_INT ? digits : arg->text);
        } else if (meaning < RTL_COUNT(numbers) && numbers[meaning] && arg->type == RTL_ARG_INT &&
                   arg->integer >= 0) {
            *numbers[meaning] = arg->integer;
        }
    }
    const struct rtl_message *called =
        message.kind ? NULL : rtl_rccl_message_of(&gathering->rccl, op);
    if (called) {
        const int64_t stream = message.stream;
        message = *called;
        message.stream = stream;
    }
    if (!message.kind)
        message.kind = (rtl_str)(rtl_map_get(&gathering->verdicts, op->name) >> 2);
    message.kernel = message.kind ? 0 : intern(world, kernel);
    return message;
}

static const struct rtl_process *process_of(const struct rtl_trace *trace, int64_t pid)
{
    for (size_t i = 1; i < trace->processes.count; i++)
        if (trace->processes.items[i].pid == pid)
            return &trace->processes.items[i];
    return trace->processes.items;
}

static struct rtl_rank *rank_at(struct gathering *gathering, struct place place)
{
    struct rtl_world *world = gathering->world;
    struct rtl_trace *trace = gathering->trace;
    rtl_str id;
    if (gathering->as_one || place.rank != RTL_UNKNOWN)
        place =
            (struct place){RTL_UNKNOWN, RTL_UNKNOWN, gathering->as_one ? RTL_UNKNOWN : place.rank};
    const struct rtl_process *process = process_of(trace, place.pid);
    /* The cycles of a rank are several processes of a joined trace. */
    const struct place key =
        process->rank > 0 ? (struct place){place.gpu, RTL_UNKNOWN, process->rank - 1} : place;
    if (!rtl_strtab_intern(&gathering->places, &key, sizeof key, &id))
        return NULL;
    size_t index = gathering->first_rank + id - 1;
    if (index < world->ranks.count)
        return &world->ranks.items[index];
    struct rtl_rank rank = {key.rank <= RTL_MOST_RANKS ? key.rank : RTL_UNKNOWN,
                            .rank_info = rtl_trace_rank_info(trace),
                            .host = intern(world, process->host
                                                      ? rtl_trace_text(trace, process->host)
                                                      : rtl_trace_property(trace, "hostname"))};
    rank.has_own_clock = trace->next_part || place.rank != RTL_UNKNOWN ||
                         rank.host != intern(world, rtl_trace_property(trace, "hostname"));
    const char *shortfall = rtl_trace_property(trace, RTL_CUT_SHORT);
    rank.is_cut_off = shortfall && strstr(shortfall, "is cut off");
    /* Until they are numbered, this orders the ranks of one trace. */
    rank.source = (size_t)RTL_MAX(place.gpu, 0);
    return RTL_PUSH(&world->ranks, rank) ? &world->ranks.items[index] : NULL;
}

static bool take_op(void *context, const struct rtl_op *op, struct rtl_error *err)
{
    struct gathering *gathering = context;
    const struct rtl_trace *trace = gathering->trace;
    const char *name = rtl_trace_text(trace, op->name);
    uint64_t *verdict = rtl_map_at(&gathering->verdicts, op->name);
    gathering->ops++;
    if (!verdict)
        return rtl_fail_memory(err);
    if (!*verdict)
        *verdict = !rtl_is_collective(name)
                       ? 1
                       : 2 | (uint64_t)intern(gathering->world, rtl_collective_in_name(name)) << 2;
    if (op->kind != RTL_OP_KERNEL || *verdict == 1)
        return true;
    struct place place = {trace->gpus.items[rtl_op_gpu(trace, op)].id,
                          trace->queues.items[op->queue].pid, RTL_UNKNOWN};
    const struct rtl_message message = message_of(gathering, op, &place.rank);
    struct rtl_rank *rank = rank_at(gathering, place);
    struct rtl_comm_call call = {
        op->start_ns, op->end_ns,
        rtl_integer_field(rtl_op_fields(trace, op), RTL_MEANS_GROUP_SEQUENCE, RTL_UNKNOWN),
        .op = gathering->ops - 1};
    return (rank &&
            rtl_strtab_intern(&gathering->world->messages, &message, sizeof message,
                              &call.message) &&
            RTL_PUSH(&rank->calls, call)) ||
           rtl_fail_memory(err);
}

static int by_start(const void *left, const void *right)
{
    const struct rtl_comm_call *a = left, *b = right;
    return a->start_ns != b->start_ns ? RTL_ORDER(a->start_ns, b->start_ns)
                                      : RTL_ORDER(a->end_ns, b->end_ns);
}

static int by_gpu(const void *left, const void *right)
{
    const struct rtl_rank *a = left, *b = right;
    return a->source != b->source ? RTL_ORDER(a->source, b->source)
                                  : RTL_ORDER(a->number, b->number);
}

bool rtl_world_add_trace(struct rtl_world *world, struct rtl_trace *trace, bool as_one,
                         struct rtl_error *err)
{
    struct gathering gathering = {world, trace, as_one, .first_rank = world->ranks.count};
    bool ok = rtl_rccl_gather(&gathering.rccl, world, trace, err) &&
              rtl_trace_scan(trace,
                             &(struct rtl_visitor){&gathering, RTL_DETAIL_ALL, .op = take_op}, err);
    if (ok && world->ranks.count == gathering.first_rank)
        world->out_of_memory |=
            !rank_at(&gathering, (struct place){RTL_UNKNOWN, RTL_UNKNOWN, RTL_UNKNOWN});
    rtl_map_free(&gathering.verdicts);
    rtl_rccl_free(&gathering.rccl);
    rtl_strtab_free(&gathering.places);
    if (!ok || world->out_of_memory)
        return ok && rtl_fail_memory(err);
    rtl_sort(world->ranks.items + gathering.first_rank, world->ranks.count - gathering.first_rank,
             sizeof *world->ranks.items, by_gpu);
    for (size_t i = gathering.first_rank; i < world->ranks.count; i++) {
        world->ranks.items[i].source = 0;
        RTL_SORT(&world->ranks.items[i].calls, by_start);
    }
    return true;
}

void rtl_world_absorb(struct rtl_world *world, struct rtl_world *part, size_t source)
{
    size_t limit = rtl_strtab_limit(&part->messages);
    rtl_str *messages = calloc(limit, sizeof *messages);
    for (rtl_str id = 1; messages && id < limit; id++) {
        struct rtl_message message = *rtl_world_message(part, id);
        rtl_str *const texts[] = {&message.group, &message.members,   &message.kind,
                                  &message.type,  &message.splits_in, &message.splits_out,
                                  &message.kernel};
        for (size_t i = 0; i < RTL_COUNT(texts); i++)
            *texts[i] = intern(world, rtl_world_text(part, *texts[i]));
        world->out_of_memory |=
            !rtl_strtab_intern(&world->messages, &message, sizeof message, &messages[id]);
    }
    world->out_of_memory |=
        !messages || !RTL_RESERVE(&world->ranks, world->ranks.count + part->ranks.count);
    for (size_t i = 0; messages && !world->out_of_memory && i < part->ranks.count; i++) {
        struct rtl_rank rank = part->ranks.items[i];
        rank.source = source;
        rank.host = intern(world, rtl_world_text(part, rank.host));
        for (size_t call = 0; call < rank.calls.count; call++)
            rank.calls.items[call].message = messages[rank.calls.items[call].message];
        /* Arrays double as they grow, and a thousand ranks would keep all that room. */
        void *fitted = rank.calls.count
                           ? realloc(rank.calls.items, rank.calls.count * sizeof *rank.calls.items)
                           : NULL;
        if (fitted) {
            rank.calls.items = fitted;
            rank.calls.capacity = rank.calls.count;
        }
        world->ranks.items[world->ranks.count++] = rank;
        part->ranks.items[i].calls.items = NULL;
    }
    free(messages);
}
