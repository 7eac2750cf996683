/* For each traced function, where the real one is and where its arguments lie. */
#ifndef RTL_TRACER_HIP_PLANS_H
#define RTL_TRACER_HIP_PLANS_H

#include "api/roles.h"

#include <stdbool.h>
#include <stdint.h>

enum { CALL_MOST_WORDS = 20, CALL_NO_PLACE = 0xff };

/* A place is a register's number, or CALL_REGISTER_WORDS plus a word of the stack. */
struct call_plan {
    void *real;
    unsigned row, domain;
    uint8_t library; /* its bit in a thread's `in_calls`, or 0 if its calls may nest */
    enum call_role role;
    bool followed; /* its calls pass through us */
    bool recorded, has_results;
    bool has_site;        /* even outside a math library's call */
    uint8_t implied_type; /* of a GEMM whose name tells it */
    uint8_t stack_words, word_count;
    uint8_t name_place; /* of a function that looks up another */
    uint8_t found_place;
    uint8_t event_place; /* of the event that it records or waits for */
    enum { STREAM_DEFAULT, STREAM_PER_THREAD, STREAM_UNKNOWN } unnamed_stream;
    struct {
        uint8_t place;
        char type;
        uint8_t field; /* in a shape */
    } words[CALL_MOST_WORDS];
    struct call_binding *_Atomic bindings;
};

/* Made at the function's first call, and kept. NULL while no loaded library has the function. */
const struct call_plan *call_plan_of(unsigned row);

/* A process may hold two copies of a math library. This is the one that `caller` is bound to. */
void *call_real_for(const struct call_plan *plan, uintptr_t caller);

/* What to put in a table's slot in place of `function`; that itself if out of memory. */
void *call_wrap(unsigned row, void *function);

/* A quick look, which sanitizers may ask for before they are ready. */
bool call_may_be_exported(const char *symbol);

/* The row of an exported name, or -1. */
int call_row_of(const char *symbol);

/* The row whose export is at this address, or -1. */
int call_row_at(const void *address);

/* What the program should be given for `function`, which is what its library has under that row's
 * name. */
void *call_stand_in(unsigned row, void *function);

#endif
