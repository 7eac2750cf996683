#include "analysis/census.h"
#include "analysis/coverage.h"
#include "base/text.h"
#include "document.h"
#include "input.h"
#include "model/cell.h"
#include "model/recording.h"
#include "model/scan.h"

#include <inttypes.h>
#include <sys/stat.h>

enum { LONGEST_PROPERTY = 200, MOST_PROCESSES = 16 };

struct info_args {
    bool json;
};

static const struct cli_option options[] = {
    {.name = "json",
     .type = CLI_FLAG,
     .offset = offsetof(struct info_args, json),
     .help = "print JSON"},
};

static int64_t size_of(const char *path)
{
    struct stat status;
    bool is_file = strcmp(path, "-") != 0 && stat(path, &status) == 0 && S_ISREG(status.st_mode);
    return is_file ? status.st_size : RTL_UNKNOWN;
}

static bool list_tables(struct rtl_trace *trace,
                        bool (*each)(void *context, const char *name, int64_t rows), void *context,
                        struct rtl_error *err)
{
    return !trace->source || trace->source->list_tables(trace->source, each, context, err);
}

static void print_if_known(const struct rtl_trace *trace, const char *before, rtl_str text)
{
    if (!text)
        return;
    fputs(before, stdout);
    rtl_print_text(stdout, rtl_trace_text(trace, text));
}

static void print_counts(const struct rtl_trace *trace, const struct rtl_census *census)
{
    rtl_cell_buffer time;
    int64_t size = size_of(trace->path);
    fputs("Trace: ", stdout);
    rtl_print_text(stdout, trace->path);
    printf("\n  Format: %s\n", trace->format);
    if (size != RTL_UNKNOWN)
        printf("  Size: %.1f %s\n", (double)size / (size < 1 << 20 ? 1 << 10 : 1 << 20),
               size < 1 << 20 ? "KB" : "MB");
    printf("  Duration: %s\n",
           rtl_format_duration((double)(census->end_ns - census->start_ns), time));
    if (census->kernels == RTL_UNKNOWN)
        puts("  Kernels: not recorded");
    else
        printf("  Kernels: %" PRId64 ", taking %s\n", census->kernels,
               rtl_format_duration((double)census->kernel_ns, time));
    const struct {
        const char *label;
        int64_t count;
        bool always;
    } counts[] = {
        {"Unique kernels", census->distinct_kernels, true},
        {"Batches of kernels", census->batches, false},
        {"Copies", census->copies, true},
        {"Fills", census->fills, false},
        {"API calls", census->calls, true},
        {"Markers", census->markers, true},
        {"Other host slices", census->other_slices, false},
        {"Counter samples", census->samples, false},
        {"GPUs used", census->gpus, true},
    };
    for (size_t i = 0; i < RTL_COUNT(counts); i++)
        if (counts[i].count == RTL_UNKNOWN)
            printf("  %s: not recorded\n", counts[i].label);
        else if (counts[i].always || counts[i].count)
            printf("  %s: %" PRId64 "\n", counts[i].label, counts[i].count);
}

static void print_options_off(const struct rtl_trace *trace)
{
    const uint32_t bits = rtl_trace_unrecorded(trace).in_all;
    const char *before = "  Not asked for: ";
    for (enum rtl_recordable what = RTL_RECORDS_BY_DEFAULT; what < RTL_RECORDABLES; what++)
        if (bits >> what & 1) {
            printf("%s%s", before, rtl_recordables[what].words);
            before = ", ";
        }
    if (*before == ',')
        putchar('\n');
}

static void blank_unrecorded(const struct rtl_trace *trace, struct rtl_census *census)
{
    census->kernels = rtl_if_recorded(trace, RTL_RECORDS_KERNELS, census->kernels);
    census->kernel_ns = rtl_if_recorded(trace, RTL_RECORDS_KERNELS, census->kernel_ns);
    census->distinct_kernels =
        rtl_if_recorded(trace, RTL_RECORDS_KERNELS, census->distinct_kernels);
    census->copies = rtl_if_recorded(trace, RTL_RECORDS_COPIES, census->copies);
    census->copy_ns = rtl_if_recorded(trace, RTL_RECORDS_COPIES, census->copy_ns);
    census->markers = rtl_if_recorded(trace, RTL_RECORDS_MARKERS, census->markers);
    if (!census->calls && rtl_trace_omits_calls(trace))
        census->calls = RTL_UNKNOWN;
}

static void print_machine(const struct rtl_trace *trace)
{
    for (size_t i = 1; i < trace->gpus.count; i++) {
        const struct rtl_gpu *gpu = &trace->gpus.items[i];
        printf("  GPU %" PRId64, gpu->id);
        print_if_known(trace, ", ", gpu->product);
        print_if_known(trace, ", ", gpu->architecture);
        if (gpu->compute_units)
            printf(", %" PRIu32 " compute units", gpu->compute_units);
        print_if_known(trace, ", ", gpu->pci);
        putchar('\n');
    }
    for (size_t i = 1; i < trace->processes.count && i <= MOST_PROCESSES; i++) {
        const struct rtl_process *process = &trace->processes.items[i];
        printf("  Process %" PRId64, process->pid);
        print_if_known(trace, ", ", process->name);
        print_if_known(trace, ", mode ", process->mode);
        print_if_known(trace, ", runtime ", process->runtime);
        putchar('\n');
    }
    if (trace->processes.count > MOST_PROCESSES + 1)
        printf("  ... and %zu more processes\n", trace->processes.count - MOST_PROCESSES - 1);
    for (size_t i = 0; i < trace->properties.count; i++) {
        const struct rtl_property *property = &trace->properties.items[i];
        print_if_known(trace, "  ", property->key);
        size_t size = rtl_strtab_size(&trace->strings, property->value);
        if (size > LONGEST_PROPERTY)
            printf(": %zu bytes; see --json", size);
        else
            print_if_known(trace, ": ", property->value);
        putchar('\n');
    }
}

static bool print_table_size(void *context, const char *name, int64_t rows)
{
    bool *first = context;
    fputs(*first ? "  Tables:\n    " : "    ", stdout);
    *first = false;
    rtl_print_text(stdout, name);
    printf(": %" PRId64 " rows\n", rows);
    return true;
}

static bool print_text(struct rtl_trace *trace, const struct rtl_census *census,
                       const struct rtl_coverage *coverage, struct rtl_error *err)
{
    bool first = true;
    if (coverage->headline)
        printf("%s\n\n", coverage->headline);
    print_counts(trace, census);
    print_options_off(trace);
    print_machine(trace);
    if (!list_tables(trace, print_table_size, &first, err))
        return false;
    for (size_t i = 0; i < coverage->lines.count; i++) {
        fputs("  ", stdout);
        rtl_print_text(stdout, coverage->lines.items[i]);
        putchar('\n');
    }
    return true;
}

static void add_machine(cJSON *document, const struct rtl_trace *trace)
{
    cJSON *devices = cli_add_array(document, "devices");
    for (size_t i = 1; i < trace->gpus.count; i++) {
        const struct rtl_gpu *gpu = &trace->gpus.items[i];
        cJSON *entry = cli_add_object(devices, NULL);
        cli_add_integer(entry, "gpu", gpu->id);
        cli_add_text(entry, "architecture", rtl_trace_text(trace, gpu->architecture));
        cli_add_text(entry, "product", rtl_trace_text(trace, gpu->product));
        cli_add_text(entry, "pci", rtl_trace_text(trace, gpu->pci));
        cli_add_integer(entry, "compute_units",
                        gpu->compute_units ? gpu->compute_units : RTL_UNKNOWN);
    }
    cJSON *processes = cli_add_array(document, "processes");
    for (size_t i = 1; i < trace->processes.count; i++) {
        const struct rtl_process *process = &trace->processes.items[i];
        cJSON *entry = cli_add_object(processes, NULL);
        cli_add_integer(entry, "pid", process->pid);
        cli_add_text(entry, "name", rtl_trace_text(trace, process->name));
        cli_add_text(entry, "mode", rtl_trace_text(trace, process->mode));
        cli_add_text(entry, "runtime", rtl_trace_text(trace, process->runtime));
    }
    cJSON *metadata = cli_add_object(document, "metadata");
    for (size_t i = 0; i < trace->properties.count; i++)
        cli_add_text(metadata, rtl_trace_text(trace, trace->properties.items[i].key),
                     rtl_trace_text(trace, trace->properties.items[i].value));
}

static bool add_table_size(void *tables, const char *name, int64_t rows)
{
    cli_add_integer(tables, name, rows);
    return true;
}

static bool print_json(struct rtl_trace *trace, const struct rtl_census *census,
                       const struct rtl_coverage *coverage, struct rtl_error *err)
{
    const struct {
        const char *key;
        int64_t value;
    } counts[] = {
        {"size_bytes", size_of(trace->path)},   {"kernels", census->kernels},
        {"kernel_ns", census->kernel_ns},       {"distinct_kernels", census->distinct_kernels},
        {"api_calls", census->calls},           {"copies", census->copies},
        {"copy_ns", census->copy_ns},           {"fills", census->fills},
        {"markers", census->markers},           {"other_slices", census->other_slices},
        {"counter_samples", census->samples},   {"gpus", census->gpus},
        {"start_ns", census->start_ns},         {"duration_ns", census->end_ns - census->start_ns},
        {"untimed_kernels", coverage->untimed}, {"batches", census->batches},
    };
    cJSON *document = cli_document_create();
    cli_add_text(document, "format", trace->format);
    for (size_t i = 0; i < RTL_COUNT(counts); i++)
        cli_add_integer(document, counts[i].key, counts[i].value);
    cli_add_bool(document, "incomplete", coverage->incomplete);
    cli_add_shortfalls(document, trace);
    add_machine(document, trace);
    if (list_tables(trace, add_table_size, cli_add_object(document, "tables"), err))
        return cli_document_print(document, err);
    cJSON_Delete(document);
    return false;
}

static int run(const struct cli_call *call, struct rtl_error *err)
{
    const struct info_args *args = call->args;
    struct rtl_trace *trace;
    struct rtl_census census;
    struct rtl_coverage coverage = {0};
    int status = cli_open_trace(call->operands[0], NULL, &trace, err);
    bool ok = status == CLI_DONE && rtl_take_census(trace, &census, err) &&
              rtl_coverage_of(trace, census.kernels, &coverage, err);
    if (ok) {
        blank_unrecorded(trace, &census);
        ok = (args->json ? print_json : print_text)(trace, &census, &coverage, err);
    }
    if (status == CLI_DONE && !ok)
        status = CLI_FAILED;
    rtl_coverage_free(&coverage);
    rtl_trace_destroy(trace);
    return status;
}

const struct cli_command cli_info = {
    .name = "info",
    .operands = "TRACE",
    .least_operands = 1,
    .most_operands = 1,
    .help = "show what a trace holds, and what it lacks",
    .groups = {CLI_GROUP(options, 0)},
    .args_size = sizeof(struct info_args),
    .run = run,
};
