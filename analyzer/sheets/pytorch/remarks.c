/* What a reader of the PyTorch report should know, and cannot see in its sheets. */
#include "sheets/pytorch/view.h"

#include <inttypes.h>

enum fate { OWNED, UNLINKED, IN_GRAPH, BARE, COLLECTIVE, FATES };

struct tally {
    int64_t count, ns;
};

static enum fate fate_of(const struct rtl_tree *tree, const struct rtl_node *work)
{
    if (!work->parent)
        return UNLINKED;
    if (work->flags & RTL_NODE_COLLECTIVE)
        return COLLECTIVE;
    if (work->owner)
        return OWNED;
    return rtl_is_graph_launch(tree, work->parent) ? IN_GRAPH : BARE;
}

static const char *account_of(const struct rtl_pytorch_view *view, enum fate fate)
{
    bool has_operators = view->tree->operator_count > 0;
    if (fate == UNLINKED && !view->counts_unlinked)
        return "no launch on record: only the kernel sheets hold it; --include-unlinked-kernels "
               "adds it to the timeline";
    if (!has_operators || fate == OWNED)
        return NULL;
    if (fate == UNLINKED)
        return "no launch on record: only the timeline and the kernel sheets hold it";
    if (fate == IN_GRAPH)
        return "no operator, since graphs replayed it: it is listed kernel by kernel, with "
               "categories that go by name; rtl report inference --capture-folder would add "
               "operators, shapes and rooflines";
    if (fate == BARE)
        return "no operator around its launch: it is listed under the runtime call";
    return "a collective's name: the operator sheets leave it to coll_analysis and the timeline";
}

static void account_for_work(struct rtl_pytorch_view *view)
{
    const struct rtl_tree *tree = view->tree;
    struct tally tallies[FATES] = {0};
    int64_t all_ns = 0;
    for (size_t i = 0; i < tree->work.count; i++) {
        const struct rtl_node *node = rtl_tree_node(tree, tree->work.items[i]);
        struct tally *tally = &tallies[fate_of(tree, node)];
        tally->count++;
        tally->ns = rtl_add_capped(tally->ns, node->end_ns - node->start_ns);
        all_ns = rtl_add_capped(all_ns, node->end_ns - node->start_ns);
    }
    for (enum fate fate = OWNED; fate < FATES; fate++) {
        const struct tally *tally = &tallies[fate];
        if (tally->count && account_of(view, fate))
            rtl_book_remark(view->input->book,
                            "%.3f ms of GPU time (%.1f%%, in %" PRId64 " event%s) has %s",
                            (double)tally->ns / 1e6, 100 * rtl_ratio(tally->ns, all_ns),
                            tally->count, tally->count == 1 ? "" : "s", account_of(view, fate));
    }
}

static void check_inputs(struct rtl_pytorch_view *view)
{
    const struct rtl_tree *tree = view->tree;
    bool has_shapes = false, has_types = false, lacks_types = false;
    for (size_t i = 1; i < tree->inputs.count; i++) {
        const struct rtl_inputs *inputs = &tree->inputs.items[i];
        has_shapes |= inputs->dims != 0;
        has_types |= inputs->types && strcmp(rtl_trace_text(tree->trace, inputs->types), "[]") != 0;
        lacks_types |= !inputs->types;
    }
    if (!has_shapes)
        rtl_book_remark(view->input->book,
                        "the trace has no shapes, so there are no FLOPs, bytes or rooflines; "
                        "record with %s(record_shapes=True)",
                        tree->ranges_are_operators ? "torch.autograd.profiler.emit_nvtx"
                                                   : "torch.profiler.profile");
    else if (!has_types && !view->options->assumed_type)
        rtl_book_remark(view->input->book,
                        "the trace has shapes but no types, so there are no bytes or "
                        "rooflines; name the tensors' type with --dtype");
    else if (has_types && !lacks_types && view->options->assumed_type)
        rtl_book_remark(view->input->book, "--dtype is not used: the trace has its tensors' types");
}

void rtl_view_remark_on_peaks(struct rtl_pytorch_view *view)
{
    const struct rtl_peaks *peaks = &view->attributor.peaks[0];

    if (!peaks->name[0] && !view->attributor.options.peaks)
        rtl_book_remark(view->input->book,
                        "the GPU's peak rates are not known, so there are no "
                        "rooflines; give --gpu-arch-platform or --gpu-arch-json-path");
    else if (peaks->guessed)
        rtl_book_remark(view->input->book,
                        "the trace does not name its GPU, so rooflines use the datasheet peaks of "
                        "the %s, which fits it; --gpu-arch-platform names another",
                        peaks->name);
    else if (peaks->from_datasheet)
        rtl_book_remark(view->input->book,
                        "rooflines use the datasheet peaks of the %s; --gpu-arch-json-path takes "
                        "rates that you measured",
                        peaks->name);
    if (view->options->simulates)
        rtl_book_remark(view->input->book, "the Origami columns come from rtl's own tile-and-wave "
                                           "model, not from AMD's Origami");
}

static void check_options(struct rtl_pytorch_view *view)
{
    const struct rtl_pytorch_options *options = view->options;
    if ((options->recompute || options->call_stack || options->by_module) &&
        !view->tree->frame_count)
        rtl_book_remark(view->input->book,
                        "the trace has no Python frames, which %s needs; record with "
                        "torch.profiler.profile(with_stack=True)",
                        options->recompute   ? "--detect-recompute"
                        : options->by_module ? "--group-by-parent-module"
                                             : "--include-call-stack");
    if (options->python_path)
        rtl_book_remark(view->input->book,
                        "--python-path is not used: rtl's simulation is built in");
    if (options->inductor_cache)
        rtl_book_remark(view->input->book,
                        "--inductor-cache-dir is not used: a compiled kernel's sizes "
                        "come from the trace, which has them from PyTorch 2.4 on");
}

void rtl_view_add_remarks(struct rtl_pytorch_view *view)
{
    account_for_work(view);
    if (view->tree->folded_names)
        rtl_book_remark(
            view->input->book,
            "the ranges have %zu different texts, so those that differ in an id are one "
            "operator, with # for it; `rtl summary --by range` has each text",
            view->tree->folded_names);
    if (view->tree->operator_count) {
        check_inputs(view);
        if (view->tree->inputs.count > 1)
            rtl_view_remark_on_peaks(view);
    }
    check_options(view);
}
