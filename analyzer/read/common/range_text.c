/*
 * The messages of torch.autograd.profiler.emit_nvtx, such as "aten::mm, seq = 3, op_id = 12, sizes
 * = [[2, 3], [3, 4]], input_op_ids = [(1,0), (2,0)]".
 */
#include "read/common/range_text.h"

#include "text/number.h"

enum field { SEQUENCE, OPERATOR_ID, SIZES, INPUT_IDS, FIELDS };

static const char *const prefixes[FIELDS] = {
    ", seq = ", ", op_id = ", ", sizes = ", ", input_op_ids = "};

static enum field field_at(struct rtl_span text)
{
    enum field field = SEQUENCE;
    while (field < FIELDS && !rtl_span_starts(text, prefixes[field]))
        field++;
    return field;
}

/* The size of the number or the list of numbers that `text` starts with; 0 if there is none. */
static size_t value_size(struct rtl_span text, bool is_list)
{
    size_t depth = 0;
    if (!is_list) {
        size_t size = rtl_span_starts(text, "-");
        while (size < text.size && rtl_is_digit(text.data[size]))
            size++;
        return size;
    }
    for (size_t i = 0; i < text.size; i++) {
        char c = text.data[i];
        if (c == '[')
            depth++;
        else if (depth == 0 || !(rtl_is_digit(c) || (c && strchr("], -()", c))))
            return 0;
        else if (c == ']' && --depth == 0)
            return i + 1;
    }
    return 0;
}

/* True if `rest` is nothing but fields. */
static bool parse_fields(struct rtl_span rest, struct rtl_range_text *parsed)
{
    for (enum field least = SEQUENCE; rest.size; least++) {
        enum field field = field_at(rest);
        if (field == FIELDS || field < least)
            return false;
        least = field;
        size_t skipped = strlen(prefixes[field]);
        struct rtl_span value = {rest.data + skipped, rest.size - skipped};
        value.size = value_size(value, field >= SIZES);
        if (!value.size || (field == SEQUENCE && !rtl_parse_integer(value, &parsed->sequence)))
            return false;
        if (field == SIZES)
            parsed->sizes = value;
        rest = rtl_span_between(value.data + value.size, rest.data + rest.size);
    }
    return true;
}

struct rtl_range_text rtl_parse_range_text(struct rtl_span message)
{
    for (size_t at = 1; at < message.size; at++) {
        const char *comma = memchr(message.data + at, ',', message.size - at);
        if (!comma)
            break;
        at = (size_t)(comma - message.data);
        struct rtl_range_text parsed = {.name = {message.data, at}, .sequence = RTL_UNKNOWN};
        if (parse_fields((struct rtl_span){message.data + at, message.size - at}, &parsed))
            return parsed;
    }
    return (struct rtl_range_text){.name = message, .sequence = RTL_UNKNOWN};
}
