/* The symbols and lines of programs and libraries, read from their files with libdw. */
#ifndef RTL_COLLECTOR_SITES_MODULES_H
#define RTL_COLLECTOR_SITES_MODULES_H

#include "base/span.h"
#include "base/strtab.h"

/* A zeroed one is empty. */
struct modules {
    struct rtl_strtab keys;
    RTL_ARRAY(struct module *) all; /* by key; NULL for one that cannot be read */
};

/* It lasts as long as the modules. Either text may be NULL. */
struct source_place {
    const char *symbol, *file;
    int line;
};

enum { MOST_INLINED = 32 };

/* NULL if the file is gone, or is no longer the build that the process had loaded. */
struct module *modules_open(struct modules *modules, const char *path, struct rtl_span build_id);
void modules_close(struct modules *modules);

/* Gives the functions inlined at an address from the innermost, and last the one that holds them.
 */
size_t module_look_up(struct module *module, uint64_t address,
                      struct source_place places[MOST_INLINED]);
/* 0 if no function holds the address. */
uint64_t module_offset_in_function(const struct module *module, uint64_t address);
/* Whether CPython is in it. */
bool module_has_interpreter(const struct module *module);

#endif
