/* Ties each backward pass to its forward operator. */
#include "analysis/tree/builder.h"
#include "base/span.h"
#include "model/fields.h"

static int by_sequence(const void *left, const void *right)
{
    const struct rtl_numbered *a = left, *b = right;
    if (a->process != b->process)
        return RTL_ORDER(a->process, b->process);
    return a->sequence != b->sequence ? RTL_ORDER(a->sequence, b->sequence)
                                      : RTL_ORDER(a->node, b->node);
}

struct tying {
    struct rtl_tree *tree;
    struct rtl_strtab arrow_ends; /* of the arrows from forward to backward: a thread and a time */
    RTL_ARRAY(const struct rtl_flow *) arrow_starts;
    struct rtl_map first_starts; /* by thread: 1 + its first numbered operator */
    bool is_indexed;
};

static bool is_wrapper(const struct rtl_tree *tree, rtl_node_id id)
{
    return rtl_span_starts(rtl_span_of(rtl_tree_name(tree, id)),
                           "autograd::engine::evaluate_function:");
}

static void index_arrows(struct tying *tying)
{
    const struct rtl_trace *trace = tying->tree->trace;
    tying->is_indexed = true;
    for (size_t i = 1; i < trace->flows.count; i++) {
        const struct rtl_flow *end = &trace->flows.items[i];
        const int64_t key[] = {end->thread, end->time_ns};
        rtl_str id;
        if (end->phase == RTL_FLOW_END && end[-1].phase == RTL_FLOW_START && end[-1].id == end->id)
            tying->tree->out_of_memory |=
                !rtl_strtab_intern(&tying->arrow_ends, key, sizeof key, &id) ||
                (id > tying->arrow_starts.count && !RTL_PUSH(&tying->arrow_starts, &end[-1]));
    }
}

/* The thread that an arrow into the wrapper comes from, or 0. */
static uint32_t thread_by_arrow(struct tying *tying, const struct rtl_numbered *group, size_t count,
                                const struct rtl_node *wrapper)
{
    if (!tying->is_indexed)
        index_arrows(tying);
    for (size_t i = 0; i < count; i++) {
        const struct rtl_node *node = rtl_tree_node(tying->tree, group[i].node);
        const int64_t key[] = {node->thread, node->start_ns};
        const rtl_str id = node->thread == wrapper->thread && node->start_ns >= wrapper->start_ns &&
                                   node->end_ns <= wrapper->end_ns
                               ? rtl_strtab_find(&tying->arrow_ends, key, sizeof key)
                               : 0;
        if (id && id <= tying->arrow_starts.count)
            return tying->arrow_starts.items[id - 1]->thread;
    }
    return 0;
}

static int64_t forward_thread_number(const struct rtl_tree *tree, rtl_node_id id)
{
    return rtl_integer_field(rtl_slice_fields(tree->trace, rtl_tree_slice(tree, id)),
                             RTL_MEANS_FORWARD_THREAD, 0);
}

/* Autograd numbers threads in the order of their first operators. 0 if the numbers do not tell. */
static uint32_t thread_by_number(struct tying *tying, const struct rtl_numbered *group,
                                 size_t count, rtl_node_id wrapper)
{
    const struct rtl_tree *tree = tying->tree;
    const int64_t number = forward_thread_number(tree, wrapper);
    size_t lower = 0;
    for (size_t i = 0; i < count; i++)
        lower +=
            is_wrapper(tree, group[i].node) && forward_thread_number(tree, group[i].node) < number;
    uint32_t thread = 0;
    for (uint64_t passed = 0, round = 0; number && round <= lower; round++) {
        uint64_t next = UINT64_MAX;
        thread = 0;
        for (size_t i = 0; i < count; i++) {
            const uint32_t each = rtl_tree_node(tree, group[i].node)->thread;
            const uint64_t first = rtl_map_get(&tying->first_starts, each);
            if (each != rtl_tree_node(tree, wrapper)->thread && first > passed && first < next) {
                next = first;
                thread = each;
            }
        }
        passed = next;
    }
    return thread;
}

/*
 * Operators that make no autograd node repeat the number that the next one will take. So the
 * forward operator is the last to start with the wrapper's number on `thread`, or if that is 0 on
 * any other than the wrapper's.
 */
static void tie_wrapper(struct rtl_tree *tree, const struct rtl_numbered *group, size_t count,
                        rtl_node_id wrapper, uint32_t thread)
{
    rtl_node_id forward = 0;
    for (size_t i = 0; i < count; i++) {
        const struct rtl_node *node = rtl_tree_node(tree, group[i].node);
        if (node->thread != rtl_tree_node(tree, wrapper)->thread &&
            (!thread || node->thread == thread) &&
            (!forward || node->start_ns > rtl_tree_node(tree, forward)->start_ns))
            forward = group[i].node;
    }
    if (!forward || rtl_tree_node(tree, forward)->partner)
        return;
    rtl_tree_node(tree, wrapper)->flags |= RTL_NODE_BACKWARD;
    rtl_tree_node(tree, wrapper)->partner = forward;
    rtl_tree_node(tree, forward)->partner = wrapper;
}

/* The group has one process and one number, which several forward threads may each have used. */
static void tie(struct tying *tying, const struct rtl_numbered *group, size_t count)
{
    enum { MOST_WRAPPERS = 64 };
    struct rtl_tree *tree = tying->tree;
    for (size_t i = 0, wrappers = 0; i < count && wrappers < MOST_WRAPPERS; i++) {
        if (!is_wrapper(tree, group[i].node))
            continue;
        const struct rtl_node *wrapper = rtl_tree_node(tree, group[i].node);
        uint32_t thread = 0;
        bool has_several = false;
        for (size_t at = 0; at < count; at++) {
            const uint32_t each = rtl_tree_node(tree, group[at].node)->thread;
            has_several |= each != wrapper->thread && thread && each != thread;
            thread = each != wrapper->thread ? each : thread;
        }
        if (has_several && !(thread = thread_by_arrow(tying, group, count, wrapper)))
            thread = thread_by_number(tying, group, count, group[i].node);
        tie_wrapper(tree, group, count, group[i].node, thread);
        wrappers++;
    }
}

void rtl_tree_tie_backward(struct rtl_tree_builder *builder)
{
    const struct rtl_numbered *all = builder->numbered.items;
    struct tying tying = {.tree = builder->tree};
    /* They are listed by start. */
    for (size_t i = builder->numbered.count; i--;)
        tying.tree->out_of_memory |= !rtl_map_put(
            &tying.first_starts, rtl_tree_node(tying.tree, all[i].node)->thread, i + 1);
    RTL_SORT(&builder->numbered, by_sequence);
    for (size_t first = 0, end = 0; first < builder->numbered.count; first = end) {
        while (end < builder->numbered.count && all[end].process == all[first].process &&
               all[end].sequence == all[first].sequence)
            end++;
        tie(&tying, &all[first], end - first);
    }
    rtl_strtab_free(&tying.arrow_ends);
    free((void *)tying.arrow_starts.items);
    rtl_map_free(&tying.first_starts);
}
