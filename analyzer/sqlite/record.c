/*
 * A record is the size of its header, the type of each column, and then the values. A table's rows
 * share a few headers, so where the values lie is worked out once for each.
 */
#include "sqlite/record.h"

#include "base/array.h"
#include "sqlite/btree.h"

#include <endian.h>

enum { LAYOUT_BITS = 6, KEY_BYTES = 16 };
enum type { NULL_TYPE, LAST_INTEGER = 6, ZERO = 8, ONE = 9, FIRST_BLOB = 12 };

/* An integer is its eight bytes shifted down, or `constant` if it has none. */
struct place {
    int64_t mask, constant;
    uint32_t offset, size;
    uint16_t field_at; /* bytes into the row */
    uint8_t shift;
    bool is_integer;
};

struct layout {
    uint64_t header[2];
    size_t size;                             /* up to the end of the last chosen value */
    struct place places[RTL_RECORD_COLUMNS]; /* the integers, and then the texts */
};

struct rtl_record_decoder {
    struct rtl_record_choice choices[RTL_RECORD_COLUMNS];
    size_t count, integers;
    struct layout layouts[1 << LAYOUT_BITS], uncached;
    char texts[];
};

struct rtl_record_decoder *rtl_record_decoder_create(const struct rtl_record_choice *choices,
                                                     size_t count, size_t longest)
{
    struct rtl_record_decoder *decoder = calloc(1, sizeof *decoder + longest + count);
    for (size_t i = 0; decoder && i < count; i++) {
        decoder->choices[decoder->count++] = choices[i];
        decoder->integers += !choices[i].is_text;
    }
    return decoder;
}

void rtl_record_decoder_destroy(struct rtl_record_decoder *decoder)
{
    free(decoder);
}

static uint64_t size_of(uint64_t type)
{
    static const uint8_t sizes[FIRST_BLOB] = {0, 1, 2, 3, 4, 6, 8, 8};
    return type < FIRST_BLOB ? sizes[type] : (type - FIRST_BLOB) / 2;
}

static bool is_integer(uint64_t type)
{
    return (type != NULL_TYPE && type <= LAST_INTEGER) || type == ZERO || type == ONE;
}

static bool is_text(uint64_t type)
{
    return type > FIRST_BLOB && type % 2;
}

static bool lay_out(const struct rtl_record_decoder *decoder, const uint8_t *record, size_t length,
                    struct layout *layout)
{
    uint64_t header_size, type;
    const uint8_t *types = rtl_btree_varint(record, &header_size);
    struct place *integers = layout->places, *texts = integers + decoder->integers;
    if (header_size > length)
        return false;
    layout->size = header_size;
    for (size_t stored = 0, chosen = 0; chosen < decoder->count; stored++) {
        types = rtl_btree_varint(types, &type);
        const uint64_t size = size_of(type);
        /* A row from before ALTER TABLE added a column ends early. */
        if (types > record + header_size || size > length - layout->size)
            return false;
        const struct rtl_record_choice *choice = &decoder->choices[chosen];
        if (choice->stored == stored) {
            if (type != NULL_TYPE && !(choice->is_text ? is_text(type) : is_integer(type)))
                return false;
            *(choice->is_text ? texts++ : integers++) =
                (struct place){.offset = (uint32_t)layout->size,
                               .size = (uint32_t)size,
                               .field_at = (uint16_t)(choice->field * sizeof(struct rtl_field)),
                               .shift = (uint8_t)((64 - 8 * size) % 64),
                               .mask = size ? -1 : 0,
                               .constant = type == ONE,
                               .is_integer = type != NULL_TYPE};
            chosen++;
        }
        layout->size += size;
    }
    return true;
}

/* The first `count` bytes, or the first eight. */
static uint64_t first_bytes(const uint8_t *at, size_t count)
{
    uint64_t bytes;
    memcpy(&bytes, at, sizeof bytes);
    return count >= sizeof bytes ? le64toh(bytes) : le64toh(bytes) & ((1ULL << 8 * count) - 1);
}

static const struct layout *layout_of(struct rtl_record_decoder *decoder, const uint8_t *record,
                                      size_t length)
{
    const size_t header_size = record[0];
    if (!header_size || header_size > KEY_BYTES)
        return lay_out(decoder, record, length, &decoder->uncached) ? &decoder->uncached : NULL;
    const uint64_t low = first_bytes(record, header_size);
    const uint64_t high = header_size > 8 ? first_bytes(record + 8, header_size - 8) : 0;
    const uint64_t hash = (low + high * 0xff51afd7ed558ccdU) * 0x9e3779b97f4a7c15U;
    struct layout *layout = &decoder->layouts[hash >> (64 - LAYOUT_BITS)];
    if (layout->header[0] == low && layout->header[1] == high)
        return layout->size <= length ? layout : NULL;
    const bool plain = lay_out(decoder, record, length, layout);
    layout->header[0] = plain ? low : 0;
    layout->header[1] = high;
    return plain ? layout : NULL;
}

static struct rtl_field *field_at(struct rtl_field *row, const struct place *place)
{
    return (struct rtl_field *)((char *)row + place->field_at);
}

bool rtl_record_decode(struct rtl_record_decoder *decoder, const uint8_t *record,
                       const uint8_t *end, struct rtl_field *row)
{
    const struct layout *layout = layout_of(decoder, record, (size_t)(end - record));
    if (!layout)
        return false;
    const struct place *place = layout->places;
    for (const struct place *texts = place + decoder->integers; place < texts; place++) {
        uint64_t bytes;
        memcpy(&bytes, record + place->offset, sizeof bytes);
        const int64_t value = (int64_t)be64toh(bytes) >> place->shift;
        *field_at(row, place) =
            (struct rtl_field){{(value & place->mask) | place->constant}, place->is_integer};
    }
    if (decoder->count == decoder->integers)
        return true;
    for (char *text = decoder->texts; place < layout->places + decoder->count; place++) {
        field_at(row, place)->text = memcpy(text, record + place->offset, place->size);
        text += place->size;
        *text++ = '\0';
    }
    return true;
}
