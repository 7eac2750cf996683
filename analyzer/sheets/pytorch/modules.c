/* The cells that say which nn.Module a call was made in. */
#include "sheets/pytorch/modules.h"

#include "text/number.h"

rtl_str rtl_without_instance_numbers(struct rtl_trace *trace, const char *name)
{
    char *copy = malloc(strlen(name) + 1), *to = copy;
    trace->out_of_memory |= !copy;
    while (copy && *name) {
        if (*name != '_' || !rtl_is_digit(name[1]))
            *to++ = *name++;
        else
            name += 1 + strspn(name + 1, "0123456789");
    }
    rtl_str id = copy ? rtl_trace_intern(trace, copy, (size_t)(to - copy)) : 0;
    free(copy);
    return id;
}

rtl_str rtl_module_class(const struct rtl_tree *tree, rtl_node_id id)
{
    rtl_node_id module = rtl_tree_node(tree, id)->module;
    return rtl_without_instance_numbers(tree->trace, module ? rtl_tree_name(tree, module) : "NA");
}

/* Without the number at its end. */
static struct rtl_span class_of(const struct rtl_tree *tree, rtl_node_id module)
{
    struct rtl_span name = rtl_span_of(rtl_tree_name(tree, module));
    const char *last = strrchr(name.data, '_');
    bool is_numbered = last && last[1] && !last[1 + strspn(last + 1, "0123456789")];
    return is_numbered ? rtl_span_between(name.data, last) : name;
}

void rtl_add_module_path_cells(const struct rtl_tree *tree, rtl_node_id id, struct rtl_table *table)
{
    const struct rtl_node *nodes = tree->nodes.items;
    size_t size = 0;
    for (rtl_node_id module = id; (module = nodes[module].module);)
        size += class_of(tree, module).size + 1;
    char *path = size ? malloc(size) : NULL;
    table->out_of_memory |= size && !path;
    size_t at = size;
    for (rtl_node_id module = id; path && (module = nodes[module].module);) {
        struct rtl_span name = class_of(tree, module);
        path[at - 1] = at == size ? '\0' : ';';
        at -= name.size + 1;
        memcpy(path + at, name.data, name.size);
    }
    rtl_table_text(table, path ? path : "root");
    rtl_table_text(table, path ? path + size - 1 - class_of(tree, nodes[id].module).size : "root");
    free(path);
}

void rtl_add_module_stack_cell(const struct rtl_tree *tree, rtl_node_id id, rtl_str name,
                               struct rtl_table *table)
{
    RTL_ARRAY(struct rtl_value) stack = {0};
    struct rtl_arena arena = {0};
    bool ok = RTL_PUSH(&stack, rtl_value_text(rtl_trace_text(tree->trace, name)));
    while (ok && (id = rtl_tree_node(tree, id)->module))
        ok = RTL_PUSH(&stack, rtl_value_text(rtl_tree_name(tree, id)));
    const struct rtl_value list = {RTL_VALUE_LIST, (uint32_t)stack.count, .items = stack.items};
    const char *text = ok ? rtl_value_literal(&arena, list) : NULL;
    table->out_of_memory |= !text;
    rtl_table_text(table, text ? text : "");
    rtl_arena_free(&arena);
    free(stack.items);
}
