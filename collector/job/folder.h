/* A job's private folder, and the job file in it that all its processes map. */
#ifndef RTL_COLLECTOR_JOB_FOLDER_H
#define RTL_COLLECTOR_JOB_FOLDER_H

#include "base/error.h"
#include "spool/counters.h"

#include <limits.h>

#define FOLDER_PREFIX "rtl-spool-"

struct job_folder {
    char path[PATH_MAX];
    int fd;                /* of the job file */
    struct spool_job *job; /* NULL unless the folder is open */
};

/* Where a new job's folder would go: RTL_SPOOL_DIR, a roomy /dev/shm, or a safe temporary folder.
 */
const char *folder_root(void);

/* Each makes or opens a job's folder, and maps its job file. Close it whatever the result. */
bool folder_create(struct job_folder *folder, const char *output, struct rtl_error *err);

bool folder_add_counting(struct job_folder *folder, const struct spool_counting *counting,
                         struct rtl_error *err);

enum folder_state { FOLDER_OPEN, FOLDER_GONE, FOLDER_UNUSABLE };
enum folder_state folder_open(struct job_folder *folder, const char *path, struct rtl_error *err);

/* The job file alone, for munmap. NULL on failure. */
const struct spool_job *folder_map_to_read(const char *path, struct rtl_error *err);

/* False if another collector is alive. */
bool folder_own(struct job_folder *folder);

/* Jobs do clean out /dev/shm. True if the folder had been deleted, and is now made again. */
bool folder_mend(struct job_folder *folder);

/* Both accept a folder that is not open. Removing takes all the files in it too. */
void folder_remove(struct job_folder *folder);
void folder_close(struct job_folder *folder);

#endif
