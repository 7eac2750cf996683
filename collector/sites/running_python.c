/* The Python frames of another process. It runs on meanwhile, so nothing that is read is trusted.
 */
#include "collector/sites/running.h"

#include "base/array.h"
#include "spool/python.h"

#include <string.h>
#include <sys/uio.h>

enum { MOST_FRAMES = 32, MOST_THREADS = 4096, NEXT_THREAD = 8, BYTES_DATA = 32, TEXT_BYTES = 400 };

/* From 3.13 the first two may change with any release, and the runtime lists them at these places.
 */
static const struct outer_layout {
    int interpreter, threads; /* of the runtime and of an interpreter: the first of each */
    int tid, line_table;      /* of a thread's state and of a code object */
    bool is_listed;
} outer_layouts[PYTHON_MINORS] = {{32, 8, PYTHON_NONE, 120, false},
                                  {40, 16, 160, 136, false},
                                  {40, 72, 144, 136, false},
                                  {40, 72, 160, 136, true},
                                  {40, 72, 160, 136, true}};

static bool peek(int pid, uint64_t address, void *bytes, size_t size)
{
    return process_vm_readv(pid, &(struct iovec){bytes, size}, 1,
                            &(struct iovec){(void *)address, size}, 1, 0) == (ssize_t)size;
}

/* 0 if it cannot be read. */
static uint64_t word_at(int pid, uint64_t object, int64_t offset)
{
    uint64_t word;
    return object && peek(pid, object + (uint64_t)offset, &word, sizeof word) ? word : 0;
}

static uint64_t find_thread(const struct running_python *python, const struct outer_layout *outer,
                            int tid)
{
    const int pid = python->pid;
    int64_t places[] = {outer->interpreter, outer->threads};
    for (size_t i = 0; outer->is_listed && i < RTL_COUNT(places); i++)
        places[i] = (int64_t)word_at(pid, python->runtime, places[i]);
    /* The main interpreter's address follows the first one's. */
    uint64_t thread = word_at(pid, word_at(pid, python->runtime, places[0] + 8), places[1]);
    for (int count = 0; thread && count < MOST_THREADS; count++) {
        const uint64_t next = word_at(pid, thread, NEXT_THREAD);
        if (outer->tid == PYTHON_NONE ? !next && tid == pid
                                      : word_at(pid, thread, outer->tid) == (uint64_t)tid)
            return thread;
        thread = next;
    }
    return 0;
}

static void print_string(int pid, const struct python_layout *layout, uint64_t string, FILE *file)
{
    const uint64_t state = word_at(pid, string, PYTHON_STATE), width = state >> 2 & 7,
                   length = RTL_MIN(word_at(pid, string, PYTHON_SIZE), (uint64_t)TEXT_BYTES);
    char text[4 * TEXT_BYTES];
    if (!(state & PYTHON_COMPACT) || width > 4 ||
        !peek(pid,
              string + (uint64_t)(state & PYTHON_ASCII ? layout->ascii_text : layout->other_text),
              text, length * width))
        return;
    for (size_t i = 0; i < length; i++) {
        uint32_t code = 0;
        memcpy(&code, text + i * width, width);
        if (code >= ' ' && code <= '~')
            fputc((int)code, file);
        else
            fprintf(file, "\\u%04x", code);
    }
}

/* 3.10 has pairs of bytes: a length of code, and a change of line. */
static int line_by_pairs(const uint8_t *table, const uint8_t *end, int line, int64_t offset)
{
    for (; table + 1 < end && offset >= 0; table += 2) {
        line += table[1] == 0x80 ? 0 : (int8_t)table[1];
        offset -= table[0];
    }
    return line;
}

/* Later, each entry begins with a byte that has the top bit, a form and a length. */
static int line_by_entries(const uint8_t *table, const uint8_t *end, int line, int64_t offset)
{
    enum { ONE_LINE = 10, NO_COLUMN = 13, NO_LOCATION = 15 };
    while (table < end && offset >= 0) {
        const int form = *table >> 3 & 15;
        uint32_t change = 0;
        offset -= INT64_C(2) * ((*table++ & 7) + 1);
        for (int shift = 0; table + shift / 6 < end && shift < 24; shift += 6) {
            change |= (uint32_t)(table[shift / 6] & 63) << shift;
            if (!(table[shift / 6] & 64))
                break;
        }
        if (form >= ONE_LINE && form < NO_COLUMN)
            line += form - ONE_LINE;
        else if (form >= NO_COLUMN && form < NO_LOCATION)
            line += change & 1 ? -(int)(change >> 1) : (int)(change >> 1);
        while (table < end && !(*table & 0x80))
            table++;
    }
    return line;
}

static int line_of(int pid, unsigned index, uint64_t frame, uint64_t code)
{
    enum { LONGEST_TABLE = 1 << 18, MOST_LINES = 1 << 24 };
    const struct python_layout *layout = python_layout_at(index);
    const uint64_t bytes = word_at(pid, code, outer_layouts[index].line_table),
                   size = RTL_MIN(word_at(pid, bytes, PYTHON_SIZE), (uint64_t)LONGEST_TABLE),
                   instruction = word_at(pid, frame, layout->instruction);
    int line = (int)(word_at(pid, code, layout->first_line) % MOST_LINES);
    uint8_t *table = malloc(size + 1);
    if (table && peek(pid, bytes + BYTES_DATA, table, size))
        line =
            layout->instructions == PYTHON_NONE
                ? line_by_pairs(table, table + size, line, 2 * (int64_t)(int32_t)instruction)
                : line_by_entries(table, table + size, line,
                                  (int64_t)(instruction - code - (uint64_t)layout->instructions));
    free(table);
    return line;
}

void running_print_python(const struct running_python *python, int tid, FILE *file)
{
    const int pid = python->pid;
    const unsigned minor = python->version       ? word_at(pid, python->version, 0) >> 16 & 0xff
                           : python->has_new_ref ? PYTHON_FIRST_MINOR
                                                 : 0,
                   index = minor - PYTHON_FIRST_MINOR;
    if (index >= PYTHON_MINORS)
        return;
    const struct python_layout *layout = python_layout_at(index);
    uint64_t frame = word_at(pid, find_thread(python, &outer_layouts[index], tid), layout->top);
    if (layout->top_within != PYTHON_NONE)
        frame = word_at(pid, frame, layout->top_within);
    for (int count = 0, seen = 0; frame && seen < 4 * MOST_FRAMES;
         frame = word_at(pid, frame, layout->caller), seen++) {
        const uint64_t code = word_at(pid, frame, layout->code) & ~UINT64_C(3);
        if ((layout->owner != PYTHON_NONE &&
             (uint8_t)word_at(pid, frame, layout->owner) >= PYTHON_OWNED_BY_C) ||
            word_at(pid, code, PYTHON_TYPE) != python->code_type)
            continue;
        if (count++ == MOST_FRAMES) {
            fputs("...\n", file);
            return;
        }
        print_string(pid, layout, word_at(pid, code, layout->name), file);
        fputs(" (", file);
        print_string(pid, layout, word_at(pid, code, layout->file), file);
        fprintf(file, ":%d)\n", line_of(pid, index, frame, code));
    }
}
