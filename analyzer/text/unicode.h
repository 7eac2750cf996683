/* The steps from UTF-16 units to UTF-8 for the escapes of JSON and of workbooks. */
#ifndef RTL_TEXT_UNICODE_H
#define RTL_TEXT_UNICODE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

static inline bool rtl_is_surrogate_pair(uint32_t first, uint32_t second)
{
    return (first & 0xfc00) == 0xd800 && (second & 0xfc00) == 0xdc00;
}

static inline uint32_t rtl_join_surrogates(uint32_t first, uint32_t second)
{
    return 0x10000 + ((first & 0x3ff) << 10) + (second & 0x3ff);
}

/* Writes one to four bytes and returns how many. Half a pair becomes U+FFFD. */
static inline size_t rtl_put_utf8(char *out, uint32_t code)
{
    static const unsigned char lead[] = {0, 0, 0xc0, 0xe0, 0xf0};
    if (code >= 0xd800 && code <= 0xdfff)
        code = 0xfffd;
    size_t size = code < 0x80 ? 1 : code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;
    for (size_t i = size - 1; i > 0; i--, code >>= 6)
        out[i] = (char)(0x80 | (code & 0x3f));
    out[0] = (char)(lead[size] | code);
    return size;
}

#endif
