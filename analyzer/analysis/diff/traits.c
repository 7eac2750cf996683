/* What nodes of two trees are compared by. Each answer is worked out once. */
#include "analysis/attribution/attribution.h"
#include "analysis/diff/matcher.h"
#include "base/span.h"

static rtl_str intern(struct rtl_matcher *matcher, struct rtl_strtab *table, const void *bytes,
                      size_t size)
{
    rtl_str id = 0;
    matcher->out_of_memory |= size && !rtl_strtab_intern(table, bytes, size, &id);
    return id;
}

/* Leaves out the digits of "0x7f3a" and the "(12)" of "a.py(12):". Returns the size. */
static size_t copy_without_places(char *to, const char *name)
{
    size_t size = 0;
    while (*name) {
        to[size++] = *name++;
        const struct rtl_span done = {to, size};
        if (rtl_span_ends(done, "0x")) {
            name += strspn(name, "0123456789abcdefABCDEF");
        } else if (*name == '(' && rtl_span_ends(done, ".py")) {
            const char *end = name + 1 + strspn(name + 1, "0123456789");
            name = end[0] == ')' && end[1] == ':' ? end + 1 : name;
        }
    }
    return size;
}

/* "a/b.py: run" gives "b.py", and "nn.Module: Linear_3" gives "nn.Module". */
static struct rtl_span file_of(struct rtl_span name)
{
    const char *space = memrchr(name.data, ' ', name.size);
    if (space && space > name.data && space[-1] == ':')
        name = rtl_span_between(name.data, space - 1);
    const char *slash = rtl_span_ends(name, ".py") ? memrchr(name.data, '/', name.size) : NULL;
    return slash ? rtl_span_between(slash + 1, name.data + name.size) : name;
}

rtl_str rtl_matcher_name(struct rtl_matcher *matcher, int side, rtl_node_id id,
                         enum rtl_naming naming)
{
    const struct rtl_tree *tree = matcher->sides[side].tree;
    rtl_str *known = &matcher->sides[side].names[naming][rtl_tree_node(tree, id)->name];
    if (*known)
        return *known;
    const char *name = rtl_tree_name(tree, id);
    if (strcmp(name, "cuLaunchKernel") == 0)
        name = "hipModuleLaunchKernel";
    if (!RTL_RESERVE(&matcher->text, strlen(name) + 1)) {
        matcher->out_of_memory = true;
        return 0;
    }
    struct rtl_span plain = {matcher->text.items, copy_without_places(matcher->text.items, name)};
    if (naming == RTL_BY_FILE_NAME)
        plain = file_of(plain);
    *known = intern(matcher, &matcher->names, plain.data, plain.size);
    if (!RTL_EXTEND(&matcher->marks, rtl_strtab_limit(&matcher->names))) {
        matcher->out_of_memory = true;
        *known = 0;
    }
    return *known;
}

bool rtl_is_plain_call(const struct rtl_tree *tree, rtl_node_id id)
{
    const struct rtl_node *node = rtl_tree_node(tree, id);
    return node->kind == RTL_NODE_CALL && !rtl_is_graph_launch(tree, id) &&
           !rtl_is_graph_launch(tree, node->flags & RTL_NODE_RESTORED ? node->parent : 0);
}

void rtl_matcher_list_children(struct rtl_matcher *matcher, int side, rtl_node_id id,
                               struct rtl_node_list *list)
{
    const struct rtl_node *nodes = matcher->sides[side].tree->nodes.items;
    for (rtl_node_id child = nodes[id].first_child; child; child = nodes[child].next_sibling)
        if (nodes[child].work_count)
            rtl_matcher_push(matcher, list, child);
}

void rtl_matcher_sort_by_start(struct rtl_matcher *matcher, int side, struct rtl_node_list *list)
{
    const struct rtl_node *nodes = matcher->sides[side].tree->nodes.items;
    if (list->count < 2)
        return;
    bool ok = RTL_RESERVE(&matcher->keyed, list->count);
    struct rtl_keyed *keyed = matcher->keyed.items;
    for (size_t i = 0; ok && i < list->count; i++)
        keyed[i] = (struct rtl_keyed){nodes[list->items[i]].start_ns, list->items[i]};
    ok = ok && rtl_sort_keyed(keyed, list->count);
    for (size_t i = 0; ok && i < list->count; i++)
        list->items[i] = keyed[i].index;
    matcher->out_of_memory |= !ok;
}

bool rtl_is_chain_link(const struct rtl_tree *tree, rtl_node_id id)
{
    const struct rtl_node *nodes = tree->nodes.items;
    if (nodes[id].kind != RTL_NODE_OPERATOR)
        return !rtl_is_plain_call(tree, id);
    for (rtl_node_id child = nodes[id].first_child; child; child = nodes[child].next_sibling)
        if (rtl_is_plain_call(tree, child))
            return false;
    return true;
}

static rtl_node_id next_in_chain(const struct rtl_tree *tree, rtl_node_id id)
{
    const struct rtl_node *nodes = tree->nodes.items;
    rtl_node_id child = nodes[id].first_child;
    while (child && !nodes[child].work_count)
        child = nodes[child].next_sibling;
    return child && nodes[child].work_count == nodes[id].work_count && rtl_is_chain_link(tree, id)
               ? child
               : 0;
}

rtl_node_id rtl_matcher_chain_end(struct rtl_matcher *matcher, int side, rtl_node_id id)
{
    const struct rtl_tree *tree = matcher->sides[side].tree;
    rtl_node_id *ends = matcher->sides[side].chain_ends, last = id;
    for (rtl_node_id next; !ends[last] && (next = next_in_chain(tree, last));)
        last = next;
    if (!ends[last])
        ends[last] = last;
    for (rtl_node_id link = last; link != id; link = rtl_tree_node(tree, link)->parent)
        ends[rtl_tree_node(tree, link)->parent] = ends[last];
    return ends[id];
}

static int ascending(const void *left, const void *right)
{
    return RTL_ORDER(*(const rtl_str *)left, *(const rtl_str *)right);
}

rtl_str rtl_matcher_outline(struct rtl_matcher *matcher, int side, rtl_node_id id)
{
    rtl_str *known = &matcher->sides[side].outlines[id];
    if (*known)
        return *known;
    struct rtl_node_list *below = &matcher->scratch[0], *names = &matcher->scratch[1];
    struct rtl_outline outline = {0};
    below->count = 0;
    rtl_matcher_push(matcher, below, id);
    for (size_t level = 0, parent = 0; level < RTL_OUTLINE_LEVELS; level++) {
        for (size_t end = below->count; parent < end; parent++)
            rtl_matcher_list_children(matcher, side, below->items[parent], below);
        names->count = 0;
        for (size_t i = parent; i < below->count; i++)
            rtl_matcher_push(matcher, names,
                             rtl_matcher_name(matcher, side, below->items[i], RTL_BY_PLAIN_NAME));
        RTL_SORT(names, ascending);
        outline.levels[level] =
            intern(matcher, &matcher->name_lists, names->items, names->count * sizeof(rtl_str));
    }
    return *known = intern(matcher, &matcher->outlines, &outline, sizeof outline);
}
