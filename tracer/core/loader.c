/* Finds the functions that our own exports hide. */
#include "core/loader.h"

#include "core/common.h"
#include "core/elf.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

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
    if (!elf_read_tables(object, &tables) || !elf_definition(&tables, search->name))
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

void *loader_find_beside(const void *caller, const char *name)
{
    Dl_info library;
    void *handle =
        dladdr(caller, &library) ? dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    void *found = handle ? loader_real_dlsym()(handle, name) : NULL;
    if (handle)
        dlclose(handle);
    return found;
}

struct lookup {
    const char *file, *name;
    const void *inside;
    void *first;
    unsigned count;
};

static int look_in_object(struct dl_phdr_info *object, size_t size, void *data)
{
    (void)size;
    struct lookup *lookup = data;
    struct elf_tables tables;
    const Elf64_Sym *symbol =
        (lookup->inside ? elf_loaded_segment(object, (uintptr_t)lookup->inside) != NULL
                        : strstr(object->dlpi_name, lookup->file) && !elf_is_ours(object)) &&
                elf_read_tables(object, &tables)
            ? elf_definition(&tables, lookup->name)
            : NULL;
    if (symbol && !lookup->count++)
        lookup->first = (void *)(object->dlpi_addr + symbol->st_value);
    return 0;
}

static struct lookup look_up(struct lookup lookup)
{
    dl_iterate_phdr(look_in_object, &lookup);
    return lookup;
}

void *loader_find_loaded(const char *file, const char *name)
{
    return look_up((struct lookup){file, .name = name}).first;
}

void *loader_find_within(const void *inside, const char *name)
{
    return look_up((struct lookup){.inside = inside, .name = name}).first;
}

void *loader_find_for(const void *caller, const char *name)
{
    if (look_up((struct lookup){"", .name = name}).count < 2)
        return NULL;
    void *own = loader_find_beside(caller, name);
    void *global = own ? loader_real_dlsym()(RTLD_NEXT, name) : NULL;
    dlerror();
    return global ? global : own;
}

static int find_extent(struct dl_phdr_info *object, size_t size, void *data)
{
    (void)size;
    struct loader_extent *extent = data;
    const Elf64_Phdr *segment = elf_loaded_segment(object, extent->start);
    if (segment)
        *extent = (struct loader_extent){object->dlpi_addr + segment->p_vaddr, segment->p_memsz};
    return segment != NULL;
}

struct loader_extent loader_extent_of(uintptr_t address)
{
    struct loader_extent extent = {address, 1};
    dl_iterate_phdr(find_extent, &extent);
    return extent;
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

static int read_first(struct dl_phdr_info *object, size_t size, void *first)
{
    (void)size;
    *(struct dl_phdr_info *)first = *object;
    return 1;
}

static struct dl_phdr_info first_object(void)
{
    struct dl_phdr_info first = {0};
    dl_iterate_phdr(read_first, &first);
    return first;
}

uint64_t loader_generation(void)
{
    return first_object().dlpi_adds;
}

uint64_t loader_unloads(void)
{
    return first_object().dlpi_subs;
}
