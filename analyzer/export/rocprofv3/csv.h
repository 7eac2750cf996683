/* The parts of the exporter of rocprofv3's CSV files. */
#ifndef RTL_EXPORT_ROCPROFV3_CSV_H
#define RTL_EXPORT_ROCPROFV3_CSV_H

#include "export/export.h"
#include "export/rocprofv3/stats.h"
#include "syntax/csv_writer.h"

struct v3_csv_file {
    const char *path, *header;
    bool is_open;
    struct rtl_output out;
};

/* A list's number is that of its trace file. Its statistics are V3_LISTS further on. */
enum {
    V3_AGENT_FILE = 2 * V3_LISTS,
    V3_DOMAIN_FILE,
    V3_COUNTER_FILE,
    V3_HOST_TRAP_FILE,
    V3_STOCHASTIC_FILE,
    V3_FILES
};

struct v3_csv {
    struct rtl_trace *trace;
    struct v3_numbers numbers;
    enum rtl_csv_files wanted;
    struct rtl_agent_naming agents;
    bool to_terminal;
    struct v3_csv_file files[V3_FILES]; /* one with no path is not part of this export */
    struct v3_stats stats[V3_LISTS], domains;
    rtl_str domain_names[V3_LISTS];
    struct rtl_csv_writer writer;
    struct rtl_arena arena;
};

/* csv_files.c. Naming fails if any file of the set is the input. */
bool v3_csv_name_files(struct v3_csv *csv, const char *path, struct rtl_error *err);
/* Opens the file, with its header, the first time. NULL if that or an earlier write failed. */
struct rtl_output *v3_csv_output(struct v3_csv *csv, int file, struct rtl_error *err);
bool v3_csv_commit(struct v3_csv *csv, const struct rtl_export_options *options,
                   struct rtl_error *err);
void v3_csv_put_text(struct v3_csv *csv, struct rtl_output *out, rtl_str text);

/* Each number follows a comma. */
#define V3_CSV_NUMBERS(out, ...) rtl_csv_put_integers(out, RTL_INTEGERS(__VA_ARGS__))

/* csv_samples.c, after the kernels */
bool v3_csv_write_pc_samples(struct v3_csv *csv, struct rtl_error *err);

/* csv_stats.c */

/* Longest total first. Nothing can be added afterwards. */
void v3_stats_write(struct v3_csv *csv, struct v3_stats *stats, struct rtl_output *out);

#endif
