/*
 * The parts of the exporter of rocprofv3's results.json. The records come first, so that they can
 * be streamed, and then the tables that they refer to.
 */
#ifndef RTL_EXPORT_ROCPROFV3_JSON_H
#define RTL_EXPORT_ROCPROFV3_JSON_H

#include "export/rocprofv3/terms.h"
#include "io/output.h"

struct v3_json {
    struct rtl_trace *trace;
    const char *shortfall;
    struct rtl_output out;
    struct v3_numbers numbers;

    enum v3_list list;      /* being written */
    bool present[V3_LISTS]; /* known after the first scan of the ops, or of the slices */
    uint64_t written;       /* records of `list` */

    int64_t pid; /* of the first record; any other says its own */
    struct v3_life life;
    uint64_t highest_correlation;

    RTL_ARRAY(rtl_str) operations[V3_KINDS];
    struct rtl_map operation_numbers; /* a kind and a name to its place + 1 */
    RTL_ARRAY(rtl_str) messages;      /* of markers, whose correlations follow the highest */
    RTL_ARRAY(rtl_str) ranges;
    struct rtl_map range_numbers;
};

/* `before` is JSON up to the value, such as `,"pid":`. */
static inline void v3_json_number(struct v3_json *json, const char *before, int64_t value)
{
    rtl_output_text(&json->out, before);
    rtl_output_int(&json->out, value);
}

static inline void v3_json_text(struct v3_json *json, const char *before, const char *text)
{
    rtl_output_text(&json->out, before);
    rtl_output_json_string(&json->out, text, strlen(text));
}

void v3_json_put_dispatch(struct v3_json *json, const struct rtl_op *op);

/* Writes the members "callback_records" and "counters", each after a comma. */
bool v3_json_write_counters(struct v3_json *json, struct rtl_error *err);

/* Writes the other members that follow "buffer_records", each after a comma. */
void v3_json_write_tables(struct v3_json *json);

/* json_samples.c: the last members of "buffer_records", and of "strings". */
void v3_json_write_pc_samples(struct v3_json *json);
void v3_json_write_pc_texts(struct v3_json *json);

#endif
