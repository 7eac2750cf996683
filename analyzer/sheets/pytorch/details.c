/* The cells that list a row's kernels, or those that overlap them, with their times. */
#include "sheets/pytorch/grouping.h"
#include "text/escape.h"

#include <math.h>

enum { BRIEF_NAME_CHARACTERS = 64 };

static uint32_t count_of(const struct rtl_member *member, bool overlappers)
{
    return overlappers ? member->overlap->count : member->charge->work_count;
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
        line = line_of_kernel(tree, pattern->charge->work[place]);
    }
    for (const struct rtl_member *member = pattern; member < row->members + row->count; member++)
        if (count_of(member, overlappers) == count_of(pattern, overlappers))
            row->values[line.count++] = overlappers
                                            ? member->overlap->others[place].duration_us
                                            : duration_us(tree, member->charge->work[place]);
    line.place = place;
    line.us = rtl_spread_of(row->values, line.count);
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

static const struct rtl_kernel_lines *lines_of(struct rtl_row *row, bool overlappers)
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

const struct rtl_kernel_lines *rtl_row_kernels(struct rtl_row *row)
{
    return lines_of(row, false);
}

/* The kernels of the calls that do not fit the pattern, by name. False when out of memory. */
static bool list_other_kernels(const struct rtl_row *row, struct rtl_kernel_lines *lines)
{
    const struct rtl_tree *tree = row->view->tree;
    const struct rtl_member *pattern = pattern_of(row, false);
    RTL_ARRAY(struct rtl_keyed) work = {0};
    const struct rtl_node *outer = NULL;
    bool ok = true;
    for (size_t i = 0; ok && pattern && i < row->count; i++) {
        const struct rtl_charge *charge = row->members[i].charge;
        const struct rtl_node *node = rtl_tree_node(tree, charge->node);
        /* A call inside the last one listed has no kernels to add. */
        if (charge->work_count == pattern->charge->work_count ||
            (charge->is_nested && outer &&
             node->first_work - outer->first_work < outer->work_count))
            continue;
        outer = node;
        for (uint32_t at = 0; ok && at < charge->work_count; at++)
            ok = RTL_PUSH(&work, (struct rtl_keyed){rtl_tree_node(tree, charge->work[at])->name,
                                                    charge->work[at]});
    }
    double *values = malloc((work.count + 1) * sizeof *values);
    ok = ok && values && rtl_sort_keyed(work.items, work.count);
    for (size_t first = 0; ok && first < work.count;) {
        struct rtl_kernel_line line = line_of_kernel(tree, work.items[first].index);
        for (int64_t name = work.items[first].key;
             first < work.count && work.items[first].key == name;)
            values[line.count++] = duration_us(tree, work.items[first++].index);
        line.us = rtl_spread_of(values, line.count);
        ok = RTL_PUSH(&lines->list, line);
    }
    RTL_SORT(&lines->list, least_time_first);
    free(values);
    free(work.items);
    return ok;
}

static const char *brief_name(struct rtl_arena *arena, const char *name)
{
    const char *cut = name, *end = name + strlen(name);
    for (int i = 0; i < BRIEF_NAME_CHARACTERS && cut < end; i++)
        cut += RTL_MAX(rtl_utf8_size(cut, end), (size_t)1);
    return cut == end ? name : rtl_arena_format(arena, "%.*s...", (int)(cut - name), name);
}

static const char *line_literal(struct rtl_row *row, const struct rtl_kernel_line *line,
                                bool in_brief)
{
    struct rtl_arena *arena = &row->arena;
    bool has_stack =
        row->stacks_in_details && !in_brief && line->node && !row->members->charge->is_synthetic;
    const char *name = in_brief ? brief_name(arena, line->name) : line->name;
    const struct rtl_named_value all[] = {
        {"name", rtl_value_text(name)},
        {"stream", line->stream == RTL_UNKNOWN ? RTL_NONE : rtl_value_int(line->stream)},
        {"call_stack", has_stack ? rtl_row_frames_above(row, line->node) : RTL_NONE},
        {"overlap_pct", rtl_value_real(line->overlap_share)},
        {"count", rtl_value_int((int64_t)line->count)},
        {"total_duration_us", rtl_value_real(line->us.sum)},
        {"mean_duration_us", rtl_value_real(line->us.mean)},
        {"median_duration_us", rtl_value_real(line->us.median)},
        {"std_dev_duration_us", rtl_value_real(line->us.deviation)},
        {"min_duration_us", rtl_value_real(line->us.min)},
        {"max_duration_us", rtl_value_real(line->us.max)},
    };
    struct rtl_named_value shown[RTL_COUNT(all)] = {
        all[0], all[1], {"mean_duration_us", rtl_value_real(rint(line->us.mean * 100) / 100)}};
    size_t count = in_brief ? 3 : 2;
    for (size_t i = count; !in_brief && i < RTL_COUNT(all); i++)
        if (all[i].value.kind != RTL_VALUE_NONE)
            shown[count++] = all[i];
    return name ? rtl_dict_literal(arena, shown, count) : NULL;
}

static const char *lines_literal(struct rtl_row *row, const struct rtl_kernel_lines *lines,
                                 bool in_brief)
{
    struct rtl_arena *arena = &row->arena;
    const char **texts = rtl_arena_alloc(arena, lines->list.count * sizeof *texts);
    size_t size = sizeof "[]";
    for (size_t i = 0; texts && i < lines->list.count; i++) {
        if (!(texts[i] = line_literal(row, &lines->list.items[i], in_brief)))
            return NULL;
        size += strlen(texts[i]) + strlen(", ");
    }
    char *list = texts ? rtl_arena_alloc(arena, size) : NULL;
    if (!list)
        return NULL;
    char *to = stpcpy(list, "[");
    for (size_t i = 0; i < lines->list.count; i++)
        to = stpcpy(stpcpy(to, i ? ", " : ""), texts[i]);
    stpcpy(to, "]");
    return list;
}

void rtl_row_add_details(struct rtl_row *row, enum rtl_field field)
{
    bool overlappers = field == RTL_FIELD_OVERLAPPERS || field == RTL_FIELD_OVERLAPPERS_IN_BRIEF;
    bool in_brief = field == RTL_FIELD_KERNELS_IN_BRIEF || field == RTL_FIELD_OVERLAPPERS_IN_BRIEF;
    struct rtl_kernel_lines others = {0};
    const struct rtl_kernel_lines *lines = &others;
    if (field == RTL_FIELD_OTHER_KERNELS)
        row->table->out_of_memory |= !list_other_kernels(row, &others);
    else
        lines = lines_of(row, overlappers);
    if (!lines->list.count && (in_brief || lines == &others))
        rtl_table_empty(row->table);
    else
        rtl_row_add_literal(row, lines_literal(row, lines, in_brief));
    free(others.list.items);
}
