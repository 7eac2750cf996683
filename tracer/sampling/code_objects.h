/* The code objects that samples point into. Each is copied to the job's folder when it is loaded.
 */
#ifndef RTL_TRACER_SAMPLING_CODE_OBJECTS_H
#define RTL_TRACER_SAMPLING_CODE_OBJECTS_H

#include <stdint.h>

struct code_object {
    uint64_t start, end; /* on the GPU */
    uint64_t shift;      /* from the file's addresses to those */
    uint64_t code;       /* as in spool_sample */
};

/* `flush` delivers the samples taken so far, before their addresses get a new meaning. */
void code_objects_install(void (*flush)(void));

/* All zero if there is none. */
struct code_object code_object_at(uint64_t address);

#endif
