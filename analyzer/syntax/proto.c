/* A cursor over one protobuf message in memory. */
#include "syntax/proto.h"

#include <inttypes.h>

enum { HEAD_LIMIT = 20 }; /* two varints */

struct rtl_proto_field rtl_proto_find(struct rtl_span message, uint32_t number)
{
    struct rtl_proto_field found = {0};
    struct rtl_proto proto = rtl_proto_of(message);
    for (struct rtl_proto_field field; rtl_proto_next(&proto, &field);)
        if (field.number == number)
            found = field;
    return found;
}

bool rtl_proto_find_cut(struct rtl_span message, struct rtl_proto_field *field)
{
    struct rtl_proto proto = rtl_proto_of(message), last = proto;
    while (rtl_proto_next(&proto, field))
        last = proto;
    if (!proto.malformed || !rtl_proto_head(&last, field) || field->wire != RTL_WIRE_BYTES)
        return false;
    field->bytes = rtl_span_between(last.pos, last.end);
    return true;
}

enum rtl_proto_read rtl_proto_read(struct rtl_input *input, size_t limit,
                                   struct rtl_proto_field *field, struct rtl_error *err)
{
    *field = (struct rtl_proto_field){0};
    if (input->end - input->pos < HEAD_LIMIT && !rtl_input_need(input, HEAD_LIMIT, err))
        return RTL_PROTO_FAILED;
    if (input->pos == input->end)
        return RTL_PROTO_END;
    uint64_t offset = rtl_input_offset(input);
    struct rtl_proto proto = rtl_proto_of(rtl_input_window(input));
    if (!rtl_proto_head(&proto, field)) {
        /* Zeros are where a crash left unwritten blocks. */
        if (proto.pos == proto.end || *input->pos == '\0')
            return RTL_PROTO_CUT_OFF;
        rtl_error_set(err, "byte %" PRIu64 ": the file is damaged: no record starts here",
                      offset + 1);
        return RTL_PROTO_FAILED;
    }
    input->pos = proto.pos;
    if (field->wire != RTL_WIRE_BYTES)
        return RTL_PROTO_FIELD;
    uint64_t size = field->value;
    if (size > limit) {
        rtl_error_set(err,
                      "byte %" PRIu64 ": a record of %" PRIu64 " bytes is over the limit of %zu MB",
                      offset + 1, size, limit >> 20);
        return RTL_PROTO_FAILED;
    }
    if (rtl_input_window(input).size < size && !rtl_input_need(input, size, err))
        return RTL_PROTO_FAILED;
    size_t held = rtl_input_window(input).size;
    field->value = 0;
    field->bytes = (struct rtl_span){input->pos, held < size ? held : size};
    input->pos += field->bytes.size;
    return held < size ? RTL_PROTO_CUT_OFF : RTL_PROTO_FIELD;
}
