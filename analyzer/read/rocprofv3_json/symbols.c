/* The kernels that a process loaded, which can be half of the file. */
#include "read/rocprofv3_json/process.h"
#include "syntax/json_items.h"

struct batch {
    RTL_ARRAY(struct v3_symbol) symbols;
    struct rtl_arena names;
    bool out_of_memory;
    char cache_line[64];
};

struct reading {
    struct v3_process *process;
    struct batch batches[RTL_MOST_TASKS];
};

static struct rtl_span keep(struct batch *batch, struct rtl_span text)
{
    const char *copy = rtl_arena_copy(&batch->names, text.data, text.size);
    batch->out_of_memory |= !copy;
    return (struct rtl_span){copy, copy ? text.size : 0};
}

static void parse_symbol(void *context, struct rtl_json *json, size_t index, size_t thread)
{
    struct batch *batch = &((struct reading *)context)->batches[index];
    struct v3_symbol symbol = {.id = RTL_UNKNOWN};
    struct rtl_span mangled = {0};
    (void)thread;
    if (!rtl_json_enter(json, '{'))
        return;
    rtl_json_hold(json);
    for (struct rtl_span key; rtl_json_member(json, &key);) {
        if (rtl_span_is(key, "kernel_id"))
            symbol.id = rtl_json_integer(json, RTL_UNKNOWN);
        else if (rtl_span_is(key, "kernel_name"))
            mangled = rtl_json_text(json);
        else if (rtl_span_is(key, "formatted_kernel_name"))
            symbol.name = rtl_json_text(json);
        else if (rtl_span_is(key, "truncated_kernel_name"))
            symbol.short_name = rtl_json_text(json);
        else if (rtl_span_is(key, "arch_vgpr_count"))
            symbol.vgpr = rtl_json_integer(json, 0);
        else if (rtl_span_is(key, "accum_vgpr_count"))
            symbol.agpr = rtl_json_integer(json, 0);
        else if (rtl_span_is(key, "sgpr_count"))
            symbol.sgpr = rtl_json_integer(json, 0);
        else
            rtl_json_skip(json);
    }
    symbol.name = keep(batch, symbol.name.size ? symbol.name
                              : mangled.size   ? mangled
                                               : symbol.short_name);
    symbol.short_name = keep(batch, symbol.short_name);
    rtl_json_release(json);
    batch->out_of_memory |= symbol.name.size && !RTL_PUSH(&batch->symbols, symbol);
}

static bool take_symbols(void *context, size_t index, bool drops, struct rtl_error *err)
{
    struct v3_process *process = ((struct reading *)context)->process;
    struct batch *batch = &((struct reading *)context)->batches[index];
    bool ok = drops || !batch->out_of_memory;
    for (size_t i = 0; ok && !drops && i < batch->symbols.count; i++)
        ok = RTL_PUSH(&process->symbols, batch->symbols.items[i]) &&
             rtl_map_put(&process->symbol_places, (uint64_t)batch->symbols.items[i].id,
                         process->symbols.count);
    batch->symbols.count = 0;
    return ok || rtl_fail_memory(err);
}

void rtl_v3_read_kernel_symbols(struct v3_process *process)
{
    struct reading reading = {.process = process};
    if (rtl_json_enter(process->json, '[') &&
        rtl_json_read_items(process->json,
                            &(struct rtl_json_items){&reading, parse_symbol, take_symbols}))
        rtl_json_stop(process->json, RTL_JSON_CUT_OFF);
    for (size_t i = 0; i < RTL_MOST_TASKS; i++) {
        free(reading.batches[i].symbols.items);
        rtl_arena_adopt(&process->arena, &reading.batches[i].names);
    }
}
