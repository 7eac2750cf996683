/* The details that the viewer shows when a slice is clicked, as debug annotations. */
#include "export/pftrace/pftrace.h"

#include <inttypes.h>
#include <stdio.h>

enum { KEY = 1, BOOLEAN, UNSIGNED, SIGNED, REAL, TEXT, JSON = 9, INTERNED_TEXT = 17 };
enum { MOST_PIECES = 1 << 16 };

static void add(struct pftrace *pf, const char *key, uint32_t field, uint64_t value)
{
    size_t annotation = rtl_pb_begin(&pf->event, PF_ANNOTATION);
    rtl_pb_number(&pf->event, KEY, pf_intern_literal(pf, PF_KEYS, key));
    rtl_pb_number(&pf->event, field, value);
    rtl_pb_end(&pf->event, annotation);
}

static void add_known(struct pftrace *pf, const char *key, int64_t value)
{
    if (value != RTL_UNKNOWN)
        add(pf, key, SIGNED, (uint64_t)value);
}

static void add_nonzero(struct pftrace *pf, const char *key, uint64_t value)
{
    if (value)
        add(pf, key, UNSIGNED, value);
}

static void add_string(struct pftrace *pf, const char *key, rtl_str text)
{
    if (text)
        add(pf, key, INTERNED_TEXT, pf_intern(pf, PF_VALUES, text));
}

static void add_sizes(struct pftrace *pf, const char *key, uint64_t x, uint64_t y, uint64_t z)
{
    char text[3 * RTL_NUMBER_ROOM];
    snprintf(text, sizeof text, "[%" PRIu64 ",%" PRIu64 ",%" PRIu64 "]", x, y, z);
    add_string(pf, key, x ? rtl_trace_string(pf->trace, text) : 0);
}

static void add_queue(struct pftrace *pf, uint32_t index)
{
    const struct rtl_queue *queue = &pf->trace->queues.items[index];
    add_known(pf, "device", pf->trace->gpus.items[queue->gpu].id);
    add_known(pf, "queue", queue->id);
    add_known(pf, "stream", queue->stream);
    add_known(pf, "pid", queue->pid);
}

static void add_shape(struct pftrace *pf, uint32_t index)
{
    const struct rtl_shape *shape = &pf->trace->shapes.items[index];
    add_sizes(pf, "grid_size", shape->grid[0], rtl_grid_along(shape, 1), rtl_grid_along(shape, 2));
    add_sizes(pf, "workgroup_size", shape->workgroup[0], rtl_workgroup_along(shape, 1),
              rtl_workgroup_along(shape, 2));
    add_nonzero(pf, "lds", shape->lds);
    add_nonzero(pf, "scratch", shape->scratch);
    add_nonzero(pf, "vgpr", shape->vgpr);
    add_nonzero(pf, "agpr", shape->agpr);
    add_nonzero(pf, "sgpr", shape->sgpr);
}

static void add_site(struct pftrace *pf, uint32_t index)
{
    const struct rtl_site site = pf->trace->sites.items[index];
    add_string(pf, "library_call", rtl_library_call_text(pf->trace, site.library_call));
    add_string(pf, "stack", rtl_stack_text(pf->trace, site.frame));
}

static void add_piece(struct pftrace *pf, struct pf_pieces *pieces, uint32_t index,
                      void (*encode)(struct pftrace *pf, uint32_t index))
{
    if (index < pieces->count && pieces->items[index].data) {
        rtl_pb_append(&pf->event, pieces->items[index].data, pieces->items[index].size);
        return;
    }
    size_t before = pf->event.count;
    encode(pf, index);
    size_t size = pf->event.count - before;
    if (index < MOST_PIECES && !pf->event.out_of_memory && RTL_EXTEND(pieces, (size_t)index + 1))
        pieces->items[index] = (struct rtl_span){
            size ? rtl_arena_copy(&pf->arena, pf->event.items + before, size) : "", size};
}

static void add_own_args(struct pftrace *pf, const struct rtl_arg *args, size_t count)
{
    struct rtl_pb *to = &pf->event;
    struct rtl_arena repairs = {0};
    for (const struct rtl_arg *arg = args; count; arg++, count--) {
        size_t annotation = rtl_pb_begin(to, PF_ANNOTATION);
        rtl_pb_number(to, KEY, pf_intern(pf, PF_KEYS, arg->key));
        if (arg->type == RTL_ARG_INT)
            rtl_pb_number(to, SIGNED, (uint64_t)arg->integer);
        else if (arg->type == RTL_ARG_REAL)
            rtl_pb_real(to, REAL, arg->real);
        else if (arg->type == RTL_ARG_JSON && (*arg->text == 't' || *arg->text == 'f'))
            rtl_pb_number(to, BOOLEAN, *arg->text == 't');
        else
            rtl_pb_text(to, arg->type == RTL_ARG_JSON ? JSON : TEXT,
                        rtl_export_text(pf->trace, &repairs, arg->text));
        rtl_pb_end(to, annotation);
    }
    rtl_arena_free(&repairs);
}

/* In both, the correlation comes last: what changes with each event compresses best together. */
void pf_add_op_details(struct pftrace *pf, const struct rtl_op *op)
{
    add_piece(pf, &pf->shapes, op->shape, add_shape);
    if (op->site)
        add_piece(pf, &pf->sites, op->site, add_site);
    rtl_counter_names_add(&pf->counter_names, pf->trace, op);
    add_own_args(pf, op->args, op->arg_count);
    if (op->flags & RTL_OP_HAS_BYTES)
        add(pf, "bytes", UNSIGNED, op->bytes);
    add_known(pf, "from_gpu", pf->trace->gpus.items[op->from_gpu].id);
    add_known(pf, "to_gpu", pf->trace->gpus.items[op->to_gpu].id);
    add_piece(pf, &pf->queues, op->queue, add_queue);
    add_string(pf, "range", op->range);
    add_nonzero(pf, "correlation", op->correlation);
}

void pf_add_slice_details(struct pftrace *pf, const struct rtl_slice *slice)
{
    add_own_args(pf, slice->args, slice->arg_count);
    if (slice->flags & RTL_SLICE_UNCLOSED)
        add(pf, "unclosed", BOOLEAN, true);
    add_nonzero(pf, "correlation", slice->correlation);
}
