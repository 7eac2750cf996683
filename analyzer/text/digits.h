/* Numbers to text, faster than printf. Each returns the end and writes no NUL. */
#ifndef RTL_TEXT_DIGITS_H
#define RTL_TEXT_DIGITS_H

#include <stdint.h>

/* What any of these may touch at `to`, with a byte to spare for a NUL. */
enum { RTL_NUMBER_ROOM = 48 };

char *rtl_put_uint(char *to, uint64_t value);
char *rtl_put_int(char *to, int64_t value);
/* value / 10^decimals, exactly, with all its decimals (1 to 9). */
char *rtl_put_scaled(char *to, int64_t value, int decimals);
/* The shortest of 15 to 17 digits that reads back as the same finite double. */
char *rtl_put_real(char *to, double value);

#endif
