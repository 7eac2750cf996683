/* What the options of PC sampling ask for. */
#include "launch/sampling.h"

#include "spool/settings.h"

/* The second is that of AMD's examples, about half a millisecond. */
enum { DEFAULT_MICROSECONDS = 1000, DEFAULT_CYCLES = 1 << 20 };

const char *const sampling_methods[3] = {"", "host_trap", "stochastic"};
const char *const sampling_units[3] = {"time", "cycles", "instructions"};

static bool check_as_rocprofv3(const struct plan *plan, int given, struct rtl_error *err)
{
    const unsigned carriers = 1U << FORMAT_CSV | 1U << FORMAT_JSON | 1U << FORMAT_ROCPD;
    if (given < 3)
        return rtl_fail(err, "--pc-sampling-unit, --pc-sampling-method and --pc-sampling-interval "
                             "go together; give all three");
    if (!plan->args->sampling && !spool_variable("ROCPROFILER_PC_SAMPLING_BETA_ENABLED"))
        return rtl_fail(err, "--pc-sampling-method needs --pc-sampling-beta-enabled");
    if (!(plan->formats & carriers))
        cli_say("samples are not written without -f csv, json or rocpd");
    return true;
}

static bool check_as_rtl(const struct plan *plan, struct rtl_error *err)
{
    if (plan->args->sampling_method < 0 && plan->args->sampling_unit < 0)
        return rtl_fail(err, "--pc-sampling-interval needs --pc-sampling-method host_trap, for "
                             "microseconds, or stochastic, for cycles");
    if (trace_given(&plan->call, "pc-sampling-beta-enabled") && !plan->args->sampling)
        return rtl_fail(err,
                        "--pc-sampling-beta-enabled is off, and other options ask for samples");
    if (plan->domains & SPOOL_NO_KERNELS)
        return rtl_fail(err, "PC sampling needs kernels, and --kernel-trace is off");
    return true;
}

bool sampling_choose(struct plan *plan, struct rtl_error *err)
{
    const struct trace_args *args = plan->args;
    struct spool_sampling *sampling = &plan->filters.sampling;
    const int given = (args->sampling_unit >= 0) + (args->sampling_method >= 0) +
                      (args->sampling_interval != RTL_UNKNOWN);
    if (!given)
        return true;
    if (!(plan->call.compat ? check_as_rocprofv3(plan, given, err) : check_as_rtl(plan, err)))
        return false;
    /* The options list their choices in the opposite order. */
    const uint32_t unit = (uint32_t)(SPOOL_INSTRUCTIONS - args->sampling_unit);
    sampling->method = args->sampling_method >= 0
                           ? (uint32_t)(SPOOL_STOCHASTIC - args->sampling_method)
                       : unit == SPOOL_MICROSECONDS ? SPOOL_HOST_TRAP
                                                    : SPOOL_STOCHASTIC;
    sampling->unit = args->sampling_unit >= 0              ? unit
                     : sampling->method == SPOOL_HOST_TRAP ? SPOOL_MICROSECONDS
                                                           : SPOOL_CYCLES;
    sampling->interval = args->sampling_interval != RTL_UNKNOWN ? (uint64_t)args->sampling_interval
                         : sampling->unit == SPOOL_MICROSECONDS ? DEFAULT_MICROSECONDS
                                                                : DEFAULT_CYCLES;
    plan->domains &= ~(unsigned)SPOOL_NO_KERNELS; /* a sample is known by its kernel */
    return true;
}
