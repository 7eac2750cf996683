/* The rare records that name things. Any thread may write them; each takes a lock. */
#ifndef RTL_TRACER_DEFINITIONS_H
#define RTL_TRACER_DEFINITIONS_H

#include "spool/records.h"

#include <stddef.h>

/* Stores the `bytes` at `record`, then `text` if there is one. Returns its id, or 0 if lost. */
uint64_t define(enum spool_record_type type, const void *record, size_t bytes, const char *text);
void define_text(enum spool_record_type type, int32_t tid, const char *text);

/* Stores parts of a long text until the rest fits a record, and moves `*text` there. Returns the
 * last part's id, or 0 for none. Past about a megabyte, the end of a text is left out. */
uint64_t define_earlier_parts(const char **text);

/* Numbers a new queue of a GPU. */
int32_t define_queue(int32_t gpu, uint32_t for_copies);

/* Tells the user something, now on stderr and later in the trace. */
void note(const char *format, ...) __attribute__((format(printf, 1, 2)));

void definitions_forget(void); /* in a forked child */

#endif
