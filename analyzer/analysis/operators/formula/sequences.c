/* Makes a running formula's lists and tuples, within its limits. */
#include "analysis/operators/formula/internal.h"
#include "base/array.h"

bool rtl_run_visit(struct rtl_run *run, struct rtl_value value)
{
    run->steps_left -= 1 + (value.kind == RTL_VALUE_TEXT ? (int64_t)strlen(value.text) / 64 : 0);
    for (size_t i = 0; i < value.count && run->steps_left >= 0; i++)
        rtl_run_visit(run, value.items[i]);
    return run->steps_left >= 0;
}

struct rtl_value *rtl_run_items(struct rtl_run *run, size_t count)
{
    run->steps_left -= (int64_t)RTL_MIN(count, (size_t)STEP_LIMIT + 1);
    if (run->steps_left < 0)
        return NULL;
    struct rtl_value *items = rtl_arena_alloc(run->arena, (count + 1) * sizeof *items);
    run->out_of_memory |= !items;
    return items;
}

struct rtl_value rtl_run_sequence(struct rtl_run *run, enum rtl_value_kind kind,
                                  const struct rtl_value *items, size_t count)
{
    struct rtl_value sequence = {.kind = kind, .count = (uint32_t)count, .items = items};
    /* Paying for the whole keeps a tuple of tuples from doubling for free. */
    return items && rtl_run_visit(run, sequence) ? sequence : RTL_NONE;
}
