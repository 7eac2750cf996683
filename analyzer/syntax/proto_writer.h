/* Builds a protobuf message field by field. */
#ifndef RTL_SYNTAX_PROTO_WRITER_H
#define RTL_SYNTAX_PROTO_WRITER_H

#include "base/array.h"
#include "syntax/proto.h"

/* A zeroed one is empty. Writes cannot fail: they set `out_of_memory`. */
struct rtl_pb {
    uint8_t *items;
    size_t count, capacity;
    bool out_of_memory;
};

/* More than a tag and a number ever take. */
enum { RTL_PB_FIELD_ROOM = 16 };

static inline bool rtl_pb_room(struct rtl_pb *to, size_t size)
{
    bool ok = RTL_RESERVE(to, to->count + size);
    to->out_of_memory |= !ok;
    return ok;
}

static inline void rtl_pb_head(struct rtl_pb *to, uint32_t field, enum rtl_wire wire,
                               uint64_t value)
{
    if (!rtl_pb_room(to, RTL_PB_FIELD_ROOM))
        return;
    uint8_t *end = rtl_put_varint(to->items + to->count, field << 3 | wire);
    if (wire != RTL_WIRE_FIXED64)
        end = rtl_put_varint(end, value);
    for (int shift = 0; wire == RTL_WIRE_FIXED64 && shift < 64; shift += 8)
        *end++ = (uint8_t)(value >> shift);
    to->count = (size_t)(end - to->items);
}

static inline void rtl_pb_number(struct rtl_pb *to, uint32_t field, uint64_t value)
{
    rtl_pb_head(to, field, RTL_WIRE_VARINT, value);
}

/* Begins a nested message. Pass the result to pf_end. */
static inline size_t rtl_pb_begin(struct rtl_pb *to, uint32_t field)
{
    rtl_pb_head(to, field, RTL_WIRE_BYTES, 0);
    return to->count;
}

/* Closes the nested message that began at `begun`, by writing its length. */
void rtl_pb_end(struct rtl_pb *to, size_t begun);
void rtl_pb_append(struct rtl_pb *to, const void *bytes, size_t size);
void rtl_pb_text(struct rtl_pb *to, uint32_t field, const char *text);
void rtl_pb_real(struct rtl_pb *to, uint32_t field, double value);

#endif
