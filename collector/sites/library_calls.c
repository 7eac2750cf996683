/* Turns the shape of a math library's call from that library's codes into the model's words. */
#include "collector/sites/library_calls.h"

#include "spool/signature.h"

#include <inttypes.h>
#include <stdio.h>

enum { DIMS, TYPES, STRIDES, VALUES, COMMAND, TEXTS, TEXT_BYTES = 1024, NONE = -1 };

struct word {
    int code;
    const char *text;
};

static const char *word_for(const struct word *words, int64_t code)
{
    while (words->code != NONE && words->code != code)
        words++;
    return words->text;
}

/* rocBLAS's codes and hipDataType's do not overlap, and hipBLAS has had both. */
static const struct type {
    int rocblas, hip, miopen;
    const char *name, *in_benchmarks;
} types[] = {
    {150, 2, 0, "c10::Half", "f16_r"},
    {151, 0, 1, "float", "f32_r"},
    {152, 1, 6, "double", "f64_r"},
    {154, 4, NONE, "c10::complex<float>", "f32_c"},
    {155, 5, NONE, "c10::complex<double>", "f64_c"},
    {160, 3, 3, "signed char", "i8_r"},
    {161, 8, NONE, "unsigned char", "u8_r"},
    {162, 10, 2, "int", "i32_r"},
    {168, 14, 5, "c10::BFloat16", "bf16_r"},
    {NONE, 28, NONE, "c10::Float8_e4m3fn", "f8_r"},
    {NONE, 29, NONE, "c10::Float8_e5m2", "bf8_r"},
    {NONE, 31, NONE, "fp6", "f6_r"},
    {NONE, 32, NONE, "bf6", "bf6_r"},
    {NONE, 33, NONE, "fp4", "f4_r"},
    {170, 1000, 7, "c10::Float8_e4m3fnuz", "f8_fnuz_r"},
    {171, 1001, 8, "c10::Float8_e5m2fnuz", "bf8_fnuz_r"},
    {NONE, NONE, NONE, "unknown", "unknown"},
};

static const struct type *type_of(int64_t code, bool is_miopens)
{
    const struct type *type = types;
    while (type->hip != NONE &&
           (code == NONE ||
            (is_miopens ? type->miopen != code : type->rocblas != code && type->hip != code)))
        type++;
    return type;
}

static const char *compute_type(const int64_t *gemm, bool is_lt)
{
    /* hipblasComputeType_t, in which each is followed by its pedantic twin or a faster one. */
    static const struct word words[] = {
        {0, "f16_r"}, {1, "f16_r"}, {4, "f32_f16_r"}, {5, "f32_bf16_r"}, {6, "xf32_r"},
        {7, "f64_r"}, {8, "f64_r"}, {9, "i32_r"},     {10, "i32_r"},     {NONE, "f32_r"}};
    const int64_t code = gemm[SPOOL_GEMM_COMPUTE_TYPE];
    const char *result = type_of(gemm[SPOOL_GEMM_TYPE + 3], false)->in_benchmarks;
    if (code >= types->rocblas)
        return type_of(code, false)->in_benchmarks;
    return !is_lt && strstr(result, "_c")     ? result
           : !is_lt && code >= 4 && code <= 6 ? "f32_r"
                                              : word_for(words, code);
}

enum { BIAS = 4, AUX = 128, GRADIENT = 64 };

static const char *activation_of(int64_t epilogue)
{
    static const struct word words[] = {
        {2, "relu"},        {32, "gelu"},         {GRADIENT, "dgelu"}, {1 << 16, "swish"},
        {1 << 17, "clamp"}, {1 << 18, "sigmoid"}, {NONE, NULL}};
    return word_for(words, epilogue & ~(BIAS | AUX | 1 | 16 | 256 | 512));
}

static void put_epilogue(FILE *values, FILE *command, int64_t epilogue)
{
    const char *activation = activation_of(epilogue), *summed = epilogue & 256   ? "a"
                                                                : epilogue & 512 ? "b"
                                                                : epilogue & 16  ? "d"
                                                                                 : NULL;
    const bool is_gradient = epilogue & GRADIENT;
    const char *parts[] = {epilogue & BIAS ? "bias" : NULL, activation,
                           summed ? "bias_gradient" : NULL,
                           epilogue & AUX && !is_gradient ? "aux" : NULL};
    for (size_t i = 0, count = 0; i < RTL_COUNT(parts); i++)
        if (parts[i])
            fprintf(values, "%s%s", count++ ? "+" : "", parts[i]);
    if (epilogue & BIAS || summed)
        fprintf(command, " --bias_vector --bias_source %s", summed ? summed : "d");
    if (activation)
        fprintf(command, " --activation_type %s", activation + is_gradient);
    fprintf(command, "%s%s", epilogue & AUX ? " --use_e" : "",
            summed || is_gradient ? " --gradient" : "");
}

static char operation_of(const int64_t *gemm, int matrix)
{
    const int64_t code = gemm[SPOOL_GEMM_OPERATION + matrix] - SPOOL_NOT_TRANSPOSED;
    return "NTC"[code == 1 || code == 2 ? code : 0];
}

static void put_gemm_command(FILE *file, const char *function, const int64_t *gemm)
{
    const bool is_lt = strstr(function, "Lt"),
               is_strided = is_lt || strcasestr(function, "strided");
    if (is_lt)
        fputs("hipblaslt-bench", file);
    else
        fprintf(file, "rocblas-bench -f gemm%s%s_ex", is_strided ? "_strided" : "",
                strcasestr(function, "batched") ? "_batched" : "");
    fprintf(file, " -m %" PRId64 " -n %" PRId64 " -k %" PRId64, gemm[SPOOL_GEMM_M],
            gemm[SPOOL_GEMM_N], gemm[SPOOL_GEMM_K]);
    for (int i = 0; i < 2; i++)
        fprintf(file, " --trans%s%c %c", is_lt ? "" : "pose", 'A' + i, operation_of(gemm, i));
    for (int i = 0; i < 4; i++) {
        fprintf(file, " --%c_type %s --ld%c %" PRId64, 'a' + i,
                type_of(gemm[SPOOL_GEMM_TYPE + i], false)->in_benchmarks, 'a' + i,
                gemm[SPOOL_GEMM_LEADING + i]);
        if (is_strided && gemm[SPOOL_GEMM_BATCH] > 1)
            fprintf(file, " --stride_%c %" PRId64, 'a' + i, gemm[SPOOL_GEMM_STRIDE + i]);
    }
    fprintf(file, " --batch_count %" PRId64 " --compute_type %s", gemm[SPOOL_GEMM_BATCH],
            compute_type(gemm, is_lt));
}

/* The factors and the result, each as a batch of matrices after its operation. */
static void put_gemm(FILE **files, const char *function, const int64_t *gemm)
{
    static const int matrices[][3] = {{0, SPOOL_GEMM_M, SPOOL_GEMM_K},
                                      {1, SPOOL_GEMM_K, SPOOL_GEMM_N},
                                      {3, SPOOL_GEMM_M, SPOOL_GEMM_N}};
    for (size_t i = 0; i < RTL_COUNT(matrices); i++) {
        const int matrix = matrices[i][0];
        const bool is_by_rows = (i < 2 && operation_of(gemm, matrix) != 'N') !=
                                (gemm[SPOOL_GEMM_ROW_MAJOR] >> matrix & 1);
        const int64_t leading = gemm[SPOOL_GEMM_LEADING + matrix];
        const char *comma = i ? ", " : "";
        fprintf(files[DIMS], "%s[%" PRId64 ", %" PRId64 ", %" PRId64 "]", comma,
                gemm[SPOOL_GEMM_BATCH], gemm[matrices[i][1]], gemm[matrices[i][2]]);
        fprintf(files[STRIDES], "%s[%" PRId64 ", %" PRId64 ", %" PRId64 "]", comma,
                gemm[SPOOL_GEMM_STRIDE + matrix], is_by_rows ? leading : 1,
                is_by_rows ? 1 : leading);
        fprintf(files[TYPES], "%s\"%s\"", comma,
                type_of(gemm[SPOOL_GEMM_TYPE + matrix], false)->name);
    }
    put_gemm_command(files[COMMAND], function, gemm);
    fprintf(files[VALUES], "\"\", \"\", \"\", \"%s\", \"%s\", \"",
            operation_of(gemm, 0) == 'N' ? "False" : "True",
            operation_of(gemm, 1) == 'N' ? "False" : "True");
    put_epilogue(files[VALUES], files[COMMAND], gemm[SPOOL_GEMM_EPILOGUE]);
    fputc('"', files[VALUES]);
}

static void put_list(FILE *file, const char *before, const int32_t *numbers, int count,
                     const char *after)
{
    for (int i = 0; i < count; i++)
        fprintf(file, "%s%s%d", i ? "" : before, i ? ", " : "[", numbers[i]);
    fprintf(file, "]%s", after);
}

static int groups_of(const struct spool_convolution *convolution)
{
    const struct spool_tensor *tensors = convolution->tensors;
    return tensors[convolution->is_transposed ? 2 : 0].sizes[1] / RTL_MAX(tensors[1].sizes[1], 1);
}

static void put_convolution_command(FILE *file, const char *function,
                                    const struct spool_convolution *convolution)
{
    static const struct word drivers[] = {{0, "fp16"}, {3, "int8"}, {5, "bfp16"},
                                          {7, "fp8"},  {8, "bfp8"}, {NONE, ""}};
    const struct spool_tensor *input = convolution->tensors, *filter = input + 1,
                              *output = input + 2;
    const int axes = input->rank - 2;
    fprintf(
        file,
        "MIOpenDriver conv%s --batchsize %d --in_channels %d --out_channels %d --spatial_dim %d",
        word_for(drivers, input->type), input->sizes[0], input->sizes[1], output->sizes[1], axes);
    for (int i = 0; i < axes; i++) {
        const char axis = "dhw"[SPOOL_MOST_AXES - axes + i];
        fprintf(file, " --in_%c %d --fil_%c %d --pad_%c %d --conv_stride_%c %d --dilation_%c %d",
                axis, input->sizes[2 + i], axis, filter->sizes[2 + i], axis,
                convolution->padding[i], axis, convolution->stride[i], axis,
                convolution->dilation[i]);
    }
    const char *layout = axes == SPOOL_MOST_AXES ? "NDHWC" : "NHWC";
    if (input->strides[1] == 1 && input->strides[input->rank - 1] > 1)
        fprintf(file, " --in_layout %s --fil_layout %s --out_layout %s", layout, layout, layout);
    fprintf(file, " --group_count %d --mode %s --forw %d --time 1", groups_of(convolution),
            convolution->is_transposed ? "trans" : "conv",
            strstr(function, "Weights") ? 4
            : strstr(function, "Data")  ? 2
                                        : 1);
}

/* The settings are in the places that aten::convolution has them. */
static bool put_convolution(FILE **files, const char *function,
                            const struct spool_convolution *convolution)
{
    const int rank = convolution->tensors->rank, axes = rank - 2;
    if (rank <= 2 || axes > SPOOL_MOST_AXES)
        return false;
    for (size_t i = 0; i < RTL_COUNT(convolution->tensors); i++) {
        const struct spool_tensor *tensor = &convolution->tensors[i];
        put_list(files[DIMS], i ? ", " : "", tensor->sizes, rank, "");
        put_list(files[STRIDES], i ? ", " : "", tensor->strides, rank, "");
        fprintf(files[TYPES], "%s\"%s\"", i ? ", " : "", type_of(tensor->type, true)->name);
    }
    put_list(files[VALUES], "\"\", \"\", \"\", \"", convolution->stride, axes, "\"");
    put_list(files[VALUES], ", \"", convolution->padding, axes, "\"");
    put_list(files[VALUES], ", \"", convolution->dilation, axes, "\"");
    fprintf(files[VALUES], ", \"%s\", \"[0]\", \"%d\"",
            convolution->is_transposed ? "True" : "False", groups_of(convolution));
    put_convolution_command(files[COMMAND], function, convolution);
    return true;
}

uint32_t library_call_of(struct rtl_trace *trace, const struct spool_shape *shape)
{
    const struct call_signature *function = call_signature_at(shape->function);
    char texts[TEXTS][TEXT_BYTES] = {""};
    FILE *files[TEXTS];
    bool ok = function != NULL;
    for (int i = 0; i < TEXTS; i++)
        ok &= (files[i] = fmemopen(texts[i], TEXT_BYTES - 1, "w")) != NULL;
    if (ok && shape->is_convolution)
        ok = put_convolution(files, function->name, &shape->convolution);
    else if (ok)
        put_gemm(files, function->name, shape->gemm);
    for (int i = 0; i < TEXTS; i++)
        ok &= files[i] && fclose(files[i]) == 0;
    if (!ok)
        return 0;
    const struct rtl_library_call call = {rtl_trace_string(trace, function->name),
                                          rtl_trace_format(trace, "[%s]", texts[DIMS]),
                                          rtl_trace_format(trace, "[%s]", texts[TYPES]),
                                          rtl_trace_format(trace, "[%s]", texts[STRIDES]),
                                          rtl_trace_format(trace, "[%s]", texts[VALUES]),
                                          rtl_trace_string(trace, texts[COMMAND])};
    return rtl_trace_library_call(trace, &call);
}
