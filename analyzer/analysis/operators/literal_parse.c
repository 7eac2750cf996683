/* Values from JSON or from Python's literals, which traces mix freely. */
#include "analysis/operators/value.h"
#include "base/array.h"
#include "text/number.h"
#include "text/unicode.h"

enum { DEPTH_LIMIT = 32 };

struct parser {
    const char *at, *end;
    struct rtl_arena *arena;
    RTL_ARRAY(struct rtl_value) open_items; /* of the sequences being read, outermost first */
    bool out_of_memory;
};

static char peek(struct parser *parser)
{
    while (parser->at < parser->end && rtl_is_blank(*parser->at))
        parser->at++;
    if (parser->at == parser->end)
        return '\0';
    return *parser->at;
}

static void *allocate(struct parser *parser, size_t size)
{
    void *memory = rtl_arena_alloc(parser->arena, size + 1);
    parser->out_of_memory |= !memory;
    return memory;
}

static bool read_code_unit(const char *at, const char *end, uint32_t *unit)
{
    char hex[] = "0x....";
    int64_t number = 0;
    if (end - at < 6 || at[0] != '\\' || at[1] != 'u')
        return false;
    memcpy(hex + 2, at + 2, 4);
    bool ok = rtl_parse_integer(rtl_span_of(hex), &number);
    *unit = (uint32_t)number;
    return ok;
}

/* Writes what the escape at `*at` stands for, which is never longer than the escape. */
static char *unescape(char *to, const char **at, const char *end)
{
    static const char letters[] = "bfnrt", controls[] = "\b\f\n\r\t";
    uint32_t code, low;
    if (!read_code_unit(*at, end, &code)) {
        const char *letter = memchr(letters, (*at)[1], sizeof letters - 1);
        *to = *(letter ? controls + (letter - letters) : *at + 1);
        *at += 2;
        return to + 1;
    }
    *at += 6;
    if (read_code_unit(*at, end, &low) && rtl_is_surrogate_pair(code, low)) {
        code = rtl_join_surrogates(code, low);
        *at += 6;
    }
    return to + rtl_put_utf8(to, code);
}

static bool parse_text(struct parser *parser, struct rtl_value *value)
{
    const char quote = *parser->at, *from = parser->at + 1, *close = from;
    while (close < parser->end && *close != quote)
        close += *close == '\\' && close + 1 < parser->end ? 2 : 1;
    char *text = close < parser->end ? allocate(parser, (size_t)(close - from)) : NULL;
    if (!text)
        return false;
    *value = rtl_value_text(text);
    while (from < close) {
        if (*from == '\\')
            text = unescape(text, &from, close);
        else
            *text++ = *from++;
    }
    *text = '\0';
    parser->at = close + 1;
    return true;
}

static bool parse_word(struct parser *parser, struct rtl_value *value)
{
    const char *start = parser->at;
    bool whole = true;
    for (; parser->at < parser->end && !strchr(",]) \t\r\n", *parser->at); parser->at++)
        whole &= rtl_is_digit(*parser->at) || *parser->at == '-';
    struct rtl_span word = rtl_span_between(start, parser->at);
    int64_t integer;
    double real;
    if (whole && rtl_parse_scaled(word, 0, &integer))
        *value = rtl_value_int(integer);
    else if (rtl_span_is_any_case(word, "true") || rtl_span_is_any_case(word, "false"))
        *value = rtl_value_bool(word.size == strlen("true"));
    else if (rtl_span_is(word, "null") || rtl_span_is(word, "None"))
        *value = RTL_NONE;
    else if (rtl_parse_real(word, &real))
        *value = rtl_value_real(real);
    else
        return false;
    return true;
}

static bool parse_value(struct parser *parser, int depth, struct rtl_value *value);

static bool parse_sequence(struct parser *parser, int depth, struct rtl_value *value)
{
    const char close = *parser->at++ == '[' ? ']' : ')';
    size_t first = parser->open_items.count;
    while (peek(parser) != close) {
        struct rtl_value item;
        if (!parse_value(parser, depth + 1, &item))
            return false;
        if (!RTL_PUSH(&parser->open_items, item)) {
            parser->out_of_memory = true;
            return false;
        }
        if (peek(parser) == ',')
            parser->at++;
        else if (peek(parser) != close)
            return false;
    }
    parser->at++;
    size_t count = parser->open_items.count - first;
    struct rtl_value *items = allocate(parser, count * sizeof *items);
    for (size_t i = 0; items && i < count; i++)
        items[i] = parser->open_items.items[first + i];
    parser->open_items.count = first;
    *value = rtl_value_tuple(items, count);
    return items != NULL;
}

static bool parse_value(struct parser *parser, int depth, struct rtl_value *value)
{
    char first = peek(parser);
    if (first == '[' || first == '(')
        return depth < DEPTH_LIMIT && parse_sequence(parser, depth, value);
    if (first == '"' || first == '\'')
        return parse_text(parser, value);
    return first && parse_word(parser, value);
}

bool rtl_value_parse(struct rtl_arena *arena, struct rtl_span text, struct rtl_value *value)
{
    *value = RTL_NONE;
    if (!text.size)
        return true;
    struct parser parser = {.at = text.data, .end = text.data + text.size, .arena = arena};
    if (!parse_value(&parser, 0, value) || peek(&parser))
        *value = RTL_NONE;
    free(parser.open_items.items);
    return !parser.out_of_memory;
}
