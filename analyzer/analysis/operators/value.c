/* What an operator's arguments and formulas are made of. */
#include "analysis/operators/value.h"

#include <math.h>

struct rtl_value rtl_value_real(double real)
{
    return isfinite(real) ? (struct rtl_value){.kind = RTL_VALUE_REAL, .real = real} : RTL_NONE;
}

struct rtl_value rtl_value_item(struct rtl_value sequence, int64_t index)
{
    if (!rtl_value_is_sequence(sequence))
        return RTL_NONE;
    if (index < 0)
        index += sequence.count;
    return index >= 0 && index < sequence.count ? sequence.items[index] : RTL_NONE;
}

double rtl_value_number(struct rtl_value value)
{
    if (rtl_value_is_whole(value))
        return (double)value.integer;
    return value.kind == RTL_VALUE_REAL ? value.real : NAN;
}

bool rtl_value_truth(struct rtl_value value)
{
    if (rtl_value_is_sequence(value))
        return value.count > 0;
    if (value.kind == RTL_VALUE_TEXT)
        return *value.text != '\0';
    return value.kind != RTL_VALUE_NONE && rtl_value_number(value) != 0;
}

bool rtl_value_equal(struct rtl_value a, struct rtl_value b)
{
    if (rtl_value_is_sequence(a) && rtl_value_is_sequence(b)) {
        for (size_t i = 0; a.count == b.count && i < a.count; i++)
            if (!rtl_value_equal(a.items[i], b.items[i]))
                return false;
        return a.count == b.count;
    }
    if (a.kind == RTL_VALUE_TEXT && b.kind == RTL_VALUE_TEXT)
        return strcmp(a.text, b.text) == 0;
    if (rtl_value_is_whole(a) && rtl_value_is_whole(b))
        return a.integer == b.integer;
    return (a.kind == RTL_VALUE_NONE && b.kind == RTL_VALUE_NONE) ||
           rtl_value_number(a) == rtl_value_number(b);
}
