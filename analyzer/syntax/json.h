/* A pull tokenizer for bulk JSON. Memory follows the largest value read, not the file, and
 * numbers never pass through a double. Single-threaded.
 *
 *     if (rtl_json_enter(json, '{'))
 *         for (struct rtl_span key; rtl_json_member(json, &key);)
 *             if (rtl_span_is(key, "ts"))
 *                 rtl_json_microseconds(json, &start_ns);
 *             else
 *                 rtl_json_skip(json);
 *
 * Each value call consumes one value, whatever its type. After the input ends early or proves
 * malformed every call gives "nothing", so loops end by themselves: look at `state` afterwards.
 * A span lasts until the next call, or from rtl_json_hold() to rtl_json_release().
 *
 * What profilers really write is accepted: stray or missing commas, quoted numbers, NaN, and
 * N/A, members with no value, and control codes, unknown escapes and bare quotes in strings.
 * Skipped values are checked only for balance. */
#ifndef RTL_SYNTAX_JSON_H
#define RTL_SYNTAX_JSON_H

#include "io/input.h"
#include "text/number.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#define RTL_JSON_DEPTH_LIMIT 1000

enum rtl_json_state { RTL_JSON_READING, RTL_JSON_CUT_OFF, RTL_JSON_FAILED };

struct rtl_json {
    const char *pos, *end; /* *end is NUL */
    enum rtl_json_state state;
    int64_t repairs; /* bare quotes, missing values and N/A, which were read all the same */

    struct rtl_input *input; /* NULL when reading one text in memory */
    const char *text;
    const char *held;
    struct rtl_json_block *blocks; /* unescaped strings, and windows that held spans point into */
    struct rtl_error *err;
};

/* `err` is filled when `state` becomes RTL_JSON_FAILED. */
void rtl_json_init(struct rtl_json *json, struct rtl_input *input, struct rtl_error *err);
void rtl_json_init_text(struct rtl_json *json, struct rtl_span text /* a NUL must follow */,
                        struct rtl_error *err);
void rtl_json_finish(struct rtl_json *json);

/* Keeps spans valid, and the text from here on at hand, until the release. Does not nest. */
void rtl_json_hold(struct rtl_json *json);
void rtl_json_release(struct rtl_json *json);

void rtl_json_skip(struct rtl_json *json);
/* Skips the rest of the object or array that was last entered, and steps out of it. */
void rtl_json_leave(struct rtl_json *json);
/* The next value as it stands in the file. */
struct rtl_span rtl_json_raw(struct rtl_json *json);
/* Whether only blanks and commas are left: for files with one value on each line. */
bool rtl_json_at_end(struct rtl_json *json);
/* Fails with `what` and the place in the file. */
void rtl_json_reject(struct rtl_json *json, const char *what);

/* Whether `head`, which a NUL follows, starts an object with this member in sight. */
bool rtl_json_has_member(struct rtl_span head, const char *name);

/* Copies one value to `out`, which has room for all of `text`, without its blanks. Returns the size
 * written, or 0 if it is not strictly valid JSON in UTF-8. */
size_t rtl_json_compact(struct rtl_span text, char *out);

/* The general cases of the inline calls below. */
bool rtl_json_value_is_missing_slowly(struct rtl_json *json);
char rtl_json_peek_slowly(struct rtl_json *json);
bool rtl_json_member_slowly(struct rtl_json *json, struct rtl_span *key);
struct rtl_span rtl_json_text_slowly(struct rtl_json *json);
/* Reads on, keeping the window from `pos`. False at the end of the input, or after failing. */
bool rtl_json_refill(struct rtl_json *json);
void rtl_json_stop(struct rtl_json *json, enum rtl_json_state state);

/* The first quote, backslash or NUL from `p` on. */
static inline const char *rtl_json_string_stop(const char *p, const char *end)
{
#ifdef __SSE2__
    for (; end - p >= 16; p += 16) {
        __m128i bytes = _mm_loadu_si128((const __m128i *)p);
        __m128i marks = _mm_or_si128(_mm_cmpeq_epi8(bytes, _mm_set1_epi8('"')),
                                     _mm_cmpeq_epi8(bytes, _mm_set1_epi8('\\')));
        int stops = _mm_movemask_epi8(_mm_or_si128(marks, _mm_cmpeq_epi8(bytes, (__m128i){0})));
        if (stops)
            return p + __builtin_ctz((unsigned)stops);
    }
#else
    (void)end;
#endif
    return p + strcspn(p, "\"\\");
}

/* Past blanks and commas. */
static inline const char *rtl_json_gap_end(const char *p, const char *end)
{
    /* Branches, which are predicted, so that the next read need not wait for these. */
    if (p[0] == '"')
        return p;
    if (p[0] == ',' && p[1] == '"')
        return p + 1;
    if (p[0] == ',' && p[1] == ' ' && p[2] == '"')
        return p + 2;
    if ((unsigned char)p[0] > ' ' && p[0] != ',')
        return p;
#ifdef __SSE2__
    for (; end - p >= 16; p += 16) {
        __m128i bytes = _mm_loadu_si128((const __m128i *)p);
        __m128i gaps = _mm_or_si128(_mm_cmpeq_epi8(bytes, _mm_set1_epi8(' ')),
                                    _mm_cmpeq_epi8(bytes, _mm_set1_epi8('\n')));
        int blanks =
            _mm_movemask_epi8(_mm_or_si128(gaps, _mm_cmpeq_epi8(bytes, _mm_set1_epi8(','))));
        if (blanks != 0xffff) {
            p += __builtin_ctz(~(unsigned)blanks);
            break;
        }
    }
#else
    (void)end;
#endif
    while (rtl_is_blank(*p) || *p == ',')
        p++;
    return p;
}

/* The first character of what comes next, or 0 if nothing does. */
static inline char rtl_json_peek(struct rtl_json *json)
{
    json->pos = rtl_json_gap_end(json->pos, json->end);
    if (*json->pos)
        return *json->pos;
    return rtl_json_peek_slowly(json);
}

/* Whether a member's colon has nothing after it, as in "name": , which then counts as null. */
static inline bool rtl_json_value_is_missing(struct rtl_json *json)
{
    const char next = *json->pos;
    return (next == ',' || next == '}' || (unsigned char)next <= ' ') &&
           rtl_json_value_is_missing_slowly(json);
}

/* Steps into the next value if it starts with `bracket`; otherwise skips it and returns false. */
static inline bool rtl_json_enter(struct rtl_json *json, char bracket)
{
    if (rtl_json_value_is_missing(json))
        return false;
    if (rtl_json_peek(json) == bracket) {
        json->pos++;
        return true;
    }
    rtl_json_skip(json);
    return false;
}

/* True if the array has another value. Otherwise steps out of it. */
static inline bool rtl_json_item(struct rtl_json *json)
{
    char next = rtl_json_peek(json);
    json->pos += next == ']';
    return next != ']' && next != '\0';
}

static inline void rtl_json_start_value(struct rtl_json *json, const char *after_colon)
{
    json->pos = after_colon;
    if (*after_colon == ' ') {
        __asm__ volatile(""); /* keeps this a branch: see rtl_json_gap_end() */
        json->pos = after_colon + 1;
    }
}

/* A shortcut for hot loops. After rtl_json_peek(), steps to the next member's value if its name is
 * this literal, plainly written. If not, rtl_json_member() may still find that it is. */
#define RTL_JSON_TAKE(json, name) rtl_json_take(json, "\"" name "\":", sizeof(name) + 2)

static inline __attribute__((always_inline)) bool rtl_json_take(struct rtl_json *json,
                                                                const char *spelling, size_t size)
{
    if ((size_t)(json->end - json->pos) < size || memcmp(json->pos, spelling, size) != 0)
        return false;
    rtl_json_start_value(json, json->pos + size);
    return true;
}

/* True if the object has another member, whose value comes next. Otherwise steps out of it. */
static inline __attribute__((always_inline)) bool rtl_json_member(struct rtl_json *json,
                                                                  struct rtl_span *key)
{
    const char *p = rtl_json_gap_end(json->pos, json->end);
    if (*p == '"') {
        const char *stop = rtl_json_string_stop(p + 1, json->end);
        if (stop[0] == '"' && stop[1] == ':') {
            *key = rtl_span_between(p + 1, stop);
            rtl_json_start_value(json, stop + 2);
            return true;
        }
    } else if (*p == '}') {
        json->pos = p + 1;
        return false;
    }
    struct rtl_span found = {0}; /* so that the caller's key can stay in registers */
    bool more = rtl_json_member_slowly(json, &found);
    *key = found;
    return more;
}

/* A string's content, or a number's or word's text. Empty for null, an object or an array. */
static inline struct rtl_span rtl_json_text(struct rtl_json *json)
{
    const char *p = json->pos;
    if (*p == '"') {
        const char *stop = rtl_json_string_stop(p + 1, json->end);
        if (stop[0] == '"' && (stop[1] == ',' || stop[1] == '}')) {
            json->pos = stop + 1;
            return rtl_span_between(p + 1, stop);
        }
    }
    return rtl_json_text_slowly(json);
}

static inline bool rtl_json_ends_number(char c)
{
    return c == ',' || c == '}' || c == '\n' || c == ']' || c == ' ';
}

/* Consumes the next value only if it is a plain run of digits. */
static inline __attribute__((always_inline)) bool rtl_json_digits(struct rtl_json *json,
                                                                  int64_t *value)
{
    uint64_t sum = 0;
    if (rtl_is_digit(json->pos[0]) && (json->pos[1] == ',' || json->pos[1] == '}')) {
        *value = *json->pos++ - '0';
        return true;
    }
    const char *stop = rtl_scan_digits(json->pos, json->end, &sum);
    if ((size_t)(stop - json->pos - 1) >= 19 || sum > INT64_MAX || !rtl_json_ends_number(*stop))
        return false;
    json->pos = stop;
    *value = (int64_t)sum;
    return true;
}

/* As rtl_parse_integer(), quoted or not; `fallback` if the value is no such number. */
static inline int64_t rtl_json_integer(struct rtl_json *json, int64_t fallback)
{
    int64_t value;
    if (rtl_json_digits(json, &value) || rtl_parse_integer(rtl_json_text_slowly(json), &value))
        return value;
    return fallback;
}

/* Microseconds, quoted or not, to exact nanoseconds. False if the value is no such number. */
static inline bool rtl_json_microseconds(struct rtl_json *json, int64_t *ns)
{
    static const uint16_t scale[] = {1000, 100, 10, 1};
    uint64_t sum = 0;
    const char *p = rtl_scan_digits(json->pos, json->end, &sum);
    size_t digits = (size_t)(p - json->pos), decimals = 0;
    if (*p == '.')
        for (p++; decimals < 3 && rtl_is_digit(*p); decimals++)
            sum = sum * 10 + (uint64_t)(*p++ - '0');
    sum *= scale[decimals];
    if (digits - 1 >= 16 || sum > INT64_MAX || !rtl_json_ends_number(*p))
        return rtl_parse_scaled(rtl_json_text_slowly(json), 3, ns);
    json->pos = p;
    *ns = (int64_t)sum;
    return true;
}

#endif
