/* What a trace holds, as people read it. */
#include "model/cell.h"
#include "reports/info/info.h"
#include "text/escape.h"

#include <inttypes.h>

enum { LONGEST_PROPERTY = 200, MOST_PROCESSES = 16 };

static void print_if_known(FILE *file, const struct rtl_trace *trace, const char *before,
                           rtl_str text)
{
    if (!text)
        return;
    fputs(before, file);
    rtl_print_text(file, rtl_trace_text(trace, text));
}

static void print_counts(FILE *file, const struct rtl_info *info)
{
    const struct rtl_trace *trace = info->trace;
    const struct rtl_event_counts *counts = &info->counts;
    rtl_cell_buffer time;
    int64_t size = info->size_bytes;
    fputs("Trace: ", file);
    rtl_print_text(file, trace->path);
    fprintf(file, "\n  Format: %s\n", trace->format);
    if (size != RTL_UNKNOWN)
        fprintf(file, "  Size: %.1f %s\n", (double)size / (size < 1 << 20 ? 1 << 10 : 1 << 20),
                size < 1 << 20 ? "KB" : "MB");
    fprintf(file, "  Duration: %s\n",
            rtl_format_duration((double)(counts->end_ns - counts->start_ns), time));
    if (counts->kernels == RTL_UNKNOWN)
        fputs("  Kernels: not recorded\n", file);
    else
        fprintf(file, "  Kernels: %" PRId64 ", taking %s\n", counts->kernels,
                rtl_format_duration((double)counts->kernel_ns, time));
    const struct {
        const char *label;
        int64_t count;
        bool always;
    } lines[] = {
        {"Unique kernels", counts->distinct_kernels, true},
        {"Batches of kernels", counts->batches, false},
        {"Copies", counts->copies, true},
        {"Fills", counts->fills, false},
        {"API calls", counts->calls, true},
        {"Markers", counts->markers, true},
        {"Other host slices", counts->other_slices, false},
        {"Counter samples", counts->samples, false},
        {"GPUs used", counts->gpus, true},
    };
    for (size_t i = 0; i < RTL_COUNT(lines); i++)
        if (lines[i].count == RTL_UNKNOWN)
            fprintf(file, "  %s: not recorded\n", lines[i].label);
        else if (lines[i].always || lines[i].count)
            fprintf(file, "  %s: %" PRId64 "\n", lines[i].label, lines[i].count);
}

static void print_options_off(FILE *file, const struct rtl_trace *trace)
{
    const uint32_t bits = rtl_trace_unrecorded(trace).in_all;
    const char *before = "  Not asked for: ";
    for (enum rtl_recordable what = RTL_RECORDS_BY_DEFAULT; what < RTL_RECORDABLES; what++)
        if (bits >> what & 1) {
            fprintf(file, "%s%s", before, rtl_recordables[what].words);
            before = ", ";
        }
    if (*before == ',')
        fputc('\n', file);
}

static void print_machine(FILE *file, const struct rtl_trace *trace)
{
    for (size_t i = 1; i < trace->gpus.count; i++) {
        const struct rtl_gpu *gpu = &trace->gpus.items[i];
        fprintf(file, "  GPU %" PRId64, gpu->id);
        print_if_known(file, trace, ", ", gpu->product);
        print_if_known(file, trace, ", ", gpu->architecture);
        if (gpu->compute_units)
            fprintf(file, ", %" PRIu32 " compute units", gpu->compute_units);
        print_if_known(file, trace, ", ", gpu->pci);
        fputc('\n', file);
    }
    for (size_t i = 1; i < trace->processes.count && i <= MOST_PROCESSES; i++) {
        const struct rtl_process *process = &trace->processes.items[i];
        fprintf(file, "  Process %" PRId64, process->pid);
        print_if_known(file, trace, ", ", process->name);
        print_if_known(file, trace, ", mode ", process->mode);
        print_if_known(file, trace, ", runtime ", process->runtime);
        fputc('\n', file);
    }
    if (trace->processes.count > MOST_PROCESSES + 1)
        fprintf(file, "  ... and %zu more processes\n",
                trace->processes.count - MOST_PROCESSES - 1);
    for (size_t i = 0; i < trace->properties.count; i++) {
        const struct rtl_property *property = &trace->properties.items[i];
        print_if_known(file, trace, "  ", property->key);
        size_t size = rtl_strtab_size(&trace->strings, property->value);
        if (size > LONGEST_PROPERTY)
            fprintf(file, ": %zu bytes; see --json", size);
        else
            print_if_known(file, trace, ": ", property->value);
        fputc('\n', file);
    }
}

static void print_tables(FILE *file, const struct rtl_table *tables)
{
    for (size_t row = 0; row < rtl_table_rows(tables); row++) {
        fputs(row ? "    " : "  Tables:\n    ", file);
        rtl_print_text(file, rtl_table_text_at(tables, row, "name"));
        fprintf(file, ": %" PRId64 " rows\n", rtl_table_row(tables, row)[1].integer);
    }
}

bool rtl_info_print(const struct rtl_request *request, const struct rtl_result *result, FILE *file,
                    struct rtl_error *err)
{
    const struct rtl_info *info = result->state;
    (void)request, (void)err;
    if (info->coverage.headline)
        fprintf(file, "%s\n\n", info->coverage.headline);
    print_counts(file, info);
    print_options_off(file, info->trace);
    print_machine(file, info->trace);
    print_tables(file, rtl_book_table(&result->book, "tables"));
    for (size_t i = 0; i < info->coverage.lines.count; i++) {
        fputs("  ", file);
        rtl_print_line(file, info->coverage.lines.items[i]);
    }
    return true;
}
