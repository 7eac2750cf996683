/* A long array's items, parsed on all processors and then taken in their order. */
#ifndef RTL_SYNTAX_JSON_ITEMS_H
#define RTL_SYNTAX_JSON_ITEMS_H

#include "base/tasks.h"
#include "syntax/json.h"

/* The caller has RTL_MOST_TASKS batches, and what each of RTL_MOST_TASK_THREADS threads needs. */
struct rtl_json_items {
    void *context;
    /* On any thread: adds the next value to a batch. One thread parses all of a batch. */
    void (*parse)(void *context, struct rtl_json *json, size_t batch, size_t thread);
    /* On the caller's: uses the batch's items, unless they are to be dropped, and empties it. */
    bool (*take)(void *context, size_t batch, bool drops, struct rtl_error *err);
};

/*
 * Reads the rest of an array that has been entered, or of a file with one value on each line.
 * Returns true if the input ended between two items, with no closing bracket.
 */
bool rtl_json_read_items(struct rtl_json *json, const struct rtl_json_items *items);

#endif
