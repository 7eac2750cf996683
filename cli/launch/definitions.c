/* The file of -E: more counters, in either of rocprofv3's layouts. */
#include "launch/definitions.h"

#include "inputs/json_file.h"
#include "launch/yaml.h"
#include "text/number.h"

#include <stdlib.h>

enum { HIGHEST_EVENT = 511, LONGEST_NAME = 64 };

static const cJSON *member(const cJSON *map, const char *key)
{
    return cJSON_GetObjectItemCaseSensitive(map, key);
}

static const char *text_of(const cJSON *map, const char *key)
{
    return cJSON_GetStringValue(member(map, key));
}

/* Several may be joined by slashes. */
static bool names_gpu(const char *list, const struct rtl_counter_catalog *catalog)
{
    return list && strstr(list, rtl_architecture_names[catalog->architecture]);
}

static bool add(struct rtl_counter_catalog *catalog, const char *name, const cJSON *counter,
                const cJSON *definition, struct rtl_error *err)
{
    const char *meaning = text_of(counter, "description"), *event = text_of(definition, "event");
    struct rtl_counter_definition added = {name, meaning ? meaning : "",
                                           text_of(definition, "expression"),
                                           .block = text_of(definition, "block")};
    int64_t number = -1;
    if (!name || !*name || rtl_is_digit(*name) || strlen(name) > LONGEST_NAME ||
        name[strspn(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_")])
        return rtl_fail(err,
                        "'%.80s' cannot be a counter's name; use up to %d letters, digits and _",
                        name ? name : "", LONGEST_NAME);
    if (!added.formula &&
        !(added.block && event && rtl_parse_integer(rtl_span_of(event), &number) && number >= 0 &&
          number <= HIGHEST_EVENT))
        return rtl_fail(err, "%s needs an expression, or a block and an event from 0 to %d", name,
                        HIGHEST_EVENT);
    added.event = (int)number;
    return RTL_PUSH(&catalog->extra, added) || rtl_fail_memory(err);
}

/* From 7.0: a name, and definitions that each list their architectures. */
static bool add_listed(struct rtl_counter_catalog *catalog, const cJSON *counter,
                       struct rtl_error *err)
{
    const cJSON *definitions = member(counter, "definitions"), *definition, *gpu;
    if (!cJSON_IsArray(definitions))
        return rtl_fail(err, "one of its counters has no list called definitions");
    cJSON_ArrayForEach(definition, definitions)
    {
        const cJSON *gpus = member(definition, "architectures");
        bool is_ours = names_gpu(cJSON_GetStringValue(gpus), catalog);
        cJSON_ArrayForEach(gpu, gpus) is_ours |= names_gpu(cJSON_GetStringValue(gpu), catalog);
        if (is_ours)
            return add(catalog, text_of(counter, "name"), counter, definition, err);
    }
    return true;
}

/* Before: maps from names, and then from architectures. */
static bool add_keyed(struct rtl_counter_catalog *catalog, const cJSON *counter,
                      struct rtl_error *err)
{
    const cJSON *gpus = member(counter, "architectures"), *definition;
    if (!cJSON_IsObject(gpus))
        return rtl_fail(err, "%.80s has no map called architectures", counter->string);
    cJSON_ArrayForEach(definition, gpus) if (names_gpu(definition->string, catalog)) return add(
        catalog, counter->string, counter, definition, err);
    return true;
}

bool definitions_read(const char *path, struct rtl_counter_catalog *catalog, cJSON **document,
                      struct rtl_error *err)
{
    char *text = rtl_read_small_text(path, err);
    *document = text ? yaml_parse(text, err) : NULL;
    free(text);
    const cJSON *listed = member(member(*document, "rocprofiler-sdk"), "counters"),
                *counters = listed ? listed : *document;
    bool ok =
        *document && ((counters->child && (listed ? cJSON_IsArray : cJSON_IsObject)(counters)) ||
                      rtl_fail(err, "it defines no counter"));
    for (const cJSON *counter = ok ? counters->child : NULL; ok && counter; counter = counter->next)
        ok = (listed ? add_listed : add_keyed)(catalog, counter, err);
    return ok || rtl_error_prefix(err, "%s", path);
}
