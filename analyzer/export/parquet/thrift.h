/* Bytes in memory, and Thrift's compact protocol, in which Parquet describes its files. */
#ifndef RTL_EXPORT_PARQUET_THRIFT_H
#define RTL_EXPORT_PARQUET_THRIFT_H

#include "base/array.h"
#include "base/span.h"

#include <stdint.h>

enum thrift_type { THRIFT_I32 = 5, THRIFT_I64, THRIFT_BINARY = 8, THRIFT_LIST, THRIFT_STRUCT = 12 };

/* A zeroed one is empty, and within a struct. Writing cannot fail: check `out_of_memory` at the
 * end. */
struct bytes {
    uint8_t *items;
    size_t count, capacity;
    bool out_of_memory;
    uint8_t depth, last_ids[8]; /* of the open structs' fields */
};

void bytes_put(struct bytes *bytes, const void *data, size_t size);
void bytes_put_varint(struct bytes *bytes, uint64_t number);
void bytes_put_zigzag(struct bytes *bytes, int64_t number);

/* Fields come in the order of their ids, at most 15 apart. The id 0 is for an item of a list. */
void thrift_number(struct bytes *bytes, int id, enum thrift_type type, int64_t number);
void thrift_binary(struct bytes *bytes, int id, struct rtl_span value);
void thrift_list(struct bytes *bytes, int id, enum thrift_type type, size_t count);
void thrift_begin(struct bytes *bytes, int id);
void thrift_end(struct bytes *bytes);

#endif
