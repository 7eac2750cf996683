/* A small YAML file, as a JSON document whose scalars are all text. */
#include "launch/yaml.h"

#include <string.h>
#include <strings.h>
#include <yaml.h>

/* Aliases could otherwise make a small file endless. */
enum { DEEPEST = 16, MOST_NODES = 100000, MOST_NAMES = 1000 };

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
        rtl_error_set(conversion->err, "line %zu: nested too deep, or too large",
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

cJSON *yaml_parse(const char *text, struct rtl_error *err)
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
