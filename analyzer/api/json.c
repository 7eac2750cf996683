/* Values and args as the JSON texts that the public interface passes. */
#include "api/api.h"
#include "inputs/json_file.h"
#include "text/digits.h"

/* cJSON's own numbers are doubles, which round large integers. */
static cJSON *create_integer(int64_t integer)
{
    char digits[RTL_NUMBER_ROOM];
    *rtl_put_int(digits, integer) = '\0';
    return cJSON_CreateRaw(digits);
}

/* Takes both, and returns the container. NULL if either is, or when out of memory. */
static cJSON *with_item(cJSON *container, const char *key, cJSON *item)
{
    if (key ? cJSON_AddItemToObject(container, key, item) : cJSON_AddItemToArray(container, item))
        return container;
    cJSON_Delete(container);
    cJSON_Delete(item);
    return NULL;
}

static cJSON *create_value(struct rtl_value value)
{
    if (value.kind == RTL_VALUE_NONE)
        return cJSON_CreateNull();
    if (value.kind == RTL_VALUE_BOOL)
        return cJSON_CreateBool(value.integer != 0);
    if (value.kind == RTL_VALUE_TEXT)
        return cJSON_CreateString(value.text);
    if (!rtl_value_is_sequence(value))
        return value.kind == RTL_VALUE_INT ? create_integer(value.integer)
                                           : cJSON_CreateNumber(value.real);
    cJSON *array = cJSON_CreateArray();
    for (size_t i = 0; i < value.count; i++)
        array = with_item(array, NULL, create_value(value.items[i]));
    return array;
}

static const char *printed(struct rtl_arena *arena, const cJSON *json)
{
    char *text = json ? cJSON_PrintUnformatted(json) : NULL;
    const char *copy = text ? rtl_arena_copy(arena, text, strlen(text)) : NULL;
    cJSON_free(text);
    return copy;
}

static const char *print_and_delete(struct rtl_arena *arena, cJSON *json)
{
    const char *text = printed(arena, json);
    cJSON_Delete(json);
    return text;
}

const char *rtl_api_json_of_value(struct rtl_arena *arena, struct rtl_value value)
{
    return print_and_delete(arena, create_value(value));
}

const char *rtl_api_json_of_named(struct rtl_arena *arena, const struct rtl_named_value *entries,
                                  size_t count)
{
    cJSON *object = cJSON_CreateObject();
    for (size_t i = 0; i < count; i++)
        object = with_item(object, entries[i].name, create_value(entries[i].value));
    return print_and_delete(arena, object);
}

const char *rtl_api_json_of_args(struct rtl_arena *arena, const struct rtl_trace *trace,
                                 const struct rtl_arg *args, size_t count)
{
    cJSON *object = cJSON_CreateObject();
    for (const struct rtl_arg *arg = args; count--; arg++)
        object = with_item(object, rtl_trace_text(trace, arg->key),
                           arg->type == RTL_ARG_INT    ? create_integer(arg->integer)
                           : arg->type == RTL_ARG_REAL ? cJSON_CreateNumber(arg->real)
                           : arg->type == RTL_ARG_TEXT ? cJSON_CreateString(arg->text)
                                                       : cJSON_CreateRaw(arg->text));
    return print_and_delete(arena, object);
}

static bool copy_parameters(struct rtl_arena *arena, const cJSON *object, struct rtl_work *work)
{
    struct rtl_named_value *next =
        rtl_arena_alloc(arena, ((size_t)cJSON_GetArraySize(object) + 1) * sizeof *next);
    work->parameters = next;
    for (const cJSON *item = object->child; next && item; item = item->next, next++) {
        const char *text = printed(arena, item);
        next->name = rtl_arena_copy(arena, item->string, strlen(item->string));
        if (!text || !next->name || !rtl_value_parse(arena, rtl_span_of(text), &next->value))
            return false;
        work->parameter_count++;
    }
    return next != NULL;
}

bool rtl_api_parameters_of_json(struct rtl_arena *arena, const char *json, struct rtl_work *work,
                                struct rtl_error *err)
{
    cJSON *object = rtl_parse_strict_json(json, err);
    bool ok = object && (cJSON_IsObject(object) || rtl_fail(err, "not a JSON object")) &&
              (copy_parameters(arena, object, work) || rtl_fail_memory(err));
    cJSON_Delete(object);
    return ok || rtl_error_prefix(err, "parameters");
}
