/*
 * Jobs clear out their output's folder, with our files in it. Those stay open, and are put
 * back under their names.
 */
#ifndef RTL_COLLECTOR_RESTORE_H
#define RTL_COLLECTOR_RESTORE_H

#include "collector/collector.h"

/* Whether one of the job's files beside the output has been deleted or replaced. */
bool restore_is_needed(const struct collector *collector);

/* Call it after a commit. The folder must exist. */
bool restore_files(struct collector *collector, struct rtl_error *err);

#endif
