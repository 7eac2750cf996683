/* The functions that read what frameworks and libraries spell out in names. */
#include "analysis/operators/catalog.h"

#include "analysis/operators/formula/internal.h"
#include "base/array.h"
#include "model/sites.h"
#include "text/number.h"

#include <fnmatch.h>
#include <stdio.h>

#define WITHOUT_ARGUMENTS \
    __attribute__((unused)) const struct rtl_value *arguments, __attribute__((unused)) size_t count

static struct rtl_value tensile_flag(const char *kernel, const char *plain, const char *transposed)
{
    if (strstr(kernel, plain))
        return rtl_value_bool(false);
    return strstr(kernel, transposed) ? rtl_value_bool(true) : RTL_NONE;
}

static bool read_transposes(const char *kernel, struct rtl_value flags[2])
{
    const char *last_word = strrchr(kernel, '_');
    if (fnmatch("*C???_A???_B???*", kernel, 0) == 0) {
        flags[0] = tensile_flag(kernel, "_Ailk_", "_Alik_");
        flags[1] = tensile_flag(kernel, "_Bljk_", "_Bjlk_");
        return true;
    }
    if (!rtl_span_starts(rtl_span_of(kernel), "nvjet") || !last_word || strlen(last_word) < 3)
        return false;
    flags[0] = rtl_value_bool(last_word[1] == 'T');
    flags[1] = rtl_value_bool(last_word[2] == 'T');
    return true;
}

struct rtl_value rtl_function_transposes(struct rtl_run *run, WITHOUT_ARGUMENTS)
{
    struct rtl_value kernels = run->variables[INPUT_KERNELS], *flags = rtl_run_items(run, 2);
    if (!flags || !rtl_run_visit(run, kernels))
        return RTL_NONE;
    for (size_t i = 0; i < kernels.count; i++)
        if (kernels.items[i].kind == RTL_VALUE_TEXT &&
            read_transposes(kernels.items[i].text, flags))
            return rtl_value_tuple(flags, 2);
    return RTL_NONE;
}

enum { SUMS = 4, PHASES = 2 };

/* A label follows `within`, or the start of the name. NULL labels are sums that are 0. */
static const struct step_form {
    const char *pattern;
    struct {
        const char *within, *labels[SUMS];
    } phases[PHASES];
} step_forms[] = {
    {"execute_*_context_*(sq*sk*sqsq*sqsk*)_generation_*(sq*sk*sqsq*sqsk*)*",
     {{"_context_", {"(sq", "sk", "sqsq", "sqsk"}},
      {"_generation_", {"(sq", "sk", "sqsq", "sqsk"}}}},
    {"step\\[*sqsq=*]*",
     {{"[", {"c_sq=", "c_sk=", "c_sqsq=", "c_sqsk="}},
      {"[", {"g_sq=", "g_sk=", "g_sqsq=", "g_sqsk="}}}},
    {"prefill\\[*sqsq=*]*", {{"[", {"tok=", " sk=", "sqsq=", "sqsk="}}, {"[", {NULL}}}},
    {"decode\\[*sqsq=*]*", {{"[", {NULL}}, {"[", {"tok=", " sk=", "sqsq=", "sqsk="}}}},
};

struct rtl_value rtl_function_step_sums(struct rtl_run *run, WITHOUT_ARGUMENTS)
{
    const char *step = run->call->annotation;
    const struct step_form *form = step_forms, *end = step_forms + RTL_COUNT(step_forms);
    if (!step || !rtl_run_visit(run, rtl_value_text(step)))
        return RTL_NONE;
    while (form < end && fnmatch(form->pattern, step, 0) != 0)
        form++;
    struct rtl_value *sums = form < end ? rtl_run_items(run, (size_t)PHASES * SUMS) : NULL;
    for (size_t i = 0; sums && i < (size_t)PHASES * SUMS; i++) {
        struct rtl_span part = rtl_span_after(rtl_span_of(step), form->phases[i / SUMS].within);
        const char *label = form->phases[i / SUMS].labels[i % SUMS];
        sums[i] = rtl_value_int(label ? rtl_first_integer(rtl_span_after(part, label), 0) : 0);
    }
    return rtl_run_sequence(run, RTL_VALUE_TUPLE, sums, (size_t)PHASES * SUMS);
}

/*
 * Inductor joins the names of the operators that it fused with "_", which they contain too.
 * For each place in `names` that ends a run of whole operators, finds where the last one starts,
 * taking the longest. Other places get SIZE_MAX.
 */
static void find_starts(struct rtl_span names, size_t *starts)
{
    for (size_t end = 0; end <= names.size; end++) {
        starts[end] = SIZE_MAX;
        if (end < names.size && names.data[end] != '_')
            continue;
        for (size_t start = 0; start < end && starts[end] == SIZE_MAX; start++)
            if ((start == 0 || starts[start - 1] != SIZE_MAX) &&
                rtl_is_aten_name(names.data + start, end - start))
                starts[end] = start;
    }
}

struct rtl_value rtl_function_fused_operators(struct rtl_run *run, WITHOUT_ARGUMENTS)
{
    size_t starts[1024], found = 0;
    struct rtl_span names = rtl_span_after(rtl_span_of(run->call->name), "_fused_");
    while (names.size && rtl_is_digit(names.data[names.size - 1]))
        names.size--;
    bool readable = rtl_span_ends(names, "_") && names.size < RTL_COUNT(starts);
    names.size = readable ? names.size - 1 : 0;
    /* Far dearer than a step, since it searches the list of names. */
    run->steps_left -= (int64_t)names.size * 100;
    struct rtl_value *items = rtl_run_items(run, names.size);
    if (!items)
        return RTL_NONE;
    find_starts(names, starts);
    for (size_t end = names.size; starts[end] != SIZE_MAX; end = starts[end] - 1) {
        const char *name = rtl_arena_format(run->arena, "aten.%.*s", (int)(end - starts[end]),
                                            names.data + starts[end]);
        run->out_of_memory |= !name;
        items[names.size - ++found] = rtl_value_text(name);
        if (starts[end] == 0)
            break;
    }
    return rtl_run_sequence(run, RTL_VALUE_LIST, items + names.size - found, found);
}
