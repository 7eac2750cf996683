/* Evaluates a formula's trees. */
#include "analysis/operators/formula/internal.h"
#include "base/array.h"

/* The longest built-in model takes a few thousand. */
static struct rtl_value evaluate(struct rtl_run *run, const struct rtl_node *node);

static void evaluate_operands(struct rtl_run *run, const struct rtl_node *node,
                              struct rtl_value *values)
{
    for (const struct rtl_node *operand = node->operands; operand; operand = operand->next)
        *values++ = evaluate(run, operand);
}

static struct rtl_value evaluate_sequence(struct rtl_run *run, const struct rtl_node *node)
{
    struct rtl_value *items = rtl_run_items(run, node->operand_count);
    if (items)
        evaluate_operands(run, node, items);
    return rtl_run_sequence(run, node->kind == NODE_LIST ? RTL_VALUE_LIST : RTL_VALUE_TUPLE, items,
                            node->operand_count);
}

static struct rtl_value evaluate_each(struct rtl_run *run, const struct rtl_node *node)
{
    const struct rtl_node *item = node->operands, *condition = item->next->next;
    struct rtl_value source = evaluate(run, item->next), outside = run->variables[node->variable];
    struct rtl_value *items =
        rtl_value_is_sequence(source) ? rtl_run_items(run, source.count) : NULL;
    size_t count = 0;
    for (size_t i = 0; items && i < source.count; i++) {
        run->variables[node->variable] = source.items[i];
        if (!condition || rtl_value_truth(evaluate(run, condition)))
            items[count++] = evaluate(run, item);
    }
    run->variables[node->variable] = outside;
    return rtl_run_sequence(run, RTL_VALUE_LIST, items, count);
}

static int64_t slice_bound(int64_t index, int64_t count)
{
    return index < 0 ? RTL_MAX(index + count, 0) : RTL_MIN(index, count);
}

static struct rtl_value slice(struct rtl_value sequence, struct rtl_value from, struct rtl_value to)
{
    if (!rtl_value_is_sequence(sequence) || !rtl_value_is_whole(from) || !rtl_value_is_whole(to))
        return RTL_NONE;
    int64_t first = slice_bound(from.integer, sequence.count);
    int64_t last = slice_bound(to.integer, sequence.count);
    sequence.items += first;
    sequence.count = (uint32_t)RTL_MAX(last - first, 0);
    return sequence;
}

/* The kinds that evaluate all of their operands first. */
static struct rtl_value evaluate_strictly(struct rtl_run *run, const struct rtl_node *node)
{
    struct rtl_value values[ARGUMENT_LIMIT] = {{0}};
    evaluate_operands(run, node, values);
    switch (node->kind) {
    case NODE_CALL:
        for (size_t i = 0; i < node->operand_count; i++)
            run->steps_left -= values[i].count;
        return node->function->code(run, values, node->operand_count);
    case NODE_SLICE:
        return slice(values[0], values[1], values[2]);
    case NODE_INDEX:
        return rtl_value_is_whole(values[1]) ? rtl_value_item(values[0], values[1].integer)
                                             : RTL_NONE;
    case NODE_NOT:
        return rtl_value_bool(!rtl_value_truth(values[0]));
    default:
        return rtl_run_binary(run, node->kind, values[0], values[1]);
    }
}

static struct rtl_value evaluate(struct rtl_run *run, const struct rtl_node *node)
{
    const struct rtl_node *first = node->operands;
    if (--run->steps_left < 0)
        return RTL_NONE;
    switch (node->kind) {
    case NODE_CONSTANT:
        return node->constant;
    case NODE_VARIABLE:
        return run->variables[node->variable];
    case NODE_TUPLE:
    case NODE_LIST:
        return evaluate_sequence(run, node);
    case NODE_EACH:
        return evaluate_each(run, node);
    case NODE_CHOICE:
        return evaluate(run,
                        rtl_value_truth(evaluate(run, first->next)) ? first : first->next->next);
    case NODE_OR:
    case NODE_AND: {
        struct rtl_value left = evaluate(run, first);
        return rtl_value_truth(left) == (node->kind == NODE_OR) ? left : evaluate(run, first->next);
    }
    default:
        return evaluate_strictly(run, node);
    }
}

static bool execute(struct rtl_run *run, const struct rtl_statement *statement)
{
    struct rtl_value value = evaluate(run, statement->expression);
    if (!statement->target_count)
        return rtl_value_truth(value);
    bool unpacks = statement->target_count > 1;
    if (unpacks && value.count != statement->target_count)
        value = RTL_NONE;
    for (size_t i = 0; i < statement->target_count; i++)
        run->variables[statement->targets[i]] = unpacks ? rtl_value_item(value, (int64_t)i) : value;
    return true;
}

/* A graph's launch may have thousands of kernels; no model looks that far. */
static struct rtl_value first_kernels(struct rtl_run *run)
{
    size_t count = RTL_MIN(run->call->kernel_count, (size_t)256);
    struct rtl_value *names = rtl_run_items(run, count);
    for (size_t i = 0; names && i < count; i++)
        names[i] = rtl_value_text(run->call->kernels[i]);
    return rtl_run_sequence(run, RTL_VALUE_TUPLE, names, count);
}

bool rtl_formula_run(const struct rtl_formula *formula, const struct rtl_call *call,
                     struct rtl_arena *arena, struct rtl_run *run)
{
    *run = (struct rtl_run){formula, call, arena, STEP_LIMIT, false, {{0}}};
    run->variables[INPUT_NAME] = rtl_value_text(call->name);
    run->variables[INPUT_DIMS] = call->dims;
    run->variables[INPUT_TYPES] = call->types;
    run->variables[INPUT_STRIDES] = call->strides;
    run->variables[INPUT_VALUES] = call->values;
    run->variables[INPUT_KERNELS] = first_kernels(run);
    for (size_t i = 0; i < formula->statement_count; i++)
        if (!execute(run, &formula->statements[i]))
            return false;
    return run->steps_left >= 0 && !run->out_of_memory;
}
