/* gzips buffers to a file descriptor on a thread of its own. Used by io/output.c. */
#ifndef RTL_IO_DEFLATER_H
#define RTL_IO_DEFLATER_H

#include <stdbool.h>
#include <stddef.h>

struct rtl_deflater;

/* NULL when out of memory. */
struct rtl_deflater *rtl_deflater_create(int fd);
/*
 * Waits for the previous buffer and starts on this one, which must stay untouched until the next
 * call returns. The last is waited for too. Returns 0, or the errno of the first failure.
 */
int rtl_deflater_submit(struct rtl_deflater *deflater, const char *bytes, size_t size, bool last);
void rtl_deflater_destroy(struct rtl_deflater *deflater); /* accepts NULL */

/* Writes everything. Returns 0 or errno. */
int rtl_write_fully(int fd, const void *bytes, size_t size);

#endif
