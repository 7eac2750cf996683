/* Notes a timeline's hardware counters whose names would not tell a reader what they are. */
#include "export/counters.h"

#include "read/common/words.h"

void rtl_counter_names_add(struct rtl_counter_names *names, struct rtl_trace *trace,
                           const struct rtl_op *op)
{
    for (size_t i = 0; i < op->arg_count; i++) {
        const rtl_str key = op->args[i].key;
        if (rtl_arg_meaning(trace, &op->args[i]) != RTL_MEANS_COUNTER ||
            rtl_map_get(&names->seen, key))
            continue;
        const struct rtl_span name = rtl_trace_span(trace, key);
        if (!rtl_map_put(&names->seen, key, 1) ||
            !RTL_RESERVE(&names->text, names->text.count + name.size + 2)) {
            trace->out_of_memory = true;
        } else if (!rtl_is_counter_name(name)) {
            char *end =
                stpcpy(stpcpy(names->text.items + names->text.count, names->text.count ? " " : ""),
                       name.data);
            names->text.count = (size_t)(end - names->text.items);
        }
    }
}

void rtl_counter_names_free(struct rtl_counter_names *names)
{
    rtl_map_free(&names->seen);
    free(names->text.items);
}
