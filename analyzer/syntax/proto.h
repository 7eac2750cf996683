/* A cursor over one protobuf message in memory. It needs no schema.
 *
 *     struct rtl_proto message = rtl_proto_of(bytes);
 *     for (struct rtl_proto_field field; rtl_proto_next(&message, &field);)
 *         if (field.number == 2)
 *             name = field.bytes;
 */
#ifndef RTL_SYNTAX_PROTO_H
#define RTL_SYNTAX_PROTO_H

#include "io/input.h"

enum rtl_wire { RTL_WIRE_VARINT, RTL_WIRE_FIXED64, RTL_WIRE_BYTES, RTL_WIRE_FIXED32 = 5 };

struct rtl_proto {
    const char *pos, *end;
    bool malformed; /* the walk stopped at something that is no field, or not a whole one */
};

/* A field of the wrong wire type reads as 0 or as empty. */
struct rtl_proto_field {
    uint32_t number;
    enum rtl_wire wire;
    uint64_t value;
    struct rtl_span bytes;
};

static inline struct rtl_proto rtl_proto_of(struct rtl_span bytes)
{
    const char *begin = bytes.size ? bytes.data : "";
    return (struct rtl_proto){.pos = begin, .end = begin + bytes.size};
}

/* Also walks a packed repeated field. */
static inline bool rtl_proto_varint(struct rtl_proto *proto, uint64_t *value)
{
    *value = 0;
    for (unsigned shift = 0; shift < 64 && proto->pos < proto->end; shift += 7) {
        unsigned char byte = (unsigned char)*proto->pos++;
        *value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return true;
    }
    return false;
}

/* Writes at most ten bytes, and returns their end. */
static inline uint8_t *rtl_put_varint(uint8_t *to, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        *to++ = (uint8_t)(value | 0x80);
    *to++ = (uint8_t)value;
    return to;
}

static inline bool rtl_proto_fixed(struct rtl_proto *proto, int size, uint64_t *value)
{
    *value = 0;
    if (proto->end - proto->pos < size)
        return false;
    for (int i = 0; i < size; i++)
        *value |= (uint64_t)(unsigned char)*proto->pos++ << (8 * i);
    return true;
}

/* Reads a field up to its content: for RTL_WIRE_BYTES, `value` is the content's size. */
static inline bool rtl_proto_head(struct rtl_proto *proto, struct rtl_proto_field *field)
{
    uint64_t tag;
    if (!rtl_proto_varint(proto, &tag) || tag < 8 || tag > UINT32_MAX)
        return false;
    *field =
        (struct rtl_proto_field){.number = (uint32_t)(tag >> 3), .wire = (enum rtl_wire)(tag & 7)};
    if (field->wire == RTL_WIRE_VARINT || field->wire == RTL_WIRE_BYTES)
        return rtl_proto_varint(proto, &field->value);
    return (field->wire == RTL_WIRE_FIXED64 || field->wire == RTL_WIRE_FIXED32) &&
           rtl_proto_fixed(proto, field->wire == RTL_WIRE_FIXED64 ? 8 : 4, &field->value);
}

static inline bool rtl_proto_next(struct rtl_proto *proto, struct rtl_proto_field *field)
{
    if (proto->pos == proto->end)
        return false;
    if (!rtl_proto_head(proto, field) ||
        (field->wire == RTL_WIRE_BYTES && field->value > (uint64_t)(proto->end - proto->pos))) {
        proto->malformed = true;
        proto->pos = proto->end;
        return false;
    }
    if (field->wire == RTL_WIRE_BYTES) {
        field->bytes = (struct rtl_span){proto->pos, field->value};
        proto->pos += field->value;
        field->value = 0;
    }
    return true;
}

static inline double rtl_proto_real(const struct rtl_proto_field *field)
{
    double real;
    memcpy(&real, &field->value, sizeof real);
    return real;
}

/* The last field of `message` with this number, as protobuf asks; number 0 if there is none. */
struct rtl_proto_field rtl_proto_find(struct rtl_span message, uint32_t number);

/* The field in which a message that is cut off stops, with as many of its bytes as are there. */
bool rtl_proto_find_cut(struct rtl_span message, struct rtl_proto_field *field);

enum rtl_proto_read { RTL_PROTO_FIELD, RTL_PROTO_END, RTL_PROTO_CUT_OFF, RTL_PROTO_FAILED };

/* The next field of a message that is a whole input. Its bytes last until the next read. When the
 * input stops inside a field, `field` has the part that is there. Sizes over `limit` fail. */
enum rtl_proto_read rtl_proto_read(struct rtl_input *input, size_t limit,
                                   struct rtl_proto_field *field, struct rtl_error *err);

#endif
