/* Bytes in memory, and Thrift's compact protocol. */
#include "export/parquet/thrift.h"

void bytes_put(struct bytes *bytes, const void *data, size_t size)
{
    if (size && RTL_RESERVE(bytes, bytes->count + size)) {
        memcpy(bytes->items + bytes->count, data, size);
        bytes->count += size;
    } else {
        bytes->out_of_memory |= size > 0;
    }
}

static void put_byte(struct bytes *bytes, uint64_t byte)
{
    bytes->out_of_memory |= !RTL_PUSH(bytes, (uint8_t)byte);
}

void bytes_put_varint(struct bytes *bytes, uint64_t number)
{
    for (; number >= 0x80; number >>= 7)
        put_byte(bytes, number | 0x80);
    put_byte(bytes, number);
}

void bytes_put_zigzag(struct bytes *bytes, int64_t number)
{
    bytes_put_varint(bytes, (uint64_t)number << 1 ^ (number < 0 ? UINT64_MAX : 0));
}

static void put_field(struct bytes *bytes, int id, enum thrift_type type)
{
    if (!id)
        return;
    put_byte(bytes, (uint64_t)(id - bytes->last_ids[bytes->depth]) << 4 | type);
    bytes->last_ids[bytes->depth] = (uint8_t)id;
}

void thrift_number(struct bytes *bytes, int id, enum thrift_type type, int64_t number)
{
    put_field(bytes, id, type);
    bytes_put_zigzag(bytes, number);
}

void thrift_binary(struct bytes *bytes, int id, struct rtl_span value)
{
    put_field(bytes, id, THRIFT_BINARY);
    bytes_put_varint(bytes, value.size);
    bytes_put(bytes, value.data, value.size);
}

void thrift_list(struct bytes *bytes, int id, enum thrift_type type, size_t count)
{
    put_field(bytes, id, THRIFT_LIST);
    put_byte(bytes, RTL_MIN(count, (size_t)15) << 4 | type);
    if (count >= 15)
        bytes_put_varint(bytes, count);
}

void thrift_begin(struct bytes *bytes, int id)
{
    put_field(bytes, id, THRIFT_STRUCT);
    bytes->last_ids[++bytes->depth] = 0;
}

void thrift_end(struct bytes *bytes)
{
    put_byte(bytes, 0);
    bytes->depth -= bytes->depth > 0;
}
