/* Looking instructions up in a trace's XLA programs. Damaged ones read as having none. */
#ifndef RTL_ANALYSIS_XLA_HLO_H
#define RTL_ANALYSIS_XLA_HLO_H

#include "base/span.h"
#include "model/trace.h"

enum { RTL_HLO_MOST_DIMENSIONS = 16 };

/* An array; or, of a tuple, its first array. */
struct rtl_hlo_shape {
    const char *type;     /* "bf16" */
    double element_bytes; /* NAN if it is not known */
    const char *text;     /* of the whole: "bf16[4,8]{1,0}" */
    int64_t sizes[RTL_HLO_MOST_DIMENSIONS];
    uint32_t rank;
    bool is_tuple, is_column_major;
};

struct rtl_hlo_instruction {
    const char *name, *opcode, *target, *config;
    const char *metadata; /* as XLA prints it, without the last brace; or empty */
    struct rtl_hlo_shape result;
    const struct rtl_hlo_shape *operands;
    size_t operand_count;
    int64_t group_size; /* of a collective, or 0 */
    /* Of a convolution: which of the filter's dimensions counts outputs, and a bit for each spatial
     * one. */
    uint32_t output_features, spatial;
};

/* Zeroed, but for the trace. What it returns lasts as long as it does. */
struct rtl_hlo {
    const struct rtl_trace *trace;
    RTL_ARRAY(struct rtl_hlo_module) modules; /* by program, once it has been asked for */
    struct rtl_arena arena;
    bool out_of_memory;
};

/* `program_id` may be RTL_UNKNOWN. NULL if there is no such instruction. */
const struct rtl_hlo_instruction *rtl_hlo_find(struct rtl_hlo *hlo, const char *module,
                                               int64_t program_id, const char *name);
void rtl_hlo_free(struct rtl_hlo *hlo);

/* The product of its sizes. */
double rtl_hlo_elements(const struct rtl_hlo_shape *shape);

#endif
