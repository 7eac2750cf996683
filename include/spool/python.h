/* Where CPython keeps its frames, for the tracer within a process and the collector outside it. */
#ifndef RTL_SPOOL_PYTHON_H
#define RTL_SPOOL_PYTHON_H

enum { PYTHON_NONE = -1, PYTHON_FIRST_MINOR = 10, PYTHON_MINORS = 5 };

/* Byte offsets, which stay the same within a minor release. */
struct python_layout {
    int top, top_within;                         /* of a thread's state: its innermost frame */
    int caller, code, instruction, owner, entry; /* of a frame */
    int file, name, first_line, instructions;    /* of a code object */
    int ascii_text, other_text;                  /* of a compact string */
    int call,
        outer_call; /* of a thread's state and of a CFrame, where no frame stands for a call */
};

/* By the minor release, counted from the first. */
static inline const struct python_layout *python_layout_at(unsigned index)
{
    enum { NONE = PYTHON_NONE };
    static const struct python_layout layouts[PYTHON_MINORS] = {
        {24, NONE, 24, 32, 96, NONE, NONE, 104, 112, 40, NONE, 48, 72, 48, 8},
        {56, 8, 48, 32, 56, 69, 68, 112, 128, 72, 184, 48, 72, 56, 16},
        {56, 0, 8, 0, 56, 70, NONE, 112, 128, 68, 192, 40, 56, NONE, NONE},
        {72, NONE, 8, 0, 56, 70, NONE, 112, 128, 68, 200, 40, 56, NONE, NONE},
        {72, NONE, 8, 0, 56, 74, NONE, 112, 128, 68, 208, 40, 56, NONE, NONE},
    };
    return &layouts[index];
}

/* The same in all of them. */
enum {
    PYTHON_TYPE = 8,
    PYTHON_SIZE = 16,
    PYTHON_HASH = 24,
    PYTHON_STATE = 32,
    PYTHON_COMPACT = 0x20,
    PYTHON_ASCII = 0x40,
    PYTHON_OWNED_BY_C = 3
};

#endif
