/* The distinct calls that launched GPU work, each with what it takes to make it again. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "analysis/attribution/attribution.h"
#include "analysis/operators/call.h"
#include "analysis/operators/types.h"
#include "sheets/pytorch/view.h"
#include "text/escape.h"

static const struct rtl_column columns[] = {
    {"index", RTL_COL_INTEGER, "the number that --op takes"},
    {"count", RTL_COL_INTEGER, "calls"},
    {"gpu_time_us", RTL_COL_US, "their summed GPU time"},
    {"mean_us", RTL_COL_US, "that of one"},
    {"name", RTL_COL_TEXT, "the operator"},
    {"Input Dims", RTL_COL_TEXT, "the sizes of its arguments"},
    {"replay_ir", RTL_COL_TEXT, "its name and arguments, as JSON"},
    {"command", RTL_COL_TEXT, "of a math library's call: that runs it in the library's benchmark"},
};

static void put_string(FILE *file, const char *text)
{
    char part[256];
    fputc('"', file);
    for (const char *end = text + strlen(text); text < end;)
        fwrite(part, 1, (size_t)(rtl_put_json_text(part, sizeof part, &text, end) - part), file);
    fputc('"', file);
}

/* It recurses no deeper than rtl_value_parse lets a value nest. */
static void put_value(FILE *file, struct rtl_value value)
{
    if (value.kind == RTL_VALUE_TEXT)
        put_string(file, value.text);
    else if (value.kind == RTL_VALUE_INT)
        fprintf(file, "%lld", (long long)value.integer);
    else if (value.kind == RTL_VALUE_REAL)
        fprintf(file, value.real == floor(value.real) && fabs(value.real) < 1e15 ? "%.1f" : "%.17g",
                value.real);
    else if (!rtl_value_is_sequence(value))
        fputs(value.kind == RTL_VALUE_NONE ? "null" : value.integer ? "true" : "false", file);
    if (!rtl_value_is_sequence(value))
        return;
    fputc('[', file);
    for (uint32_t i = 0; i < value.count; i++) {
        fputs(i ? ", " : "", file);
        put_value(file, value.items[i]);
    }
    fputc(']', file);
}

static void put_tensor(FILE *file, struct rtl_value sizes, struct rtl_value type,
                       struct rtl_value strides)
{
    fputs("{\"shape\": ", file);
    put_value(file, sizes);
    fputs(", \"dtype\": ", file);
    put_value(file, type);
    fputs(", \"strides\": ", file);
    put_value(file, strides);
    /* Whole numbers may be indexes, and 0 is always a good one. */
    fprintf(file, ", \"init\": \"%s\"}",
            type.kind != RTL_VALUE_TEXT || strcasestr(type.text, "float") ||
                    strstr(type.text, "Half") || strstr(type.text, "double")
                ? "normal"
                : "zeros");
}

static void put_argument(FILE *file, const struct rtl_call *call, uint32_t index)
{
    const struct rtl_value type = rtl_value_item(call->types, index),
                           sizes = rtl_value_item(call->dims, index),
                           strides = rtl_value_item(call->strides, index),
                           value = rtl_value_item(call->values, index);
    const char *name = type.kind == RTL_VALUE_TEXT ? type.text : "";
    bool is_tensor = sizes.count
                         ? strcmp(name, "TensorList") != 0 && rtl_value_is_whole(sizes.items[0])
                         : strcmp(name, "bool") == 0 ||
                               (strcmp(name, "Scalar") != 0 && rtl_element_type_named(name));
    bool is_list = !is_tensor && (sizes.count || strcmp(name, "TensorList") == 0);
    fprintf(file, "%s{\"arg_name\": \"arg%u\", \"arg_type\": ", index ? ", " : "", index);
    put_string(file, is_tensor ? "Tensor" : is_list ? "Tensor[]" : name);
    fputs(", \"value\": ", file);
    if (is_tensor) {
        put_tensor(file, sizes, type, strides);
    } else if (is_list) {
        fputc('[', file);
        for (uint32_t i = 0; i < sizes.count; i++) {
            fputs(i ? ", " : "", file);
            put_tensor(file, sizes.items[i], RTL_NONE, rtl_value_item(strides, i));
        }
        fputc(']', file);
    } else {
        put_value(file, value.kind == RTL_VALUE_TEXT && !*value.text ? RTL_NONE : value);
    }
    fputc('}', file);
}

static void add_description(const struct rtl_tree *tree, const struct rtl_inputs *inputs,
                            rtl_str name, int64_t count, struct rtl_table *table)
{
    const struct rtl_trace *trace = tree->trace;
    const struct rtl_argument_texts texts = {
        rtl_trace_text(trace, inputs->dims), rtl_trace_text(trace, inputs->types),
        rtl_trace_text(trace, inputs->strides), rtl_trace_text(trace, inputs->values)};
    struct rtl_arena arena = {0};
    struct rtl_call call = {0};
    char *text = NULL;
    size_t size;
    FILE *file = rtl_call_parse(&call, &texts, &arena) ? open_memstream(&text, &size) : NULL;
    if (file) {
        fputs("{\"op_name\": ", file);
        put_string(file, rtl_trace_text(trace, name));
        fputs(", \"replay_ir\": {\"list_pos_args\": [", file);
        for (uint32_t i = 0; i < call.dims.count; i++)
            put_argument(file, &call, i);
        fprintf(file, "], \"list_kwargs\": []}, \"count\": %lld}", (long long)count);
    }
    table->out_of_memory |= !file || fclose(file) != 0;
    rtl_table_text_or_empty(table, inputs->dims && !inputs->command ? text : NULL);
    free(text);
    rtl_arena_free(&arena);
}

static bool fill(struct rtl_sheet_input *input, struct rtl_table *table, struct rtl_error *err)
{
    struct rtl_pytorch_view *view = rtl_pytorch_view(input, err);
    struct rtl_attributions attributions = {0};
    struct rtl_groups groups = {0};
    bool ok = view && rtl_attribute_to_launchers(&view->attributor, &attributions, err);
    for (size_t i = 0; ok && i < attributions.list.count; i++) {
        const struct rtl_node *node = rtl_tree_node(view->tree, attributions.list.items[i].node);
        const uint32_t key[] = {node->name, node->inputs};
        if (node->kind == RTL_NODE_OPERATOR)
            rtl_groups_add(&groups, key, sizeof key, attributions.list.items[i].busy_ns);
    }
    for (rtl_node_id id = 1; ok && id < view->tree->nodes.count; id++) {
        const struct rtl_node *node = rtl_tree_node(view->tree, id);
        const uint32_t key[] = {node->name, node->inputs};
        if (node->flags & RTL_NODE_PSEUDO && view->tree->inputs.items[node->inputs].command)
            rtl_groups_add(&groups, key, sizeof key, rtl_tree_busy(view->tree, id));
    }
    rtl_groups_rank(&groups);
    for (size_t i = 0; ok && !groups.out_of_memory && i < groups.all.count; i++) {
        const uint32_t *key = groups.all.items[i].key;
        const struct rtl_stats *stats = &groups.all.items[i].stats;
        const struct rtl_inputs *inputs = &view->tree->inputs.items[key[1]];
        rtl_table_integer(table, (int64_t)i);
        rtl_table_integer(table, stats->count);
        rtl_table_integer(table, stats->sum);
        rtl_table_real(table, stats->mean);
        rtl_table_text(table, rtl_trace_text(input->trace, key[0]));
        rtl_argument_cell(view, table, inputs->dims, false);
        add_description(view->tree, inputs, key[0], stats->count, table);
        rtl_table_text_or_empty(
            table, inputs->command ? rtl_trace_text(input->trace, inputs->command) : NULL);
    }
    if (ok && input->trace->library_calls.count == 1)
        rtl_table_remove_column(table, "command");
    free(attributions.list.items);
    return rtl_sheet_end_groups(table, &groups) && ok;
}

const struct rtl_sheet rtl_sheet_replay = {
    .name = "operators",
    .need = RTL_NEEDS_OPERATORS,
    RTL_COLUMNS(columns),
    .fill = fill,
};
