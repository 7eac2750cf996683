/* Sorts the counters that are asked for into groups that fit in the hardware. */
#include "analysis/counters/groups.h"

#include <stdlib.h>

enum { MOST_GROUPS = 256 };

static uint32_t place_of(const struct spool_group *group, struct spool_select select)
{
    uint32_t place = 0;
    while (place < group->select_count &&
           memcmp(&group->selects[place], &select, sizeof select) != 0)
        place++;
    return place;
}

/* An accumulator follows a counter of its event, which aqlprofile adds if there is none. */
static unsigned counters_used(const struct spool_group *group, const char *block)
{
    unsigned used = 0;
    for (uint32_t i = 0; i < group->select_count; i++) {
        struct spool_select plain = group->selects[i], coarse = plain;
        if (strcmp(plain.block, block) != 0)
            continue;
        plain.accumulation = 0;
        coarse.accumulation = 1;
        const uint32_t accumulation = group->selects[i].accumulation;
        used += 1 + (accumulation &&
                     (place_of(group, plain) == group->select_count ||
                      (accumulation > 1 && place_of(group, coarse) < group->select_count)));
    }
    return used;
}

/* If it does not fit, the group is spoilt. */
static bool fits(struct spool_group *group, const struct rtl_reading *reading)
{
    const uint32_t place = place_of(group, reading->select);
    for (uint32_t i = 0; i < group->reading_count; i++)
        if (group->readings[i].select == place &&
            strcmp(group->readings[i].name, reading->name) == 0)
            return true;
    if (place == SPOOL_MOST_SELECTS || group->reading_count == SPOOL_MOST_READINGS)
        return false;
    struct spool_reading *added = &group->readings[group->reading_count++];
    *added = (struct spool_reading){.select = place, .reduction = reading->reduction};
    memcpy(added->name, reading->name, sizeof added->name);
    group->selects[place] = reading->select;
    group->select_count += place == group->select_count;
    return counters_used(group, reading->select.block) <=
           rtl_counters_of_block(reading->select.block);
}

/* Leaves `*is_placed` false if they are too many even for a new group. */
static bool place_together(struct rtl_counter_groups *groups, const struct rtl_reading *readings,
                           size_t count, bool *is_placed, struct rtl_error *err)
{
    *is_placed = !count;
    for (size_t at = groups->first_open; !*is_placed && at <= groups->list.count; at++) {
        struct spool_group trial = {0};
        if (at < groups->list.count)
            trial = groups->list.items[at];
        size_t fitted = 0;
        while (fitted < count && fits(&trial, &readings[fitted]))
            fitted++;
        if (!(*is_placed = fitted == count))
            continue;
        if (at == MOST_GROUPS)
            return rtl_fail(err, "the counters would take over %d passes", MOST_GROUPS);
        if (!RTL_EXTEND(&groups->list, at + 1))
            return rtl_fail_memory(err);
        groups->list.items[at] = trial;
    }
    return true;
}

bool rtl_counter_groups_spread(struct rtl_counter_groups *groups, const struct rtl_recipe *recipe,
                               struct rtl_error *err)
{
    bool is_placed; /* as one alone always is */
    for (size_t i = 0; i < recipe->count; i++)
        if (!place_together(groups, &recipe->readings[i], 1, &is_placed, err))
            return false;
    return true;
}

static bool add_derived(struct rtl_counter_groups *groups, const char *name,
                        const struct rtl_recipe *recipe, struct rtl_error *err)
{
    struct rtl_arena arena = {0};
    struct rtl_derivation derivation;
    const bool is_sound =
        rtl_derivation_parse(&derivation, rtl_span_of(recipe->formula), &arena, err);
    rtl_arena_free(&arena);
    if (!is_sound)
        return rtl_error_prefix(err, "in %.200s", recipe->formula);
    const size_t size = strlen(name) + recipe->size + sizeof "=\n";
    if (groups->derived.count + size > sizeof(struct spool_counting){0}.derived)
        return rtl_fail(err, "the derived counters are too many for one job");
    if (!RTL_RESERVE(&groups->derived, groups->derived.count + size))
        return rtl_fail_memory(err);
    groups->derived.count += (size_t)snprintf(groups->derived.items + groups->derived.count, size,
                                              "%s=%s\n", name, recipe->formula);
    return true;
}

bool rtl_counter_groups_add(struct rtl_counter_groups *groups,
                            const struct rtl_counter_catalog *catalog, const char *name,
                            struct rtl_error *err)
{
    struct rtl_recipe recipe;
    struct rtl_reading *first = recipe.readings;
    bool is_placed;
    if (!rtl_recipe_of(catalog, name, &recipe, err))
        return false;
    const bool is_basic = recipe.count == 1 && strcmp(recipe.formula, name) == 0;
    if (is_basic && rtl_span_starts(rtl_span_of(name), "SQ_ACCUM_PREV")) {
        if (!*groups->last_of_sq.block)
            return rtl_fail(err, "it must follow the SQ counter that it adds up");
        first->select = groups->last_of_sq;
        first->select.accumulation = strstr(name, "HIRES") ? 2 : 1;
    } else if (is_basic && strcmp(first->select.block, "SQ") == 0) {
        groups->last_of_sq = first->select;
    }
    if ((!is_basic && !add_derived(groups, name, &recipe, err)) ||
        !place_together(groups, recipe.readings, recipe.count, &is_placed, err))
        return false;
    groups->spanning = is_placed ? groups->spanning : name;
    return is_placed || rtl_counter_groups_spread(groups, &recipe, err);
}

void rtl_counter_groups_free(struct rtl_counter_groups *groups)
{
    free(groups->list.items);
    free(groups->derived.items);
}
