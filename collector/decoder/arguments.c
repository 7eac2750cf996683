/* The recorded arguments of a HIP call as text, such as "size=64 stream=2". */
#include "collector/decoder/arguments.h"

#include "base/array.h"
#include "spool/records.h"
#include "text/digits.h"

enum { LONGEST_VALUE = 80 };

/* In the order of ncclDataType_t, as PyTorch's profiler names them. */
static const char *const rccl_types[] = {"Char",   "Byte",     "Int",           "UInt32",
                                         "Long",   "UInt64",   "Half",          "Float",
                                         "Double", "BFloat16", "Float8_e4m3fn", "Float8_e5m2"};

static char *put_hex(char *to, uint64_t value)
{
    *to++ = '0';
    *to++ = 'x';
    for (int shift = value ? (63 - __builtin_clzll(value)) / 4 * 4 : 0; shift >= 0; shift -= 4)
        *to++ = "0123456789abcdef"[value >> shift & 0xf];
    return to;
}

/* A register's bits above its argument's size are undefined. */
static char *put_value(char *to, char type, const uint64_t *words)
{
    switch (type) {
    case 'i':
        return rtl_put_int(to, (int32_t)words[0]);
    case 'u':
        return rtl_put_uint(to, (uint32_t)words[0]);
    case 'h':
        return rtl_put_uint(to, (uint16_t)words[0]);
    case 'b':
        return rtl_put_uint(to, (uint8_t)words[0]);
    case 'p':
    case 'o':
        return put_hex(to, words[0]);
    case 't':
        return (uint32_t)words[0] < RTL_COUNT(rccl_types)
                   ? stpcpy(to, rccl_types[(uint32_t)words[0]])
                   : rtl_put_uint(to, (uint32_t)words[0]);
    case 'C':
        to = rtl_put_uint(stpcpy(put_hex(to, words[0]), " ranks="), words[1]);
        return rtl_put_uint(stpcpy(to, " rank="), words[2]);
    case 'd':
        to = rtl_put_uint(to, (uint32_t)words[0]);
        *to++ = ',';
        to = rtl_put_uint(to, words[0] >> 32);
        *to++ = ',';
        return rtl_put_uint(to, (uint32_t)words[1]);
    default:
        return rtl_put_uint(to, words[0]);
    }
}

size_t call_format_arguments(const struct call_signature *function, const uint64_t *words,
                             size_t word_count, char text[CALL_ARGUMENTS_BYTES])
{
    char *to = text;
    struct call_parameter parameter;
    for (const char *at = function->parameters; call_next_parameter(&at, &parameter);) {
        const size_t size = call_recorded_words(parameter.type);
        if (!parameter.name_length)
            continue;
        if (size > word_count ||
            to + parameter.name_length + LONGEST_VALUE > text + CALL_ARGUMENTS_BYTES)
            break;
        if (!strchr("sSc", parameter.type) || *words != SPOOL_NO_STREAM) {
            if (to != text)
                *to++ = ' ';
            to = mempcpy(to, parameter.name, (size_t)parameter.name_length);
            *to++ = '=';
            to = put_value(to, parameter.type, words);
        }
        words += size;
        word_count -= size;
    }
    return (size_t)(to - text);
}
