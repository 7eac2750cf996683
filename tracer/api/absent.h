/*
 * Our exports of functions that no loaded library has. Untraced, a weak reference to one is
 * null, which is how programs test for it.
 */
#ifndef RTL_TRACER_API_ABSENT_H
#define RTL_TRACER_API_ABSENT_H

/* Makes such references null in the objects that have been loaded since the last call. */
void absent_clear_references(void);

/* What to call if the program calls one all the same, as a library's constructor may. */
void *absent_function(unsigned row);

#endif
