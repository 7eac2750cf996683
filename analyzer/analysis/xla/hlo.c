/* The field numbers are those of XLA's hlo.proto and xla_data.proto. */
#include "analysis/xla/hlo.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "syntax/proto.h"
#include "text/number.h"

enum { PROTO_MODULE = 1, MODULE_COMPUTATION = 3 };
enum { COMPUTATION_INSTRUCTION = 2, COMPUTATION_ID = 5, COMPUTATION_ROOT = 6 };
enum {
    NAME = 1,
    OPCODE = 2,
    SHAPE = 3,
    METADATA = 7,
    CONVOLUTION = 16,
    TARGET = 28,
    ID = 35,
    OPERANDS = 36,
    CALLED = 38,
    CONFIG = 43,
    REPLICA_GROUPS = 49,
    DEVICE_LIST = 87,
    IOTA_LIST = 92
};
enum { SHAPE_TYPE = 2, SHAPE_SIZES, SHAPE_MEMBER, SHAPE_LAYOUT, LAYOUT_ORDER = 1, TUPLE_TYPE = 13 };
enum { METADATA_TYPE = 1, METADATA_NAME, METADATA_FILE, METADATA_LINE };
enum { FILTER_OUTPUTS = 4, FILTER_SPATIAL = 6 };
enum { LIST_GROUP = 1, LIST_IOTA, GROUP_MEMBERS = 1, IOTA_GROUP_SIZE = 2 };

static const struct {
    const char *name;
    double bytes;
} types[] = {
    [1] = {"pred", 1},    {"s8", 1},         {"s16", 2},        {"s32", 4},
    {"s64", 8},           {"u8", 1},         {"u16", 2},        {"u32", 4},
    {"u64", 8},           {"f16", 2},        {"f32", 4},        {"f64", 8},
    [15] = {"c64", 8},    {"bf16", 2},       {"token", 0},      {"c128", 16},
    {"f8e5m2", 1},        {"f8e4m3fn", 1},   {"s4", 0.5},       {"u4", 0.5},
    {"f8e4m3b11fnuz", 1}, {"f8e5m2fnuz", 1}, {"f8e4m3fnuz", 1}, {"s2", 0.25},
    {"u2", 0.25},         {"f8e4m3", 1},     {"f8e3m4", 1},     [32] = {"f4e2m1fn", 0.5},
    {"f8e8m0fnu", 1},
};

struct record {
    struct rtl_span bytes;
    const struct rtl_hlo_instruction *instruction; /* once read */
};

struct rtl_hlo_module {
    bool is_indexed;
    RTL_ARRAY(struct record) records;
    struct rtl_strtab names;
    struct rtl_map by_name, by_id, roots; /* 1 + an index; roots are ids, by computation */
};

/* Walks a repeated number, packed or not. */
struct numbers {
    struct rtl_proto message, packed;
    uint32_t field;
};

static struct numbers numbers_in(struct rtl_span message, uint32_t field)
{
    return (struct numbers){rtl_proto_of(message), rtl_proto_of((struct rtl_span){0}), field};
}

static bool next_number(struct numbers *numbers, uint64_t *value)
{
    for (struct rtl_proto_field field; !rtl_proto_varint(&numbers->packed, value);) {
        if (!rtl_proto_next(&numbers->message, &field))
            return false;
        *value = field.value;
        if (field.number == numbers->field && field.wire == RTL_WIRE_VARINT)
            break;
        if (field.number == numbers->field)
            numbers->packed = rtl_proto_of(field.bytes);
    }
    return true;
}

static size_t count_numbers(struct rtl_span message, uint32_t field)
{
    struct numbers numbers = numbers_in(message, field);
    size_t count = 0;
    for (uint64_t value; next_number(&numbers, &value);)
        count++;
    return count;
}

static const char *kept(struct rtl_hlo *hlo, struct rtl_span text)
{
    const char *copy = text.size ? rtl_arena_copy(&hlo->arena, text.data, text.size) : "";
    hlo->out_of_memory |= !copy;
    return copy ? copy : "";
}

static const char *type_name(uint64_t type)
{
    return type < RTL_COUNT(types) && types[type].name ? types[type].name : "unknown";
}

static void print_numbers(FILE *file, struct numbers numbers, const char *brackets)
{
    fputc(brackets[0], file);
    const char *comma = "";
    for (uint64_t value; next_number(&numbers, &value); comma = ",")
        fprintf(file, "%s%" PRId64, comma, (int64_t)value);
    fputc(brackets[1], file);
}

/* It recurses no deeper than `levels`. */
static void print_shape(FILE *file, struct rtl_span shape, int levels)
{
    uint64_t type = rtl_proto_find(shape, SHAPE_TYPE).value;
    struct rtl_span layout = rtl_proto_find(shape, SHAPE_LAYOUT).bytes;
    if (type != TUPLE_TYPE) {
        fputs(type_name(type), file);
        print_numbers(file, numbers_in(shape, SHAPE_SIZES), "[]");
        if (count_numbers(layout, LAYOUT_ORDER))
            print_numbers(file, numbers_in(layout, LAYOUT_ORDER), "{}");
        return;
    }
    struct rtl_proto message = rtl_proto_of(shape);
    const char *comma = "";
    fputc('(', file);
    for (struct rtl_proto_field field; levels && rtl_proto_next(&message, &field);) {
        if (field.number != SHAPE_MEMBER)
            continue;
        fputs(comma, file);
        print_shape(file, field.bytes, levels - 1);
        comma = ",";
    }
    fputc(')', file);
}

static struct rtl_span first_field(struct rtl_span bytes, uint32_t number)
{
    struct rtl_proto message = rtl_proto_of(bytes);
    for (struct rtl_proto_field field; rtl_proto_next(&message, &field);)
        if (field.number == number)
            return field.bytes;
    return (struct rtl_span){0};
}

static const char *printed(struct rtl_hlo *hlo, struct rtl_span bytes,
                           void (*print)(FILE *file, struct rtl_span bytes, int levels))
{
    enum { MOST_LEVELS = 8 };
    char *text = NULL;
    size_t size = 0;
    FILE *file = open_memstream(&text, &size);
    if (file)
        print(file, bytes, MOST_LEVELS);
    hlo->out_of_memory |= !file || fclose(file) != 0;
    const char *copy = kept(hlo, (struct rtl_span){text, text ? size : 0});
    free(text);
    return copy;
}

static struct rtl_hlo_shape read_shape(struct rtl_hlo *hlo, struct rtl_span bytes)
{
    struct rtl_hlo_shape shape = {.text = printed(hlo, bytes, print_shape)};
    uint64_t type, value;
    for (; (type = rtl_proto_find(bytes, SHAPE_TYPE).value) == TUPLE_TYPE; shape.is_tuple = true)
        bytes = first_field(bytes, SHAPE_MEMBER);
    shape.type = type_name(type);
    shape.element_bytes = type < RTL_COUNT(types) && types[type].name ? types[type].bytes : NAN;
    for (struct numbers sizes = numbers_in(bytes, SHAPE_SIZES);
         shape.rank < RTL_HLO_MOST_DIMENSIONS && next_number(&sizes, &value);)
        shape.sizes[shape.rank++] = (int64_t)value;
    struct numbers order = numbers_in(rtl_proto_find(bytes, SHAPE_LAYOUT).bytes, LAYOUT_ORDER);
    shape.is_column_major = next_number(&order, &value) && value + 1 != shape.rank;
    return shape;
}

static void print_metadata(FILE *file, struct rtl_span metadata, int levels)
{
    static const char *const names[] = {[METADATA_TYPE] = "op_type", "op_name", "source_file"};
    const char *before = "metadata={";
    (void)levels;
    for (uint32_t number = METADATA_TYPE; number <= METADATA_FILE; number++) {
        struct rtl_span text = rtl_proto_find(metadata, number).bytes;
        if (!text.size)
            continue;
        fprintf(file, "%s%s=\"%.*s\"", before, names[number], (int)text.size, text.data);
        before = " ";
    }
    int64_t line = (int64_t)rtl_proto_find(metadata, METADATA_LINE).value;
    if (line > 0)
        fprintf(file, "%ssource_line=%" PRId64, before, line);
}

static struct rtl_span record_with_id(const struct rtl_hlo_module *module, uint64_t id)
{
    size_t number = rtl_map_get(&module->by_id, id);
    return number ? module->records.items[number - 1].bytes : (struct rtl_span){0};
}

/* XLA has had several ways to write a collective's groups. */
static int64_t group_size_in(struct rtl_span bytes)
{
    struct rtl_span list = rtl_proto_find(bytes, DEVICE_LIST).bytes;
    struct rtl_span iota =
        list.size ? rtl_proto_find(list, LIST_IOTA).bytes : rtl_proto_find(bytes, IOTA_LIST).bytes;
    if (iota.size)
        return (int64_t)rtl_proto_find(iota, IOTA_GROUP_SIZE).value;
    return (int64_t)count_numbers(list.size ? first_field(list, LIST_GROUP)
                                            : first_field(bytes, REPLICA_GROUPS),
                                  GROUP_MEMBERS);
}

static int64_t group_size_of(const struct rtl_hlo_module *module, struct rtl_span bytes,
                             const char *opcode)
{
    struct numbers called = numbers_in(bytes, CALLED);
    uint64_t computation;
    if (strcmp(opcode, "async-start") == 0 && next_number(&called, &computation))
        bytes = record_with_id(module, rtl_map_get(&module->roots, computation));
    return group_size_in(bytes);
}

static const struct rtl_hlo_instruction *
read_instruction(struct rtl_hlo *hlo, const struct rtl_hlo_module *module, struct rtl_span bytes)
{
    size_t count = count_numbers(bytes, OPERANDS);
    struct rtl_hlo_instruction *instruction = rtl_arena_alloc(&hlo->arena, sizeof *instruction);
    struct rtl_hlo_shape *operands = rtl_arena_alloc(&hlo->arena, (count + 1) * sizeof *operands);
    if (!instruction || !operands) {
        hlo->out_of_memory = true;
        return NULL;
    }
    struct rtl_span convolution = rtl_proto_find(bytes, CONVOLUTION).bytes;
    *instruction = (struct rtl_hlo_instruction){
        .name = kept(hlo, rtl_proto_find(bytes, NAME).bytes),
        .opcode = kept(hlo, rtl_proto_find(bytes, OPCODE).bytes),
        .target = kept(hlo, rtl_proto_find(bytes, TARGET).bytes),
        .config = kept(hlo, rtl_proto_find(bytes, CONFIG).bytes),
        .metadata = printed(hlo, rtl_proto_find(bytes, METADATA).bytes, print_metadata),
        .result = read_shape(hlo, rtl_proto_find(bytes, SHAPE).bytes),
        .operands = operands,
        .output_features = (uint32_t)rtl_proto_find(convolution, FILTER_OUTPUTS).value,
    };
    instruction->group_size = group_size_of(module, bytes, instruction->opcode);
    uint64_t value;
    for (struct numbers ids = numbers_in(bytes, OPERANDS); next_number(&ids, &value);)
        operands[instruction->operand_count++] =
            read_shape(hlo, rtl_proto_find(record_with_id(module, value), SHAPE).bytes);
    for (struct numbers spatial = numbers_in(convolution, FILTER_SPATIAL);
         next_number(&spatial, &value);)
        instruction->spatial |= value < RTL_HLO_MOST_DIMENSIONS ? 1U << value : 0;
    return instruction;
}

static bool index_computation(struct rtl_hlo_module *module, struct rtl_span bytes)
{
    struct rtl_proto message = rtl_proto_of(bytes);
    bool ok = rtl_map_put(&module->roots, rtl_proto_find(bytes, COMPUTATION_ID).value,
                          rtl_proto_find(bytes, COMPUTATION_ROOT).value);
    for (struct rtl_proto_field field; ok && rtl_proto_next(&message, &field);) {
        struct rtl_span name = first_field(field.bytes, NAME);
        rtl_str id;
        if (field.number == COMPUTATION_INSTRUCTION && name.size)
            ok = RTL_PUSH(&module->records, (struct record){field.bytes, NULL}) &&
                 rtl_strtab_intern(&module->names, name.data, name.size, &id) &&
                 rtl_map_put(&module->by_name, id, module->records.count) &&
                 rtl_map_put(&module->by_id, rtl_proto_find(field.bytes, ID).value,
                             module->records.count);
    }
    return ok;
}

/* One function may have been compiled for several shapes, which only the id tells apart. */
static struct rtl_hlo_module *find_module(struct rtl_hlo *hlo, const char *name, int64_t program_id)
{
    const struct rtl_trace *trace = hlo->trace;
    size_t found = 0, size = strlen(name);
    for (size_t i = 0; i < trace->programs.count; i++) {
        const char *title = rtl_trace_text(trace, trace->programs.items[i].name);
        if (strncmp(title, name, size) == 0 && (!title[size] || title[size] == '(') &&
            (!found || rtl_first_integer(rtl_span_of(title + size), -1) == program_id))
            found = i + 1;
    }
    if (!found || !RTL_EXTEND(&hlo->modules, trace->programs.count)) {
        hlo->out_of_memory |= found != 0;
        return NULL;
    }
    const struct rtl_program *program = &trace->programs.items[found - 1];
    struct rtl_hlo_module *module = &hlo->modules.items[found - 1];
    if (module->is_indexed)
        return module;
    struct rtl_proto message = rtl_proto_of(
        rtl_proto_find((struct rtl_span){program->hlo, program->hlo_size}, PROTO_MODULE).bytes);
    for (struct rtl_proto_field field; rtl_proto_next(&message, &field);)
        hlo->out_of_memory |=
            field.number == MODULE_COMPUTATION && !index_computation(module, field.bytes);
    module->is_indexed = true;
    return module;
}

const struct rtl_hlo_instruction *rtl_hlo_find(struct rtl_hlo *hlo, const char *module_name,
                                               int64_t program_id, const char *name)
{
    struct rtl_hlo_module *module = find_module(hlo, module_name, program_id);
    size_t number =
        module ? rtl_map_get(&module->by_name, rtl_strtab_find(&module->names, name, strlen(name)))
               : 0;
    if (!number)
        return NULL;
    struct record *record = &module->records.items[number - 1];
    if (!record->instruction)
        record->instruction = read_instruction(hlo, module, record->bytes);
    return record->instruction;
}

void rtl_hlo_free(struct rtl_hlo *hlo)
{
    for (size_t i = 0; i < hlo->modules.count; i++) {
        struct rtl_hlo_module *module = &hlo->modules.items[i];
        free(module->records.items);
        rtl_strtab_free(&module->names);
        rtl_map_free(&module->by_name);
        rtl_map_free(&module->by_id);
        rtl_map_free(&module->roots);
    }
    free(hlo->modules.items);
    rtl_arena_free(&hlo->arena);
}

double rtl_hlo_elements(const struct rtl_hlo_shape *shape)
{
    double count = 1;
    for (uint32_t i = 0; i < shape->rank; i++)
        count *= (double)shape->sizes[i];
    return count;
}
