/* What must be read from the hardware for a counter, and how it follows from that. */
#include "analysis/counters/recipe.h"

#include "analysis/operators/formula/formula.h"
#include "text/number.h"

#include <inttypes.h>
#include <math.h>

enum { DEEPEST = 32 };

static const char *const reductions[] = {"sum", "min", "max", "avr", NULL};
static const char *const accumulations[] = {"NONE", "LOW_RES", "HIGH_RES", NULL};

static int index_among(const char *const *words, struct rtl_span word)
{
    for (int i = 0; words[i]; i++)
        if (rtl_span_is(word, words[i]))
            return i;
    return -1;
}

static bool is_of_a_word(char c)
{
    return c == '_' || rtl_is_digit(c) || ((c | ' ') >= 'a' && (c | ' ') <= 'z');
}

/* Takes a name or a number, or else one character. */
static struct rtl_span take_token(struct rtl_span *text)
{
    struct rtl_span token = {(*text = rtl_span_trim(*text)).data, text->size > 0};
    const bool is_number = token.size && (rtl_is_digit(*token.data) || *token.data == '.');
    while (token.size < text->size && (is_number || is_of_a_word(*token.data)) &&
           (is_of_a_word(token.data[token.size]) || (is_number && token.data[token.size] == '.')))
        token.size++;
    *text = (struct rtl_span){text->data + token.size, text->size - token.size};
    return token;
}

static bool takes(struct rtl_span *text, const char *token)
{
    struct rtl_span rest = *text;
    return rtl_span_is(take_token(&rest), token) && (*text = rest, true);
}

/* And not a function or a word of the language. */
static bool is_variable(struct rtl_span token, struct rtl_span rest)
{
    static const char *const words[] = {"if", "else", "and", "or", "not", "None", NULL};
    return is_of_a_word(*token.data) && !rtl_is_digit(*token.data) && !takes(&rest, "(") &&
           index_among(words, token) < 0;
}

struct cooking {
    const struct rtl_counter_catalog *catalog;
    struct rtl_recipe *recipe;
    struct rtl_error *err;
    int depth;
};

static bool put(struct cooking *cooking, struct rtl_span text)
{
    struct rtl_recipe *recipe = cooking->recipe;
    if (recipe->size + text.size >= sizeof recipe->formula)
        return rtl_fail(cooking->err, "written out, it has over %d characters", RTL_LONGEST_RECIPE);
    memcpy(recipe->formula + recipe->size, text.data, text.size);
    recipe->formula[recipe->size += text.size] = '\0';
    return true;
}

static bool put_reading(struct cooking *cooking, const struct rtl_counter_definition *basic,
                        int accumulation, int reduction)
{
    struct rtl_recipe *recipe = cooking->recipe;
    struct rtl_reading reading = {
        .select = {.event = (uint32_t)basic->event, (uint32_t)accumulation},
        (enum spool_reduction)reduction};
    if (!rtl_counters_of_block(basic->block))
        return rtl_fail(cooking->err, "rtl knows no block %.40s", basic->block);
    snprintf(reading.select.block, sizeof reading.select.block, "%s", basic->block);
    if (snprintf(reading.name, sizeof reading.name, "%s%s%s%s%s", basic->name,
                 accumulation ? "_" : "", accumulation ? accumulations[accumulation] : "",
                 reduction ? "_" : "",
                 reduction ? reductions[reduction] : "") >= (int)sizeof reading.name)
        return rtl_fail(cooking->err, "the name %.40s... is too long", basic->name);
    if (accumulation && strcmp(basic->block, "SQ") != 0)
        return rtl_fail(cooking->err, "only the block SQ can accumulate, and not %s", basic->name);
    size_t place = 0;
    while (place < recipe->count && strcmp(recipe->readings[place].name, reading.name) != 0)
        place++;
    if (place == RTL_MOST_INGREDIENTS)
        return rtl_fail(cooking->err, "it needs over %d counters", RTL_MOST_INGREDIENTS);
    recipe->readings[place] = reading;
    recipe->count += place == recipe->count;
    return put(cooking, rtl_span_of(reading.name));
}

static bool put_formula(struct cooking *cooking, struct rtl_span text);

static bool put_name(struct cooking *cooking, struct rtl_span name, int accumulation, int reduction)
{
    const int64_t constant = rtl_counter_constant(cooking->catalog, name);
    struct rtl_counter_definition found;
    char number[32];
    if (constant >= 0) {
        snprintf(number, sizeof number, "%" PRId64, constant);
        return constant ? put(cooking, rtl_span_of(number))
                        : rtl_fail(cooking->err, "%.*s is not known", RTL_SPAN_ARGS(name));
    }
    if (!rtl_counter_find(cooking->catalog, name, &found)) {
        const struct rtl_span stem = {name.data, name.size > 4 ? name.size - 4 : 0};
        const int ending =
            stem.size && stem.data[stem.size] == '_' && !reduction
                ? index_among(reductions, (struct rtl_span){name.data + stem.size + 1, 3})
                : -1;
        if (ending < 0 || !rtl_counter_find(cooking->catalog, stem, &found) || found.formula)
            return rtl_fail(
                cooking->err, "rtl knows no counter %.*s on %s; `rtl trace -L` lists them",
                RTL_SPAN_ARGS(name), rtl_architecture_names[cooking->catalog->architecture]);
        reduction = ending;
    }
    if (!found.formula)
        return put_reading(cooking, &found, accumulation, reduction);
    if (accumulation || reduction)
        return rtl_fail(cooking->err, "rtl accumulates and reduces only basic counters, and not %s",
                        found.name);
    if (++cooking->depth > DEEPEST)
        return rtl_fail(cooking->err, "%.60s is defined by itself, or over %d levels deep",
                        found.name, DEEPEST);
    const bool ok = put(cooking, rtl_span_of("(")) &&
                    put_formula(cooking, rtl_span_of(found.formula)) &&
                    put(cooking, rtl_span_of(")"));
    cooking->depth--;
    return ok;
}

static int take_last_argument(struct rtl_span *text, const char *const *choices)
{
    const int choice = takes(text, ",") ? index_among(choices, take_token(text)) : -1;
    return takes(text, ")") ? choice : -1;
}

/* reduce(NAME, sum), accumulate(NAME, HIGH_RES), or the second inside the first. */
static bool put_function(struct cooking *cooking, struct rtl_span *text)
{
    const bool reduces = takes(text, "reduce") && takes(text, "("),
               accumulates = takes(text, "accumulate") && takes(text, "(");
    const struct rtl_span name = take_token(text);
    const int accumulation = accumulates ? take_last_argument(text, accumulations) : 0,
              reduction = reduces ? take_last_argument(text, reductions) : 0;
    if (accumulation < 0 || reduction < 0 || !(reduces || accumulates))
        return rtl_fail(cooking->err, "rtl has only reduce(COUNTER, sum|min|max|avr) and "
                                      "accumulate(COUNTER, LOW_RES|HIGH_RES), and no select");
    return put_name(cooking, name, accumulation, reduction);
}

static bool put_formula(struct cooking *cooking, struct rtl_span text)
{
    static const char *const functions[] = {"reduce", "accumulate", "select", NULL};
    bool ok = true;
    while (ok && rtl_span_trim(text).size) {
        struct rtl_span rest = text;
        const struct rtl_span token = take_token(&rest);
        ok = token.data == text.data || put(cooking, rtl_span_of(" "));
        if (index_among(functions, token) >= 0) {
            ok = ok && put_function(cooking, &text);
            continue;
        }
        ok =
            ok && (is_variable(token, rest) ? put_name(cooking, token, 0, 0) : put(cooking, token));
        text = rest;
    }
    return ok;
}

bool rtl_recipe_of(const struct rtl_counter_catalog *catalog, const char *name,
                   struct rtl_recipe *recipe, struct rtl_error *err)
{
    recipe->size = recipe->count = 0;
    return put_name(&(struct cooking){catalog, recipe, err, 0}, rtl_span_of(name), 0, 0);
}

static bool add_input(struct rtl_derivation *derivation, struct rtl_span name,
                      struct rtl_arena *arena, struct rtl_error *err)
{
    char source[32];
    for (size_t i = 0; i < derivation->count; i++)
        if (rtl_span_is(name, derivation->inputs[i]))
            return true;
    if (derivation->count == RTL_MOST_INGREDIENTS)
        return rtl_fail(err, "it needs over %d counters", RTL_MOST_INGREDIENTS);
    snprintf(source, sizeof source, "values[%zu]", derivation->count);
    return ((derivation->inputs[derivation->count++] =
                 rtl_arena_copy(arena, name.data, name.size)) ||
            rtl_fail_memory(err)) &&
           rtl_formula_assign(derivation->formula, name, rtl_span_of(source), err);
}

bool rtl_derivation_parse(struct rtl_derivation *derivation, struct rtl_span formula,
                          struct rtl_arena *arena, struct rtl_error *err)
{
    derivation->count = 0;
    if (!(derivation->formula = rtl_formula_create(arena)))
        return rtl_fail_memory(err);
    for (struct rtl_span rest = formula, token; (token = take_token(&rest)).size;)
        if (is_variable(token, rest) && !add_input(derivation, token, arena, err))
            return false;
    return rtl_formula_assign(derivation->formula, rtl_span_of("_"), formula, err);
}

double rtl_derivation_run(const struct rtl_derivation *derivation, const double *inputs)
{
    struct rtl_value values[RTL_MOST_INGREDIENTS];
    struct rtl_arena arena = {0};
    struct rtl_run run;
    for (size_t i = 0; i < derivation->count; i++)
        values[i] = rtl_value_real(inputs[i]);
    const struct rtl_call call = {.values = rtl_value_tuple(values, derivation->count)};
    const double result = rtl_formula_run(derivation->formula, &call, &arena, &run)
                              ? rtl_value_number(rtl_run_variable(&run, "_"))
                              : NAN;
    rtl_arena_free(&arena);
    return result;
}
