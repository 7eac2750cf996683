/* How full each kernel can keep the GPU, by its registers, LDS and workgroups. */
#include "analysis/counters/occupancy.h"
#include "analysis/counters/gpu.h"
#include "sheets/sheet.h"

#include <stdlib.h>

enum { ROWS_TO_SHOW = 10 };

static const struct rtl_column columns[] = {
    {"kernel", RTL_COL_TEXT, "its name"},
    {"total_ns", RTL_COL_DURATION, "of its launches with these resources"},
    {"workgroup", RTL_COL_INTEGER, "its work-items"},
    {"vgprs", RTL_COL_INTEGER, "vector registers, with those for accumulation; empty if not known"},
    {"sgprs", RTL_COL_INTEGER, "scalar registers, likewise"},
    {"lds_bytes", RTL_COL_BYTES, "of a workgroup"},
    {"occupancy", RTL_COL_PERCENT, "its waves that fit on a compute unit, of the most that do"},
    {"limit", RTL_COL_TEXT, "the resource that allows no more"},
    {"filled", RTL_COL_PERCENT, "how much of that room on the whole GPU its grids fill, by time"},
};

/* Compared as bytes. */
struct key {
    rtl_str name, architecture;
    uint32_t items, vgpr, agpr, sgpr, lds;
};

struct row {
    struct key key;
    struct rtl_occupancy occupancy;
    int64_t total_ns, gridded_ns;
    double filled_ns;
};

/* One kernel and shape on one GPU. */
struct launches {
    uint32_t row; /* from 1; 0 if it has no occupancy */
    double filled;
};

struct tally {
    struct rtl_sheet_input *input;
    struct rtl_strtab row_keys, launch_keys;
    RTL_ARRAY(struct row) rows;
    RTL_ARRAY(struct launches) launches;
    bool out_of_memory;
};

static struct launches describe(struct tally *tally, const struct rtl_op *op, uint32_t gpu)
{
    const struct rtl_trace *trace = tally->input->trace;
    const struct rtl_shape *shape = &trace->shapes.items[op->shape];
    const struct rtl_gpu_facts facts = rtl_gpu_facts_of(trace, gpu, tally->input->sources->peaks);
    struct row row = {.key = {op->name, trace->gpus.items[gpu].architecture,
                              shape->workgroup[0] * RTL_MAX(shape->workgroup[1], 1U) *
                                  RTL_MAX(shape->workgroup[2], 1U),
                              shape->vgpr, shape->agpr, shape->sgpr, shape->lds}};
    rtl_str number = 0;
    if (!rtl_occupancy_of(facts.architecture, shape, &row.occupancy))
        return (struct launches){0};
    tally->out_of_memory |=
        !rtl_strtab_intern(&tally->row_keys, &row.key, sizeof row.key, &number) ||
        (number > tally->rows.count && !RTL_PUSH(&tally->rows, row));
    const double room = (double)row.occupancy.workgroups * facts.compute_units,
                 workgroups = rtl_workgroups_of(shape);
    return (struct launches){tally->out_of_memory ? 0 : number,
                             room > 0 && workgroups > 0 ? fmin(workgroups / room, 1) : NAN};
}

static void take_op(void *context, const struct rtl_op *op)
{
    struct tally *tally = context;
    const uint32_t key[] = {op->name, op->shape, rtl_op_gpu(tally->input->trace, op)};
    rtl_str number = 0;
    if (op->kind != RTL_OP_KERNEL || !op->shape || tally->out_of_memory)
        return;
    if (!rtl_strtab_intern(&tally->launch_keys, key, sizeof key, &number) ||
        (number > tally->launches.count &&
         !RTL_PUSH(&tally->launches, describe(tally, op, key[2])))) {
        tally->out_of_memory = true;
        return;
    }
    const struct launches *launches = &tally->launches.items[number - 1];
    struct row *row = launches->row ? &tally->rows.items[launches->row - 1] : NULL;
    const int64_t ns = op->end_ns - op->start_ns;
    if (row)
        row->total_ns = rtl_add_capped(row->total_ns, ns);
    if (row && !isnan(launches->filled)) {
        row->gridded_ns = rtl_add_capped(row->gridded_ns, ns);
        row->filled_ns += launches->filled * (double)ns;
    }
}

static int longest_first(const void *left, const void *right)
{
    const struct row *a = left, *b = right;
    return a->total_ns != b->total_ns ? RTL_ORDER(b->total_ns, a->total_ns)
                                      : memcmp(&a->key, &b->key, sizeof a->key);
}

static bool fill(struct rtl_sheet_input *input, struct rtl_table *table, struct rtl_error *err)
{
    struct tally tally = {.input = input};
    const bool ok = rtl_sheet_scan_ops(input, RTL_DETAIL_LAUNCH, take_op, &tally, err);
    bool lacks_registers = false;
    RTL_SORT(&tally.rows, longest_first);
    for (size_t i = 0; i < tally.rows.count; i++) {
        const struct row *row = &tally.rows.items[i];
        rtl_table_text(table, rtl_trace_text(input->trace, row->key.name));
        rtl_table_integer(table, row->total_ns);
        rtl_table_integer(table, row->key.items);
        rtl_table_integer(table,
                          row->key.vgpr ? (int64_t)row->key.vgpr + row->key.agpr : RTL_UNKNOWN);
        rtl_table_integer(table, row->key.sgpr ? row->key.sgpr : RTL_UNKNOWN);
        rtl_table_integer(table, row->key.lds);
        rtl_table_real(table, rtl_percent(row->occupancy.waves, row->occupancy.most_waves));
        rtl_table_text_or_empty(table, row->occupancy.limit);
        rtl_table_real(table,
                       row->gridded_ns ? 100 * row->filled_ns / (double)row->gridded_ns : NAN);
        lacks_registers |= !row->key.vgpr;
    }
    if (lacks_registers)
        rtl_book_remark(input->book, "occupancy is at most as shown where the trace has no "
                                     "registers; rtl trace records them");
    else if (!tally.rows.count && !input->list->is_exhaustive)
        rtl_book_remark(input->book, "occupancy needs the sizes of workgroups, and an Instinct "
                                     "GPU; --gpu-arch-platform names one");
    table->rows_to_show = ROWS_TO_SHOW;
    table->out_of_memory |= tally.out_of_memory;
    rtl_strtab_free(&tally.row_keys);
    rtl_strtab_free(&tally.launch_keys);
    free(tally.rows.items);
    free(tally.launches.items);
    return ok;
}

const struct rtl_sheet rtl_sheet_occupancy = {
    .name = "occupancy",
    .need = RTL_NEEDS_KERNELS,
    RTL_COLUMNS(columns),
    .omitted_if_empty = true,
    .scans = true,
    .fill = fill,
};
