/* Lists the kernels that a row's calls launched, with their times. */
#include "sheets/pytorch/grouping.h"

#include <math.h>

static uint32_t count_of(const struct rtl_member *member, bool overlappers)
{
    return overlappers ? member->overlap->count : member->attribution->work_count;
}

/* The first call that has any gives the positions, and calls with as many fill them. */
static const struct rtl_member *pattern_of(const struct rtl_row *row, bool overlappers)
{
    for (size_t i = 0; i < row->count; i++)
        if (count_of(&row->members[i], overlappers))
            return &row->members[i];
    return NULL;
}

static double duration_us(const struct rtl_tree *tree, rtl_node_id id)
{
    return (double)(rtl_tree_node(tree, id)->end_ns - rtl_tree_node(tree, id)->start_ns) / 1e3;
}

static struct rtl_kernel_line line_of_kernel(const struct rtl_tree *tree, rtl_node_id id)
{
    return (struct rtl_kernel_line){.name = rtl_tree_name(tree, id),
                                    .node = id,
                                    .stream = rtl_tree_stream(tree, id),
                                    .overlap_share = NAN};
}

static struct rtl_kernel_line line_at(struct rtl_row *row, const struct rtl_member *pattern,
                                      uint32_t place, bool overlappers)
{
    const struct rtl_tree *tree = row->view->tree;
    struct rtl_kernel_line line;
    if (overlappers) {
        const struct rtl_overlapper *other = &pattern->overlap->others[place];
        line = (struct rtl_kernel_line){.name = rtl_trace_text(tree->trace, other->name),
                                        .stream = other->stream,
                                        .overlap_share = other->share};
    } else {
        line = line_of_kernel(tree, pattern->attribution->work[place]);
    }
    for (const struct rtl_member *member = pattern; member < row->members + row->count; member++)
        if (count_of(member, overlappers) == count_of(pattern, overlappers))
            row->values[line.count++] = overlappers
                                            ? member->overlap->others[place].duration_us
                                            : duration_us(tree, member->attribution->work[place]);
    line.place = place;
    line.us = rtl_statistics_of(row->values, line.count);
    return line;
}

static int least_time_first(const void *left, const void *right)
{
    const struct rtl_kernel_line *a = left, *b = right;
    if (a->us.sum != b->us.sum)
        return RTL_ORDER(a->us.sum, b->us.sum);
    int by_name = strcmp(a->name, b->name);
    return by_name ? by_name : RTL_ORDER(a->place, b->place);
}

const struct rtl_kernel_lines *rtl_row_kernels(struct rtl_row *row, bool overlappers)
{
    struct rtl_kernel_lines *lines = overlappers ? &row->overlappers : &row->kernels;
    if (lines->known)
        return lines;
    const struct rtl_member *pattern = pattern_of(row, overlappers);
    lines->known = true;
    lines->list.count = 0;
    for (uint32_t place = 0; pattern && place < count_of(pattern, overlappers); place++)
        row->table->out_of_memory |=
            !RTL_PUSH(&lines->list, line_at(row, pattern, place, overlappers));
    RTL_SORT(&lines->list, least_time_first);
    return lines;
}

bool rtl_row_other_kernels(const struct rtl_row *row, struct rtl_kernel_lines *lines)
{
    const struct rtl_tree *tree = row->view->tree;
    const struct rtl_member *pattern = pattern_of(row, false);
    RTL_ARRAY(struct rtl_keyed) work = {0};
    const struct rtl_node *outer = NULL;
    bool ok = true;
    for (size_t i = 0; ok && pattern && i < row->count; i++) {
        const struct rtl_attribution *attribution = row->members[i].attribution;
        const struct rtl_node *node = rtl_tree_node(tree, attribution->node);
        /* A call inside the last one listed has no kernels to add. */
        if (attribution->work_count == pattern->attribution->work_count ||
            (attribution->is_nested && outer &&
             node->first_work - outer->first_work < outer->work_count))
            continue;
        outer = node;
        for (uint32_t at = 0; ok && at < attribution->work_count; at++)
            ok =
                RTL_PUSH(&work, (struct rtl_keyed){rtl_tree_node(tree, attribution->work[at])->name,
                                                   attribution->work[at]});
    }
    double *values = malloc((work.count + 1) * sizeof *values);
    ok = ok && values && rtl_sort_keyed(work.items, work.count);
    for (size_t first = 0; ok && first < work.count;) {
        struct rtl_kernel_line line = line_of_kernel(tree, work.items[first].index);
        for (int64_t name = work.items[first].key;
             first < work.count && work.items[first].key == name;)
            values[line.count++] = duration_us(tree, work.items[first++].index);
        line.us = rtl_statistics_of(values, line.count);
        ok = RTL_PUSH(&lines->list, line);
    }
    RTL_SORT(&lines->list, least_time_first);
    free(values);
    free(work.items);
    return ok;
}
