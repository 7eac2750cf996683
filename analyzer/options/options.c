#include "options/options.h"

#include <math.h>
#include <string.h>

struct parser {
    const struct cli_options *options;
    const char *const *next;
    struct cli_settings *given; /* or NULL */
    struct rtl_error *err;
};

/* An option and the field that it fills in this call. */
struct binding {
    const struct cli_option *option;
    void *field;
};

const struct cli_option *cli_option_at(const struct cli_options *options, size_t index,
                                       void **field)
{
    for (size_t i = 0; i < (size_t)2 * CLI_MOST_GROUPS; i++) {
        const struct cli_group *list = i < CLI_MOST_GROUPS ? options->groups : options->more_groups;
        const struct cli_group *group = list ? &list[i % CLI_MOST_GROUPS] : NULL;
        if (group && index < group->count) {
            if (field)
                *field = (char *)options->values + group->offset + group->options[index].offset;
            return &group->options[index];
        }
        index -= group ? group->count : 0;
    }
    return NULL;
}

static struct binding binding_at(const struct cli_options *options, size_t index)
{
    struct binding binding = {0};
    binding.option = cli_option_at(options, index, &binding.field);
    return binding;
}

bool cli_options_set_defaults(const struct cli_options *options, struct rtl_error *err)
{
    struct binding each;
    for (size_t i = 0; (each = binding_at(options, i)).option; i++) {
        enum cli_type type = each.option->type;
        if (type == CLI_CHOICE)
            *(int *)each.field = -1;
        if (type == CLI_COUNT || type == CLI_SIZE || type == CLI_TIME || type == CLI_MICROS)
            *(int64_t *)each.field = CLI_UNSET;
        if (type == CLI_REAL)
            *(double *)each.field = NAN;
        if (each.option->fallback &&
            !cli_set_value(each.option, each.field, each.option->fallback, err))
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

const struct cli_option *cli_option_named(const struct cli_options *options, const char *name,
                                          size_t size, void **field)
{
    const struct cli_option *each;
    for (size_t i = 0; (each = cli_option_at(options, i, field)); i++)
        if (spells(each->name, name, size) || spells(each->alias, name, size))
            break;
    return each;
}

static bool is_list(const struct cli_option *option)
{
    return option->type == CLI_TEXTS || option->type == CLI_WORDS;
}

static bool set(struct parser *parser, struct binding binding, const char *text, bool continues)
{
    if (!cli_set_value(binding.option, binding.field, text, parser->err))
        return rtl_error_prefix(parser->err, "--%s", binding.option->name);
    return !parser->given ||
           RTL_PUSH(parser->given, (struct cli_setting){binding.option, text, continues}) ||
           rtl_fail_memory(parser->err);
}

/* With no "--" to end it, a list could not be told from the operands. */
static bool take_more_texts(struct parser *parser, struct binding binding)
{
    const char *const *end = parser->next;
    while (*end && strcmp(*end, "--") != 0)
        end++;
    while ((*end || binding.option->type == CLI_WORDS) && *parser->next &&
           !cli_is_option(*parser->next))
        if (!set(parser, binding, *parser->next++, true))
            return false;
    return true;
}

/* `attached` is the value in the option's own word, or NULL. */
static bool take_value(struct parser *parser, struct binding binding, const char *attached)
{
    const struct cli_option *option = binding.option;
    struct rtl_error ignored;
    if (!attached && option->type == CLI_BOOLEAN && *parser->next &&
        cli_set_value(option, binding.field, *parser->next, &ignored))
        attached = *parser->next++;
    if (!attached && (option->type == CLI_FLAG || option->type == CLI_BOOLEAN))
        attached = "true";
    if (!attached && option->alone && (!*parser->next || cli_is_option(*parser->next)))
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
    if ((found.option = cli_option_named(parser->options, name, size, &found.field)))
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
        bool is_joined = each.option->type == CLI_BOOLEAN && letter[1] && letter[1] != '=';
        if (each.option->type != CLI_FLAG && !is_joined)
            return take_value(parser, each, letter[1] ? letter + 1 + (letter[1] == '=') : NULL);
        if (!set(parser, each, "true", false))
            return false;
    }
    return true;
}

bool cli_options_take(const struct cli_options *options, const char *const **words,
                      struct rtl_error *err)
{
    return cli_options_take_noting(options, words, NULL, err);
}

bool cli_options_take_noting(const struct cli_options *options, const char *const **words,
                             struct cli_settings *given, struct rtl_error *err)
{
    const char *word = **words;
    struct parser parser = {options, *words + 1, given, err};
    bool ok = word[1] == '-' ? take_long_option(&parser, word + 2) : take_letters(&parser, word);
    *words = parser.next;
    return ok;
}

void cli_options_release(const struct cli_options *options)
{
    struct binding each;
    for (size_t i = 0; options->values && (each = binding_at(options, i)).option; i++)
        if (each.option->type == CLI_NUMBERS)
            free(((struct cli_numbers *)each.field)->items);
        else if (is_list(each.option))
            free(((struct cli_texts *)each.field)->items);
}
