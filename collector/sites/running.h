/* Where a thread of a running process is now, read from outside it. */
#ifndef RTL_COLLECTOR_SITES_RUNNING_H
#define RTL_COLLECTOR_SITES_RUNNING_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* A line for each frame, from the innermost; or one that says why there is none. */
void running_print_stack(int pid, int tid, FILE *file);

/* For running_python.c. */

struct running_python {
    int pid;
    uint64_t runtime, code_type, version; /* the addresses of its symbols, or 0 */
    bool has_new_ref;                     /* as from 3.10, which has no symbol for its version */
};

/* Prints nothing unless it is a CPython that we know. */
void running_print_python(const struct running_python *python, int tid, FILE *file);

#endif
