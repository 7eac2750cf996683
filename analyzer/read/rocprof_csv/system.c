/* rocprof-compute's sysinfo.csv, whose one row describes the GPUs of a workload. */
#include "read/rocprof_csv/table.h"

#include <limits.h>
#include <stdio.h>
#include <unistd.h>

enum { MOST_UNITS = 1 << 16 };

static bool is_header(const struct rtl_csv *csv)
{
    return rtl_csv_column(csv, "gpu_arch") >= 0;
}

static uint32_t count_in(struct rtl_csv *csv, int column)
{
    const int64_t count = rtl_csv_integer_or(csv, column, 0);
    return count > 0 && count < MOST_UNITS ? (uint32_t)count : 0;
}

static bool read_row(struct csv_table *table, struct rtl_error *err)
{
    struct rtl_trace *trace = table->run->trace;
    struct rtl_csv *csv = &table->csv;
    const int architecture = rtl_csv_column(csv, "gpu_arch"),
              model = rtl_csv_column(csv, "gpu_model"), units = rtl_csv_column(csv, "cu_per_gpu"),
              chiplets = rtl_csv_column(csv, "num_xcd");
    bool ok = true;
    if (!rtl_csv_next_row(table, &ok, err))
        return ok;
    for (struct rtl_gpu *gpu = trace->gpus.items + 1; gpu < trace->gpus.items + trace->gpus.count;
         gpu++) {
        if (gpu->architecture)
            continue;
        gpu->architecture =
            rtl_trace_intern_span(trace, rtl_span_trim(rtl_csv_cell(csv, architecture)));
        gpu->product = rtl_trace_intern_span(trace, rtl_span_trim(rtl_csv_cell(csv, model)));
        gpu->compute_units = count_in(csv, units);
        gpu->chiplets = count_in(csv, chiplets);
    }
    return true;
}

void rtl_csv_read_system_beside(struct rtl_trace *trace, const char *path)
{
    char beside[PATH_MAX];
    snprintf(beside, sizeof beside, "%.*ssysinfo.csv", (int)(basename(path) - path), path);
    if (strcmp(path, "-") == 0 || access(beside, F_OK) != 0)
        return;
    struct csv_table table = {.run = &(struct csv_run){.trace = trace}, .path = beside};
    struct rtl_input *input;
    struct rtl_error problem;
    if (!rtl_input_open(beside, &input, &problem) ||
        !rtl_csv_start(&table.csv, input, is_header, &problem) || !read_row(&table, &problem))
        rtl_trace_warn(trace, "the kind of GPU is not known, since sysinfo.csv: %s",
                       problem.message);
    rtl_csv_finish(&table.csv);
    rtl_input_close(input);
}
