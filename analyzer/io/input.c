/* A window that slides over a file or standard input. */
#include "io/input.h"

#include "io/source.h"

#include <stdlib.h>
#include <unistd.h>

enum {
    LEAST_READ = 4,
    MOST_READ = 1 << 30,
    EXPANSION_LIMIT = 2000, /* beyond what gzip can do; traces shrink 10 to 50 times */
    FREE_EXPANSION = 1 << 29,
};

void rtl_source_destroy(struct rtl_source *source)
{
    if (source && source->release)
        source->release(source);
    free(source);
}

void rtl_input_close(struct rtl_input *input)
{
    while (input) {
        struct rtl_input *encoded = input->source->encoded;
        rtl_source_destroy(input->source);
        free(input->buffer);
        free(input->path);
        free(input);
        input = encoded;
    }
}

static bool expands_too_far(const struct rtl_input *input)
{
    const struct rtl_input *raw = input;
    while (raw->source->encoded)
        raw = raw->source->encoded;
    return input->bytes_read > FREE_EXPANSION &&
           input->bytes_read / EXPANSION_LIMIT > raw->bytes_read;
}

bool rtl_input_need(struct rtl_input *input, size_t size, struct rtl_error *err)
{
    size_t held = (size_t)(input->end - input->pos);
    if (held >= size || input->at_end)
        return true;
    memmove(input->buffer, input->pos, held + 1);
    input->pos = input->buffer;
    input->end = input->buffer + held;
    while (held < size && !input->at_end) {
        /* Growing only as bytes arrive means that a false length field costs no memory. */
        if (input->capacity - held < LEAST_READ) {
            char *grown = realloc(input->buffer, input->capacity * 2 + 1);
            if (!grown)
                return rtl_fail_memory(err);
            input->pos = input->buffer = grown;
            input->capacity *= 2;
        }
        size_t room = input->capacity - held, got = 0;
        bool ok = input->source->read(input->source, input->buffer + held,
                                      room < MOST_READ ? room : MOST_READ, &got, err);
        held += got;
        input->bytes_read += got;
        input->buffer[held] = '\0';
        input->end = input->buffer + held;
        if (!ok)
            return false;
        input->at_end = got == 0;
        if (expands_too_far(input))
            return rtl_fail(err, "expands to over %d times its size, as no trace does",
                            EXPANSION_LIMIT);
    }
    const struct rtl_input *encoded = input->source->encoded;
    input->cut_off = input->at_end && (input->source->cut_off || (encoded && encoded->cut_off));
    return true;
}

bool rtl_input_widen(struct rtl_input *input, struct rtl_error *err)
{
    size_t held = (size_t)(input->end - input->pos), wanted = held * 2 + 1;
    if (held >= RTL_RECORD_LIMIT)
        return rtl_fail(err, "one record is over the limit of " RTL_RECORD_LIMIT_TEXT);
    return rtl_input_need(input, wanted < RTL_RECORD_LIMIT ? wanted : RTL_RECORD_LIMIT, err);
}

bool rtl_input_unread(struct rtl_input *input, struct rtl_span bytes, struct rtl_error *err)
{
    const size_t held = (size_t)(input->end - input->pos);
    input->pos = memmove(input->buffer, input->pos, held + 1);
    input->end = input->pos + held;
    if (input->capacity < bytes.size + held) {
        char *grown = realloc(input->buffer, bytes.size + held + 1);
        if (!grown)
            return rtl_fail_memory(err);
        input->buffer = grown;
        input->capacity = bytes.size + held;
    }
    memmove(input->buffer + bytes.size, input->buffer, held + 1);
    input->pos = memcpy(input->buffer, bytes.data, bytes.size);
    input->end = input->buffer + bytes.size + held;
    return true;
}

bool rtl_input_trade(struct rtl_input *input, char **buffer, size_t *capacity)
{
    const size_t held = (size_t)(input->end - input->pos), old_capacity = input->capacity;
    char *const old = input->buffer, *const fresh = *capacity < old_capacity
                                                        ? realloc(*buffer, old_capacity + 1)
                                                        : *buffer;
    if (!fresh)
        return false;
    memcpy(fresh, input->pos, held + 1);
    input->pos = input->buffer = fresh;
    input->end = fresh + held;
    input->capacity = *capacity < old_capacity ? old_capacity : *capacity;
    *buffer = old;
    *capacity = old_capacity;
    return true;
}
