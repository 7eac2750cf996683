/*
 * A lookup in a library's own handle passes by our exports, which is how ctypes and Triton call
 * HIP. And a global lookup must not find a function of ours where its library has none.
 */
#include "api/absent.h"
#include "api/frame.h"
#include "api/plans.h"
#include "api/roctx.h"
#include "core/loader.h"
#include "sites/stacks.h"

#include <dlfcn.h>

static void *find_call(void *handle, const char *name)
{
    const unsigned row = (unsigned)call_row_of(name);
    const void *ours = call_exports + (size_t)row * CALL_EXPORT_BYTES;
    void *found = loader_real_dlsym()(handle, name);
    if (found == ours && handle == RTLD_DEFAULT && !loader_real_dlsym()(RTLD_NEXT, name))
        found = loader_find_beside(__builtin_return_address(0), name);
    if (found == ours || (!found && handle == RTLD_DEFAULT))
        found = loader_real_dlsym()(RTLD_NEXT, name); /* last, so that a failure sets dlerror */
    return found ? call_stand_in(row, found) : NULL;
}

static void *find_roctx(void *handle, const char *name)
{
    void *found = loader_real_dlsym()(handle, name);
    return found ? roctx_stand_in(name, found) : NULL;
}

/* Picks the function that entries.S jumps to. Sanitizers call it before they are ready. */
UNSANITIZED dlsym_function *dlsym_choose(void *handle, const char *name)
{
    if (handle == RTLD_NEXT)
        return loader_real_dlsym();
    /* This is how a program first reaches into a library that it has opened. */
    if (handle != RTLD_DEFAULT)
        absent_clear_references();
    stacks_notice_libraries();
    if (begins_with(name, "roctx") && handle != RTLD_DEFAULT)
        return find_roctx;
    return call_may_be_exported(name) && call_row_of(name) >= 0 ? find_call : loader_real_dlsym();
}

static const void *behind_export(const void *address)
{
    const int row = call_row_at(address);
    const struct call_plan *plan = row < 0 ? NULL : call_plan_of((unsigned)row);
    return plan ? plan->real : address;
}

#define REAL(name, version) ((__typeof__(name) *)dlvsym(RTLD_NEXT, #name, version))

/* RCCL, and programs that look for ROCm's folder, ask which file a function of its lies in. */
EXPORT int dladdr(const void *address, Dl_info *info)
{
    static __typeof__(dladdr) *_Atomic real;
    if (!real)
        real = REAL(dladdr, "GLIBC_2.2.5");
    return real(behind_export(address), info);
}

EXPORT int dladdr1(const void *address, Dl_info *info, void **more, int flags)
{
    static __typeof__(dladdr1) *_Atomic real;
    if (!real)
        real = REAL(dladdr1, "GLIBC_2.3.3");
    return real(behind_export(address), info, more, flags);
}
