/* The cells that say which Python code called an operator. */
#include "sheets/pytorch/grouping.h"
#include "sheets/pytorch/modules.h"
#include "text/number.h"

/* Names, outermost first. Each is interned, so equal names have equal addresses. */
struct stack {
    RTL_ARRAY(struct rtl_value) frames;
    bool out_of_memory;
};

/* Numbers that tell instances apart, as in "Linear_3", would keep like stacks from matching. */
static const char *without_numbers(struct rtl_row *row, const char *name)
{
    struct rtl_trace *trace = row->view->tree->trace;
    return rtl_trace_text(trace, rtl_without_instance_numbers(trace, name));
}

static void push(struct stack *stack, struct rtl_value frame)
{
    stack->out_of_memory |= !RTL_PUSH(&stack->frames, frame);
}

/* Appends the frames down to a kernel, and the kernel. One that stands for itself has no frames. */
static void push_chain(struct rtl_row *row, struct stack *stack, rtl_node_id kernel)
{
    const struct rtl_tree *tree = row->view->tree;
    size_t first = stack->frames.count;
    push(stack, rtl_value_text(rtl_tree_name(tree, kernel)));
    for (rtl_node_id id = kernel;
         !row->members->attribution->is_synthetic && (id = rtl_tree_node(tree, id)->parent);) {
        const char *name = rtl_tree_name(tree, id);
        if (rtl_tree_node(tree, id)->kind == RTL_NODE_OPERATOR || strstr(name, "nn.Module") ||
            strstr(name, "::") || strchr(name, '/'))
            push(stack, rtl_value_text(without_numbers(row, name)));
    }
    for (size_t low = first, high = stack->frames.count; low + 1 < high; low++, high--) {
        struct rtl_value outer = stack->frames.items[high - 1];
        stack->frames.items[high - 1] = stack->frames.items[low];
        stack->frames.items[low] = outer;
    }
}

/* Empty when out of memory. */
static struct rtl_value kept_list(struct rtl_row *row, const struct stack *stack)
{
    size_t size = stack->frames.count * sizeof *stack->frames.items;
    const void *items = rtl_arena_copy(&row->arena, stack->frames.items, size);
    row->table->out_of_memory |= !items || stack->out_of_memory;
    return (struct rtl_value){RTL_VALUE_LIST, items ? (uint32_t)stack->frames.count : 0,
                              .items = items};
}

struct rtl_value rtl_row_frames_above(struct rtl_row *row, rtl_node_id kernel)
{
    struct stack stack = {0};
    push_chain(row, &stack, kernel);
    stack.frames.count -= stack.frames.count > 0;
    struct rtl_value list = kept_list(row, &stack);
    free(stack.frames.items);
    return list;
}

static size_t shared_length(struct rtl_value a, struct rtl_value b, size_t most)
{
    size_t length = 0;
    while (length < most && length < b.count && a.items[length].text == b.items[length].text)
        length++;
    return length;
}

/* The frames that all the row's kernels share, and then, if there are several, each other ending.
 */
static void build_stack(struct rtl_row *row, struct stack *stack)
{
    const struct rtl_kernel_lines *kernels = rtl_row_kernels(row, false);
    struct stack chains = {0};
    struct rtl_strtab seen = {0};
    size_t shared = SIZE_MAX;
    for (size_t i = 0; i < kernels->list.count && !stack->out_of_memory; i++) {
        stack->frames.count = 0;
        push_chain(row, stack, kernels->list.items[i].node);
        size_t size = stack->frames.count * sizeof *stack->frames.items;
        rtl_str number;
        stack->out_of_memory |= !rtl_strtab_intern(&seen, stack->frames.items, size, &number);
        if (number <= chains.frames.count)
            continue;
        const struct rtl_value chain = kept_list(row, stack);
        push(&chains, chain);
        stack->out_of_memory |= !chain.items || chains.out_of_memory;
        if (!stack->out_of_memory)
            shared = shared_length(chains.frames.items[0], chain,
                                   RTL_MIN(shared, (size_t)chains.frames.items[0].count));
    }
    if (kernels->list.count > 1 && !stack->out_of_memory) {
        stack->frames.count = shared;
        for (size_t i = 0; i < chains.frames.count; i++) {
            struct rtl_value ending = chains.frames.items[i];
            ending.items += shared;
            ending.count -= (uint32_t)shared;
            push(stack, ending);
        }
    }
    free(chains.frames.items);
    rtl_strtab_free(&seen);
}

static const char *function_of(const char *frame)
{
    for (const char *found; (found = strstr(frame, "): "));)
        frame = found + strlen("): ");
    return frame;
}

/* Whether a frame only passes the call on. */
static bool is_plumbing(const char *frame)
{
    static const char *const files[] = {"torch/_ops.py",
                                        "torch/_tensor.py",
                                        "torch/functional.py",
                                        "torch/overrides.py",
                                        "torch/nn/modules/module.py",
                                        "torch/utils/_contextlib.py",
                                        "torch/utils/_device.py",
                                        "torch/distributed/c10d_logger.py",
                                        "torch/_inductor/",
                                        "torch/_functorch/",
                                        "triton/backends/"};
    static const char *const functions[] = {"wrapper",
                                            "outer_wrapper",
                                            "custom_wrapper",
                                            "wrapper_custom",
                                            "dispatch_wrapper",
                                            "decorate_context",
                                            "_call_impl",
                                            "_wrapped_call_impl",
                                            "__torch_function__",
                                            "handle_torch_function"};
    for (size_t i = 0; i < RTL_COUNT(files); i++)
        if (strstr(frame, files[i]))
            return true;
    for (size_t i = 0; i < RTL_COUNT(functions); i++)
        if (strcmp(function_of(frame), functions[i]) == 0)
            return true;
    return strncmp(frame, "<built-in", strlen("<built-in")) == 0;
}

static void flatten(const struct stack *stack, struct stack *flat)
{
    for (size_t i = 0; i < stack->frames.count; i++) {
        struct rtl_value item = stack->frames.items[i];
        for (uint32_t at = 0; at < item.count; at++)
            push(flat, item.items[at]);
        if (item.kind == RTL_VALUE_TEXT)
            push(flat, item);
    }
}

/* The Python function inside the operator that bears its name, or the nearest one that calls it. */
static const char *entry_point(struct rtl_row *row, const struct stack *flat)
{
    const char *name = rtl_trace_text(row->view->tree->trace, row->members->attribution->name);
    const char *listed = without_numbers(row, name), *short_name = name;
    const struct rtl_value *frames = flat->frames.items;
    size_t place = flat->frames.count;
    for (const char *found; (found = strstr(short_name, "::"));)
        short_name = found + strlen("::");
    while (place && frames[place - 1].text != name && frames[place - 1].text != listed)
        place--;
    for (size_t i = place; place && i < flat->frames.count; i++)
        if (strstr(frames[i].text, ".py") && strcasestr(function_of(frames[i].text), short_name))
            return frames[i].text;
    for (size_t i = place; i > 1; i--)
        if (strstr(frames[i - 2].text, ".py") && !is_plumbing(frames[i - 2].text))
            return frames[i - 2].text;
    return "Not found";
}

void rtl_row_add_stack(struct rtl_row *row, enum rtl_field field)
{
    struct stack stack = {0}, flat = {0};
    build_stack(row, &stack);
    if (field == RTL_FIELD_ENTRY_POINT) {
        flatten(&stack, &flat);
        rtl_table_text(row->table, entry_point(row, &flat));
    } else {
        const struct rtl_value list = {RTL_VALUE_LIST, (uint32_t)stack.frames.count,
                                       .items = stack.frames.items};
        rtl_row_add_literal(row, rtl_value_literal(&row->arena, list));
    }
    row->table->out_of_memory |= stack.out_of_memory || flat.out_of_memory;
    free(stack.frames.items);
    free(flat.frames.items);
}
