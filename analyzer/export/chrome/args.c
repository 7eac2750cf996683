/* The details that a viewer shows when a slice is clicked. */
#include "export/chrome/chrome.h"

#include "text/digits.h"
#include "text/escape.h"

#include <math.h>

enum { LONGEST_ESCAPE = 6, PIECE_ROOM = 512, MOST_CACHED_SHAPES = 1 << 16 };

void chrome_put_string(struct chrome *chrome, rtl_str text)
{
    struct rtl_span *piece = chrome_piece(chrome, &chrome->strings, text);
    if (!piece)
        return;
    const char *from = rtl_trace_text(chrome->trace, text);
    size_t size = rtl_strtab_size(&chrome->trace->strings, text);
    if (!piece->data) {
        size_t room = (size + 2) * LONGEST_ESCAPE;
        char *escaped = malloc(room);
        if (!escaped) {
            chrome->out_of_memory = true;
            return;
        }
        const char *rest = from;
        size_t length = (size_t)(rtl_put_json_text(escaped, room, &rest, from + size) - escaped);
        *piece = length == size
                     ? (struct rtl_span){from, size}
                     : chrome_keep(chrome, rtl_arena_copy(&chrome->arena, escaped, length));
        free(escaped);
    }
    rtl_output_char(&chrome->out, '"');
    chrome_put(chrome, *piece);
    rtl_output_char(&chrome->out, '"');
}

static char *put_member(char *to, const char *key, int64_t value)
{
    return value == RTL_UNKNOWN ? to : rtl_put_int(stpcpy(to, key), value);
}

static struct rtl_span keep_piece(struct chrome *chrome, const char *text, const char *end)
{
    return chrome_keep(chrome, rtl_arena_copy(&chrome->arena, text, (size_t)(end - text)));
}

static void put_queue(struct chrome *chrome, uint32_t index)
{
    struct rtl_span *piece = chrome_piece(chrome, &chrome->queues, index);
    if (piece && !piece->data) {
        const struct rtl_queue *queue = &chrome->trace->queues.items[index];
        char text[PIECE_ROOM], *to = text;
        to = put_member(to, "\"device\":", chrome->trace->gpus.items[queue->gpu].id);
        to = to == text ? stpcpy(to, "\"device\":null") : to;
        to = put_member(to, ",\"queue\":", queue->id);
        to = put_member(to, ",\"stream\":", queue->stream);
        *piece = keep_piece(chrome, text, put_member(to, ",\"pid\":", queue->pid));
    }
    if (piece)
        chrome_put(chrome, *piece);
}

static char *put_triple(char *to, const char *key, uint64_t x, uint64_t y, uint64_t z)
{
    if (!x)
        return to;
    to = rtl_put_uint(stpcpy(to, key), x);
    to = rtl_put_uint(stpcpy(to, ","), y ? y : 1);
    return stpcpy(rtl_put_uint(stpcpy(to, ","), z ? z : 1), "]");
}

static char *describe_shape(char *to, const struct rtl_shape *shape)
{
    to = put_triple(to, ",\"grid_size\":[", shape->grid[0], shape->grid[1], shape->grid[2]);
    to = put_triple(to, ",\"workgroup_size\":[", shape->workgroup[0], shape->workgroup[1],
                    shape->workgroup[2]);
    const struct {
        const char *key;
        uint32_t value;
    } uses[] = {{",\"lds\":", shape->lds},
                {",\"scratch\":", shape->scratch},
                {",\"vgpr\":", shape->vgpr},
                {",\"agpr\":", shape->agpr},
                {",\"sgpr\":", shape->sgpr}};
    for (size_t i = 0; i < RTL_COUNT(uses); i++)
        if (uses[i].value)
            to = put_member(to, uses[i].key, uses[i].value);
    return to;
}

static void put_shape(struct chrome *chrome, uint32_t index)
{
    const struct rtl_shape *shape = &chrome->trace->shapes.items[index];
    if (index >= MOST_CACHED_SHAPES) {
        chrome->out.next = describe_shape(rtl_output_room(&chrome->out, PIECE_ROOM), shape);
        return;
    }
    struct rtl_span *piece = chrome_piece(chrome, &chrome->shapes, index);
    if (piece && !piece->data) {
        char text[PIECE_ROOM];
        *piece = keep_piece(chrome, text, describe_shape(text, shape));
    }
    if (piece)
        chrome_put(chrome, *piece);
}

static void put_site(struct chrome *chrome, uint32_t index)
{
    struct rtl_trace *trace = chrome->trace;
    uint64_t *texts = rtl_map_at(&chrome->sites, index);
    chrome->out_of_memory |= !texts;
    if (texts && !*texts)
        *texts = rtl_map_pair(rtl_library_call_text(trace, trace->sites.items[index].library_call),
                              rtl_stack_text(trace, trace->sites.items[index].frame));
    for (int shift = 32; texts && shift >= 0; shift -= 32)
        if ((rtl_str)(*texts >> shift)) {
            rtl_output_text(&chrome->out, shift ? ",\"library_call\":" : ",\"stack\":");
            chrome_put_string(chrome, (rtl_str)(*texts >> shift));
        }
}

static void put_value(struct rtl_output *out, const struct rtl_arg *arg)
{
    if (arg->type == RTL_ARG_INT)
        rtl_output_int(out, arg->integer);
    else if (arg->type == RTL_ARG_TEXT)
        rtl_output_json_string(out, arg->text, strlen(arg->text));
    else if (arg->type == RTL_ARG_JSON)
        rtl_output_text(out, arg->text);
    else if (isfinite(arg->real))
        out->next = rtl_put_real(rtl_output_room(out, RTL_NUMBER_ROOM), arg->real);
    else
        rtl_output_text(out, "null");
}

static bool is_among(const char *key, const char *const *keys)
{
    while (*keys && strcmp(*keys, key) != 0)
        keys++;
    return *keys != NULL;
}

/* The event's own args, less those that a field of ours has replaced. */
static void put_own_args(struct chrome *chrome, const struct rtl_arg *args, size_t count,
                         const char *const *replaced, bool first)
{
    for (size_t i = 0; i < count; i++) {
        if (is_among(rtl_trace_text(chrome->trace, args[i].key), replaced))
            continue;
        if (!first)
            rtl_output_char(&chrome->out, ',');
        first = false;
        chrome_put_string(chrome, args[i].key);
        rtl_output_char(&chrome->out, ':');
        put_value(&chrome->out, &args[i]);
    }
    rtl_output_char(&chrome->out, '}');
}

void chrome_put_op_args(struct chrome *chrome, const struct rtl_op *op)
{
    static const char *const replaced[] = {
        "device",         "queue",    "stream",  "pid",   "correlation", "grid_size",
        "workgroup_size", "lds",      "scratch", "vgpr",  "agpr",        "sgpr",
        "bytes",          "from_gpu", "to_gpu",  "range", NULL};
    struct rtl_output *out = &chrome->out;
    const struct rtl_gpu *gpus = chrome->trace->gpus.items;
    rtl_output_text(out, ",\"args\":{");
    put_queue(chrome, op->queue);
    put_shape(chrome, op->shape);
    char *to = rtl_output_room(out, PIECE_ROOM);
    if (op->correlation)
        to = rtl_put_uint(stpcpy(to, ",\"correlation\":"), op->correlation);
    if (op->flags & RTL_OP_HAS_BYTES)
        to = rtl_put_uint(stpcpy(to, ",\"bytes\":"), op->bytes);
    to = put_member(to, ",\"from_gpu\":", gpus[op->from_gpu].id);
    out->next = put_member(to, ",\"to_gpu\":", gpus[op->to_gpu].id);
    if (op->range) {
        rtl_output_text(out, ",\"range\":");
        chrome_put_string(chrome, op->range);
    }
    if (op->site)
        put_site(chrome, op->site);
    rtl_counter_names_add(&chrome->counter_names, chrome->trace, op);
    put_own_args(chrome, op->args, op->arg_count, replaced, false);
}

void chrome_put_slice_args(struct chrome *chrome, const struct rtl_slice *slice, bool moved)
{
    static const char *const replaced[] = {"correlation", NULL};
    struct rtl_output *out = &chrome->out;
    char members[PIECE_ROOM], *to = members;
    if (slice->correlation)
        to = rtl_put_uint(stpcpy(to, ",\"correlation\":"), slice->correlation);
    if (slice->flags & RTL_SLICE_UNCLOSED)
        to = stpcpy(to, ",\"unclosed\":true");
    /* A lane beside its thread has a tid that is made up. */
    if (moved && slice->kind != RTL_SLICE_OTHER) {
        to = put_member(to, ",\"tid\":", chrome->trace->threads.items[slice->thread].tid);
        to = slice->flags & RTL_SLICE_ASYNC ? stpcpy(to, ",\"async\":true") : to;
    }
    rtl_output_text(out, ",\"args\":{");
    if (to > members)
        rtl_output_bytes(out, members + 1, (size_t)(to - members) - 1);
    put_own_args(chrome, slice->args, slice->arg_count, replaced + !slice->correlation,
                 to == members);
}
