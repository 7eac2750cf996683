/* The program's marks and ranges. Texts are copied at once, and may be NULL. */
#ifndef RTL_TRACER_MARKERS_H
#define RTL_TRACER_MARKERS_H

#include <stdint.h>

/* An instant. */
void marker_mark(const char *text);

/* Both return the range's depth on this thread, from 0. A pop gives -1 if none is open. */
int marker_push(const char *text);
int marker_pop(void);

/* A range that any thread may stop, under an id that the caller chooses. */
void marker_start(uint64_t id, const char *text);
void marker_stop(uint64_t id);

#endif
