/* What the sheets of XLA's kernels share. */
#include "sheets/jax/jax.h"

#include <math.h>
#include <stdlib.h>

#include "analysis/xla/work.h"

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
