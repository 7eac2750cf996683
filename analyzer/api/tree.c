/* The public functions of rtl/tree.h. */
#include "rtl/tree.h"

#include "analysis/attribution/attributor.h"
#include "analysis/operators/types.h"
#include "api/api.h"
#include "inputs/captures.h"
#include "inputs/settings.h"
#include "model/event_columns.h"

#include <math.h>

struct rtl_call_tree {
    struct rtl_tree *tree;
    struct rtl_attributor attributor;
    struct rtl_operators *own_operators;
    struct rtl_peaks peaks;
    struct rtl_arena last_cost;
};

static bool build(struct rtl_call_tree *tree, struct rtl_trace *trace,
                  const struct rtl_tree_settings *settings, struct rtl_error *err)
{
    const struct rtl_tree_options shape = {.python_frames = !settings->without_python_frames};
    if (!rtl_api_check_dtype(settings->dtype) ||
        (settings->gpu && !rtl_peaks_read(settings->gpu, &tree->peaks, err)))
        return false;
    if (!settings->models && !(tree->own_operators = rtl_operators_create()))
        return rtl_fail_memory(err);
    const struct rtl_attributor_options options = {
        .operators = settings->models ? settings->models->set : tree->own_operators,
        .peaks = settings->gpu ? &tree->peaks : NULL,
        .assumed_type = settings->dtype ? rtl_element_type_named(settings->dtype)->name : NULL,
        .simulates = true,
    };
    struct rtl_book remarks = {0};
    bool ok = rtl_tree_build(trace, &shape, &tree->tree, err) &&
              (!settings->capture_folder ||
               rtl_restore_graphs(tree->tree, settings->capture_folder, &remarks, err)) &&
              rtl_attributor_init(&tree->attributor, tree->tree, &options, err);
    for (size_t i = 0; ok && i < remarks.remarks.count; i++)
        rtl_trace_warn(trace, "%s", remarks.remarks.items[i]);
    rtl_book_free(&remarks);
    return ok;
}

struct rtl_call_tree *rtl_open_tree(struct rtl_trace *trace, const struct rtl_tree_settings *given)
{
    struct rtl_tree_settings settings;
    if (!RTL_API_GIVEN(trace) || !rtl_api_take(&settings, sizeof settings, given))
        return NULL;
    struct rtl_call_tree *tree = rtl_api_allocate(sizeof *tree);
    locale_t previous = rtl_api_enter();
    bool ok = tree && build(tree, trace, &settings, rtl_api_error());
    rtl_api_leave(previous);
    if (ok)
        return tree;
    rtl_close_tree(tree);
    return NULL;
}

void rtl_close_tree(struct rtl_call_tree *tree)
{
    if (!tree)
        return;
    rtl_attributor_free(&tree->attributor);
    rtl_tree_destroy(tree->tree);
    rtl_operators_destroy(tree->own_operators);
    rtl_arena_free(&tree->last_cost);
    free(tree);
}

uint64_t rtl_node_count(const struct rtl_call_tree *tree)
{
    return tree ? tree->tree->nodes.count : 0;
}

static const char *text_or_null(const struct rtl_tree *tree, rtl_str text)
{
    return text ? rtl_trace_text(tree->trace, text) : NULL;
}

/* The earliest that no operator below it launched; or 0. */
static rtl_node_id own_kernel(const struct rtl_tree *tree, rtl_node_id id)
{
    const struct rtl_node *node = rtl_tree_node(tree, id);
    rtl_node_id earliest = 0;
    for (size_t i = 0; i < node->work_count; i++) {
        rtl_node_id work = tree->work.items[node->first_work + i];
        if (rtl_tree_node(tree, work)->owner == id &&
            (!earliest ||
             rtl_tree_node(tree, work)->start_ns < rtl_tree_node(tree, earliest)->start_ns))
            earliest = work;
    }
    return earliest;
}

static struct rtl_node_info describe(struct rtl_attributor *attributor, rtl_node_id id)
{
    static const char *const kinds[] = {
        [RTL_NODE_ROOT] = "root",     [RTL_NODE_FRAME] = "frame",       [RTL_NODE_CALL] = "call",
        [RTL_NODE_MODULE] = "module", [RTL_NODE_OPERATOR] = "operator", [RTL_NODE_COPY] = "copy",
        [RTL_NODE_KERNEL] = "kernel", [RTL_NODE_FILL] = "fill",
    };
    struct rtl_tree *tree = attributor->tree;
    const struct rtl_node *node = rtl_tree_node(tree, id);
    const struct rtl_inputs *inputs = &tree->inputs.items[node->inputs];
    const struct rtl_event_info place =
        rtl_event_place(tree->trace, rtl_tree_op(tree, id), node->thread);
    rtl_str category = node->kind == RTL_NODE_OPERATOR
                           ? rtl_attributor_category(attributor, id, own_kernel(tree, id))
                           : 0;
    return (struct rtl_node_info){
        .kind = kinds[node->kind],
        .name = rtl_tree_name(tree, id),
        .category = text_or_null(tree, category),
        .start_ns = node->start_ns,
        .end_ns = node->end_ns,
        .gpu_ns = rtl_tree_busy(tree, id),
        .parent = node->parent,
        .first_child = node->first_child,
        .next_sibling = node->next_sibling,
        .partner = node->partner,
        .pid = place.pid,
        .tid = place.tid,
        .gpu = place.gpu,
        .stream = place.stream,
        .dims = text_or_null(tree, inputs->dims),
        .types = text_or_null(tree, inputs->types),
        .strides = text_or_null(tree, inputs->strides),
        .values = text_or_null(tree, inputs->values),
        .recomputed = node->flags & RTL_NODE_RECOMPUTED,
        .uid = id ? (int64_t)node->uid : RTL_UNKNOWN,
    };
}

static bool has_memory(const struct rtl_tree *tree)
{
    return (!tree->out_of_memory && !tree->trace->out_of_memory) ||
           rtl_fail_memory(rtl_api_error());
}

bool rtl_read_node(struct rtl_call_tree *tree, uint64_t node, struct rtl_node_info *info,
                   size_t size)
{
    if (!RTL_API_GIVEN(tree && info) ||
        !RTL_API_EXPECT(node < rtl_node_count(tree), "there is no such node"))
        return false;
    const struct rtl_node_info known = describe(&tree->attributor, (rtl_node_id)node);
    rtl_api_give(info, size, &known, sizeof known);
    return has_memory(tree->tree);
}

bool rtl_estimate_node(struct rtl_call_tree *tree, uint64_t node, bool backward,
                       struct rtl_cost *cost, size_t size)
{
    if (!RTL_API_GIVEN(tree && cost) ||
        !RTL_API_EXPECT(node < rtl_node_count(tree), "there is no such node"))
        return false;
    const struct rtl_estimate *estimate = NULL;
    locale_t previous = rtl_api_enter();
    bool ok = rtl_attributor_estimate(&tree->attributor, (rtl_node_id)node,
                                      backward ? RTL_PASS_BACKWARD : RTL_PASS_OWN, &estimate,
                                      rtl_api_error()) &&
              has_memory(tree->tree);
    rtl_arena_free(&tree->last_cost);
    ok = ok && (estimate ? rtl_api_give_cost(&estimate->work, &estimate->roofline,
                                             estimate->simulated_us, &tree->last_cost, cost, size)
                         : rtl_api_give_cost(NULL, NULL, NAN, &tree->last_cost, cost, size));
    rtl_api_leave(previous);
    return ok;
}
