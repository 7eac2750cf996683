/* Deflates one block by itself, so that blocks can be done on several threads. */
#ifndef RTL_IO_DEFLATE_H
#define RTL_IO_DEFLATE_H

#include "base/span.h"

#include <stdint.h>

enum rtl_deflate_form {
    RTL_DEFLATE_PART, /* of a raw stream, which is its parts one after another */
    RTL_DEFLATE_LAST_PART,
    RTL_DEFLATE_ZLIB, /* a whole stream, packed more tightly */
};

/* What never needs more room. */
static inline size_t rtl_deflate_bound(size_t size)
{
    return size + size / 8 + 1024;
}

/*
 * Returns the size, or 0 without memory or room. `*memory` is NULL at first, serves one thread and
 * one kind of form, and is then freed by the caller.
 */
size_t rtl_deflate(struct rtl_span bytes, enum rtl_deflate_form form, void *to, size_t room,
                   void **memory);

uint32_t rtl_crc32(struct rtl_span bytes);

#endif
