/* The folders of spools whose collector is gone. */
#ifndef RTL_COLLECTOR_JOB_ABANDONED_H
#define RTL_COLLECTOR_JOB_ABANDONED_H

#include "collector/job/folder.h"
#include "collector/log.h"

/* Visits each of this user's. The folder is closed afterwards, if the visitor has not removed it.
 */
void abandoned_each(void (*visit)(void *context, struct job_folder *folder), void *context);

/* Removes those whose trace is finished, or was deleted over a day ago, and names the others. */
void abandoned_tidy(collector_logger *say);

#endif
