/* A small JSON file that a person wrote. */
#include "inputs/json_file.h"

#include "io/input.h"

#include <stdlib.h>

enum { SIZE_LIMIT = 4 << 20, KEY_LIMIT = 1000 };

char *rtl_read_small_text(const char *path, struct rtl_error *err)
{
    struct rtl_input *input = NULL;
    char *text = NULL;
    if (rtl_input_open(path, &input, err) && rtl_input_as_text(input, err) &&
        rtl_input_need(input, SIZE_LIMIT + 1, err)) {
        struct rtl_span all = rtl_input_window(input);
        if (all.size > SIZE_LIMIT)
            rtl_error_set(err, "over 4 MB, which is too large for a file of settings");
        else if (all.size && memchr(all.data, '\0', all.size))
            rtl_error_set(err, "not a text file");
        else if (!(text = strndup(all.size ? all.data : "", all.size)))
            rtl_fail_memory(err);
    }
    rtl_input_close(input);
    return text;
}

/* For the slips of people who write JSON as they would Python. */
static const char *likely_cause(const char *text, const char *place)
{
    struct rtl_span before = rtl_span_trim(rtl_span_between(text, place));
    struct rtl_span after = rtl_span_trim(rtl_span_of(place));
    /* cJSON stops one past the start of a key that it cannot read. */
    bool closes = rtl_span_ends(before, "}") || rtl_span_starts(after, "]");
    struct rtl_span items = {before.data, before.size - rtl_span_ends(before, "}")};
    if (closes && rtl_span_ends(rtl_span_trim(items), ","))
        return ", which has no comma after the last item";
    if (!after.size)
        return ": it ends too soon";
    if (strchr("/#", *after.data) || rtl_span_ends(before, "/") || rtl_span_ends(before, "#"))
        return ", which has no comments";
    if (*after.data == '\'' || rtl_span_ends(before, "'"))
        return ", whose texts are in double quotes";
    return "";
}

/* Of lists and objects, in text that was JSON up to there. */
static int depth_at(const char *text, const char *place)
{
    int depth = 0;
    bool in_string = false;
    for (const char *at = text; at < place; at++) {
        if (*at == '\\')
            at++;
        else if (*at == '"')
            in_string = !in_string;
        else if (!in_string)
            depth += (*at == '[' || *at == '{') - (*at == ']' || *at == '}');
    }
    return depth;
}

static void fail_at(const char *text, const char *place, struct rtl_error *err)
{
    size_t line = 1;
    const char *line_start = text;
    for (const char *at = text; at < place; at++) {
        if (*at == '\n' || (*at == '\r' && at[1] != '\n')) {
            line++;
            line_start = at + 1;
        }
    }
    if (!rtl_span_trim(rtl_span_of(text)).size)
        rtl_error_set(err, "it is empty");
    else if (depth_at(text, place) >= CJSON_NESTING_LIMIT)
        rtl_error_set(err, "line %zu: nested over %d levels deep", line, CJSON_NESTING_LIMIT);
    else
        rtl_error_set(err, "line %zu, column %zu: not valid JSON%s", line,
                      (size_t)(place - line_start) + 1, likely_cause(text, place));
}

/* cJSON keeps both of two equal keys, and finds the first; a reader expects the last. */
static bool check_keys(const cJSON *value, struct rtl_error *err)
{
    size_t count = 0;
    for (const cJSON *item = value->child; item; item = item->next) {
        if (item->string && ++count > KEY_LIMIT)
            return rtl_fail(err, "an object has over %d keys", KEY_LIMIT);
        if (item->string && cJSON_GetObjectItemCaseSensitive(value, item->string) != item)
            return rtl_fail(err, "\"%.60s\" is given twice", item->string);
        if (!check_keys(item, err))
            return false;
    }
    return true;
}

cJSON *rtl_parse_strict_json(const char *text, struct rtl_error *err)
{
    const char *end = text;
    cJSON *document = cJSON_ParseWithOpts(text, &end, true);
    if (!document)
        fail_at(text, end, err);
    if (!document || check_keys(document, err))
        return document;
    cJSON_Delete(document);
    return NULL;
}
