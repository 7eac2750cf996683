/*
 * Details that a file lists apart from their events, such as hardware counters, or the arguments of
 * calls.
 */
#include "read/common/late_args.h"

struct rtl_arg rtl_text_arg(struct rtl_trace *trace, rtl_str key, const char *text, size_t size)
{
    const char *copy = rtl_seldom_repeats((struct rtl_span){text, size})
                           ? rtl_arena_copy(&trace->arena, text, size)
                           : rtl_trace_text(trace, rtl_trace_intern(trace, text, size));
    trace->out_of_memory |= !copy;
    return (struct rtl_arg){.key = key, .type = RTL_ARG_TEXT, .text = copy ? copy : ""};
}

bool rtl_late_args_add(struct rtl_late_args *late, size_t event, struct rtl_arg arg,
                       struct rtl_error *err)
{
    struct rtl_late_arg *last = late->list.count ? &late->list.items[late->list.count - 1] : NULL;
    /* Instances mostly come in a row, and would fill the list. */
    if (last && arg.meaning == RTL_MEANS_COUNTER && last->arg.meaning == RTL_MEANS_COUNTER &&
        last->event == event && last->arg.key == arg.key && last->pass == late->pass) {
        last->arg.real += arg.real;
        return true;
    }
    return RTL_PUSH(&late->list, (struct rtl_late_arg){event, late->list.count, late->pass, arg}) ||
           rtl_fail_memory(err);
}

static int by_event(const void *left, const void *right)
{
    const struct rtl_late_arg *a = left, *b = right;
    return a->event != b->event ? RTL_ORDER(a->event, b->event) : RTL_ORDER(a->arrival, b->arrival);
}

/* Leaves one item for each counter of each event. The list is by event. */
static void combine_counters(struct rtl_late_args *late, struct rtl_trace *trace)
{
    struct rtl_map places = {0}; /* a counter's name to 1 + its latest item */
    struct rtl_late_arg *items = late->list.items;
    size_t kept = 0;
    for (size_t i = 0; i < late->list.count; i++) {
        const bool is_counter = items[i].arg.meaning == RTL_MEANS_COUNTER;
        uint64_t *place = is_counter ? rtl_map_at(&places, items[i].arg.key) : NULL;
        trace->out_of_memory |= is_counter && !place;
        if (place && *place && items[*place - 1].event == items[i].event) {
            items[*place - 1].arg.real +=
                items[*place - 1].pass == items[i].pass ? items[i].arg.real : 0;
            continue;
        }
        items[kept++] = items[i];
        if (place)
            *place = kept;
    }
    late->list.count = kept;
    rtl_map_free(&places);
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
    combine_counters(late, trace);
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
