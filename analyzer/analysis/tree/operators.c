/* What a trace says of each operator: its inputs, and its place in autograd's order. */
#include "analysis/tree/builder.h"
#include "model/fields.h"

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
