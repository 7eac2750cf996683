/* Deflates a long stream, buffer by buffer, on all processors. Used by io/output.c. */
#ifndef RTL_IO_DEFLATER_H
#define RTL_IO_DEFLATER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Of the bytes before they were deflated, as gzip and zip want it. */
struct rtl_checksum {
    uint64_t size;
    uint32_t crc;
};

struct rtl_deflater;

/* It writes a raw stream to `fd`. NULL when out of memory. */
struct rtl_deflater *rtl_deflater_create(int fd, size_t buffer_size);
/*
 * Takes `*buffer`, which is from malloc, and leaves another in its place. After the last, all is
 * written. Returns 0 or errno.
 */
int rtl_deflater_submit(struct rtl_deflater *deflater, char **buffer, size_t size, bool last);
struct rtl_checksum rtl_deflater_checksum(const struct rtl_deflater *deflater);
void rtl_deflater_destroy(struct rtl_deflater *deflater); /* accepts NULL */

/* Writes everything. Returns 0 or errno. */
int rtl_write_fully(int fd, const void *bytes, size_t size);

#endif
