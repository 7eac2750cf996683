/* A trace into another format. */
#include "export/export.h"

#include "base/list.h"
#include "export/bound.h"
#include "io/output.h"
#include "io/progress.h"
#include "model/coverage.h"
#include "model/scan.h"
#include "text/escape.h"

#include <strings.h>

RTL_LIST(struct rtl_exporter, rtl_exporters, rtl_exporter_chrome, rtl_exporter_pftrace,
         rtl_exporter_rocprofv3, rtl_exporter_csv, rtl_exporter_rocpd, rtl_exporter_otf2,
         rtl_exporter_rpd, rtl_exporter_folded, rtl_exporter_pprof, rtl_exporter_parquet);

const struct rtl_exporter *rtl_exporter_named(const char *name)
{
    for (const struct rtl_exporter *const *each = rtl_exporters; *each; each++)
        if (strcasecmp((*each)->name, name) == 0)
            return *each;
    return NULL;
}

const struct rtl_exporter *rtl_exporter_for_path(const char *path)
{
    size_t size = strlen(path) - (rtl_has_suffix(path, ".gz") ? strlen(".gz") : 0);
    const struct rtl_exporter *best = NULL;
    size_t longest = 0;
    for (const struct rtl_exporter *const *each = rtl_exporters; *each; each++) {
        for (size_t i = 0; i < RTL_COUNT((*each)->extensions) && (*each)->extensions[i]; i++) {
            const char *extension = (*each)->extensions[i];
            size_t length = strlen(extension);
            if (length > longest && length <= size &&
                strncasecmp(path + size - length, extension, length) == 0) {
                best = *each;
                longest = length;
            }
        }
    }
    return best;
}

struct kernel_count {
    const struct rtl_trace *trace;
    int64_t kernels;
};

static bool count_kernel(void *context, const struct rtl_op *op, struct rtl_error *err)
{
    struct kernel_count *count = context;
    (void)err;
    count->kernels += op->kind == RTL_OP_KERNEL ? rtl_kernels_named(count->trace, op->name) : 0;
    return true;
}

/* Most formats have no place for losses, and their files must not pass for whole runs. */
static bool find_shortfall(struct rtl_trace *trace, struct rtl_arena *arena, const char **shortfall,
                           struct rtl_error *err)
{
    struct kernel_count count = {trace, 0};
    struct rtl_coverage coverage = {0};
    bool ok = rtl_coverage_of(trace, 0, &coverage, err);
    /* Only then is the share of losses worth a pass over the kernels. */
    if (ok && coverage.untimed) {
        rtl_coverage_free(&coverage);
        coverage = (struct rtl_coverage){0};
        ok = rtl_trace_scan(trace, &(struct rtl_visitor){&count, .op = count_kernel}, err) &&
             rtl_coverage_of(trace, count.kernels, &coverage, err);
    }
    if (ok && coverage.headline) {
        const char *reason = coverage.headline + strlen(RTL_INCOMPLETE);
        *shortfall = rtl_arena_copy(arena, reason, strlen(reason) - strlen("."));
        ok = *shortfall || rtl_fail_memory(err);
    }
    rtl_coverage_free(&coverage);
    return ok;
}

bool rtl_export(const struct rtl_exporter *exporter, struct rtl_trace *trace,
                const struct rtl_export_options *options, struct rtl_error *err)
{
    if ((exporter->is_binary || rtl_has_suffix(options->path, ".gz")) &&
        rtl_is_terminal(options->path))
        return rtl_fail(err,
                        "%s: is a terminal, and this output is not text; name a file, or pipe it",
                        strcmp(options->path, "-") == 0 ? "standard output" : options->path);
    struct rtl_export_options whole = *options;
    struct rtl_arena arena = {0};
    rtl_progress_enter("converting");
    const bool ok = find_shortfall(trace, &arena, &whole.shortfall, err) &&
                    rtl_write_within_limit(exporter, trace, &whole, err);
    rtl_progress_leave();
    rtl_arena_free(&arena);
    return ok;
}

bool rtl_export_list_file(const struct rtl_export_options *options, const char *path)
{
    if (!options->files)
        return true;
    char *copy = strdup(path);
    if (copy && RTL_PUSH(options->files, copy))
        return true;
    free(copy);
    return false;
}

const struct rtl_exporter *rtl_choose_exporter(const char *format, const char *output,
                                               struct rtl_error *err)
{
    const struct rtl_exporter *exporter = NULL;
    if (!format) {
        if (output)
            exporter = rtl_exporter_for_path(output);
        return exporter ? exporter : rtl_exporters[0];
    }
    exporter = rtl_exporter_named(format);
    if (exporter)
        return exporter;
    char names[256] = "";
    for (const struct rtl_exporter *const *each = rtl_exporters; *each; each++)
        snprintf(names + strlen(names), sizeof names - strlen(names), "%s%s", *names ? ", " : "",
                 (*each)->name);
    rtl_error_set(err, "--format: '%s' is unknown; choose from %s", format, names);
    return NULL;
}
