/* Groups XLA's kernels into the rows of a sheet, and adds the cells that those sheets share. */
#include "sheets/jax/jax.h"

#include <stdio.h>
#include <stdlib.h>

const char *rtl_jax_text(struct rtl_jax_view *view, const char *text)
{
    view->input->book->out_of_memory |= !text;
    return text ? text : "";
}

static int most_time_first(const void *left, const void *right)
{
    const struct rtl_kernel_set *a = left, *b = right;
    return a->total_ns != b->total_ns ? RTL_ORDER(b->total_ns, a->total_ns)
                                      : strcmp(a->key, b->key);
}

void rtl_group_kernels(struct rtl_jax_view *view, rtl_site_key *key, const void *context,
                       struct rtl_kernel_sets *sets)
{
    rtl_str *numbers = calloc(view->xla.sites.count + 1, sizeof *numbers);
    bool ok = numbers != NULL;
    for (uint32_t site = 0; ok && site < view->xla.sites.count; site++) {
        const char *text = key(view, site, context);
        ok = !text || (rtl_strtab_intern(&sets->keys, text, strlen(text) + 1, &numbers[site]) &&
                       (numbers[site] <= sets->list.count ||
                        RTL_PUSH(&sets->list, (struct rtl_kernel_set){.key = text})));
    }
    for (size_t i = 0; ok && i < view->xla.kernels.count; i++) {
        const struct rtl_xla_kernel *kernel = &view->xla.kernels.items[i];
        if (!numbers[kernel->site])
            continue;
        struct rtl_kernel_set *set = &sets->list.items[numbers[kernel->site] - 1];
        set->total_ns = rtl_add_capped(set->total_ns, kernel->op->end_ns - kernel->op->start_ns);
        sets->total_ns = rtl_add_capped(sets->total_ns, kernel->op->end_ns - kernel->op->start_ns);
        ok = RTL_PUSH(&set->members, kernel);
    }
    free(numbers);
    RTL_SORT(&sets->list, most_time_first);
    if (!ok)
        rtl_kernel_sets_free(sets);
    view->input->book->out_of_memory |= !ok;
}

void rtl_kernel_sets_free(struct rtl_kernel_sets *sets)
{
    for (size_t i = 0; i < sets->list.count; i++)
        free((void *)sets->list.items[i].members.items);
    free(sets->list.items);
    rtl_strtab_free(&sets->keys);
    *sets = (struct rtl_kernel_sets){0};
}

struct rtl_statistics rtl_kernel_set_statistics(struct rtl_jax_view *view,
                                                const struct rtl_kernel_set *set)
{
    for (size_t i = 0; i < set->members.count; i++)
        view->values[i] =
            (double)(set->members.items[i]->op->end_ns - set->members.items[i]->op->start_ns);
    return rtl_statistics_of(view->values, set->members.count);
}

void rtl_add_statistics_columns(struct rtl_table *table, struct rtl_column column)
{
    static const char *const endings[] = {"mean", "median", "std", "min", "max"};
    char name[96];
    for (size_t i = 0; i < RTL_COUNT(endings); i++) {
        snprintf(name, sizeof name, "%s_%s", column.name, endings[i]);
        rtl_table_add_columns(table, &(struct rtl_column){name, column.type, column.description},
                              1);
    }
}

void rtl_add_statistics_cells(struct rtl_table *table, const struct rtl_statistics *statistics)
{
    const double values[] = {statistics->mean, statistics->median, statistics->sample_deviation,
                             statistics->min, statistics->max};
    for (size_t i = 0; i < RTL_COUNT(values); i++)
        rtl_table_real(table, values[i]);
}

void rtl_add_set_details(struct rtl_jax_view *view, const struct rtl_kernel_set *set,
                         const char *facts, struct rtl_table *table)
{
    const struct rtl_statistics ns = rtl_kernel_set_statistics(view, set);
    rtl_table_format(
        table,
        "[{'name': %s%s, 'count': %zu, 'total_duration_us': %.15g, 'mean_duration_us': %.15g, "
        "'median_duration_us': %.15g, 'std_dev_duration_us': %.15g, 'min_duration_us': %.15g, "
        "'max_duration_us': %.15g}]",
        view->texts[set->members.items[0]->site].name, facts, set->members.count, ns.sum / 1e3,
        ns.mean / 1e3, ns.median / 1e3, ns.deviation / 1e3, ns.min / 1e3, ns.max / 1e3);
}
