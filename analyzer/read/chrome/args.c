/* The "args" of an event. The same few keys and shapes come again and again. */
#include "read/chrome/chrome.h"
#include "read/common/late_args.h"

enum { NESTED_BYTES_LIMIT = 64 << 20 };

static struct chrome_key *learn_key(struct chrome_parser *parser, struct rtl_span name)
{
    rtl_str id = rtl_lexicon_word(&parser->lexicon, name);
    struct chrome_key *key = &parser->keys[id % CHROME_KEYS];
    if (key->id == id && key->size)
        return key;
    *key = (struct chrome_key){.id = id};
    if (name.size && name.size + 3 <= sizeof key->spelling && !memchr(name.data, '\\', name.size)) {
        key->spelling[0] = '"';
        memcpy(mempcpy(key->spelling + 1, name.data, name.size), "\":", 2);
        key->size = (uint8_t)(name.size + 3);
    }
    return key;
}

static inline bool take_key(struct rtl_json *json, const struct chrome_key *key)
{
    if (!key || !key->size || json->end - json->pos < (ptrdiff_t)sizeof key->spelling)
        return false;
#ifdef __SSE2__
    const __m128i *file = (const __m128i *)json->pos, *known = (const __m128i *)key->spelling;
    uint32_t low =
        (uint32_t)_mm_movemask_epi8(_mm_cmpeq_epi8(_mm_loadu_si128(file), _mm_loadu_si128(known)));
    uint32_t high = (uint32_t)_mm_movemask_epi8(
        _mm_cmpeq_epi8(_mm_loadu_si128(file + 1), _mm_loadu_si128(known + 1)));
    if (~(low | high << 16) << (sizeof key->spelling - key->size))
        return false;
#else
    if (memcmp(json->pos, key->spelling, key->size) != 0)
        return false;
#endif
    rtl_json_start_value(json, json->pos + key->size);
    return true;
}

/* Tries the keys that have lately followed `previous`. NULL at the end of the object. */
static inline struct chrome_key *next_key(struct chrome_parser *parser, struct chrome_key *previous)
{
    struct rtl_json *json = parser->json;
    struct rtl_span name;
    if (rtl_json_peek(json) == '"')
        for (size_t i = 0; i < RTL_COUNT(previous->followers); i++)
            if (take_key(json, previous->followers[i]))
                return previous->followers[i];
    if (!rtl_json_member(json, &name))
        return NULL;
    struct chrome_key *key = learn_key(parser, name);
    memmove(previous->followers + 1, previous->followers,
            sizeof previous->followers - sizeof(struct chrome_key *));
    return previous->followers[0] = key;
}

/* What is not strictly JSON, such as [nan], is kept as text so that no export is broken by it. */
static struct rtl_arg compact_value(struct chrome_parser *parser, struct rtl_span raw)
{
    struct rtl_arg arg = {.type = RTL_ARG_JSON, .text = "null"};
    if (!RTL_RESERVE(&parser->scratch, raw.size)) {
        parser->lexicon.out_of_memory = true;
        return arg;
    }
    size_t size = rtl_json_compact(raw, parser->scratch.items);
    if (size == 0)
        return rtl_lexicon_text_arg(&parser->lexicon, raw);
    const char *copy = rtl_arena_copy(&parser->lexicon.arena, parser->scratch.items, size);
    parser->lexicon.out_of_memory |= !copy;
    arg.text = copy ? copy : arg.text;
    return arg;
}

/* Its id among the nested values, or 0. */
static rtl_str find_nested(struct chrome_parser *parser)
{
    struct rtl_span raw = rtl_json_raw(parser->json);
    rtl_str id;
    if (parser->nested_bytes > NESTED_BYTES_LIMIT) {
        rtl_strtab_free(&parser->nested_values);
        parser->nested_args.count = parser->nested_bytes = 0;
        parser->nested_guesses = (struct chrome_guesses){0};
    }
    if (raw.size == 0 || !RTL_RESERVE(&parser->nested_args, parser->nested_args.count + 1) ||
        !rtl_strtab_intern(&parser->nested_values, raw.data, raw.size, &id)) {
        parser->lexicon.out_of_memory |= raw.size > 0;
        return 0;
    }
    if (id > parser->nested_args.count) {
        parser->nested_bytes += raw.size;
        parser->nested_args.items[parser->nested_args.count++] = compact_value(parser, raw);
    }
    return id;
}

static struct rtl_arg read_nested(struct chrome_parser *parser)
{
    struct rtl_json *json = parser->json;
    rtl_str id = *chrome_guess(&parser->nested_guesses);
    size_t size = rtl_strtab_size(&parser->nested_values, id);
    if (id && size <= (size_t)(json->end - json->pos) &&
        memcmp(json->pos, rtl_strtab_text(&parser->nested_values, id), size) == 0) {
        json->pos += size;
    } else {
        id = find_nested(parser);
        *chrome_guess(&parser->nested_guesses) = id;
    }
    chrome_remember(&parser->nested_guesses, id);
    return id ? parser->nested_args.items[id - 1]
              : (struct rtl_arg){.type = RTL_ARG_JSON, .text = "null"};
}

static struct rtl_arg read_word(struct chrome_parser *parser)
{
    struct rtl_span word = rtl_json_text_slowly(parser->json);
    int64_t integer;
    double real;
    if (word.size == 0 || rtl_span_is(word, "true") || rtl_span_is(word, "false"))
        return (struct rtl_arg){.type = RTL_ARG_JSON,
                                .text = word.size == 0      ? "null"
                                        : *word.data == 't' ? "true"
                                                            : "false"};
    bool whole = !memchr(word.data, '.', word.size) && !memchr(word.data, 'e', word.size) &&
                 !memchr(word.data, 'E', word.size);
    if (whole && rtl_parse_scaled(word, 0, &integer))
        return rtl_integer_arg(0, integer);
    if (!whole && rtl_parse_real(word, &real))
        return rtl_real_arg(0, real);
    return rtl_lexicon_text_arg(&parser->lexicon, word);
}

struct rtl_arg rtl_chrome_read_value(struct chrome_parser *parser)
{
    struct rtl_json *json = parser->json;
    if (rtl_json_value_is_missing(json))
        return (struct rtl_arg){.type = RTL_ARG_JSON, .text = "null"};
    char first = rtl_json_peek(json);
    if (first == '[' || first == '{')
        return read_nested(parser);
    if (first == '"') {
        struct rtl_span text = rtl_json_text(json);
        return rtl_lexicon_text_arg(&parser->lexicon, text);
    }
    return read_word(parser);
}

void rtl_chrome_read_args(struct chrome_parser *parser)
{
    struct rtl_json *json = parser->json;
    if (!rtl_json_enter(json, '{'))
        return;
    struct chrome_batch *batch = parser->batch;
    struct rtl_slice *slice = &batch->events.items[batch->events.count].slice;
    for (struct chrome_key *key = &parser->opening; (key = next_key(parser, key));) {
        struct rtl_arg arg = {.type = RTL_ARG_INT};
        if (!rtl_json_digits(json, &arg.integer))
            arg = rtl_chrome_read_value(parser);
        arg.key = key->id;
        if (slice->arg_count == UINT16_MAX)
            continue;
        if (RTL_PUSH(&batch->args, arg))
            slice->arg_count++;
        else
            parser->lexicon.out_of_memory = true;
    }
}
