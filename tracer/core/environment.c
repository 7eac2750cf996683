/* The variables that the HSA runtime, other tools and child processes will read. */
#include "core/environment.h"

#include "core/common.h"
#include "core/loader.h"
#include "core/settings.h"
#include "spool/system.h"

#include <dlfcn.h>
#include <inttypes.h>

/* The C library's: bash has a setenv of its own, which is not ready before its main. */
#define NEXT(name) ((__typeof__(name) *)loader_real_dlsym()(RTLD_NEXT, #name))

/* Processes that change their folder must still agree on the file. */
static void anchor_output(__typeof__(setenv) *set)
{
    const char *output = spool_variable("RTL_OUTPUT");
    char folder[PATH_MAX], path[3 * PATH_MAX];
    if (!output || *output == '/' || strlen(output) >= PATH_MAX || !getcwd(folder, sizeof folder))
        return;
    char *end = path;
    for (const char *at = folder; *at; *end++ = *at++)
        if (*at == '%')
            *end++ = '%';
    snprintf(end, PATH_MAX + 1, "/%s", output);
    set("RTL_OUTPUT", path, 1);
}

static __typeof__(setenv) *_Atomic next_setenv;
static __typeof__(putenv) *_Atomic next_putenv;

/* Looking takes the loader's lock, which a child forked later may find taken for good. */
static void find_next(void)
{
    if (next_setenv)
        return;
    next_putenv = NEXT(putenv);
    next_setenv = NEXT(setenv);
}

static void announce(void)
{
    const char *library = settings_library_path();
    if (library)
        spool_announce_tool(library, next_setenv);
}

void environment_prepare(void)
{
    find_next();
    announce();
    /* rocprofiler-sdk then shares our proxy queues, and leaves us the write index, where we learn
     * who launched a kernel. */
    next_setenv("ROCPROFILER_QUEUE_INTERPOSITION", "0", 0);
    if (spool_variable(SPOOL_ENV_JOB))
        return;
    anchor_output(next_setenv);
    if (!spool_variable(SPOOL_ENV_RUN)) {
        char run[48];
        snprintf(run, sizeof run, "%d-%" PRId64, getpid(), spool_now());
        next_setenv(SPOOL_ENV_RUN, run, 1);
    }
}

/* A program that names its own HSA tools would drop us from the list, or put us after them. */
static int after_change(const char *name, int status)
{
    static const char *const ours[] = {SPOOL_ENV_TOOLS, SPOOL_ENV_OLD_TOOLS};
    for (size_t i = 0; status == 0 && i < COUNT_OF(ours); i++)
        if (strcspn(name, "=") == strlen(ours[i]) && strncmp(name, ours[i], strlen(ours[i])) == 0) {
            const struct detour detour = detour_begin();
            announce();
            detour_end(detour);
        }
    return status;
}

EXPORT int setenv(const char *name, const char *value, int replace)
{
    find_next();
    return after_change(name, next_setenv(name, value, replace));
}

EXPORT int putenv(char *string)
{
    find_next();
    return after_change(string, next_putenv(string));
}
