/*
 * Where SQLite writes an export. It needs a real file, so for standard output, a
 * pipe or a name that ends in ".gz" the database is built in the temporary folder and then copied.
 */
#ifndef RTL_EXPORT_DATABASE_FILE_H
#define RTL_EXPORT_DATABASE_FILE_H

#include "io/output.h"

struct rtl_database_file {
    struct rtl_draft draft; /* open its `temporary` */
    struct rtl_output copy;
};

/* These behave as those of io/draft.h. Close the database before the commit. */
bool rtl_database_file_begin(struct rtl_database_file *file, const char *path, const char *input,
                             struct rtl_error *err);
bool rtl_database_file_commit(struct rtl_database_file *file, struct rtl_error *err);
void rtl_database_file_discard(struct rtl_database_file *file);

#endif
