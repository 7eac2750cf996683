/* The RTL_ variables, read once, when the process first has something to record. */
#ifndef RTL_TRACER_SETTINGS_H
#define RTL_TRACER_SETTINGS_H

#include "spool/settings.h"

struct settings {
    enum spool_mode mode;
    unsigned domains;
    unsigned debug;
    uint64_t spool_bytes;
};

/* Valid, and never changed, once settings_load has returned. */
extern struct settings settings;

/* Any thread may call it, any number of times. */
void settings_load(void);

/* The path of librtl.so itself, or NULL. */
const char *settings_library_path(void);

#endif
