/* The layout of an SQLite file's header and pages, as sqlite.org/fileformat2.html gives it. */
#ifndef RTL_SQLITE_FORMAT_H
#define RTL_SQLITE_FORMAT_H

#include <stdint.h>

enum { RTL_FILE_HEADER_BYTES = 100, RTL_LEAF_HEADER_BYTES = 8, RTL_INTERIOR_HEADER_BYTES = 12 };

/* Offsets in the file's header. */
enum {
    RTL_PAGE_SIZE_AT = 16,
    RTL_WRITE_VERSION_AT = 18, /* 2 with a write-ahead log */
    RTL_RESERVED_BYTES_AT = 20,
    RTL_CHANGES_AT = 24,
    RTL_PAGE_COUNT_AT = 28,
    RTL_ENCODING_AT = 56,
    RTL_USER_VERSION_AT = 60,
    RTL_COUNT_VALID_FOR_AT = 92, /* the number of changes when the page count was written */
};

/* A table's page begins with one of these. */
enum { RTL_INTERIOR_PAGE = 5, RTL_LEAF_PAGE = 13 };

/* Numbers are big-endian. */
static inline uint32_t rtl_get_u16(const uint8_t *from)
{
    return (uint32_t)from[0] << 8 | from[1];
}

static inline uint32_t rtl_get_u32(const uint8_t *from)
{
    return rtl_get_u16(from) << 16 | rtl_get_u16(from + 2);
}

static inline void rtl_put_u16(uint8_t *to, uint64_t number)
{
    to[0] = (uint8_t)(number >> 8);
    to[1] = (uint8_t)number;
}

static inline void rtl_put_u32(uint8_t *to, uint32_t number)
{
    rtl_put_u16(to, number >> 16);
    rtl_put_u16(to + 2, number);
}

static inline uint32_t rtl_page_size(const uint8_t header[RTL_FILE_HEADER_BYTES])
{
    const uint32_t size = rtl_get_u16(header + RTL_PAGE_SIZE_AT);
    return size == 1 ? 1 << 16 : size;
}

#endif
