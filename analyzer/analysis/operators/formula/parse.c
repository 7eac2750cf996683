/* Expressions into trees, by precedence climbing. Functions that return a node fail with NULL. */
#include "analysis/operators/formula/internal.h"
#include "base/array.h"
#include "text/number.h"

/* Together they bound the recursion here and in the evaluator. */
enum { LENGTH_LIMIT = 2000, DEPTH_LIMIT = 64 };

enum level { CHOICE, OR, AND, NOT, COMPARISON, SUM, PRODUCT, SIGN, POWER };

/* A token stands before those that are its prefixes. */
static const struct infix {
    const char *token;
    enum node_kind kind;
    enum level level;
} infixes[] = {
    {"or", NODE_OR, OR},
    {"and", NODE_AND, AND},
    {"not in", NODE_NOT_IN, COMPARISON},
    {"in", NODE_IN, COMPARISON},
    {"is not", NODE_UNEQUAL, COMPARISON},
    {"is", NODE_EQUAL, COMPARISON},
    {"==", NODE_EQUAL, COMPARISON},
    {"!=", NODE_UNEQUAL, COMPARISON},
    {"<=", NODE_AT_MOST, COMPARISON},
    {"<", NODE_LESS, COMPARISON},
    {">=", NODE_AT_LEAST, COMPARISON},
    {">", NODE_GREATER, COMPARISON},
    {"+", NODE_ADD, SUM},
    {"-", NODE_SUBTRACT, SUM},
    {"**", NODE_POWER, POWER},
    {"*", NODE_MULTIPLY, PRODUCT},
    {"//", NODE_FLOOR_DIVIDE, PRODUCT},
    {"/", NODE_DIVIDE, PRODUCT},
    {"%", NODE_REMAINDER, PRODUCT},
};

struct parser {
    struct rtl_formula *formula;
    const char *start, *at, *end;
    int depth;
    struct rtl_error *err;
};

static struct rtl_span rest(struct parser *parser)
{
    while (parser->at < parser->end && rtl_is_blank(*parser->at))
        parser->at++;
    return rtl_span_between(parser->at, parser->end);
}

static size_t column(const struct parser *parser)
{
    return (size_t)(parser->at - parser->start) + 1;
}

static bool sees(struct parser *parser, const char *token)
{
    struct rtl_span text = rest(parser);
    size_t size = strlen(token);
    if (!rtl_span_starts(text, token))
        return false;
    /* "in" is not the start of "input". */
    return rtl_leading_name(rtl_span_between(text.data + size - 1, parser->end)).size <= 1;
}

static bool takes(struct parser *parser, const char *token)
{
    if (!sees(parser, token))
        return false;
    parser->at += strlen(token);
    return true;
}

static struct rtl_node *expected(struct parser *parser, const char *what)
{
    struct rtl_span text = rest(parser);
    if (text.size)
        rtl_error_set(parser->err, "column %zu: expected %s before '%.*s'", column(parser), what,
                      RTL_SPAN_ARGS(text));
    else
        rtl_error_set(parser->err, "column %zu: expected %s at the end", column(parser), what);
    return NULL;
}

static struct rtl_node *create(struct parser *parser, enum node_kind kind)
{
    struct rtl_node *node = rtl_arena_alloc(parser->formula->arena, sizeof *node);
    if (node)
        *node = (struct rtl_node){.kind = kind, .column = column(parser)};
    else
        rtl_error_set(parser->err, "out of memory");
    return node;
}

static struct rtl_node *constant(struct parser *parser, struct rtl_value value)
{
    struct rtl_node *node = create(parser, NODE_CONSTANT);
    if (node)
        node->constant = value;
    return node;
}

static struct rtl_node *append(struct rtl_node *node, struct rtl_node *operand)
{
    if (!node || !operand)
        return NULL;
    struct rtl_node **last = &node->operands;
    while (*last)
        last = &(*last)->next;
    *last = operand;
    node->operand_count++;
    return node;
}

static struct rtl_node *wrap(struct parser *parser, enum node_kind kind, struct rtl_node *first)
{
    return first ? append(create(parser, kind), first) : NULL;
}

static struct rtl_node *parse_from(struct parser *parser, enum level level);

static struct rtl_node *append_parsed(struct parser *parser, struct rtl_node *node,
                                      enum level level)
{
    return node ? append(node, parse_from(parser, level)) : NULL;
}

/* An expression, or "ITEM for NAME in SEQUENCE if CONDITION". */
static struct rtl_node *parse_item(struct parser *parser)
{
    struct rtl_node *item = parse_from(parser, CHOICE);
    if (!item || !takes(parser, "for"))
        return item;
    struct rtl_span name = rtl_leading_name(rest(parser));
    if (!name.size)
        return expected(parser, "a name");
    parser->at += name.size;
    if (!takes(parser, "in"))
        return expected(parser, "'in'");
    struct rtl_node *each = append_parsed(parser, wrap(parser, NODE_EACH, item), OR);
    if (!each || !rtl_formula_variable(parser->formula, name, &each->variable, parser->err))
        return NULL;
    return takes(parser, "if") ? append_parsed(parser, each, OR) : each;
}

/* Gives `node` the items up to the closing bracket. `*comma` tells (a,) from (a). */
static struct rtl_node *parse_items(struct parser *parser, struct rtl_node *node, const char *close,
                                    bool *comma)
{
    while (node && !takes(parser, close)) {
        node = append(node, parse_item(parser));
        if (takes(parser, ","))
            *comma = true;
        else if (node && !sees(parser, close))
            return expected(parser, *close == ')' ? "',' or ')'" : "',' or ']'");
    }
    return node;
}

static struct rtl_node *parse_brackets(struct parser *parser, enum node_kind kind)
{
    bool comma = false;
    struct rtl_node *node =
        parse_items(parser, create(parser, kind), kind == NODE_TUPLE ? ")" : "]", &comma);
    if (!node || comma || node->operand_count != 1)
        return node;
    return kind == NODE_TUPLE || node->operands->kind == NODE_EACH ? node->operands : node;
}

static struct rtl_node *parse_call(struct parser *parser, struct rtl_node *node,
                                   struct rtl_span name)
{
    const struct rtl_function *function = rtl_function_named(name);
    bool comma = false;
    if (!function) {
        rtl_error_set(parser->err, "column %zu: there is no function '%.*s'", node->column,
                      RTL_SPAN_ARGS(name));
        return NULL;
    }
    node->kind = NODE_CALL;
    node->function = function;
    if (!parse_items(parser, node, ")", &comma))
        return NULL;
    bool too_few = node->operand_count < function->least_arguments;
    if (!too_few && node->operand_count <= function->most_arguments)
        return node;
    rtl_error_set(parser->err, "column %zu: too %s arguments for %s()", node->column,
                  too_few ? "few" : "many", function->name);
    return NULL;
}

static struct rtl_node *parse_name(struct parser *parser, struct rtl_span name)
{
    struct rtl_node *node = create(parser, NODE_VARIABLE);
    parser->at += name.size;
    if (node && takes(parser, "("))
        return parse_call(parser, node, name);
    if (!node || !rtl_formula_variable(parser->formula, name, &node->variable, parser->err))
        return NULL;
    return node;
}

/* How much of `text` a quoted text or a number takes; 0 if it starts with neither. */
static size_t literal_size(struct rtl_span text)
{
    size_t size = 0;
    if (text.size && (*text.data == '\'' || *text.data == '"')) {
        const char *close = memchr(text.data + 1, *text.data, text.size - 1);
        return close ? (size_t)(close - text.data) + 1 : 0;
    }
    for (; size < text.size; size++) {
        char c = text.data[size];
        bool after_e = size && (text.data[size - 1] | ' ') == 'e';
        if (!(rtl_is_digit(c) || c == '.' || (size && (c | ' ') == 'e') ||
              (after_e && (c == '-' || c == '+'))))
            break;
    }
    return size;
}

static struct rtl_node *parse_atom(struct parser *parser)
{
    if (takes(parser, "("))
        return parse_brackets(parser, NODE_TUPLE);
    if (takes(parser, "["))
        return parse_brackets(parser, NODE_LIST);
    if (takes(parser, "None"))
        return constant(parser, RTL_NONE);
    if (takes(parser, "True"))
        return constant(parser, rtl_value_bool(true));
    if (takes(parser, "False"))
        return constant(parser, rtl_value_bool(false));
    struct rtl_span text = rest(parser), name = rtl_leading_name(text);
    if (name.size)
        return parse_name(parser, name);
    struct rtl_value value;
    text.size = literal_size(text);
    if (!rtl_value_parse(parser->formula->arena, text, &value)) {
        rtl_error_set(parser->err, "out of memory");
        return NULL;
    }
    if (value.kind == RTL_VALUE_NONE)
        return expected(parser, "a value");
    parser->at += text.size;
    return constant(parser, value);
}

static struct rtl_node *parse_subscript(struct parser *parser, struct rtl_node *sequence)
{
    struct rtl_node *node = wrap(parser, NODE_INDEX, sequence);
    node = sees(parser, ":") ? append(node, constant(parser, rtl_value_int(0)))
                             : append_parsed(parser, node, CHOICE);
    if (node && takes(parser, ":")) {
        node->kind = NODE_SLICE;
        node = sees(parser, "]") ? append(node, constant(parser, rtl_value_int(INT64_MAX)))
                                 : append_parsed(parser, node, CHOICE);
    }
    return !node || takes(parser, "]") ? node : expected(parser, "']'");
}

static struct rtl_node *parse_operand(struct parser *parser)
{
    if (takes(parser, "not"))
        return append_parsed(parser, create(parser, NODE_NOT), NOT);
    if (takes(parser, "-"))
        return append_parsed(parser,
                             wrap(parser, NODE_SUBTRACT, constant(parser, rtl_value_int(0))), SIGN);
    struct rtl_node *node = parse_atom(parser);
    while (node && takes(parser, "["))
        node = parse_subscript(parser, node);
    return node;
}

static const struct infix *next_infix(struct parser *parser)
{
    for (size_t i = 0; i < RTL_COUNT(infixes); i++)
        if (sees(parser, infixes[i].token))
            return &infixes[i];
    return NULL;
}

static struct rtl_node *parse_from(struct parser *parser, enum level level)
{
    if (++parser->depth > DEPTH_LIMIT) {
        rtl_error_set(parser->err, "column %zu: nested too deeply", column(parser));
        return NULL;
    }
    struct rtl_node *node = parse_operand(parser);
    bool compared = false;
    for (const struct infix *infix;
         node && (infix = next_infix(parser)) && infix->level >= level;) {
        if (compared && infix->level == COMPARISON)
            return expected(parser, "'and' between two comparisons,");
        compared = infix->level == COMPARISON;
        parser->at += strlen(infix->token);
        node = append_parsed(parser, wrap(parser, infix->kind, node),
                             infix->level == POWER ? SIGN : infix->level + 1);
    }
    if (node && level == CHOICE && takes(parser, "if")) {
        node = append_parsed(parser, wrap(parser, NODE_CHOICE, node), OR);
        if (node && !takes(parser, "else"))
            return expected(parser, "'else'");
        node = append_parsed(parser, node, CHOICE);
    }
    parser->depth--;
    return node;
}

/* Not done while parsing, since "x for x in ..." uses its name before it gives it. */
static bool check_names(struct parser *parser, const struct rtl_node *node)
{
    bool *assigned = &parser->formula->variables[node->variable].assigned;
    if (node->kind == NODE_VARIABLE && !*assigned)
        return rtl_fail(parser->err, "column %zu: there is no name '%.60s'", node->column,
                        parser->formula->variables[node->variable].name);
    bool ok = true, outside = *assigned;
    for (const struct rtl_node *operand = node->operands; ok && operand; operand = operand->next) {
        if (node->kind == NODE_EACH)
            *assigned = outside || operand != node->operands->next;
        ok = check_names(parser, operand);
    }
    *assigned = outside;
    return ok;
}

bool rtl_expression_parse(struct rtl_formula *formula, struct rtl_span text,
                          const struct rtl_node **root, struct rtl_error *err)
{
    struct parser parser = {formula, text.data, text.data, text.data + text.size, 0, err};
    if (text.size > LENGTH_LIMIT)
        return rtl_fail(err, "an expression may have %d characters at most", LENGTH_LIMIT);
    struct rtl_node *node = parse_from(&parser, CHOICE);
    if (node && sees(&parser, ","))
        node = wrap(&parser, NODE_TUPLE, node);
    while (node && takes(&parser, ","))
        node = append_parsed(&parser, node, CHOICE);
    if (node && rest(&parser).size)
        node = expected(&parser, "an operator");
    *root = node;
    return node && check_names(&parser, node);
}
