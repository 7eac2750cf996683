/* The parts of the exporter of rocprofv3's CSV files. */
#ifndef RTL_EXPORT_ROCPROFV3_CSV_H
#define RTL_EXPORT_ROCPROFV3_CSV_H

#include "export/export.h"
#include "export/rocprofv3/stats.h"
#include "io/output.h"

struct v3_csv_file {
    const char *path, *header;
    bool is_open;
    struct rtl_output out;
};

/* A list's number is that of its trace file. Its statistics are V3_LISTS further on. */
enum { V3_AGENT_FILE = 2 * V3_LISTS, V3_DOMAIN_FILE, V3_COUNTER_FILE, V3_FILES };

struct v3_csv {
    struct rtl_trace *trace;
    struct v3_numbers numbers;
    enum rtl_csv_files wanted;
    struct rtl_agent_naming agents;
    bool to_terminal;
    struct v3_csv_file files[V3_FILES]; /* one with no path is not part of this export */
    struct v3_stats stats[V3_LISTS], domains;
    rtl_str domain_names[V3_LISTS];
    RTL_ARRAY(const char *) cells; /* by string: quoted, and made safe */
    struct rtl_arena arena;
};

/* csv_files.c. Naming fails if any file of the set is the input. */
bool v3_csv_name_files(struct v3_csv *csv, const char *path, struct rtl_error *err);
/* Opens the file, with its header, the first time. NULL if that or an earlier write failed. */
struct rtl_output *v3_csv_output(struct v3_csv *csv, int file, struct rtl_error *err);
bool v3_csv_commit(struct v3_csv *csv, const struct rtl_export_options *options,
                   struct rtl_error *err);
void v3_csv_put_text(struct v3_csv *csv, struct rtl_output *out, rtl_str text);

static inline void v3_csv_put_numbers(struct rtl_output *out, const int64_t *values, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        rtl_output_char(out, ',');
        rtl_output_int(out, values[i]);
    }
}

/* Each number follows a comma. */
#define V3_CSV_NUMBERS(out, ...) v3_csv_put_numbers(out, RTL_INTEGERS(__VA_ARGS__))

/* csv_stats.c */

/* Longest total first. Nothing can be added afterwards. */
void v3_stats_write(struct v3_csv *csv, struct v3_stats *stats, struct rtl_output *out);

#endif
