/* GEMMs through hipBLAS, which hands them to rocBLAS: "singly", or from a "graph" too. */
#include "hip_util.h"

#include <hipblas/hipblas.h>

#define CHECK_BLAS(call) check_zero(call, #call)

int main(int, char **argv)
{
    const float one = 1, zero = 0;
    const hipStream_t stream = new_stream();
    float *a, *b, *c;
    hipblasHandle_t handle;
    for (float **matrix : {&a, &b, &c})
        CHECK(hipMalloc(matrix, 1 << 20));
    CHECK_BLAS(hipblasCreate(&handle));
    CHECK_BLAS(hipblasSetStream(handle, stream));
    run_singly_or_replayed(stream, argv[1], [&] {
        CHECK_BLAS(hipblasSgemm(handle, HIPBLAS_OP_T, HIPBLAS_OP_N, 96, 40, 72, &one, a, 72, b, 72,
                                &zero, c, 96));
        CHECK_BLAS(hipblasGemmStridedBatchedEx(handle, HIPBLAS_OP_N, HIPBLAS_OP_T, 128, 48, 64,
                                               &one, a, HIP_R_16BF, 128, 8192, b, HIP_R_16BF, 48,
                                               3072, &zero, c, HIP_R_16BF, 128, 6144, 5,
                                               HIPBLAS_COMPUTE_32F, HIPBLAS_GEMM_DEFAULT));
    });
    CHECK_BLAS(hipblasDestroy(handle));
}
