/* What the parser, the evaluator and the functions share. */
#ifndef RTL_ANALYSIS_OPERATORS_FORMULA_INTERNAL_H
#define RTL_ANALYSIS_OPERATORS_FORMULA_INTERNAL_H

#include "analysis/operators/formula/formula.h"

enum { ARGUMENT_LIMIT = 8, STATEMENT_LIMIT = 256 };

enum node_kind {
    NODE_CONSTANT,
    NODE_VARIABLE,
    NODE_CALL,
    NODE_TUPLE,
    NODE_LIST,
    NODE_EACH,   /* item, sequence and perhaps a condition, with `variable` */
    NODE_CHOICE, /* if true, condition, if false */
    NODE_SLICE,  /* sequence, from, to */
    NODE_INDEX,
    NODE_OR,
    NODE_AND,
    NODE_NOT,
    NODE_IN,
    NODE_NOT_IN,
    NODE_EQUAL,
    NODE_UNEQUAL,
    NODE_LESS,
    NODE_AT_MOST,
    NODE_GREATER,
    NODE_AT_LEAST,
    NODE_ADD,
    NODE_SUBTRACT,
    NODE_MULTIPLY,
    NODE_DIVIDE,
    NODE_FLOOR_DIVIDE,
    NODE_REMAINDER,
    NODE_POWER,
};

typedef struct rtl_value rtl_function_code(struct rtl_run *run, const struct rtl_value *arguments,
                                           size_t count);

struct rtl_function {
    const char *name;
    size_t least_arguments, most_arguments;
    rtl_function_code *code;
};

struct rtl_node {
    enum node_kind kind;
    uint32_t variable;
    size_t column;
    struct rtl_value constant;
    const struct rtl_function *function;
    size_t operand_count;
    struct rtl_node *operands, *next; /* the first operand, and the next of the parent's */
};

/* With no targets, it is a requirement. */
struct rtl_statement {
    const struct rtl_node *expression;
    uint8_t targets[ARGUMENT_LIMIT];
    size_t target_count;
};

/* The variables that a run starts with. */
enum { INPUT_NAME, INPUT_DIMS, INPUT_TYPES, INPUT_STRIDES, INPUT_VALUES, INPUT_KERNELS, INPUTS };

struct rtl_formula {
    struct rtl_arena *arena;
    size_t variable_count, statement_count, parameter_count;
    struct {
        const char *name;
        bool assigned;
    } variables[RTL_VARIABLE_LIMIT];
    struct {
        uint8_t variable;
        bool optional;
    } parameters[RTL_VARIABLE_LIMIT];
    struct rtl_statement statements[STATEMENT_LIMIT];
};

/* Finds or adds the variable. */
bool rtl_formula_variable(struct rtl_formula *formula, struct rtl_span name, uint32_t *variable,
                          struct rtl_error *err);
/* The longest start of `text` that is a name. */
struct rtl_span rtl_leading_name(struct rtl_span text);
bool rtl_expression_parse(struct rtl_formula *formula, struct rtl_span text,
                          const struct rtl_node **root, struct rtl_error *err);

/* NULL if there is none. */
const struct rtl_function *rtl_function_named(struct rtl_span name);

/* For NODE_IN and the kinds that follow it. */
struct rtl_value rtl_run_binary(struct rtl_run *run, enum node_kind kind, struct rtl_value a,
                                struct rtl_value b);
/* Attributions the run for looking at all of `value`. False once it has no steps left. */
bool rtl_run_visit(struct rtl_run *run, struct rtl_value value);
/* NULL when out of steps or memory. */
struct rtl_value *rtl_run_items(struct rtl_run *run, size_t count);
/* None if `items` is NULL. */
struct rtl_value rtl_run_sequence(struct rtl_run *run, enum rtl_value_kind kind,
                                  const struct rtl_value *items, size_t count);

/* Functions that read names: of GEMM kernels, of serving steps and of Inductor's kernels. */
rtl_function_code rtl_function_transposes, rtl_function_step_sums, rtl_function_fused_operators;

/* So that no formula in a user's file can run for ever. */
enum { STEP_LIMIT = 500000 };

#endif
