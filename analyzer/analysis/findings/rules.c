/* What each rule is called. */
#include "analysis/findings/findings.h"

const struct rtl_rule_terms rtl_rules[RTL_RULES] = {
    [RTL_LAUNCH_BOUND] = {"launch_bound",
                          "The host launches kernels more slowly than the GPU runs them",
                          "short gaps between the host's calls", "in or before", 1, 10},
    [RTL_SYNCHRONISATION] = {"synchronisation", "The GPU runs dry after the host waits for it",
                             "waits that the host could have worked through", "in", 1.15, 1},
    [RTL_HOST_GAPS] = {"host_gaps", "The GPU waits for work on the host",
                       "long gaps with nothing launched", "in", 1, 1},
    [RTL_STALLED_LAUNCHES] = {"stalled_launches", "Launched work waits while the GPU is idle",
                              "long gaps before work that had been launched", "before", 1, 1},
    [RTL_BLOCKING_COPIES] = {"blocking_copies", "Copies to or from the host hold up the GPU",
                             "copies that other work waits for", "in", 1.2, 1},
    [RTL_TINY_COPIES] = {"tiny_copies", "Many tiny copies each pay a copy's fixed cost",
                         "copies of 64 KiB or less", "in", 1.2, 20},
    [RTL_ALLOCATION_IN_LOOP] = {"allocation_in_loop",
                                "Memory is allocated or freed between kernels", "such calls", "in",
                                1.2, 3},
    [RTL_EXPOSED_COMMUNICATION] = {"exposed_communication",
                                   "Communication is not hidden behind computation",
                                   "collectives that other work waits for", "in", 1, 1},
    [RTL_STRAGGLER] = {"straggler", "One rank holds the others up",
                       "collectives that it reached last", "for", 1.5, 1},
    [RTL_SHORT_KERNELS] = {"short_kernels", "Runs of short kernels are worth fusing",
                           "kernels of under 10 us, in runs of 8 or more", "in", 1, 1},
    [RTL_SMALL_GRIDS] = {"small_grids", "Grids are too small to fill the GPU",
                         "kernels with workgroups for under half of the compute units", "in", 1, 1},
    [RTL_SCRATCH_SPILLS] = {"scratch_spills", "Kernels spill to scratch memory",
                            "kernels with scratch memory", "in", 1, 1},
    [RTL_OUTLIER_STEPS] = {"outlier_steps", "Some steps are far slower than the rest",
                           "steps of over 1.5 times the median", "in", 0.8, 1},
    [RTL_BELOW_ROOFLINE] = {"below_roofline", "Operators run far below their roofline",
                            "kernels of calls at under 25% of it", "in", 1, 1},
};

const char *const rtl_idle_cause_names[RTL_IDLE_CAUSES] = {
    "launch-bound", "synchronisation",           "host work",         "copies",
    "allocation",   "launched, not yet started", "outside the steps", "untimed kernels or idle"};
