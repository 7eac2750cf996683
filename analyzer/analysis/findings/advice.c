/* What to try for a finding, as far as it fits the trace. */
#include "analysis/findings/findings.h"

enum {
    MOST_CULPRITS = 3,
    PYTORCH = RTL_USES_PYTORCH,
    GRAPHS = RTL_USES_GRAPHS,
    OVERLAPS = RTL_OVERLAPS_COMMUNICATION
};

/* A finding gets all rows that fit. */
static const struct {
    enum rtl_rule rule;
    unsigned with, without; /* traits */
    const char *culprit;    /* a part of the name of one of the chief ones; or NULL */
    const char *text;
} rows[] = {
    {RTL_LAUNCH_BOUND, 0, GRAPHS, NULL,
     "Capture the loop in a HIP graph; `rtl whatif` with --graph tells what that alone wins."},
    {RTL_LAUNCH_BOUND, PYTORCH, 0, NULL,
     "Fuse operators with torch.compile, or raise the batch size."},
    {RTL_LAUNCH_BOUND, 0, PYTORCH, NULL, "Fewer and larger kernels need fewer launches."},
    {RTL_LAUNCH_BOUND, RTL_PROFILES_OPERATORS, 0, NULL,
     "A profiler that records every operator adds to this time."},
    {RTL_SYNCHRONISATION, 0, 0, NULL,
     "Let the host run ahead: drop the wait, or wait on an event of an earlier step."},
    {RTL_SYNCHRONISATION, PYTORCH, 0, NULL,
     "Keep .item(), .cpu() and the printing of tensors out of the loop."},
    {RTL_HOST_GAPS, 0, 0, "DataLoader", "Give the data loader more workers, and prefetch."},
    {RTL_HOST_GAPS, 0, 0, "flatten_dense_tensors",
     "DDP flattens and unflattens the model's buffers to broadcast them in each forward pass; "
     "broadcast_buffers=False stops that."},
    {RTL_HOST_GAPS, 0, GRAPHS, "aten::",
     "The host's time in operators goes away in a HIP graph, and shrinks with torch.compile."},
    {RTL_HOST_GAPS, RTL_PROFILES_OPERATORS, 0,
     "aten::", "The profiler adds to that time, more so with shapes and stacks."},
    {RTL_HOST_GAPS, 0, 0, NULL,
     "Move what the next launch does not need off the launching thread, or do it a step ahead."},
    {RTL_HOST_GAPS, 0, RTL_NAMES_HOST_WORK, NULL,
     "Marker ranges or call stacks would show what it is."},
    {RTL_STALLED_LAUNCHES, 0, 0, NULL,
     "It waits for another GPU, or for work that is not in the trace, such as another process's. "
     "Check what the stream waits for; --kfd-queue-trace shows evicted queues."},
    {RTL_BLOCKING_COPIES, 0, 0, NULL,
     "Copy from pinned memory, asynchronously and on a stream of its own, a step ahead; or keep "
     "the data on the GPU."},
    {RTL_TINY_COPIES, 0, 0, NULL,
     "Pack them into one buffer, pass scalars as kernel arguments, or make small arrays on the "
     "GPU."},
    {RTL_TINY_COPIES, 0, 0, "DtoD", "Copies within the GPU can become one kernel."},
    {RTL_ALLOCATION_IN_LOOP, 0, 0, NULL,
     "Allocate once and reuse, or use a caching or stream-ordered allocator."},
    {RTL_ALLOCATION_IN_LOOP, PYTORCH, 0, NULL,
     "Avoid empty_cache(), and shapes that keep growing."},
    {RTL_EXPOSED_COMMUNICATION, 0, OVERLAPS, NULL,
     "Run collectives on a stream of their own while computing, or send less."},
    {RTL_EXPOSED_COMMUNICATION, OVERLAPS, 0, NULL,
     "They have their own stream already. Send less or faster, as with 16-bit gradients, or make "
     "the last one of a step smaller."},
    {RTL_EXPOSED_COMMUNICATION, 0, RTL_HAS_ALL_RANKS, NULL,
     "A part may be waiting for a late rank, which only the traces of all ranks can tell."},
    {RTL_STRAGGLER, 0, 0, NULL,
     "See what that rank ran meanwhile with `rtl summary`, and what its host did with `rtl "
     "explain`. Check its share of the data, its clocks and its CPU binding."},
    {RTL_SHORT_KERNELS, PYTORCH, 0, NULL,
     "Fuse them with torch.compile, foreach or fused optimizers, or a kernel of your own."},
    {RTL_SHORT_KERNELS, 0, PYTORCH, NULL, "Fuse them into fewer kernels."},
    {RTL_SMALL_GRIDS, 0, 0, NULL,
     "Use smaller tiles or split-K, batch more work into a launch, or run such kernels side by "
     "side on several streams."},
    {RTL_SCRATCH_SPILLS, 0, 0, NULL,
     "Lower the register pressure: set __launch_bounds__, use smaller tiles or less unrolling, and "
     "avoid local arrays with a computed index."},
    {RTL_OUTLIER_STEPS, 0, 0, NULL,
     "Look at the worst with `rtl explain`. Usual causes are garbage collection, checkpoints, "
     "logging, recompilation and new shapes."},
    {RTL_BELOW_ROOFLINE, 0, 0, NULL, "See their shapes in `rtl report`."},
    {RTL_BELOW_ROOFLINE, PYTORCH, 0, "mm",
     "Tune the GEMMs (PYTORCH_TUNABLEOP_ENABLED=1), or pad their sizes."},
    {RTL_BELOW_ROOFLINE, 0, 0, "blas",
     "`rtl replay` gives each call as a line for the library's tuner."},
    {RTL_BELOW_ROOFLINE, 0, 0, "onvolution", "Try channels-last for the convolutions."},
    {RTL_BELOW_ROOFLINE, 0, 0, "mha", "Try another backend of attention for these lengths."},
    {RTL_BELOW_ROOFLINE, 0, 0, "attention", "Try another backend of attention for these lengths."},
    {RTL_BELOW_ROOFLINE, PYTORCH, 0, "aten::copy_", "Make the copies' inputs contiguous."},
};

rtl_str rtl_advice_for(struct rtl_trace *trace, const struct rtl_findings *findings,
                       const struct rtl_finding *finding)
{
    struct rtl_map_slot culprits[MOST_CULPRITS];
    const size_t count = rtl_largest_parts(&finding->culprits, culprits, MOST_CULPRITS);
    rtl_str advice = 0;
    for (size_t i = 0; i < RTL_COUNT(rows); i++) {
        bool fits = !rows[i].culprit;
        for (size_t at = 0; !fits && at < count; at++)
            fits = culprits[at].value >= (uint64_t)finding->ns / 20 &&
                   strstr(rtl_trace_text(trace, (rtl_str)culprits[at].key), rows[i].culprit);
        if (fits && rows[i].rule == finding->rule &&
            (findings->traits & (rows[i].with | rows[i].without)) == rows[i].with &&
            !strstr(rtl_trace_text(trace, advice), rows[i].text))
            advice = rtl_trace_format(trace, "%s%s%s", rtl_trace_text(trace, advice),
                                      advice ? " " : "", rows[i].text);
    }
    return advice;
}
