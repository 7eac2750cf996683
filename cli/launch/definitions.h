/* The file of -E: more counters, in either of rocprofv3's layouts. */
#ifndef RTL_CLI_LAUNCH_DEFINITIONS_H
#define RTL_CLI_LAUNCH_DEFINITIONS_H

#include "analysis/counters/catalog.h"
#include "base/error.h"

#include <cjson/cJSON.h>

/* Adds those of the catalog's GPU. They borrow from `*document`, which the caller deletes. */
bool definitions_read(const char *path, struct rtl_counter_catalog *catalog, cJSON **document,
                      struct rtl_error *err);

#endif
