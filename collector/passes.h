/* Finished databases of one program, each with some of its hardware counters, become one. */
#ifndef RTL_COLLECTOR_PASSES_H
#define RTL_COLLECTOR_PASSES_H

#include "base/error.h"

#include <stddef.h>

/* Each counter goes to the same launch, by count, of the same kernel and grid on the same GPU. */
bool passes_join(const char *database, const char *pass, size_t number, struct rtl_error *err);

/*
 * Adds the `derived` counters whose inputs came from several passes. Then, unless `kept` is NULL,
 * it drops all counters but those.
 */
bool passes_finish(const char *database, const char *derived, const char *const *kept, size_t count,
                   struct rtl_error *err);

#endif
