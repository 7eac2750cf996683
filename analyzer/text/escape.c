/* Keeping a user's bytes text, in JSON and on a terminal. */
#include "text/escape.h"

#include <string.h>
#include <strings.h>

enum { LONGEST_JSON_ESCAPE = 6, LONGEST_SPELLING = 4 };

static const char hex_digits[] = "0123456789abcdef";

bool rtl_has_suffix(const char *text, const char *suffix)
{
    size_t size = strlen(text), suffix_size = strlen(suffix);
    return size >= suffix_size && strcasecmp(text + size - suffix_size, suffix) == 0;
}

size_t rtl_utf8_size(const char *text, const char *end)
{
    const unsigned char *bytes = (const unsigned char *)text;
    if (bytes[0] < 0x80)
        return 1;
    size_t size = bytes[0] >= 0xf0 ? 4 : bytes[0] >= 0xe0 ? 3 : 2;
    if (bytes[0] < 0xc2 || bytes[0] > 0xf4 || (size_t)(end - text) < size)
        return 0;
    unsigned code = bytes[0] & (0x7fU >> size);
    for (size_t i = 1; i < size; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (bytes[i] & 0x3f);
    }
    bool overlong = (size == 3 && code < 0x800) || (size == 4 && code < 0x10000);
    bool surrogate = code >= 0xd800 && code <= 0xdfff;
    return overlong || surrogate || code > 0x10ffff ? 0 : size;
}

size_t rtl_text_width(const char *text)
{
    size_t width = 0;
    for (; *text; text++)
        width += (*text & 0xc0) != 0x80;
    return width;
}

static bool is_control(const char *character)
{
    unsigned char first = (unsigned char)character[0];
    return first < 0x20 || first == 0x7f || (first == 0xc2 && (unsigned char)character[1] < 0xa0);
}

char *rtl_put_json_text(char *to, size_t room, const char **text, const char *end)
{
    const char *from = *text;
    const char *last_start = to + room - LONGEST_JSON_ESCAPE - 1;
    while (from < end && to <= last_start) {
        unsigned char byte = (unsigned char)*from;
        size_t size = byte < 0x80 ? 1 : rtl_utf8_size(from, end);
        if (byte == '"' || byte == '\\') {
            *to++ = '\\';
            *to++ = (char)byte;
        } else if (size && is_control(from)) {
            byte = (unsigned char)from[size - 1];
            to = stpcpy(to, "\\u00");
            *to++ = hex_digits[byte >> 4];
            *to++ = hex_digits[byte & 15];
        } else if (!size) {
            to = stpcpy(to, "\\ufffd");
        } else {
            for (size_t i = 0; i < size; i++)
                *to++ = from[i];
        }
        from += size ? size : 1;
    }
    *text = from;
    return to;
}

/* How many bytes at the start of `text` can stay as they are. */
static size_t clean_prefix(const char *text, const char *end, bool allow_controls)
{
    const char *at = text;
    while (at < end) {
        size_t size = rtl_utf8_size(at, end);
        if (!size || (!allow_controls && is_control(at)))
            break;
        at += size;
    }
    return (size_t)(at - text);
}

static char *spell_byte(char *to, unsigned char byte)
{
    *to++ = '\\';
    if (byte == '\n' || byte == '\t' || byte == '\r') {
        *to++ = (char)(byte == '\n' ? 'n' : byte == '\t' ? 't' : 'r');
        return to;
    }
    *to++ = 'x';
    *to++ = hex_digits[byte >> 4];
    *to++ = hex_digits[byte & 15];
    return to;
}

static const char *spell_out(struct rtl_arena *arena, const char *text, bool allow_controls)
{
    size_t size = strlen(text);
    const char *end = text + size;
    if (clean_prefix(text, end, allow_controls) == size)
        return text;
    char *copy = rtl_arena_alloc(arena, size * LONGEST_SPELLING + 1);
    if (!copy)
        return NULL;
    char *to = copy;
    while (text < end) {
        size_t clean = clean_prefix(text, end, allow_controls);
        to = mempcpy(to, text, clean);
        text += clean;
        if (text < end)
            to = spell_byte(to, (unsigned char)*text++);
    }
    *to = '\0';
    return copy;
}

const char *rtl_printable(struct rtl_arena *arena, const char *text)
{
    return spell_out(arena, text, false);
}

const char *rtl_valid_utf8(struct rtl_arena *arena, const char *text)
{
    return spell_out(arena, text, true);
}

void rtl_print_text(FILE *file, const char *text)
{
    const char *end = text + strlen(text);
    while (text < end) {
        size_t clean = clean_prefix(text, end, false);
        fwrite(text, 1, clean, file);
        text += clean;
        if (text < end) {
            char spelling[LONGEST_SPELLING];
            size_t size = (size_t)(spell_byte(spelling, (unsigned char)*text++) - spelling);
            fwrite(spelling, 1, size, file);
        }
    }
}

void rtl_print_line(FILE *file, const char *text)
{
    rtl_print_text(file, text);
    fputc('\n', file);
}
