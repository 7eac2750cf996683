/*
 * GEMMs through rocBLAS, which chooses and launches its own kernels. With "singly" or "graph" they
 * have odd shapes, and with a number it is a benchmark.
 */
#include "bench.h"
#include "hip_util.h"

#include <rocblas/rocblas.h>

#define CHECK_BLAS(call) check_zero(call, #call)

static const int size = 512, batch = 4;
static const rocblas_stride stride = size * size;
static const rocblas_operation plain = rocblas_operation_none, turned = rocblas_operation_transpose;
static const float one = 1, zero = 0;
static float *a, *b, *c;
static rocblas_handle handle;
static hipStream_t stream;

static void single(int m, int n, int k)
{
    CHECK_BLAS(
        rocblas_sgemm(handle, plain, turned, m, n, k, &one, a, size, b, size, &zero, c, size));
}

static void batched(rocblas_operation of_a, int m, int n, int k, rocblas_datatype type)
{
    CHECK_BLAS(rocblas_gemm_strided_batched_ex(
        handle, of_a, plain, m, n, k, &one, a, type, size, stride, b, type, size, stride, &zero, c,
        type, size, stride, c, type, size, stride, batch, rocblas_datatype_f32_r,
        rocblas_gemm_algo_standard, 0, 0));
}

/* The first two differ in K alone, so a graph has them as the same kernel and grid. */
static void odd_shapes()
{
    single(96, 40, 72);
    single(96, 40, 88);
    batched(turned, 128, 48, 64, rocblas_datatype_bf16_r);
    CHECK_BLAS(rocblas_sgemm_64(handle, turned, plain, 24, 56, 80, &one, a, size, b, size, &zero, c,
                                size));
}

static void submit(int count)
{
    while (count--)
        single(64, 64, 64);
}

static int finished()
{
    return hipStreamQuery(stream) == hipSuccess;
}

int main(int argc, char **argv)
{
    const long count = argc > 1 ? atol(argv[1]) : 0;
    if (count)
        bench_begin();
    for (float **matrix : {&a, &b, &c})
        CHECK(hipMalloc(matrix, batch * stride * sizeof(float)));
    CHECK_BLAS(rocblas_create_handle(&handle));
    CHECK_BLAS(rocblas_set_stream(handle, stream = new_stream()));
    if (count)
        bench_run(count, submit, finished);
    else if (argc > 1)
        run_singly_or_replayed(stream, argv[1], odd_shapes);
    for (int step = 0; argc == 1 && step < 10; step++) {
        single(size, size, size);
        for (rocblas_datatype type : {rocblas_datatype_f16_r, rocblas_datatype_bf16_r})
            batched(plain, size, size, size, type);
    }
    CHECK(hipDeviceSynchronize());
    CHECK_BLAS(rocblas_destroy_handle(handle));
}
