/* Borrowed bytes, not NUL-terminated. */
#ifndef RTL_BASE_SPAN_H
#define RTL_BASE_SPAN_H

#include <stdbool.h>
#include <stddef.h>
#include <string.h>
#include <strings.h>

struct rtl_span {
    const char *data; /* may be NULL when size is 0 */
    size_t size;
};

/* For "%.*s" in a message, cut short so that the rest of the message still fits. */
#define RTL_SPAN_ARGS(span) \
    (int)((span).size < 60 ? (span).size : 60), (span).size ? (span).data : ""

static inline struct rtl_span rtl_span_of(const char *text)
{
    return (struct rtl_span){text, text ? strlen(text) : 0};
}

static inline struct rtl_span rtl_span_between(const char *begin, const char *end)
{
    return (struct rtl_span){begin, (size_t)(end - begin)};
}

static inline bool rtl_span_equal(struct rtl_span a, struct rtl_span b)
{
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

/* With a literal, this compiles to a length check and a few word compares. */
static inline __attribute__((always_inline)) bool rtl_span_is(struct rtl_span span,
                                                              const char *text)
{
    return span.size == strlen(text) && (!*text || memcmp(span.data, text, strlen(text)) == 0);
}

static inline bool rtl_span_is_any_case(struct rtl_span span, const char *text)
{
    return span.size == strlen(text) &&
           (!span.size || strncasecmp(span.data, text, span.size) == 0);
}

static inline bool rtl_span_starts(struct rtl_span span, const char *prefix)
{
    size_t size = strlen(prefix);
    return span.size >= size && (size == 0 || memcmp(span.data, prefix, size) == 0);
}

static inline bool rtl_span_ends(struct rtl_span span, const char *suffix)
{
    size_t size = strlen(suffix);
    return span.size >= size &&
           (size == 0 || memcmp(span.data + span.size - size, suffix, size) == 0);
}

static inline bool rtl_span_has(struct rtl_span span, const char *part)
{
    return span.size && memmem(span.data, span.size, part, strlen(part));
}

/* What follows the first `part`; empty if there is none. */
static inline struct rtl_span rtl_span_after(struct rtl_span span, const char *part)
{
    const char *found = span.size ? memmem(span.data, span.size, part, strlen(part)) : NULL;
    if (!found)
        return (struct rtl_span){0};
    return rtl_span_between(found + strlen(part), span.data + span.size);
}

static inline bool rtl_is_blank(char c)
{
    return c == ' ' || c == '\n' || c == '\t' || c == '\r';
}

static inline struct rtl_span rtl_span_trim(struct rtl_span span)
{
    while (span.size && rtl_is_blank(span.data[0])) {
        span.data++;
        span.size--;
    }
    while (span.size && rtl_is_blank(span.data[span.size - 1]))
        span.size--;
    return span;
}

/* Takes what precedes the next `separator` off `*rest`, and returns it trimmed. */
static inline struct rtl_span rtl_span_take_until(struct rtl_span *rest, char separator)
{
    const char *end = rest->data + rest->size, *stop = memchr(rest->data, separator, rest->size);
    const struct rtl_span part = rtl_span_between(rest->data, stop ? stop : end);
    *rest = rtl_span_between(stop ? stop + 1 : end, end);
    return rtl_span_trim(part);
}

#endif
