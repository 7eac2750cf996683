/* A profile of GPU time by call stack, in pprof's profile.proto. */
#include "export/export.h"
#include "export/profile.h"
#include "export/values.h"
#include "io/output.h"
#include "syntax/proto_writer.h"
#include "text/escape.h"

enum {
    SAMPLE_TYPE = 1,
    SAMPLE,
    MAPPING,
    LOCATION,
    FUNCTION,
    STRING,
    COMMENT = 13,
    DEFAULT_SAMPLE_TYPE
};
enum { ID = 1, HAS_FUNCTIONS = 7, HAS_FILE_NAMES, HAS_LINES, HAS_INLINED };

/* A comment, and the first of the strings. */
#define MARK "GPU time, by rtl."

struct pprof {
    struct rtl_trace *trace;
    struct rtl_pb bytes;
    struct rtl_strtab strings;
    struct rtl_arena arena;
};

/* A new one joins the table at once, so this is not called within a message. */
static uint64_t index_of(struct pprof *pprof, const char *text)
{
    const size_t known = rtl_strtab_limit(&pprof->strings);
    rtl_str index;
    pprof->bytes.out_of_memory |= !rtl_strtab_intern(&pprof->strings, text, strlen(text), &index);
    if (index == known)
        rtl_pb_text(&pprof->bytes, STRING, rtl_export_text(pprof->trace, &pprof->arena, text));
    return index;
}

/* Its fields are numbers, and count from 1. */
static void put_message(struct rtl_pb *to, uint32_t field, const int64_t *numbers, size_t count)
{
    const size_t message = rtl_pb_begin(to, field);
    for (uint32_t i = 0; i < count; i++)
        if (numbers[i])
            rtl_pb_number(to, i + 1, (uint64_t)numbers[i]);
    rtl_pb_end(to, message);
}

static void put_header(struct pprof *pprof, const char *shortfall)
{
    static const char *const types[][2] = {{"launches", "count"}, {"gpu_time", "nanoseconds"}};
    struct rtl_pb *to = &pprof->bytes;
    rtl_pb_text(to, STRING, "");
    rtl_pb_number(to, COMMENT, index_of(pprof, MARK));
    if (shortfall)
        rtl_pb_number(
            to, COMMENT,
            index_of(pprof,
                     rtl_trace_text(pprof->trace,
                                    rtl_trace_format(pprof->trace, "Incomplete: %s.", shortfall))));
    for (size_t i = 0; i < RTL_COUNT(types); i++) {
        const int64_t type = (int64_t)index_of(pprof, types[i][0]),
                      unit = (int64_t)index_of(pprof, types[i][1]);
        put_message(to, SAMPLE_TYPE, RTL_INTEGERS(type, unit));
    }
    rtl_pb_number(to, DEFAULT_SAMPLE_TYPE, index_of(pprof, types[1][0]));
    /* Or pprof would look for a program to take symbols from. */
    put_message(to, MAPPING, RTL_INTEGERS([ID - 1] = 1, [HAS_FUNCTIONS - 1] = 1, 1, 1, 1));
}

/* pprof joins equal functions itself. It would shorten one whose two names are the same. */
static void put_location(struct pprof *pprof, uint32_t id)
{
    enum { IN_MAPPING = 2, LINE = 4 };
    const struct rtl_trace *trace = pprof->trace;
    const struct rtl_location *location = &trace->locations.items[id];
    struct rtl_pb *to = &pprof->bytes;
    const char *function = rtl_trace_text(trace, location->operator_name ? location->operator_name
                                                                         : location->function);
    const int64_t name = (int64_t)index_of(pprof, function),
                  file = (int64_t)index_of(
                      pprof,
                      rtl_trace_text(trace, location->file ? location->file : location->module));
    put_message(to, FUNCTION, RTL_INTEGERS(id, name, 0, file));
    const size_t message = rtl_pb_begin(to, LOCATION);
    rtl_pb_number(to, ID, id);
    rtl_pb_number(to, IN_MAPPING, 1);
    put_message(to, LINE, RTL_INTEGERS(id, location->line));
    rtl_pb_end(to, message);
}

static void put_sample(struct pprof *pprof, const struct rtl_stack_sum *sum)
{
    enum { LOCATION_ID = 1, VALUE };
    const struct rtl_frame *frames = pprof->trace->frames.items;
    const size_t message = rtl_pb_begin(&pprof->bytes, SAMPLE);
    for (uint32_t frame = sum->frame; frame; frame = frames[frame].caller)
        if (frames[frame].location)
            rtl_pb_number(&pprof->bytes, LOCATION_ID, frames[frame].location);
    rtl_pb_number(&pprof->bytes, VALUE, (uint64_t)sum->count);
    rtl_pb_number(&pprof->bytes, VALUE, (uint64_t)sum->total_ns);
    rtl_pb_end(&pprof->bytes, message);
}

static bool write_pprof(struct rtl_trace *trace, const struct rtl_export_options *options,
                        struct rtl_error *err)
{
    struct rtl_profile profile = {0};
    struct pprof pprof = {.trace = trace};
    struct rtl_output out = {0};
    bool ok = rtl_profile_of(trace, &profile, err);
    put_header(&pprof, options->shortfall);
    for (uint32_t id = 1; ok && id < trace->locations.count; id++)
        put_location(&pprof, id);
    for (size_t i = 0; ok && i < profile.count; i++)
        put_sample(&pprof, &profile.items[i]);
    ok = ok && (!(pprof.bytes.out_of_memory || trace->out_of_memory) || rtl_fail_memory(err)) &&
         rtl_output_open(&out, options->path, trace->path, err);
    if (ok)
        rtl_output_bytes(&out, pprof.bytes.items, pprof.bytes.count);
    free(profile.items);
    free(pprof.bytes.items);
    rtl_strtab_free(&pprof.strings);
    rtl_arena_free(&pprof.arena);
    return ok && rtl_output_commit(&out, err);
}

static enum rtl_existing classify_pprof(const struct rtl_found_file *found,
                                        const struct rtl_file_kind *kind)
{
    static const char opening[] = "\x32\x00\x32\x11" MARK;
    _Static_assert(sizeof MARK - 1 == 0x11, "its length is in the opening");
    (void)kind;
    return found->head.size >= sizeof opening &&
                   memcmp(found->head.data, opening, sizeof opening - 1) == 0
               ? RTL_OUR_FILE
               : RTL_OTHER_FILE;
}

const struct rtl_exporter rtl_exporter_pprof = {
    .name = "pprof",
    .description = "the same for `go tool pprof`",
    .extensions = {".pb.gz", ".pprof", ".pb"},
    .has_no_arrows = true,
    .is_binary = true,
    .kind = {"a profile that rtl wrote", .classify = classify_pprof},
    .write = write_pprof,
};
