/* Whether a launch is among those that the user asked for, by name and by its number. */
#include "hsa/filter.h"

#include "core/common.h"
#include "core/definitions.h"
#include "core/job.h"
#include "counters/devices.h"
#include "spool/demangle.h"
#include "spool/pattern.h"

#include <signal.h>
#include <stdlib.h>

enum { STACK_BYTES = 8 << 20 };

bool filter_is_on;
static pcre2_code *include, *exclude, *counted, *waiting;

static void compile(pcre2_code **pattern, const char *text)
{
    int error;
    if (*text && !*pattern && !(*pattern = spool_pattern_compile(text, &error)))
        note("cannot compile the pattern '%.200s'; kernels are not filtered by it", text);
}

void filter_install(void)
{
    compile(&include, job->filters.include);
    compile(&exclude, job->filters.exclude);
    if (counting) {
        compile(&counted, counting->include);
        compile(&waiting, counting->waiting);
    }
    filter_is_on = include || exclude || counting || job->filters.range_count;
}

/* A kernel is kept if the search is given up. */
static bool passes(const pcre2_code *pattern, const char *name, bool must_match)
{
    if (!pattern)
        return true;
    pcre2_match_data *match = pcre2_match_data_create(1, NULL);
    const int status =
        pcre2_match(pattern, (PCRE2_SPTR)name, PCRE2_ZERO_TERMINATED, 0, 0, match, NULL);
    pcre2_match_data_free(match);
    if (status >= 0 || status == PCRE2_ERROR_NOMATCH)
        return (status >= 0) == must_match;
    note("a kernel filter is too costly to search for in '%.200s', which is recorded", name);
    return true;
}

static void *judge(void *context)
{
    struct kernel_address *address = context;
    const struct spool_symbol *symbol = address->symbol;
    char *name = strdup(symbol ? symbol->name : SPOOL_UNKNOWN_KERNEL), *demangled = NULL;
    const size_t length = name ? strlen(name) : 0;
    if (length > 3 && strcmp(name + length - 3, ".kd") == 0)
        name[length - 3] = '\0';
    if (name && job->filters.naming != SPOOL_MANGLED)
        demangled = spool_demangle(name);
    char *shown = demangled ? demangled : name;
    const bool waits = !shown || !passes(waiting, shown, false);
    if (shown && job->filters.naming == SPOOL_TRUNCATED)
        spool_truncate_name(shown);
    address->counting = shown && !passes(counted, shown, true) ? KERNEL_NOT_ASKED_FOR
                        : waits                                ? KERNEL_COLLECTIVE
                                                               : KERNEL_COUNTED;
    address->verdict = !shown || (passes(include, shown, true) && passes(exclude, shown, false))
                           ? KERNEL_PASSES
                           : KERNEL_FAILS;
    free(demangled);
    free(name);
    return NULL;
}

/* On a thread of its own, since the program's may have little stack. */
static COLD void judge_apart(struct kernel_address *address)
{
    const struct detour detour = detour_begin();
    pthread_attr_t attributes;
    pthread_t thread;
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    if (pthread_create(&thread, &attributes, judge, address) == 0)
        pthread_join(thread, NULL);
    pthread_attr_destroy(&attributes);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    detour_end(detour);
}

bool filter_admits(uint64_t kernel_object)
{
    const struct spool_filters *filters = &job->filters;
    struct kernel_address *address =
        handle_map_get(&kernel_addresses, kernel_object, sizeof *address);
    if (!address)
        return true;
    if (UNLIKELY(address->verdict == KERNEL_UNJUDGED) && (include || exclude || counting))
        judge_apart(address);
    if (address->verdict == KERNEL_FAILS || !filters->range_count)
        return address->verdict != KERNEL_FAILS;
    const uint64_t launch = ++address->launches;
    for (uint32_t i = 0; i < filters->range_count && i < SPOOL_MOST_RANGES; i++)
        if (launch >= filters->ranges[i].first && launch <= filters->ranges[i].last)
            return true;
    return false;
}

enum kernel_counting filter_counts(uint64_t kernel_object)
{
    const struct kernel_address *address = handle_map_find(&kernel_addresses, kernel_object);
    return address && address->verdict == KERNEL_PASSES ? address->counting : KERNEL_COLLECTIVE;
}
