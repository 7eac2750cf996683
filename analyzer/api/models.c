/* The public functions of rtl/models.h. */
#include "rtl/models.h"

#include "analysis/operators/types.h"
#include "api/api.h"
#include "inputs/settings.h"

#include <math.h>

static const struct rtl_cost unknown_cost = {NAN, NAN, NULL, NULL, NAN, NAN, false};

struct rtl_models *rtl_open_models(void)
{
    struct rtl_models *models = rtl_api_allocate(sizeof *models);
    if (!models || RTL_API_EXPECT(models->set = rtl_operators_create(), "out of memory"))
        return models;
    free(models);
    return NULL;
}

void rtl_close_models(struct rtl_models *models)
{
    if (!models)
        return;
    rtl_operators_destroy(models->set);
    rtl_arena_free(&models->last_cost);
    free(models);
}

static bool add_with(bool (*add)(const char *, struct rtl_operators *, struct rtl_error *),
                     struct rtl_models *models, const char *source)
{
    locale_t previous = rtl_api_enter();
    bool ok = add(source, models->set, rtl_api_error());
    rtl_api_leave(previous);
    return ok;
}

bool rtl_add_model_file(struct rtl_models *models, const char *path)
{
    return RTL_API_GIVEN(models && path) && add_with(rtl_extension_read, models, path);
}

bool rtl_add_model_json(struct rtl_models *models, const char *json)
{
    return RTL_API_GIVEN(models && json) && add_with(rtl_extension_parse, models, json);
}

/* Leaves `*json` NULL for what is not recorded. False when out of memory. */
static bool spell(struct rtl_arena *arena, struct rtl_value list, const char **json)
{
    return list.kind == RTL_VALUE_NONE || (*json = rtl_api_json_of_value(arena, list));
}

static bool spell_call(struct rtl_arena *arena, const struct rtl_call *call,
                       struct rtl_operator_call *to)
{
    struct rtl_value *kernels = rtl_arena_alloc(arena, (call->kernel_count + 1) * sizeof *kernels);
    for (size_t i = 0; kernels && i < call->kernel_count; i++)
        kernels[i] = rtl_value_text(call->kernels[i]);
    *to = (struct rtl_operator_call){
        .size = sizeof *to, .name = call->name, .annotation = call->annotation};
    return kernels && spell(arena, call->dims, &to->dims) &&
           spell(arena, call->types, &to->types) && spell(arena, call->strides, &to->strides) &&
           spell(arena, call->values, &to->values) &&
           spell(arena, rtl_value_tuple(kernels, call->kernel_count), &to->kernels);
}

static bool take_cost(struct rtl_arena *arena, const struct rtl_cost *cost, struct rtl_work *work,
                      struct rtl_error *err)
{
    const char *spec = cost->compute_spec;
    enum rtl_unit unit;
    enum rtl_precision precision;
    if (isnan(cost->flops))
        return true;
    if (cost->flops < 0 || cost->bytes < 0 || isinf(cost->flops) || isinf(cost->bytes))
        return rtl_fail(err, "flops and bytes must be finite, and not negative");
    if (spec && !rtl_compute_spec_parse(spec, &unit, &precision))
        return rtl_fail(err, "'%.60s' is not a compute spec such as matrix_bf16", spec);
    *work = (struct rtl_work){.known = true, .flops = cost->flops, .bytes = cost->bytes};
    if (spec && !(work->compute_spec = rtl_arena_copy(arena, spec, strlen(spec))))
        return rtl_fail_memory(err);
    return !cost->parameters || rtl_api_parameters_of_json(arena, cost->parameters, work, err);
}

static bool call_function(void *context, const struct rtl_call *call, struct rtl_arena *arena,
                          struct rtl_work *work, struct rtl_error *err)
{
    const struct rtl_function_model *model = context;
    struct rtl_operator_call spelled;
    struct rtl_cost cost = unknown_cost;
    if (!spell_call(arena, call, &spelled))
        return rtl_fail_memory(err);
    if (!model->function(model->context, &spelled, &cost))
        return rtl_fail(err, "the model of %.200s failed", call->name);
    return take_cost(arena, &cost, work, err) ||
           rtl_error_prefix(err, "the model of %.200s", call->name);
}

bool rtl_add_model_function(struct rtl_models *models, const struct rtl_function_model *given)
{
    struct rtl_function_model model;
    if (!rtl_api_take(&model, sizeof model, given) || !RTL_API_GIVEN(models && model.function))
        return false;
    const struct rtl_operator_definition definition = {.name = model.name,
                                                       .pattern = model.pattern,
                                                       .category = model.category,
                                                       .family = model.family,
                                                       .code = call_function,
                                                       .context = &model,
                                                       .context_size = sizeof model};
    locale_t previous = rtl_api_enter();
    bool ok = rtl_operators_add(models->set, &definition, rtl_api_error());
    rtl_api_leave(previous);
    return ok;
}

const char *rtl_operator_name(const struct rtl_models *models, size_t index)
{
    return models ? rtl_operators_name(models->set, index) : NULL;
}

const char *rtl_operator_category(const struct rtl_models *models, const char *name)
{
    if (!RTL_API_GIVEN(models && name))
        return NULL;
    locale_t previous = rtl_api_enter();
    const char *category = rtl_operators_category(models->set, name, NULL);
    rtl_api_leave(previous);
    return category;
}

const char *rtl_gpu_name(size_t index)
{
    return rtl_peaks_name(index);
}

bool rtl_api_check_dtype(const char *dtype)
{
    return !dtype || rtl_element_type_named(dtype) ||
           rtl_fail(rtl_api_error(), "dtype: '%.60s' is not a type such as bf16 or float32", dtype);
}

bool rtl_api_give_cost(const struct rtl_work *work, const struct rtl_roofline *roofline,
                       double simulated_us, struct rtl_arena *arena, struct rtl_cost *cost,
                       size_t size)
{
    struct rtl_cost known = unknown_cost;
    if (work && work->known) {
        known = (struct rtl_cost){
            .flops = work->flops,
            .bytes = work->bytes,
            .compute_spec = work->compute_spec,
            .parameters = rtl_api_json_of_named(arena, work->parameters, work->parameter_count),
            .roofline_us = roofline ? roofline->time_us : NAN,
            .simulated_us = simulated_us,
            .compute_bound = roofline && roofline->compute_bound,
        };
        if (!known.parameters)
            return rtl_fail_memory(rtl_api_error());
    }
    rtl_api_give(cost, size, &known, sizeof known);
    return true;
}

static bool check_list(const char *name, const char *text, struct rtl_value parsed,
                       struct rtl_error *err)
{
    return !text || rtl_value_is_sequence(parsed) ||
           rtl_fail(err, "%s: '%.60s' is not a JSON list", name, text);
}

static bool read_kernels(struct rtl_arena *arena, const char *json, struct rtl_call *call,
                         struct rtl_error *err)
{
    struct rtl_value list;
    if (!rtl_value_parse(arena, rtl_span_of(json), &list))
        return rtl_fail_memory(err);
    const char **names = rtl_arena_alloc(arena, (list.count + 1) * sizeof *names);
    if (!names)
        return rtl_fail_memory(err);
    for (size_t i = 0; i < list.count; i++)
        names[i] = list.items[i].kind == RTL_VALUE_TEXT ? list.items[i].text : "";
    call->kernels = names;
    call->kernel_count = list.count;
    return check_list("kernels", json, list, err);
}

static bool read_call(struct rtl_arena *arena, const struct rtl_operator_call *given,
                      struct rtl_call *call, struct rtl_error *err)
{
    const struct rtl_argument_texts texts = {given->dims, given->types, given->strides,
                                             given->values};
    *call = (struct rtl_call){.name = given->name, .annotation = given->annotation};
    if (!rtl_call_parse(call, &texts, arena))
        return rtl_fail_memory(err);
    return check_list("dims", texts.dims, call->dims, err) &&
           check_list("types", texts.types, call->types, err) &&
           check_list("strides", texts.strides, call->strides, err) &&
           check_list("values", texts.values, call->values, err) &&
           read_kernels(arena, given->kernels, call, err) && rtl_api_check_dtype(given->dtype) &&
           (!given->dtype || rtl_call_assume_type(call, given->dtype, arena) ||
            rtl_fail_memory(err));
}

static bool estimate(struct rtl_operators *set, const struct rtl_operator_call *given,
                     struct rtl_arena *arena, struct rtl_cost *cost, size_t size)
{
    const struct rtl_operator *model = rtl_operators_find(set, given->name);
    enum rtl_pass pass = given->backward ? RTL_PASS_BACKWARD : RTL_PASS_OWN;
    struct rtl_error *err = rtl_api_error();
    struct rtl_peaks peaks = {0};
    struct rtl_call call;
    struct rtl_work work;
    struct rtl_roofline roofline;
    if ((given->gpu && !rtl_peaks_read(given->gpu, &peaks, err)) ||
        !read_call(arena, given, &call, err) ||
        !rtl_operators_evaluate(set, model, &call, pass, arena, &work, err))
        return false;
    bool bounded = rtl_roofline_of(&peaks, &work, &roofline);
    return rtl_api_give_cost(&work, bounded ? &roofline : NULL,
                             bounded ? rtl_simulated_us(&peaks, model, pass, &work) : NAN, arena,
                             cost, size);
}

bool rtl_estimate_call(struct rtl_models *models, const struct rtl_operator_call *given,
                       struct rtl_cost *cost, size_t size)
{
    struct rtl_operator_call call;
    if (!rtl_api_take(&call, sizeof call, given) || !RTL_API_GIVEN(models && call.name && cost))
        return false;
    /* An arena of its own, since a model's function may ask for another estimate. */
    struct rtl_arena arena = {0};
    locale_t previous = rtl_api_enter();
    bool ok = estimate(models->set, &call, &arena, cost, size);
    rtl_api_leave(previous);
    rtl_arena_free(&models->last_cost);
    models->last_cost = arena;
    return ok;
}
