/* Finding attributes among an event's args. */
#include "read/common/arg_attrs.h"

#include "text/letters.h"

/* A meaning is one of these, or FIRST_ATTR plus an attribute. */
enum { NOT_LOOKED_UP, DETAILS, FIRST_ATTR };

static uint8_t meaning_of(struct rtl_attr_keys *keys, struct rtl_trace *trace, rtl_str key)
{
    if (!RTL_EXTEND(&keys->meanings, (size_t)key + 1)) {
        trace->out_of_memory = true;
        return FIRST_ATTR + RTL_ATTR_NONE;
    }
    uint8_t *meaning = &keys->meanings.items[key];
    if (*meaning == NOT_LOOKED_UP) {
        struct rtl_span name = rtl_trace_span(trace, key);
        bool details = rtl_letters_match(name, "kernel_details|memcpy_details|memset_details|args");
        *meaning = details ? DETAILS : FIRST_ATTR + rtl_attr_named(name);
    }
    return *meaning;
}

/* A file that went through a data frame says 7.0 for 7. */
static bool is_exact_integer(double real)
{
    return real > -0x1p53 && real < 0x1p53 && real == (double)(int64_t)real;
}

enum rtl_attr rtl_attrs_take_arg(struct rtl_attrs *attrs, struct rtl_attr_keys *keys,
                                 struct rtl_trace *trace, const struct rtl_arg *arg)
{
    uint8_t meaning = meaning_of(keys, trace, arg->key);
    if (meaning == DETAILS) {
        if (arg->type == RTL_ARG_TEXT)
            rtl_attrs_parse_details(attrs, rtl_span_of(arg->text));
        return RTL_ATTR_NONE;
    }
    enum rtl_attr attr = (enum rtl_attr)(meaning - FIRST_ATTR);
    if (attr == RTL_ATTR_NONE || (arg->type == RTL_ARG_REAL && !is_exact_integer(arg->real)))
        return RTL_ATTR_NONE;
    if (arg->type == RTL_ARG_INT)
        rtl_attrs_set(attrs, attr, arg->integer);
    else if (arg->type == RTL_ARG_REAL)
        rtl_attrs_set(attrs, attr, (int64_t)arg->real);
    else if (!rtl_attrs_parse(attrs, attr, rtl_span_of(arg->text)))
        return RTL_ATTR_NONE;
    return attr;
}

void rtl_attr_keys_free(struct rtl_attr_keys *keys)
{
    free(keys->meanings.items);
    *keys = (struct rtl_attr_keys){0};
}
