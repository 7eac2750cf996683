/* Durations gathered under keys, and their statistics. */
#include "analysis/groups.h"

#include "base/sort.h"
#include "model/event.h"

#include <math.h>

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

void rtl_groups_add(struct rtl_groups *groups, const void *key, size_t key_size, int64_t value)
{
    rtl_str number;
    if (!rtl_strtab_intern(&groups->keys, key, key_size, &number) || !number ||
        !RTL_EXTEND(&groups->all, number)) {
        groups->out_of_memory = true;
        return;
    }
    struct rtl_group *group = &groups->all.items[number - 1];
    group->key = rtl_strtab_text(&groups->keys, number);
    groups->out_of_memory |= !RTL_PUSH(&group->series, value);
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
    *groups = (struct rtl_groups){0};
}
