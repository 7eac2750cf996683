/*
 * Preloaded, does for a runtime what AMD's builds do themselves and Debian's leave out: it offers
 * the table to the real rocprofiler-register before any tool gets it.
 */
#include "api_table.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef int offer_fn(const char *name, const void *inside, uint32_t version, struct table **tables,
                     uint64_t count, uint64_t *id);

static const char *library_at(const void *address)
{
    Dl_info library;
    return dladdr(address, &library) ? library.dli_fname : "";
}

/* The runtime alone sees us at the head of its list. */
char *getenv(const char *name)
{
    static char list[8192];
    char *value = ((__typeof__(getenv) *)dlsym(RTLD_NEXT, "getenv"))(name);
    if (strcmp(name, "HSA_TOOLS_LIB") != 0 ||
        !strstr(library_at(__builtin_return_address(0)), "libhsa-runtime64"))
        return value;
    snprintf(list, sizeof list, "%s %s", library_at(library_at), value ? value : "");
    return list;
}

bool OnLoad(struct table *root, uint64_t version, uint64_t failures, const char *const *failed)
{
    (void)version, (void)failures, (void)failed;
    uint64_t id = 0;
    if (!dlopen("librocprofiler-register.so.0", RTLD_NOW | RTLD_GLOBAL))
        abort();
    offer_fn *offer = dlsym(RTLD_DEFAULT, "rocprofiler_register_library_api_table");
    printf("register_status %d\n", offer("hsa", __builtin_return_address(0), 11800, &root, 1, &id));
    return true;
}
