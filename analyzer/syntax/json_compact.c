/* The strict side of JSON: what is kept as JSON must be safe to write out again. */
#include "syntax/json.h"
#include "text/escape.h"

#include <ctype.h>

/* Each scan returns the end of what starts at `p`, or NULL if that is not valid. */
static const char *scan_escape(const char *p, const char *end)
{
    if (end - p >= 2 && p[1] && strchr("\"\\/bfnrt", p[1]))
        return p + 2;
    if (end - p < 6 || p[1] != 'u')
        return NULL;
    for (int i = 2; i < 6; i++)
        if (!isxdigit((unsigned char)p[i]))
            return NULL;
    return p + 6;
}

static const char *scan_string(const char *p, const char *end)
{
    for (p++; p && p < end && *p != '"';) {
        size_t size = (unsigned char)*p < ' '    ? 0
                      : (unsigned char)*p < 0x80 ? 1
                                                 : rtl_utf8_size(p, end);
        p = *p == '\\' ? scan_escape(p, end) : size ? p + size : NULL;
    }
    return p && p < end ? p + 1 : NULL;
}

static const char *scan_digits(const char *p, const char *end)
{
    const char *begin = p;
    while (p < end && rtl_is_digit(*p))
        p++;
    return p > begin ? p : NULL;
}

static const char *scan_number(const char *p, const char *end)
{
    p += *p == '-';
    p = p < end && *p == '0' ? p + 1 : scan_digits(p, end);
    if (p && p < end && *p == '.')
        p = scan_digits(p + 1, end);
    if (p && p < end && (*p | 0x20) == 'e')
        p = scan_digits(p + 1 + (p + 1 < end && (p[1] == '+' || p[1] == '-')), end);
    return p;
}

static const char *scan_scalar(const char *p, const char *end)
{
    static const char *const words[] = {"true", "false", "null"};
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        if (*p == *words[i] && rtl_span_starts(rtl_span_between(p, end), words[i]))
            return p + strlen(words[i]);
    return *p == '"' ? scan_string(p, end) : scan_number(p, end);
}

struct grammar {
    enum { WANT_VALUE, WANT_NAME, WANT_COLON, WANT_COMMA } want;
    bool just_opened;
    size_t depth;
    char closers[RTL_JSON_DEPTH_LIMIT];
};

static const char *scan_token(struct grammar *grammar, const char *p, const char *end)
{
    char closer = (char)(grammar->depth ? grammar->closers[grammar->depth - 1] : '\0');
    bool may_close = closer && (grammar->just_opened || grammar->want == WANT_COMMA);
    grammar->just_opened = false;
    if (may_close && *p == closer) {
        grammar->depth--;
        grammar->want = WANT_COMMA;
        return p + 1;
    }
    switch (grammar->want) {
    case WANT_NAME:
        grammar->want = WANT_COLON;
        return *p == '"' ? scan_string(p, end) : NULL;
    case WANT_COLON:
        grammar->want = WANT_VALUE;
        return *p == ':' ? p + 1 : NULL;
    case WANT_COMMA:
        grammar->want = closer == '}' ? WANT_NAME : WANT_VALUE;
        return *p == ',' && closer ? p + 1 : NULL;
    default:
        break;
    }
    if (*p != '{' && *p != '[') {
        grammar->want = WANT_COMMA;
        return scan_scalar(p, end);
    }
    if (grammar->depth == RTL_JSON_DEPTH_LIMIT)
        return NULL;
    grammar->closers[grammar->depth++] = *p == '{' ? '}' : ']';
    grammar->want = *p == '{' ? WANT_NAME : WANT_VALUE;
    grammar->just_opened = true;
    return p + 1;
}

size_t rtl_json_compact(struct rtl_span text, char *out)
{
    struct grammar grammar = {.want = WANT_VALUE};
    size_t size = 0;
    for (size_t at = 0; at < text.size;) {
        const char *p = text.data + at;
        if (rtl_is_blank(*p)) {
            at++;
            continue;
        }
        const char *stop = scan_token(&grammar, p, text.data + text.size);
        if (!stop)
            return 0;
        for (; p < stop; at++)
            out[size++] = *p++;
    }
    return grammar.depth == 0 && grammar.want == WANT_COMMA ? size : 0;
}
