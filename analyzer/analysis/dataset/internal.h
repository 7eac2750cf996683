/* What the parts of a dataset share. A lack of memory is noted in the trace. */
#ifndef RTL_ANALYSIS_DATASET_INTERNAL_H
#define RTL_ANALYSIS_DATASET_INTERNAL_H

#include "analysis/collectives/world.h"
#include "analysis/dataset/dataset.h"
#include "analysis/memory/ledger.h"
#include "analysis/steps/steps.h"
#include "model/nesting.h"

/* `index` is an event's number (model/event_columns.h), or else that of the table's own item. */
struct row {
    uint32_t index, part;
};

struct rows {
    struct row *items;
    size_t count, capacity;
    bool is_listed;
};

#define SAMPLE UINT32_MAX /* as the part of a counter, in place of which arg it is */

struct rtl_dataset {
    struct rtl_trace *trace;
    rtl_str run, host;
    int64_t rank;
    unsigned prepared; /* enum preparation */
    struct rows rows[RTL_RELATIONS];
    struct rtl_steps steps;
    struct rtl_nesting ranges, operators;
    struct rtl_stack_finder *stacks;
    uint32_t *work; /* by slice: 1 + the first op that it launched */
    struct rtl_map categories, lines, processes;
    struct rtl_world world;
    RTL_ARRAY(struct message {
        const struct rtl_message *told;
        int64_t number;
    })
    messages; /* by part */
    struct rtl_ledger ledger;
};

enum preparation {
    LINKS = 1 << 0,
    STEPS = 1 << 1,
    RANGES = 1 << 2,
    OPERATORS = 1 << 3,
    STACKS = 1 << 4,
    WORK = 1 << 5,
};

static inline int64_t text_value(rtl_str text)
{
    return text ? (int64_t)text : RTL_UNKNOWN;
}

static inline int64_t unless_zero(int64_t number)
{
    return number ? number : RTL_UNKNOWN;
}

/* rows.c */
bool dataset_prepare(struct rtl_dataset *dataset, unsigned wanted, struct rtl_error *err);

/* events.c. What an attribute of a table's events needs first, and then its value. */
unsigned dataset_needs(enum rtl_relation relation, enum rtl_attribute attribute);
int64_t dataset_event_value(struct rtl_dataset *dataset, uint32_t event,
                            enum rtl_attribute attribute);
/* For a row that has no process of its own. */
int64_t dataset_origin(const struct rtl_dataset *dataset, uint32_t process,
                       enum rtl_attribute attribute);
int64_t dataset_stack_value(struct rtl_dataset *dataset, uint32_t frame,
                            enum rtl_attribute attribute);

#endif
