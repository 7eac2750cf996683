/* A set of operator models, which tell a call's FLOPs and bytes from its arguments. */
#include "analysis/operators/operators.h"

#include "analysis/operators/catalog.h"
#include "analysis/operators/types.h"
#include "text/pattern.h"

#include <math.h>

struct added {
    struct rtl_model model;
    const char *name;            /* or the text of the pattern */
    struct rtl_pattern *pattern; /* or NULL */
};

struct rtl_operators {
    struct rtl_catalog catalog; /* whose arena holds the added ones too */
    RTL_ARRAY(struct added *) added;
};

struct rtl_operators *rtl_operators_create(void)
{
    struct rtl_operators *set = calloc(1, sizeof *set);
    if (set && rtl_catalog_load(&set->catalog))
        return set;
    rtl_operators_destroy(set);
    return NULL;
}

void rtl_operators_destroy(struct rtl_operators *set)
{
    if (!set)
        return;
    rtl_operators_keep(set, 0);
    free(set->added.items);
    rtl_catalog_free(&set->catalog);
    free(set);
}

static struct rtl_model *find_model(const struct rtl_operators *set, const char *name)
{
    for (size_t i = set->added.count; i-- > 0;) {
        struct added *added = set->added.items[i];
        if (added->pattern ? rtl_pattern_found(added->pattern, name)
                           : strcmp(added->name, name) == 0)
            return &added->model;
    }
    return rtl_catalog_find(&set->catalog, name);
}

const struct rtl_operator *rtl_operators_find(const struct rtl_operators *set, const char *name)
{
    return (const struct rtl_operator *)find_model(set, name);
}

const char *rtl_operators_category(const struct rtl_operators *set, const char *name,
                                   const char *first_kernel)
{
    static const char *const native_kinds[] = {"elementwise", "reduce", "multi_tensor_apply"};
    const struct rtl_operator *known = rtl_operators_find(set, name);
    if (known)
        return known->category;
    struct rtl_span kernel = rtl_span_of(first_kernel);
    for (size_t i = 0; i < RTL_COUNT(native_kinds); i++)
        if (rtl_span_starts(kernel, "void at::native") && rtl_span_has(kernel, native_kinds[i]))
            return native_kinds[i];
    return "other";
}

const char *rtl_operators_name(const struct rtl_operators *set, size_t index)
{
    size_t built_in = set->catalog.named.count;
    if (index < built_in)
        return rtl_strtab_text(&set->catalog.names, (rtl_str)index + 1);
    return index - built_in < set->added.count ? set->added.items[index - built_in]->name : NULL;
}

/* A negative count comes from sizes that make no sense, so it is as good as none. */
static double count_named(const struct rtl_run *run, const char *name)
{
    double count = rtl_value_number(rtl_run_variable(run, name));
    return count >= 0 ? count : NAN;
}

static bool run_formula(const struct rtl_model *model, const struct rtl_call *call,
                        enum rtl_pass pass, struct rtl_arena *arena, struct rtl_work *work,
                        struct rtl_error *err)
{
    struct rtl_run run;
    if (!rtl_formula_run(model->formula, call, arena, &run))
        return !run.out_of_memory || rtl_fail_memory(err);
    double flops = count_named(&run, pass == RTL_PASS_OWN ? "flops" : "backward_flops");
    if (isnan(flops))
        return true;
    struct rtl_value precision = rtl_run_variable(&run, "precision");
    *work = (struct rtl_work){
        .known = true,
        .flops = flops,
        .bytes = count_named(&run, pass == RTL_PASS_OWN ? "bytes" : "backward_bytes"),
        .compute_spec = rtl_compute_spec_of(
            model->matrix, precision.kind == RTL_VALUE_TEXT ? precision.text : NULL),
    };
    work->parameters = rtl_run_parameters(&run, &work->parameter_count);
    return work->parameters || rtl_fail_memory(err);
}

bool rtl_operators_evaluate(struct rtl_operators *set, const struct rtl_operator *summary,
                            const struct rtl_call *call, enum rtl_pass pass,
                            struct rtl_arena *arena, struct rtl_work *work, struct rtl_error *err)
{
    struct rtl_model *model = (struct rtl_model *)summary;
    *work = (struct rtl_work){.flops = NAN, .bytes = NAN};
    if (!summary || !summary->has_model || (pass == RTL_PASS_BACKWARD && !summary->has_backward))
        return true;
    if (model->code)
        return model->code(model->context, call, arena, work, err);
    if (model->forward)
        return !call->forward ||
               rtl_operators_evaluate(set, rtl_operators_find(set, model->forward), call->forward,
                                      RTL_PASS_BACKWARD, arena, work, err);
    return rtl_catalog_compile(&set->catalog, model, err) &&
           run_formula(model, call, pass, arena, work, err);
}

struct rtl_value rtl_work_parameter(const struct rtl_work *work, const char *name)
{
    for (size_t i = 0; i < work->parameter_count; i++)
        if (strcmp(work->parameters[i].name, name) == 0)
            return work->parameters[i].value;
    return RTL_NONE;
}

static bool start_like(struct rtl_operators *set, const char *name, struct rtl_model *model,
                       struct rtl_error *err)
{
    struct rtl_model *like = find_model(set, name);
    if (!like)
        return rtl_fail(err, "like: there is no operator '%.200s'", name);
    if (!rtl_catalog_compile(&set->catalog, like, err))
        return false;
    *model = *like;
    /* Or else it would be taken for one that is yet to be implied. */
    if (like->summary.has_model && !like->summary.family)
        model->summary.family = "";
    return true;
}

static bool add_formulas(struct rtl_arena *arena, const struct rtl_operator_definition *definition,
                         struct rtl_model *model, struct rtl_error *err)
{
    struct rtl_formula *formula =
        model->formula ? rtl_formula_copy(model->formula) : rtl_formula_create(arena);
    if (!formula)
        return rtl_fail_memory(err);
    if (!rtl_formula_assigns(formula, "precision") &&
        !rtl_formula_assign(formula, rtl_span_of("precision"), rtl_span_of("types[0]"), err))
        return false;
    for (size_t i = 0; i < definition->assignment_count; i++) {
        const struct rtl_assignment *assignment = &definition->assignments[i];
        struct rtl_span name = rtl_span_of(assignment->name);
        if (!rtl_formula_assign(formula, name, rtl_span_of(assignment->expression), err) ||
            (assignment->shown && !rtl_formula_show(formula, name, err)))
            return rtl_error_prefix(err, "%.*s", RTL_SPAN_ARGS(name));
    }
    if (!rtl_formula_assigns(formula, "flops"))
        return rtl_fail(err,
                        "\"flops\" is missing; give \"0\" for an operator that only moves data");
    model->formula = formula;
    model->code = NULL;
    model->forward = NULL;
    model->summary.has_model = true;
    model->summary.has_backward = rtl_formula_assigns(formula, "backward_flops");
    return true;
}

/* Leaves `*copy` alone if there is no text. */
static bool copy_text(struct rtl_arena *arena, const char *text, const char **copy)
{
    return !text || (*copy = rtl_arena_copy(arena, text, strlen(text)));
}

/* A family is part of a sheet's name, and so of a file's. */
static bool check_family(const char *family, struct rtl_error *err)
{
    static const char allowed[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_- ";
    if (!family || (!family[strspn(family, allowed)] && strlen(family) <= 27))
        return true;
    return rtl_fail(err,
                    "'%.60s' cannot name a sheet; give a \"family\" of up to 27 letters, "
                    "digits, blanks, - and _",
                    family);
}

static bool describe(struct rtl_arena *arena, const struct rtl_operator_definition *definition,
                     struct rtl_model *model, struct rtl_error *err)
{
    struct rtl_operator *summary = &model->summary;
    const char *unit = definition->unit;
    if (unit && strcasecmp(unit, "matrix") != 0 && strcasecmp(unit, "vector") != 0)
        return rtl_fail(err, "unit: '%.60s' is neither matrix nor vector", unit);
    if (unit)
        model->matrix = strcasecmp(unit, "matrix") == 0;
    if (definition->category)
        summary->family = summary->backward_category = NULL;
    if (!copy_text(arena, definition->category, &summary->category) ||
        !copy_text(arena, definition->family, &summary->family))
        return rtl_fail_memory(err);
    if (!summary->category || !*summary->category)
        return rtl_fail(err, "\"category\" is missing");
    if (!rtl_model_settle(model, arena))
        return rtl_fail_memory(err);
    if (summary->has_backward && definition->category && summary->family &&
        !(summary->backward_category = rtl_arena_format(arena, "%s_bwd", summary->family)))
        return rtl_fail_memory(err);
    return check_family(summary->family, err);
}

static bool build_model(struct rtl_operators *set, const struct rtl_operator_definition *definition,
                        struct rtl_model *model, struct rtl_error *err)
{
    struct rtl_arena *arena = &set->catalog.arena;
    if (definition->like && !start_like(set, definition->like, model, err))
        return false;
    if (definition->assignment_count && !add_formulas(arena, definition, model, err))
        return false;
    if (definition->code) {
        model->code = definition->code;
        model->context = rtl_arena_copy(arena, definition->context, definition->context_size);
        model->forward = NULL;
        model->summary.has_model = true;
        model->summary.has_backward = false;
        if (!model->context)
            return rtl_fail_memory(err);
    }
    return describe(arena, definition, model, err);
}

bool rtl_operators_add(struct rtl_operators *set, const struct rtl_operator_definition *definition,
                       struct rtl_error *err)
{
    const char *name = definition->name ? definition->name : definition->pattern;
    if (!name || !*name || (definition->name && definition->pattern))
        return rtl_fail(err, "give either a \"name\" or a \"pattern\"");
    struct added *added = rtl_arena_alloc(&set->catalog.arena, sizeof *added);
    if (!added || !RTL_RESERVE(&set->added, set->added.count + 1))
        return rtl_fail_memory(err);
    *added = (struct added){0};
    if (!copy_text(&set->catalog.arena, name, &added->name))
        return rtl_fail_memory(err);
    if (!build_model(set, definition, &added->model, err))
        return false;
    if (!definition->name && !rtl_pattern_compile(name, &added->pattern, err))
        return rtl_error_prefix(err, "pattern");
    set->added.items[set->added.count++] = added;
    return true;
}

size_t rtl_operators_added(const struct rtl_operators *set)
{
    return set->added.count;
}

void rtl_operators_keep(struct rtl_operators *set, size_t added)
{
    while (set->added.count > added)
        rtl_pattern_destroy(set->added.items[--set->added.count]->pattern);
}
