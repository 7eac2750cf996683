/* What a trace says of each operator: its inputs, and its place in autograd's order. */
#include "analysis/tree/builder.h"
#include "base/span.h"
#include "model/fields.h"

#define WRAPPER_PREFIX "autograd::engine::evaluate_function:"

struct input_texts {
    const char *dims, *types, *strides, *values;
};

uint32_t rtl_tree_inputs(struct rtl_tree *tree, const struct rtl_inputs *inputs)
{
    rtl_str id = 0;
    if (memcmp(inputs, &tree->inputs.items[0], sizeof *inputs) == 0)
        return 0;
    if (!RTL_RESERVE(&tree->inputs, tree->inputs.count + 1) ||
        !rtl_strtab_intern(&tree->input_keys, inputs, sizeof *inputs, &id))
        tree->out_of_memory = true;
    else if (id == tree->inputs.count)
        tree->inputs.items[tree->inputs.count++] = *inputs;
    return id;
}

static uint32_t inputs_at(struct rtl_tree_builder *builder, const struct input_texts *texts)
{
    struct rtl_tree *tree = builder->tree;
    rtl_str id;
    if (!RTL_RESERVE(&builder->inputs_by_address, builder->inputs_by_address.count + 1) ||
        !rtl_strtab_intern(&builder->input_addresses, texts, sizeof *texts, &id)) {
        tree->out_of_memory = true;
        return 0;
    }
    if (id > builder->inputs_by_address.count) {
        const struct rtl_inputs inputs = {.dims = rtl_trace_string(tree->trace, texts->dims),
                                          .types = rtl_trace_string(tree->trace, texts->types),
                                          .strides = rtl_trace_string(tree->trace, texts->strides),
                                          .values = rtl_trace_string(tree->trace, texts->values)};
        builder->inputs_by_address.items[builder->inputs_by_address.count++] =
            rtl_tree_inputs(tree, &inputs);
    }
    return builder->inputs_by_address.items[id - 1];
}

/* Returns the sequence number. */
static int64_t take_fields(struct rtl_tree_builder *builder, struct rtl_node *node,
                           struct rtl_fields fields)
{
    struct input_texts texts = {0};
    int64_t sequence = RTL_UNKNOWN;
    for (size_t i = 0; i < fields.count; i++) {
        const struct rtl_arg *arg = &fields.args[i];
        const enum rtl_meaning meaning = rtl_arg_meaning(fields.trace, arg);
        if (meaning == RTL_MEANS_SEQUENCE && arg->type == RTL_ARG_INT)
            sequence = arg->integer;
        else if (meaning == RTL_MEANS_OPERATOR_NAME)
            node->name = rtl_trace_string(builder->tree->trace, arg->text);
        else if (arg->type != RTL_ARG_JSON || arg->text[0] != '[')
            continue;
        else if (meaning == RTL_MEANS_INPUT_DIMS)
            texts.dims = arg->text;
        else if (meaning == RTL_MEANS_INPUT_TYPES)
            texts.types = arg->text;
        else if (meaning == RTL_MEANS_INPUT_STRIDES)
            texts.strides = arg->text;
        else if (meaning == RTL_MEANS_INPUT_VALUES)
            texts.values = arg->text;
    }
    node->inputs = fields.count ? inputs_at(builder, &texts) : 0;
    return sequence;
}

void rtl_tree_describe_operator(struct rtl_tree_builder *builder, rtl_node_id id)
{
    struct rtl_tree *tree = builder->tree;
    struct rtl_node *node = rtl_tree_node(tree, id);
    const struct rtl_slice *slice = rtl_tree_slice(tree, id);
    const struct rtl_numbered numbered = {
        .sequence = take_fields(builder, node, rtl_slice_fields(tree->trace, slice)),
        .node = id,
        .process = tree->trace->threads.items[node->thread].process,
    };
    if (numbered.sequence >= 0)
        tree->out_of_memory |= !RTL_PUSH(&builder->numbered, numbered);
}

static int by_sequence(const void *left, const void *right)
{
    const struct rtl_numbered *a = left, *b = right;
    if (a->process != b->process)
        return RTL_ORDER(a->process, b->process);
    return a->sequence != b->sequence ? RTL_ORDER(a->sequence, b->sequence)
                                      : RTL_ORDER(a->node, b->node);
}

/*
 * Operators that make no autograd node repeat the number that the next one will take. So the
 * forward operator is the last to start with the wrapper's number, on any other thread.
 */
static void tie(struct rtl_tree *tree, const struct rtl_numbered *group, size_t count)
{
    rtl_node_id wrapper = 0, forward = 0;
    for (size_t i = 0; i < count && !wrapper; i++)
        if (rtl_span_starts(rtl_span_of(rtl_tree_name(tree, group[i].node)), WRAPPER_PREFIX))
            wrapper = group[i].node;
    for (size_t i = 0; i < count && wrapper; i++) {
        const struct rtl_node *node = rtl_tree_node(tree, group[i].node);
        if (node->thread != rtl_tree_node(tree, wrapper)->thread &&
            (!forward || node->start_ns > rtl_tree_node(tree, forward)->start_ns))
            forward = group[i].node;
    }
    if (!forward)
        return;
    rtl_tree_node(tree, wrapper)->flags |= RTL_NODE_BACKWARD;
    rtl_tree_node(tree, wrapper)->partner = forward;
    rtl_tree_node(tree, forward)->partner = wrapper;
}

void rtl_tree_tie_backward(struct rtl_tree_builder *builder)
{
    const struct rtl_numbered *all = builder->numbered.items;
    RTL_SORT(&builder->numbered, by_sequence);
    for (size_t first = 0, end = 0; first < builder->numbered.count; first = end) {
        while (end < builder->numbered.count && all[end].process == all[first].process &&
               all[end].sequence == all[first].sequence)
            end++;
        tie(builder->tree, &all[first], end - first);
    }
}
