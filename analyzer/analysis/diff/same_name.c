/* Of siblings with one name, those belong together that are most alike further down. */
#include "analysis/diff/matcher.h"

/* Beyond this many possible pairs, those whose outlines differ are paired in order. */
enum { MOST_CANDIDATES = 1 << 14 };

struct same_name {
    uint32_t name, outline, side, place;
    uint32_t former; /* its partner's place so far */
};

struct candidate {
    uint32_t equal_levels, shared_names, were_partners;
    uint32_t places[2];
};

static uint32_t *partner_of(struct rtl_matcher *matcher, uint32_t side, uint32_t place)
{
    return &matcher->sides[side].partners.items[place];
}

static void join_if_free(struct rtl_matcher *matcher, uint32_t left, uint32_t right)
{
    if (*partner_of(matcher, 0, left) == RTL_UNPAIRED &&
        *partner_of(matcher, 1, right) == RTL_UNPAIRED) {
        *partner_of(matcher, 0, left) = right;
        *partner_of(matcher, 1, right) = left;
    }
}

static bool is_free(struct rtl_matcher *matcher, const struct same_name *each)
{
    return *partner_of(matcher, each->side, each->place) == RTL_UNPAIRED;
}

static int by_side(const void *left, const void *right)
{
    const struct same_name *a = left, *b = right;
    return a->side != b->side ? RTL_ORDER(a->side, b->side) : RTL_ORDER(a->place, b->place);
}

static int by_name_and_outline(const void *left, const void *right)
{
    const struct same_name *a = left, *b = right;
    if (a->name != b->name)
        return RTL_ORDER(a->name, b->name);
    return a->outline != b->outline ? RTL_ORDER(a->outline, b->outline) : by_side(a, b);
}

static size_t baseline_count(const struct same_name *group, size_t count)
{
    size_t split = 0;
    while (split < count && group[split].side == 0)
        split++;
    return split;
}

/* For a group in by_side's order. Former partners stay together if both are in it. */
static void pair_in_order(struct rtl_matcher *matcher, const struct same_name *group, size_t count)
{
    size_t split = baseline_count(group, count);
    for (size_t i = 0; i < split; i++) {
        const struct same_name former = {.side = 1, .place = group[i].former};
        if (bsearch(&former, group, count, sizeof *group, by_side))
            join_if_free(matcher, group[i].place, former.place);
    }
    for (size_t left = 0, right = split; left < split && right < count;) {
        join_if_free(matcher, group[left].place, group[right].place);
        left += !is_free(matcher, &group[left]);
        right += !is_free(matcher, &group[right]);
    }
}

static uint32_t count_shared(const struct rtl_strtab *lists, rtl_str first, rtl_str second)
{
    const rtl_str *a = (const void *)rtl_strtab_text(lists, first);
    const rtl_str *b = (const void *)rtl_strtab_text(lists, second);
    size_t a_count = rtl_strtab_size(lists, first) / sizeof *a;
    size_t b_count = rtl_strtab_size(lists, second) / sizeof *b;
    uint32_t shared = 0;
    for (size_t i = 0, j = 0; i < a_count && j < b_count;) {
        int order = RTL_ORDER(a[i], b[j]);
        shared += order == 0;
        i += order <= 0;
        j += order >= 0;
    }
    return shared;
}

static struct candidate score(const struct rtl_matcher *matcher, const struct same_name *left,
                              const struct same_name *right)
{
    const struct rtl_outline *a = (const void *)rtl_strtab_text(&matcher->outlines, left->outline);
    const struct rtl_outline *b = (const void *)rtl_strtab_text(&matcher->outlines, right->outline);
    uint32_t level = 0;
    while (level + 1 < RTL_OUTLINE_LEVELS && a->levels[level] == b->levels[level])
        level++;
    return (struct candidate){
        level,
        count_shared(&matcher->name_lists, a->levels[level], b->levels[level]),
        left->former == right->place,
        {left->place, right->place}};
}

static int best_first(const void *left, const void *right)
{
    const struct candidate *a = left, *b = right;
    const int orders[] = {
        RTL_ORDER(b->equal_levels, a->equal_levels), RTL_ORDER(b->shared_names, a->shared_names),
        RTL_ORDER(b->were_partners, a->were_partners), RTL_ORDER(a->places[0], b->places[0])};
    for (size_t i = 0; i < RTL_COUNT(orders); i++)
        if (orders[i])
            return orders[i];
    return RTL_ORDER(a->places[1], b->places[1]);
}

static void pair_by_likeness(struct rtl_matcher *matcher, struct same_name *group, size_t count)
{
    rtl_sort(group, count, sizeof *group, by_side);
    size_t split = baseline_count(group, count);
    if (split * (count - split) > MOST_CANDIDATES) {
        pair_in_order(matcher, group, count);
        return;
    }
    RTL_ARRAY(struct candidate) candidates = {0};
    for (size_t left = 0; left < split; left++)
        for (size_t right = split; right < count; right++)
            matcher->out_of_memory |=
                !RTL_PUSH(&candidates, score(matcher, &group[left], &group[right]));
    RTL_SORT(&candidates, best_first);
    for (size_t i = 0; i < candidates.count; i++)
        join_if_free(matcher, candidates.items[i].places[0], candidates.items[i].places[1]);
    free(candidates.items);
}

static void repair_name(struct rtl_matcher *matcher, struct same_name *group, size_t count)
{
    size_t unpaired = 0;
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && group[end].outline == group[first].outline)
            end++;
        pair_in_order(matcher, &group[first], end - first);
    }
    for (size_t i = 0; i < count; i++)
        if (is_free(matcher, &group[i]))
            group[unpaired++] = group[i];
    pair_by_likeness(matcher, group, unpaired);
}

void rtl_matcher_repair_same_names(struct rtl_matcher *matcher)
{
    const struct rtl_diff_side *sides = matcher->sides;
    RTL_ARRAY(struct same_name) all = {0};
    if (sides[0].waiting.count < 2 && sides[1].waiting.count < 2)
        return;
    matcher->mark++;
    for (size_t i = 0; i < sides[0].waiting.count; i++)
        if (sides[0].partners.items[i] != RTL_UNPAIRED)
            matcher->marks.items[sides[0].symbols.items[i]].sides[0] = matcher->mark;
    for (uint32_t side = 0; side < 2; side++) {
        for (uint32_t i = 0; i < sides[side].waiting.count; i++) {
            uint32_t name = sides[side].symbols.items[i];
            if (matcher->marks.items[name].sides[0] != matcher->mark)
                continue;
            const struct same_name each = {
                name, rtl_matcher_outline(matcher, (int)side, sides[side].waiting.items[i]), side,
                i, *partner_of(matcher, side, i)};
            matcher->out_of_memory |= !RTL_PUSH(&all, each);
            *partner_of(matcher, side, i) = RTL_UNPAIRED;
        }
    }
    RTL_SORT(&all, by_name_and_outline);
    for (size_t first = 0, end = 0; !matcher->out_of_memory && first < all.count; first = end) {
        while (end < all.count && all.items[end].name == all.items[first].name)
            end++;
        repair_name(matcher, &all.items[first], end - first);
    }
    free(all.items);
}
