/* The calling thread's stack, native and Python's, as a call site. */
#include "sites/stacks.h"

#include "core/common.h"
#include "core/loader.h"
#include "core/settings.h"
#include "sites/native.h"
#include "sites/python.h"
#include "sites/sites.h"

#include <dlfcn.h>

static _Atomic uint32_t notices = 1, heeded;
static _Atomic uint64_t unloads; /* after one, an address may be another function's */

UNSANITIZED void stacks_notice_libraries(void)
{
    atomic_fetch_add_explicit(&notices, 1, memory_order_relaxed);
}

EXPORT int dlclose(void *handle)
{
    static __typeof__(dlclose) *_Atomic real;
    if (!real)
        real = (__typeof__(dlclose) *)loader_real_dlsym()(RTLD_NEXT, "dlclose");
    const int result = real(handle);
    stacks_notice_libraries();
    return result;
}

static COLD void look_at_libraries(uint32_t seen)
{
    const struct detour detour = detour_begin();
    unloads = loader_unloads();
    if (settings.domains & SPOOL_PYTHON_STACKS)
        python_find();
    if (settings.domains & SPOOL_NATIVE_STACKS)
        native_find_unwinder();
    heeded = seen;
    detour_end(detour);
}

static COLD uint32_t define_stack(uint64_t key, uint64_t epoch)
{
    const struct detour detour = detour_begin();
    const size_t stack_bytes = sizeof(struct spool_stack) + sizeof(uint32_t[3][STACK_MOST_FRAMES]);
    uintptr_t *places =
        site_has_room() ? calloc(1, STACK_MOST_FRAMES * sizeof *places + stack_bytes) : NULL;
    struct spool_stack *stack = places ? (struct spool_stack *)&places[STACK_MOST_FRAMES] : NULL;
    uint32_t number = 0;
    if (stack &&
        (!(settings.domains & SPOOL_NATIVE_STACKS) || native_add_frames(stack, places, epoch)) &&
        python_add_frames(stack, places))
        number = site_define(
            key, SPOOL_RECORD_STACK, &stack->numbered,
            offsetof(struct spool_stack, locations[stack->native_count + stack->python_count]),
            NULL);
    free(places);
    detour_end(detour);
    return number;
}

uint32_t stack_site(void)
{
    const uint32_t seen = atomic_load_explicit(&notices, memory_order_relaxed);
    if (UNLIKELY(seen != atomic_load_explicit(&heeded, memory_order_acquire)))
        look_at_libraries(seen);
    const uint64_t epoch = atomic_load_explicit(&unloads, memory_order_relaxed);
    const uint64_t native = settings.domains & SPOOL_NATIVE_STACKS ? native_key(epoch) : 0,
                   python = python_key(),
                   key = site_mix(site_mix(SPOOL_RECORD_STACK, native), python);
    const uint32_t number = native || python ? site_find(key) : 0;
    return number || !(native || python) ? number : define_stack(key, epoch);
}
