/*
 * The traced command. It shares our terminal and process group, and is forked before
 * anything is changed in this process, so that it inherits just what it would have untraced.
 */
#ifndef RTL_CLI_LAUNCH_CHILD_H
#define RTL_CLI_LAUNCH_CHILD_H

#include "base/error.h"

#include <sys/types.h>

struct child {
    pid_t pid;
    int gate; /* it waits here until the job is ready */
    bool ended;
    int status; /* as a shell gives it */
};

/* `prepare` runs in the child, just before the command, and is given the job's folder. */
bool child_fork(struct child *child, char **command, bool (*prepare)(const char *folder),
                struct rtl_error *err);

/* Lets the command start. If it cannot, `status` is 126 or 127. */
bool child_release(struct child *child, const char *program, const char *folder,
                   struct rtl_error *err);
void child_cancel(struct child *child);

/* Does not wait. */
bool child_has_ended(struct child *child);

/* Waits, passing signals on, and returns the status. `words` are as for signals_prepare. */
int child_await(struct child *child, char **words);

/* A command that is not traced by us, from its start to its status. */
int child_run(char **command, char **words, struct rtl_error *err);

#endif
