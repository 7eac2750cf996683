/* kinds: whether a file that exists is of the kind that is about to be written, and rtl's own. */
#ifndef RTL_FILES_KINDS_H
#define RTL_FILES_KINDS_H

#include "export/export.h"
#include "model/table.h"
#include "read/file.h"

#include <limits.h>

/* From the least to lose to the most. */
enum rtl_occupant { RTL_VACANT, RTL_OURS, RTL_ALIKE, RTL_OTHER };

struct rtl_kind;

struct rtl_found_file {
    const char *path;
    struct rtl_span head; /* its first 64 KB or more, unpacked */
    struct rtl_file file;
};

struct rtl_kind {
    const char *words;  /* "a workbook" */
    const char *ending; /* of its names, where that is more than an extension; or NULL */
    enum rtl_occupant (*judge)(const struct rtl_found_file *found, const struct rtl_kind *kind);
    /* In place of that, for an output of several files. */
    enum rtl_occupant (*judge_set)(const char *path, char culprit[PATH_MAX]);
    const void *detail; /* for `judge` */
};

/* What writing that kind to `path` would replace. `culprit` names the file that decides it. */
enum rtl_occupant rtl_occupant_of(const char *path, const struct rtl_kind *kind,
                                  char culprit[PATH_MAX]);

/* For a kind that only rtl writes, and that always begins with the text in `detail`. */
enum rtl_occupant rtl_judge_by_opening(const struct rtl_found_file *found,
                                       const struct rtl_kind *kind);

/* trace_kinds.c */
extern const struct rtl_kind rtl_kind_database;
const struct rtl_kind *rtl_kind_of_export(const struct rtl_exporter *exporter);

/* report_kinds.c */
extern const struct rtl_kind rtl_kind_workbook, rtl_kind_page, rtl_kind_markdown, rtl_kind_sheets;
struct rtl_kind rtl_kind_of_sheet(const struct rtl_table *table); /* as a CSV file */

#endif
