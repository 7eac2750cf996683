/* The plans that a command line and its -i file come to, and a plan as such a file again. */
#include "launch/plans.h"

#include "io/output.h"
#include "launch/command_line.h"
#include "launch/counting.h"
#include "launch/input_file.h"
#include "spool/settings.h"
#include "text/escape.h"

static bool is_list(const struct rtl_option *option)
{
    return option->type == RTL_OPTION_TEXTS;
}

static bool is_switch(const struct rtl_option *option)
{
    return option->type == RTL_OPTION_FLAG || option->type == RTL_OPTION_BOOLEAN;
}

static bool is_for_a_job(const struct rtl_option *option)
{
    return option->letter != 'i' && option->letter != 'v' && option->letter != 'L' &&
           strcmp(option->name, "doctor") != 0;
}

static bool is_on(const struct rtl_given_option *setting)
{
    bool on = false;
    return rtl_option_set(setting->option, &on, setting->text, &(struct rtl_error){0}) && on;
}

/* A list within a list begins anew, as an option does that is given again. */
static bool flatten(struct plans *plans, const struct rtl_option *option, const cJSON *value,
                    bool continues, struct rtl_given_options *settings, struct rtl_error *err)
{
    if (cJSON_IsObject(value) || (cJSON_IsArray(value) && !is_list(option)))
        return rtl_fail(err, "it takes %s", is_list(option) ? "a list of values" : "one value");
    for (const cJSON *item = value->child; item; item = item->next)
        if (!flatten(plans, option, item, item != value->child, settings, err))
            return false;
    if (cJSON_IsArray(value) || cJSON_IsNull(value))
        return true;
    const char *text = cJSON_IsString(value) ? value->valuestring
                       : cJSON_IsBool(value)
                           ? (cJSON_IsTrue(value) ? "true" : "false")
                           : rtl_arena_format(&plans->texts, "%.17g", value->valuedouble);
    return (text && RTL_PUSH(settings, (struct rtl_given_option){option, text, continues})) ||
           rtl_fail_memory(err);
}

static bool apply(struct cli_call *call, const struct rtl_given_option *setting,
                  struct rtl_error *err)
{
    const struct rtl_options options = cli_options_of(call);
    void *field;
    rtl_option_named(&options, setting->option->name, strlen(setting->option->name), &field);
    return rtl_option_set(setting->option, field, setting->text, err) &&
           (RTL_PUSH(&call->given, *setting) || rtl_fail_memory(err));
}

static bool agree(const struct cli_call *call, const struct rtl_given_options *from_file)
{
    size_t matched = 0;
    for (size_t i = 0; i < call->given.count; i++) {
        const struct rtl_given_option *typed = &call->given.items[i];
        if (typed->option != from_file->items->option)
            continue;
        if (matched == from_file->count)
            return false;
        const struct rtl_given_option *other = &from_file->items[matched++];
        if (is_switch(typed->option) ? is_on(typed) != is_on(other)
                                     : strcmp(typed->text, other->text) != 0)
            return false;
    }
    return matched == from_file->count;
}

static bool take_key(struct plans *plans, struct cli_call *call, const cJSON *value,
                     struct rtl_error *err)
{
    const struct rtl_options options = cli_options_of(call);
    const char *key = value->string;
    const struct rtl_option *option = rtl_option_named(&options, key, strlen(key), NULL);
    struct rtl_given_options settings = {0};
    if (!option || !is_for_a_job(option))
        return rtl_fail(err, "a job has no such option; see '%s --help'", call->program);
    bool ok = flatten(plans, option, value, false, &settings, err);
    if (ok && settings.count && trace_given(call, option->name))
        ok = agree(call, &settings) ||
             rtl_fail(err, "the command line gives --%s another value; drop one", option->name);
    else
        for (size_t i = 0; ok && i < settings.count; i++)
            ok = apply(call, &settings.items[i], err);
    free(settings.items);
    return ok;
}

static bool take_options(struct plans *plans, struct cli_call *call, const struct cli_call *typed,
                         const cJSON *job, struct rtl_error *err)
{
    *call = *typed;
    call->given = (struct rtl_given_options){0};
    call->args = calloc(1, sizeof(struct trace_args));
    const struct rtl_options options = cli_options_of(call);
    bool ok = call->args ? rtl_options_set_defaults(&options, err) : rtl_fail_memory(err);
    for (size_t i = 0; ok && i < typed->given.count; i++)
        ok = apply(call, &typed->given.items[i], err);
    for (const cJSON *value = job ? job->child : NULL; ok && value; value = value->next)
        ok = take_key(plans, call, value, err) || rtl_error_prefix(err, "%.60s", value->string);
    return ok;
}

bool plans_make(struct plans *plans, const struct cli_call *call, struct rtl_error *err)
{
    const char *path = ((const struct trace_args *)call->args)->input;
    if (path && !(plans->file = input_file_read(path, err)))
        return rtl_error_prefix(err, "%s", path);
    const size_t count = path ? (size_t)cJSON_GetArraySize(plans->file) : 1;
    const cJSON *job = path ? plans->file->child : NULL;
    const bool is_text = path && rtl_has_suffix(path, ".txt");
    if (!(plans->items = calloc(count, sizeof *plans->items)))
        return rtl_fail_memory(err);
    while (plans->count < count) {
        struct plan *plan = &plans->items[plans->count++];
        if (!take_options(plans, &plan->call, call, job, err) || !plan_make(plan, err))
            return path && !is_text ? rtl_error_prefix(err, "%s: job %zu", path, plans->count)
                                    : false;
        if (count > 1)
            snprintf(plan->pass, sizeof plan->pass, "pass_%zu", plans->count);
        else if (path && plan->args->counters.count)
            plan->pass_prefix = is_text ? "pmc" : "pass";
        job = job ? job->next : NULL;
    }
    return true;
}

void plans_free(struct plans *plans)
{
    for (size_t i = 0; i < plans->count; i++) {
        cli_release(&plans->items[i].call);
        free(plans->items[i].dialect.help);
        counting_free(plans->items[i].counting);
    }
    free(plans->items);
    cJSON_Delete(plans->file);
    rtl_arena_free(&plans->texts);
}

static void add_setting(cJSON *job, const struct rtl_given_option *setting, struct rtl_arena *arena)
{
    const struct rtl_option *option = setting->option;
    char key[64];
    snprintf(key, sizeof key, "%s", option->alias ? option->alias : option->name);
    for (char *dash = key; (dash = strchr(dash, '-'));)
        *dash = '_';
    cJSON *value = is_switch(option) ? cJSON_CreateBool(is_on(setting))
                                     : cJSON_CreateString(rtl_valid_utf8(arena, setting->text));
    if (!is_list(option)) {
        cJSON_DeleteItemFromObjectCaseSensitive(job, key);
        cJSON_AddItemToObject(job, key, value);
        return;
    }
    cJSON *list = cJSON_GetObjectItemCaseSensitive(job, key);
    list = list ? list : cJSON_AddArrayToObject(job, key);
    if (trace_option_lists_counters(option)) {
        if (!setting->continues)
            cJSON_AddItemToArray(list, cJSON_CreateArray());
        list = cJSON_GetArrayItem(list, cJSON_GetArraySize(list) - 1);
    }
    cJSON_AddItemToArray(list, value);
}

static void add_resolved(cJSON *resolved, const struct plan *plan, struct rtl_arena *arena)
{
    const char *mode = plan->mode ? plan->mode : spool_variable("RTL_MODE");
    char domains[SPOOL_DOMAIN_LIST_BYTES];
    spool_list_domains(plan->domains, domains);
    cJSON_AddStringToObject(resolved, "version", RTL_VERSION);
    cJSON_AddStringToObject(resolved, "tracer",
                            plan->handed_for ? rtl_valid_utf8(arena, plan->rocprofv3) : "rtl");
    cJSON_AddStringToObject(resolved, "mode", mode ? mode : spool_mode_name(SPOOL_DEFAULT_MODE));
    cJSON_AddStringToObject(resolved, "domains", domains);
    cJSON *formats = cJSON_AddArrayToObject(resolved, "output_format"),
          *command = cJSON_AddArrayToObject(resolved, "command");
    for (int format = 0; format < FORMATS; format++)
        if (plan->formats >> format & 1)
            cJSON_AddItemToArray(formats, cJSON_CreateString(trace_formats[format].name));
    char *names[COMMAND_NAMES];
    for (char *const *word = command_line_stored(plan, names); *word; word++)
        cJSON_AddItemToArray(command, cJSON_CreateString(rtl_valid_utf8(arena, *word)));
}

bool plans_write_config(const struct plan *plan, const char *path, struct rtl_error *err)
{
    struct rtl_arena arena = {0};
    struct rtl_output out = {0};
    cJSON *document = cJSON_CreateObject(), *job = cJSON_CreateObject();
    cJSON_AddItemToArray(cJSON_AddArrayToObject(document, "jobs"), job);
    for (size_t i = 0; i < plan->call.given.count; i++)
        if (is_for_a_job(plan->call.given.items[i].option))
            add_setting(job, &plan->call.given.items[i], &arena);
    add_resolved(cJSON_AddObjectToObject(document, "resolved"), plan, &arena);
    char *text = cJSON_Print(document);
    bool ok = text ? rtl_output_open(&out, path, NULL, err) : rtl_fail_memory(err);
    if (ok) {
        rtl_output_text(&out, text);
        rtl_output_char(&out, '\n');
        ok = rtl_output_commit(&out, err);
    }
    cJSON_free(text);
    cJSON_Delete(document);
    rtl_arena_free(&arena);
    return ok;
}
