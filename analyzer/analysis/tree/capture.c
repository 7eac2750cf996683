/* Giving a replayed graph's kernels the operators that ran when it was captured. */
#include "analysis/tree/capture.h"

#include <stdlib.h>

#include "base/sort.h"
#include "model/fields.h"

static bool note_call(const struct rtl_tree *tree, rtl_node_id id, struct rtl_captured_graph *graph)
{
    const char *name = rtl_tree_name(tree, id);
    const struct rtl_slice *slice = rtl_tree_slice(tree, id);
    uint8_t kind = strstr(name, "Memcpy")   ? RTL_NODE_COPY
                   : strstr(name, "Memset") ? RTL_NODE_FILL
                                            : RTL_NODE_KERNEL;
    if (!slice || (kind == RTL_NODE_KERNEL && !strcasestr(name, "launch")))
        return true;
    return RTL_PUSH(
        &graph->calls,
        (struct rtl_captured_call){
            id, kind, rtl_text_field(rtl_slice_fields(tree->trace, slice), RTL_MEANS_KERNEL_NAME)});
}

/* Most of a capture is Python frames that lead to no operator, which a replay can do without. */
static bool take_graph(struct rtl_capture *capture, rtl_node_id begin, rtl_node_id end)
{
    const struct rtl_tree *tree = capture->tree;
    const struct rtl_node *nodes = tree->nodes.items;
    struct rtl_captured_graph *graph = &capture->graphs.items[capture->graphs.count - 1];
    uint32_t place = 0;
    bool ok = true;
    for (rtl_node_id id = begin + 1; id < end; id++)
        if (nodes[id].start_ns >= nodes[begin].end_ns && nodes[id].end_ns <= nodes[end].start_ns &&
            nodes[id].thread == nodes[begin].thread &&
            (nodes[id].parent || !rtl_node_is_frame(&nodes[id]) || !nodes[begin].parent) &&
            (nodes[id].kind != RTL_NODE_CALL || capture->places[nodes[id].parent] ||
             strcasestr(rtl_tree_name(tree, id), "launch") ||
             strstr(rtl_tree_name(tree, id), "Mem")))
            capture->places[id] = ++place;
    for (rtl_node_id id = end; --id > begin;) {
        if (capture->places[id] && (capture->copies[id] || !rtl_node_is_frame(&nodes[id])))
            capture->copies[nodes[id].parent] = 1;
        else
            capture->places[id] = 0;
    }
    for (rtl_node_id id = begin + 1; ok && id < end; id++)
        ok = !capture->places[id] ||
             (RTL_PUSH(&graph->nodes, id) &&
              (nodes[id].kind != RTL_NODE_CALL || note_call(tree, id, graph)));
    return ok;
}

bool rtl_capture_init(struct rtl_capture *capture, struct rtl_tree *tree)
{
    *capture = (struct rtl_capture){tree, .places = calloc(tree->nodes.count, sizeof(uint32_t)),
                                    .copies = calloc(tree->nodes.count, sizeof(rtl_node_id))};
    bool ok = capture->places && capture->copies;
    for (rtl_node_id id = 1, begin = 0; ok && id < tree->first_gpu_node; id++) {
        if (rtl_tree_node(tree, id)->kind != RTL_NODE_CALL)
            continue;
        if (strstr(rtl_tree_name(tree, id), "StreamBeginCapture")) {
            begin = id;
        } else if (begin && strstr(rtl_tree_name(tree, id), "StreamEndCapture")) {
            ok = RTL_EXTEND(&capture->graphs, capture->graphs.count + 1) &&
                 take_graph(capture, begin, id);
            begin = 0;
        }
    }
    return ok;
}

void rtl_capture_free(struct rtl_capture *capture)
{
    for (size_t i = 0; i < capture->graphs.count; i++) {
        free(capture->graphs.items[i].nodes.items);
        free(capture->graphs.items[i].calls.items);
    }
    free(capture->graphs.items);
    free(capture->places);
    free(capture->copies);
    *capture = (struct rtl_capture){0};
}

struct pairing {
    struct rtl_tree *tree;
    const struct rtl_captured_call *calls;
    size_t call_count, count;
    struct rtl_keyed *work; /* by start */
    rtl_node_id *partners;  /* for each of those: the capture's call */
};

static bool fits(const struct pairing *pairing, size_t call_index, size_t work_index)
{
    const struct rtl_captured_call *call = &pairing->calls[call_index];
    rtl_node_id work = pairing->work[work_index].index;
    const char *name = rtl_tree_name(pairing->tree, work);
    if (call->kind == RTL_NODE_KERNEL)
        return call->kernel ? strcmp(call->kernel, name) == 0
                            : pairing->call_count == pairing->count;
    /* A graph may do a copy or a fill with a kernel. */
    return call->kind == rtl_tree_node(pairing->tree, work)->kind ||
           strstr(name, call->kind == RTL_NODE_COPY ? "copyBuffer" : "fillBuffer");
}

/* The next work on the same stream, or the count. */
static size_t next_on_stream(const struct pairing *pairing, size_t at)
{
    int64_t stream = rtl_tree_stream(pairing->tree, pairing->work[at].index);
    do
        at++;
    while (at < pairing->count &&
           rtl_tree_stream(pairing->tree, pairing->work[at].index) != stream);
    return at;
}

/* Each stream runs in the order of its calls. A call goes to the one that it leads furthest. */
static bool pair_by_stream(struct pairing *pairing)
{
    enum { MOST_STREAMS = 64, FAR_ENOUGH = 64 };
    size_t heads[MOST_STREAMS], streams = 0, paired = 0;
    for (size_t i = 0; i < pairing->count; i++) {
        size_t known = 0;
        while (known < streams &&
               rtl_tree_stream(pairing->tree, pairing->work[heads[known]].index) !=
                   rtl_tree_stream(pairing->tree, pairing->work[i].index))
            known++;
        if (known == streams && streams < MOST_STREAMS)
            heads[streams++] = i;
    }
    for (size_t call = 0; call < pairing->call_count; call++) {
        size_t *best = NULL, longest = 0;
        if (streams > 1 && pairing->calls[call].kind == RTL_NODE_KERNEL &&
            !pairing->calls[call].kernel)
            return false;
        for (size_t stream = 0; stream < streams; stream++) {
            size_t run = 0;
            for (size_t at = heads[stream];
                 run < (streams > 1 ? FAR_ENOUGH : 1) && at < pairing->count &&
                 call + run < pairing->call_count && fits(pairing, call + run, at);
                 at = next_on_stream(pairing, at))
                run++;
            best = run > longest ? &heads[stream] : best;
            longest = RTL_MAX(longest, run);
        }
        if (!best)
            continue;
        pairing->partners[*best] = pairing->calls[call].node;
        *best = next_on_stream(pairing, *best);
        paired++;
    }
    return paired == pairing->count;
}

/* Where the runtime has reordered a graph, the nth call of a name made the nth such kernel. */
static bool pair_by_name(struct pairing *pairing)
{
    memset(pairing->partners, 0, pairing->count * sizeof *pairing->partners);
    for (size_t call = 0, first_free = 0; call < pairing->count; call++) {
        while (pairing->partners[first_free])
            first_free++;
        size_t at = first_free;
        while (at < pairing->count && (pairing->partners[at] || !fits(pairing, call, at)))
            at++;
        if (at == pairing->count ||
            (pairing->calls[call].kind == RTL_NODE_KERNEL && !pairing->calls[call].kernel))
            return false;
        pairing->partners[at] = pairing->calls[call].node;
    }
    return true;
}

static rtl_str carried_over(const struct rtl_tree *from, struct rtl_tree *to, rtl_str text)
{
    return text ? rtl_trace_string(to->trace, rtl_trace_text(from->trace, text)) : 0;
}

static void copy_graph(struct rtl_capture *capture, const struct rtl_captured_graph *graph,
                       struct rtl_tree *tree, rtl_node_id launch)
{
    const struct rtl_tree *from = capture->tree;
    struct rtl_node node = *rtl_tree_node(tree, launch);
    node.name = rtl_trace_string(tree->trace, "CaptureRoot");
    node.parent = launch;
    node.flags |= RTL_NODE_RESTORED;
    uint32_t first_uid = tree->next_uid;
    rtl_node_id root = rtl_tree_add(tree, &node);
    for (size_t i = 0; i < graph->nodes.count; i++) {
        rtl_node_id id = graph->nodes.items[i];
        const struct rtl_node *original = rtl_tree_node(from, id);
        const struct rtl_inputs *inputs = &from->inputs.items[original->inputs];
        node.name = carried_over(from, tree, original->name);
        node.kind = original->kind;
        node.parent = capture->places[original->parent] ? capture->copies[original->parent] : root;
        node.inputs = rtl_tree_inputs(
            tree, &(struct rtl_inputs){.dims = carried_over(from, tree, inputs->dims),
                                       .types = carried_over(from, tree, inputs->types),
                                       .strides = carried_over(from, tree, inputs->strides),
                                       .values = carried_over(from, tree, inputs->values)});
        tree->next_uid = first_uid + capture->places[id];
        capture->copies[id] = rtl_tree_add(tree, &node);
        tree->frame_count += rtl_node_is_frame(&node);
    }
}

bool rtl_capture_restore(struct rtl_capture *capture, size_t index, struct rtl_tree *tree,
                         rtl_node_id launch)
{
    const struct rtl_captured_graph *graph = &capture->graphs.items[index];
    const struct rtl_node whole = *rtl_tree_node(tree, launch);
    struct pairing pairing = {tree,
                              graph->calls.items,
                              graph->calls.count,
                              whole.work_count,
                              calloc(whole.work_count + 1, sizeof *pairing.work),
                              calloc(whole.work_count + 1, sizeof *pairing.partners)};
    for (size_t i = 0; pairing.work && i < pairing.count; i++) {
        rtl_node_id id = tree->work.items[whole.first_work + i];
        pairing.work[i] = (struct rtl_keyed){rtl_tree_node(tree, id)->start_ns, id};
    }
    bool ok = pairing.work && pairing.partners && rtl_sort_keyed(pairing.work, pairing.count);
    tree->out_of_memory |= !ok;
    ok = ok && (pair_by_stream(&pairing) ||
                (pairing.call_count == pairing.count && pair_by_name(&pairing)));
    if (ok)
        copy_graph(capture, graph, tree, launch);
    for (size_t i = 0; ok && i < pairing.count; i++)
        rtl_tree_node(tree, pairing.work[i].index)->parent = capture->copies[pairing.partners[i]];
    free(pairing.work);
    free(pairing.partners);
    return ok;
}
