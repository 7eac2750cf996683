/* One call of a framework's operator, as far as a model needs to know it. */
#include "analysis/operators/call.h"

#include "analysis/operators/types.h"

static bool parse_tuple(struct rtl_arena *arena, const char *text, struct rtl_value *tuple)
{
    bool ok = rtl_value_parse(arena, rtl_span_of(text), tuple);
    if (!rtl_value_is_sequence(*tuple))
        *tuple = RTL_NONE;
    return ok;
}

/* The profiler writes each value as a text, which is empty for a tensor or for None. */
static bool parse_each_value(struct rtl_arena *arena, struct rtl_value *values)
{
    if (!values->count)
        return true;
    struct rtl_value *parsed = rtl_arena_alloc(arena, values->count * sizeof *parsed);
    if (!parsed)
        return false;
    for (size_t i = 0; i < values->count; i++) {
        parsed[i] = values->items[i];
        if (parsed[i].kind != RTL_VALUE_TEXT)
            continue;
        struct rtl_span text = rtl_span_of(parsed[i].text);
        if (!rtl_value_parse(arena, text, &parsed[i]))
            return false;
        if (parsed[i].kind == RTL_VALUE_NONE && text.size && !rtl_span_is(text, "None"))
            parsed[i] = values->items[i];
    }
    values->items = parsed;
    return true;
}

bool rtl_call_parse(struct rtl_call *call, const struct rtl_argument_texts *texts,
                    struct rtl_arena *arena)
{
    return parse_tuple(arena, texts->dims, &call->dims) &&
           parse_tuple(arena, texts->types, &call->types) &&
           parse_tuple(arena, texts->strides, &call->strides) &&
           parse_tuple(arena, texts->values, &call->values) &&
           parse_each_value(arena, &call->values);
}

bool rtl_call_assume_type(struct rtl_call *call, const char *type, struct rtl_arena *arena)
{
    if (call->types.count || !call->dims.count)
        return true;
    const struct rtl_element_type *known = rtl_element_type_named(type);
    struct rtl_value *types = rtl_arena_alloc(arena, call->dims.count * sizeof *types);
    if (!types)
        return false;
    for (size_t i = 0; i < call->dims.count; i++) {
        /* Without sizes it is a number or left out, though the first is always a tensor. */
        bool tensor = i == 0 || call->dims.items[i].count;
        types[i] = rtl_value_text(!tensor ? "Scalar" : known ? known->name : type);
    }
    call->types = rtl_value_tuple(types, call->dims.count);
    return true;
}
