/* What the hardware counters say of each kernel: what bounds it, and all that can be derived. */
#include "analysis/counters/bounds.h"
#include "sheets/sheet.h"
#include "text/shorten.h"

#include <inttypes.h>

enum { MOST_HEADLINES = 10, NAME_WIDTH = 70 };

static const struct {
    const char *name, *phrase;
} bound_words[RTL_BOUNDS] = {
    [RTL_BOUND_MEMORY] = {"memory", "bound by memory"},
    [RTL_BOUND_MATRIX] = {"matrix units", "bound by the matrix units"},
    [RTL_BOUND_VECTOR] = {"vector units", "bound by the vector units"},
    [RTL_BOUND_LDS] = {"LDS", "bound by LDS"},
    [RTL_BOUND_SHORT] = {"too short", "too short"},
    [RTL_BOUND_GRID] = {"small grid", "its grid is too small"},
    [RTL_BOUND_LATENCY] = {"latency", "bound by latency"},
};

static const struct rtl_column bound_columns[] = {
    {"kernel", RTL_COL_TEXT, "its name; each grid has a row"},
    {"bound", RTL_COL_TEXT, "what limits it; empty if the counters do not tell"},
    {"launches", RTL_COL_INTEGER, "those that the figures are the means of"},
    {"mean_ns", RTL_COL_DURATION, "of one, under the counters"},
    {"workgroups", RTL_COL_INTEGER, "in its grid"},
    {"read_bytes", RTL_COL_BYTES, "that L2 read from memory"},
    {"written_bytes", RTL_COL_BYTES, "that L2 wrote to memory"},
    {"gb_per_s", RTL_COL_REAL, "both, over its time"},
    {"memory_percent", RTL_COL_PERCENT, "of the GPU's peak bandwidth"},
    {"tflops", RTL_COL_REAL, "operations of all the types that were counted, over its time"},
    {"flops_percent", RTL_COL_PERCENT, "of the peak for those types, in the unit nearer to it"},
    {"l2_hit_percent", RTL_COL_PERCENT, "L2CacheHit"},
    {"l1_hit_percent", RTL_COL_PERCENT, "vL1dCacheHitRate"},
    {"matrix_busy_percent", RTL_COL_PERCENT, "MfmaUtil"},
    {"vector_busy_percent", RTL_COL_PERCENT, "VALUBusy"},
    {"lds_busy_percent", RTL_COL_PERCENT, "LdsUtil"},
    {"lds_conflicts", RTL_COL_REAL, "cycles lost to conflicts of banks, for each useful one"},
    {"occupancy_percent", RTL_COL_PERCENT, "waves in flight as measured, of the most that fit"},
    {"waiting_percent", RTL_COL_PERCENT,
     "of a wave's time that it waited for a result or at a barrier"},
    {"possible_occupancy_percent", RTL_COL_PERCENT, "what its resources allow"},
    {"occupancy_limit", RTL_COL_TEXT, "the resource that allows no more"},
    {"overlapped_launches", RTL_COL_INTEGER,
     "counted beside another kernel; left out, unless no launch ran alone"},
    {"advice", RTL_COL_TEXT, "the figures behind the bound, and what to try"},
};

static const struct rtl_column derived_columns[] = {
    {"kernel", RTL_COL_TEXT, "its name"},
    {"workgroups", RTL_COL_INTEGER, "in its grid"},
    {"counter", RTL_COL_TEXT, "a derived counter whose inputs the trace has"},
    {"value", RTL_COL_REAL, "from the means of those inputs over the launches"},
    {"meaning", RTL_COL_TEXT, "as rtl trace -L gives it"},
};

static const char *say_occupancy(struct rtl_arena *arena, const struct rtl_occupancy *occupancy)
{
    return occupancy->limit
               ? rtl_arena_format(arena,
                                  " Only %" PRId64 " of %" PRId64
                                  " waves fit on a compute unit, for its %s.",
                                  occupancy->waves, occupancy->most_waves, occupancy->limit)
               : "";
}

/* Empty if the figure is not known. */
static const char *say_figure(struct rtl_arena *arena, const char *before, double value,
                              const char *after)
{
    const char *text =
        isnan(value) ? "" : rtl_arena_format(arena, "%s%.0f%s", before, value, after);
    return text ? text : "";
}

static const char *advise(struct rtl_arena *arena, const struct rtl_bounds *bounds,
                          const struct rtl_gpu_facts *gpu)
{
    const double *measures = bounds->measures, busiest = bounds->busiest_percent,
                 conflicts = measures[RTL_MEASURE_LDS_CONFLICTS];
    const char *occupancy = say_occupancy(arena, &bounds->occupancy);
    switch (bounds->bound) {
    case RTL_BOUND_MEMORY:
        return rtl_arena_format(
            arena,
            "It moves %.0f GB/s, %.0f%% of the peak%s%s. Move fewer bytes: fuse it with its "
            "neighbours, or use a narrower type.",
            bounds->gbps, busiest,
            busiest > 100 ? " (a cache behind L2 must have served some)" : "",
            say_figure(arena, ", and ", measures[RTL_MEASURE_L2_HITS], "% of its requests hit L2"));
    case RTL_BOUND_MATRIX:
        return rtl_arena_format(arena,
                                "They are busy for %.0f%% of its time%s. Only fewer "
                                "operations or a narrower type will gain much.",
                                busiest, say_figure(arena, ", at ", bounds->tflops, " TFLOP/s"));
    case RTL_BOUND_VECTOR:
        return rtl_arena_format(arena,
                                "They are busy for %.0f%% of its time. Use fewer or cheaper "
                                "instructions, or the matrix units.",
                                busiest);
    case RTL_BOUND_LDS:
        return rtl_arena_format(arena, "It is busy for %.0f%% of the time%s. %s", busiest,
                                say_figure(arena, ", and loses ", 100 * conflicts / (1 + conflicts),
                                           "% of that to conflicts of banks"),
                                conflicts > 0.25 ? "Pad or swizzle the arrays in LDS."
                                                 : "Keep more in registers.");
    case RTL_BOUND_SHORT:
        return "It ends before it can keep any unit busy. Fuse it, or give each launch more work.";
    case RTL_BOUND_GRID:
        return rtl_arena_format(arena,
                                "It has %.0f workgroup%s for %u compute units. Split the work "
                                "more finely, or run it beside other work.",
                                bounds->workgroups, bounds->workgroups > 1 ? "s" : "",
                                gpu->compute_units);
    case RTL_BOUND_LATENCY:
        return occupancy
                   ? rtl_arena_format(
                         arena,
                         "No unit is over %.0f%% busy%s.%s Put more loads or more waves in flight.",
                         ceil(busiest),
                         say_figure(arena, ", and waves wait for ", measures[RTL_MEASURE_WAITING],
                                    "% of their time"),
                         occupancy)
                   : NULL;
    default:
        return "";
    }
}

static void add_row(struct rtl_table *table, const char *name,
                    const struct rtl_counted_kernel *kernel, const struct rtl_bounds *bounds,
                    const char *advice)
{
    const struct rtl_occupancy *occupancy = &bounds->occupancy;
    const double wholes[] = {bounds->mean_ns, bounds->workgroups > 0 ? bounds->workgroups : NAN,
                             1024 * bounds->measures[RTL_MEASURE_READ],
                             1024 * bounds->measures[RTL_MEASURE_WRITTEN]},
                 rates[] = {bounds->gbps, bounds->memory_percent, bounds->tflops,
                            bounds->flops_percent};
    rtl_table_text(table, name);
    rtl_table_text_or_empty(table, bound_words[bounds->bound].name);
    rtl_table_integer(table, kernel->launches);
    for (size_t i = 0; i < RTL_COUNT(wholes); i++)
        rtl_table_integer(table, fabs(wholes[i]) < 0x1p62 ? llround(wholes[i]) : RTL_UNKNOWN);
    for (size_t i = 0; i < RTL_COUNT(rates); i++)
        rtl_table_real(table, rates[i]);
    for (size_t i = RTL_MEASURE_L2_HITS; i < RTL_MEASURE_FIRST_FLOPS; i++)
        rtl_table_real(table, bounds->measures[i]);
    rtl_table_real(table,
                   occupancy->waves ? rtl_percent(occupancy->waves, occupancy->most_waves) : NAN);
    rtl_table_text_or_empty(table, occupancy->limit);
    rtl_table_integer(table, kernel->shared);
    rtl_table_text_or_empty(table, advice);
}

static void add_headline(struct rtl_book *book, const char *name,
                         const struct rtl_counted_kernel *kernel, const struct rtl_bounds *bounds,
                         const char *advice)
{
    book->out_of_memory |= !rtl_shorten_names(&book->arena, &name, 1, NAME_WIDTH);
    rtl_book_headline(
        book, "%s (%" PRId64 " x%s): %s. %s%s", name, kernel->launches,
        say_figure(&book->arena, " ", bounds->mean_ns / 1e3, " us"),
        bound_words[bounds->bound].phrase, advice,
        kernel->is_never_alone ? " Other kernels ran meanwhile, and are in its counts." : "");
}

static void remark(struct rtl_book *book, const struct rtl_counter_means *means, size_t untold)
{
    const struct rtl_gpu_facts *gpu = &means->gpu;
    if (!means->has_catalog)
        rtl_book_remark(book,
                        "rtl has formulas for the counters of " RTL_COUNTED_GPUS ", and not of %s",
                        gpu->architecture);
    else if (!*gpu->peaks.name)
        rtl_book_remark(book, "kernel_bounds has no peaks, as the GPU is not known; name it with "
                              "--gpu-arch-platform");
    else
        rtl_book_remark(book, "kernel_bounds has the peaks of %s", gpu->peaks.name);
    if (untold && means->has_catalog)
        rtl_book_remark(book,
                        "the counters do not tell what bounds %zu of %zu kernels; rtl trace --why "
                        "REGEX reads those that do",
                        untold, means->kernels.count);
    if (means->on_other_gpus)
        rtl_book_remark(book,
                        "kernel_bounds leaves out %" PRId64
                        " launches on another kind of GPU; choose with --gpu",
                        means->on_other_gpus);
}

static void fill_bounds(struct rtl_sheet_input *input, struct rtl_counter_means *means,
                        struct rtl_table *table)
{
    struct rtl_map named = {0}; /* a kernel's longest grid speaks for it */
    size_t told = 0;
    for (size_t i = 0; i < means->kernels.count; i++) {
        const struct rtl_counted_kernel *kernel = &means->kernels.items[i];
        const char *name = rtl_trace_text(input->trace, kernel->name);
        struct rtl_bounds bounds;
        rtl_bounds_of(means, kernel, &input->trace->shapes.items[kernel->shape], &bounds);
        const char *advice = advise(&means->arena, &bounds, &means->gpu);
        means->out_of_memory |= !advice;
        add_row(table, name, kernel, &bounds, advice);
        told += bounds.bound != RTL_BOUND_UNKNOWN;
        if (!advice || !bounds.bound || named.count == MOST_HEADLINES ||
            rtl_map_get(&named, kernel->name))
            continue;
        means->out_of_memory |= !rtl_map_put(&named, kernel->name, 1);
        add_headline(input->book, name, kernel, &bounds, advice);
    }
    if (told > named.count)
        rtl_book_headline(input->book,
                          "The sheet kernel_bounds has %zu more, of other grids or kernels.",
                          told - named.count);
    rtl_map_free(&named);
    remark(input->book, means, means->kernels.count - told);
}

static void fill_derived(struct rtl_sheet_input *input, struct rtl_counter_means *means,
                         struct rtl_table *table)
{
    for (size_t i = 0; means->has_catalog && i < means->kernels.count; i++) {
        const struct rtl_counted_kernel *kernel = &means->kernels.items[i];
        const double workgroups = rtl_workgroups_of(&input->trace->shapes.items[kernel->shape]);
        for (size_t place = 0; place < rtl_counter_places(&means->catalog); place++) {
            struct rtl_counter_definition counter;
            const double value = rtl_counter_at(&means->catalog, place, &counter) && counter.formula
                                     ? rtl_counter_mean(means, kernel, counter.name)
                                     : NAN;
            if (isnan(value))
                continue;
            rtl_table_text(table, rtl_trace_text(input->trace, kernel->name));
            rtl_table_integer(table, workgroups > 0 && workgroups < 0x1p62 ? (int64_t)workgroups
                                                                           : RTL_UNKNOWN);
            rtl_table_text(table, counter.name);
            rtl_table_real(table, value);
            rtl_table_text(table, counter.meaning);
        }
    }
}

static bool add(struct rtl_sheet_input *input, struct rtl_error *err)
{
    struct rtl_counter_means means;
    struct rtl_book *book = input->book;
    struct rtl_table *bounds = NULL, *derived = NULL;
    if (rtl_counter_means_find(&means, input->trace, input->sources->peaks) &&
        (bounds = rtl_book_add(book, "kernel_bounds", bound_columns, RTL_COUNT(bound_columns))) &&
        (derived =
             rtl_book_add(book, "derived_counters", derived_columns, RTL_COUNT(derived_columns)))) {
        fill_bounds(input, &means, bounds);
        fill_derived(input, &means, derived);
        bounds->is_detail = derived->is_detail = true;
        rtl_book_drop_last_if_empty(book);
    }
    const bool ok = derived && !means.out_of_memory;
    rtl_counter_means_free(&means);
    return ok || rtl_fail_memory(err);
}

static bool has_counters(const struct rtl_sheet_input *input)
{
    return input->contents.has_counters;
}

const struct rtl_sheet rtl_sheet_bounds = {
    .name = "kernel_bounds",
    .need = RTL_NEEDS_NOTHING,
    .wanted = has_counters,
    .add = add,
};
