/* Who collects a plan's counters or samples: rtl's own tracer, or else the installed rocprofv3. */
#include "launch/native.h"

#include "launch/counting.h"
#include "launch/handed.h"
#include "launch/installed.h"
#include "launch/sampling.h"
#include "spool/domains.h"

/* `err` has why rtl cannot serve `option`. */
static bool fall_back(struct plan *plan, const char *option, struct rtl_error *err)
{
    const struct rtl_error why = *err;
    struct rtl_error lack;
    plan->handed_for = option;
    if (plan->args->counters_by == TRACE_BY_RTL || !handed_check_own_options(plan, &lack))
        return rtl_fail(err, "--%s: %s", option, why.message);
    if (!installed_find(plan->args, plan->rocprofv3, &lack))
        return rtl_fail(err, "--%s: %.450s. And %.500s", option, why.message, lack.message);
    cli_say("--%s: %s", option, why.message);
    *err = (struct rtl_error){0};
    return true;
}

/* Only an installed rocprofv3 tells the release before the program starts. Its option came in 7.0.
 */
static bool check_release(struct plan *plan, struct rtl_error *err)
{
    struct dialect dialect = {0};
    struct rtl_error lack;
    const bool is_old = plan->args->counters_by != TRACE_BY_RTL &&
                        installed_find(plan->args, plan->rocprofv3, &lack) &&
                        dialect_ask(&dialect, plan->rocprofv3, &lack) &&
                        !dialect_has(&dialect, "agent-index");
    free(dialect.help);
    return !is_old || rtl_fail(err, "rtl samples from ROCm 7.0 on, and the installed one is older");
}

bool native_prepare(struct plan *plan, struct rtl_error *err)
{
    if (plan->filters.sampling.method && !plan->handed_for)
        return (check_release(plan, err) && sampling_check_driver(&plan->filters.sampling, err)) ||
               fall_back(plan, "pc-sampling-method", err);
    const char *option = plan->handed_for ? NULL : trace_counting_option(plan->args);
    if (!option)
        return true;
    if (counting_prepare(plan, err)) {
        plan->domains &= ~(unsigned)SPOOL_NO_KERNELS;
        return true;
    }
    counting_free(plan->counting);
    plan->counting = NULL;
    return fall_back(plan, option, err);
}
