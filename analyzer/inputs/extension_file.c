/* The JSON file that adds operators; docs/operators.md describes it. */
#include "base/arena.h"
#include "base/array.h"
#include "inputs/json_file.h"
#include "inputs/settings.h"
#include "text/digits.h"
#include "text/escape.h"

#define FIELD(name) offsetof(struct rtl_operator_definition, name)

static const struct {
    const char *key;
    size_t offset;
} text_keys[] = {
    {"name", FIELD(name)},         {"pattern", FIELD(pattern)}, {"like", FIELD(like)},
    {"category", FIELD(category)}, {"family", FIELD(family)},   {"unit", FIELD(unit)},
};

/* In the order that they are worked out, so that each may use those before it. */
static const char *const result_keys[] = {"precision", "flops", "bytes", "backward_flops",
                                          "backward_bytes"};

struct reader {
    struct rtl_operator_definition definition;
    RTL_ARRAY(struct rtl_assignment) assignments;
    struct rtl_arena arena;
};

static bool read_assignment(struct reader *reader, const cJSON *item, bool shown,
                            struct rtl_error *err)
{
    char digits[RTL_NUMBER_ROOM];
    const char *expression = cJSON_GetStringValue(item);
    if (cJSON_IsNumber(item)) {
        char *end = rtl_put_real(digits, item->valuedouble);
        expression = rtl_arena_copy(&reader->arena, digits, (size_t)(end - digits));
    } else if (cJSON_IsBool(item)) {
        expression = cJSON_IsTrue(item) ? "True" : "False";
    } else if (!expression) {
        return rtl_fail(err, "%.60s: expected an expression in quotes", item->string);
    }
    const struct rtl_assignment assignment = {item->string, expression, shown};
    return (expression && RTL_PUSH(&reader->assignments, assignment)) || rtl_fail_memory(err);
}

static bool read_parameters(struct reader *reader, const cJSON *parameters, struct rtl_error *err)
{
    if (!cJSON_IsObject(parameters))
        return rtl_fail(err, "parameters: expected an object such as {\"M\": \"dims[0][0]\"}");
    for (const cJSON *item = parameters->child; item; item = item->next)
        if (!read_assignment(reader, item, item->string[0] != '_', err))
            return false;
    return true;
}

static bool read_member(struct reader *reader, const cJSON *item, struct rtl_error *err)
{
    for (size_t i = 0; i < RTL_COUNT(text_keys); i++) {
        if (strcmp(item->string, text_keys[i].key) != 0)
            continue;
        if (!cJSON_IsString(item))
            return rtl_fail(err, "%s: expected text in quotes", item->string);
        /* A stray space would make a name that matches nothing. In a pattern it may be meant. */
        struct rtl_span text = rtl_span_of(item->valuestring);
        text = text_keys[i].offset == FIELD(pattern) ? text : rtl_span_trim(text);
        item->valuestring[text.data + text.size - item->valuestring] = '\0';
        *(const char **)((char *)&reader->definition + text_keys[i].offset) = text.data;
        return true;
    }
    for (size_t i = 0; i < RTL_COUNT(result_keys); i++)
        if (strcmp(item->string, result_keys[i]) == 0)
            return true;
    if (strcmp(item->string, "parameters") == 0)
        return read_parameters(reader, item, err);
    return strcmp(item->string, "comment") == 0 ||
           rtl_fail(err,
                    "unknown key \"%.60s\"; the keys are name, pattern, like, category, family, "
                    "unit, parameters, precision, flops, bytes, backward_flops, backward_bytes "
                    "and comment",
                    item->string);
}

static bool read_definition(struct reader *reader, const cJSON *object, struct rtl_error *err)
{
    if (!cJSON_IsObject(object))
        return rtl_fail(err, "expected an object");
    for (const cJSON *item = object->child; item; item = item->next)
        if (!cJSON_IsNull(item) && !read_member(reader, item, err))
            return false;
    for (size_t i = 0; i < RTL_COUNT(result_keys); i++) {
        const cJSON *item = cJSON_GetObjectItemCaseSensitive(object, result_keys[i]);
        if (item && !cJSON_IsNull(item) && !read_assignment(reader, item, false, err))
            return false;
    }
    reader->definition.assignments = reader->assignments.items;
    reader->definition.assignment_count = reader->assignments.count;
    return true;
}

static bool add_operator(const cJSON *object, size_t number, struct rtl_operators *set,
                         struct rtl_error *err)
{
    struct reader reader = {0};
    bool ok =
        read_definition(&reader, object, err) && rtl_operators_add(set, &reader.definition, err);
    free(reader.assignments.items);
    rtl_arena_free(&reader.arena);
    const char *name = reader.definition.name ? reader.definition.name : reader.definition.pattern;
    if (!ok && name)
        return rtl_error_prefix(err, "operator %zu (%.100s)", number, name);
    return ok || rtl_error_prefix(err, "operator %zu", number);
}

static bool add_operators(const cJSON *document, struct rtl_operators *set, struct rtl_error *err)
{
    const cJSON *list = cJSON_GetObjectItemCaseSensitive(document, "operators");
    size_t before = rtl_operators_added(set), number = 0;
    if (!cJSON_IsArray(list))
        return rtl_fail(err, "expected {\"operators\": [...]}");
    for (const cJSON *object = list->child; object; object = object->next) {
        if (!add_operator(object, ++number, set, err)) {
            rtl_operators_keep(set, before);
            return false;
        }
    }
    return true;
}

bool rtl_extension_parse(const char *text, struct rtl_operators *set, struct rtl_error *err)
{
    cJSON *document = rtl_parse_strict_json(text, err);
    bool ok = document && add_operators(document, set, err);
    cJSON_Delete(document);
    return ok;
}

static bool is_python(const char *path, const char *text)
{
    struct rtl_span code = rtl_span_trim(rtl_span_of(text));
    return !rtl_span_starts(code, "{") &&
           (rtl_has_suffix(path, ".py") || rtl_span_has(code, "import ") ||
            rtl_span_has(code, "def "));
}

bool rtl_extension_read(const char *path, struct rtl_operators *set, struct rtl_error *err)
{
    char *text = rtl_read_small_text(path, err);
    bool ok = text != NULL;
    if (ok && is_python(path, text))
        ok = rtl_fail(err, "this is Python, which TraceLens runs and rtl does not; write the "
                           "operators as JSON, with a name, a category and expressions for flops "
                           "and bytes (docs/operators.md), or add them as functions with the "
                           "Python package's Operators.add (docs/sdk.md)");
    ok = ok && rtl_extension_parse(text, set, err);
    free(text);
    return ok || rtl_error_prefix(err, "%s", path);
}
