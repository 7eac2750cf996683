/* One trace format. Each has a row in the table of read/readers.c. */
#ifndef RTL_READ_READER_H
#define RTL_READ_READER_H

#include "model/trace.h"

struct rtl_input;
struct rtl_database;

/* A reader takes streams or databases. Its errors do not name the file. */
struct rtl_reader {
    const char *format; /* becomes the trace's, unless the reader sets a more exact one */
    bool is_guess;      /* takes what no other reader does, so a folder is not searched with it */

    /* Looks at the input's first window and consumes nothing. */
    bool (*recognise)(const struct rtl_input *input);
    bool (*read)(struct rtl_input *input, struct rtl_trace *trace, struct rtl_error *err);

    /* For a format that spreads a run over several files; else NULL. Files whose paths agree in
     * their first `run_name_size` bytes are read together. */
    size_t (*run_name_size)(const char *path);
    bool (*read_run)(const char *const *paths, size_t count, struct rtl_trace *trace,
                     struct rtl_error *err);

    bool (*recognise_database)(const struct rtl_database *database);
    /* One that sets the trace's source takes the database, and leaves *database NULL. */
    bool (*read_database)(struct rtl_database **database, struct rtl_trace *trace,
                          struct rtl_error *err);
};

/* In the order in which they are tried, which puts a run's fullest format first; ends with NULL. */
extern const struct rtl_reader *const rtl_readers[];

#endif
