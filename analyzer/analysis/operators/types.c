/* The element types of tensors, by any of their usual names. */
#include "analysis/operators/types.h"

#include "base/array.h"
#include "base/span.h"

/* "bool" is left out, as it is by TraceLens, so that the sheets agree. */
static const struct rtl_element_type element_types[] = {
    {"c10::BFloat16", 2, "bf16", "bfloat16 bf16", false},
    {"float", 4, "fp32", "float32 fp32 f32", false},
    {"c10::Half", 2, "fp16", "half float16 fp16 f16", false},
    {"double", 8, "fp64", "float64 fp64 f64", false},
    {"Scalar", 4, NULL, "", false},
    {"long int", 8, NULL, "long int64 s64 uint64 u64", false},
    {"int", 4, NULL, "int32 s32 uint32 u32", false},
    {"short int", 2, NULL, "short int16 s16 uint16 u16", false},
    {"signed char", 1, "int8", "int8 s8", true},
    /* Quantised kernels pass their 8-bit floats as plain bytes. */
    {"unsigned char", 1, "fp8", "uint8 u8", false},
    {"c10::Float8_e4m3fn", 1, "fp8", "float8_e4m3fn f8e4m3fn float8 fp8 f8", false},
    {"c10::Float8_e4m3fnuz", 1, "fp8", "float8_e4m3fnuz f8e4m3fnuz", false},
    {"c10::Float8_e5m2", 1, "fp8", "float8_e5m2 f8e5m2", true},
    {"c10::Float8_e5m2fnuz", 1, "fp8", "float8_e5m2fnuz f8e5m2fnuz", true},
    {"c10::Float8_e8m0fnu", 1, NULL, "float8_e8m0fnu f8e8m0fnu", false},
    /* One element of this type holds two numbers. */
    {"c10::Float4_e2m1fn_x2", 1, "fp4", "float4_e2m1fn_x2", false},
    {"fp4", 0.5, "fp4", "mxfp4 f4e2m1fn", false},
    {"c10::complex<float>", 8, NULL, "complex64 c64", false},
    {"c10::complex<double>", 16, NULL, "complex128 c128", false},
};

static bool among_words(const char *name, const char *words)
{
    while (*words) {
        size_t size = strcspn(words, " ");
        if (rtl_span_is_any_case((struct rtl_span){words, size}, name))
            return true;
        words += size + (words[size] == ' ');
    }
    return false;
}

const struct rtl_element_type *rtl_element_type_named(const char *name)
{
    if (!name)
        return NULL;
    for (size_t i = 0; i < RTL_COUNT(element_types); i++)
        if (strcasecmp(name, element_types[i].name) == 0)
            return &element_types[i];
    if (rtl_span_starts(rtl_span_of(name), "torch."))
        name += strlen("torch.");
    for (size_t i = 0; i < RTL_COUNT(element_types); i++)
        if (among_words(name, element_types[i].aliases))
            return &element_types[i];
    return NULL;
}

const char *rtl_compute_spec_of(bool matrix, const char *type)
{
    static const char *const specs[][2] = {
        {"vector_fp64", "matrix_fp64"}, {"vector_fp32", "matrix_fp32"},
        {"vector_fp16", "matrix_fp16"}, {"vector_bf16", "matrix_bf16"},
        {"vector_fp8", "matrix_fp8"},   {"vector_fp4", "matrix_fp4"},
        {"vector_int8", "matrix_int8"},
    };
    const struct rtl_element_type *element = rtl_element_type_named(type);
    if (!element || !element->precision || (element->matrix_only && !matrix))
        return NULL;
    for (size_t i = 0; i < RTL_COUNT(specs); i++)
        if (strcmp(strchr(specs[i][matrix], '_') + 1, element->precision) == 0)
            return specs[i][matrix];
    return NULL;
}
