/* The tables of a trace's events. SQL, Parquet, Python's frames and the manual all follow this. */
#ifndef RTL_ANALYSIS_DATASET_SCHEMA_H
#define RTL_ANALYSIS_DATASET_SCHEMA_H

#include "model/table.h"

enum rtl_attribute {
    RTL_OF_RUN,
    RTL_OF_HOST,
    RTL_OF_RANK,
    RTL_OF_KIND,
    RTL_OF_NAME,
    RTL_OF_START,
    RTL_OF_END,
    RTL_OF_DURATION,
    RTL_OF_GPU,
    RTL_OF_STREAM,
    RTL_OF_QUEUE,
    RTL_OF_PID,
    RTL_OF_TID,
    RTL_OF_STEP,
    RTL_OF_CATEGORY,
    RTL_OF_FILES_CATEGORY,
    RTL_OF_RANGE,
    RTL_OF_OPERATOR,
    RTL_OF_LINE,
    RTL_OF_STACK,
    RTL_OF_CORRELATION,
    RTL_OF_LAUNCH,
    RTL_OF_KERNELS,
    RTL_OF_GRID_X,
    RTL_OF_GRID_Y,
    RTL_OF_GRID_Z,
    RTL_OF_WORKGROUP_X,
    RTL_OF_WORKGROUP_Y,
    RTL_OF_WORKGROUP_Z,
    RTL_OF_LDS,
    RTL_OF_SCRATCH,
    RTL_OF_VGPRS,
    RTL_OF_SGPRS,
    RTL_OF_BYTES,
    RTL_OF_DIRECTION,
    RTL_OF_INPUT_DIMS,
    RTL_OF_INPUT_TYPES,
    /* From here on, each belongs to one table, whose own function gives it. */
    RTL_OF_COLLECTIVE,
    RTL_OF_GROUP,
    RTL_OF_GROUP_SIZE,
    RTL_OF_MESSAGE_BYTES,
    RTL_OF_NUMBER,
    RTL_OF_COUNTER,
    RTL_OF_VALUE,
    RTL_OF_KERNEL,
    RTL_OF_ADDED,
    RTL_OF_ADDRESS,
    RTL_OF_FREED,
    RTL_OF_ALLOCATED,
    RTL_OF_RESERVED,
    RTL_OF_FAILED,
    RTL_OF_PHASE,
    RTL_OF_HOST_TIME,
    RTL_OF_BUSY,
    RTL_OF_WORK_COUNT,
    RTL_OF_WORK_TIME,
    RTL_OF_CALLER,
    RTL_OF_FUNCTION,
    RTL_OF_FILE,
    RTL_OF_LINE_NUMBER,
    RTL_OF_IS_OWN,
    RTL_OF_ARCHITECTURE,
    RTL_OF_COMPUTE_UNITS,
    RTL_OF_PCI,
    RTL_OF_PATH,
    RTL_OF_FORMAT,
    RTL_OF_DATE,
    RTL_OF_INCOMPLETE,
    RTL_ATTRIBUTES,
};

/* Each is of text, integers or reals. */
extern const struct rtl_column rtl_attributes[RTL_ATTRIBUTES];

static inline const char *rtl_attribute_type(const struct rtl_column *column)
{
    return column->type == RTL_COL_TEXT   ? "text"
           : column->type == RTL_COL_REAL ? "real"
                                          : "integer";
}

enum rtl_relation {
    RTL_KERNELS,
    RTL_COPIES,
    RTL_CALLS,
    RTL_MARKERS,
    RTL_OPERATORS,
    RTL_STEPS,
    RTL_COLLECTIVES,
    RTL_STACKS,
    RTL_COUNTERS,
    RTL_ALLOCATIONS,
    RTL_GPUS,
    RTL_TRACES,
    RTL_EVENTS, /* repeats the others, so it is not exported */
    RTL_RELATIONS,
};

struct rtl_relation_terms {
    const char *name, *description;
    const uint8_t *columns; /* enum rtl_attribute */
    size_t column_count;
};

extern const struct rtl_relation_terms rtl_relations[RTL_RELATIONS];

static inline const struct rtl_column *rtl_relation_column(enum rtl_relation relation,
                                                           size_t column)
{
    return &rtl_attributes[rtl_relations[relation].columns[column]];
}

#endif
