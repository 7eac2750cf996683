/* A GEMM through hipBLASLt, with the kernel that its heuristic chooses. */
#include "hip_util.h"

#include <hipblaslt/hipblaslt.h>

#define CHECK_BLAS(call) check_zero(call, #call)

int main()
{
    const int size = 512;
    const float one = 1, zero = 0;
    void *a, *b, *c;
    for (void **matrix : {&a, &b, &c})
        CHECK(hipMalloc(matrix, size * size * 2));
    hipblasLtHandle_t handle;
    hipblasLtMatmulDesc_t product;
    hipblasLtMatrixLayout_t layout;
    hipblasLtMatmulPreference_t preference;
    hipblasLtMatmulHeuristicResult_t choice;
    int choices = 0;
    CHECK_BLAS(hipblasLtCreate(&handle));
    CHECK_BLAS(hipblasLtMatmulDescCreate(&product, HIPBLAS_COMPUTE_32F, HIP_R_32F));
    CHECK_BLAS(hipblasLtMatrixLayoutCreate(&layout, HIP_R_16F, size, size, size));
    CHECK_BLAS(hipblasLtMatmulPreferenceCreate(&preference));
    CHECK_BLAS(hipblasLtMatmulAlgoGetHeuristic(handle, product, layout, layout, layout, layout,
                                               preference, 1, &choice, &choices));
    check_zero(choices != 1, "the heuristic");
    hipStream_t stream = new_stream();
    for (int step = 0; step < 10; step++)
        CHECK_BLAS(hipblasLtMatmul(handle, product, &one, a, layout, b, layout, &zero, c, layout, c,
                                   layout, &choice.algo, nullptr, 0, stream));
    CHECK(hipDeviceSynchronize());
    CHECK_BLAS(hipblasLtDestroy(handle));
}
