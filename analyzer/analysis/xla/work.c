/* The FLOPs and bytes of XLA's GEMMs, convolutions and attention. */
#include "analysis/xla/work.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "analysis/operators/types.h"
#include "text/number.h"

struct rtl_value rtl_xla_sizes(struct rtl_arena *arena, const int64_t *sizes, size_t count)
{
    struct rtl_value *items = rtl_arena_alloc(arena, (count + 1) * sizeof *items);
    for (size_t i = 0; items && i < count; i++)
        items[i] = rtl_value_int(sizes[i]);
    return items ? rtl_value_tuple(items, count) : RTL_NONE;
}

/* The product of the sizes that a list in the backend's config names, as in "key":["0","2"]. */
static double listed_product(const char *config, const char *key, const struct rtl_hlo_shape *shape)
{
    const char *at = strstr(config, key);
    double product = 1;
    for (at = at ? strchr(at, '[') : NULL; at && *at && *at != ']'; at++) {
        if (!rtl_is_digit(*at) || rtl_is_digit(at[-1]))
            continue;
        uint64_t dimension = strtoull(at, NULL, 10);
        product *= dimension < shape->rank ? (double)shape->sizes[dimension] : NAN;
    }
    return product;
}

struct question {
    const struct rtl_hlo_instruction *instruction;
    struct rtl_operators *operators;
    struct rtl_arena *arena;
    struct rtl_xla_work *result;
    struct rtl_error *err;
};

/* Has a PyTorch operator's model answer, for arguments all of the first operand's type. */
static bool ask_model(const struct question *question, const char *name, const char *dims,
                      const char *values)
{
    const char *type = question->instruction->operands->type;
    const struct rtl_argument_texts texts = {
        dims, rtl_arena_format(question->arena, "['%s','%s','%s']", type, type, type), NULL,
        values};
    struct rtl_call *call = rtl_arena_alloc(question->arena, sizeof *call);
    struct rtl_xla_work *result = question->result;
    if (!call || !dims || !texts.types)
        return rtl_fail_memory(question->err);
    *call = (struct rtl_call){.name = name};
    result->model = rtl_operators_find(question->operators, name);
    return (rtl_call_parse(call, &texts, question->arena) || rtl_fail_memory(question->err)) &&
           rtl_operators_evaluate(question->operators, result->model, call, result->pass,
                                  question->arena, &result->work, question->err);
}

static bool gemm(const struct question *question)
{
    const struct rtl_hlo_instruction *call = question->instruction;
    const struct rtl_hlo_shape *left = &call->operands[0], *right = &call->operands[1];
    double batch = listed_product(call->config, "\"lhs_batch_dimensions\"", left),
           k = listed_product(call->config, "\"lhs_contracting_dimensions\"", left);
    double rows = rtl_hlo_elements(left) / batch / k, columns = rtl_hlo_elements(right) / batch / k;
    const char *beta = strstr(call->config, "\"beta\":");
    bool has_bias = (beta && strtod(beta + strlen("\"beta\":"), NULL) != 0) ||
                    strstr(call->config, "\"epilogue\":\"BIAS");
    if (!isfinite(rows * columns) || !strstr(call->config, "lhs_contracting_dimensions"))
        return true;
    /* M runs along the result's memory, as BLAS has it. */
    double m = call->result.is_column_major ? rows : columns,
           n = call->result.is_column_major ? columns : rows;
    const bool ok =
        ask_model(question, has_bias ? "aten::baddbmm" : "aten::bmm",
                  rtl_arena_format(question->arena, "[%s[%.0f,%.0f,%.0f],[%.0f,%.0f,%.0f]]",
                                   has_bias ? "[1]," : "", batch, m, k, batch, k, n),
                  NULL);
    /* The model takes all to be of the first operand's type, but fp8's results are wider. */
    const double more[] = {right->element_bytes - left->element_bytes,
                           call->result.element_bytes - left->element_bytes};
    if (right->element_bytes > 0 && call->result.element_bytes > 0)
        question->result->work.bytes += rtl_hlo_elements(right) * more[0] + batch * m * n * more[1];
    return ok;
}

static bool attention(const struct question *question)
{
    const struct rtl_hlo_instruction *call = question->instruction;
    const char *sizes[3];
    /* Q, K and V are each (B, N, H, d), or else several are packed as (B, N, 2 or 3, H, d). */
    for (size_t i = 0, operand = 0, taken = 0; i < RTL_COUNT(sizes); i++) {
        const struct rtl_hlo_shape *shape = &call->operands[operand];
        if (operand >= call->operand_count || (shape->rank != 4 && shape->rank != 5))
            return true;
        const int64_t *last = &shape->sizes[shape->rank - 2];
        if (!(sizes[i] = rtl_arena_format(question->arena,
                                          "[%" PRId64 ",%" PRId64 ",%" PRId64 ",%" PRId64 "]",
                                          shape->sizes[0], shape->sizes[1], last[0], last[1])))
            return rtl_fail_memory(question->err);
        if (shape->rank == 4 || (int64_t)++taken >= shape->sizes[2]) {
            operand++;
            taken = 0;
        }
    }
    question->result->pass = strstr(call->target, "backward") ? RTL_PASS_BACKWARD : RTL_PASS_OWN;
    return ask_model(question, "FlashAttnFunc",
                     rtl_arena_format(question->arena, "[%s,%s,%s]", sizes[0], sizes[1], sizes[2]),
                     "['','','','0','','False']");
}

/* Each of the three kinds makes one of input, filter and output from the others, with equal FLOPs.
 */
static bool convolution(const struct question *question)
{
    static const char *const ranks[] = {[3] = "conv1d", "conv2d", "conv3d"};
    const struct rtl_hlo_instruction *call = question->instruction;
    bool makes_input = strstr(call->target, "BackwardInput"),
         makes_filter = strstr(call->target, "BackwardFilter");
    bool has_bias = strstr(call->target, "Bias") && call->operand_count > 2;
    const struct rtl_hlo_shape *input = makes_input ? &call->result : &call->operands[0],
                               *filter = makes_filter ? &call->result : &call->operands[1];
    const struct rtl_hlo_shape *output = makes_input    ? &call->operands[0]
                                         : makes_filter ? &call->operands[1]
                                                        : &call->result;
    if (input->rank >= RTL_COUNT(ranks) || !ranks[input->rank] ||
        call->output_features >= filter->rank || filter->sizes[call->output_features] <= 0)
        return true;
    int64_t window[RTL_HLO_MOST_DIMENSIONS];
    size_t window_rank = 0;
    for (uint32_t i = 0; i < filter->rank; i++)
        if (call->spatial >> i & 1)
            window[window_rank++] = filter->sizes[i];
    struct rtl_arena *arena = question->arena;
    const struct rtl_named_value parameters[] = {
        {"convNd", rtl_value_text(ranks[input->rank])},
        {"input_shape", rtl_xla_sizes(arena, input->sizes, input->rank)},
        {"filter_shape", rtl_xla_sizes(arena, window, window_rank)},
        {"output_shape", rtl_xla_sizes(arena, output->sizes, output->rank)},
        {"bias", rtl_value_bool(has_bias)},
        {"bytes_per_element", rtl_value_real(call->operands->element_bytes)},
        {"transposed_conv", rtl_value_bool(false)},
        {"weight_shape", rtl_xla_sizes(arena, filter->sizes, filter->rank)},
        {"pass", rtl_value_text(makes_input    ? "input gradient"
                                : makes_filter ? "filter gradient"
                                               : "forward")},
    };
    double channels = (double)filter->sizes[call->output_features],
           outputs = rtl_hlo_elements(output);
    struct rtl_work *work = &question->result->work;
    *work = (struct rtl_work){
        true,
        outputs * (2 * rtl_hlo_elements(filter) / channels + has_bias),
        rtl_hlo_elements(input) * input->element_bytes +
            rtl_hlo_elements(filter) * filter->element_bytes +
            (outputs + has_bias * channels) * output->element_bytes,
        rtl_compute_spec_of(true, call->operands->type),
        (const struct rtl_named_value *)rtl_arena_copy(arena, parameters, sizeof parameters),
        RTL_COUNT(parameters)};
    return work->parameters || rtl_fail_memory(question->err);
}

bool rtl_xla_work_of(const struct rtl_hlo_instruction *instruction, struct rtl_operators *operators,
                     struct rtl_arena *arena, struct rtl_xla_work *result, struct rtl_error *err)
{
    const struct question question = {instruction, operators, arena, result, err};
    *result = (struct rtl_xla_work){0};
    if (!instruction || instruction->operand_count < 2)
        return true;
    if (strstr(instruction->target, "matmul") || strstr(instruction->target, "cublas"))
        return gemm(&question);
    if (strstr(instruction->target, "cudnn$conv"))
        return convolution(&question);
    return !strstr(instruction->target, "te_fused_attn_") || attention(&question);
}
