/*
 * Tells whether the file that an output would replace is of the output's kind, and whether rtl
 * wrote it. Each format describes its own files, by something that every release has written.
 */
#ifndef RTL_TARGETS_KINDS_H
#define RTL_TARGETS_KINDS_H

#include "read/file.h"

#include <limits.h>

/* From the least to lose to the most. */
enum rtl_existing { RTL_NO_FILE, RTL_OUR_FILE, RTL_SAME_KIND, RTL_OTHER_FILE };

struct rtl_file_kind;

struct rtl_found_file {
    const char *path;
    struct rtl_span head; /* its first 64 KB or more, unpacked */
    struct rtl_file file;
};

struct rtl_file_kind {
    const char *words;  /* for a message: "a workbook" */
    const char *ending; /* of its names, where that is more than an extension; or NULL */
    enum rtl_existing (*classify)(const struct rtl_found_file *found,
                                  const struct rtl_file_kind *kind);
    /* In place of that, for an output of several files. */
    enum rtl_existing (*classify_set)(const char *path, char deciding_path[PATH_MAX]);
    const void *detail; /* for `classify` */
};

/* What writing that kind to `path` would replace. A file that cannot be read is someone else's. */
enum rtl_existing rtl_classify_existing(const char *path, const struct rtl_file_kind *kind,
                                        char deciding_path[PATH_MAX]);

/* A `classify` for a kind that only rtl writes, and that begins with the text in `detail`. */
enum rtl_existing rtl_classify_by_opening(const struct rtl_found_file *found,
                                          const struct rtl_file_kind *kind);

/* For a `classify` of traces: the file is of the kind if the reader of `format` knows it. */
enum rtl_existing rtl_classify_trace(const struct rtl_found_file *found, const char *format,
                                     bool is_ours);
/* Whether it is a database in which this query finds a row. */
bool rtl_found_has_row(const struct rtl_found_file *found, const char *sql);

#endif
