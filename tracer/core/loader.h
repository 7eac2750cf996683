/* Finds the functions that our own exports hide. */
#ifndef RTL_TRACER_LOADER_H
#define RTL_TRACER_LOADER_H

#include <stdbool.h>
#include <stdint.h>

typedef void *dlsym_function(void *handle, const char *name);

/* The C library's dlsym, or that of the next library to wrap it. */
dlsym_function *loader_real_dlsym(void);

/*
 * The function that the program would call if librtl.so were not loaded, or NULL. Libraries opened
 * with RTLD_LOCAL are searched too. The one that has it is kept from being unloaded.
 */
void *loader_find_hidden(const char *name);

/* Whether the function is of a wrapper that was loaded before us, and so will call us itself. */
bool loader_precedes_us(const void *function);

/* Rises whenever a library is loaded. */
uint64_t loader_generation(void);

#endif
