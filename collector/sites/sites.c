/* Works out the call sites that processes define by their own numbers. */
#include "collector/sites/sites.h"

#include "collector/sites/library_calls.h"
#include "model/locations.h"
#include "text/demangle.h"

#include <inttypes.h>

enum kind { SITE = 1, PLACE, PLACE_IN_CPYTHON };

/* Only the indexes in use are kept: one site, or the locations of a place from the innermost. */
struct meaning {
    uint32_t kind, count, indexes[MOST_INLINED];
};

static const struct meaning *meaning_of(const struct sites *sites, uint64_t process_id,
                                        uint32_t number)
{
    const rtl_str id = (rtl_str)rtl_map_get(&sites->numbers, sites_key(process_id, number));
    return id ? (const struct meaning *)rtl_strtab_text(&sites->meanings, id) : NULL;
}

static struct rtl_span bytes_of(const struct meaning *meaning)
{
    return (struct rtl_span){(const char *)meaning, meaning ? offsetof(struct meaning, indexes) +
                                                                  meaning->count * sizeof(uint32_t)
                                                            : 0};
}

uint32_t sites_find(const struct sites *sites, uint64_t process_id, uint32_t number)
{
    const struct meaning *meaning = meaning_of(sites, process_id, number);
    return meaning && meaning->kind == SITE ? meaning->indexes[0] : 0;
}

void sites_restore(struct sites *sites, uint64_t key, struct rtl_span bytes)
{
    struct meaning meaning = {0};
    rtl_str id;
    if (bytes.size && bytes.size <= sizeof meaning)
        memcpy(&meaning, bytes.data, bytes.size);
    bool is_sound = meaning.count && bytes_of(&meaning).size == bytes.size;
    for (uint32_t i = 0; is_sound && i < meaning.count; i++)
        is_sound = meaning.indexes[i] < (meaning.kind == SITE ? sites->trace->sites.count
                                                              : sites->trace->locations.count);
    sites->trace->out_of_memory |=
        is_sound && !(rtl_strtab_intern(&sites->meanings, bytes.data, bytes.size, &id) &&
                      rtl_map_put(&sites->numbers, key, id));
}

static struct meaning python_place(struct rtl_trace *trace, const struct spool_location *record)
{
    const char *file = strchrnul(record->text, '\n');
    const struct rtl_location location = {
        .function = rtl_trace_intern(trace, record->text, (size_t)(file - record->text)),
        .file = rtl_trace_string(trace, file + (*file != '\0')),
        .line = (uint32_t)record->place,
        .language = RTL_PYTHON};
    return (struct meaning){PLACE, 1, {rtl_add_location(trace, location)}};
}

static uint32_t native_location(struct rtl_trace *trace, const struct spool_location *record,
                                const struct source_place *place)
{
    char *function = place->symbol ? rtl_function_name(place->symbol) : NULL;
    const bool has_line = place->file && place->line > 0;
    struct rtl_location location = {.function = rtl_trace_string(trace, function),
                                    .file = has_line ? rtl_trace_string(trace, place->file) : 0,
                                    .module = rtl_trace_string(trace, record->text),
                                    .line = has_line ? (uint32_t)place->line : 0,
                                    .language = RTL_NATIVE};
    free(function);
    if (!location.function) {
        location.function =
            rtl_trace_format(trace, "%s+0x%" PRIx64, basename(record->text), record->place);
        location.name = has_line ? 0 : location.function;
    }
    return rtl_add_location(trace, location);
}

/* A program may have CPython linked into it. */
static enum kind kind_of_place(const struct module *module, const char *path, const char *symbol)
{
    if (!module || !module_has_interpreter(module))
        return PLACE;
    const struct rtl_span name = rtl_span_of(symbol);
    return strstr(basename(path), "python") || rtl_span_starts(name, "Py") ||
                   rtl_span_starts(name, "_Py")
               ? PLACE_IN_CPYTHON
               : PLACE;
}

static struct meaning native_place(struct sites *sites, const struct spool_location *record)
{
    struct source_place places[MOST_INLINED] = {0};
    struct module *module =
        modules_open(&sites->modules, record->text,
                     (struct rtl_span){(const char *)record->build_id,
                                       RTL_MIN(record->build_id_bytes, sizeof record->build_id)});
    /* A return address may lie in the next line, or function. */
    struct meaning meaning = {
        .count = module ? (uint32_t)module_look_up(module, record->place - 1, places) : 1};
    meaning.kind = kind_of_place(module, record->text, places[meaning.count - 1].symbol);
    for (uint32_t i = 0; i < meaning.count; i++)
        meaning.indexes[i] = native_location(sites->trace, record, &places[i]);
    return meaning;
}

/* Gathers a stack's locations from the innermost. */
struct joining {
    struct sites *sites;
    uint64_t process_id;
    const uint32_t *python, *python_end;
    RTL_ARRAY(uint32_t) locations;
};

static void add_location(struct joining *joining, uint32_t location)
{
    joining->sites->trace->out_of_memory |= !RTL_PUSH(&joining->locations, location);
}

static void add_place(struct joining *joining, const struct meaning *place)
{
    for (uint32_t i = 0; place && place->kind != SITE && i < place->count; i++)
        add_location(joining, place->indexes[i]);
}

/* Adds those that have at most so many native frames below them. */
static void add_python_frames(struct joining *joining, uint32_t below)
{
    for (const uint32_t *end = joining->python; end < joining->python_end; end++) {
        const bool is_last = end + 1 == joining->python_end && below == UINT32_MAX;
        if (*end >= SPOOL_CALLS_NATIVE && *end - SPOOL_CALLS_NATIVE > below)
            return;
        for (; (*end >= SPOOL_CALLS_NATIVE || is_last) && joining->python <= end; joining->python++)
            if (*joining->python < SPOOL_CALLS_NATIVE)
                add_place(joining,
                          meaning_of(joining->sites, joining->process_id, *joining->python));
    }
}

static void add_remark(struct joining *joining, const char *text)
{
    struct rtl_trace *trace = joining->sites->trace;
    add_location(joining, rtl_add_named_location(trace, rtl_trace_string(trace, text)));
}

static uint32_t frame_below(struct joining *joining, uint32_t frame)
{
    while (joining->locations.count)
        frame = rtl_trace_frame(joining->sites->trace,
                                joining->locations.items[--joining->locations.count], frame);
    free(joining->locations.items);
    return frame;
}

/* Python's frames stand in place of the interpreter's. */
static uint32_t frame_of_stack(struct sites *sites, uint64_t process_id,
                               const struct spool_stack *stack)
{
    const uint32_t *python = stack->locations + stack->native_count;
    struct joining joining = {sites, process_id, python,
                              .python_end = python + stack->python_count};
    for (uint32_t i = 0; i < stack->native_count; i++) {
        const struct meaning *place = meaning_of(sites, process_id, stack->locations[i]);
        add_python_frames(&joining, i);
        if (place && (place->kind == PLACE || !stack->python_count))
            add_place(&joining, place);
    }
    add_python_frames(&joining, UINT32_MAX);
    if (stack->is_cut)
        add_remark(&joining, "(more frames)");
    return frame_below(&joining, 0);
}

/* The frames that both stacks share are there once. A frame's index is above its caller's. */
static uint32_t frame_of_replay(struct sites *sites, uint32_t launch, uint32_t capture)
{
    const struct rtl_frame *frames = sites->trace->frames.items;
    struct joining joining = {.sites = sites};
    if (!launch || !capture)
        return launch | capture;
    for (uint32_t shared = launch; capture != shared;) {
        if (shared > capture) {
            shared = frames[shared].caller;
        } else {
            add_location(&joining, frames[capture].location);
            capture = frames[capture].caller;
        }
    }
    add_remark(&joining, "(graph replay)");
    return frame_below(&joining, launch);
}

static struct rtl_site joined_site(struct sites *sites, uint64_t process_id,
                                   const struct spool_join *join)
{
    const struct rtl_site outer =
        sites->trace->sites.items[sites_find(sites, process_id, join->outer)];
    struct rtl_site site = sites->trace->sites.items[sites_find(sites, process_id, join->inner)];
    site.frame =
        join->kind == SPOOL_REPLAY ? frame_of_replay(sites, outer.frame, site.frame) : outer.frame;
    site.continues |= join->kind == SPOOL_LATER_LAUNCH;
    return site;
}

static struct meaning work_out(struct sites *sites, uint64_t process_id,
                               const struct spool_numbered *record)
{
    const struct spool_location *location = (const struct spool_location *)record;
    const struct spool_stack *stack = (const struct spool_stack *)record;
    const size_t bytes = record->head.bytes, before_text = offsetof(struct spool_location, text);
    const unsigned type = record->head.type;
    struct rtl_site site = {0};
    if (type == SPOOL_RECORD_LOCATION && bytes > before_text &&
        memchr(location->text, 0, bytes - before_text))
        return location->is_python ? python_place(sites->trace, location)
                                   : native_place(sites, location);
    if (type == SPOOL_RECORD_STACK &&
        bytes >=
            sizeof *stack + ((size_t)stack->native_count + stack->python_count) * sizeof(uint32_t))
        site.frame = frame_of_stack(sites, process_id, stack);
    else if (type == SPOOL_RECORD_SHAPE && bytes >= sizeof(struct spool_shape))
        site.library_call = library_call_of(sites->trace, (const struct spool_shape *)record);
    else if (type == SPOOL_RECORD_JOIN)
        site = joined_site(sites, process_id, (const struct spool_join *)record);
    return (struct meaning){SITE, 1, {rtl_trace_site(sites->trace, &site)}};
}
_Static_assert(sizeof(struct spool_join) <= SPOOL_MIN_RECORD_BYTES &&
                   sizeof(struct spool_stack) <= SPOOL_MIN_RECORD_BYTES,
               "any record is as long");

struct rtl_span sites_define(struct sites *sites, uint64_t process_id,
                             const struct spool_numbered *record)
{
    if (record->number && !meaning_of(sites, process_id, record->number)) {
        const struct meaning meaning = work_out(sites, process_id, record);
        sites_restore(sites, sites_key(process_id, record->number), bytes_of(&meaning));
    }
    return bytes_of(meaning_of(sites, process_id, record->number));
}

void sites_free(struct sites *sites)
{
    rtl_trace_destroy(sites->trace);
    rtl_map_free(&sites->numbers);
    rtl_strtab_free(&sites->meanings);
    modules_close(&sites->modules);
}
