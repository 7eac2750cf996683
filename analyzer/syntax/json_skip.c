/* Passing over a JSON value without reading it: only quotes, escapes and brackets matter. */
#include "syntax/json_skip.h"

#include "syntax/json.h"

enum { BLOCK = 64 };

/* True when the walk is over: the value is closed, or too deep. */
static bool count_bracket(struct rtl_json_nesting *nesting, char bracket)
{
    nesting->depth += (bracket | 0x20) == '{' ? 1 : -1;
    return nesting->depth == 0 || nesting->depth > RTL_JSON_DEPTH_LIMIT;
}

/* Each walk advances `*pos` and returns true when it is over. */
static bool walk_bytes(struct rtl_json_nesting *nesting, const char **pos, const char *end)
{
    while (*pos < end) {
        char c = *(*pos)++;
        if (nesting->escaped)
            nesting->escaped = false;
        else if (c == '"')
            nesting->in_string = !nesting->in_string;
        else if (nesting->in_string)
            nesting->escaped = c == '\\';
        else if (((c | 0x20) == '{' || (c | 0x20) == '}') && count_bracket(nesting, c))
            return true;
    }
    return false;
}

#ifdef __SSE2__
static uint64_t mask_of(__m128i matches, size_t shift)
{
    return (uint64_t)(unsigned)_mm_movemask_epi8(matches) << shift;
}

static bool walk_block(struct rtl_json_nesting *nesting, const char **pos)
{
    uint64_t quotes = 0, brackets = 0;
    __m128i backslashes = {0};
#pragma GCC unroll 4
    for (size_t i = 0; i < BLOCK; i += 16) {
        __m128i bytes = _mm_loadu_si128((const __m128i *)(*pos + i));
        __m128i folded = _mm_or_si128(bytes, _mm_set1_epi8(0x20)); /* [ and ] become { and } */
        quotes |= mask_of(_mm_cmpeq_epi8(bytes, _mm_set1_epi8('"')), i);
        brackets |= mask_of(_mm_or_si128(_mm_cmpeq_epi8(folded, _mm_set1_epi8('{')),
                                         _mm_cmpeq_epi8(folded, _mm_set1_epi8('}'))),
                            i);
        backslashes = _mm_or_si128(backslashes, _mm_cmpeq_epi8(bytes, _mm_set1_epi8('\\')));
    }
    if (_mm_movemask_epi8(backslashes) || nesting->escaped)
        return walk_bytes(nesting, pos, *pos + BLOCK);
    /* A running XOR over the quotes marks the bytes inside strings. */
    uint64_t inside = quotes ^ nesting->in_string;
#pragma GCC unroll 6
    for (int shift = 1; shift < BLOCK; shift *= 2)
        inside ^= inside << shift;
    for (brackets &= ~inside; brackets; brackets &= brackets - 1) {
        const char *bracket = *pos + __builtin_ctzll(brackets);
        if (count_bracket(nesting, *bracket)) {
            *pos = bracket + 1;
            return true;
        }
    }
    nesting->in_string = inside >> (BLOCK - 1);
    *pos += BLOCK;
    return false;
}
#endif

bool rtl_json_walk(struct rtl_json_nesting *nesting, const char **pos, const char *end)
{
#ifdef __SSE2__
    while (end - *pos >= BLOCK)
        if (walk_block(nesting, pos))
            return true;
#endif
    return walk_bytes(nesting, pos, end);
}
