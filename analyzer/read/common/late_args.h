/* Details that a file lists apart from their events, such as hardware counters, or the
 * arguments of calls. A zeroed list is empty. */
#ifndef RTL_READ_COMMON_LATE_ARGS_H
#define RTL_READ_COMMON_LATE_ARGS_H

#include "model/fields.h"
#include "text/number.h"

struct rtl_late_arg {
    size_t event; /* an index into the trace's ops, or its slices */
    size_t arrival;
    int64_t pass;
    struct rtl_arg arg;
};

struct rtl_late_args {
    RTL_ARRAY(struct rtl_late_arg) list;
    int64_t pass; /* any number that tells this replay of a kernel from its others */
};

/* A counter has a value for each instance of its block, and those add up. Only the first pass that
 * has it counts. */
bool rtl_late_args_add(struct rtl_late_args *late, size_t event, struct rtl_arg arg,
                       struct rtl_error *err);
/* Each appends the args to those that the events have, and empties the list. */
void rtl_late_args_give_ops(struct rtl_late_args *late, struct rtl_trace *trace);
void rtl_late_args_give_slices(struct rtl_late_args *late, struct rtl_trace *trace);
void rtl_late_args_free(struct rtl_late_args *late);

static inline struct rtl_arg rtl_integer_arg(rtl_str key, int64_t value)
{
    return (struct rtl_arg){.key = key, .type = RTL_ARG_INT, .integer = value};
}

static inline struct rtl_arg rtl_real_arg(rtl_str key, double value)
{
    return (struct rtl_arg){.key = key, .type = RTL_ARG_REAL, .real = value};
}

static inline struct rtl_arg rtl_counter_arg(rtl_str name, double value)
{
    return (struct rtl_arg){name, RTL_ARG_REAL, RTL_MEANS_COUNTER, .real = value};
}

/* Addresses and times would only crowd a table of strings. */
static inline bool rtl_seldom_repeats(struct rtl_span text)
{
    return text.size > 3 && rtl_is_digit(*text.data);
}

/* Copies `text` into the trace. */
struct rtl_arg rtl_text_arg(struct rtl_trace *trace, rtl_str key, const char *text, size_t size);

#endif
