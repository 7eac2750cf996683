/* The value that stands for a number that is not known. */
#ifndef RTL_BASE_UNKNOWN_H
#define RTL_BASE_UNKNOWN_H

#include <stdint.h>

/* For a number, such as a pid or a stream, of which 0 is a real value. */
#define RTL_UNKNOWN INT64_MIN

#endif
