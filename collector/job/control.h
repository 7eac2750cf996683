/* Steering a running job through its job file. */
#ifndef RTL_COLLECTOR_JOB_CONTROL_H
#define RTL_COLLECTOR_JOB_CONTROL_H

#include "collector/job/folder.h"
#include "collector/log.h"

/* Maps a running job's file. It fails if the job has ended. */
bool control_open(struct job_folder *folder, const char *path, struct rtl_error *err);

/* Switches recording on, until this process has ended its attachment or died. */
void control_attach(struct job_folder *folder);
/* Pauses the job again if no other process is attached, and says whether it did. */
bool control_end_attachment(struct job_folder *folder);
/* For good, whoever is attached. */
void control_switch(struct job_folder *folder, bool on);

enum control_dump { CONTROL_DUMPED, CONTROL_JOB_ENDED, CONTROL_FAILED };

/* Has the collector write all that it holds to `path`, and waits for that. */
enum control_dump control_dump(struct job_folder *folder, const char *path, collector_logger *say,
                               struct rtl_error *err);

/* Whether its collector still works. */
bool control_job_lives(const struct job_folder *folder);

#endif
