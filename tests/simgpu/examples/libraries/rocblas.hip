/* GEMMs of three kinds through rocBLAS, which chooses and launches its own kernels. */
#include "hip_util.h"

#include <rocblas/rocblas.h>

#define CHECK_BLAS(call) check_zero(call, #call)

int main()
{
    const int size = 512, batch = 4;
    const rocblas_stride stride = size * size;
    const rocblas_operation plain = rocblas_operation_none, turned = rocblas_operation_transpose;
    const float one = 1, zero = 0;
    float *a, *b, *c;
    for (float **matrix : {&a, &b, &c})
        CHECK(hipMalloc(matrix, batch * stride * sizeof(float)));
    rocblas_handle handle;
    CHECK_BLAS(rocblas_create_handle(&handle));
    CHECK_BLAS(rocblas_set_stream(handle, new_stream()));
    for (int step = 0; step < 10; step++) {
        CHECK_BLAS(rocblas_sgemm(handle, plain, turned, size, size, size, &one, a, size, b, size,
                                 &zero, c, size));
        for (rocblas_datatype type : {rocblas_datatype_f16_r, rocblas_datatype_bf16_r})
            CHECK_BLAS(rocblas_gemm_strided_batched_ex(
                handle, plain, plain, size, size, size, &one, a, type, size, stride, b, type, size,
                stride, &zero, c, type, size, stride, c, type, size, stride, batch,
                rocblas_datatype_f32_r, rocblas_gemm_algo_standard, 0, 0));
    }
    CHECK(hipDeviceSynchronize());
    CHECK_BLAS(rocblas_destroy_handle(handle));
}
