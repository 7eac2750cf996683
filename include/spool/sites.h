/*
 * The records that tell where work came from. A call site is a stack, a library call's shape, or
 * two sites joined. Each is defined once, and events carry its number, which is its process's own.
 */
#ifndef RTL_SPOOL_SITES_H
#define RTL_SPOOL_SITES_H

#include "spool/records.h"

/* Begins each record here. Locations are numbered along with sites. */
struct spool_numbered {
    struct spool_record head;
    uint32_t number;
};

enum { SPOOL_BUILD_ID_BYTES = 20 };

/* Its text is the file's path; for Python, after the function's name and a newline. */
struct spool_location {
    struct spool_numbered numbered;
    uint64_t place; /* a line of Python, or a return address in the file's own terms */
    uint8_t is_python, build_id_bytes, build_id[SPOOL_BUILD_ID_BYTES];
    char text[];
};

/*
 * The native locations and then Python's, each from the innermost. The frames that one call of the
 * interpreter runs are followed by SPOOL_CALLS_NATIVE plus the number of native ones below them.
 */
#define SPOOL_CALLS_NATIVE (UINT32_C(1) << 31)

struct spool_stack {
    struct spool_numbered numbered;
    uint32_t native_count, python_count;
    uint32_t is_cut; /* it was too deep, and lacks its outermost frames */
    uint32_t locations[];
};

enum spool_join_kind {
    SPOOL_FIRST_LAUNCH, /* of a library call: a stack, and that call's shape */
    SPOOL_LATER_LAUNCH,
    SPOOL_REPLAY, /* the stack of a graph's launch, and a node's site when it was captured */
};

struct spool_join {
    struct spool_numbered numbered;
    uint32_t outer, inner; /* either may be 0 */
    uint32_t kind;
};

/* As the library was given them, in its own codes. Each of the runs of four is for A, B, C and D.
 */
enum spool_gemm_word {
    SPOOL_GEMM_M,
    SPOOL_GEMM_N,
    SPOOL_GEMM_K,
    SPOOL_GEMM_BATCH,
    SPOOL_GEMM_OPERATION, /* of A, and then of B */
    SPOOL_GEMM_TYPE = SPOOL_GEMM_OPERATION + 2,
    SPOOL_GEMM_LEADING = SPOOL_GEMM_TYPE + 4,
    SPOOL_GEMM_STRIDE = SPOOL_GEMM_LEADING + 4,
    SPOOL_GEMM_COMPUTE_TYPE = SPOOL_GEMM_STRIDE + 4,
    SPOOL_GEMM_EPILOGUE,
    SPOOL_GEMM_ROW_MAJOR, /* a bit for each matrix */
    SPOOL_GEMM_WORDS,
};

enum { SPOOL_NOT_TRANSPOSED = 111, SPOOL_MOST_AXES = 3 };

struct spool_convolution {
    struct spool_tensor {
        int32_t type, rank, sizes[2 + SPOOL_MOST_AXES], strides[2 + SPOOL_MOST_AXES];
    } tensors[3]; /* the input, filter and output of the forward pass */
    int32_t padding[SPOOL_MOST_AXES], stride[SPOOL_MOST_AXES], dilation[SPOOL_MOST_AXES];
    int32_t is_transposed;
};

struct spool_shape {
    struct spool_numbered numbered;
    uint32_t function, is_convolution; /* its row in signature.h */
    union {
        int64_t gemm[SPOOL_GEMM_WORDS];
        struct spool_convolution convolution;
    };
};

#endif
