/*
 * Details that a file lists apart from their events, such as hardware counters, or the arguments of
 * calls.
 */
#include "read/common/late_args.h"

#include "text/number.h"

struct rtl_arg rtl_text_arg(struct rtl_trace *trace, rtl_str key, const char *text, size_t size)
{
    /* Addresses and times seldom repeat, and would only crowd the string table. */
    const char *copy = size > 3 && rtl_is_digit(*text)
                           ? rtl_arena_copy(&trace->arena, text, size)
                           : rtl_trace_text(trace, rtl_trace_intern(trace, text, size));
    trace->out_of_memory |= !copy;
    return (struct rtl_arg){.key = key, .type = RTL_ARG_TEXT, .text = copy ? copy : ""};
}

bool rtl_late_args_add(struct rtl_late_args *late, size_t event, struct rtl_arg arg,
                       struct rtl_error *err)
{
    enum { LOOK_BACK = 1024 };
    size_t oldest = late->list.count > LOOK_BACK ? late->list.count - LOOK_BACK : 0;
    for (size_t i = late->list.count; arg.meaning == RTL_MEANS_COUNTER && i > oldest; i--) {
        struct rtl_late_arg *earlier = &late->list.items[i - 1];
        if (earlier->event != event)
            break;
        if (earlier->arg.key == arg.key && earlier->arg.meaning == RTL_MEANS_COUNTER) {
            earlier->arg.real += arg.real;
            return true;
        }
    }
    return RTL_PUSH(&late->list, (struct rtl_late_arg){event, late->list.count, arg}) ||
           rtl_fail_memory(err);
}

static int by_event(const void *left, const void *right)
{
    const struct rtl_late_arg *a = left, *b = right;
    return a->event != b->event ? RTL_ORDER(a->event, b->event) : RTL_ORDER(a->arrival, b->arrival);
}

/* Appends the run of args that starts at `first`, and returns where the next run starts. */
static size_t give_run(const struct rtl_late_args *late, size_t first, struct rtl_trace *trace,
                       const struct rtl_arg **args, uint16_t *count)
{
    const struct rtl_late_arg *items = late->list.items;
    size_t end = first;
    while (end < late->list.count && items[end].event == items[first].event)
        end++;
    size_t total = RTL_MIN(*count + (end - first), UINT16_MAX);
    struct rtl_arg *all = rtl_arena_alloc(&trace->arena, total * sizeof *all);
    trace->out_of_memory |= !all;
    for (size_t i = 0; all && i < total; i++)
        all[i] = i < *count ? (*args)[i] : items[first + i - *count].arg;
    if (all) {
        *args = all;
        *count = (uint16_t)total;
    }
    return end;
}

void rtl_late_args_give_ops(struct rtl_late_args *late, struct rtl_trace *trace)
{
    RTL_SORT(&late->list, by_event);
    for (size_t i = 0; i < late->list.count;) {
        struct rtl_op *op = &trace->ops.items[late->list.items[i].event];
        i = give_run(late, i, trace, &op->args, &op->arg_count);
    }
    late->list.count = 0;
}

void rtl_late_args_give_slices(struct rtl_late_args *late, struct rtl_trace *trace)
{
    RTL_SORT(&late->list, by_event);
    for (size_t i = 0; i < late->list.count;) {
        struct rtl_slice *slice = &trace->slices.items[late->list.items[i].event];
        i = give_run(late, i, trace, &slice->args, &slice->arg_count);
    }
    late->list.count = 0;
}

void rtl_late_args_free(struct rtl_late_args *late)
{
    free(late->list.items);
    *late = (struct rtl_late_args){0};
}
