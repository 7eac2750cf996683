/* Durations gathered under keys, and their statistics. */
#include "analysis/groups.h"

#include "base/sort.h"
#include "model/event.h"

#include <math.h>
#include <string.h>

struct rtl_stats rtl_stats_of(struct rtl_series *series)
{
    size_t count = series->count;
    const int64_t *values = series->items;
    struct rtl_stats stats = {.count = (int64_t)count, .sample_deviation = NAN};
    if (!count)
        return stats;
    rtl_sort_integers(series->items, count);
    for (size_t i = 0; i < count; i++)
        stats.sum = rtl_add_capped(stats.sum, values[i]);
    size_t below_middle = (count - 1) / 2, above_middle = count / 2;
    stats.min = values[0];
    stats.max = values[count - 1];
    stats.mean = (double)stats.sum / (double)count;
    stats.median = ((double)values[below_middle] + (double)values[above_middle]) / 2;
    const double place = 0.99 * (double)(count - 1), below = (double)values[(size_t)place];
    stats.p99 = below + (place - floor(place)) * ((double)values[(size_t)ceil(place)] - below);
    double squares = 0;
    for (size_t i = 0; i < count; i++)
        squares += ((double)values[i] - stats.mean) * ((double)values[i] - stats.mean);
    stats.deviation = sqrt(squares / (double)count);
    if (count > 1)
        stats.sample_deviation = sqrt(squares / (double)(count - 1));
    return stats;
}

static struct rtl_group *group_of(struct rtl_groups *groups, const void *key, size_t key_size)
{
    rtl_str number;
    if (!rtl_strtab_intern(&groups->keys, key, key_size, &number) || !number ||
        !RTL_EXTEND(&groups->all, number))
        return NULL;
    groups->all.items[number - 1].key = rtl_strtab_text(&groups->keys, number);
    return &groups->all.items[number - 1];
}

/* Most keys are names, and a map finds those sooner. */
static struct rtl_group *group_of_name(struct rtl_groups *groups, const void *key)
{
    rtl_str name;
    memcpy(&name, key, sizeof name);
    const size_t number = rtl_map_get(&groups->numbers, name);
    struct rtl_group *group =
        number ? &groups->all.items[number - 1] : group_of(groups, key, sizeof name);
    return number || (group && rtl_map_put(&groups->numbers, name, groups->all.count)) ? group
                                                                                       : NULL;
}

void rtl_groups_add(struct rtl_groups *groups, const void *key, size_t key_size, int64_t value)
{
    struct rtl_group *group =
        key_size == sizeof(rtl_str) ? group_of_name(groups, key) : group_of(groups, key, key_size);
    if (!group || (!groups->only_sums && !RTL_PUSH(&group->series, value))) {
        groups->out_of_memory = true;
    } else if (groups->only_sums) {
        group->stats.count++;
        group->stats.sum = rtl_add_capped(group->stats.sum, value);
    }
}

static int largest_first(const void *left, const void *right)
{
    return RTL_ORDER(((const struct rtl_group *)right)->stats.sum,
                     ((const struct rtl_group *)left)->stats.sum);
}

void rtl_groups_rank(struct rtl_groups *groups)
{
    for (size_t i = 0; i < groups->all.count; i++) {
        struct rtl_group *group = &groups->all.items[i];
        if (groups->only_sums)
            group->stats.mean = (double)group->stats.sum / (double)group->stats.count;
        else
            group->stats = rtl_stats_of(&group->series);
        groups->sum = rtl_add_capped(groups->sum, group->stats.sum);
    }
    RTL_SORT(&groups->all, largest_first);
}

void rtl_groups_free(struct rtl_groups *groups)
{
    for (size_t i = 0; i < groups->all.count; i++)
        free(groups->all.items[i].series.items);
    free(groups->all.items);
    rtl_strtab_free(&groups->keys);
    rtl_map_free(&groups->numbers);
    *groups = (struct rtl_groups){0};
}
