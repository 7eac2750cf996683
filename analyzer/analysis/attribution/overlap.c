/* What else ran on its GPU while an operator's kernels did. */
#include "analysis/attribution/overlap.h"

#include "analysis/intervals.h"
#include "analysis/statistics.h"

#include <math.h>

enum { LEAST_OVERLAP_NS = 1000 };

static bool are_independent(const struct rtl_tree *tree, rtl_node_id a, rtl_node_id b)
{
    int64_t stream = rtl_tree_stream(tree, a);
    rtl_node_id owner = rtl_tree_node(tree, a)->owner;
    const struct rtl_op *first = rtl_tree_op(tree, a), *second = rtl_tree_op(tree, b);
    bool same_stream = stream != RTL_UNKNOWN && stream == rtl_tree_stream(tree, b) &&
                       rtl_op_pid(tree->trace, first) == rtl_op_pid(tree->trace, second);
    return rtl_tree_gpu(tree, a) == rtl_tree_gpu(tree, b) && !same_stream &&
           (!owner || owner != rtl_tree_node(tree, b)->owner);
}

static bool pair_up(struct rtl_overlaps *overlaps, const struct rtl_tree *tree,
                    const struct rtl_keyed *by_start, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        rtl_node_id a = by_start[i].index;
        int64_t latest_start_ns = rtl_tree_node(tree, a)->end_ns - LEAST_OVERLAP_NS;
        for (size_t j = i + 1; j < count && by_start[j].key <= latest_start_ns; j++) {
            rtl_node_id b = by_start[j].index;
            if (are_independent(tree, a, b) &&
                !(RTL_PUSH(&overlaps->pairs, (struct rtl_keyed){a, b}) &&
                  RTL_PUSH(&overlaps->pairs, (struct rtl_keyed){b, a})))
                return false;
        }
    }
    return rtl_sort_keyed(overlaps->pairs.items, overlaps->pairs.count);
}

void rtl_overlaps_find(struct rtl_overlaps *overlaps, struct rtl_tree *tree, bool with_unlinked)
{
    RTL_ARRAY(struct rtl_keyed) work = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < tree->work.count; i++) {
        const struct rtl_node *node = rtl_tree_node(tree, tree->work.items[i]);
        if ((node->parent || with_unlinked) && node->end_ns - node->start_ns >= LEAST_OVERLAP_NS)
            ok = RTL_PUSH(&work, (struct rtl_keyed){node->start_ns, tree->work.items[i]});
    }
    ok = ok && rtl_sort_keyed(work.items, work.count) &&
         pair_up(overlaps, tree, work.items, work.count);
    for (size_t i = overlaps->pairs.count; ok && i; i--)
        ok = rtl_map_put(&overlaps->first_pairs, (uint64_t)overlaps->pairs.items[i - 1].key, i);
    tree->out_of_memory |= !ok;
    free(work.items);
}

struct tally {
    RTL_ARRAY(struct rtl_overlapper) others;
    RTL_ARRAY(rtl_str) names;
    struct rtl_map places; /* by name: 1 + an index into both */
    struct rtl_intervals shared;
};

static bool count_pair(struct tally *tally, const struct rtl_tree *tree,
                       const struct rtl_keyed *pair, int64_t busy_ns)
{
    const struct rtl_node *own = rtl_tree_node(tree, (rtl_node_id)pair->key);
    const struct rtl_node *other = rtl_tree_node(tree, pair->index);
    uint64_t *place = rtl_map_at(&tally->places, other->name);
    if (!place)
        return false;
    if (!*place) {
        const struct rtl_overlapper met = {.name = other->name,
                                           .stream = rtl_tree_stream(tree, pair->index)};
        if (!RTL_PUSH(&tally->others, met) || !RTL_PUSH(&tally->names, other->name))
            return false;
        *place = tally->others.count;
    }
    int64_t start_ns = RTL_MAX(own->start_ns, other->start_ns);
    int64_t end_ns = RTL_MIN(own->end_ns, other->end_ns);
    struct rtl_overlapper *entry = &tally->others.items[*place - 1];
    entry->count++;
    entry->duration_us += (double)(other->end_ns - other->start_ns) / 1e3;
    entry->share += rtl_round_to_hundredths((double)(end_ns - start_ns) / (double)busy_ns);
    return rtl_intervals_add(&tally->shared, start_ns, end_ns);
}

static bool sum_up(struct tally *tally, struct rtl_overlaps *overlaps,
                   struct rtl_attributor *attributor, int64_t busy_ns, struct rtl_overlap *overlap)
{
    size_t count = tally->others.count;
    struct rtl_overlapper *others = rtl_attributor_alloc(attributor, count, sizeof *others);
    int64_t shared_ns;
    if (!others || !rtl_intervals_length(&tally->shared, &shared_ns))
        return false;
    for (size_t i = 0; i < count; i++) {
        others[i] = tally->others.items[i];
        others[i].duration_us = rtl_round_to_hundredths(others[i].duration_us / others[i].count);
        others[i].share = rtl_round_to_hundredths(others[i].share / others[i].count);
    }
    overlap->others = others;
    overlap->count = (uint32_t)count;
    overlap->share = rtl_round_to_hundredths((double)shared_ns / (double)busy_ns);
    return rtl_strtab_intern(&overlaps->name_lists, tally->names.items, count * sizeof(rtl_str),
                             &overlap->names);
}

struct rtl_overlap rtl_overlap_of(struct rtl_overlaps *overlaps, struct rtl_attributor *attributor,
                                  const struct rtl_attribution *attribution)
{
    struct rtl_overlap overlap = {.share = NAN};
    struct tally tally = {0};
    const struct rtl_keyed *pairs = overlaps->pairs.items;
    bool ok = true;
    for (uint32_t i = 0; ok && i < attribution->work_count; i++)
        for (size_t number = rtl_map_get(&overlaps->first_pairs, attribution->work[i]);
             ok && number && number <= overlaps->pairs.count &&
             pairs[number - 1].key == attribution->work[i];
             number++)
            ok = count_pair(&tally, attributor->tree, &pairs[number - 1], attribution->busy_ns);
    attributor->tree->out_of_memory |=
        !ok || (tally.others.count &&
                !sum_up(&tally, overlaps, attributor, attribution->busy_ns, &overlap));
    free(tally.others.items);
    free(tally.names.items);
    rtl_map_free(&tally.places);
    rtl_intervals_free(&tally.shared);
    return overlap;
}

void rtl_overlaps_free(struct rtl_overlaps *overlaps)
{
    free(overlaps->pairs.items);
    rtl_map_free(&overlaps->first_pairs);
    rtl_strtab_free(&overlaps->name_lists);
    *overlaps = (struct rtl_overlaps){0};
}
