/*
 * Included by a preloaded tool that stands for a part of the runtime, and so needs the table before
 * rtl does. Only the runtime sees it at the head of HSA_TOOLS_LIB.
 */
#ifndef FIRST_TOOL_H
#define FIRST_TOOL_H

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *library_at(const void *address)
{
    Dl_info library;
    return dladdr(address, &library) ? library.dli_fname : "";
}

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

#endif
