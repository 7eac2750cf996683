/* One column of one row group: texts and few numbers by a dictionary, and others by their deltas.
 */
#include "export/parquet/chunk.h"

#include "analysis/dataset/dataset.h"
#include "text/escape.h"

#include <zstd.h>

enum { PLAIN = 0, RLE = 3, DELTA_BINARY_PACKED = 5, RLE_DICTIONARY = 8 };
enum { DATA_PAGE = 0, DICTIONARY_PAGE = 2, ZSTD = 6 };
enum { MOST_NUMBERS = 1024, LONGEST_BOUND = 512, DELTA_BLOCK = 128, MINIBLOCKS = 4 };

enum parquet_type parquet_type_of(const struct rtl_column *column)
{
    return column->type == RTL_COL_TEXT   ? PARQUET_BYTE_ARRAY
           : column->type == RTL_COL_REAL ? PARQUET_DOUBLE
                                          : PARQUET_INT64;
}

static int width_of(uint64_t most)
{
    return most ? 64 - __builtin_clzll(most) : 0;
}

/* `room` is a multiple of 8, and what `count` lacks of it is padding. */
static void pack_bits(struct bytes *out, const int64_t *values, size_t count, size_t room,
                      int width)
{
    const size_t size = room / 8 * (size_t)width;
    if (!RTL_RESERVE(out, out->count + size + sizeof(uint64_t))) {
        out->out_of_memory = true;
        return;
    }
    uint8_t *to = out->items + out->count;
    unsigned __int128 pending = 0;
    for (size_t i = 0, bits = 0; i < room; i++) {
        pending |= (unsigned __int128)(i < count ? (uint64_t)values[i] : 0) << bits;
        if ((bits += (size_t)width) >= 64) {
            memcpy(to, &pending, sizeof(uint64_t));
            to += sizeof(uint64_t);
            pending >>= 64;
            bits -= 64;
        }
    }
    memcpy(to, &pending, sizeof(uint64_t));
    out->count += size;
}

/* One run of the RLE and bit-packing hybrid. zstd finds what else repeats. */
static void put_hybrid(struct bytes *out, const int64_t *values, size_t count, int width)
{
    size_t alike = 1;
    while (alike < count && values[alike] == *values)
        alike++;
    bytes_put_varint(out, alike == count ? count << 1 : (count + 7) / 8 << 1 | 1);
    if (alike == count)
        bytes_put(out, values, ((size_t)width + 7) / 8);
    else
        pack_bits(out, values, count, (count + 7) / 8 * 8, width);
}

static void put_deltas(struct bytes *out, const int64_t *values, size_t count)
{
    enum { MINIBLOCK = DELTA_BLOCK / MINIBLOCKS };
    bytes_put_varint(out, DELTA_BLOCK);
    bytes_put_varint(out, MINIBLOCKS);
    bytes_put_varint(out, count);
    bytes_put_zigzag(out, *values);
    for (size_t first = 1; first < count; first += DELTA_BLOCK) {
        const size_t size = RTL_MIN(count - first, (size_t)DELTA_BLOCK);
        int64_t deltas[DELTA_BLOCK], least = INT64_MAX;
        uint64_t bits[MINIBLOCKS] = {0};
        for (size_t i = 0; i < size; i++) {
            deltas[i] = (int64_t)((uint64_t)values[first + i] - (uint64_t)values[first + i - 1]);
            least = RTL_MIN(least, deltas[i]);
        }
        for (size_t i = 0; i < size; i++)
            bits[i / MINIBLOCK] |=
                (uint64_t)(deltas[i] = (int64_t)((uint64_t)deltas[i] - (uint64_t)least));
        bytes_put_zigzag(out, least);
        for (size_t i = 0; i < MINIBLOCKS; i++)
            bytes_put(out, &(uint8_t){(uint8_t)width_of(bits[i])}, 1);
        for (size_t at = 0; at < size; at += MINIBLOCK)
            pack_bits(out, deltas + at, size - at, MINIBLOCK, width_of(bits[at / MINIBLOCK]));
    }
}

static void add_page(struct chunk *chunk, int type, size_t count, int encoding, struct bytes *page)
{
    struct bytes *out = &chunk->pages;
    const size_t room = ZSTD_compressBound(page->count), start = out->count;
    void *packed = page->out_of_memory ? NULL : malloc(room);
    const size_t size = packed ? ZSTD_compress(packed, room, page->items, page->count, 1) : 0;
    out->out_of_memory |= !packed || ZSTD_isError(size) || room > INT32_MAX;
    out->last_ids[0] = 0;
    thrift_number(out, 1, THRIFT_I32, type);
    thrift_number(out, 2, THRIFT_I32, (int64_t)page->count);
    thrift_number(out, 3, THRIFT_I32, (int64_t)size);
    thrift_begin(out, type == DATA_PAGE ? 5 : 7);
    thrift_number(out, 1, THRIFT_I32, (int64_t)count);
    thrift_number(out, 2, THRIFT_I32, encoding);
    for (int id = 3; type == DATA_PAGE && id <= 4; id++)
        thrift_number(out, id, THRIFT_I32, RLE);
    thrift_end(out);
    thrift_end(out);
    chunk->unpacked_size += out->count - start + page->count;
    bytes_put(out, packed, out->out_of_memory ? 0 : size);
    free(packed);
    free(page->items);
}

/* Writes which rows have a value, and moves those values to the front. */
static size_t put_levels(struct chunk *chunk, struct bytes *page)
{
    int64_t *levels = malloc(chunk->count * sizeof *levels);
    size_t kept = 0;
    bytes_put(page, "\0\0\0", sizeof(uint32_t));
    page->out_of_memory |= !levels;
    for (size_t i = 0; levels && i < chunk->count; i++) {
        chunk->values[kept] = chunk->values[i];
        kept += (size_t)(levels[i] = chunk->values[i] != RTL_UNKNOWN);
    }
    if (levels)
        put_hybrid(page, levels, chunk->count, 1);
    if (!page->out_of_memory)
        memcpy(page->items, &(uint32_t){(uint32_t)(page->count - sizeof(uint32_t))},
               sizeof(uint32_t));
    free(levels);
    return kept;
}

static void note_numbers_bounds(struct chunk *chunk, size_t count)
{
    const bool is_real = chunk->column->type == RTL_COL_REAL;
    int64_t least = *chunk->values, most = least;
    for (const int64_t *each = chunk->values; each < chunk->values + count; each++) {
        least = (is_real ? rtl_real_in(*each) < rtl_real_in(least) : *each < least) ? *each : least;
        most = (is_real ? rtl_real_in(*each) > rtl_real_in(most) : *each > most) ? *each : most;
    }
    bytes_put(&chunk->least, &least, sizeof least);
    bytes_put(&chunk->most, &most, sizeof most);
}

static void put_texts(struct chunk *chunk, const int64_t *ids, size_t count, struct bytes *page)
{
    struct rtl_arena arena = {0};
    const char *least = NULL, *most = NULL;
    for (size_t i = 0; i < count; i++) {
        const char *text = rtl_valid_utf8(&arena, rtl_strtab_text(chunk->strings, (rtl_str)ids[i]));
        page->out_of_memory |= !text;
        text = text ? text : "";
        bytes_put(page, &(uint32_t){(uint32_t)strlen(text)}, sizeof(uint32_t));
        bytes_put(page, text, strlen(text));
        least = !least || strcmp(text, least) < 0 ? text : least;
        most = !most || strcmp(text, most) > 0 ? text : most;
    }
    if (least && strlen(least) <= LONGEST_BOUND && strlen(most) <= LONGEST_BOUND) {
        bytes_put(&chunk->least, least, strlen(least));
        bytes_put(&chunk->most, most, strlen(most));
    }
    rtl_arena_free(&arena);
}

/* Adds its page, and makes each value its place in it. Returns its size: 0 for too many numbers. */
static size_t add_dictionary(struct chunk *chunk, size_t count)
{
    const bool is_text = chunk->column->type == RTL_COL_TEXT;
    struct rtl_map places = {0};
    RTL_ARRAY(int64_t) entries = {0};
    struct bytes page = {0};
    bool fits = true;
    for (size_t i = 0; fits && i < count; i++) {
        if ((i && chunk->values[i] == chunk->values[i - 1]) ||
            rtl_map_get(&places, (uint64_t)chunk->values[i]))
            continue;
        chunk->pages.out_of_memory |=
            !RTL_PUSH(&entries, chunk->values[i]) ||
            !rtl_map_put(&places, (uint64_t)chunk->values[i], entries.count);
        fits = !chunk->pages.out_of_memory && (is_text || entries.count <= MOST_NUMBERS);
    }
    for (size_t i = 0; fits && i < count; i++)
        chunk->values[i] = (int64_t)rtl_map_get(&places, (uint64_t)chunk->values[i]) - 1;
    if (fits && is_text)
        put_texts(chunk, entries.items, entries.count, &page);
    else if (fits)
        bytes_put(&page, entries.items, entries.count * sizeof *entries.items);
    if (fits)
        add_page(chunk, DICTIONARY_PAGE, entries.count, PLAIN, &page);
    rtl_map_free(&places);
    free(entries.items);
    return fits ? entries.count : 0;
}

void chunk_encode(struct chunk *chunk)
{
    struct bytes page = {0};
    const size_t count = put_levels(chunk, &page);
    if (count && chunk->column->type != RTL_COL_TEXT)
        note_numbers_bounds(chunk, count);
    const size_t entries = count ? add_dictionary(chunk, count) : 0;
    chunk->nulls = chunk->count - count;
    chunk->dictionary_size = chunk->pages.count;
    chunk->encoding = entries                                           ? RLE_DICTIONARY
                      : count && chunk->column->type == RTL_COL_INTEGER ? DELTA_BINARY_PACKED
                                                                        : PLAIN;
    if (entries) {
        const uint8_t width = (uint8_t)RTL_MAX(width_of(entries - 1), 1);
        bytes_put(&page, &width, 1);
        put_hybrid(&page, chunk->values, count, width);
    } else if (chunk->encoding == PLAIN) {
        bytes_put(&page, chunk->values, count * sizeof *chunk->values);
    } else {
        put_deltas(&page, chunk->values, count);
    }
    add_page(chunk, DATA_PAGE, chunk->count, chunk->encoding, &page);
    chunk->pages.out_of_memory |= chunk->least.out_of_memory || chunk->most.out_of_memory;
}

void chunk_describe(const struct chunk *chunk, int64_t offset, struct bytes *footer)
{
    const int encodings[] = {RLE, chunk->encoding, PLAIN};
    const size_t encoding_count = RTL_COUNT(encodings) - !chunk->dictionary_size;
    thrift_begin(footer, 0);
    thrift_number(footer, 2, THRIFT_I64, 0);
    thrift_begin(footer, 3);
    thrift_number(footer, 1, THRIFT_I32, parquet_type_of(chunk->column));
    thrift_list(footer, 2, THRIFT_I32, encoding_count);
    for (size_t i = 0; i < encoding_count; i++)
        thrift_number(footer, 0, THRIFT_I32, encodings[i]);
    thrift_list(footer, 3, THRIFT_BINARY, 1);
    thrift_binary(footer, 0, rtl_span_of(chunk->column->name));
    thrift_number(footer, 4, THRIFT_I32, ZSTD);
    thrift_number(footer, 5, THRIFT_I64, (int64_t)chunk->count);
    thrift_number(footer, 6, THRIFT_I64, (int64_t)chunk->unpacked_size);
    thrift_number(footer, 7, THRIFT_I64, (int64_t)chunk->pages.count);
    thrift_number(footer, 9, THRIFT_I64, offset + (int64_t)chunk->dictionary_size);
    if (chunk->dictionary_size)
        thrift_number(footer, 11, THRIFT_I64, offset);
    thrift_begin(footer, 12);
    thrift_number(footer, 3, THRIFT_I64, (int64_t)chunk->nulls);
    if (chunk->most.count) {
        thrift_binary(footer, 5,
                      (struct rtl_span){(const char *)chunk->most.items, chunk->most.count});
        thrift_binary(footer, 6,
                      (struct rtl_span){(const char *)chunk->least.items, chunk->least.count});
    }
    for (int depth = 0; depth < 3; depth++)
        thrift_end(footer);
}

void chunk_free(struct chunk *chunk)
{
    free(chunk->pages.items);
    free(chunk->least.items);
    free(chunk->most.items);
}
