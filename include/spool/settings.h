/* The variables through which users and `rtl trace` set up the tracer, and how both read them. */
#ifndef RTL_SPOOL_SETTINGS_H
#define RTL_SPOOL_SETTINGS_H

#include "spool/domains.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/utsname.h>

#define SPOOL_ENV_JOB "RTL_JOB" /* the job's folder, set by `rtl trace` */
#define SPOOL_ENV_RUN "RTL_RUN" /* set by the first preloaded process for its descendants */
#define SPOOL_ENV_METRICS_ONLY "RTL_METRICS_ONLY"
#define SPOOL_DEFAULT_OUTPUT "trace.db"
#define SPOOL_DEFAULT_SIZE (UINT64_C(256) << 20)
#define SPOOL_LEAST_SIZE (UINT64_C(1) << 20)
#define SPOOL_MODE_CHOICES "lite, standard, full or hip"

/* An empty variable counts as not set. */
static inline const char *spool_variable(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

/* A tracer starts `rtl collect OUTPUT RUN`, which answers on its stdout with one of these bytes. */
#define SPOOL_COLLECT_COMMAND "collect"
enum { SPOOL_REPLY_FOLDER = '+', SPOOL_REPLY_FAILURE = '-' }; /* then the folder, or the reason */

enum spool_mode { SPOOL_MODE_LITE, SPOOL_MODE_STANDARD, SPOOL_MODE_FULL, SPOOL_MODE_COUNT };
#define SPOOL_DEFAULT_MODE SPOOL_MODE_FULL

static inline const char *spool_mode_name(uint32_t mode)
{
    static const char *const names[] = {"lite", "standard", "full"};
    return mode < SPOOL_MODE_COUNT ? names[mode] : "";
}

/* `default` and `hip` are rocm-trace-lite's spellings. */
static inline bool spool_parse_mode(const char *text, enum spool_mode *mode, unsigned *domains)
{
    bool hip = strcasecmp(text, "hip") == 0;
    if (hip)
        *domains |= SPOOL_HIP_RUNTIME;
    if (hip || strcasecmp(text, "default") == 0)
        text = "standard";
    for (enum spool_mode known = 0; known < SPOOL_MODE_COUNT; known++)
        if (strcasecmp(text, spool_mode_name(known)) == 0) {
            *mode = known;
            return true;
        }
    return false;
}

/* All that a process records, given the domains that were asked for. */
static inline unsigned spool_domains_in_mode(enum spool_mode mode, unsigned asked)
{
    if (asked & SPOOL_STACKS)
        asked |= SPOOL_ALLOCATION | (asked & SPOOL_NO_HIP_WORK ? 0 : SPOOL_HIP_WORK);
    if (mode == SPOOL_MODE_LITE)
        return asked;
    return asked | (asked & SPOOL_NO_MEMORY_COPY ? 0 : SPOOL_MEMORY_COPY) |
           (asked & SPOOL_NO_HIP_WORK ? 0 : SPOOL_HIP_WORK | SPOOL_SHAPES) |
           (asked & SPOOL_NO_RCCL_WORK ? 0 : SPOOL_RCCL_WORK);
}

/* Reads "65536", "64M", "1.5GB" or "2 GiB". Units are powers of 1024. Free of the locale. */
static inline bool spool_parse_size(const char *text, uint64_t *bytes)
{
    static const char units[] = "kmgt";
    double value = 0, place = 1;
    if (*text < '0' || *text > '9')
        return false;
    for (; *text >= '0' && *text <= '9'; text++)
        value = value * 10 + (*text - '0');
    if (*text == '.')
        for (text++; *text >= '0' && *text <= '9'; text++)
            value += (*text - '0') * (place /= 10);
    text += strspn(text, " ");
    const char *unit = *text ? strchr(units, *text | ' ') : NULL;
    if (unit) {
        value *= (double)(UINT64_C(1) << 10 * (unit - units + 1));
        text += 1 + (strcasecmp(text + 1, "ib") == 0);
    }
    if ((*text && strcasecmp(text, "b") != 0) || value >= 0x1p62)
        return false;
    *bytes = (uint64_t)value;
    return true;
}

/* Replaces %p with the pid, %h with the host's name and %% with %. False if the result does not
 * fit. */
static inline bool spool_expand_output(const char *pattern, int pid, char *path, size_t size)
{
    size_t used = 0;
    for (const char *at = pattern; *at && used < size; at++) {
        if (at[0] == '%' && at[1] == 'p') {
            used += (size_t)snprintf(path + used, size - used, "%d", pid);
            at++;
        } else if (at[0] == '%' && at[1] == 'h') {
            struct utsname system = {0};
            uname(&system);
            used += (size_t)snprintf(path + used, size - used, "%s", system.nodename);
            at++;
        } else {
            at += at[0] == '%' && at[1] == '%';
            path[used++] = *at;
        }
    }
    if (used >= size)
        return false;
    path[used] = '\0';
    return true;
}

#define SPOOL_ENV_TOOLS "HSA_TOOLS_LIB"
/* Unless this is 1, a runtime that has found rocprofiler-register silently loads no tool. */
#define SPOOL_ENV_OLD_TOOLS "HSA_TOOLS_ROCPROFILER_V1_TOOLS"

/*
 * Makes the HSA runtime load `library` before the user's own tools: the first tool's handler is the
 * last to see a packet, so no other can move its signal. The runtime loads a library once, even if
 * it is listed twice. `set` is setenv.
 */
static inline bool spool_announce_tool(const char *library, __typeof__(setenv) *set)
{
    const char *allowed = getenv(SPOOL_ENV_OLD_TOOLS), *tools = spool_variable(SPOOL_ENV_TOOLS);
    if ((!allowed || strcmp(allowed, "1") != 0) && set(SPOOL_ENV_OLD_TOOLS, "1", 1) != 0)
        return false;
    const char *quote = strchr(library, ' ') ? "\"" : "";
    const size_t length = strlen(library) + 2 * strlen(quote);
    char *list;
    if (asprintf(&list, "%s%s%s%s%s", quote, library, quote, tools ? " " : "", tools ? tools : "") <
        0)
        return false;
    const bool is_first =
        tools && strncmp(tools, list, length) == 0 && (!tools[length] || tools[length] == ' ');
    const bool done = is_first || set(SPOOL_ENV_TOOLS, list, 1) == 0;
    free(list);
    return done;
}

#endif
