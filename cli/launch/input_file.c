/* The file of -i, in any of its three forms, as one JSON document. */
#include "launch/input_file.h"

#include "base/span.h"
#include "inputs/json_file.h"
#include "launch/yaml.h"
#include "text/escape.h"

#include <stdlib.h>

enum { MOST_JOBS = 1000 };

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
                                : yaml_parse(text, err);
    cJSON *plans = document && check_plans(cJSON_GetObjectItemCaseSensitive(document, "jobs"), err)
                       ? cJSON_DetachItemFromObjectCaseSensitive(document, "jobs")
                       : NULL;
    cJSON_Delete(document);
    free(text);
    return plans;
}
