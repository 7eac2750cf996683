/* Finds a formula's variables by name. */
#include "analysis/operators/formula/internal.h"

#include <ctype.h>

/* The count of variables if there is none of this name. */
static uint32_t find_variable(const struct rtl_formula *formula, struct rtl_span name)
{
    uint32_t i = 0;
    while (i < formula->variable_count && !rtl_span_is(name, formula->variables[i].name))
        i++;
    return i;
}

bool rtl_formula_variable(struct rtl_formula *formula, struct rtl_span name, uint32_t *variable,
                          struct rtl_error *err)
{
    *variable = find_variable(formula, name);
    if (*variable < formula->variable_count)
        return true;
    if (*variable == RTL_VARIABLE_LIMIT)
        return rtl_fail(err, "a model may have %d names at most", RTL_VARIABLE_LIMIT);
    formula->variables[*variable].name = rtl_arena_copy(formula->arena, name.data, name.size);
    if (!formula->variables[*variable].name)
        return rtl_fail_memory(err);
    formula->variable_count++;
    return true;
}

struct rtl_span rtl_leading_name(struct rtl_span text)
{
    size_t size = 0;
    for (; size < text.size; size++) {
        unsigned char c = (unsigned char)text.data[size];
        if (c > 0x7f || !(c == '_' || isalpha(c) || (size && isdigit(c))))
            break;
    }
    return (struct rtl_span){text.data, size};
}

bool rtl_formula_assigns(const struct rtl_formula *formula, const char *name)
{
    uint32_t variable = find_variable(formula, rtl_span_of(name));
    return variable < formula->variable_count && formula->variables[variable].assigned;
}

struct rtl_value rtl_run_variable(const struct rtl_run *run, const char *name)
{
    uint32_t variable = find_variable(run->formula, rtl_span_of(name));
    return variable < run->formula->variable_count ? run->variables[variable] : RTL_NONE;
}
