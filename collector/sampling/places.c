/* The sampled addresses of a job, with their functions, instructions and source lines. */
#include "collector/sampling/places.h"

#include "collector/decoder/decoder.h"
#include "collector/sampling/disassembler.h"
#include "collector/sites/modules.h"

#include <limits.h>
#include <stdio.h>

const struct place *places_get(struct places *places, const struct spool_sample *sample,
                               uint64_t process_id)
{
    const uint64_t key[] = {sample->code, sample->address};
    rtl_str number;
    if (!rtl_strtab_intern(&places->keys, key, sizeof key, &number) ||
        (number > places->all.count &&
         !RTL_PUSH(&places->all, (struct place){key[0], key[1], process_id, .gpu = sample->gpu}))) {
        places->trace->out_of_memory = true;
        return NULL;
    }
    return number <= places->all.count ? &places->all.items[number - 1] : NULL;
}

struct code {
    struct places *places;
    uint64_t code;
};

static struct place *place_at(const struct code *code, uint64_t address)
{
    const uint64_t key[] = {code->code, address};
    const rtl_str number = rtl_strtab_find(&code->places->keys, key, sizeof key);
    return number ? &code->places->all.items[number - 1] : NULL;
}

static void take_instruction(void *context, uint64_t address, struct rtl_span text)
{
    const struct code *code = context;
    struct place *place = place_at(code, address);
    if (place)
        place->instruction = rtl_trace_intern(code->places->trace, text.data, text.size);
}

/* Its instruction is then its function and offset, until a disassembler knows better. */
static void look_up(struct rtl_trace *trace, struct module *module, enum spool_naming naming,
                    struct place *place)
{
    struct source_place inlined[MOST_INLINED];
    const char *symbol = inlined[module_look_up(module, place->address, inlined) - 1].symbol;
    if (inlined->file && inlined->line)
        place->source = rtl_trace_format(trace, "%s:%d", inlined->file, inlined->line);
    if (!symbol)
        return;
    char *name = decoder_kernel_name(symbol, strlen(symbol), naming);
    char *short_name = decoder_kernel_name(symbol, strlen(symbol), SPOOL_TRUNCATED);
    trace->out_of_memory |= !name || !short_name;
    place->function = rtl_trace_string(trace, name);
    place->instruction = rtl_trace_format(trace, "%s+0x%" PRIx64, short_name ? short_name : "",
                                          module_offset_in_function(module, place->address));
    free(name);
    free(short_name);
}

static void describe_code(struct code *code, uint32_t number, const uint64_t *addresses,
                          size_t count, const struct place_setting *setting)
{
    struct rtl_trace *trace = code->places->trace;
    const struct place *first = place_at(code, *addresses);
    struct modules modules = {0};
    char path[PATH_MAX];
    snprintf(path, sizeof path, SPOOL_CODE_FILE, setting->folder ? setting->folder : "",
             code->code);
    struct module *module = setting->folder ? modules_open(&modules, path, rtl_span_of("")) : NULL;
    for (size_t i = 0; i < count; i++) {
        struct place *place = place_at(code, addresses[i]);
        place->code_number = number;
        if (module)
            look_up(trace, module, setting->naming, place);
    }
    const struct disassembly request = {
        path,
        setting->architecture_of(setting->context, first->gpu),
        setting->runtime_of(setting->context, (int64_t)first->process_id),
        addresses,
        count,
        take_instruction,
        code};
    if (!module)
        rtl_trace_note(trace, "the copy of a sampled code object is missing, so its samples have "
                              "only addresses");
    else if (!disassemble(&request))
        rtl_trace_note(trace,
                       "no libamd_comgr or llvm-objdump here knows %s, so sampled instructions "
                       "are given as function+offset",
                       request.architecture);
    modules_close(&modules);
}

static int by_code_and_address(const void *left, const void *right)
{
    const struct place *a = left, *b = right;
    return a->code != b->code ? RTL_ORDER(a->code, b->code) : RTL_ORDER(a->address, b->address);
}

void places_describe(struct places *places, const struct place_setting *setting)
{
    const size_t count = places->all.count;
    struct place *sorted = calloc(count + 1, sizeof *sorted);
    uint64_t *addresses = calloc(count + 1, sizeof *addresses);
    places->trace->out_of_memory |= !sorted || !addresses;
    if (count && sorted && addresses && !places->trace->out_of_memory) {
        qsort(memcpy(sorted, places->all.items, count * sizeof *sorted), count, sizeof *sorted,
              by_code_and_address);
        uint32_t number = 0;
        for (size_t first = 0, end = 0; first < count; first = end) {
            struct code code = {places, sorted[first].code};
            for (; end < count && sorted[end].code == code.code; end++)
                addresses[end] = sorted[end].address;
            if (code.code)
                describe_code(&code, ++number, addresses + first, end - first, setting);
        }
    }
    free(sorted);
    free(addresses);
}

void places_free(struct places *places)
{
    free(places->all.items);
    rtl_strtab_free(&places->keys);
}
