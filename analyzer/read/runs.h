/* The traces in a folder one by one, for those who do not want them joined. */
#ifndef RTL_READ_RUNS_H
#define RTL_READ_RUNS_H

#include "model/trace.h"

/* One process's files: most formats have one. */
struct rtl_run_files {
    const char *const *paths;
    size_t count;
    const struct rtl_reader *reader; /* NULL if it is not known yet */
};

/* A zeroed list is empty. */
struct rtl_run_list {
    RTL_ARRAY(struct rtl_run_files) runs;
    struct rtl_arena arena;
    RTL_ARRAY(const char *) problems; /* with files that could not be looked at */
};

/* Adds a file, or the traces that reading a folder would join. Errors name `path`. */
bool rtl_run_list_add(struct rtl_run_list *list, const char *path, struct rtl_error *err);
void rtl_run_list_free(struct rtl_run_list *list);

/* As rtl_trace_read_without, but the caller destroys `*trace` whatever the outcome. */
bool rtl_run_read(const struct rtl_run_files *run, unsigned unwanted, struct rtl_trace **trace,
                  struct rtl_error *err);

#endif
