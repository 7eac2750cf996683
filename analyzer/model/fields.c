/* The typed fields of an event that only some events have, such as an operator's shapes. */
#include "model/fields.h"

#include <math.h>

/* From the last, since a derived arg stands for one before it. */
static const struct rtl_arg *find(struct rtl_fields fields, enum rtl_meaning meaning,
                                  enum rtl_arg_type type)
{
    for (size_t i = fields.count; i--;)
        if (fields.args[i].type == type &&
            rtl_arg_meaning(fields.trace, &fields.args[i]) == meaning)
            return &fields.args[i];
    return NULL;
}

int64_t rtl_integer_field(struct rtl_fields fields, enum rtl_meaning meaning, int64_t otherwise)
{
    const struct rtl_arg *arg = find(fields, meaning, RTL_ARG_INT);
    return arg ? arg->integer : otherwise;
}

const char *rtl_text_field(struct rtl_fields fields, enum rtl_meaning meaning)
{
    const struct rtl_arg *arg = find(fields, meaning, RTL_ARG_TEXT);
    return arg ? arg->text : NULL;
}

const char *rtl_json_field(struct rtl_fields fields, enum rtl_meaning meaning)
{
    const struct rtl_arg *arg = find(fields, meaning, RTL_ARG_JSON);
    return arg ? arg->text : NULL;
}

bool rtl_counter_value(const struct rtl_trace *trace, const struct rtl_arg *arg, double *value)
{
    if (rtl_arg_meaning(trace, arg) != RTL_MEANS_COUNTER ||
        (arg->type != RTL_ARG_INT && arg->type != RTL_ARG_REAL))
        return false;
    *value = arg->type == RTL_ARG_INT ? (double)arg->integer : arg->real;
    return isfinite(*value);
}

void rtl_trace_declare(struct rtl_trace *trace, rtl_str key, enum rtl_meaning meaning)
{
    if (!RTL_EXTEND(&trace->meanings, (size_t)key + 1))
        trace->out_of_memory = true;
    else if (key)
        trace->meanings.items[key] = (uint8_t)meaning;
}
