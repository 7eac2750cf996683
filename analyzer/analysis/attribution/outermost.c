/* Attributes each kernel once, to the outermost operator that can say how much work it did. */
#include "analysis/attribution/attribution.h"

/* How many levels above a kernel the operator that launched it may be. */
enum { LAUNCH_REACH = 10 };

enum mark {
    MODEL_BELOW = 1 << 0, /* a modelled operator with GPU work */
    LAUNCHES = 1 << 1,
    CLAIMED = 1 << 2,
};

struct walk {
    struct rtl_attributor *attributor;
    struct rtl_tree *tree;
    struct rtl_attributions *attributions;
    uint8_t *marks;            /* by node */
    struct rtl_map sole_steps; /* by wrapper: 1 + whether it has one backward operator */
    struct rtl_error *err;
};

static bool relays_launch(const struct rtl_tree *tree, rtl_node_id id)
{
    const struct rtl_node *node = rtl_tree_node(tree, id);
    if (node->kind != RTL_NODE_CALL)
        return rtl_node_is_frame(node);
    /* What goes straight to CUDA's driver is a compiled kernel, which is listed by its own name. */
    const struct rtl_slice *call = rtl_tree_slice(tree, id);
    return !call || strcmp(rtl_trace_text(tree->trace, call->category), "cuda_driver") != 0;
}

static void mark_nodes(struct walk *walk)
{
    const struct rtl_node *nodes = walk->tree->nodes.items;
    for (rtl_node_id id = 1; id < walk->tree->nodes.count; id++) {
        rtl_node_id above = nodes[id].parent;
        if (rtl_node_is_work(&nodes[id])) {
            for (int level = 1; level < LAUNCH_REACH && relays_launch(walk->tree, above); level++)
                above = nodes[above].parent;
            if (nodes[above].kind == RTL_NODE_OPERATOR)
                walk->marks[above] |= LAUNCHES;
        } else if (nodes[id].work_count && rtl_attributor_model(walk->attributor, id)) {
            for (; above && !(walk->marks[above] & MODEL_BELOW); above = nodes[above].parent)
                walk->marks[above] |= MODEL_BELOW;
        }
    }
}

/* Whether just one operator with GPU work bears the name that ends the wrapper's own. */
static bool has_sole_step(struct walk *walk, rtl_node_id wrapper)
{
    const struct rtl_tree *tree = walk->tree;
    uint64_t known = rtl_map_get(&walk->sole_steps, wrapper);
    if (known)
        return known > 1;
    struct rtl_span name = rtl_span_after(rtl_span_of(rtl_tree_name(tree, wrapper)), ": ");
    size_t count = 0;
    for (rtl_node_id id = rtl_tree_next(tree, wrapper, wrapper); id;) {
        const struct rtl_node *node = rtl_tree_node(tree, id);
        bool counts = node->kind == RTL_NODE_OPERATOR && node->work_count;
        count += counts && (!name.size || strcmp(name.data, rtl_tree_name(tree, id)) == 0);
        id = counts ? rtl_tree_next(tree, id, wrapper) : rtl_tree_skip(tree, id, wrapper);
    }
    walk->tree->out_of_memory |= !rtl_map_put(&walk->sole_steps, wrapper, 1 + (count == 1));
    return count == 1;
}

/* The forward operator whose whole backward pass this node is, or 0. */
static rtl_node_id forward_of(struct walk *walk, rtl_node_id id)
{
    rtl_node_id forward = rtl_tree_forward(walk->tree, id);
    const struct rtl_operator *model = rtl_attributor_model(walk->attributor, forward);
    return model && model->backward_category &&
                   has_sole_step(walk, rtl_tree_node(walk->tree, forward)->partner)
               ? forward
               : 0;
}

static bool claim(struct walk *walk, const struct rtl_attribution *attribution)
{
    for (uint32_t i = 0; i < attribution->work_count; i++)
        walk->marks[attribution->work[i]] |= CLAIMED;
    return RTL_PUSH(&walk->attributions->list, *attribution) || rtl_fail_memory(walk->err);
}

static bool take_operator(struct walk *walk, rtl_node_id id)
{
    struct rtl_attribution attribution = rtl_attribution_of(walk->attributor, id);
    attribution.category = rtl_launcher_category(walk->attributor, id);
    const struct rtl_operator *model = rtl_attributor_model(walk->attributor, id);
    if (!rtl_attributor_estimate(walk->attributor, id, RTL_PASS_OWN, &attribution.estimate,
                                 walk->err))
        return false;
    /* A compiled kernel, which has no family, has a model only if its sizes are on record. */
    attribution.has_model = model && (model->family || attribution.estimate);
    return claim(walk, &attribution);
}

static bool take_backward(struct walk *walk, rtl_node_id id, rtl_node_id forward,
                          const struct rtl_estimate *estimate)
{
    struct rtl_attribution attribution = rtl_attribution_of(walk->attributor, id);
    attribution.category = rtl_trace_string(
        walk->tree->trace, rtl_attributor_model(walk->attributor, forward)->backward_category);
    attribution.has_model = true;
    attribution.estimate = estimate;
    return claim(walk, &attribution);
}

static bool communicates(const struct rtl_tree *tree, const struct rtl_node *node)
{
    for (uint32_t i = 0; i < node->work_count; i++)
        if (rtl_tree_node(tree, tree->work.items[node->first_work + i])->flags &
            RTL_NODE_COLLECTIVE)
            return true;
    return false;
}

static bool visit(struct walk *walk, rtl_node_id id, bool *descends)
{
    const struct rtl_node *node = rtl_tree_node(walk->tree, id);
    *descends = false;
    if (!node->work_count)
        return true;
    if (rtl_attributor_model(walk->attributor, id))
        return take_operator(walk, id);
    if (node->kind != RTL_NODE_OPERATOR || (walk->marks[id] & MODEL_BELOW)) {
        *descends = true;
        return true;
    }
    rtl_node_id forward = forward_of(walk, id);
    const struct rtl_estimate *estimate;
    if (!rtl_attributor_estimate(walk->attributor, forward, RTL_PASS_BACKWARD, &estimate,
                                 walk->err))
        return false;
    if (estimate)
        return take_backward(walk, id, forward, estimate);
    *descends = !(walk->marks[id] & LAUNCHES);
    return *descends || communicates(walk->tree, node) || take_operator(walk, id);
}

/* Visits the outermost Python frames in file order, and then the rest by start. */
static bool walk_down(struct walk *walk)
{
    const struct rtl_tree *tree = walk->tree;
    RTL_ARRAY(struct rtl_keyed) tops = {0};
    bool ok = true;
    for (rtl_node_id id = tree->nodes.items->first_child; ok && id;
         id = rtl_tree_node(tree, id)->next_sibling) {
        const struct rtl_node *node = rtl_tree_node(tree, id);
        if (node->work_count)
            ok = RTL_PUSH(&tops,
                          (struct rtl_keyed){rtl_node_is_frame(node) ? node->uid : INT64_MAX, id});
    }
    ok = (ok && rtl_sort_keyed(tops.items, tops.count)) || rtl_fail_memory(walk->err);
    for (size_t i = 0; ok && i < tops.count; i++) {
        rtl_node_id top = tops.items[i].index;
        bool descends;
        for (rtl_node_id id = top; id && (ok = visit(walk, id, &descends));)
            id = descends ? rtl_tree_next(tree, id, top) : rtl_tree_skip(tree, id, top);
    }
    free(tops.items);
    return ok;
}

static bool is_unclaimed(const struct walk *walk, rtl_node_id id)
{
    const struct rtl_node *node = rtl_tree_node(walk->tree, id);
    return rtl_node_is_work(node) && node->parent && !(node->flags & RTL_NODE_COLLECTIVE) &&
           !(walk->marks[id] & CLAIMED);
}

static bool take_kernel(struct walk *walk, rtl_node_id parent, rtl_node_id id, uint32_t *next_uid)
{
    const struct rtl_tree *tree = walk->tree;
    struct rtl_attribution attribution = rtl_attribution_of_kernel(
        walk->attributor, parent, &tree->work.items[rtl_tree_node(tree, id)->first_work]);
    attribution.uid = (*next_uid)++;
    return claim(walk, &attribution);
}

/* Those under no operator are numbered first, call by call. */
static bool take_leftovers(struct walk *walk)
{
    const struct rtl_tree *tree = walk->tree;
    const struct rtl_node *nodes = tree->nodes.items;
    uint32_t next_uid = tree->next_uid;
    for (rtl_node_id id = tree->first_gpu_node; id < tree->nodes.count; id++) {
        if (!is_unclaimed(walk, id) || nodes[id].owner)
            continue;
        for (rtl_node_id each = id; each; each = nodes[each].next_sibling)
            if (is_unclaimed(walk, each) && !take_kernel(walk, nodes[id].parent, each, &next_uid))
                return false;
    }
    for (rtl_node_id id = tree->first_gpu_node; id < tree->nodes.count; id++)
        if (is_unclaimed(walk, id) && !take_kernel(walk, nodes[id].owner, id, &next_uid))
            return false;
    return true;
}

bool rtl_attribute_to_outermost(struct rtl_attributor *attributor,
                                struct rtl_attributions *attributions, struct rtl_error *err)
{
    struct walk walk = {.attributor = attributor,
                        .tree = attributor->tree,
                        .attributions = attributions,
                        .marks = calloc(attributor->tree->nodes.count, 1),
                        .err = err};
    bool ok = walk.marks || rtl_fail_memory(err);
    if (ok)
        mark_nodes(&walk);
    ok = ok && walk_down(&walk) && take_leftovers(&walk) &&
         (!attributor->tree->out_of_memory || rtl_fail_memory(err));
    free(walk.marks);
    rtl_map_free(&walk.sole_steps);
    return ok;
}
