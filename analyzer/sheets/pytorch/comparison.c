/* A second trace, whose call tree is matched with that of a report's own. */
#include "sheets/pytorch/comparison.h"

static bool remark_if_incomplete(const struct rtl_tree *tree, struct rtl_book *book,
                                 struct rtl_error *err)
{
    struct rtl_coverage coverage = {0};
    int64_t kernels = 0;
    for (size_t i = 0; i < tree->work.count; i++)
        kernels += rtl_tree_node(tree, tree->work.items[i])->kind == RTL_NODE_KERNEL;
    bool ok = rtl_coverage_of(tree->trace, kernels, &coverage, err);
    if (ok && coverage.incomplete)
        rtl_book_remark(book, "%s: %s", tree->trace->path, coverage.headline);
    rtl_coverage_free(&coverage);
    return ok;
}

bool rtl_compare_trees(struct rtl_tree *tree, struct rtl_tree *other_tree, struct rtl_book *book,
                       struct rtl_comparison **comparison, struct rtl_error *err)
{
    struct rtl_comparison *other = *comparison = calloc(1, sizeof *other);
    if (!other)
        return rtl_fail_memory(err);
    other->tree = other_tree;
    other->trace = other_tree->trace;
    if (!other->tree->work.count)
        return rtl_fail(err, "%s: the %s has no GPU events (kernels, copies or fills) to compare",
                        other->trace->path, other->trace->selection ? "selection" : "trace");
    if (!tree->operator_count != !other->tree->operator_count)
        rtl_book_remark(book,
                        "only %s has operators, so little can be matched; rtl compare sets the "
                        "two traces' kernels side by side",
                        other->tree->operator_count ? other->trace->path : tree->trace->path);
    return remark_if_incomplete(other->tree, book, err) &&
           rtl_diff_trees(&other->diff, tree, other->tree, err);
}

void rtl_comparison_destroy(struct rtl_comparison *comparison)
{
    if (!comparison)
        return;
    rtl_diff_free(&comparison->diff);
    rtl_map_free(&comparison->literals);
    rtl_map_free(&comparison->joined_names);
    rtl_strtab_free(&comparison->names);
    free(comparison);
}

/* NULL when out of memory. */
static const char *without_line_numbers(struct rtl_arena *arena, const char *name)
{
    char *copy = rtl_arena_copy(arena, name, strlen(name)), *to = copy;
    while (copy && *name) {
        size_t digits = *name == '(' ? strspn(name + 1, "0123456789") : 0;
        if (digits && name[1 + digits] == ')')
            name += digits + 2;
        else
            *to++ = *name++;
    }
    if (copy)
        *to = '\0';
    return copy;
}

rtl_str rtl_comparison_name(struct rtl_comparison *comparison, const rtl_node_id nodes[2])
{
    struct rtl_tree *const *trees = comparison->diff.trees;
    uint64_t key = rtl_map_pair(rtl_tree_node(trees[0], nodes[0])->name,
                                rtl_tree_node(trees[1], nodes[1])->name);
    rtl_str id = (rtl_str)rtl_map_get(&comparison->joined_names, key);
    if (id)
        return id;
    struct rtl_arena arena = {0};
    const char *first = without_line_numbers(&arena, rtl_tree_name(trees[0], nodes[0]));
    const char *second = without_line_numbers(&arena, rtl_tree_name(trees[1], nodes[1]));
    const char *name = !first || !second ? NULL
                       : !*first         ? second
                       : !*second || strcmp(first, second) == 0
                           ? first
                           : rtl_arena_format(&arena, "%s | %s", first, second);
    trees[0]->trace->out_of_memory |=
        !name || !rtl_strtab_intern(&comparison->names, name, strlen(name), &id) ||
        !rtl_map_put(&comparison->joined_names, key, id);
    rtl_arena_free(&arena);
    return id;
}

void rtl_comparison_argument_cell(struct rtl_pytorch_view *view, int side, struct rtl_table *table,
                                  rtl_str json)
{
    struct rtl_comparison *other = view->comparison;
    if (side == 0)
        rtl_argument_cell(view, table, json, false);
    else
        rtl_literal_cell(other->trace, &other->literals, table, json, false);
    table->out_of_memory |= other->trace->out_of_memory;
}
