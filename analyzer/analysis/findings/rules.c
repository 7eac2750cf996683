/* What each rule is called, and what it advises. */
#include "analysis/findings/findings.h"

const struct rtl_rule_terms rtl_rules[RTL_RULES] = {
    [RTL_LAUNCH_BOUND] =
        {"launch_bound", "The host launches kernels more slowly than the GPU runs them",
         "short gaps in which the next launch had not come", "before",
         "Capture the loop in a HIP graph, fuse operators with torch.compile, or raise the batch "
         "size. A profiler that records every operator adds to this.",
         10},
    [RTL_SYNCHRONISATION] =
        {"synchronisation", "The GPU runs dry after the host waits for it",
         "gaps after a wait, which the host could have worked through", "after",
         "Let the host run ahead: drop the wait, wait on an event of an earlier step, and keep "
         ".item(), .cpu() and printing of tensors out of the loop.",
         1},
    [RTL_HOST_GAPS] =
        {"host_gaps", "The GPU waits for work on the host", "long gaps with nothing launched", "in",
         "Move that work off the launching thread or ahead of time, as with more data loader "
         "workers and prefetching. Marker ranges around it show what it is.",
         1},
    [RTL_STALLED_LAUNCHES] = {"stalled_launches", "Launched work waits while the GPU is idle",
                              "long gaps before work that had been launched", "before",
                              "It waits for an event of another stream or GPU, or for work that is "
                              "not in the trace, such as another process's. Check what the stream "
                              "waits for; --kfd-queue-trace shows evicted queues.",
                              1},
    [RTL_BLOCKING_COPIES] = {"blocking_copies", "Copies to or from the host hold up the GPU",
                             "copies, and gaps in their calls, with no kernel beside them", "in",
                             "Copy from pinned memory, asynchronously and on a stream of its own, "
                             "a step ahead; or keep the data on the GPU.",
                             1},
    [RTL_TINY_COPIES] = {"tiny_copies", "Many tiny copies each pay a copy's fixed cost",
                         "copies of 64 KiB or less, and gaps around them", "in",
                         "Pack them into one buffer, pass scalars as kernel arguments, or make "
                         "small tensors on the GPU.",
                         20},
    [RTL_ALLOCATION_IN_LOOP] =
        {"allocation_in_loop", "Memory is allocated or freed between kernels",
         "gaps spent in such a call", "in",
         "Allocate once and reuse, or use a caching or stream-ordered allocator. With PyTorch, "
         "avoid empty_cache() and shapes that keep growing.",
         3},
    [RTL_EXPOSED_COMMUNICATION] = {"exposed_communication",
                                   "Communication is not hidden behind computation",
                                   "collectives with no other work beside them", "in",
                                   "Run collectives on their own stream while computing, as DDP's "
                                   "buckets and FSDP's prefetching do, or send less. `rtl report "
                                   "collectives` on all ranks tells waiting from sending.",
                                   1},
    [RTL_STRAGGLER] =
        {"straggler", "One rank holds the others up", "collectives that it reached last", "for",
         "See what that rank ran meanwhile with `rtl summary`, and what its host did with `rtl "
         "explain`. Check its share of the data, its clocks and its CPU binding.",
         1},
    [RTL_SHORT_KERNELS] = {"short_kernels", "Runs of short kernels are worth fusing",
                           "runs of 8 or more kernels of under 10 us", "in runs that begin with",
                           "Fuse them with torch.compile, foreach or fused optimizers, or a kernel "
                           "of your own. A HIP graph removes only the gaps between them.",
                           1},
    [RTL_SMALL_GRIDS] = {"small_grids", "Grids are too small to fill the GPU",
                         "kernels with workgroups for under half of the compute units", "in",
                         "Use smaller tiles or split-K, batch more work into a launch, or run such "
                         "kernels side by side on several streams.",
                         1},
    [RTL_SCRATCH_SPILLS] = {"scratch_spills", "Kernels spill to scratch memory",
                            "kernels with scratch memory", "in",
                            "Lower the register pressure: set __launch_bounds__, use smaller tiles "
                            "or less unrolling, and avoid local arrays with a computed index.",
                            1},
    [RTL_OUTLIER_STEPS] = {"outlier_steps", "Some steps are far slower than the rest",
                           "steps of over 1.5 times the median", "in",
                           "Look at the worst with `rtl explain`. Usual causes are garbage "
                           "collection, checkpoints, logging, recompilation and new shapes.",
                           1},
    [RTL_BELOW_ROOFLINE] = {"below_roofline", "Operators run far below their roofline",
                            "shapes at under 25% of it", "in",
                            "See their shapes in `rtl report pytorch`. Tune or pad GEMMs "
                            "(PYTORCH_TUNABLEOP_ENABLED=1), use channels-last for convolutions, "
                            "and make inputs contiguous.",
                            1},
};

const char *const rtl_idle_cause_names[RTL_IDLE_CAUSES] = {
    "launch-bound", "synchronisation",           "host work",         "copies",
    "allocation",   "launched, not yet started", "outside the steps", "untimed kernels or idle"};
