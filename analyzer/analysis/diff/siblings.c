/*
 * Pairing two lists of siblings, in rounds. Each round pairs what it can of the waiting nodes, and
 * the next looks at the rest less strictly. docs/diff.md has the rules.
 */
#include "analysis/diff/matcher.h"

enum order { BY_NAME, BY_PLACE_IF_ALIKE, BY_PLACE_UNLESS_NAMES_PAIR_MORE };

static bool has_plain_call(const struct rtl_diff_side *side)
{
    for (size_t i = 0; i < side->waiting.count; i++)
        if (rtl_is_plain_call(side->tree, side->waiting.items[i]))
            return true;
    return false;
}

static size_t count_paired(const struct rtl_diff_side *side)
{
    size_t count = 0;
    for (size_t i = 0; i < side->waiting.count; i++)
        count += side->partners.items[i] != RTL_UNPAIRED;
    return count;
}

static void pair_by_name(struct rtl_matcher *matcher, enum rtl_naming naming)
{
    struct rtl_sequence sequences[2];
    for (int at = 0; at < 2; at++) {
        struct rtl_diff_side *side = &matcher->sides[at];
        for (size_t i = 0; i < side->waiting.count; i++)
            side->symbols.items[i] = rtl_matcher_name(matcher, at, side->waiting.items[i], naming);
        sequences[at] =
            (struct rtl_sequence){side->symbols.items, side->partners.items, side->waiting.count};
    }
    matcher->out_of_memory |= !rtl_align(sequences);
}

static bool names_pair_more(const struct rtl_diff_side sides[2])
{
    size_t in_place = 0;
    for (size_t i = 0; i < sides[0].waiting.count; i++)
        in_place += sides[0].symbols.items[i] == sides[1].symbols.items[i];
    return count_paired(&sides[0]) > in_place;
}

static void choose_partners(struct rtl_matcher *matcher, enum order order, enum rtl_naming naming)
{
    struct rtl_diff_side *sides = matcher->sides;
    bool by_place = order != BY_NAME && sides[0].waiting.count == sides[1].waiting.count &&
                    !has_plain_call(&sides[0]) && !has_plain_call(&sides[1]);
    if (!by_place || order == BY_PLACE_UNLESS_NAMES_PAIR_MORE) {
        pair_by_name(matcher, naming);
        by_place = by_place && !names_pair_more(sides);
    }
    if (!by_place)
        rtl_matcher_repair_same_names(matcher);
    for (uint32_t i = 0; by_place && i < sides[0].waiting.count; i++)
        sides[0].partners.items[i] = sides[1].partners.items[i] = i;
}

static void add_child(struct rtl_matcher *matcher, rtl_node_id left, rtl_node_id right)
{
    matcher->out_of_memory |=
        !RTL_PUSH(&matcher->children, (struct rtl_match){.nodes = {left, right}});
}

/* Adds the pairs; and if `all`, the rest in their places between them. */
static void hand_over(struct rtl_matcher *matcher, bool all)
{
    struct rtl_diff_side *left = &matcher->sides[0], *right = &matcher->sides[1];
    size_t passed = 0;
    for (size_t i = 0; i <= left->waiting.count; i++) {
        bool is_end = i == left->waiting.count;
        size_t partner = is_end ? right->waiting.count : left->partners.items[i];
        for (; all && partner != RTL_UNPAIRED && passed < partner; passed++)
            if (right->partners.items[passed] == RTL_UNPAIRED)
                add_child(matcher, 0, right->waiting.items[passed]);
        if (!is_end && (all || partner != RTL_UNPAIRED))
            add_child(matcher, left->waiting.items[i],
                      partner == RTL_UNPAIRED ? 0 : right->waiting.items[partner]);
    }
    for (struct rtl_diff_side *side = left; side <= right; side++) {
        size_t kept = 0;
        for (size_t i = 0; !all && i < side->waiting.count; i++)
            if (side->partners.items[i] == RTL_UNPAIRED)
                side->waiting.items[kept++] = side->waiting.items[i];
        side->waiting.count = kept;
    }
}

/* Returns whether both sides still have nodes waiting. */
static bool play_round(struct rtl_matcher *matcher, enum order order, enum rtl_naming naming)
{
    struct rtl_diff_side *sides = matcher->sides;
    for (int at = 0; at < 2; at++)
        matcher->out_of_memory |= !RTL_EXTEND(&sides[at].symbols, sides[at].waiting.count + 1) ||
                                  !RTL_EXTEND(&sides[at].partners, sides[at].waiting.count + 1);
    if (!matcher->out_of_memory)
        choose_partners(matcher, order, naming);
    if (matcher->out_of_memory)
        return false;
    bool is_last =
        naming == RTL_BY_FILE_NAME ||
        count_paired(&sides[0]) == RTL_MIN(sides[0].waiting.count, sides[1].waiting.count);
    hand_over(matcher, is_last);
    return !is_last;
}

static bool can_open(const struct rtl_tree *tree, rtl_node_id id)
{
    const struct rtl_node *node = rtl_tree_node(tree, id);
    return !rtl_node_is_work(node) && !rtl_is_plain_call(tree, id);
}

/* Leaves the names of a node's children in scratch[0], and returns an id for that list. */
static rtl_str name_children(struct rtl_matcher *matcher, int side, rtl_node_id id)
{
    struct rtl_node_list *names = &matcher->scratch[0];
    rtl_str list = 0;
    names->count = 0;
    rtl_matcher_list_children(matcher, side, id, names);
    for (size_t i = 0; i < names->count; i++)
        names->items[i] = rtl_matcher_name(matcher, side, names->items[i], RTL_BY_PLAIN_NAME);
    matcher->out_of_memory |=
        names->count && !rtl_strtab_intern(&matcher->name_lists, names->items,
                                           names->count * sizeof(rtl_str), &list);
    return list;
}

static void mark_name(struct rtl_matcher *matcher, int side, rtl_node_id id)
{
    rtl_str name = rtl_matcher_name(matcher, side, id, RTL_BY_PLAIN_NAME);
    matcher->marks.items[name].sides[side] = matcher->mark;
}

static bool is_marked(const struct rtl_matcher *matcher, int side, rtl_str name)
{
    return matcher->marks.items[name].sides[side] == matcher->mark;
}

static bool is_wrapper(struct rtl_matcher *matcher, int side, rtl_node_id id,
                       const struct rtl_map *broods)
{
    if (!can_open(matcher->sides[side].tree, id))
        return false;
    rtl_str brood = name_children(matcher, side, id);
    bool wraps = brood && rtl_map_get(broods, rtl_map_pair(!side, brood));
    for (size_t i = 0; !wraps && i < matcher->scratch[0].count; i++)
        wraps = is_marked(matcher, !side, matcher->scratch[0].items[i]);
    return wraps;
}

/*
 * Replaces a node by its children if one of those, or a node with the same children, waits on the
 * other side. Returns whether any was.
 */
static bool open_wrappers(struct rtl_matcher *matcher)
{
    struct rtl_map broods = {0};
    bool any = false;
    matcher->mark++;
    for (int at = 0; at < 2; at++) {
        const struct rtl_diff_side *side = &matcher->sides[at];
        for (size_t i = 0; i < side->waiting.count; i++) {
            rtl_node_id id = side->waiting.items[i];
            if (!can_open(side->tree, id))
                continue;
            mark_name(matcher, at, id);
            matcher->out_of_memory |= !rtl_map_put(
                &broods, rtl_map_pair((uint32_t)at, name_children(matcher, at, id)), true);
        }
    }
    for (int at = 0; at < 2; at++) {
        struct rtl_node_list *waiting = &matcher->sides[at].waiting, opened = {0};
        for (size_t i = 0; i < waiting->count; i++) {
            bool opens = is_wrapper(matcher, at, waiting->items[i], &broods);
            if (opens)
                rtl_matcher_list_children(matcher, at, waiting->items[i], &opened);
            else
                rtl_matcher_push(matcher, &opened, waiting->items[i]);
            any |= opens;
        }
        free(waiting->items);
        *waiting = opened;
        rtl_matcher_sort_by_start(matcher, at, waiting);
    }
    rtl_map_free(&broods);
    return any;
}

static void pair_loosely(struct rtl_matcher *matcher)
{
    if (open_wrappers(matcher) && !play_round(matcher, BY_PLACE_IF_ALIKE, RTL_BY_PLAIN_NAME))
        return;
    for (int at = 0; at < 2; at++) {
        struct rtl_node_list *waiting = &matcher->sides[at].waiting;
        for (size_t i = 0; i < waiting->count; i++)
            waiting->items[i] = rtl_matcher_chain_end(matcher, at, waiting->items[i]);
    }
    if (play_round(matcher, BY_NAME, RTL_BY_PLAIN_NAME))
        play_round(matcher, BY_NAME, RTL_BY_FILE_NAME);
}

/* For each name that has GPU work on the other side alone, the last child of that name here. */
static void add_idle_same_names(struct rtl_matcher *matcher, int side, rtl_node_id parent)
{
    const struct rtl_node *nodes = matcher->sides[side].tree->nodes.items;
    struct rtl_node_list *idle = &matcher->scratch[0];
    idle->count = 0;
    for (rtl_node_id id = nodes[parent].first_child; id; id = nodes[id].next_sibling)
        if (!nodes[id].work_count)
            rtl_matcher_push(matcher, idle, id);
    while (idle->count) {
        rtl_node_id id = idle->items[--idle->count];
        rtl_str name = rtl_matcher_name(matcher, side, id, RTL_BY_PLAIN_NAME);
        if (is_marked(matcher, !side, name) && !is_marked(matcher, side, name)) {
            rtl_matcher_push(matcher, &matcher->sides[side].waiting, id);
            mark_name(matcher, side, id);
        }
    }
}

static void look_through_lone_child(struct rtl_matcher *matcher, struct rtl_match *match)
{
    int at = matcher->sides[0].waiting.count == 1 ? 0 : 1;
    struct rtl_diff_side *side = &matcher->sides[at];
    if (side->waiting.count != 1 || matcher->sides[!at].waiting.count == 1)
        return;
    rtl_node_id end = rtl_matcher_chain_end(matcher, at, side->waiting.items[0]);
    if (rtl_tree_node(side->tree, end)->work_count < 2 || !rtl_is_chain_link(side->tree, end))
        return;
    match->nodes[at] = end;
    side->waiting.count = 0;
    rtl_matcher_list_children(matcher, at, end, &side->waiting);
    rtl_matcher_sort_by_start(matcher, at, &side->waiting);
}

void rtl_matcher_pair_children(struct rtl_matcher *matcher, struct rtl_match *match)
{
    matcher->mark++;
    for (int at = 0; at < 2; at++) {
        struct rtl_node_list *waiting = &matcher->sides[at].waiting;
        if (match->nodes[at])
            rtl_matcher_list_children(matcher, at, match->nodes[at], waiting);
        for (size_t i = 0; i < waiting->count; i++)
            mark_name(matcher, at, waiting->items[i]);
    }
    for (int at = 0; at < 2; at++) {
        if (rtl_match_is_pair(match))
            add_idle_same_names(matcher, at, match->nodes[at]);
        rtl_matcher_sort_by_start(matcher, at, &matcher->sides[at].waiting);
    }
    look_through_lone_child(matcher, match);
    if (play_round(matcher, BY_PLACE_IF_ALIKE, RTL_BY_PLAIN_NAME))
        pair_loosely(matcher);
}

/* A thread's outermost frame may be named after a script, so those pair whatever their names. */
static void pair_frames(struct rtl_matcher *matcher)
{
    struct rtl_diff_side *left = &matcher->sides[0], *right = &matcher->sides[1];
    for (struct rtl_diff_side *side = left; side <= right; side++)
        for (size_t i = 0; i < side->waiting.count; i++)
            side->partners.items[i] = RTL_UNPAIRED;
    for (uint32_t i = 0, j = 0; i < left->waiting.count && j < right->waiting.count;) {
        if (!rtl_node_is_frame(rtl_tree_node(left->tree, left->waiting.items[i]))) {
            i++;
        } else if (!rtl_node_is_frame(rtl_tree_node(right->tree, right->waiting.items[j]))) {
            j++;
        } else {
            left->partners.items[i] = j;
            right->partners.items[j++] = i++;
        }
    }
    hand_over(matcher, false);
}

void rtl_matcher_pair_outermost(struct rtl_matcher *matcher)
{
    if (!play_round(matcher, BY_PLACE_UNLESS_NAMES_PAIR_MORE, RTL_BY_PLAIN_NAME))
        return;
    pair_frames(matcher);
    if (play_round(matcher, BY_NAME, RTL_BY_PLAIN_NAME))
        pair_loosely(matcher);
}
