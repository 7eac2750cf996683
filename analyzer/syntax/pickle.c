/* Python's pickle format, as plain data. Python's pickletools module documents the opcodes. */
#include "syntax/pickle.h"

#include <inttypes.h>

enum { PROTO = 0x80, MOST_KEYS = 64 };

enum action {
    UNKNOWN,
    NAMES_CODE,
    SKIP,
    STOP,
    MARK,
    POP,
    OTHER,
    BOOLEAN,
    UNSIGNED,
    SIGNED,
    TEXT,
    NEW_LIST,
    NEW_DICT,
    ADD,
    PUT,
    MEMOIZE,
    GET,
};

#define TO_MARK UINT8_MAX

/* An opcode is followed by a number of `width` bytes, and then by so many more if `has_bytes`. */
static const struct opcode {
    uint8_t action, width;
    bool has_bytes;
    uint8_t items; /* that it takes off the stack */
} opcodes[UINT8_MAX + 1] = {
    [PROTO] = {SKIP, .width = 1},
    [0x95] = {SKIP, .width = 8}, /* FRAME */
    ['.'] = {.action = STOP},
    ['('] = {.action = MARK},
    ['0'] = {POP, .items = 1},
    ['1'] = {POP, .items = TO_MARK},
    ['N'] = {.action = OTHER},
    ['G'] = {OTHER, .width = 8},
    ['C'] = {OTHER, 1, .has_bytes = true},
    ['B'] = {OTHER, 4, .has_bytes = true},
    [0x8e] = {OTHER, 8, .has_bytes = true},
    [0x88] = {.action = BOOLEAN},
    [0x89] = {.action = BOOLEAN},
    ['K'] = {UNSIGNED, .width = 1},
    ['M'] = {UNSIGNED, .width = 2},
    ['J'] = {SIGNED, .width = 4},
    [0x8a] = {SIGNED, 1, .has_bytes = true},
    [0x8b] = {SIGNED, 4, .has_bytes = true},
    [0x8c] = {TEXT, 1, .has_bytes = true},
    ['X'] = {TEXT, 4, .has_bytes = true},
    [0x8d] = {TEXT, 8, .has_bytes = true},
    [']'] = {.action = NEW_LIST},
    [')'] = {.action = NEW_LIST},
    [0x8f] = {.action = NEW_LIST},
    [0x85] = {NEW_LIST, .items = 1},
    [0x86] = {NEW_LIST, .items = 2},
    [0x87] = {NEW_LIST, .items = 3},
    ['t'] = {NEW_LIST, .items = TO_MARK},
    ['l'] = {NEW_LIST, .items = TO_MARK},
    [0x91] = {NEW_LIST, .items = TO_MARK},
    ['}'] = {.action = NEW_DICT},
    ['d'] = {NEW_DICT, .items = TO_MARK},
    ['a'] = {ADD, .items = 1},
    ['s'] = {ADD, .items = 2},
    ['e'] = {ADD, .items = TO_MARK},
    ['u'] = {ADD, .items = TO_MARK},
    [0x90] = {ADD, .items = TO_MARK},
    ['q'] = {PUT, .width = 1},
    ['r'] = {PUT, .width = 4},
    [0x94] = {.action = MEMOIZE},
    ['h'] = {GET, .width = 1},
    ['j'] = {GET, .width = 4},
    ['c'] = {.action = NAMES_CODE},
    ['i'] = {.action = NAMES_CODE},
    ['P'] = {.action = NAMES_CODE},
    ['Q'] = {.action = NAMES_CODE},
    [0x82] = {.action = NAMES_CODE},
    [0x83] = {.action = NAMES_CODE},
    [0x84] = {.action = NAMES_CODE},
    [0x93] = {.action = NAMES_CODE},
};

struct machine {
    struct rtl_pickle *pickle;
    struct rtl_input *input;
    RTL_ARRAY(struct rtl_pickled *) stack, memo;
    RTL_ARRAY(size_t) marks;
    struct rtl_error *err;
};

bool rtl_is_pickle(struct rtl_span start)
{
    return start.size > 2 && (uint8_t)start.data[0] == PROTO && start.data[1] >= 2 &&
           start.data[1] <= 5;
}

static bool fail_as_damaged(struct machine *machine)
{
    return rtl_fail(machine->err, "the pickle is damaged at byte %" PRIu64,
                    rtl_input_offset(machine->input));
}

static bool take(struct machine *machine, uint64_t size, struct rtl_span *bytes)
{
    struct rtl_input *input = machine->input;
    if (size > RTL_RECORD_LIMIT)
        return rtl_fail(machine->err, "the pickle has a value of over " RTL_RECORD_LIMIT_TEXT);
    if (rtl_input_window(input).size < size && !rtl_input_need(input, size, machine->err))
        return false;
    if (rtl_input_window(input).size < size)
        return rtl_fail(machine->err, "the pickle is cut off after %" PRIu64 " bytes",
                        input->bytes_read);
    *bytes = (struct rtl_span){input->pos, size};
    input->pos += size;
    return true;
}

/* An address may have a ninth byte, which is only its sign. */
static uint64_t number_in(struct rtl_span bytes, bool is_signed)
{
    uint64_t number = is_signed && bytes.size && bytes.data[bytes.size - 1] & 0x80 ? UINT64_MAX : 0;
    for (size_t i = RTL_MIN(bytes.size, sizeof number); i--;)
        number = number << 8 | (uint8_t)bytes.data[i];
    return number;
}

static bool push(struct machine *machine, struct rtl_pickled value)
{
    struct rtl_pickled *kept = rtl_arena_alloc(&machine->pickle->arena, sizeof *kept);
    if (kept)
        *kept = value;
    return (kept && RTL_PUSH(&machine->stack, kept)) || rtl_fail_memory(machine->err);
}

/* Moves the stack's top items to the end of a list. */
static bool append(struct machine *machine, struct rtl_pickled *to, size_t count)
{
    const size_t old = to->list.count, size = sizeof(void *);
    if (old + count > to->list.capacity) {
        void *room = rtl_arena_alloc(&machine->pickle->arena, (2 * old + count) * size);
        if (!room)
            return rtl_fail_memory(machine->err);
        to->list.items = old ? memcpy(room, (void *)to->list.items, old * size) : room;
        to->list.capacity = 2 * old + count;
    }
    machine->stack.count -= count;
    for (size_t i = 0; i < count; i++)
        to->list.items[to->list.count++] = machine->stack.items[machine->stack.count + i];
    return true;
}

static bool collect(struct machine *machine, const struct opcode *opcode)
{
    const size_t depth = machine->stack.count;
    const size_t count = opcode->items != TO_MARK ? opcode->items
                         : machine->marks.count
                             ? depth - machine->marks.items[--machine->marks.count]
                             : SIZE_MAX;
    if (count > depth)
        return fail_as_damaged(machine);
    if (opcode->action == POP) {
        machine->stack.count -= count;
        return true;
    }
    if (opcode->action == ADD)
        return count < depth && machine->stack.items[depth - count - 1]->type >= RTL_PICKLED_LIST
                   ? append(machine, machine->stack.items[depth - count - 1], count)
                   : fail_as_damaged(machine);
    struct rtl_pickled made = {opcode->action == NEW_DICT ? RTL_PICKLED_DICT : RTL_PICKLED_LIST,
                               .list = {0}};
    return append(machine, &made, count) && push(machine, made);
}

/* Picklers number their values in order, so a place far ahead is damage. */
static bool remember(struct machine *machine, uint64_t place)
{
    if (!machine->stack.count || place > machine->memo.count + UINT8_MAX)
        return fail_as_damaged(machine);
    if (!RTL_EXTEND(&machine->memo, place + 1))
        return rtl_fail_memory(machine->err);
    machine->memo.items[place] = machine->stack.items[machine->stack.count - 1];
    return true;
}

static bool act(struct machine *machine, uint8_t code, struct rtl_span bytes)
{
    const struct opcode *opcode = &opcodes[code];
    const uint64_t number = number_in(bytes, opcode->action == SIGNED);
    switch (opcode->action) {
    case NAMES_CODE:
        return rtl_fail(machine->err, "the pickle names Python code, which rtl never runs; a "
                                      "memory snapshot of PyTorch's has only data");
    case SKIP:
        return true;
    case STOP:
        machine->pickle->root = machine->stack.count == 1 ? *machine->stack.items : NULL;
        return machine->pickle->root || fail_as_damaged(machine);
    case MARK:
        return RTL_PUSH(&machine->marks, machine->stack.count) || rtl_fail_memory(machine->err);
    case OTHER:
        return push(machine, (struct rtl_pickled){.type = RTL_PICKLED_OTHER});
    case BOOLEAN:
    case UNSIGNED:
    case SIGNED:
        return push(machine, (struct rtl_pickled){RTL_PICKLED_INTEGER,
                                                  .integer = code == 0x88 ? 1 : (int64_t)number});
    case TEXT:
        bytes.data = rtl_arena_copy(&machine->pickle->arena, bytes.data, bytes.size);
        return bytes.data ? push(machine, (struct rtl_pickled){RTL_PICKLED_TEXT, .text = bytes})
                          : rtl_fail_memory(machine->err);
    case PUT:
    case MEMOIZE:
        return remember(machine, opcode->action == PUT ? number : machine->memo.count);
    case GET:
        if (number >= machine->memo.count || !machine->memo.items[number])
            return fail_as_damaged(machine);
        return RTL_PUSH(&machine->stack, machine->memo.items[number]) ||
               rtl_fail_memory(machine->err);
    case UNKNOWN:
        return fail_as_damaged(machine);
    default:
        return collect(machine, opcode);
    }
}

bool rtl_pickle_read(struct rtl_pickle *pickle, struct rtl_input *input, struct rtl_error *err)
{
    struct machine machine = {pickle, input, .err = err};
    bool ok = true;
    for (struct rtl_span bytes; !pickle->root && (ok = ok && take(&machine, 1, &bytes));) {
        const uint8_t code = (uint8_t)*bytes.data;
        ok = take(&machine, opcodes[code].width, &bytes) &&
             (!opcodes[code].has_bytes || take(&machine, number_in(bytes, false), &bytes)) &&
             act(&machine, code, bytes);
    }
    free((void *)machine.stack.items);
    free((void *)machine.memo.items);
    free(machine.marks.items);
    return ok;
}

void rtl_pickle_free(struct rtl_pickle *pickle)
{
    rtl_arena_free(&pickle->arena);
}

/* It is meant for records, so only the first keys count. */
struct rtl_pickled *rtl_pickled_at(const struct rtl_pickled *dict, const char *key,
                                   enum rtl_pickled_type type)
{
    const size_t count = dict && dict->type == RTL_PICKLED_DICT ? dict->list.count / 2 : 0;
    for (size_t i = 0; i < RTL_MIN(count, (size_t)MOST_KEYS); i++) {
        struct rtl_pickled *const *pair = &dict->list.items[2 * i];
        if (pair[0]->type == RTL_PICKLED_TEXT && rtl_span_is(pair[0]->text, key))
            return pair[1]->type == type ? pair[1] : NULL;
    }
    return NULL;
}

int64_t rtl_pickled_integer(const struct rtl_pickled *dict, const char *key, int64_t otherwise)
{
    const struct rtl_pickled *value = rtl_pickled_at(dict, key, RTL_PICKLED_INTEGER);
    return value ? value->integer : otherwise;
}

struct rtl_span rtl_pickled_text(const struct rtl_pickled *dict, const char *key)
{
    const struct rtl_pickled *value = rtl_pickled_at(dict, key, RTL_PICKLED_TEXT);
    return value ? value->text : rtl_span_of("");
}
