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

/* In the libraries that were opened with the caller's, which RTLD_DEFAULT covers too. */
void *loader_find_beside(const void *caller, const char *name);

/* What the loader would bind the caller to, if several libraries have the name; else NULL. */
void *loader_find_for(const void *caller, const char *name);

/*
 * Neither takes the loader's main lock, nor sets dlerror. The first looks in each object whose path
 * has `file` in it, and the second in the one that holds `inside`.
 */
void *loader_find_loaded(const char *file, const char *name);
void *loader_find_within(const void *inside, const char *name);

struct loader_extent {
    uintptr_t start, size;
};

/* Of the segment that holds an address, or else of that byte alone. */
struct loader_extent loader_extent_of(uintptr_t address);

/* Whether the function is of a wrapper that was loaded before us, and so will call us itself. */
bool loader_precedes_us(const void *function);

/* One rises whenever a library is loaded, and the other when one is unloaded. */
uint64_t loader_generation(void);
uint64_t loader_unloads(void);

#endif
