/* The values of each table's rows. */
#include "analysis/collectives/measures.h"
#include "analysis/counts.h"
#include "analysis/dataset/internal.h"
#include "model/coverage.h"
#include "model/fields.h"

#include <math.h>
#include <time.h>

typedef int64_t value_getter(struct rtl_dataset *dataset, struct row row,
                             enum rtl_attribute attribute);

/* A negative zero has the bits of RTL_UNKNOWN, and the sum makes it positive. */
static int64_t real_value(double real)
{
    int64_t bits;
    real += 0.0;
    memcpy(&bits, &real, sizeof bits);
    return isnan(real) ? RTL_UNKNOWN : bits;
}

static int64_t time_value(int64_t start_ns, int64_t end_ns, enum rtl_attribute attribute)
{
    return attribute == RTL_OF_START ? start_ns
           : attribute == RTL_OF_END ? end_ns
                                     : end_ns - start_ns;
}

static bool is_time(enum rtl_attribute attribute)
{
    return attribute >= RTL_OF_START && attribute <= RTL_OF_DURATION;
}

static int64_t of_event(struct rtl_dataset *dataset, struct row row, enum rtl_attribute attribute)
{
    return dataset_event_value(dataset, row.index, attribute);
}

/* In the list of all events, a call has no GPU. */
static int64_t of_any_event(struct rtl_dataset *dataset, struct row row,
                            enum rtl_attribute attribute)
{
    return row.index < dataset->trace->slices.count &&
                   (attribute == RTL_OF_GPU || attribute == RTL_OF_STREAM)
               ? RTL_UNKNOWN
               : of_event(dataset, row, attribute);
}

static int64_t of_collective(struct rtl_dataset *dataset, struct row row,
                             enum rtl_attribute attribute)
{
    const struct message *message = &dataset->messages.items[row.part];
    const struct rtl_message *told = message->told;
    const double bytes = attribute == RTL_OF_MESSAGE_BYTES
                             ? rtl_megabytes(&dataset->world, told, told->elements_in) * (1 << 20)
                             : 0;
    switch (attribute) {
    case RTL_OF_COLLECTIVE:
    case RTL_OF_GROUP:
        return text_value(rtl_trace_string(
            dataset->trace,
            rtl_world_text(&dataset->world, attribute == RTL_OF_GROUP ? told->group : told->kind)));
    case RTL_OF_GROUP_SIZE:
        return told->group_size;
    case RTL_OF_MESSAGE_BYTES:
        return fabs(bytes) < 0x1p62 ? llround(bytes) : RTL_UNKNOWN;
    case RTL_OF_NUMBER:
        return message->number;
    default:
        return of_event(dataset, row, attribute);
    }
}

static int64_t of_sample(struct rtl_dataset *dataset, const struct rtl_sample *sample,
                         enum rtl_attribute attribute)
{
    const struct rtl_counter *counter = &dataset->trace->counters.items[sample->counter];
    const ptrdiff_t step = attribute == RTL_OF_STEP
                               ? rtl_step_around(&dataset->steps, sample->time_ns, sample->time_ns)
                               : -1;
    return attribute <= RTL_OF_RANK      ? dataset_origin(dataset, counter->process, attribute)
           : is_time(attribute)          ? time_value(sample->time_ns, sample->time_ns, attribute)
           : attribute == RTL_OF_COUNTER ? text_value(counter->name)
           : attribute == RTL_OF_VALUE   ? real_value(sample->value)
           : attribute == RTL_OF_GPU && counter->gpu ? dataset->trace->gpus.items[counter->gpu].id
           : step >= 0                               ? step
                                                     : RTL_UNKNOWN;
}

static int64_t of_counter(struct rtl_dataset *dataset, struct row row, enum rtl_attribute attribute)
{
    const struct rtl_trace *trace = dataset->trace;
    if (row.part == SAMPLE)
        return of_sample(dataset, &trace->samples.items[row.index], attribute);
    const struct rtl_arg *arg = &trace->ops.items[row.index - trace->slices.count].args[row.part];
    double value;
    if (attribute == RTL_OF_VALUE)
        return rtl_counter_value(trace, arg, &value) ? real_value(value) : RTL_UNKNOWN;
    return attribute == RTL_OF_COUNTER
               ? text_value(arg->key)
               : of_event(dataset, row, attribute == RTL_OF_KERNEL ? RTL_OF_NAME : attribute);
}

static int64_t of_allocation(struct rtl_dataset *dataset, struct row row,
                             enum rtl_attribute attribute)
{
    const struct rtl_pool *pool = &dataset->ledger.pools.items[row.part];
    const struct rtl_entry *entry = &pool->entries.items[row.index];
    switch (attribute) {
    case RTL_OF_GPU:
        return pool->gpu;
    case RTL_OF_LINE:
    case RTL_OF_STACK:
        return dataset_stack_value(dataset, entry->frame, attribute);
    case RTL_OF_ADDED:
        return entry->bytes;
    case RTL_OF_ADDRESS:
        return unless_zero(entry->address);
    case RTL_OF_FREED:
        return entry->freed && entry->freed < pool->entries.count
                   ? pool->entries.items[entry->freed].time_ns
                   : RTL_UNKNOWN;
    case RTL_OF_ALLOCATED:
        return entry->allocated;
    case RTL_OF_RESERVED:
        return entry->reserved;
    case RTL_OF_FAILED:
        return entry->has_failed;
    default:
        return dataset_event_value(dataset, (uint32_t)(entry->slice - dataset->trace->slices.items),
                                   attribute);
    }
}

static int64_t of_step(struct rtl_dataset *dataset, struct row row, enum rtl_attribute attribute)
{
    const struct rtl_step *step = &dataset->steps.list.items[row.index];
    switch (attribute) {
    case RTL_OF_STEP:
        return row.index;
    case RTL_OF_NAME:
        return text_value(step->name);
    case RTL_OF_GPU:
        return dataset->steps.gpu ? dataset->trace->gpus.items[dataset->steps.gpu].id : RTL_UNKNOWN;
    case RTL_OF_PHASE:
        return text_value(rtl_trace_string(dataset->trace, rtl_step_phase(&step->load)));
    case RTL_OF_HOST_TIME:
        return step->host_ns;
    case RTL_OF_BUSY:
        return step->busy_ns;
    case RTL_OF_WORK_COUNT:
        return step->work_count;
    case RTL_OF_WORK_TIME:
        return step->work_ns;
    default:
        return is_time(attribute)
                   ? time_value(step->period_ns, step->period_ns + step->length_ns, attribute)
                   : dataset_origin(dataset, 0, attribute);
    }
}

static int64_t of_frame(struct rtl_dataset *dataset, struct row row, enum rtl_attribute attribute)
{
    const struct rtl_location *location = rtl_frame_location(dataset->trace, row.index);
    switch (attribute) {
    case RTL_OF_STACK:
        return row.index;
    case RTL_OF_CALLER:
        return unless_zero(dataset->trace->frames.items[row.index].caller);
    case RTL_OF_NAME:
        return text_value(location->name);
    case RTL_OF_FUNCTION:
        return text_value(location->operator_name ? location->operator_name : location->function);
    case RTL_OF_FILE:
        return text_value(location->file ? location->file : location->module);
    case RTL_OF_LINE_NUMBER:
        return unless_zero(location->line);
    case RTL_OF_IS_OWN:
        return location->is_own;
    default:
        return dataset_origin(dataset, 0, attribute);
    }
}

static int64_t of_gpu(struct rtl_dataset *dataset, struct row row, enum rtl_attribute attribute)
{
    const struct rtl_gpu *gpu = &dataset->trace->gpus.items[row.index];
    return attribute == RTL_OF_GPU             ? gpu->id
           : attribute == RTL_OF_NAME          ? text_value(gpu->product)
           : attribute == RTL_OF_ARCHITECTURE  ? text_value(gpu->architecture)
           : attribute == RTL_OF_COMPUTE_UNITS ? unless_zero(gpu->compute_units)
           : attribute == RTL_OF_PCI           ? text_value(gpu->pci)
                                               : dataset_origin(dataset, 0, attribute);
}

/* A clock that is past 2001 counts from 1970 by itself. */
static rtl_str date_of(struct rtl_trace *trace, int64_t time_ns)
{
    const int64_t epoch_ns =
        time_ns >= INT64_C(1000000000000000000) ? 0 : rtl_trace_rank_info(trace).epoch_ns;
    const time_t seconds = epoch_ns / 1000000000 + (epoch_ns % 1000000000 + time_ns) / 1000000000;
    struct tm date;
    char text[64];
    return epoch_ns != RTL_UNKNOWN && gmtime_r(&seconds, &date) &&
                   strftime(text, sizeof text, "%F %T", &date)
               ? rtl_trace_string(trace, text)
               : 0;
}

static int64_t of_trace(struct rtl_dataset *dataset, struct row row, enum rtl_attribute attribute)
{
    struct rtl_trace *trace = dataset->trace;
    struct rtl_event_counts counts;
    struct rtl_coverage coverage = {0};
    struct rtl_error err;
    (void)row;
    if (attribute <= RTL_OF_RANK)
        return dataset_origin(dataset, 0, attribute);
    if (attribute == RTL_OF_PATH || attribute == RTL_OF_FORMAT)
        return text_value(
            rtl_trace_string(trace, attribute == RTL_OF_PATH ? trace->path : trace->format));
    trace->out_of_memory |= !rtl_count_events(trace, &counts, &err) ||
                            !rtl_coverage_of(trace, counts.kernels, &coverage, &err);
    const bool is_incomplete = coverage.incomplete;
    rtl_coverage_free(&coverage);
    return is_time(attribute)         ? time_value(counts.start_ns, counts.end_ns, attribute)
           : attribute == RTL_OF_DATE ? text_value(date_of(trace, counts.start_ns))
                                      : is_incomplete;
}

bool rtl_dataset_read(struct rtl_dataset *dataset, enum rtl_relation relation, size_t column,
                      size_t first, size_t count, int64_t *values, struct rtl_error *err)
{
    static value_getter *const getters[RTL_RELATIONS] = {
        [RTL_STEPS] = of_step,       [RTL_COLLECTIVES] = of_collective, [RTL_STACKS] = of_frame,
        [RTL_COUNTERS] = of_counter, [RTL_ALLOCATIONS] = of_allocation, [RTL_GPUS] = of_gpu,
        [RTL_TRACES] = of_trace,     [RTL_EVENTS] = of_any_event};
    const enum rtl_attribute attribute = rtl_relations[relation].columns[column];
    value_getter *const get = getters[relation] ? getters[relation] : of_event;
    size_t rows;
    if (!rtl_dataset_rows(dataset, relation, &rows, err) ||
        (count && !dataset_prepare(dataset, dataset_needs(relation, attribute), err)))
        return false;
    for (size_t i = 0; i < count; i++)
        values[i] = get(dataset, dataset->rows[relation].items[first + i], attribute);
    return !dataset->trace->out_of_memory || rtl_fail_memory(err);
}
