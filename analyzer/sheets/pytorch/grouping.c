/* Attributions into rows, and rows into order. */
#include "sheets/pytorch/grouping.h"
#include "sheets/pytorch/modules.h"

#include <math.h>

/* What its traits leave out stays 0. */
struct row_key {
    rtl_str name, category, parameters, module;
    struct rtl_where where;
    uint32_t inputs, kernel_count, recomputed;
    uint32_t overlap; /* last, since the rest is the key of the rows that stay together */
};

struct rank {
    int64_t busy_ns;
    uint32_t uid;
};

struct group {
    struct rank rank, outer_rank;
    size_t first, count; /* in `members` */
};

struct grouping {
    struct rtl_pytorch_view *view;
    const struct rtl_attribution *attributions;
    size_t count;
    unsigned traits;
    struct rtl_overlap *overlaps; /* by attribution */
    struct rtl_member *members;   /* group after group */
    struct rtl_strtab keys;
    RTL_ARRAY(struct group) groups;
    RTL_ARRAY(const char *) parameters; /* in the order in which they are met */
};

static unsigned traits_of_options(const struct rtl_pytorch_view *view)
{
    const struct rtl_pytorch_options *options = view->options;
    return (options->by_module ? RTL_BY_MODULE : 0) | (view->comparison ? RTL_WITH_COMPARISON : 0) |
           (view->input->list->is_for_inference ? RTL_FOR_INFERENCE : 0) |
           (options->by_kernel_count ? RTL_BY_KERNEL_COUNT : 0) |
           (options->recompute ? RTL_BY_RECOMPUTED : 0) |
           (options->first_occurrence ? RTL_WITH_FIRST_START : 0) |
           (options->call_stack ? RTL_WITH_CALL_STACK : 0);
}

static struct row_key key_of(const struct grouping *grouping, size_t index)
{
    const struct rtl_attribution *attribution = &grouping->attributions[index];
    const struct rtl_node *node = rtl_tree_node(grouping->view->tree, attribution->node);
    unsigned traits = grouping->traits;
    struct row_key key = {
        .name = traits & RTL_BY_NAME ? attribution->name : 0,
        .category = traits & RTL_BY_CATEGORY ? attribution->category : 0,
        .parameters = traits & RTL_BY_PARAMETERS ? attribution->estimate->parameters : 0,
        .kernel_count = traits & RTL_BY_KERNEL_COUNT ? attribution->work_count : 0,
        .recomputed = traits & RTL_BY_RECOMPUTED ? node->flags & RTL_NODE_RECOMPUTED : 0,
        .overlap = grouping->overlaps ? grouping->overlaps[index].names : 0,
    };
    if (traits & RTL_BY_MODULE)
        key.module = rtl_module_class(grouping->view->tree, attribution->node);
    if (traits & RTL_BY_CALL)
        key.where = rtl_where_of(grouping->view->tree, attribution->node);
    /* A model with no parameters to show has only the inputs to tell its calls apart. */
    if ((traits & RTL_BY_CALL) || ((traits & RTL_BY_PARAMETERS) && !key.parameters))
        key.inputs = node->inputs;
    return key;
}

static bool note_parameters(struct grouping *grouping, const struct rtl_work *work)
{
    for (size_t i = 0; i < work->parameter_count; i++) {
        const char *name = work->parameters[i].name;
        size_t at = 0;
        while (at < grouping->parameters.count && strcmp(grouping->parameters.items[at], name) != 0)
            at++;
        if (at == grouping->parameters.count && !RTL_PUSH(&grouping->parameters, name))
            return false;
    }
    return true;
}

/* Returns the number of its group, from 1; or 0 when out of memory. */
static uint32_t place_attribution(struct grouping *grouping, size_t index)
{
    const struct rtl_attribution *attribution = &grouping->attributions[index];
    const struct row_key key = key_of(grouping, index);
    rtl_str number;
    if (!rtl_strtab_intern(&grouping->keys, &key, sizeof key, &number))
        return 0;
    if (number > grouping->groups.count &&
        !(RTL_PUSH(&grouping->groups, (struct group){.rank.uid = attribution->uid}) &&
          (!key.parameters || note_parameters(grouping, &attribution->estimate->work))))
        return 0;
    struct group *group = &grouping->groups.items[number - 1];
    group->count++;
    group->rank.busy_ns = rtl_add_capped(group->rank.busy_ns, attribution->busy_ns);
    if (attribution->estimate && !isnan(attribution->estimate->roofline.time_us))
        grouping->traits |= RTL_WITH_ROOFLINE;
    if (attribution->estimate && !isnan(attribution->estimate->simulated_us))
        grouping->traits |= RTL_WITH_SIMULATION;
    return number;
}

static bool form_groups(struct grouping *grouping)
{
    uint32_t *numbers = malloc(grouping->count * sizeof *numbers);
    bool ok = numbers != NULL;
    for (size_t i = 0; ok && i < grouping->count; i++)
        ok = (numbers[i] = place_attribution(grouping, i)) != 0;
    struct group *groups = grouping->groups.items;
    for (size_t i = 0, end = 0; ok && i < grouping->groups.count; i++)
        groups[i].first = end += groups[i].count;
    for (size_t i = grouping->count; ok && i--;)
        grouping->members[--groups[numbers[i] - 1].first] = (struct rtl_member){
            &grouping->attributions[i], grouping->overlaps ? &grouping->overlaps[i] : NULL};
    free(numbers);
    return ok;
}

static bool rank_together(struct grouping *grouping)
{
    struct rtl_strtab keys = {0};
    struct rank *ranks = calloc(grouping->groups.count, sizeof *ranks);
    bool ok = ranks != NULL;
    /* The first pass adds up, and the second hands out. */
    for (size_t step = 0; ok && step < 2 * grouping->groups.count; step++) {
        size_t index = step % grouping->groups.count, known = keys.entries.count;
        struct group *group = &grouping->groups.items[index];
        rtl_str number;
        if (!(ok = rtl_strtab_intern(&keys, rtl_strtab_text(&grouping->keys, (rtl_str)index + 1),
                                     offsetof(struct row_key, overlap), &number)))
            break;
        struct rank *rank = &ranks[number - 1];
        if (step == index) {
            rank->busy_ns = rtl_add_capped(rank->busy_ns, group->rank.busy_ns);
            rank->uid = number > known ? group->rank.uid : RTL_MIN(rank->uid, group->rank.uid);
        }
        group->outer_rank = *rank;
    }
    free(ranks);
    rtl_strtab_free(&keys);
    return ok;
}

static int compare_ranks(struct rank a, struct rank b)
{
    return a.busy_ns != b.busy_ns ? RTL_ORDER(b.busy_ns, a.busy_ns) : RTL_ORDER(a.uid, b.uid);
}

static int longest_first(const void *left, const void *right)
{
    const struct group *a = left, *b = right;
    int outer = compare_ranks(a->outer_rank, b->outer_rank);
    return outer ? outer : compare_ranks(a->rank, b->rank);
}

static bool is_shown(const struct grouping *grouping, const struct rtl_attribution_column *column)
{
    return (column->only_with & grouping->traits) == column->only_with;
}

static void add_columns(const struct grouping *grouping,
                        const struct rtl_attribution_layout *layout, struct rtl_table *table)
{
    struct rtl_arena names = {0};
    for (size_t i = 0; i < layout->column_count; i++) {
        const struct rtl_attribution_column *entry = &layout->columns[i];
        if (entry->field != RTL_FIELD_EACH_PARAMETER) {
            rtl_table_add_columns(table, &entry->column, is_shown(grouping, entry));
            continue;
        }
        for (size_t at = 0; at < grouping->parameters.count; at++) {
            struct rtl_column column = entry->column;
            column.name =
                rtl_arena_format(&names, "%s%s", column.name, grouping->parameters.items[at]);
            table->out_of_memory |= !column.name;
            rtl_table_add_columns(table, &column, column.name != NULL);
        }
    }
    rtl_arena_free(&names);
}

static void add_row(const struct grouping *grouping, const struct rtl_attribution_layout *layout,
                    struct rtl_row *row)
{
    for (size_t i = 0; i < layout->column_count; i++) {
        const struct rtl_attribution_column *column = &layout->columns[i];
        if (column->field == RTL_FIELD_EACH_PARAMETER)
            for (size_t at = 0; at < grouping->parameters.count; at++)
                rtl_row_add_parameter(row, grouping->parameters.items[at]);
        else if (is_shown(grouping, column))
            rtl_row_add_cell(row, column);
    }
    row->known_statistics = 0;
    row->meetings.known = row->kernels.known = row->overlappers.known = false;
    rtl_arena_free(&row->arena);
}

static void add_rows(const struct grouping *grouping, const struct rtl_attribution_layout *layout,
                     size_t count, struct rtl_table *table)
{
    struct rtl_row row = {.view = grouping->view,
                          .table = table,
                          .values = malloc(grouping->count * sizeof *row.values),
                          .sheet_start_ns = RTL_TIME_LIMIT,
                          .arguments_as_lists = !(grouping->traits & RTL_BY_CALL)};
    /* With no column for them, Python frames go with each kernel. */
    row.stacks_in_details = (layout->optional_traits & ~grouping->traits & RTL_WITH_CALL_STACK) &&
                            rtl_pytorch_needs_frames(row.view->options);
    table->out_of_memory |= !row.values;
    for (size_t i = 0; i < grouping->groups.count; i++)
        row.sheet_ns = rtl_add_capped(row.sheet_ns, grouping->groups.items[i].rank.busy_ns);
    for (size_t i = 0; (grouping->traits & RTL_WITH_FIRST_START) && i < grouping->count; i++)
        row.sheet_start_ns =
            RTL_MIN(row.sheet_start_ns,
                    rtl_tree_node(row.view->tree, grouping->attributions[i].node)->start_ns);
    for (size_t i = 0; i < count && !table->out_of_memory; i++) {
        const struct group *group = &grouping->groups.items[i];
        row.members = &grouping->members[group->first];
        row.count = group->count;
        row.busy_ns = group->rank.busy_ns;
        row.running_ns = rtl_add_capped(row.running_ns, row.busy_ns);
        add_row(grouping, layout, &row);
    }
    free(row.values);
    free(row.meetings.list.items);
    free(row.kernels.list.items);
    free(row.overlappers.list.items);
}

static bool find_overlaps(struct grouping *grouping)
{
    struct rtl_pytorch_view *view = grouping->view;
    grouping->traits |= RTL_BY_OVERLAP;
    grouping->traits &= ~(unsigned)(RTL_WITH_CALL_STACK | RTL_WITH_COMPARISON);
    grouping->overlaps = malloc(grouping->count * sizeof *grouping->overlaps);
    for (size_t i = 0; grouping->overlaps && i < grouping->count; i++) {
        /* A row that stands for a backward pass is still the forward call's, as its inputs are. */
        const struct rtl_attribution *attribution = &grouping->attributions[i];
        struct rtl_attribution own = attribution->is_backward
                                         ? rtl_attribution_of(&view->attributor, attribution->node)
                                         : *attribution;
        grouping->overlaps[i] = rtl_overlap_of(&view->overlaps, &view->attributor, &own);
    }
    return grouping->overlaps != NULL;
}

void rtl_tabulate_attributions(struct rtl_pytorch_view *view,
                               const struct rtl_attributions *attributions,
                               const struct rtl_attribution_layout *layout, bool by_overlap,
                               int64_t most_rows, struct rtl_table *table)
{
    if (!attributions->list.count)
        return;
    struct grouping grouping = {
        .view = view,
        .attributions = attributions->list.items,
        .count = attributions->list.count,
        .traits = layout->traits | (layout->optional_traits & traits_of_options(view)),
        .members = malloc(attributions->list.count * sizeof *grouping.members),
    };
    bool together = by_overlap && (layout->traits & RTL_KEEPS_OVERLAPS_TOGETHER);
    if (grouping.members && (!by_overlap || find_overlaps(&grouping)) && form_groups(&grouping) &&
        (!together || rank_together(&grouping))) {
        RTL_SORT(&grouping.groups, longest_first);
        add_columns(&grouping, layout, table);
        add_rows(&grouping, layout, rtl_at_most(grouping.groups.count, most_rows), table);
    } else {
        table->out_of_memory = true;
    }
    table->out_of_memory |= view->tree->out_of_memory;
    free(grouping.overlaps);
    free(grouping.members);
    free(grouping.groups.items);
    free(grouping.parameters.items);
    rtl_strtab_free(&grouping.keys);
}
