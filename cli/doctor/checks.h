/* What would stop tracing on this machine, found without running anything. */
#ifndef RTL_CLI_DOCTOR_CHECKS_H
#define RTL_CLI_DOCTOR_CHECKS_H

#include "base/array.h"
#include "base/error.h"

enum verdict { VERDICT_OK, VERDICT_WARNING, VERDICT_FAILURE, VERDICT_SKIPPED };

struct check {
    enum verdict verdict;
    const char *subject; /* static */
    char text[1024];
};

struct checks {
    RTL_ARRAY(struct check) list;
    bool out_of_memory;
};

/* `subject` must be static. A lack of memory is noted in `checks`. */
RTL_PRINTF(4)
void checks_add(struct checks *checks, enum verdict verdict, const char *subject,
                const char *format, ...);

/* The first two return whether the machine could run the self-test, as far as they can tell. */
bool check_installation(struct checks *checks);
bool check_driver(struct checks *checks);
void check_variables(struct checks *checks);
void check_spool(struct checks *checks);

#endif
