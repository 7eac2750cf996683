/* The recorded arguments of a HIP call as text, such as "size=64 stream=2". */
#ifndef RTL_COLLECTOR_DECODER_ARGUMENTS_H
#define RTL_COLLECTOR_DECODER_ARGUMENTS_H

#include "spool/signature.h"

#include <stdint.h>

enum { CALL_ARGUMENTS_BYTES = 1024 };

/* Returns the text's length. It has no NUL at its end. */
size_t call_format_arguments(const struct call_signature *function, const uint64_t *words,
                             size_t word_count, char text[CALL_ARGUMENTS_BYTES]);

#endif
