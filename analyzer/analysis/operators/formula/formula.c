/* A formula's variables, statements and parameters. */
#include "analysis/operators/formula/internal.h"

#include <ctype.h>

struct rtl_formula *rtl_formula_create(struct rtl_arena *arena)
{
    static const char *const inputs[INPUTS] = {"name",    "dims",   "types",
                                               "strides", "values", "kernels"};
    struct rtl_formula *formula = rtl_arena_alloc(arena, sizeof *formula);
    if (!formula)
        return NULL;
    *formula = (struct rtl_formula){.arena = arena, .variable_count = INPUTS};
    for (size_t i = 0; i < INPUTS; i++) {
        formula->variables[i].name = inputs[i];
        formula->variables[i].assigned = true;
    }
    return formula;
}

struct rtl_formula *rtl_formula_copy(const struct rtl_formula *formula)
{
    struct rtl_formula *copy = rtl_arena_alloc(formula->arena, sizeof *copy);
    if (copy)
        *copy = *formula;
    return copy;
}

/* Takes from `list` what stands before its first comma. */
static struct rtl_span take_listed(struct rtl_span *list)
{
    const char *comma = list->size ? memchr(list->data, ',', list->size) : NULL;
    struct rtl_span item = comma ? rtl_span_between(list->data, comma) : *list;
    *list = rtl_span_after(*list, ",");
    return rtl_span_trim(item);
}

static bool variable_named(struct rtl_formula *formula, struct rtl_span name, uint32_t *variable,
                           struct rtl_error *err)
{
    if (!name.size || rtl_leading_name(name).size != name.size)
        return rtl_fail(err, "'%.*s' cannot be a name; use letters, digits and _",
                        RTL_SPAN_ARGS(name));
    return rtl_formula_variable(formula, name, variable, err);
}

static struct rtl_statement *add_statement(struct rtl_formula *formula, struct rtl_span expression,
                                           struct rtl_error *err)
{
    struct rtl_statement statement = {0};
    if (formula->statement_count == STATEMENT_LIMIT) {
        rtl_error_set(err, "a model may have %d expressions at most", STATEMENT_LIMIT);
        return NULL;
    }
    if (!rtl_expression_parse(formula, expression, &statement.expression, err))
        return NULL;
    formula->statements[formula->statement_count] = statement;
    return &formula->statements[formula->statement_count++];
}

bool rtl_formula_assign(struct rtl_formula *formula, struct rtl_span targets,
                        struct rtl_span expression, struct rtl_error *err)
{
    struct rtl_statement *statement = add_statement(formula, expression, err);
    if (!statement)
        return false;
    do {
        uint32_t variable;
        if (statement->target_count == ARGUMENT_LIMIT)
            return rtl_fail(err, "%d names at most can be set at once", ARGUMENT_LIMIT);
        if (!variable_named(formula, take_listed(&targets), &variable, err))
            return false;
        formula->variables[variable].assigned = true;
        statement->targets[statement->target_count++] = (uint8_t)variable;
    } while (targets.size);
    return true;
}

bool rtl_formula_require(struct rtl_formula *formula, struct rtl_span condition,
                         struct rtl_error *err)
{
    return add_statement(formula, condition, err) != NULL;
}

bool rtl_formula_show(struct rtl_formula *formula, struct rtl_span names, struct rtl_error *err)
{
    while (names.size) {
        struct rtl_span name = take_listed(&names);
        bool optional = rtl_span_ends(name, "?");
        uint32_t variable;
        name.size -= optional;
        if (!variable_named(formula, name, &variable, err))
            return false;
        if (!formula->variables[variable].assigned)
            return rtl_fail(err, "'%.*s' is not set", RTL_SPAN_ARGS(name));
        size_t place = 0;
        while (place < formula->parameter_count && formula->parameters[place].variable != variable)
            place++;
        formula->parameter_count += place == formula->parameter_count;
        formula->parameters[place].variable = (uint8_t)variable;
        formula->parameters[place].optional = optional;
    }
    return true;
}

const struct rtl_named_value *rtl_run_parameters(const struct rtl_run *run, size_t *count)
{
    const struct rtl_formula *formula = run->formula;
    struct rtl_named_value *shown =
        rtl_arena_alloc(run->arena, (formula->parameter_count + 1) * sizeof *shown);
    *count = 0;
    for (size_t i = 0; shown && i < formula->parameter_count; i++) {
        uint8_t variable = formula->parameters[i].variable;
        struct rtl_value value = run->variables[variable];
        if (value.kind != RTL_VALUE_NONE || !formula->parameters[i].optional)
            shown[(*count)++] = (struct rtl_named_value){formula->variables[variable].name, value};
    }
    return shown;
}
