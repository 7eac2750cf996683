/* The variables under which a command loads the tracer and finds its job. */
#include "launch/environment.h"

#include "launch/plan.h"
#include "spool/settings.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <unistd.h>

#define PRELOAD_SEPARATORS " :"

const char *environment_tracer(struct rtl_error *err)
{
    static char tracer[PATH_MAX];
    char program[PATH_MAX], wanted[PATH_MAX + 32];
    if (!realpath("/proc/self/exe", program)) {
        rtl_error_set_errno(err, "/proc/self/exe: cannot tell where rtl is installed");
        return NULL;
    }
    *strrchr(program, '/') = '\0';
    snprintf(wanted, sizeof wanted, "%s/../lib/librtl.so", program);
    if (realpath(wanted, tracer))
        return tracer;
    rtl_error_set(err, "%s: %s; build rtl with the HSA headers (libhsa-runtime-dev) to get it",
                  wanted, strerror(errno));
    return NULL;
}

bool environment_check(struct rtl_error *err)
{
    const char *mode = spool_variable("RTL_MODE"), *list = spool_variable("RTL_TRACE");
    const char *size = spool_variable("RTL_SPOOL_SIZE");
    enum spool_mode known;
    unsigned domains = 0;
    uint64_t bytes;
    if (mode && !spool_parse_mode(mode, &known, &domains))
        return rtl_fail(err, "RTL_MODE: unknown mode '%s'; choose " SPOOL_MODE_CHOICES, mode);
    if (list && !spool_parse_domains(list, &domains))
        return rtl_fail(err, "RTL_TRACE: '%s' is not a list of " SPOOL_DOMAIN_CHOICES, list);
    if (size && (!spool_parse_size(size, &bytes) || bytes < SPOOL_LEAST_SIZE))
        return rtl_fail(err, "RTL_SPOOL_SIZE: '%s' is not a size of 1M or more", size);
    return true;
}

static bool append(const char *name, const char *separator, const char *item)
{
    const char *old = spool_variable(name);
    char *list;
    if (asprintf(&list, "%s%s%s", old ? old : "", old ? separator : "", item) < 0)
        return false;
    bool done = setenv(name, list, 1) == 0;
    free(list);
    return done;
}

static const char *const kokkos_variables[] = {"KOKKOS_TOOLS_LIBS", "KOKKOS_PROFILE_LIBRARY"};

const char *environment_kokkos_tool(void)
{
    for (size_t i = 0; i < RTL_COUNT(kokkos_variables); i++)
        if (spool_variable(kokkos_variables[i]))
            return kokkos_variables[i];
    return NULL;
}

static bool preload_first(const char *library)
{
    const char *old = spool_variable("LD_PRELOAD");
    char *list;
    if (asprintf(&list, "%s%s%s", library, old ? ":" : "", old ? old : "") < 0)
        return false;
    const bool done = setenv("LD_PRELOAD", list, 1) == 0;
    free(list);
    return done;
}

bool environment_choose(const struct plan *plan, struct rtl_error *err)
{
    const struct trace_args *args = plan->args;
    const char *tracer = environment_tracer(err);
    char domains[SPOOL_DOMAIN_LIST_BYTES];
    if (!tracer)
        return false;
    spool_list_domains(plan->domains | plan->withheld, domains);
    bool done = (!plan->mode || setenv("RTL_MODE", plan->mode, 1) == 0) &&
                (*domains ? setenv("RTL_TRACE", domains, 1) : unsetenv("RTL_TRACE")) == 0 &&
                unsetenv(SPOOL_ENV_METRICS_ONLY) == 0 && /* RTL_TRACE has what it adds */
                (args->log_level < LOG_TRACE || setenv("RTL_DEBUG", "1", 0) == 0);
    for (size_t i = 0; done && plan->kokkos && i < RTL_COUNT(kokkos_variables); i++)
        done = setenv(kokkos_variables[i], tracer, 1) == 0;
    for (size_t i = args->preload.count; done && i--;)
        done = preload_first(args->preload.items[i]);
    return done || rtl_fail_memory(err);
}

bool environment_join_aloud(const char *folder)
{
    static const char *const prefixes[] = {"RTL_", "HSA_TOOLS_", "KOKKOS_",
                                           "LD_PRELOAD=", "ASAN_OPTIONS="};
    if (!environment_join(folder))
        return false;
    for (char **entry = environ; *entry; entry++)
        for (size_t i = 0; i < RTL_COUNT(prefixes); i++)
            if (strncmp(*entry, prefixes[i], strlen(prefixes[i])) == 0)
                cli_say("%s", *entry);
    return true;
}

bool environment_join(const char *folder)
{
    struct rtl_error unused;
    const char *tracer = environment_tracer(&unused), *preloaded = spool_variable("LD_PRELOAD");
    char link[PATH_MAX + 16];
    if (!tracer || setenv(SPOOL_ENV_JOB, folder, 1) != 0 || !spool_announce_tool(tracer, setenv))
        return false;
    /* LD_PRELOAD has no way to quote, so such a path is reached through a link. */
    snprintf(link, sizeof link, "%s/librtl.so", folder);
    if (strpbrk(tracer, PRELOAD_SEPARATORS) && symlink(tracer, link) == 0)
        tracer = link;
    /* A program built with AddressSanitizer refuses to start if anything is preloaded. */
    const char *sanitizer = spool_variable("ASAN_OPTIONS");
    if (!(sanitizer && strstr(sanitizer, "verify_asan_link_order")) &&
        !append("ASAN_OPTIONS", ":", "verify_asan_link_order=0"))
        return false;
    /* After the user's own, since a sanitizer's runtime must come first. */
    return (preloaded && strstr(preloaded, tracer)) || append("LD_PRELOAD", ":", tracer);
}

static bool has_variable(int pid, const char *wanted)
{
    char path[64], *entry = NULL;
    size_t size = 0;
    bool found = false;
    snprintf(path, sizeof path, "/proc/%d/environ", pid);
    FILE *file = fopen(path, "re");
    while (file && !found && getdelim(&entry, &size, '\0', file) > 0)
        found = strcmp(entry, wanted) == 0;
    if (file)
        fclose(file);
    free(entry);
    return found;
}

unsigned environment_count_members(const char *folder)
{
    char wanted[PATH_MAX + 16];
    unsigned count = 0;
    snprintf(wanted, sizeof wanted, SPOOL_ENV_JOB "=%s", folder);
    DIR *processes = opendir("/proc");
    for (const struct dirent *entry; processes && (entry = readdir(processes));) {
        const int pid = (int)strtol(entry->d_name, NULL, 10);
        count += pid > 0 && has_variable(pid, wanted);
    }
    if (processes)
        closedir(processes);
    return count;
}
