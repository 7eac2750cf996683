/* The folders of this user's running jobs, through /proc. */
#ifndef RTL_COLLECTOR_JOB_FIND_H
#define RTL_COLLECTOR_JOB_FIND_H

#include "base/array.h"
#include "base/error.h"

#include <limits.h>

/* By the pid of `rtl trace`, of its command, or of any process below. An error says what to do. */
bool find_job_of(int pid, char folder[PATH_MAX], struct rtl_error *err);

/* As the process was started with it. */
bool find_variable_of(int pid, const char *name, char value[PATH_MAX]);

typedef void job_visitor(void *context, const char *folder);

/* Each job that has a collector, perhaps more than once. */
void find_each_job(job_visitor *visit, void *context);
/* Also those with a /dev/shm of their own, whose folders are then reached through /proc. */
void find_each_job_in_containers_too(job_visitor *visit, void *context);

#endif
