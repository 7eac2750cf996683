/* DebugAnnotations as args. Dictionaries and arrays become JSON. */
#include "read/common/late_args.h"
#include "read/perfetto/perfetto.h"
#include "syntax/json.h"
#include "text/digits.h"
#include "text/escape.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

enum {
    NAME_IID = 1,
    VALUE_BOOL,
    VALUE_UINT,
    VALUE_INT,
    VALUE_DOUBLE,
    VALUE_STRING,
    VALUE_POINTER,
    VALUE_JSON = 9,
    NAME,
    DICT_ENTRY,
    ARRAY_VALUE,
    VALUE_STRING_IID = 17,
};
enum { DEPTH_LIMIT = 32, ESCAPE_GROWTH = 6 };

static struct rtl_arg json_arg(const char *text)
{
    return (struct rtl_arg){.type = RTL_ARG_JSON, .text = text};
}

static struct rtl_arg keep_json(struct pf_reader *reader, const char *text, size_t size)
{
    return json_arg(size ? rtl_text_arg(reader->trace, 0, text, size).text : "null");
}

static struct rtl_arg embedded_json(struct pf_reader *reader, struct rtl_span text)
{
    char *compact = malloc(text.size + 1);
    size_t size = compact ? rtl_json_compact(text, compact) : 0;
    struct rtl_arg arg = size && (*compact == '{' || *compact == '[')
                             ? keep_json(reader, compact, size)
                             : rtl_text_arg(reader->trace, 0, text.data, text.size);
    free(compact);
    return arg;
}

static struct rtl_arg printed(struct pf_reader *reader, uint64_t value, bool hex)
{
    char text[RTL_NUMBER_ROOM];
    int size = snprintf(text, sizeof text, hex ? "0x%" PRIx64 : "%" PRIu64, value);
    return rtl_text_arg(reader->trace, 0, text, (size_t)size);
}

/* Sets `*children` to the number of the fields that hold nested annotations, or 0. */
static struct rtl_arg read_one(struct pf_reader *reader, const struct pf_sequence *sequence,
                               struct rtl_span annotation, uint32_t *children)
{
    struct rtl_trace *trace = reader->trace;
    struct rtl_proto message = rtl_proto_of(annotation);
    struct rtl_arg arg = json_arg("null");
    rtl_str key = 0;
    *children = 0;
    for (struct rtl_proto_field field; rtl_proto_next(&message, &field);) {
        switch (field.number) {
        case NAME_IID:
            key = rtl_pf_interned(sequence, PF_INTERNED_ANNOTATION_NAME, field.value);
            break;
        case NAME:
            key = rtl_trace_intern_span(trace, field.bytes);
            break;
        case VALUE_BOOL:
            arg = json_arg(field.value ? "true" : "false");
            break;
        case VALUE_UINT:
        case VALUE_INT:
            arg = field.number == VALUE_UINT && field.value > INT64_MAX
                      ? printed(reader, field.value, false)
                      : rtl_integer_arg(0, (int64_t)field.value);
            break;
        case VALUE_DOUBLE:
            arg = isfinite(rtl_proto_real(&field)) ? rtl_real_arg(0, rtl_proto_real(&field)) : arg;
            break;
        case VALUE_STRING:
            arg = rtl_text_arg(trace, 0, field.bytes.data, field.bytes.size);
            break;
        case VALUE_STRING_IID:
            arg.type = RTL_ARG_TEXT;
            arg.text =
                rtl_trace_text(trace, rtl_pf_interned(sequence, PF_INTERNED_STRING, field.value));
            break;
        case VALUE_POINTER:
            arg = printed(reader, field.value, true);
            break;
        case VALUE_JSON:
            arg = embedded_json(reader, field.bytes);
            break;
        case DICT_ENTRY:
        case ARRAY_VALUE:
            *children = field.number;
            break;
        default:
            break;
        }
    }
    arg.key = key;
    return arg;
}

static void put(struct pf_reader *reader, const char *text, bool quoted)
{
    size_t size = strlen(text), room = size * ESCAPE_GROWTH + RTL_NUMBER_ROOM;
    if (reader->json.count > RTL_RECORD_LIMIT ||
        !RTL_RESERVE(&reader->json, reader->json.count + room)) {
        reader->trace->out_of_memory = true;
        return;
    }
    char *to = reader->json.items + reader->json.count;
    if (quoted) {
        *to++ = '"';
        to = rtl_put_json_text(to, room - 2, &text, text + size);
        *to++ = '"';
    } else {
        to = mempcpy(to, text, size);
    }
    reader->json.count = (size_t)(to - reader->json.items);
}

static void put_scalar(struct pf_reader *reader, const struct rtl_arg *arg)
{
    char number[RTL_NUMBER_ROOM];
    if (arg->type == RTL_ARG_TEXT || arg->type == RTL_ARG_JSON) {
        put(reader, arg->text, arg->type == RTL_ARG_TEXT);
        return;
    }
    *(arg->type == RTL_ARG_INT ? rtl_put_int(number, arg->integer)
                               : rtl_put_real(number, arg->real)) = '\0';
    put(reader, number, false);
}

static void put_children(struct pf_reader *reader, const struct pf_sequence *sequence,
                         struct rtl_span annotation, uint32_t number, int depth)
{
    struct rtl_proto message = rtl_proto_of(annotation);
    const char *separator = "";
    put(reader, number == DICT_ENTRY ? "{" : "[", false);
    for (struct rtl_proto_field field; rtl_proto_next(&message, &field);) {
        if (field.number != number)
            continue;
        uint32_t children;
        struct rtl_arg child = read_one(reader, sequence, field.bytes, &children);
        put(reader, separator, false);
        separator = ",";
        if (number == DICT_ENTRY) {
            put(reader, rtl_trace_text(reader->trace, child.key), true);
            put(reader, ":", false);
        }
        if (children && depth < DEPTH_LIMIT)
            put_children(reader, sequence, field.bytes, children, depth + 1);
        else
            put_scalar(reader, &child);
    }
    put(reader, number == DICT_ENTRY ? "}" : "]", false);
}

void rtl_pf_read_annotation(struct pf_reader *reader, const struct pf_sequence *sequence,
                            struct rtl_span annotation)
{
    uint32_t children;
    struct rtl_arg arg = read_one(reader, sequence, annotation, &children);
    if (children) {
        rtl_str key = arg.key;
        reader->json.count = 0;
        put_children(reader, sequence, annotation, children, 1);
        arg = keep_json(reader, reader->json.items, reader->json.count);
        arg.key = key;
    }
    if (reader->args.count < UINT16_MAX && !RTL_PUSH(&reader->args, arg))
        reader->trace->out_of_memory = true;
}
