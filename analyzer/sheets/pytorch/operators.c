/* The sheets of operators: by category, name and arguments, and one for each family of models. */
#include "sheets/pytorch/layouts.h"

/* Adds the sheet, and its twin by overlap if it has one and that is asked for. */
static bool add_tables(struct rtl_pytorch_view *view, const char *name,
                       const struct rtl_attributions *attributions,
                       const struct rtl_attribution_layout *layout, int64_t most_rows,
                       struct rtl_error *err)
{
    bool has_twin = view->options->overlap && (layout->traits & (RTL_BY_CALL | RTL_BY_PARAMETERS));
    for (int by_overlap = 0; attributions->list.count && by_overlap <= has_twin; by_overlap++) {
        const char *title = rtl_arena_format(&view->attributor.arena, "%s%s", name,
                                             by_overlap ? "_kl_overlap" : "");
        struct rtl_table *table = rtl_book_add(view->input->book, title, NULL, 0);
        if (table)
            rtl_tabulate_attributions(view, attributions, layout, by_overlap, most_rows, table);
        if (!table || table->out_of_memory)
            return rtl_fail_memory(err);
    }
    return true;
}

static bool add_launchers(struct rtl_sheet_input *input, struct rtl_error *err)
{
    struct rtl_pytorch_view *view = rtl_pytorch_view(input, err);
    struct rtl_attributions attributions = {0};
    bool ok = view && rtl_attribute_to_launchers(&view->attributor, &attributions, err) &&
              add_tables(view, "ops_summary_by_category", &attributions, &rtl_layout_categories,
                         RTL_UNKNOWN, err) &&
              add_tables(view, "ops_summary", &attributions, &rtl_layout_names, RTL_UNKNOWN, err) &&
              add_tables(view, "ops_unique_args", &attributions, &rtl_layout_calls,
                         view->options->most_operators, err);
    free(attributions.list.items);
    return ok;
}

static bool add_unified(struct rtl_sheet_input *input, struct rtl_error *err)
{
    struct rtl_pytorch_view *view = rtl_pytorch_view(input, err);
    struct rtl_attributions attributions = {0};
    bool ok = view && rtl_attribute_to_outermost(&view->attributor, &attributions, err) &&
              add_tables(view, "unified_perf_summary", &attributions, &rtl_layout_unified,
                         RTL_UNKNOWN, err);
    free(attributions.list.items);
    return ok;
}

/* The families that most reports have keep their places, before the rest. */
static size_t place_of(const struct rtl_family *family)
{
    static const char *const first[] = {
        "GEMM", "SDPA", "CONV", "UnaryElementwise", "BinaryElementwise", "Normalization", "Reduce"};
    size_t place = 0;
    while (place < RTL_COUNT(first) && !rtl_span_starts(rtl_span_of(family->name), first[place]))
        place++;
    return place;
}

/* Names go in reverse, which puts _fwd before _bwd. */
static int in_sheet_order(const void *left, const void *right)
{
    const struct rtl_family *a = left, *b = right;
    return place_of(a) != place_of(b) ? RTL_ORDER(place_of(a), place_of(b))
                                      : strcmp(b->name, a->name);
}

static bool add_families(struct rtl_sheet_input *input, struct rtl_error *err)
{
    struct rtl_pytorch_view *view = rtl_pytorch_view(input, err);
    struct rtl_families families = {0};
    bool ok = view && rtl_attribute_by_family(&view->attributor, &families, err);
    RTL_SORT(&families.list, in_sheet_order);
    for (size_t i = 0; ok && i < families.list.count; i++) {
        const char *name = families.list.items[i].name;
        if (input->list->is_for_inference && strcmp(name, "Normalization") == 0)
            name = "Normalization_fwd";
        ok = add_tables(view, name, &families.list.items[i].attributions, &rtl_layout_family,
                        view->options->most_roofline_rows, err);
    }
    /* With no shapes at all, that has been said. */
    if (ok && families.unmodelled && view->tree->inputs.count > 1)
        rtl_book_remark(input->book,
                        "%zu call%s in no roofline sheet, for lack of arguments that the model "
                        "needs; the first is %s",
                        families.unmodelled, families.unmodelled == 1 ? " is" : "s are",
                        rtl_tree_name(view->tree, families.first_unmodelled));
    rtl_families_free(&families);
    return ok;
}

const struct rtl_sheet rtl_sheet_launchers = {
    .name = "ops_summary",
    .need = RTL_NEEDS_OPERATORS,
    .wanted = rtl_wants_pytorch_sheet,
    .add = add_launchers,
};

const struct rtl_sheet rtl_sheet_unified = {
    .name = "unified_perf_summary",
    .need = RTL_NEEDS_OPERATORS,
    .wanted = rtl_wants_pytorch_sheet,
    .add = add_unified,
};

const struct rtl_sheet rtl_sheet_families = {
    .name = "GEMM",
    .need = RTL_NEEDS_OPERATORS,
    .wanted = rtl_wants_pytorch_sheet,
    .add = add_families,
};
