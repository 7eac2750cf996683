/* What people type: files of jobs and of counters, triggers, and operator models. */
#include "targets.h"

#include "analysis/counters/groups.h"
#include "analysis/operators/formula/formula.h"
#include "collector/sinks/triggers/conditions.h"
#include "inputs/settings.h"
#include "launch/definitions.h"
#include "launch/plans.h"

#include <stdlib.h>

extern const struct cli_command cli_trace;

/* The first byte tells the form. */
void fuzz_jobs(struct rtl_span bytes)
{
    const char *name = rtl_span_starts(bytes, "{")   ? "jobs.json"
                       : rtl_span_starts(bytes, "#") ? "jobs.txt"
                                                     : "jobs.yaml";
    char *words[] = {"-i", (char *)fuzz_file(name, bytes), "true", NULL};
    struct cli_call call = {.command = &cli_trace, .program = "fuzz", .compat = bytes.size % 2};
    struct plans plans = {0};
    struct rtl_error err;
    if (cli_parse(&call, words, &err) == CLI_PARSED && plans_make(&plans, &call, &err))
        plans_write_config(plans.items, "/dev/null", &err);
    plans_free(&plans);
    cli_release(&call);
}

void fuzz_counters(struct rtl_span bytes)
{
    struct rtl_counter_catalog catalog;
    struct rtl_counter_groups groups = {0};
    struct rtl_arena arena = {0};
    struct rtl_error err;
    cJSON *document;
    rtl_counter_catalog_init(&catalog, "gfx942", 304);
    definitions_read(fuzz_file("counters.yaml", bytes), &catalog, &document, &err);
    for (size_t i = 0; i < catalog.extra.count; i++) {
        struct rtl_recipe recipe;
        struct rtl_derivation derivation;
        const char *name = catalog.extra.items[i].name;
        if (rtl_counter_groups_add(&groups, &catalog, name, &err) &&
            rtl_recipe_of(&catalog, name, &recipe, &err) &&
            rtl_derivation_parse(&derivation, rtl_span_of(recipe.formula), &arena, &err))
            rtl_derivation_run(&derivation, (const double[RTL_MOST_INGREDIENTS]){3, 2, 1});
    }
    rtl_arena_free(&arena);
    rtl_counter_groups_free(&groups);
    free(catalog.extra.items);
    cJSON_Delete(document);
}

void fuzz_triggers(struct rtl_span bytes)
{
    char *text = strndup(bytes.data, bytes.size);
    if (text)
        conditions_parse(&(struct meter_limits){0}, text, &(struct rtl_error){0});
    free(text);
}

static void run_formula(struct rtl_span expression, const char *dims)
{
    const struct rtl_argument_texts texts = {dims, "['float', 'c10::BFloat16', 'Scalar']", dims,
                                             "['', '[1, 2]', 'True']"};
    struct rtl_arena arena = {0};
    struct rtl_call call = {.name = "aten::mm"};
    struct rtl_run run;
    struct rtl_error err;
    struct rtl_formula *formula = rtl_formula_create(&arena);
    if (formula && rtl_call_parse(&call, &texts, &arena) &&
        rtl_formula_assign(formula, rtl_span_of("x"), expression, &err) &&
        rtl_formula_run(formula, &call, &arena, &run))
        rtl_value_literal(&arena, rtl_run_variable(&run, "x"));
    rtl_arena_free(&arena);
}

/* A whole extension file; or an expression, and on the next line its call's sizes. */
void fuzz_expression(struct rtl_span bytes)
{
    char *text = strndup(bytes.data, bytes.size);
    struct rtl_operators *set = text && *text == '{' ? rtl_operators_create() : NULL;
    if (set)
        rtl_extension_parse(text, set, &(struct rtl_error){0});
    else if (text)
        run_formula((struct rtl_span){text, strcspn(text, "\n")}, strchrnul(text, '\n'));
    rtl_operators_destroy(set);
    free(text);
}
