/* Options as rows of data, and their parser. */
#include "options/options.h"

#include <math.h>
#include <string.h>

struct parser {
    const struct rtl_options *options;
    const char *const *next;
    struct rtl_given_options *given; /* or NULL */
    struct rtl_error *err;
};

/* An option and the field that it fills in this call. */
struct binding {
    const struct rtl_option *option;
    void *field;
};

const struct rtl_option *rtl_option_at(const struct rtl_options *options, size_t index,
                                       void **field)
{
    for (size_t part = 0; part < RTL_COUNT(options->parts); part++)
        for (const struct rtl_option_group *group = options->parts[part].groups;
             group && group->rows; group++)
            for (const struct rtl_option *row = group->rows; row->name; row++) {
                if (index--)
                    continue;
                if (field)
                    *field = (char *)options->parts[part].values + group->offset + row->offset;
                return row;
            }
    return NULL;
}

static struct binding binding_at(const struct rtl_options *options, size_t index)
{
    struct binding binding = {0};
    binding.option = rtl_option_at(options, index, &binding.field);
    return binding;
}

bool rtl_options_set_defaults(const struct rtl_options *options, struct rtl_error *err)
{
    struct binding each;
    for (size_t i = 0; (each = binding_at(options, i)).option; i++) {
        enum rtl_option_type type = each.option->type;
        if (type == RTL_OPTION_CHOICE)
            *(int *)each.field = -1;
        if (type == RTL_OPTION_COUNT || type == RTL_OPTION_SIZE || type == RTL_OPTION_TIME ||
            type == RTL_OPTION_MICROS)
            *(int64_t *)each.field = RTL_UNKNOWN;
        if (type == RTL_OPTION_REAL)
            *(double *)each.field = NAN;
        if (each.option->fallback &&
            !rtl_option_set(each.option, each.field, each.option->fallback, err))
            return false;
    }
    return true;
}

static bool spells(const char *name, const char *text, size_t size)
{
    if (!name || strlen(name) != size)
        return false;
    for (size_t i = 0; i < size; i++)
        if (name[i] != text[i] && !(strchr("-_", name[i]) && strchr("-_", text[i])))
            return false;
    return true;
}

const struct rtl_option *rtl_option_named(const struct rtl_options *options, const char *name,
                                          size_t size, void **field)
{
    const struct rtl_option *each;
    for (size_t i = 0; (each = rtl_option_at(options, i, field)); i++)
        if (spells(each->name, name, size) || spells(each->alias, name, size))
            break;
    return each;
}

static bool is_list(const struct rtl_option *option)
{
    return option->type == RTL_OPTION_TEXTS || option->type == RTL_OPTION_WORDS;
}

static bool set(struct parser *parser, struct binding binding, const char *text, bool continues)
{
    if (!rtl_option_set(binding.option, binding.field, text, parser->err))
        return rtl_error_prefix(parser->err, "--%s", binding.option->name);
    return !parser->given ||
           RTL_PUSH(parser->given, (struct rtl_given_option){binding.option, text, continues}) ||
           rtl_fail_memory(parser->err);
}

/* With no "--" to end it, a list could not be told from the operands. */
static bool take_more_texts(struct parser *parser, struct binding binding)
{
    const char *const *end = parser->next;
    while (*end && strcmp(*end, "--") != 0)
        end++;
    while ((*end || binding.option->type == RTL_OPTION_WORDS) && *parser->next &&
           !rtl_is_option(*parser->next))
        if (!set(parser, binding, *parser->next++, true))
            return false;
    return true;
}

/* `attached` is the value in the option's own word, or NULL. */
static bool take_value(struct parser *parser, struct binding binding, const char *attached)
{
    const struct rtl_option *option = binding.option;
    struct rtl_error ignored;
    if (!attached && option->type == RTL_OPTION_BOOLEAN && *parser->next &&
        rtl_option_set(option, binding.field, *parser->next, &ignored))
        attached = *parser->next++;
    if (!attached && (option->type == RTL_OPTION_FLAG || option->type == RTL_OPTION_BOOLEAN))
        attached = "true";
    if (!attached && option->alone &&
        (option->needs_equals || !*parser->next || rtl_is_option(*parser->next)))
        attached = option->alone;
    if (!attached && *parser->next && strncmp(*parser->next, "--", 2) != 0)
        attached = *parser->next++;
    if (!attached)
        return rtl_fail(parser->err, "--%s needs a value", option->name);
    return set(parser, binding, attached, false) &&
           (!is_list(option) || take_more_texts(parser, binding));
}

static bool take_long_option(struct parser *parser, const char *name)
{
    size_t size = strcspn(name, "=");
    struct binding found = {0};
    if ((found.option = rtl_option_named(parser->options, name, size, &found.field)))
        return take_value(parser, found, name[size] ? name + size + 1 : NULL);
    return rtl_fail(parser->err, "unknown option --%.*s; see '%s --help'", (int)size, name,
                    parser->options->program);
}

static bool take_letters(struct parser *parser, const char *word)
{
    for (const char *letter = word + 1; *letter; letter++) {
        struct binding each;
        for (size_t i = 0; (each = binding_at(parser->options, i)).option; i++)
            if (each.option->letter == *letter)
                break;
        if (!each.option)
            return rtl_fail(parser->err, "unknown option %s; see '%s --help'", word,
                            parser->options->program);
        /* In -ST, the T is no value for -S. */
        bool is_joined = each.option->type == RTL_OPTION_BOOLEAN && letter[1] && letter[1] != '=';
        if (each.option->type != RTL_OPTION_FLAG && !is_joined)
            return take_value(parser, each, letter[1] ? letter + 1 + (letter[1] == '=') : NULL);
        if (!set(parser, each, "true", false))
            return false;
    }
    return true;
}

bool rtl_options_take(const struct rtl_options *options, const char *const **words,
                      struct rtl_given_options *given, struct rtl_error *err)
{
    const char *word = **words;
    struct parser parser = {options, *words + 1, given, err};
    bool ok = word[1] == '-' ? take_long_option(&parser, word + 2) : take_letters(&parser, word);
    *words = parser.next;
    return ok || rtl_blame_usage(err);
}

void rtl_options_release(const struct rtl_options *options)
{
    struct binding each;
    for (size_t i = 0; (each = binding_at(options, i)).option; i++)
        if (each.option->type == RTL_OPTION_NUMBERS)
            free(((struct rtl_numbers *)each.field)->items);
        else if (is_list(each.option))
            free(((struct rtl_texts *)each.field)->items);
}
