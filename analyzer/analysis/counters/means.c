/* The mean counters of each kernel and grid, and the derived counters that follow from them. */
#include "analysis/counters/means.h"

#include "base/sort.h"
#include "model/fields.h"

#include <math.h>
#include <stdlib.h>

/* A file may have a counter as NAME, as NAME_sum, as NAME[0] and so on, or as several of these. */
enum form { WHOLE, SUMMED, INSTANCES, FORMS };

struct rtl_counter_sum {
    double sums[FORMS];
    int64_t launches[FORMS];
    const struct rtl_op *last; /* that had an instance */
};

static rtl_str number_name(struct rtl_counter_means *means, struct rtl_span name, enum form *form)
{
    const char *bracket = memchr(name.data, '[', name.size);
    char plain[128];
    rtl_str number;
    *form = bracket ? INSTANCES : rtl_span_ends(name, "_sum") ? SUMMED : WHOLE;
    name.size = bracket ? (size_t)(bracket - name.data) : name.size - (*form ? strlen("_sum") : 0);
    if (rtl_span_starts(name, "TCC_EA0_")) {
        snprintf(plain, sizeof plain, "TCC_EA_%.*s", RTL_SPAN_ARGS(rtl_span_after(name, "0_")));
        name = rtl_span_of(plain);
    }
    means->out_of_memory |= !rtl_strtab_intern(&means->names, name.data, name.size, &number);
    return means->out_of_memory ? 0 : number;
}

static bool is_counted(const struct rtl_trace *trace, const struct rtl_op *op)
{
    for (size_t i = 0; i < op->arg_count; i++)
        if (rtl_counter_value(trace, &op->args[i], &(double){0}))
            return true;
    return false;
}

/* The counters are the whole GPU's, so they have the work of whatever ran meanwhile too. */
static bool *find_overlaps(const struct rtl_trace *trace)
{
    bool *overlaps = calloc(trace->ops.count + 1, sizeof *overlaps);
    struct rtl_keyed *order = calloc(trace->ops.count + 1, sizeof *order);
    uint32_t *latest = calloc(trace->gpus.count, sizeof *latest); /* 1 + the one that ends last */
    const rtl_str mark =
        rtl_strtab_find(&trace->strings, RTL_OVERLAP_COUNTER, strlen(RTL_OVERLAP_COUNTER));
    size_t count = 0;
    for (uint32_t i = 0; order && i < trace->ops.count; i++)
        if (trace->ops.items[i].kind == RTL_OP_KERNEL)
            order[count++] = (struct rtl_keyed){trace->ops.items[i].start_ns, i};
    const bool ok = overlaps && order && latest && rtl_sort_keyed(order, count);
    for (size_t i = 0; ok && i < count; i++) {
        const struct rtl_op *op = &trace->ops.items[order[i].index];
        uint32_t *before = &latest[rtl_op_gpu(trace, op)];
        const int64_t end_ns = *before ? trace->ops.items[*before - 1].end_ns : INT64_MIN;
        if (op->start_ns < end_ns)
            overlaps[order[i].index] = overlaps[*before - 1] = true;
        for (size_t at = 0; mark && at < op->arg_count; at++)
            overlaps[order[i].index] |= op->args[at].key == mark;
        *before = op->end_ns > end_ns ? order[i].index + 1 : *before;
    }
    free(order);
    free(latest);
    if (!ok)
        free(overlaps);
    return ok ? overlaps : NULL;
}

struct finding {
    struct rtl_counter_means *means;
    const struct rtl_trace *trace;
    const struct rtl_gpu *gpu;
    struct rtl_map kernels; /* a name and a shape, to the kernel's number */
    struct rtl_map keys;    /* an arg's key, to its name's number and its form */
    bool has_new_names;     /* such as gfx942's */
};

/* NULL for one on another kind of GPU. */
static struct rtl_counted_kernel *kernel_of(struct finding *finding, const struct rtl_op *op)
{
    struct rtl_counter_means *means = finding->means;
    const struct rtl_gpu *gpu = &finding->trace->gpus.items[rtl_op_gpu(finding->trace, op)];
    finding->gpu = finding->gpu ? finding->gpu : gpu;
    if (gpu->architecture != finding->gpu->architecture ||
        gpu->compute_units != finding->gpu->compute_units)
        return NULL;
    uint64_t *number = rtl_map_at(&finding->kernels, rtl_map_pair(op->name, op->shape));
    if (number && !*number &&
        RTL_PUSH(&means->kernels, (struct rtl_counted_kernel){op->name, op->shape,
                                                              (uint32_t)means->kernels.count + 1,
                                                              .is_never_alone = true}))
        *number = means->kernels.count;
    means->out_of_memory |= !number || !*number;
    return number && *number && means->kernels.items ? &means->kernels.items[*number - 1] : NULL;
}

static void add_value(struct finding *finding, const struct rtl_counted_kernel *kernel,
                      const struct rtl_op *op, rtl_str key, double value)
{
    struct rtl_counter_means *means = finding->means;
    uint64_t known = rtl_map_get(&finding->keys, key);
    if (!known) {
        const struct rtl_span name = rtl_span_of(rtl_trace_text(finding->trace, key));
        enum form form;
        known = (uint64_t)number_name(means, name, &form) * FORMS;
        known += form;
        finding->has_new_names |= rtl_span_starts(name, "TCC_EA0_");
        means->out_of_memory |= !rtl_map_put(&finding->keys, key, known);
    }
    uint64_t *place =
        rtl_map_at(&means->places, rtl_map_pair(kernel->number, (uint32_t)(known / FORMS)));
    if (place && !*place && RTL_PUSH(&means->sums, (struct rtl_counter_sum){0}))
        *place = means->sums.count;
    if (!place || !*place || !means->sums.items) {
        means->out_of_memory = true;
        return;
    }
    struct rtl_counter_sum *sum = &means->sums.items[*place - 1];
    const enum form form = known % FORMS;
    sum->sums[form] += value;
    sum->launches[form] += form != INSTANCES || sum->last != op;
    sum->last = form == INSTANCES ? op : sum->last;
}

static void add_launches(struct finding *finding, const bool *overlaps)
{
    const struct rtl_trace *trace = finding->trace;
    for (size_t i = 0; i < trace->ops.count; i++) {
        const struct rtl_op *op = &trace->ops.items[i];
        struct rtl_counted_kernel *kernel = is_counted(trace, op) ? kernel_of(finding, op) : NULL;
        finding->means->on_other_gpus += !kernel && is_counted(trace, op);
        if (kernel) {
            kernel->shared += overlaps[i];
            kernel->is_never_alone &= overlaps[i];
        }
    }
    for (size_t i = 0; i < trace->ops.count; i++) {
        const struct rtl_op *op = &trace->ops.items[i];
        struct rtl_counted_kernel *kernel = is_counted(trace, op) ? kernel_of(finding, op) : NULL;
        if (!kernel || (overlaps[i] && !kernel->is_never_alone))
            continue;
        kernel->launches++;
        kernel->total_ns = rtl_add_capped(kernel->total_ns, op->end_ns - op->start_ns);
        double value;
        for (size_t at = 0; at < op->arg_count; at++)
            if (rtl_counter_value(trace, &op->args[at], &value))
                add_value(finding, kernel, op, op->args[at].key, value);
    }
}

static int longest_first(const void *left, const void *right)
{
    const struct rtl_counted_kernel *a = left, *b = right;
    return a->total_ns != b->total_ns ? RTL_ORDER(b->total_ns, a->total_ns)
                                      : RTL_ORDER(a->number, b->number);
}

bool rtl_counter_means_find(struct rtl_counter_means *means, const struct rtl_trace *trace,
                            const struct rtl_peaks *peaks)
{
    struct finding finding = {.means = means, .trace = trace};
    bool *overlaps = find_overlaps(trace);
    *means = (struct rtl_counter_means){.out_of_memory = !overlaps};
    if (overlaps)
        add_launches(&finding, overlaps);
    RTL_SORT(&means->kernels, longest_first);
    means->gpu = rtl_gpu_facts_of(
        trace, finding.gpu ? (uint32_t)(finding.gpu - trace->gpus.items) : 0, peaks);
    /* With no GPU named, the formulas that need none of its facts still hold. */
    means->has_catalog = rtl_counter_catalog_init(&means->catalog,
                                                  *means->gpu.architecture ? means->gpu.architecture
                                                  : finding.has_new_names  ? "gfx950"
                                                                           : "gfx90a",
                                                  means->gpu.compute_units);
    means->catalog.chiplets = finding.gpu ? finding.gpu->chiplets : 0;
    free(overlaps);
    rtl_map_free(&finding.kernels);
    rtl_map_free(&finding.keys);
    return !means->out_of_memory;
}

void rtl_counter_means_free(struct rtl_counter_means *means)
{
    free(means->kernels.items);
    free(means->sums.items);
    free(means->derivations.items);
    rtl_strtab_free(&means->names);
    rtl_map_free(&means->places);
    rtl_arena_free(&means->arena);
}

static double mean_in_trace(struct rtl_counter_means *means,
                            const struct rtl_counted_kernel *kernel, struct rtl_span name)
{
    const uint64_t place = rtl_map_get(
        &means->places, rtl_map_pair(kernel->number, number_name(means, name, &(enum form){0})));
    for (enum form form = 0; place && form < FORMS; form++) {
        const struct rtl_counter_sum *sum = &means->sums.items[place - 1];
        if (sum->launches[form])
            return sum->sums[form] / (double)sum->launches[form];
    }
    /* Each chiplet has one such block, and their clocks run together. */
    if (!rtl_span_starts(name, "GRBM_") || !rtl_span_ends(name, "_max") ||
        !*means->gpu.architecture)
        return NAN;
    name.size -= strlen("_max");
    const double mean = mean_in_trace(means, kernel, name) /
                        (double)rtl_counter_constant(&means->catalog, rtl_span_of("XCC_NUM"));
    return isfinite(mean) ? mean : NAN;
}

/* One with no formula if this GPU has no such counter; NULL when out of memory. */
static const struct rtl_derivation *derivation_of(struct rtl_counter_means *means, const char *name)
{
    const rtl_str number = number_name(means, rtl_span_of(name), &(enum form){0});
    if (!RTL_EXTEND(&means->derivations, (size_t)number + 1))
        return NULL;
    struct rtl_derivation **known = &means->derivations.items[number];
    struct rtl_recipe recipe;
    struct rtl_error unused;
    if (*known || !(*known = rtl_arena_alloc(&means->arena, sizeof **known)))
        return *known;
    if (!means->has_catalog || !rtl_recipe_of(&means->catalog, name, &recipe, &unused))
        **known = (struct rtl_derivation){0};
    else if (!rtl_derivation_parse(*known, rtl_span_of(recipe.formula), &means->arena, &unused))
        *known = NULL;
    return *known;
}

double rtl_counter_mean(struct rtl_counter_means *means, const struct rtl_counted_kernel *kernel,
                        const char *name)
{
    const struct rtl_derivation *derivation = derivation_of(means, name);
    double inputs[RTL_MOST_INGREDIENTS];
    means->out_of_memory |= !derivation;
    bool has_inputs = derivation && derivation->formula;
    for (size_t i = 0; has_inputs && i < derivation->count; i++)
        has_inputs =
            !isnan(inputs[i] = mean_in_trace(means, kernel, rtl_span_of(derivation->inputs[i])));
    /* A ratio of means weighs each launch by its work, which a mean of ratios would not. */
    return has_inputs ? rtl_derivation_run(derivation, inputs)
                      : mean_in_trace(means, kernel, rtl_span_of(name));
}
