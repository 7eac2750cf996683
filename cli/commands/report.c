/* rtl report, and each of its kinds that reads one trace. */
#include "base/pattern.h"
#include "base/text.h"
#include "report_job.h"

struct report_args {
    struct cli_report_args common; /* first, as its options count from the start */
    const char *input, *traceconv;
};

#define FIELD(name) offsetof(struct report_args, name)

static const struct cli_option common_options[] = {
    {.name = "trace-path",
     .alias = "profile-json-path",
     .type = CLI_TEXT,
     .offset = FIELD(input),
     .value = "TRACE",
     .help = "the input, in place of the operand"},
    {.name = "traceconv",
     .type = CLI_TEXT,
     .offset = FIELD(traceconv),
     .value = "PATH",
     .help = "not needed, since rtl reads .pftrace files itself"},
};

static char *workbook_beside(const char *input, const char *ending, const struct rtl_report *report)
{
    const char *results = report == &rtl_report_kernels ? "_results.json"
                          : report == &rtl_report_jax   ? ".xplane.pb"
                                                        : NULL;
    char *path;
    if (!results || !rtl_has_suffix(input, results))
        return cli_path_beside(input, ending);
    int stem = (int)(strlen(input) - strlen(results));
    return asprintf(&path, "%.*s%s", stem, input, ending) < 0 ? NULL : path;
}

static bool check_usage(const struct cli_call *call, struct rtl_error *err)
{
    const struct report_args *args = call->args;
    const char *exclude = args->common.sheets.launches.exclude;
    regex_t regex;
    if (!args->input == !call->operand_count)
        return rtl_fail(err, "name one trace; usage: %s [options] TRACE", call->program);
    if (!cli_book_args_check(&args->common.outputs, err))
        return false;
    if (exclude && !rtl_pattern_compile(&regex, exclude, err))
        return rtl_error_prefix(err, "--exclude-kernel-regex");
    if (exclude)
        regfree(&regex);
    return rtl_pytorch_options_check(&args->common.sheets.pytorch, err);
}

/* `ending` makes the default workbook's name from the input's. */
static int run_report(const struct cli_call *call, const struct rtl_report *report,
                      const char *ending, struct rtl_error *err)
{
    const struct report_args *args = call->args;
    if (!check_usage(call, err))
        return CLI_USAGE;
    const char *input = args->input ? args->input : call->operands[0];
    char *workbook = workbook_beside(input, ending, report);
    struct cli_report_job job = {report, args->common, input, basename(input), workbook, NULL};
    job.args.sheets.compat = call->compat;
    /* TraceLens's inference report has no such sheet. */
    job.args.sheets.pytorch.no_collectives |= call->compat && report == &rtl_report_inference;
    const int status = workbook || rtl_fail_memory(err) ? cli_run_report(&job, err) : CLI_FAILED;
    free(workbook);
    return status;
}

static int run_all(const struct cli_call *call, struct rtl_error *err)
{
    return run_report(call, &rtl_report_all, "_report.xlsx", err);
}

static int run_kernels(const struct cli_call *call, struct rtl_error *err)
{
    return run_report(call, &rtl_report_kernels, "_perf_report.xlsx", err);
}

static int run_activity(const struct cli_call *call, struct rtl_error *err)
{
    return run_report(call, &rtl_report_activity, "_pftrace_activity_report.xlsx", err);
}

static int run_launches(const struct cli_call *call, struct rtl_error *err)
{
    return run_report(call, &rtl_report_launches, "_pftrace_hip_api_report.xlsx", err);
}

static int run_copies(const struct cli_call *call, struct rtl_error *err)
{
    return run_report(call, &rtl_report_copies, "_pftrace_memory_copy_report.xlsx", err);
}

static int run_pytorch(const struct cli_call *call, struct rtl_error *err)
{
    return run_report(call, &rtl_report_pytorch, "_perf_report.xlsx", err);
}

static int run_inference(const struct cli_call *call, struct rtl_error *err)
{
    return run_report(call, &rtl_report_inference, "_perf_report.xlsx", err);
}

static int run_jax(const struct cli_call *call, struct rtl_error *err)
{
    return run_report(call, &rtl_report_jax, "_perf_report.xlsx", err);
}

static const struct cli_option jax_input[] = {
    {.name = "profile-path",
     .type = CLI_TEXT,
     .offset = FIELD(input),
     .value = "TRACE",
     .help = "the input, in place of the operand"},
};

#define REPORT_COMMAND \
    .operands = "TRACE", .most_operands = 1, .args_size = sizeof(struct report_args)
#define COMMON_GROUPS                                                                 \
    CLI_GROUP(cli_book_options, FIELD(common.outputs)), CLI_GROUP(common_options, 0), \
        CLI_GROUP(cli_selection_options, FIELD(common.selection))

const struct cli_command cli_report = {
    REPORT_COMMAND,
    .name = "report",
    .help = "write every sheet that a trace supports",
    .details = "For some of them, see 'rtl report kernels', 'activity', 'launches', 'copies', "
               "'pytorch', 'inference', 'jax' and 'collectives'.",
    .groups = {COMMON_GROUPS},
    .more_groups = rtl_report_all.options,
    .run = run_all,
};

const struct cli_command cli_report_kernels = {
    REPORT_COMMAND,
    .name = "report kernels",
    .compat_name = "TraceLens_generate_perf_report_rocprof",
    .help = "report busy and idle time, and kernels by name and category",
    .groups = {COMMON_GROUPS},
    .more_groups = rtl_report_kernels.options,
    .run = run_kernels,
};

const struct cli_command cli_report_activity = {
    REPORT_COMMAND,
    .name = "report activity",
    .compat_name = "TraceLens_generate_perf_report_pftrace_hip_activity",
    .help = "report each GPU's time by class, kernels by configuration, and HIP calls",
    .groups = {COMMON_GROUPS},
    .more_groups = rtl_report_activity.options,
    .run = run_activity,
};

const struct cli_command cli_report_launches = {
    REPORT_COMMAND,
    .name = "report launches",
    .compat_name = "TraceLens_generate_perf_report_pftrace_hip_api",
    .help = "report each launch's time in the call, in the queue and on the GPU",
    .groups = {COMMON_GROUPS},
    .more_groups = rtl_report_launches.options,
    .run = run_launches,
};

const struct cli_command cli_report_copies = {
    REPORT_COMMAND,
    .name = "report copies",
    .compat_name = "TraceLens_generate_perf_report_pftrace_memory_copy",
    .help = "report copies by size and direction",
    .groups = {COMMON_GROUPS},
    .run = run_copies,
};

const struct cli_command cli_report_pytorch = {
    REPORT_COMMAND,
    .name = "report pytorch",
    .compat_name = "TraceLens_generate_perf_report_pytorch",
    .help = "report GPU time by operator and shape, and how far each is from the GPU's peak",
    .details = "It takes a trace of torch.profiler, or any trace with roctx or NVTX ranges, which "
               "then play the operators.",
    .groups = {COMMON_GROUPS},
    .more_groups = rtl_report_pytorch.options,
    .run = run_pytorch,
};

const struct cli_command cli_report_inference = {
    REPORT_COMMAND,
    .name = "report inference",
    .compat_name = "TraceLens_generate_perf_report_pytorch_inference",
    .help = "report a serving trace's steps, and its operators with those inside graphs",
    .groups = {COMMON_GROUPS},
    .more_groups = rtl_report_inference.options,
    .run = run_inference,
};

const struct cli_command cli_report_jax = {
    REPORT_COMMAND,
    .name = "report jax",
    .compat_name = "TraceLens_generate_perf_report_jax",
    .help = "report a JAX profile's kernels with their XLA shapes, rooflines and collectives",
    .details = "A PyTorch trace gets the PyTorch report.",
    .groups = {CLI_GROUP(jax_input, 0), COMMON_GROUPS},
    .more_groups = rtl_report_jax.options,
    .run = run_jax,
};
