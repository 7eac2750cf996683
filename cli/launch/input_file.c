/* The file of -i, in any of its three forms, as one JSON document. */
#include "launch/input_file.h"

#include "base/span.h"
#include "inputs/json_file.h"
#include "text/escape.h"

#include <stdlib.h>
#include <yaml.h>

/* Aliases could otherwise make a small file endless. */
enum { DEEPEST = 16, MOST_NODES = 100000, MOST_NAMES = 1000, MOST_JOBS = 1000 };

struct conversion {
    yaml_document_t document;
    size_t nodes;
    struct rtl_error *err;
};

static cJSON *convert(struct conversion *conversion, int index, int depth);

static cJSON *convert_scalar(const yaml_node_t *node)
{
    const char *text = (const char *)node->data.scalar.value;
    const bool is_null = node->data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
                         (!*text || strcmp(text, "~") == 0 || strcasecmp(text, "null") == 0);
    return is_null ? cJSON_CreateNull() : cJSON_CreateString(text);
}

static bool add_items(struct conversion *conversion, const yaml_node_t *node, int depth,
                      cJSON *list)
{
    for (const yaml_node_item_t *item = node->data.sequence.items.start;
         item < node->data.sequence.items.top; item++)
        if (!cJSON_AddItemToArray(list, convert(conversion, *item, depth + 1)))
            return false;
    return true;
}

/* What "<<" brings in yields to the map's own keys. */
static void merge(cJSON *map)
{
    cJSON *merged = cJSON_DetachItemFromObjectCaseSensitive(map, "<<");
    for (const cJSON *item = cJSON_IsObject(merged) ? merged->child : NULL; item; item = item->next)
        if (!cJSON_GetObjectItemCaseSensitive(map, item->string))
            cJSON_AddItemToObject(map, item->string, cJSON_Duplicate(item, true));
    cJSON_Delete(merged);
}

static bool add_members(struct conversion *conversion, const yaml_node_t *node, int depth,
                        cJSON *map)
{
    for (const yaml_node_pair_t *pair = node->data.mapping.pairs.start;
         pair < node->data.mapping.pairs.top; pair++) {
        const yaml_node_t *key = yaml_document_get_node(&conversion->document, pair->key);
        const size_t line = key->start_mark.line + 1;
        if (pair - node->data.mapping.pairs.start == MOST_NAMES)
            return rtl_fail(conversion->err, "line %zu: a map has over %d keys", line, MOST_NAMES);
        if (key->type != YAML_SCALAR_NODE)
            return rtl_fail(conversion->err, "line %zu: a key must be a name", line);
        const char *name = (const char *)key->data.scalar.value;
        if (cJSON_GetObjectItemCaseSensitive(map, name))
            return rtl_fail(conversion->err, "line %zu: %.60s is given twice", line, name);
        if (!cJSON_AddItemToObject(map, name, convert(conversion, pair->value, depth + 1)))
            return false;
    }
    merge(map);
    return true;
}

static cJSON *convert(struct conversion *conversion, int index, int depth)
{
    const yaml_node_t *node = yaml_document_get_node(&conversion->document, index);
    if (depth > DEEPEST || ++conversion->nodes > MOST_NODES) {
        rtl_error_set(conversion->err, "line %zu: too deep or too large for a list of jobs",
                      node->start_mark.line + 1);
        return NULL;
    }
    if (node->type == YAML_SCALAR_NODE)
        return convert_scalar(node);
    const bool is_map = node->type == YAML_MAPPING_NODE;
    cJSON *value = is_map ? cJSON_CreateObject() : cJSON_CreateArray();
    if (value && (is_map ? add_members : add_items)(conversion, node, depth, value))
        return value;
    cJSON_Delete(value);
    return NULL;
}

/* libyaml's time grows with the square of the depth and of the anchors, so those come first. */
static bool check_limits(const char *text, struct rtl_error *err)
{
    yaml_parser_t parser;
    if (!yaml_parser_initialize(&parser))
        return rtl_fail_memory(err);
    yaml_parser_set_input_string(&parser, (const unsigned char *)text, strlen(text));
    bool ok = true, ended = false;
    int depth = 0, anchors = 0;
    /* What is not YAML is left for the load to report. */
    for (yaml_event_t event; ok && !ended && yaml_parser_parse(&parser, &event);
         yaml_event_delete(&event)) {
        const yaml_event_type_t type = event.type;
        ended = type == YAML_DOCUMENT_END_EVENT || type == YAML_STREAM_END_EVENT;
        depth += (type == YAML_SEQUENCE_START_EVENT || type == YAML_MAPPING_START_EVENT) -
                 (type == YAML_SEQUENCE_END_EVENT || type == YAML_MAPPING_END_EVENT);
        anchors += (type == YAML_SCALAR_EVENT && event.data.scalar.anchor) ||
                   (type == YAML_SEQUENCE_START_EVENT && event.data.sequence_start.anchor) ||
                   (type == YAML_MAPPING_START_EVENT && event.data.mapping_start.anchor);
        if (depth > DEEPEST)
            ok = rtl_fail(err, "line %zu: nested over %d levels deep", event.start_mark.line + 1,
                          DEEPEST);
        else if (anchors > MOST_NAMES)
            ok = rtl_fail(err, "line %zu: over %d anchors", event.start_mark.line + 1, MOST_NAMES);
    }
    yaml_parser_delete(&parser);
    return ok;
}

static cJSON *parse_yaml(const char *text, struct rtl_error *err)
{
    struct conversion conversion = {.err = err};
    yaml_parser_t parser;
    cJSON *value = NULL;
    if (!check_limits(text, err))
        return NULL;
    rtl_fail_memory(err);
    if (!yaml_parser_initialize(&parser))
        return NULL;
    yaml_parser_set_input_string(&parser, (const unsigned char *)text, strlen(text));
    if (yaml_parser_load(&parser, &conversion.document)) {
        value = yaml_document_get_root_node(&conversion.document) ? convert(&conversion, 1, 0)
                                                                  : cJSON_CreateNull();
        yaml_document_delete(&conversion.document);
    } else if (parser.error == YAML_READER_ERROR) {
        rtl_error_set(err, "byte %zu: not valid YAML: %s; save it as UTF-8", parser.problem_offset,
                      parser.problem);
    } else if (parser.problem) {
        rtl_error_set(err, "line %zu, column %zu: not valid YAML: %s", parser.problem_mark.line + 1,
                      parser.problem_mark.column + 1, parser.problem);
    }
    yaml_parser_delete(&parser);
    if (value)
        err->message[0] = '\0';
    return value;
}

static bool take_line(char *line, cJSON *passes, struct rtl_error *err)
{
    line[strcspn(line, "#")] = '\0';
    const struct rtl_span all = rtl_span_trim(rtl_span_of(line)),
                          rest = rtl_span_trim(rtl_span_after(all, ":"));
    const char *colon = strchr(line, ':');
    if (!all.size)
        return true;
    if (!colon || !rtl_span_is_any_case(rtl_span_trim(rtl_span_between(line, colon)), "pmc"))
        return rtl_fail(err, "'%.*s' does not begin with pmc:, and a text file holds only counters",
                        RTL_SPAN_ARGS(all));
    if (!rest.size)
        return rtl_fail(err, "pmc: has no counter");
    line[rest.data + rest.size - line] = '\0';
    return cJSON_AddItemToArray(passes, cJSON_CreateStringArray(&rest.data, 1)) ||
           rtl_fail_memory(err);
}

static cJSON *parse_text(char *text, struct rtl_error *err)
{
    cJSON *document = cJSON_CreateObject(), *job = cJSON_CreateObject();
    cJSON *passes = cJSON_AddArrayToObject(job, "pmc");
    bool ok = (cJSON_AddItemToArray(cJSON_AddArrayToObject(document, "jobs"), job) && passes) ||
              rtl_fail_memory(err);
    size_t number = 1;
    for (char *line = text, *next; ok && *line; line = next, number++) {
        char *end = line + strcspn(line, "\r\n");
        next = end + (*end != '\0') + (end[0] == '\r' && end[1] == '\n');
        *end = '\0';
        ok = take_line(line, passes, err) || rtl_error_prefix(err, "line %zu", number);
    }
    if (ok && (passes->child || rtl_fail(err, "it has no line such as 'pmc: SQ_WAVES'")))
        return document;
    cJSON_Delete(document);
    return NULL;
}

static bool check_plans(const cJSON *plans, struct rtl_error *err)
{
    if (!cJSON_IsArray(plans) || !plans->child)
        return rtl_fail(err, "it has no list called jobs, with a job in it");
    if (cJSON_GetArraySize(plans) > MOST_JOBS)
        return rtl_fail(err, "it has over %d jobs", MOST_JOBS);
    size_t number = 1;
    for (const cJSON *job = plans->child; job; job = job->next, number++)
        if (!cJSON_IsObject(job))
            return rtl_fail(err, "job %zu is not a map of options, such as kernel_trace: true",
                            number);
    return true;
}

cJSON *input_file_read(const char *path, struct rtl_error *err)
{
    const bool is_json = rtl_has_suffix(path, ".json"), is_text = rtl_has_suffix(path, ".txt");
    if (!is_json && !is_text && !rtl_has_suffix(path, ".yaml") && !rtl_has_suffix(path, ".yml")) {
        rtl_error_set(err, "its name must end in .txt, .json, .yaml or .yml");
        return NULL;
    }
    char *text = rtl_read_small_text(path, err);
    cJSON *document = !text     ? NULL
                      : is_json ? rtl_parse_strict_json(text, err)
                      : is_text ? parse_text(text, err)
                                : parse_yaml(text, err);
    cJSON *plans = document && check_plans(cJSON_GetObjectItemCaseSensitive(document, "jobs"), err)
                       ? cJSON_DetachItemFromObjectCaseSensitive(document, "jobs")
                       : NULL;
    cJSON_Delete(document);
    free(text);
    return plans;
}
