/*
 * GEMMs through hipBLASLt, with the kernels that its heuristic chooses. With "singly" or "graph"
 * they have odd shapes.
 */
#include "hip_util.h"

#include <hipblaslt/hipblaslt.h>

#define CHECK_BLAS(call) check_zero(call, #call)

static const int size = 512;
static void *a, *b, *c;
static hipblasLtHandle_t handle;
static hipStream_t stream;

static hipblasLtMatrixLayout_t new_layout(int rows, int columns, int32_t batch)
{
    const int64_t stride = rows * columns;
    hipblasLtMatrixLayout_t layout;
    CHECK_BLAS(hipblasLtMatrixLayoutCreate(&layout, HIP_R_16F, rows, columns, rows));
    CHECK_BLAS(hipblasLtMatrixLayoutSetAttribute(layout, HIPBLASLT_MATRIX_LAYOUT_BATCH_COUNT,
                                                 &batch, sizeof batch));
    CHECK_BLAS(hipblasLtMatrixLayoutSetAttribute(
        layout, HIPBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, &stride, sizeof stride));
    return layout;
}

/* Its descriptors are freed, so the next call's have the same addresses. */
static void multiply(int m, int n, int k, int batch, hipblasOperation_t of_a,
                     hipblasLtEpilogue_t epilogue)
{
    const float one = 1, zero = 0;
    const hipblasLtMatrixLayout_t left = of_a == HIPBLAS_OP_N ? new_layout(m, k, batch)
                                                              : new_layout(k, m, batch),
                                  right = new_layout(k, n, batch), result = new_layout(m, n, batch);
    hipblasLtMatmulDesc_t product;
    hipblasLtMatmulPreference_t preference;
    hipblasLtMatmulHeuristicResult_t choice;
    int choices = 0;
    CHECK_BLAS(hipblasLtMatmulDescCreate(&product, HIPBLAS_COMPUTE_32F, HIP_R_32F));
    if (of_a != HIPBLAS_OP_N)
        CHECK_BLAS(hipblasLtMatmulDescSetAttribute(product, HIPBLASLT_MATMUL_DESC_TRANSA, &of_a,
                                                   sizeof of_a));
    if (epilogue != HIPBLASLT_EPILOGUE_DEFAULT) {
        CHECK_BLAS(hipblasLtMatmulDescSetAttribute(product, HIPBLASLT_MATMUL_DESC_EPILOGUE,
                                                   &epilogue, sizeof epilogue));
        CHECK_BLAS(hipblasLtMatmulDescSetAttribute(product, HIPBLASLT_MATMUL_DESC_BIAS_POINTER, &b,
                                                   sizeof b));
    }
    CHECK_BLAS(hipblasLtMatmulPreferenceCreate(&preference));
    CHECK_BLAS(hipblasLtMatmulAlgoGetHeuristic(handle, product, left, right, result, result,
                                               preference, 1, &choice, &choices));
    check_zero(choices != 1, "the heuristic");
    CHECK_BLAS(hipblasLtMatmul(handle, product, &one, a, left, b, right, &zero, c, result, c,
                               result, &choice.algo, nullptr, 0, stream));
    for (hipblasLtMatrixLayout_t layout : {left, right, result})
        CHECK_BLAS(hipblasLtMatrixLayoutDestroy(layout));
    CHECK_BLAS(hipblasLtMatmulDescDestroy(product));
    CHECK_BLAS(hipblasLtMatmulPreferenceDestroy(preference));
}

static void odd_shapes()
{
    multiply(96, 40, 72, 1, HIPBLAS_OP_T, HIPBLASLT_EPILOGUE_GELU_BIAS);
    multiply(128, 48, 64, 3, HIPBLAS_OP_N, HIPBLASLT_EPILOGUE_DEFAULT);
}

int main(int argc, char **argv)
{
    for (void **matrix : {&a, &b, &c})
        CHECK(hipMalloc(matrix, size * size * 2));
    CHECK_BLAS(hipblasLtCreate(&handle));
    stream = new_stream();
    if (argc > 1)
        run_singly_or_replayed(stream, argv[1], odd_shapes);
    for (int step = 0; argc == 1 && step < 10; step++)
        multiply(size, size, size, 1, HIPBLAS_OP_N, HIPBLASLT_EPILOGUE_DEFAULT);
    CHECK(hipDeviceSynchronize());
    CHECK_BLAS(hipblasLtDestroy(handle));
}
