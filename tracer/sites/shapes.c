/* The sizes and types of a call of a math library. */
#include "sites/shapes.h"

#include "api/plans.h"
#include "core/definitions.h"
#include "core/loader.h"
#include "sites/sites.h"
#include "spool/signature.h"

#include <ctype.h>

/* A server whose every request has another length must not fill the memory, or the trace. */
enum { MOST_SHAPES = 1 << 17 };

void shapes_lay_out(struct call_plan *plan)
{
    /* Each list is in the order of its words. */
    static const char *const lists[] = {" m n k batch transA transB typeA typeB typeC typeD lda "
                                        "ldb ldc ldd strideA strideB strideC "
                                        "strideD compute ",
                                        " A B C D operation ", " x w y conv "};
    const struct call_signature *function = call_signature_at(plan->row);
    const char *list = lists[plan->role == ROLE_GEMM ? 0 : plan->role == ROLE_MATMUL ? 1 : 2];
    struct call_parameter parameter;
    unsigned word = 0;
    for (const char *at = function->parameters; call_next_parameter(&at, &parameter);) {
        char name[32];
        snprintf(name, sizeof name, " %.*s ", parameter.name_length, parameter.name);
        const char *found = parameter.name_length ? strstr(list, name) : NULL;
        for (const char *before = list; found && before < found; before++)
            plan->words[word].field += *before == ' ';
        word += found != NULL;
    }
    /* The letter of hgemm, sgemm and the like, as rocBLAS's code for that type. */
    static const char letters[] = "hsd cz";
    const char *gemm = strstr(function->name, "gemm");
    const char *letter = gemm ? strchr(letters, tolower(gemm[-1])) : NULL;
    plan->implied_type = letter ? (uint8_t)(150 + (letter - letters)) : 0;
}

static void read_gemm(const struct call_frame *frame, int64_t *gemm)
{
    const struct call_plan *plan = frame->plan;
    gemm[SPOOL_GEMM_BATCH] = 1;
    gemm[SPOOL_GEMM_COMPUTE_TYPE] = plan->implied_type;
    for (int matrix = 0; matrix < 4; matrix++)
        gemm[SPOOL_GEMM_TYPE + matrix] = plan->implied_type;
    for (unsigned i = 0; i < plan->word_count; i++) {
        const uint64_t value = call_argument(frame, plan->words[i].place);
        gemm[plan->words[i].field] = plan->words[i].type == 'i' ? (int32_t)value : (int64_t)value;
    }
    /* With no D, the result goes to C. */
    if (!gemm[SPOOL_GEMM_LEADING + 3])
        for (int run = SPOOL_GEMM_TYPE; run <= SPOOL_GEMM_STRIDE; run += 4)
            gemm[run + 3] = gemm[run + 2];
}

/* The attributes of a layout and of an operation, by hipBLASLt's own numbers. */
enum { BATCH, BATCH_STRIDE, TYPE, ORDER, ROWS, COLUMNS, LEADING, ATTRIBUTES };
enum { OPERATION_A, OPERATION_B, EPILOGUE, COMPUTE_TYPE = ATTRIBUTES - 1 };

struct descriptor {
    struct handle_node node;
    int64_t attributes[ATTRIBUTES];
};

static struct handle_map descriptors;

static void describe(uint64_t handle, const int64_t attributes[ATTRIBUTES])
{
    struct descriptor *descriptor = handle_map_get(&descriptors, handle, sizeof *descriptor);
    if (descriptor)
        memcpy(descriptor->attributes, attributes, sizeof descriptor->attributes);
}

static void set_attribute(const uint64_t *arguments, uint32_t count, bool is_of_layout)
{
    struct descriptor *descriptor = handle_map_find(&descriptors, arguments[0]);
    const uint32_t attribute = (uint32_t)arguments[1];
    const bool is_wide = is_of_layout && (attribute == BATCH_STRIDE || attribute >= ROWS) &&
                         arguments[3] >= sizeof(int64_t);
    int32_t narrow;
    if (!descriptor || attribute >= count || !arguments[2] || arguments[3] < sizeof narrow)
        return;
    memcpy(&narrow, (const void *)arguments[2], sizeof narrow);
    descriptor->attributes[attribute] = narrow;
    if (is_wide)
        memcpy(&descriptor->attributes[attribute], (const void *)arguments[2], sizeof(int64_t));
}

void shapes_follow(const struct call_frame *frame)
{
    const uint64_t *arguments = frame->registers, *made = (const uint64_t *)arguments[0];
    switch (frame->plan->row) {
    case CALL_ROW_hipblasLtMatrixLayoutCreate:
        describe(*made, (const int64_t[]){1, 0, (int32_t)arguments[1], 0, (int64_t)arguments[2],
                                          (int64_t)arguments[3], (int64_t)arguments[4]});
        break;
    case CALL_ROW_hipblasLtMatmulDescCreate:
        describe(*made, (const int64_t[]){SPOOL_NOT_TRANSPOSED, SPOOL_NOT_TRANSPOSED,
                                          1, [COMPUTE_TYPE] = (int32_t)arguments[1]});
        break;
    case CALL_ROW_hipblasLtMatrixLayoutSetAttribute:
        set_attribute(arguments, ATTRIBUTES, true);
        break;
    case CALL_ROW_hipblasLtMatmulDescSetAttribute:
        set_attribute(arguments, EPILOGUE + 1, false);
    }
}

static bool read_matmul(const struct call_frame *frame, int64_t *gemm)
{
    enum { A, B, C, D, OPERATION, OPERANDS, ROW_ORDER = 1 };
    const int64_t *of[OPERANDS];
    for (int i = 0; i < OPERANDS; i++) {
        const struct descriptor *descriptor =
            handle_map_find(&descriptors, call_argument(frame, frame->plan->words[i].place));
        if (!descriptor)
            return false;
        of[(i + OPERATION) % OPERANDS] = descriptor->attributes; /* the operation comes first */
    }
    gemm[SPOOL_GEMM_M] = of[D][ROWS];
    gemm[SPOOL_GEMM_N] = of[D][COLUMNS];
    gemm[SPOOL_GEMM_K] = of[A][of[OPERATION][OPERATION_A] == SPOOL_NOT_TRANSPOSED ? COLUMNS : ROWS];
    gemm[SPOOL_GEMM_BATCH] = of[A][BATCH];
    gemm[SPOOL_GEMM_OPERATION] = of[OPERATION][OPERATION_A];
    gemm[SPOOL_GEMM_OPERATION + 1] = of[OPERATION][OPERATION_B];
    gemm[SPOOL_GEMM_COMPUTE_TYPE] = of[OPERATION][COMPUTE_TYPE];
    gemm[SPOOL_GEMM_EPILOGUE] = of[OPERATION][EPILOGUE];
    for (int matrix = A; matrix <= D; matrix++) {
        gemm[SPOOL_GEMM_TYPE + matrix] = of[matrix][TYPE];
        gemm[SPOOL_GEMM_LEADING + matrix] = of[matrix][LEADING];
        gemm[SPOOL_GEMM_STRIDE + matrix] = of[matrix][BATCH_STRIDE];
        gemm[SPOOL_GEMM_ROW_MAJOR] |= (of[matrix][ORDER] == ROW_ORDER) << matrix;
    }
    return true;
}

/* Of the very library that is being called. */
struct getters {
    struct handle_node node;
    int (*rank)(uint64_t tensor, int32_t *rank);
    int (*tensor)(uint64_t tensor, int32_t *type, int32_t *sizes, int32_t *strides);
    int (*_Atomic settings)(uint64_t convolution, int wanted_axes, int32_t *axes, int32_t *padding,
                            int32_t *stride, int32_t *dilation, int32_t *mode);
};

static const struct getters *getters_beside(void *function)
{
    static struct handle_map all;
    struct getters *getters = handle_map_get(&all, (uintptr_t)function, sizeof *getters);
    if (getters && !getters->settings) {
        getters->rank = loader_find_within(function, "miopenGetTensorDescriptorSize");
        getters->tensor = loader_find_within(function, "miopenGetTensorDescriptor");
        if (getters->rank && getters->tensor)
            getters->settings = loader_find_within(function, "miopenGetConvolutionNdDescriptor");
    }
    return getters && getters->settings ? getters : NULL;
}

static bool read_convolution(const struct call_frame *frame, struct spool_convolution *convolution)
{
    enum { SETTINGS = 3, TRANSPOSED = 1 };
    const struct call_plan *plan = frame->plan;
    const struct getters *getters = getters_beside(frame->real);
    uint64_t handles[SETTINGS + 1] = {0};
    bool ok = getters != NULL;
    for (unsigned i = 0; i < plan->word_count; i++)
        ok &= (handles[plan->words[i].field] = call_argument(frame, plan->words[i].place)) != 0;
    for (int i = 0; ok && i < SETTINGS; i++) {
        struct spool_tensor *tensor = &convolution->tensors[i];
        ok = getters->rank(handles[i], &tensor->rank) == 0 && tensor->rank > 2 &&
             tensor->rank <= (int)COUNT_OF(tensor->sizes) &&
             getters->tensor(handles[i], &tensor->type, tensor->sizes, tensor->strides) == 0;
    }
    int32_t axes, mode = 0;
    ok = ok && getters->settings(handles[SETTINGS], convolution->tensors->rank - 2, &axes,
                                 convolution->padding, convolution->stride, convolution->dilation,
                                 &mode) == 0;
    convolution->is_transposed = mode == TRANSPOSED;
    return ok;
}

static COLD uint32_t define_shape(uint64_t key, struct spool_shape *shape)
{
    static _Atomic uint32_t count;
    if (count > MOST_SHAPES)
        return 0;
    if (++count <= MOST_SHAPES)
        return site_define(key, SPOOL_RECORD_SHAPE, &shape->numbered, sizeof *shape, NULL);
    note("this process has had %d different shapes of library calls; new ones are not recorded",
         MOST_SHAPES);
    return 0;
}

uint32_t shape_site(const struct call_frame *frame)
{
    const enum call_role role = frame->plan->role;
    struct spool_shape shape;
    memset(&shape, 0, sizeof shape);
    shape.function = frame->plan->row;
    shape.is_convolution = role == ROLE_CONVOLUTION;
    if (role == ROLE_GEMM)
        read_gemm(frame, shape.gemm);
    else if (role == ROLE_MATMUL ? !read_matmul(frame, shape.gemm)
                                 : !read_convolution(frame, &shape.convolution))
        return 0;
    /* In two lanes, which the CPU works on side by side. */
    uint64_t words[sizeof shape.convolution / sizeof(uint64_t) + 1] = {0};
    uint64_t even = SPOOL_RECORD_SHAPE, odd = shape.function;
    memcpy(words, &shape.convolution, sizeof shape.convolution);
    for (size_t i = 0; i + 1 < COUNT_OF(words); i += 2) {
        even = site_mix(even, words[i]);
        odd = site_mix(odd, words[i + 1]);
    }
    const uint64_t key = site_mix(site_mix(even, 0), odd);
    const uint32_t number = site_find(key);
    return number ? number : define_shape(key, &shape);
}
_Static_assert(sizeof(struct spool_convolution) >= sizeof(int64_t[SPOOL_GEMM_WORDS]),
               "a shape is hashed as the larger of the two");
