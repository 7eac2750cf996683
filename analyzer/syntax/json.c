/* A pull tokenizer for bulk JSON. */
#include "syntax/json.h"

#include "syntax/json_skip.h"
#include "text/unicode.h"

#include <inttypes.h>
#include <stdlib.h>

enum { HOLD_ROOM = 8 << 10 }; /* most records fit, so a held window seldom has to be replaced */

struct rtl_json_block {
    struct rtl_json_block *next;
    char *window; /* a retired input buffer, or NULL */
    char text[];
};

void rtl_json_init(struct rtl_json *json, struct rtl_input *input, struct rtl_error *err)
{
    const bool ok = rtl_input_as_text(input, err);
    *json = (struct rtl_json){.pos = input->pos, .end = input->end, .input = input, .err = err};
    if (!ok)
        rtl_json_stop(json, RTL_JSON_FAILED);
}

void rtl_json_init_text(struct rtl_json *json, struct rtl_span text, struct rtl_error *err)
{
    const char *begin = text.size ? text.data : "";
    *json = (struct rtl_json){.pos = begin, .end = begin + text.size, .text = begin, .err = err};
}

void rtl_json_release(struct rtl_json *json)
{
    json->held = NULL;
    while (json->blocks) {
        struct rtl_json_block *block = json->blocks;
        json->blocks = block->next;
        free(block->window);
        free(block);
    }
}

void rtl_json_finish(struct rtl_json *json)
{
    rtl_json_release(json);
}

void rtl_json_stop(struct rtl_json *json, enum rtl_json_state state)
{
    if (json->state == RTL_JSON_READING)
        json->state = state;
    json->pos = json->end = "";
}

static uint64_t offset_of(const struct rtl_json *json)
{
    if (!json->input)
        return (uint64_t)(json->pos - json->text);
    return json->input->bytes_read - (uint64_t)(json->end - json->pos);
}

void rtl_json_reject(struct rtl_json *json, const char *what)
{
    if (json->state != RTL_JSON_READING)
        return;
    uint64_t offset = offset_of(json), line = 1;
    const char *begin = json->input ? json->input->buffer : json->text;
    /* Lines are counted only in a file short enough to have been typed. */
    if (offset == (uint64_t)(json->pos - begin)) {
        for (const char *p = begin; p < json->pos; p++)
            line += *p == '\n';
    }
    if (line > 1)
        rtl_error_set(json->err, "line %" PRIu64 ": %s", line, what);
    else
        rtl_error_set(json->err, "byte %" PRIu64 ": %s", offset + 1, what);
    rtl_json_stop(json, RTL_JSON_FAILED);
}

static struct rtl_json_block *add_block(struct rtl_json *json, size_t size)
{
    struct rtl_json_block *block = malloc(sizeof *block + size);
    if (!block) {
        rtl_json_reject(json, "out of memory");
        return NULL;
    }
    block->next = json->blocks;
    block->window = NULL;
    json->blocks = block;
    return block;
}

/* Reads on until `wanted` bytes are at hand; with 0, until twice as many as now. */
static bool read_on(struct rtl_json *json, size_t wanted)
{
    struct rtl_input *input = json->input;
    if (json->state != RTL_JSON_READING || !input || input->at_end)
        return false;
    uint64_t before = input->bytes_read;
    input->pos = json->held ? json->held : json->pos;
    size_t ahead = (size_t)(json->pos - input->pos);
    if (json->held) {
        struct rtl_json_block *block = add_block(json, 0);
        if (!block || !rtl_input_trade(input, &block->window, &(size_t){0})) {
            rtl_json_reject(json, "out of memory");
            return false;
        }
    }
    if (!(wanted ? rtl_input_need(input, wanted, json->err) : rtl_input_widen(input, json->err))) {
        rtl_json_stop(json, RTL_JSON_FAILED);
        return false;
    }
    json->held = json->held ? input->pos : NULL;
    json->pos = input->pos + ahead;
    json->end = input->end;
    return input->bytes_read > before;
}

bool rtl_json_refill(struct rtl_json *json)
{
    return read_on(json, 0);
}

void rtl_json_hold(struct rtl_json *json)
{
    if (json->end - json->pos < HOLD_ROOM)
        read_on(json, HOLD_ROOM);
    json->held = json->pos;
}

bool rtl_json_at_end(struct rtl_json *json)
{
    do
        json->pos = rtl_json_gap_end(json->pos, json->end);
    while (json->pos == json->end && rtl_json_refill(json));
    return json->pos == json->end;
}

char rtl_json_peek_slowly(struct rtl_json *json)
{
    /* A NUL inside the file is where a crash left unwritten blocks. */
    if (rtl_json_at_end(json) || *json->pos == '\0')
        rtl_json_stop(json, RTL_JSON_CUT_OFF);
    return *json->pos;
}

/* The byte at `offset` from `pos`, reading on if need be. Stops the tokenizer at the end. */
static char byte_at(struct rtl_json *json, size_t offset)
{
    while (offset >= (size_t)(json->end - json->pos) && rtl_json_refill(json))
        ;
    if (offset < (size_t)(json->end - json->pos) && json->pos[offset])
        return json->pos[offset];
    rtl_json_stop(json, RTL_JSON_CUT_OFF);
    return '\0';
}

/* PyTorch leaves quotes in an annotation's name unescaped, so a quote ends a string only where
 * JSON can go on after it. */
static bool quote_closes(struct rtl_json *json, size_t quote)
{
    for (size_t offset = quote + 1;; offset++) {
        if (offset == (size_t)(json->end - json->pos) && !rtl_json_refill(json))
            return true;
        char c = json->pos[offset];
        if (c != ' ')
            return c == '\0' || strchr(",:]}\n\r\t", c) || (c == '"' && offset > quote + 1);
    }
}

static bool unit_at(const char *p, const char *end, uint32_t *unit)
{
    char hex[] = "0x0000";
    int64_t value;
    if (end - p < 6 || p[0] != '\\' || p[1] != 'u')
        return false;
    memcpy(hex + 2, p + 2, 4);
    if (!rtl_parse_integer(rtl_span_of(hex), &value))
        return false;
    *unit = (uint32_t)value;
    return true;
}

static size_t unescape(const char *p, const char *end, char *out)
{
    static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
    size_t size = 0;
    while (p < end) {
        const char *letter = *p == '\\' && p[1] ? strchr(letters, p[1]) : NULL;
        uint32_t code, second;
        if (letter) {
            out[size++] = meanings[letter - letters];
            p += 2;
        } else if (unit_at(p, end, &code)) {
            p += 6;
            if (unit_at(p, end, &second) && rtl_is_surrogate_pair(code, second)) {
                code = rtl_join_surrogates(code, second);
                p += 6;
            }
            size += rtl_put_utf8(out + size, code ? code : 0xfffd); /* names are C strings */
        } else {
            out[size++] = *p++;
        }
    }
    return size;
}

/* The content of the measured string at `pos`. Consumes `consumed` bytes. */
/* The size of the string at `pos`, quotes included, once it is whole in the window; or 0. */
static size_t measure_string(struct rtl_json *json, bool *escaped)
{
    *escaped = false;
    for (size_t offset = 1; byte_at(json, offset);) {
        offset = (size_t)(rtl_json_string_stop(json->pos + offset, json->end) - json->pos);
        char stop = json->pos[offset];
        if (stop == '"' && quote_closes(json, offset))
            return json->state == RTL_JSON_READING ? offset + 1 : 0;
        *escaped |= stop == '\\';
        offset += stop == '\\' ? 2 : stop == '"';
    }
    return 0;
}

/* Whether a member or the end of an object or a line follows, as it does after a value. */
static bool value_ends_at(const char *at)
{
    at += strspn(at, " ");
    if (*at != ',')
        return *at && strchr("}]\r\n", *at);
    at += 1 + strspn(at + 1, " ");
    return *at == '"' ? rtl_span_starts((struct rtl_span){at + 1 + strcspn(at + 1, "\""), 2}, "\":")
                      : *at == '\r' || *at == '\n';
}

/* Bare quotes mostly come in pairs, as in a dictionary. The size of the string if they do, or 0. */
static size_t measure_by_pairs(struct rtl_json *json, bool *escaped)
{
    enum { LONGEST = 16 << 10 };
    while (json->end - json->pos < 2L * LONGEST && rtl_json_refill(json))
        ;
    bool is_inside = false;
    for (const char *at = json->pos + 1;
         at + 2 < json->end && at - json->pos < LONGEST && *at != '\n'; at++) {
        if (*at == '"' && !is_inside && value_ends_at(at + 1))
            return (size_t)(at + 1 - json->pos);
        is_inside ^= *at == '"';
        *escaped |= *at == '\\';
        at += *at == '\\';
    }
    return 0;
}

static size_t measure_value(struct rtl_json *json, bool *escaped)
{
    const size_t size = measure_string(json, escaped);
    bool has_bare_quote = size && json->pos[size] == ':';
    for (size_t i = 1; !has_bare_quote && i + 1 < size; i += 1 + (json->pos[i] == '\\'))
        has_bare_quote = json->pos[i] == '"';
    json->repairs += has_bare_quote;
    const size_t paired = has_bare_quote ? measure_by_pairs(json, escaped) : 0;
    return paired ? paired : size;
}

static struct rtl_span take_string(struct rtl_json *json, size_t size, bool escaped,
                                   size_t consumed)
{
    struct rtl_span content = {json->pos + 1, size - 2};
    json->pos += consumed;
    if (!escaped)
        return content;
    if (!json->held)
        rtl_json_release(json);
    struct rtl_json_block *block = add_block(json, content.size);
    if (!block)
        return (struct rtl_span){0};
    return (struct rtl_span){block->text,
                             unescape(content.data, content.data + content.size, block->text)};
}

bool rtl_json_member_slowly(struct rtl_json *json, struct rtl_span *key)
{
    char next = rtl_json_peek(json);
    bool escaped;
    if (next != '"') {
        if (next == '}')
            json->pos++;
        else
            rtl_json_reject(json, "not valid JSON: expected a name in double quotes or '}'");
        return false;
    }
    size_t size = measure_string(json, &escaped), colon = size;
    while (size && rtl_is_blank(byte_at(json, colon)))
        colon++;
    if (!size || byte_at(json, colon) != ':') {
        rtl_json_reject(json, "not valid JSON: expected ':' after a name");
        return false;
    }
    *key = take_string(json, size, escaped, colon + 1);
    return json->state == RTL_JSON_READING;
}

bool rtl_json_value_is_missing_slowly(struct rtl_json *json)
{
    const char *begin = json->input ? json->input->buffer : json->text, *before = json->pos;
    if (json->state != RTL_JSON_READING)
        return false;
    while (before > begin && rtl_is_blank(before[-1]))
        before--;
    if (before == begin || before[-1] != ':')
        return false;
    size_t offset = 0;
    while (rtl_is_blank(byte_at(json, offset)))
        offset++;
    const bool is_missing =
        json->state == RTL_JSON_READING && (json->pos[offset] == ',' || json->pos[offset] == '}');
    json->repairs += is_missing;
    return is_missing;
}

static bool is_word_char(char c)
{
    return rtl_is_digit(c) || (unsigned char)((c | 0x20) - 'a') < 26 || c == '.' || c == '-' ||
           c == '+' || c == '/';
}

static struct rtl_span take_word(struct rtl_json *json)
{
    size_t size = 0;
    do {
        while (is_word_char(json->pos[size]))
            size++;
    } while (json->pos + size == json->end && rtl_json_refill(json));
    const bool has_slash = memchr(json->pos, '/', size);
    json->repairs += has_slash;
    if (size == 0 ||
        (has_slash && !rtl_span_is_any_case((struct rtl_span){json->pos, size}, "N/A")))
        rtl_json_reject(json, "not valid JSON: expected a value");
    if (json->state != RTL_JSON_READING)
        return (struct rtl_span){0};
    json->pos += size;
    return (struct rtl_span){json->pos - size, size};
}

#define STRINGIFY(number) #number
#define TOO_DEEP(limit) "the JSON is nested deeper than the limit of " STRINGIFY(limit) " levels"

static void leave(struct rtl_json *json, struct rtl_json_nesting nesting)
{
    for (bool over = false; !over;) {
        const char *pos = json->pos;
        over = rtl_json_walk(&nesting, &pos, json->end);
        json->pos = pos;
        if (!over && !rtl_json_refill(json)) {
            rtl_json_stop(json, RTL_JSON_CUT_OFF);
            return;
        }
    }
    if (nesting.depth)
        rtl_json_reject(json, TOO_DEEP(RTL_JSON_DEPTH_LIMIT));
}

void rtl_json_skip(struct rtl_json *json)
{
    int64_t number;
    if (rtl_json_value_is_missing(json))
        return;
    char next = rtl_json_peek(json);
    if (next == '{' || next == '[')
        leave(json, (struct rtl_json_nesting){0});
    else if (!rtl_json_digits(json, &number))
        rtl_json_text(json);
}

void rtl_json_leave(struct rtl_json *json)
{
    if (json->state == RTL_JSON_READING)
        leave(json, (struct rtl_json_nesting){.depth = 1});
}

struct rtl_span rtl_json_text_slowly(struct rtl_json *json)
{
    if (rtl_json_value_is_missing(json))
        return (struct rtl_span){0};
    char next = rtl_json_peek(json);
    if (next == '"') {
        bool escaped;
        size_t size = measure_value(json, &escaped);
        return size ? take_string(json, size, escaped, size) : (struct rtl_span){0};
    }
    if (next == '{' || next == '[') {
        rtl_json_skip(json);
        return (struct rtl_span){0};
    }
    struct rtl_span word = take_word(json);
    return rtl_span_is(word, "null") ? (struct rtl_span){0} : word;
}

struct rtl_span rtl_json_raw(struct rtl_json *json)
{
    bool was_held = json->held != NULL;
    if (rtl_json_value_is_missing(json))
        return rtl_span_of("null");
    rtl_json_peek(json);
    if (!was_held) {
        rtl_json_release(json);
        json->held = json->pos;
    }
    size_t start = (size_t)(json->pos - json->held);
    rtl_json_skip(json);
    struct rtl_span raw = {0};
    if (json->state == RTL_JSON_READING)
        raw = rtl_span_between(json->held + start, json->pos);
    if (!was_held)
        rtl_json_release(json);
    return raw;
}

bool rtl_json_has_member(struct rtl_span head, const char *name)
{
    struct rtl_json json;
    struct rtl_error ignored;
    bool found = false;
    rtl_json_init_text(&json, head, &ignored);
    if (rtl_span_starts(rtl_span_trim(head), "{") && rtl_json_enter(&json, '{'))
        for (struct rtl_span key; !found && rtl_json_member(&json, &key); rtl_json_skip(&json))
            found = rtl_span_is(key, name);
    rtl_json_finish(&json);
    return found;
}
