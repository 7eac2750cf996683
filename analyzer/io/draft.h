/*
 * A file that is written under a temporary name and appears whole, by rename, or not at
 * all. For libraries that want a path (SQLite); io/output.h writes bytes.
 */
#ifndef RTL_IO_DRAFT_H
#define RTL_IO_DRAFT_H

#include "base/error.h"

struct rtl_draft {
    char *path;      /* where it will appear */
    char *temporary; /* where to write: `path` itself if that is a pipe or device */
    int fd;          /* open for writing on `temporary` */
    bool in_place;
};

/* Refuses a `path` that is the file `input` (which may be NULL). Errors name `path`. */
bool rtl_draft_begin(struct rtl_draft *draft, const char *path, const char *input,
                     struct rtl_error *err);
/* Either ends the draft. Discarding one that is zeroed, failed or committed does nothing. */
bool rtl_draft_commit(struct rtl_draft *draft, struct rtl_error *err);
void rtl_draft_discard(struct rtl_draft *draft);

/*
 * A temporary folder beside `path`, for a library that makes files of its own. Move out of
 * `temporary` what is to stay, and then discard the draft.
 */
bool rtl_draft_begin_folder(struct rtl_draft *draft, const char *path, struct rtl_error *err);

/*
 * Renames a finished file, once it is on the disk and has the mode of the one that it replaces.
 * False with errno set.
 */
bool rtl_put_in_place(const char *finished, const char *path);
/* Gives `path` the mode, owner and group of `model`, if that exists. */
void rtl_copy_access(const char *model, const char *path);
/* SQLite would apply to a new database those that were left by the one that it replaces. */
void rtl_remove_journals(const char *database);

/* Fails if `path` exists and is `input` (which may be NULL), or lies in that folder. */
bool rtl_check_not_input(const char *path, const char *input, struct rtl_error *err);

/* Removes every temporary file. For a signal handler that is about to end the process. */
void rtl_draft_remove_all(void);

/* TMPDIR, or /tmp. */
const char *rtl_temporary_folder(void);

/* Creates a folder and its parents, as mkdir -p does. */
bool rtl_make_folder(const char *path, struct rtl_error *err);

#endif
