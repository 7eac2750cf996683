/* The RTL_ variables, read once, when the process first has something to record. */
#include "core/settings.h"

#include "core/common.h"
#include "core/log.h"

#include <dlfcn.h>
#include <limits.h>

struct settings settings;

static void read_variables(void)
{
    const char *mode = spool_variable("RTL_MODE"), *domains = spool_variable("RTL_TRACE");
    const char *size = spool_variable("RTL_SPOOL_SIZE"), *debug = spool_variable("RTL_DEBUG");
    const char *metrics = spool_variable(SPOOL_ENV_METRICS_ONLY);
    settings.mode = SPOOL_DEFAULT_MODE;
    if (mode && !spool_parse_mode(mode, &settings.mode, &settings.domains))
        log_line("RTL_MODE is '%s', not " SPOOL_MODE_CHOICES "; tracing in %s mode", mode,
                 spool_mode_name(settings.mode));
    if (domains && !spool_parse_domains(domains, &settings.domains))
        log_line("RTL_TRACE is '%s'; only " SPOOL_DOMAIN_CHOICES " are known", domains);
    /* For the metric of memory. The collector refuses a value that is neither true nor false. */
    if (metrics && !strchr("0fFnN", *metrics) && strcasecmp(metrics, "off") != 0)
        settings.domains |= SPOOL_ALLOCATION;
    settings.domains = spool_domains_in_mode(settings.mode, settings.domains);
    if (size &&
        (!spool_parse_size(size, &settings.spool_bytes) || settings.spool_bytes < SPOOL_LEAST_SIZE))
        log_line("RTL_SPOOL_SIZE is '%s', not a size of 1M or more; using the default", size);
    if (settings.spool_bytes < SPOOL_LEAST_SIZE)
        settings.spool_bytes = SPOOL_DEFAULT_SIZE;
    if (debug && *debug >= '1' && *debug <= '9')
        settings.debug = (unsigned)(*debug - '0');
}

void settings_load(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_variables);
}

static char library_path[PATH_MAX];

static void find_library(void)
{
    Dl_info library;
    if (!dladdr(library_path, &library) || !realpath(library.dli_fname, library_path))
        library_path[0] = '\0';
}

const char *settings_library_path(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_library);
    return library_path[0] ? library_path : NULL;
}
