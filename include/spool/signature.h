/*
 * The functions that are traced. A signature lists every parameter, as a letter for its type;
 * those that are recorded have their name and a colon before it.
 *
 *   p  pointer or handle     z  64-bit number    u, h, b  unsigned 32, 16, 8 bits    i  int
 *   d  dim3                  f  float            3, 4, 8  a struct of that many words
 *   s  stream                S  gives a new stream        c  launch settings that hold a stream
 *   o  gives an address      n  a function's name         F  gives that function
 *   t  RCCL's data type      C  communicator     v  a count for each of its ranks
 *   U  RCCL's unique id      K  HSA's control directives
 *
 * A recorded dim3 takes two words, a communicator three, and any other one. Streams are recorded as
 * our own numbers.
 */
#ifndef RTL_SPOOL_SIGNATURE_H
#define RTL_SPOOL_SIGNATURE_H

#include "spool/domains.h"

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

#define CALL_FUNCTION(name, parameters) CALL_SYMBOL(name, name, parameters)

struct call_signature {
    const char *symbol, *name, *parameters;
};

enum {
#define CALL_SYMBOL(symbol, name, parameters) CALL_ROW_##symbol,
#include "spool/hip_functions.def"
#include "spool/library_functions.def"
#include "spool/shape_functions.def"

#include "spool/hsa_functions.def"
#undef CALL_SYMBOL
    CALL_FUNCTION_COUNT,
    CALL_EXPORT_COUNT = CALL_ROW_hsa_init /* the rest are reached through tables */
};

/* NULL past the last row. */
static inline const struct call_signature *call_signature_at(unsigned row)
{
    static const struct call_signature rows[] = {
#define CALL_SYMBOL(symbol, name, parameters) {#symbol, #name, parameters},
#include "spool/hip_functions.def"
#include "spool/library_functions.def"
#include "spool/shape_functions.def"

#include "spool/hsa_functions.def"
#undef CALL_SYMBOL
    };
    return row < CALL_FUNCTION_COUNT ? &rows[row] : NULL;
}

/* Its one bit, and its name in the database. */
static inline const struct spool_domain_name *call_domain(const struct call_signature *function)
{
    static const struct {
        const char *prefix;
        struct spool_domain_name domain;
    } rows[] = {
        {"hipblas", {"hipblas", SPOOL_SHAPES}},
        {"rocblas", {"rocblas", SPOOL_SHAPES}},
        {"miopen", {"miopen", SPOOL_SHAPES}},
        {"hip", {"hip", SPOOL_HIP_RUNTIME}},
        {"__hip", {"hip_compiler", SPOOL_HIP_COMPILER}},
        {"hsa_amd_", {"hsa", SPOOL_HSA_AMD}},
        {"hsa_ext_program", {"hsa", SPOOL_HSA_FINALIZER}},
        {"hsa_ext_", {"hsa", SPOOL_HSA_IMAGE}},
        {"hsa_", {"hsa", SPOOL_HSA_CORE}},
        {"rocDec", {"rocdecode", SPOOL_ROCDECODE}},
        {"rocJpeg", {"rocjpeg", SPOOL_ROCJPEG}},
        {"nccl", {"rccl", SPOOL_RCCL}},
        {"msccl", {"rccl", SPOOL_RCCL}},
        {"", {"hip", SPOOL_HIP_RUNTIME}},
    };
    size_t row = 0;
    while (strncmp(function->name, rows[row].prefix, strlen(rows[row].prefix)) != 0)
        row++;
    return &rows[row].domain;
}

static inline unsigned call_recorded_words(char type)
{
    return type == 'C' ? 3 : type == 'd' ? 2 : 1;
}

struct call_parameter {
    const char *name;
    int name_length; /* 0 if it is not recorded */
    char type;
};

/* Reads the parameter at `*at` and moves past it. False at the end. */
static inline bool call_next_parameter(const char **at, struct call_parameter *parameter)
{
    const char *word = *at + strspn(*at, " ");
    const size_t length = strcspn(word, " ");
    *at = word + length;
    if (length)
        *parameter =
            (struct call_parameter){word, length > 2 ? (int)length - 2 : 0, word[length - 1]};
    return length;
}

#endif
