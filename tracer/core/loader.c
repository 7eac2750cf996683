/* Finds the functions that our own exports hide. */
#include "core/loader.h"

#include "core/common.h"
#include "core/elf.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>

/* Sanitizers call dlsym before they are ready to run instrumented code. */
UNSANITIZED dlsym_function *loader_real_dlsym(void)
{
    static dlsym_function *_Atomic real;
    if (!real)
        real = (dlsym_function *)dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.2.5");
    return real;
}

struct search {
    const char *name;
    bool past_us;
    char library[PATH_MAX];
};

/* Asking each library through dlopen instead would run the constructors of those still loading. */
static int search_object(struct dl_phdr_info *object, size_t size, void *data)
{
    (void)size;
    struct search *search = data;
    struct elf_tables tables;
    /* A wrapper loaded before us has had its turn, and may be the one that is calling. */
    if (!search->past_us) {
        search->past_us = elf_is_ours(object);
        return 0;
    }
    if (!elf_read_tables(object, &tables) || !elf_defines(&tables, search->name))
        return 0;
    snprintf(search->library, sizeof search->library, "%s", object->dlpi_name);
    return 1;
}

void *loader_find_hidden(const char *name)
{
    struct detour detour = detour_begin();
    struct search search = {.name = name};
    void *library = dl_iterate_phdr(search_object, &search)
                        ? dlopen(search.library, RTLD_LAZY | RTLD_NOLOAD)
                        : NULL;
    void *function = library ? loader_real_dlsym()(library, name) : NULL;
    detour_end(detour);
    return function;
}

static int holds_or_is_ours(struct dl_phdr_info *object, size_t size, void *function)
{
    (void)size;
    return elf_is_ours(object) ? -1 : elf_loaded_segment(object, (uintptr_t)function) != NULL;
}

bool loader_precedes_us(const void *function)
{
    return dl_iterate_phdr(holds_or_is_ours, (void *)function) > 0;
}

static int read_generation(struct dl_phdr_info *object, size_t size, void *generation)
{
    (void)size;
    *(uint64_t *)generation = object->dlpi_adds;
    return 1;
}

uint64_t loader_generation(void)
{
    uint64_t generation = 0;
    dl_iterate_phdr(read_generation, &generation);
    return generation;
}
