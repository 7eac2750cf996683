/* Copies by size and direction. */
#include "sheets/sheet.h"
#include "text/digits.h"

#include <stdio.h>

/* Compared as bytes. */
struct copy_key {
    uint64_t bytes;
    uint16_t from_gpu, to_gpu;
    uint32_t direction;
};

struct row {
    uint64_t bytes;
    char direction[2 * RTL_NUMBER_ROOM + 24];
    int64_t count;
};

static const struct rtl_column columns[] = {
    {"copy_bytes", RTL_COL_INTEGER, "the size of each copy"},
    {"direction", RTL_COL_TEXT, "h2d, d2h or d2d, with the GPUs; or other"},
    {"count", RTL_COL_INTEGER, "how many such copies there were"},
};

/* The GPU side of a copy to or from the host is the GPU that did it, if the file says no more. */
static struct copy_key key_of(const struct rtl_trace *trace, const struct rtl_op *copy)
{
    struct copy_key key = {.bytes = copy->bytes, .direction = copy->direction};
    uint16_t own = (uint16_t)rtl_op_gpu(trace, copy);
    if (copy->direction == RTL_COPY_HOST_TO_DEVICE) {
        key.to_gpu = copy->to_gpu ? copy->to_gpu : own;
    } else if (copy->direction == RTL_COPY_DEVICE_TO_HOST) {
        key.from_gpu = copy->from_gpu ? copy->from_gpu : own;
    } else if (copy->direction == RTL_COPY_DEVICE_TO_DEVICE) {
        key.from_gpu = copy->from_gpu;
        key.to_gpu = copy->to_gpu;
    } else {
        key.direction = RTL_COPY_UNKNOWN;
    }
    return key;
}

static struct row row_of(const struct rtl_trace *trace, const struct rtl_group *group)
{
    const struct copy_key *key = group->key;
    struct row row = {key->bytes, "other", group->stats.count};
    char from[RTL_NUMBER_ROOM] = "?", to[RTL_NUMBER_ROOM] = "?";
    if (key->from_gpu)
        *rtl_put_int(from, trace->gpus.items[key->from_gpu].id) = '\0';
    if (key->to_gpu)
        *rtl_put_int(to, trace->gpus.items[key->to_gpu].id) = '\0';
    if (key->direction == RTL_COPY_HOST_TO_DEVICE)
        snprintf(row.direction, sizeof row.direction, "h2d (GPU %s)", to);
    else if (key->direction == RTL_COPY_DEVICE_TO_HOST)
        snprintf(row.direction, sizeof row.direction, "d2h (GPU %s)", from);
    else if (key->direction == RTL_COPY_DEVICE_TO_DEVICE)
        snprintf(row.direction, sizeof row.direction, "d2d (GPU %s -> GPU %s)", from, to);
    return row;
}

static int smallest_first(const void *left, const void *right)
{
    const struct row *a = left, *b = right;
    return a->bytes != b->bytes ? RTL_ORDER(a->bytes, b->bytes)
                                : strcmp(a->direction, b->direction);
}

struct grouping {
    const struct rtl_trace *trace;
    struct rtl_groups groups;
    size_t sizeless;
};

static void group_copy(void *context, const struct rtl_op *op)
{
    struct grouping *grouping = context;
    if (op->kind != RTL_OP_COPY)
        return;
    const struct copy_key key = key_of(grouping->trace, op);
    if (op->flags & RTL_OP_HAS_BYTES)
        rtl_groups_add(&grouping->groups, &key, sizeof key, op->end_ns - op->start_ns);
    else
        grouping->sizeless++;
}

static bool fill(struct rtl_sheet_input *input, struct rtl_table *table, struct rtl_error *err)
{
    const struct rtl_trace *trace = input->trace;
    struct grouping grouping = {trace, .groups.only_sums = true};
    const bool ok = rtl_sheet_scan_ops(input, RTL_DETAIL_LAUNCH, group_copy, &grouping, err);
    struct rtl_groups groups = grouping.groups;
    RTL_ARRAY(struct row) rows = {0};
    for (size_t i = 0; !groups.out_of_memory && i < groups.all.count; i++)
        groups.out_of_memory = !RTL_PUSH(&rows, row_of(trace, &groups.all.items[i]));
    RTL_SORT(&rows, smallest_first);
    for (size_t i = 0; i < rows.count; i++) {
        rtl_table_integer(table, (int64_t)rows.items[i].bytes);
        rtl_table_text(table, rows.items[i].direction);
        rtl_table_integer(table, rows.items[i].count);
    }
    if (grouping.sizeless)
        rtl_book_remark(input->book, "%s leaves out %zu copies whose size is not in the trace",
                        table->name, grouping.sizeless);
    free(rows.items);
    return rtl_sheet_end_groups(table, &groups) && ok;
}

const struct rtl_sheet rtl_sheet_copies = {
    .name = "memory_copy_by_copy_bytes",
    .need = RTL_NEEDS_COPY_SIZES,
    RTL_COLUMNS(columns),
    .scans = true,
    .fill = fill,
};
