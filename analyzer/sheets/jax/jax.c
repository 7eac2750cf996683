#include "sheets/jax/jax.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "analysis/xla/work.h"

const char *rtl_jax_text(struct rtl_jax_view *view, const char *text)
{
    view->input->book->out_of_memory |= !text;
    return text ? text : "";
}

static const char *literal(struct rtl_jax_view *view, struct rtl_value value)
{
    return rtl_jax_text(view, rtl_value_literal(&view->arena, value));
}

static bool describe_operands(struct rtl_jax_view *view,
                              const struct rtl_hlo_instruction *instruction,
                              struct rtl_site_texts *texts)
{
    size_t count = instruction->operand_count, arrays = 0;
    struct rtl_value *all = rtl_arena_alloc(&view->arena, 3 * (count + 1) * sizeof *all);
    if (!all)
        return false;
    struct rtl_value *dims = all + count, *types = dims + count;
    for (size_t i = 0; i < count; i++) {
        const struct rtl_hlo_shape *shape = &instruction->operands[i];
        all[i] = rtl_value_text(shape->text);
        if (!shape->rank)
            continue;
        dims[arrays] = rtl_xla_sizes(&view->arena, shape->sizes, shape->rank);
        types[arrays++] = rtl_value_text(shape->type);
        texts->input_bytes +=
            isnan(shape->element_bytes) ? 0 : rtl_hlo_elements(shape) * shape->element_bytes;
    }
    const char *target =
        *instruction->target
            ? rtl_arena_format(&view->arena, "custom_call_target=\"%s\"", instruction->target)
            : "NA";
    texts->dims = literal(view, rtl_value_tuple(dims, arrays));
    texts->types = literal(view, rtl_value_tuple(types, arrays));
    texts->facts = rtl_arena_format(
        &view->arena, ", 'custom_call_target': %s, 'operands': %s, 'outputs': 'NA', 'metadata': %s",
        literal(view, rtl_value_text(target)),
        literal(view, (struct rtl_value){RTL_VALUE_LIST, (uint32_t)count, .items = all}),
        literal(view, rtl_value_text(*instruction->metadata ? instruction->metadata : "NA")));
    return target && texts->facts;
}

static bool describe_sites(struct rtl_jax_view *view)
{
    const struct rtl_texts *keywords = &view->input->options->keywords;
    size_t without_hlo = 0, listed = 0;
    for (size_t i = 0; i < view->xla.sites.count; i++) {
        const struct rtl_hlo_instruction *instruction = view->xla.sites.items[i].instruction;
        struct rtl_site_texts *texts = &view->texts[i];
        *texts = (struct rtl_site_texts){
            literal(view, rtl_value_text(
                              rtl_trace_text(view->input->trace, view->xla.sites.items[i].name))),
            "()",
            "()",
            ", 'custom_call_target': 'NA', 'operands': 'NA', 'outputs': 'NA', 'metadata': 'NA'",
            0,
            !keywords->count};
        for (size_t at = 0; instruction && at < keywords->count; at++)
            texts->is_listed |= strstr(instruction->metadata, keywords->items[at]) != NULL;
        if (instruction && !describe_operands(view, instruction, texts))
            return false;
        listed += texts->is_listed;
    }
    for (size_t i = 0; i < view->xla.kernels.count; i++)
        without_hlo += !view->xla.sites.items[view->xla.kernels.items[i].site].instruction;
    if (without_hlo)
        rtl_book_remark(view->input->book, "%zu of %zu kernels have no shapes: %s", without_hlo,
                        view->xla.kernels.count,
                        view->input->trace->programs.count
                            ? "they belong to no instruction of the trace's HLO"
                            : "the trace has no HLO, which JAX's .xplane.pb holds");
    if (!listed)
        rtl_book_remark(view->input->book, "no kernel's metadata has any of the keywords");
    return true;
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

struct rtl_spread rtl_kernel_set_spread(struct rtl_jax_view *view, const struct rtl_kernel_set *set)
{
    for (size_t i = 0; i < set->members.count; i++)
        view->values[i] =
            (double)(set->members.items[i]->op->end_ns - set->members.items[i]->op->start_ns);
    return rtl_spread_of(view->values, set->members.count);
}

void rtl_add_spread_columns(struct rtl_table *table, struct rtl_column column)
{
    static const char *const endings[] = {"mean", "median", "std", "min", "max"};
    char name[96];
    for (size_t i = 0; i < RTL_COUNT(endings); i++) {
        snprintf(name, sizeof name, "%s_%s", column.name, endings[i]);
        rtl_table_add_columns(table, &(struct rtl_column){name, column.type, column.description},
                              1);
    }
}

void rtl_add_spread_cells(struct rtl_table *table, const struct rtl_spread *spread)
{
    const double values[] = {spread->mean, spread->median, spread->sample_deviation, spread->min,
                             spread->max};
    for (size_t i = 0; i < RTL_COUNT(values); i++)
        rtl_table_real(table, values[i]);
}

void rtl_add_set_details(struct rtl_jax_view *view, const struct rtl_kernel_set *set,
                         const char *facts, struct rtl_table *table)
{
    const struct rtl_spread ns = rtl_kernel_set_spread(view, set);
    rtl_table_format(
        table,
        "[{'name': %s%s, 'count': %zu, 'total_duration_us': %.15g, 'mean_duration_us': %.15g, "
        "'median_duration_us': %.15g, 'std_dev_duration_us': %.15g, 'min_duration_us': %.15g, "
        "'max_duration_us': %.15g}]",
        view->texts[set->members.items[0]->site].name, facts, set->members.count, ns.sum / 1e3,
        ns.mean / 1e3, ns.median / 1e3, ns.deviation / 1e3, ns.min / 1e3, ns.max / 1e3);
}

static bool add_sheets(struct rtl_sheet_input *input, struct rtl_error *err)
{
    struct rtl_jax_view view = {.input = input};
    bool ok = rtl_xla_list_kernels(&view.xla, input->trace, err);
    view.texts = calloc(view.xla.sites.count + 1, sizeof *view.texts);
    view.values = calloc(view.xla.kernels.count + 1, sizeof *view.values);
    ok = ok && ((view.texts && view.values && describe_sites(&view)) || rtl_fail_memory(err));
    if (ok) {
        rtl_add_xla_launchers(&view);
        ok = rtl_add_xla_rooflines(&view, err);
        rtl_add_xla_collectives(&view);
    }
    free(view.texts);
    free(view.values);
    rtl_arena_free(&view.arena);
    rtl_xla_free(&view.xla);
    return ok;
}

static bool is_wanted(const struct rtl_sheet_input *input)
{
    return !input->list->is_exhaustive || rtl_trace_is_of_xla(input->trace);
}

const struct rtl_sheet rtl_sheet_xla = {
    .name = "kernel_launchers",
    .need = RTL_NEEDS_KERNELS,
    .wanted = is_wanted,
    .add = add_sheets,
};
