/* One opened input and the reader that knows it. For the rest of read/. */
#ifndef RTL_READ_FILE_H
#define RTL_READ_FILE_H

#include "read/reader.h"
#include "sqlite/database.h"

struct rtl_file {
    struct rtl_input *input;
    struct rtl_database *database;   /* if that is what the input holds */
    const struct rtl_reader *reader; /* NULL if none recognises it */
    size_t rank;                     /* the reader's place in rtl_readers */
};

/* Errors do not name the file. Close it whatever the result. */
bool rtl_file_open(struct rtl_file *file, const char *path, struct rtl_error *err);
/* Its two halves, for those who may not need to know the format. The second may give NULL. */
bool rtl_file_open_unrecognised(struct rtl_file *file, const char *path, struct rtl_error *err);
const struct rtl_reader *rtl_file_reader(const struct rtl_file *file, size_t *rank);
void rtl_file_close(struct rtl_file *file);

/* Opens, reads and closes. */
bool rtl_file_read_path(const char *path, struct rtl_trace *trace, struct rtl_error *err);

/* Reads the files of one run, in a format that has several. */
bool rtl_file_read_set(const struct rtl_reader *reader, const char *const *paths, size_t count,
                       struct rtl_trace *trace, struct rtl_error *err);

/* Says what a file that no reader knows seems to be, and what to do about it. Returns false. */
bool rtl_file_explain(const struct rtl_file *file, struct rtl_error *err);

#endif
