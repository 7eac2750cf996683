/* A sheet is its columns, and one function that fills typed rows from a trace. */
#include "sheets/sheet.h"

#include "base/span.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

rtl_str rtl_sheet_kernel_name(struct rtl_sheet_input *input, const struct rtl_op *op)
{
    if (!op->spelling || op->spelling == op->name)
        return op->name;
    rtl_str name = (rtl_str)rtl_map_get(&input->full_names, op->spelling);
    if (name)
        return name;
    struct rtl_span spelling = rtl_span_of(rtl_trace_text(input->trace, op->spelling));
    name =
        rtl_span_starts(spelling, rtl_trace_text(input->trace, op->name)) ? op->spelling : op->name;
    input->trace->out_of_memory |= !rtl_map_put(&input->full_names, op->spelling, name);
    return name;
}

static bool is_known_by_agent(const struct rtl_gpu *gpu)
{
    return gpu->id != RTL_UNKNOWN && gpu->id == gpu->agent;
}

static void number_agents(struct rtl_sheet_input *input)
{
    struct rtl_trace *trace = input->trace;
    for (size_t i = 0; i < trace->ops.count; i++) {
        uint32_t gpu = rtl_op_gpu(trace, &trace->ops.items[i]);
        if (trace->ops.items[i].kind != RTL_OP_KERNEL ||
            !is_known_by_agent(&trace->gpus.items[gpu]) || rtl_map_find(&input->gpu_numbers, gpu))
            continue;
        size_t number = input->gpu_numbers.count;
        trace->out_of_memory |= !rtl_map_put(&input->gpu_numbers, gpu, number);
        rtl_book_remark(input->book, "agent %" PRId64 " is %zu in the columns GPU ID and DevId",
                        trace->gpus.items[gpu].id, number);
    }
}

int64_t rtl_sheet_gpu_number(struct rtl_sheet_input *input, uint32_t gpu)
{
    const struct rtl_gpu *entry = &input->trace->gpus.items[gpu];
    if (!is_known_by_agent(entry))
        return gpu ? entry->id : 0;
    if (!input->gpu_numbers.count)
        number_agents(input);
    return (int64_t)rtl_map_get(&input->gpu_numbers, gpu);
}

bool rtl_sheet_busy_gpus(const struct rtl_trace *trace, bool kernels_only,
                         struct rtl_gpu_list *gpus)
{
    bool *listed = calloc(trace->gpus.count, sizeof *listed), ok = listed != NULL;
    for (size_t i = 0; ok && i < trace->ops.count; i++) {
        const struct rtl_op *op = &trace->ops.items[i];
        uint32_t gpu = rtl_op_gpu(trace, op);
        if (listed[gpu] || op->kind == RTL_OP_OTHER || (kernels_only && op->kind != RTL_OP_KERNEL))
            continue;
        listed[gpu] = true;
        ok = RTL_PUSH(gpus, gpu);
    }
    free(listed);
    rtl_sheet_sort_gpus(trace, gpus);
    return ok;
}

static int by_id(const void *left, const void *right, void *gpus)
{
    return RTL_ORDER(((const struct rtl_gpu *)gpus)[*(const uint32_t *)left].id,
                     ((const struct rtl_gpu *)gpus)[*(const uint32_t *)right].id);
}

void rtl_sheet_sort_gpus(const struct rtl_trace *trace, struct rtl_gpu_list *gpus)
{
    if (gpus->count)
        qsort_r(gpus->items, gpus->count, sizeof *gpus->items, by_id, trace->gpus.items);
}

void rtl_sheet_free_names(struct rtl_sheet_input *input)
{
    rtl_map_free(&input->full_names);
    rtl_map_free(&input->gpu_numbers);
    rtl_map_free(&input->activities);
    rtl_map_free(&input->name_numbers);
    rtl_strtab_free(&input->names);
}

const struct rtl_steps *rtl_sheet_find_steps(struct rtl_sheet_input *input, struct rtl_error *err)
{
    input->has_found_steps =
        input->has_found_steps || rtl_find_steps(input->trace, &input->steps, err);
    return input->has_found_steps ? &input->steps : NULL;
}

struct taking {
    rtl_op_taker *take;
    void *context;
};

static bool take_op(void *context, const struct rtl_op *op, struct rtl_error *err)
{
    const struct taking *taking = context;
    (void)err;
    taking->take(taking->context, op);
    return true;
}

bool rtl_sheet_scan_ops(struct rtl_sheet_input *input, unsigned details, rtl_op_taker *take,
                        void *context, struct rtl_error *err)
{
    return rtl_trace_scan(
        input->trace,
        &(struct rtl_visitor){&(struct taking){take, context}, details, .op = take_op}, err);
}

bool rtl_sheet_end_groups(struct rtl_table *table, struct rtl_groups *groups)
{
    table->out_of_memory |= groups->out_of_memory;
    rtl_groups_free(groups);
    return true;
}

bool rtl_sheet_add(struct rtl_sheet_input *input, const struct rtl_sheet *sheet,
                   struct rtl_error *err)
{
    if (sheet->add)
        return sheet->add(input, err) && (!input->trace->out_of_memory || rtl_fail_memory(err));
    const char *name =
        input->list->is_exhaustive && sheet->name_among_all ? sheet->name_among_all : sheet->name;
    struct rtl_table *table =
        rtl_book_add(input->book, name, sheet->columns,
                     sheet->column_count - (input->options->compat ? sheet->added_columns : 0));
    if (table && !sheet->fill(input, table, err))
        return false;
    if (!table || table->out_of_memory || input->trace->out_of_memory)
        return rtl_fail_memory(err);
    if (sheet->omitted_if_empty)
        rtl_book_drop_last_if_empty(input->book);
    return true;
}
