/*
 * Collectives across ranks. All ranks leave one together, so the rank that spent the least time in
 * it came last, and that time is the transfer. This needs no common clock.
 */
#include "analysis/collectives/measures.h"
#include "analysis/dag/builder.h"

#include <math.h>

#define LONGEST_NS (INT64_C(1) << 59)

static uint32_t op_of(const struct rtl_world *world, const struct rtl_collective *collective,
                      size_t part)
{
    const struct rtl_part at = world->parts.items[collective->first_part + part];
    return world->ranks.items[at.rank].calls.items[at.call].op;
}

static bool is_sane(const struct rtl_dag *dag, const struct rtl_world *world,
                    const struct rtl_collective *collective)
{
    const int64_t near_ns = dag->trace->ops.items[op_of(world, collective, 0)].end_ns;
    for (size_t i = 0; i < collective->part_count; i++) {
        const struct rtl_op *op = &dag->trace->ops.items[op_of(world, collective, i)];
        if (llabs(op->start_ns - near_ns) > LONGEST_NS || llabs(op->end_ns - near_ns) > LONGEST_NS)
            return false;
    }
    return true;
}

static bool add_meeting(struct rtl_dag *dag, const struct rtl_world *world,
                        const struct rtl_collective *collective)
{
    const struct rtl_op *ops = dag->trace->ops.items;
    struct rtl_meeting meeting = {.transfer_ns = INT64_MAX};
    int64_t second_ns = INT64_MAX;
    for (size_t i = 0; i < collective->part_count; i++) {
        const uint32_t op = op_of(world, collective, i);
        const int64_t ns = ops[op].end_ns - ops[op].start_ns;
        second_ns = RTL_MIN(second_ns, RTL_MAX(ns, meeting.transfer_ns));
        if (ns < meeting.transfer_ns)
            meeting = (struct rtl_meeting){
                ns, world->ranks.items[rtl_world_arrival(world, collective, i).rank].number,
                .last_op = op};
    }
    meeting.delay_ns = second_ns - meeting.transfer_ns;
    const rtl_point point = (rtl_point)dag->times.count;
    const int64_t time_ns = ops[meeting.last_op].start_ns;
    bool ok = RTL_PUSH(&dag->meetings, meeting) && RTL_PUSH(&dag->times, time_ns);
    for (size_t i = 0; ok && i < collective->part_count; i++) {
        const uint32_t op = op_of(world, collective, i);
        const int64_t offset_ns = time_ns - (ops[op].end_ns - meeting.transfer_ns);
        dag->ops[op].meeting = (uint32_t)dag->meetings.count;
        if (dag->has_straggler &&
            world->ranks.items[rtl_world_arrival(world, collective, i).rank].number ==
                dag->straggler)
            dag->meetings.items[dag->meetings.count - 1].stragglers_op = op + 1;
        ok = RTL_PUSH(&dag->edges,
                      (struct rtl_dependency){offset_ns, rtl_op_start(op), point, RTL_ARRIVED}) &&
             RTL_PUSH(&dag->edges, (struct rtl_dependency){meeting.transfer_ns - offset_ns, point,
                                                           rtl_op_start(op) + 1, RTL_TRANSFERRED});
    }
    return ok;
}

static void note_sizes(struct rtl_dag *dag, const struct rtl_world *world,
                       const struct rtl_collective *collective)
{
    for (size_t i = 0; i < collective->part_count; i++) {
        const struct rtl_message *message = rtl_world_arrival(world, collective, i).message;
        const struct rtl_collective_kind *kind = rtl_collective_kind_of(world, message);
        const double ranks =
            message->group_size > 0 ? (double)message->group_size : collective->part_count;
        const double bytes =
            (1 << 20) * rtl_megabytes(world, message,
                                      kind && kind->is_sized_by_output ? message->elements_out
                                                                       : message->elements_in);
        dag->ops[op_of(world, collective, i)].bus_bytes =
            isnan(bytes) ? 0 : (float)(kind ? bytes * kind->passes * (ranks - 1) / ranks : bytes);
    }
}

static bool take_world(struct rtl_dag *dag, struct rtl_world *world)
{
    rtl_world_align(world);
    struct rtl_punctuality *ranks = rtl_punctuality_of(world);
    const struct rtl_punctuality *late =
        ranks && !rtl_world_clocks_disagree(world) ? rtl_straggler(world, ranks) : NULL;
    bool ok = ranks != NULL;
    dag->has_straggler = late != NULL;
    dag->straggler = late ? world->ranks.items[late->rank].number : 0;
    for (size_t i = 0; ok && i < world->collectives.count; i++) {
        const struct rtl_collective *collective = &world->collectives.items[i];
        note_sizes(dag, world, collective);
        if (collective->part_count > 1 && rtl_synchronises(world, collective) &&
            is_sane(dag, world, collective))
            ok = add_meeting(dag, world, collective);
    }
    free(ranks);
    return ok;
}

bool dag_link_ranks(struct dag_builder *builder, struct rtl_error *err)
{
    struct rtl_dag *dag = builder->dag;
    struct rtl_world world = {0};
    bool ok = !dag->has_collectives || rtl_world_add_trace(&world, dag->trace, false, err);
    if (ok && dag->has_collectives) {
        rtl_world_number_ranks(&world, &(struct rtl_rank_hint){RTL_UNKNOWN, false});
        ok = rtl_world_match(&world, RTL_UNKNOWN, err) &&
             (take_world(dag, &world) || rtl_fail_memory(err));
    }
    rtl_world_free(&world);
    for (size_t op = 0; ok && op < dag->trace->ops.count; op++)
        if (dag->trace->ops.items[op].kind != RTL_OP_OTHER && !dag->ops[op].meeting)
            dag_add_edge(builder, RTL_IN_OP, rtl_op_start(op), rtl_op_start(op) + 1);
    return ok;
}
