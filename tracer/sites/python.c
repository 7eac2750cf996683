/* The calling thread's Python frames, read from CPython's own structures. */
#include "sites/python.h"

#include "core/common.h"
#include "core/definitions.h"
#include "core/loader.h"
#include "sites/sites.h"
#include "sites/stacks.h"
#include "spool/python.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct interpreter {
    const struct python_layout *layout;
    const char *(*thread_state)(void);
    int (*is_finalizing)(void);
    int (*line_at)(const char *code, int offset);
    const void *code_type;
};

static const struct interpreter *_Atomic python;

/* Builds without the GIL lay their objects out otherwise, as did those that trace references. */
static const struct python_layout *layout_of(const char *version)
{
    const long minor = begins_with(version, "3.") ? strtol(version + 2, NULL, 10) : 0;
    const bool is_usual = !strstr(version, "free-threading") && !strstr(version, "Graal") &&
                          (minor > 12 || !loader_find_loaded("", "_Py_ForgetReference"));
    return is_usual && minor >= PYTHON_FIRST_MINOR && minor < PYTHON_FIRST_MINOR + PYTHON_MINORS
               ? python_layout_at((unsigned)minor - PYTHON_FIRST_MINOR)
               : NULL;
}

static void tell_of(const char *version)
{
    static atomic_bool has_told;
    if (!atomic_exchange(&has_told, true))
        note("Python %.*s is not the usual build of CPython 3.%d to 3.%d, so stacks lack its "
             "frames",
             (int)strcspn(version, "(|\n") - 1, version, PYTHON_FIRST_MINOR,
             PYTHON_FIRST_MINOR + PYTHON_MINORS - 1);
}

/* One that was found earlier is never freed, since another thread may be reading it. */
void python_find(void)
{
    const char *(*version)(void) = loader_find_loaded("", "Py_GetVersion");
    struct interpreter found = {.thread_state =
                                    loader_find_loaded("", "PyGILState_GetThisThreadState")};
    const struct interpreter *known = python;
    if (known && known->thread_state == found.thread_state)
        return;
    python = NULL;
    if (!version && !(version = loader_find_loaded("", "PyPy_GetVersion")))
        return;
    found.layout = layout_of(version());
    found.line_at = loader_find_loaded("", "PyCode_Addr2Line");
    found.code_type = loader_find_loaded("", "PyCode_Type");
    if (!(found.is_finalizing = loader_find_loaded("", "Py_IsFinalizing")))
        found.is_finalizing = loader_find_loaded("", "_Py_IsFinalizing");
    if (!found.layout || !found.thread_state || !found.line_at || !found.code_type ||
        !found.is_finalizing) {
        tell_of(version());
        return;
    }
    struct interpreter *kept = malloc(sizeof *kept);
    if (kept)
        *kept = found;
    python = kept;
}

UNSANITIZED static inline uint64_t word_at(const char *object, int offset)
{
    uint64_t word;
    __builtin_memcpy(&word, object + offset, sizeof word);
    return word;
}

static inline const char *pointer_at(const char *object, int offset)
{
    return (const char *)word_at(object, offset);
}

/*
 * Shutting down frees the state of other threads, but not their frames. So what was read of it is
 * good if the shutdown has still not begun afterwards.
 */
static const char *follow(const struct interpreter *known, const int *steps, size_t count)
{
    const char *at = known->is_finalizing() ? NULL : known->thread_state();
    for (size_t i = 0; at && i < count && steps[i] != PYTHON_NONE; i++) {
        at = pointer_at(at, steps[i]);
        atomic_thread_fence(memory_order_acquire);
        at = known->is_finalizing() ? NULL : at;
    }
    return at;
}

static const char *top_frame(const struct interpreter *known)
{
    return follow(known, (const int[]){known->layout->top, known->layout->top_within}, 2);
}

/* NULL for a frame that stands for a call from C. From 3.14, the low bits are a tag. */
static inline const char *code_of(const struct interpreter *known,
                                  const struct python_layout *layout, const char *frame)
{
    if (layout->owner != PYTHON_NONE && frame[layout->owner] >= PYTHON_OWNED_BY_C)
        return NULL;
    const char *code = (const char *)(word_at(frame, layout->code) & ~UINT64_C(3));
    return code && pointer_at(code, PYTHON_TYPE) == known->code_type ? code : NULL;
}

static inline int offset_in(const struct python_layout *layout, const char *frame, const char *code)
{
    return layout->instructions == PYTHON_NONE
               ? 2 * (int32_t)word_at(frame, layout->instruction)
               : (int)(pointer_at(frame, layout->instruction) - (code + layout->instructions));
}

/* The address of a freed code object is soon another's, so its name, file and size count too. */
static inline uint64_t key_of(const struct python_layout *layout, const char *frame,
                              const char *code)
{
    const char *file = pointer_at(code, layout->file);
    const uint64_t ending = file[PYTHON_STATE] & PYTHON_COMPACT
                                ? word_at(file + word_at(file, PYTHON_SIZE), layout->ascii_text - 8)
                                : 0;
    const uint64_t place = (uintptr_t)code + ((uint64_t)offset_in(layout, frame, code) << 44);
    const uint64_t sizes = word_at(code, layout->first_line) << 32 ^
                           (layout->instructions == PYTHON_NONE ? 0 : word_at(code, PYTHON_SIZE));
    return place * UINT64_C(0xff51afd7ed558ccd) +
           word_at(pointer_at(code, layout->name), PYTHON_HASH) +
           (ending ^ sizes) * UINT64_C(0xc4ceb9fe1a85ec53);
}

/* Inlined for each layout, whose offsets are then constants. */
static inline __attribute__((always_inline)) uint64_t
hash_frames(const struct interpreter *known, const struct python_layout *layout, const char *frame)
{
    uint64_t hash = 0;
    for (int count = 0; frame && count < STACK_MOST_FRAMES;
         frame = pointer_at(frame, layout->caller)) {
        const char *code = code_of(known, layout, frame);
        if (code)
            hash = site_mix(hash, key_of(layout, frame, code));
        count += code != NULL;
    }
    return frame ? ~hash : hash;
}

uint64_t python_key(void)
{
    const struct interpreter *known = atomic_load_explicit(&python, memory_order_acquire);
    const char *top = known ? top_frame(known) : NULL;
#pragma GCC unroll 8
    for (unsigned i = 0; i < PYTHON_MINORS; i++)
        if (top && known->layout == python_layout_at(i))
            return hash_frames(known, python_layout_at(i), top);
    return 0;
}

/* As UTF-8. A lone surrogate stands for a byte of a file's name that was none. */
static char *put_text(char *to, const char *end, const struct python_layout *layout,
                      const char *string)
{
    const size_t width = string[PYTHON_STATE] >> 2 & 7,
                 length = string[PYTHON_STATE] & PYTHON_COMPACT ? word_at(string, PYTHON_SIZE) : 0;
    const char *text =
        string + (string[PYTHON_STATE] & PYTHON_ASCII ? layout->ascii_text : layout->other_text);
    for (size_t i = 0; i < length && to + 4 < end; i++) {
        uint32_t code = 0;
        memcpy(&code, text + i * width, width);
        const int more = code < 0x80 || code >> 7 == 0xdc80 >> 7 ? 0
                         : code < 0x800                          ? 1
                         : code < 0x10000                        ? 2
                                                                 : 3;
        *to++ = (char)(code == '\n' ? ' ' : more ? 0xff80 >> more | code >> 6 * more : code);
        for (int shift = 6 * more; shift;)
            *to++ = (char)(0x80 | (code >> (shift -= 6) & 0x3f));
    }
    return to;
}

static uint32_t location_of(const struct interpreter *known, const char *frame, const char *code)
{
    enum { NAME_BYTES = 512, TEXT_BYTES = 2048 };
    const struct python_layout *layout = known->layout;
    const uint64_t key = site_mix(SPOOL_RECORD_LOCATION, key_of(layout, frame, code));
    const uint32_t number = site_find(key);
    if (number)
        return number;
    const int line = known->line_at(code, offset_in(layout, frame, code));
    struct spool_location location = {
        .is_python = true,
        .place = line > 0 ? (uint32_t)line : (uint32_t)word_at(code, layout->first_line)};
    char text[TEXT_BYTES],
        *to = put_text(text, text + NAME_BYTES, layout, pointer_at(code, layout->name));
    *to++ = '\n';
    *put_text(to, text + TEXT_BYTES, layout, pointer_at(code, layout->file)) = '\0';
    return site_define(key, SPOOL_RECORD_LOCATION, &location.numbered,
                       offsetof(struct spool_location, text), text);
}

bool python_add_frames(struct spool_stack *stack, const uintptr_t *native_places)
{
    const struct interpreter *known = python;
    uint32_t *const first = stack->locations + stack->native_count, *next = first, below = 0;
    const char *frame = known ? top_frame(known) : NULL;
    const struct python_layout *layout = frame ? known->layout : NULL;
    /* Each call of the interpreter keeps something on the native stack, which tells its place. */
    const char *call =
        frame && layout->call != PYTHON_NONE ? follow(known, &layout->call, 1) : NULL;
    for (int count = 0; frame && count < STACK_MOST_FRAMES;
         frame = pointer_at(frame, layout->caller)) {
        const char *code = code_of(known, layout, frame);
        count += code != NULL;
        /* One with no lines is the interpreter's own, around a class's __init__. */
        if (code && (uint32_t)word_at(code, layout->first_line) &&
            !(*next++ = location_of(known, frame, code)))
            return false;
        if (code && layout->owner != PYTHON_NONE &&
            (layout->entry == PYTHON_NONE || !frame[layout->entry]))
            continue;
        const uintptr_t place = (uintptr_t)(layout->call == PYTHON_NONE ? frame : call);
        const bool is_on_stack = stack->native_count && place > native_places[0] &&
                                 place < native_places[stack->native_count - 1];
        while (is_on_stack && native_places[below] < place)
            below++;
        call = call && is_on_stack ? pointer_at(call, layout->outer_call) : NULL;
        if (next > first && next[-1] < SPOOL_CALLS_NATIVE)
            *next++ = SPOOL_CALLS_NATIVE + (is_on_stack ? below : stack->native_count);
    }
    stack->python_count = (uint32_t)(next - first);
    stack->is_cut |= frame != NULL;
    return true;
}
