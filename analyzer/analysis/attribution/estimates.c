/* From a node to the call that a model needs, and from the model's answer to a roofline. */
#include "analysis/attribution/attributor.h"

#include <math.h>

/* Each key is the latest end so far, so that the first marker around a time can be searched for. */
static bool list_annotations(struct rtl_attributor *attributor)
{
    const struct rtl_trace *trace = attributor->tree->trace;
    attributor->has_annotations = true;
    for (uint32_t i = 0; i < trace->slices.count; i++)
        if (trace->slices.items[i].kind == RTL_SLICE_MARKER &&
            !RTL_PUSH(&attributor->annotations,
                      (struct rtl_keyed){trace->slices.items[i].start_ns, i}))
            return false;
    struct rtl_keyed *markers = attributor->annotations.items;
    if (!rtl_sort_keyed(markers, attributor->annotations.count))
        return false;
    for (size_t i = 0; i < attributor->annotations.count; i++) {
        int64_t end_ns = trace->slices.items[markers[i].index].end_ns;
        markers[i].key = i ? RTL_MAX(markers[i - 1].key, end_ns) : end_ns;
    }
    return true;
}

/* The name of the outermost marker around a node, or 0. */
static rtl_str annotation_around(struct rtl_attributor *attributor, const struct rtl_node *node)
{
    if (!attributor->has_annotations && !list_annotations(attributor))
        attributor->tree->out_of_memory = true;
    size_t low = 0;
    for (size_t high = attributor->annotations.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (attributor->annotations.items[middle].key > node->end_ns)
            high = middle;
        else
            low = middle + 1;
    }
    if (low == attributor->annotations.count)
        return 0;
    const struct rtl_slice *marker =
        &attributor->tree->trace->slices.items[attributor->annotations.items[low].index];
    return marker->start_ns <= node->start_ns ? marker->name : 0;
}

/* All that an estimate depends on. The names of its kernels follow. */
enum {
    KEY_NAME,
    KEY_INPUTS,
    KEY_PASS,
    KEY_GPU,
    KEY_ANNOTATION,
    KEY_FORWARD_NAME,
    KEY_FORWARD_INPUTS,
    KEY_KERNELS
};

static bool make_key(struct rtl_attributor *attributor, rtl_node_id id,
                     const struct rtl_operator *model, enum rtl_pass pass)
{
    enum { MOST_KERNELS = 256 }; /* which keeps deep nests of operators from taking square time */
    const struct rtl_tree *tree = attributor->tree;
    const struct rtl_node *node = rtl_tree_node(tree, id);
    size_t kernels = RTL_MIN(node->work_count, (uint32_t)MOST_KERNELS);
    if (!RTL_RESERVE(&attributor->key, KEY_KERNELS + kernels))
        return false;
    rtl_str *key = attributor->key.items;
    attributor->key.count = KEY_KERNELS + kernels;
    key[KEY_NAME] = node->name;
    key[KEY_INPUTS] = node->inputs;
    key[KEY_PASS] = pass;
    key[KEY_GPU] = kernels ? rtl_tree_gpu(tree, tree->work.items[node->first_work]) : 0;
    key[KEY_ANNOTATION] =
        strstr(model->category, "Attention") ? annotation_around(attributor, node) : 0;
    const struct rtl_node *forward =
        rtl_tree_node(tree, model->needs_forward ? rtl_tree_forward(tree, id) : 0);
    key[KEY_FORWARD_NAME] = forward->name;
    key[KEY_FORWARD_INPUTS] = forward->inputs;
    for (size_t i = 0; i < kernels; i++)
        key[KEY_KERNELS + i] = rtl_tree_node(tree, tree->work.items[node->first_work + i])->name;
    return true;
}

static const char *text_or_null(const struct rtl_trace *trace, rtl_str id)
{
    return id ? rtl_trace_text(trace, id) : NULL;
}

/* NULL when out of memory. */
static struct rtl_call *make_call(struct rtl_attributor *attributor, rtl_str name,
                                  uint32_t inputs_index)
{
    const struct rtl_trace *trace = attributor->tree->trace;
    const struct rtl_inputs *inputs = &attributor->tree->inputs.items[inputs_index];
    const struct rtl_argument_texts texts = {
        text_or_null(trace, inputs->dims), text_or_null(trace, inputs->types),
        text_or_null(trace, inputs->strides), text_or_null(trace, inputs->values)};
    const struct rtl_named_value found[] = {{"MoE topk", rtl_value_int(inputs->experts_per_token)},
                                            {"v4_H_Q", rtl_value_int(inputs->query_heads)},
                                            {"v4_d_h", rtl_value_int(inputs->head_size)}};
    struct rtl_call *call = rtl_attributor_alloc(attributor, 1, sizeof *call);
    struct rtl_named_value *facts =
        rtl_attributor_alloc(attributor, RTL_COUNT(found), sizeof *facts);
    if (!call || !facts)
        return NULL;
    *call = (struct rtl_call){.name = rtl_trace_text(trace, name), .facts = facts};
    for (size_t i = 0; i < RTL_COUNT(found); i++)
        if (found[i].value.integer)
            facts[call->fact_count++] = found[i];
    const char *type = attributor->options.assumed_type;
    bool ok = rtl_call_parse(call, &texts, &attributor->arena) &&
              (!type || rtl_call_assume_type(call, type, &attributor->arena));
    return ok ? call : NULL;
}

static struct rtl_call *call_of_key(struct rtl_attributor *attributor)
{
    const struct rtl_trace *trace = attributor->tree->trace;
    const rtl_str *key = attributor->key.items;
    size_t kernel_count = attributor->key.count - KEY_KERNELS;
    struct rtl_call *call = make_call(attributor, key[KEY_NAME], key[KEY_INPUTS]);
    const char **kernels = rtl_attributor_alloc(attributor, kernel_count, sizeof *kernels);
    if (!call || !kernels)
        return NULL;
    for (size_t i = 0; i < kernel_count; i++)
        kernels[i] = rtl_trace_text(trace, key[KEY_KERNELS + i]);
    call->kernels = kernels;
    call->kernel_count = kernel_count;
    call->annotation = text_or_null(trace, key[KEY_ANNOTATION]);
    if (!key[KEY_FORWARD_NAME])
        return call;
    call->forward = make_call(attributor, key[KEY_FORWARD_NAME], key[KEY_FORWARD_INPUTS]);
    return call->forward ? call : NULL;
}

static bool evaluate_key(struct rtl_attributor *attributor, const struct rtl_operator *model,
                         enum rtl_pass pass, const struct rtl_estimate **result,
                         struct rtl_error *err)
{
    const struct rtl_peaks *peaks = &attributor->peaks[attributor->key.items[KEY_GPU]];
    struct rtl_estimate *estimate = rtl_attributor_alloc(attributor, 1, sizeof *estimate);
    const struct rtl_call *call = call_of_key(attributor);
    if (!estimate || !call)
        return rtl_fail_memory(err);
    *estimate = (struct rtl_estimate){.simulated_us = NAN};
    struct rtl_work *work = &estimate->work;
    if (!rtl_operators_evaluate(attributor->options.operators, model, call, pass,
                                &attributor->arena, work, err))
        return false;
    if (!work->known)
        return true;
    if (work->parameter_count) {
        const char *dict =
            rtl_dict_literal(&attributor->arena, work->parameters, work->parameter_count);
        if (!dict)
            return rtl_fail_memory(err);
        estimate->parameters = rtl_trace_string(attributor->tree->trace, dict);
    }
    if (!rtl_roofline_of(peaks, work, &estimate->roofline))
        estimate->roofline.time_us = NAN;
    if (attributor->options.simulates)
        estimate->simulated_us = rtl_simulated_us(peaks, model, pass, work);
    *result = estimate;
    return true;
}

bool rtl_attributor_estimate(struct rtl_attributor *attributor, rtl_node_id id, enum rtl_pass pass,
                             const struct rtl_estimate **estimate, struct rtl_error *err)
{
    const struct rtl_operator *model = rtl_attributor_model(attributor, id);
    rtl_str key;
    *estimate = NULL;
    if (!model || (pass == RTL_PASS_BACKWARD && !model->has_backward))
        return true;
    if (!make_key(attributor, id, model, pass) ||
        !RTL_RESERVE(&attributor->estimates, attributor->estimates.count + 1) ||
        !rtl_strtab_intern(&attributor->call_keys, attributor->key.items,
                           attributor->key.count * sizeof(rtl_str), &key))
        return rtl_fail_memory(err);
    if (key <= attributor->estimates.count) {
        *estimate = attributor->estimates.items[key - 1];
        return true;
    }
    bool ok = evaluate_key(attributor, model, pass, estimate, err);
    attributor->estimates.items[attributor->estimates.count++] = *estimate;
    return ok;
}
