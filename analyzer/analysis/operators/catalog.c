/* The built-in operators, from the text of catalog/, whose README gives its form. */
#include "analysis/operators/catalog.h"

/* Takes the next line from `text`, with the lines after it that start with a blank. */
static struct rtl_span take_line(struct rtl_span *text)
{
    const char *start = text->data, *end = start + text->size, *at = start;
    do {
        at = memchr(at, '\n', (size_t)(end - at));
        at = at ? at + 1 : end;
    } while (at < end && *at == ' ');
    *text = rtl_span_between(at, end);
    return rtl_span_trim(rtl_span_between(start, at));
}

/* Takes the next word, or what stands in quotes. */
static struct rtl_span take_word(struct rtl_span *text)
{
    *text = rtl_span_trim(*text);
    const char *end = text->data + text->size;
    bool quoted = rtl_span_starts(*text, "'");
    const char *start = text->data + quoted, *at = start;
    while (at < end && (quoted ? *at != '\'' : !rtl_is_blank(*at)))
        at++;
    *text = rtl_span_between(at + (at < end), end);
    return rtl_span_between(start, at);
}

static const struct rtl_model *find_shared(const struct rtl_catalog *catalog, struct rtl_span name)
{
    rtl_str id = rtl_strtab_find(&catalog->shared_names, name.data, name.size);
    return id ? catalog->shared.items[id - 1] : NULL;
}

static void inherit(struct rtl_model *model, const struct rtl_model *from)
{
    struct rtl_operator *to = &model->summary;
    if (!to->category)
        to->category = from->summary.category;
    if (!to->backward_category)
        to->backward_category = from->summary.backward_category;
    if (!to->family)
        to->family = from->summary.family;
    to->has_model |= from->summary.has_model;
    to->has_backward |= from->summary.has_backward;
    model->matrix |= from->matrix;
}

static const char **attribute_named(struct rtl_model *model, struct rtl_span key)
{
    if (rtl_span_is(key, "category:"))
        return &model->summary.category;
    if (rtl_span_is(key, "backward_category:"))
        return &model->summary.backward_category;
    if (rtl_span_is(key, "family:"))
        return &model->summary.family;
    return rtl_span_is(key, "backward_of:") ? &model->forward : NULL;
}

static bool note_line(struct rtl_catalog *catalog, struct rtl_model *model, struct rtl_span line)
{
    struct rtl_span key = take_word(&line), value = take_word(&line);
    const char **attribute = attribute_named(model, key);
    if (attribute)
        return (*attribute = rtl_arena_copy(&catalog->arena, value.data, value.size)) != NULL;
    if (rtl_span_is(key, "use") && find_shared(catalog, value))
        inherit(model, find_shared(catalog, value));
    model->summary.is_inner |= rtl_span_is(key, "inner:");
    model->matrix |= rtl_span_is(key, "unit:") && rtl_span_is(value, "matrix");
    model->summary.has_model |= rtl_span_is(key, "flops") || model->forward;
    model->summary.has_backward |= rtl_span_is(key, "backward_flops");
    return true;
}

static bool add_name(struct rtl_catalog *catalog, struct rtl_model *model, struct rtl_span name)
{
    bool shared = rtl_span_starts(name, "@"), prefix = rtl_span_ends(name, "*");
    struct rtl_strtab *names = shared   ? &catalog->shared_names
                               : prefix ? &catalog->prefixes
                                        : &catalog->names;
    __typeof__(catalog->named) *models = shared   ? &catalog->shared
                                         : prefix ? &catalog->prefixed
                                                  : &catalog->named;
    rtl_str id;
    if (!rtl_strtab_intern(names, name.data, name.size - prefix, &id) || !RTL_EXTEND(models, id))
        return false;
    models->items[id - 1] = model;
    return true;
}

static struct rtl_model *add_block(struct rtl_catalog *catalog, struct rtl_span heading)
{
    struct rtl_model *model = rtl_arena_alloc(&catalog->arena, sizeof *model);
    if (!model)
        return NULL;
    *model = (struct rtl_model){.source = {heading.data + heading.size, 0}};
    heading = (struct rtl_span){heading.data + 1, heading.size - 2};
    while (heading.size)
        if (!add_name(catalog, model, take_word(&heading)))
            return NULL;
    return model;
}

bool rtl_model_settle(struct rtl_model *model, struct rtl_arena *arena)
{
    static const char *const single_sheets[] = {"GEMM", "UnaryElementwise", "BinaryElementwise",
                                                "Normalization"};
    struct rtl_operator *summary = &model->summary;
    struct rtl_span category = rtl_span_of(summary->category);
    summary->is_backward = rtl_span_ends(category, "_bwd");
    summary->needs_forward = model->forward != NULL;
    summary->has_model |= summary->needs_forward;
    summary->has_backward &= !summary->is_backward;
    if (!summary->has_backward)
        summary->backward_category = NULL;
    if (!summary->has_model || (summary->family && !*summary->family)) {
        summary->family = NULL;
        return true;
    }
    if (summary->is_backward || rtl_span_ends(category, "_fwd"))
        category.size -= strlen("_fwd");
    if (!summary->family &&
        !(summary->family = rtl_arena_copy(arena, category.data, category.size)))
        return false;
    summary->single_sheet = false;
    for (size_t i = 0; i < RTL_COUNT(single_sheets); i++)
        summary->single_sheet |= strcmp(summary->family, single_sheets[i]) == 0;
    return true;
}

/* A block is listed once for each of its names. Settled twice, "no family" would become one. */
static bool settle_each(struct rtl_model *const *models, size_t count, struct rtl_arena *arena)
{
    for (size_t i = 0; i < count; i++)
        if ((i == 0 || models[i] != models[i - 1]) && !rtl_model_settle(models[i], arena))
            return false;
    return true;
}

bool rtl_catalog_load(struct rtl_catalog *catalog)
{
    struct rtl_span text = rtl_span_of(rtl_catalog_text);
    struct rtl_model *model = NULL;
    bool ok = true;
    while (ok && text.size) {
        struct rtl_span line = take_line(&text);
        if (rtl_span_starts(line, "[")) {
            ok = (model = add_block(catalog, line)) != NULL;
        } else if (model) {
            model->source = rtl_span_between(model->source.data, text.data);
            ok = note_line(catalog, model, line);
        }
    }
    return ok && settle_each(catalog->named.items, catalog->named.count, &catalog->arena) &&
           settle_each(catalog->prefixed.items, catalog->prefixed.count, &catalog->arena);
}

void rtl_catalog_free(struct rtl_catalog *catalog)
{
    rtl_strtab_free(&catalog->names);
    rtl_strtab_free(&catalog->shared_names);
    rtl_strtab_free(&catalog->prefixes);
    free(catalog->named.items);
    free(catalog->shared.items);
    free(catalog->prefixed.items);
    rtl_arena_free(&catalog->arena);
}

struct rtl_model *rtl_catalog_find(const struct rtl_catalog *catalog, const char *name)
{
    struct rtl_span text = rtl_span_of(name);
    rtl_str id = rtl_strtab_find(&catalog->names, text.data, text.size);
    /* SGLang ends its own operators' names with a number. */
    const char *number =
        !id && rtl_span_starts(text, "sglang_profiler::") ? strrchr(name, '_') : NULL;
    if (number && number[1] && !number[1 + strspn(number + 1, "0123456789")])
        id = rtl_strtab_find(&catalog->names, name, (size_t)(number - name));
    if (id)
        return catalog->named.items[id - 1];
    for (rtl_str prefix = 1; prefix <= catalog->prefixed.count; prefix++)
        if (rtl_span_starts(text, rtl_strtab_text(&catalog->prefixes, prefix)))
            return catalog->prefixed.items[prefix - 1];
    return NULL;
}

static bool compile_block(const struct rtl_catalog *catalog, struct rtl_span source,
                          struct rtl_formula *formula, struct rtl_error *err);

static bool compile_line(const struct rtl_catalog *catalog, struct rtl_span line,
                         struct rtl_formula *formula, struct rtl_error *err)
{
    struct rtl_span rest = line, key = take_word(&rest);
    if (!key.size || *key.data == '#' || rtl_span_ends(key, ":"))
        return true;
    if (rtl_span_is(key, "show"))
        return rtl_formula_show(formula, rest, err);
    if (rtl_span_is(key, "require"))
        return rtl_formula_require(formula, rest, err);
    if (rtl_span_is(key, "use")) {
        const struct rtl_model *shared = find_shared(catalog, rest);
        return shared ? compile_block(catalog, shared->source, formula, err)
                      : rtl_fail(err, "there is no such block");
    }
    const char *equals = memchr(line.data, '=', line.size);
    if (!equals)
        return rtl_fail(err, "expected '='");
    return rtl_formula_assign(formula, rtl_span_between(line.data, equals),
                              rtl_span_after(line, "="), err);
}

static bool compile_block(const struct rtl_catalog *catalog, struct rtl_span source,
                          struct rtl_formula *formula, struct rtl_error *err)
{
    while (source.size) {
        struct rtl_span line = take_line(&source);
        if (!compile_line(catalog, line, formula, err))
            return rtl_error_prefix(err, "'%.*s'", RTL_SPAN_ARGS(line));
    }
    return true;
}

bool rtl_catalog_compile(struct rtl_catalog *catalog, struct rtl_model *model,
                         struct rtl_error *err)
{
    if (model->formula || !model->source.size)
        return true;
    struct rtl_formula *formula = rtl_formula_create(&catalog->arena);
    if (!formula)
        return rtl_fail_memory(err);
    if (!compile_block(catalog, model->source, formula, err))
        return false;
    model->formula = formula;
    return true;
}
