/* control: steering a running job through its job file. */
#ifndef RTL_COLLECTOR_JOB_CONTROL_H
#define RTL_COLLECTOR_JOB_CONTROL_H

#include "collector/job/folder.h"

bool control_open(struct job_folder *folder, const char *path, struct rtl_error *err);

enum control_dump { CONTROL_DUMPED, CONTROL_JOB_ENDED, CONTROL_FAILED };

/* Has the collector write all that it holds to `path`, and waits for that. */
enum control_dump control_dump(struct job_folder *folder, const char *path, struct rtl_error *err);

/* Whether its collector still works. */
bool control_job_lives(const struct job_folder *folder);

#endif
