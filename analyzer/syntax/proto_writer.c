/* Builds a protobuf message field by field. */
#include "syntax/proto_writer.h"

void rtl_pb_end(struct rtl_pb *to, size_t begun)
{
    if (to->out_of_memory)
        return;
    size_t size = to->count - begun;
    if (size < 0x80) {
        to->items[begun - 1] = (uint8_t)size;
        return;
    }
    uint8_t length[RTL_PB_FIELD_ROOM];
    size_t extra = (size_t)(rtl_put_varint(length, size) - length) - 1;
    if (!rtl_pb_room(to, extra))
        return;
    memmove(to->items + begun + extra, to->items + begun, size);
    memcpy(to->items + begun - 1, length, extra + 1);
    to->count += extra;
}

void rtl_pb_append(struct rtl_pb *to, const void *bytes, size_t size)
{
    if (!size || !rtl_pb_room(to, size))
        return;
    memcpy(to->items + to->count, bytes, size);
    to->count += size;
}

void rtl_pb_text(struct rtl_pb *to, uint32_t field, const char *text)
{
    rtl_pb_head(to, field, RTL_WIRE_BYTES, strlen(text));
    rtl_pb_append(to, text, strlen(text));
}

void rtl_pb_real(struct rtl_pb *to, uint32_t field, double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    rtl_pb_head(to, field, RTL_WIRE_FIXED64, bits);
}
