/* What the sheets of one PyTorch report share. */
#include "sheets/pytorch/view.h"

#include "analysis/tree/pseudo.h"
#include "model/selection.h"
#include "sheets/pytorch/comparison.h"

static bool choose_models(struct rtl_pytorch_view *view, struct rtl_attributor_options *chosen,
                          struct rtl_error *err)
{
    const struct rtl_sheet_sources *sources = view->input->sources;
    view->operators = sources->operators ? sources->operators : rtl_operators_create();
    *chosen = (struct rtl_attributor_options){.operators = view->operators,
                                              .peaks = sources->peaks,
                                              .assumed_type = view->options->assumed_type,
                                              .simulates = view->options->simulates};
    return view->operators || rtl_fail_memory(err);
}

static bool selects_a_time(const struct rtl_trace *trace)
{
    int64_t start_ns = -RTL_TIME_LIMIT, end_ns = RTL_TIME_LIMIT;
    rtl_selection_clip(trace->selection, &start_ns, &end_ns);
    return start_ns != -RTL_TIME_LIMIT || end_ns != RTL_TIME_LIMIT;
}

static void measure_span(struct rtl_pytorch_view *view)
{
    const struct rtl_tree *tree = view->tree;
    bool any_linked = false;
    for (size_t i = 0; i < tree->work.count && !any_linked; i++)
        any_linked = rtl_tree_node(tree, tree->work.items[i])->parent != 0;
    /* Only PyTorch's profiler records work from before it started; a selection cuts launches off.
     */
    view->counts_unlinked = view->options->with_unlinked || view->input->list->counts_unlinked ||
                            !any_linked || tree->ranges_are_operators ||
                            selects_a_time(tree->trace);
    int64_t start_ns = RTL_TIME_LIMIT, end_ns = -RTL_TIME_LIMIT;
    for (size_t i = 0; i < tree->work.count; i++) {
        const struct rtl_node *node = rtl_tree_node(tree, tree->work.items[i]);
        if (rtl_view_is_timed(view, node)) {
            start_ns = RTL_MIN(start_ns, node->start_ns);
            end_ns = RTL_MAX(end_ns, node->end_ns);
        }
    }
    struct rtl_gpu_list gpus = {0};
    view->tree->out_of_memory |= !rtl_sheet_busy_gpus(tree->trace, true, &gpus);
    for (size_t i = 0; i < RTL_MAX(gpus.count, (size_t)1); i++)
        view->all_gpus_ns = rtl_add_capped(view->all_gpus_ns, RTL_MAX(end_ns - start_ns, 0));
    free(gpus.items);
}

static bool build_tree(struct rtl_pytorch_view *view, struct rtl_subject *subject,
                       struct rtl_error *err)
{
    const struct rtl_tree_options wanted = {
        .python_frames = rtl_sheets_need_frames(view->input->list, view->input->options)};
    return (subject->tree || rtl_tree_build(subject->trace, &wanted, &subject->tree, err)) &&
           (!view->options->pseudo_operators || rtl_tree_add_pseudo_operators(subject->tree, err));
}

static bool fill_view(struct rtl_pytorch_view *view, struct rtl_error *err)
{
    const struct rtl_pytorch_options *options = view->options;
    struct rtl_attributor_options models;
    struct rtl_subject *own = &view->input->sources->subjects[0], *other = own + 1;
    if (!choose_models(view, &models, err) || !build_tree(view, own, err))
        return false;
    view->tree = own->tree;
    if ((other->trace && !(build_tree(view, other, err) &&
                           rtl_compare_trees(view->tree, other->tree, view->input->book,
                                             &view->comparison, err))) ||
        !rtl_attributor_init(&view->attributor, view->tree, &models, err))
        return false;
    measure_span(view);
    if (options->overlap)
        rtl_overlaps_find(&view->overlaps, view->tree, view->counts_unlinked);
    if (!view->input->list->skips_tree_remarks)
        rtl_view_add_remarks(view);
    return !view->tree->out_of_memory || rtl_fail_memory(err);
}

struct rtl_pytorch_view *rtl_pytorch_view(struct rtl_sheet_input *input, struct rtl_error *err)
{
    if (input->pytorch)
        return input->pytorch;
    input->pytorch = malloc(sizeof *input->pytorch);
    if (!input->pytorch) {
        rtl_fail_memory(err);
        return NULL;
    }
    *input->pytorch =
        (struct rtl_pytorch_view){.input = input, .options = &input->options->pytorch};
    return fill_view(input->pytorch, err) ? input->pytorch : NULL;
}

void rtl_pytorch_view_destroy(struct rtl_pytorch_view *view)
{
    if (!view)
        return;
    rtl_comparison_destroy(view->comparison);
    rtl_map_free(&view->literals);
    rtl_overlaps_free(&view->overlaps);
    rtl_attributor_free(&view->attributor);
    if (!view->input->sources->operators)
        rtl_operators_destroy(view->operators);
    free(view);
}

bool rtl_wants_pytorch_sheet(const struct rtl_sheet_input *input)
{
    return !input->list->is_exhaustive || input->has_operators ||
           rtl_pytorch_options_given(&input->options->pytorch);
}
