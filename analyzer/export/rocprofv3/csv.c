/* The rows of events and agents. */
#include "export/rocprofv3/csv.h"

#include "model/fields.h"
#include "model/links.h"
#include "model/scan.h"

#include <stdio.h>

#include <inttypes.h>

static const struct rtl_flaw not_a_kernel = {
    "unexported_event", "events other than kernels, which need files of their own", true};

static void put_word(struct rtl_output *out, const char *before, const char *word)
{
    rtl_output_text(out, before);
    rtl_output_char(out, '"');
    rtl_output_text(out, word);
    rtl_output_char(out, '"');
}

/* Its number among the agents that the job may use. */
static int64_t logical_number(const struct v3_csv *csv, int64_t agent)
{
    int64_t number = agent;
    for (size_t i = 0; i < csv->agents.hidden_count; i++)
        number -= csv->numbers.cpus + csv->agents.hidden_gpus[i] < agent;
    return number;
}

static void put_agent_cell(const struct v3_csv *csv, struct rtl_output *out, int64_t agent)
{
    const bool by_type = csv->agents.index == RTL_AGENT_TYPE_RELATIVE,
               is_gpu = agent >= csv->numbers.cpus;
    agent = logical_number(csv, agent);
    rtl_output_text(out, !by_type ? ",\"Agent " : is_gpu ? ",\"GPU " : ",\"CPU ");
    rtl_output_int(out, by_type && is_gpu ? agent - csv->numbers.cpus : agent);
    rtl_output_char(out, '"');
}

/* Sets `*out` to NULL for an event that has no file. */
static bool begin_row(struct v3_csv *csv, enum v3_kind kind, const struct rtl_flaw *kindless,
                      rtl_str name, int64_t duration_ns, struct rtl_output **out,
                      struct rtl_error *err)
{
    enum v3_list list = v3_kinds[kind].list;
    *out = NULL;
    if (!csv->files[list].path && !csv->files[V3_LISTS + list].path) {
        rtl_trace_count_flaw(csv->trace, kind ? &not_a_kernel : kindless, 1);
        return true;
    }
    if (!v3_stats_add(&csv->stats[list], name, duration_ns) ||
        !v3_stats_add(&csv->domains, csv->domain_names[list], duration_ns))
        return rtl_fail_memory(err);
    if (!csv->files[list].path)
        return true;
    *out = v3_csv_output(csv, list, err);
    if (*out)
        put_word(*out, "", v3_kinds[kind].name);
    return *out != NULL;
}

static void put_kernel(struct v3_csv *csv, struct rtl_output *out, const struct rtl_op *op,
                       int64_t dispatch)
{
    const struct rtl_queue *queue = &csv->trace->queues.items[op->queue];
    const struct rtl_shape *shape = &csv->trace->shapes.items[op->shape];

    int64_t kernel = v3_kernel_id(&csv->numbers, op);
    put_agent_cell(csv, out, v3_gpu_agent(&csv->numbers, queue->gpu));
    V3_CSV_NUMBERS(out, rtl_known_or_zero(queue->id), rtl_known_or_zero(queue->stream),
                   rtl_known_or_zero(csv->trace->threads.items[op->thread].tid), dispatch, kernel);
    rtl_output_char(out, ',');
    v3_csv_put_text(csv, out, op->name);
    V3_CSV_NUMBERS(out, (int64_t)op->correlation, op->start_ns, op->end_ns, shape->lds,
                   shape->scratch, shape->vgpr, shape->agpr, shape->sgpr);
    for (int axis = 0; axis < 3; axis++)
        V3_CSV_NUMBERS(out, rtl_workgroup_along(shape, axis));
    for (int axis = 0; axis < 3; axis++)
        V3_CSV_NUMBERS(out, (int64_t)rtl_grid_along(shape, axis));
}

static void put_copy(struct v3_csv *csv, struct rtl_output *out, const struct rtl_op *op)
{
    int64_t from, to;
    v3_copy_agents(&csv->numbers, op, &from, &to);
    put_word(out, ",", v3_copy_operations[v3_copy_operation(op)]);
    V3_CSV_NUMBERS(out, rtl_known_or_zero(csv->trace->queues.items[op->queue].stream));
    put_agent_cell(csv, out, from);
    put_agent_cell(csv, out, to);
    V3_CSV_NUMBERS(out, (int64_t)op->correlation, op->start_ns, op->end_ns);
}

static bool write_counter(struct v3_csv *csv, const struct rtl_op *op, int64_t dispatch,
                          const struct rtl_arg *counter, struct rtl_error *err)
{
    const struct rtl_queue *queue = &csv->trace->queues.items[op->queue];
    const struct rtl_shape *shape = &csv->trace->shapes.items[op->shape];
    struct rtl_output *out = v3_csv_output(csv, V3_COUNTER_FILE, err);
    uint64_t grid = 1, workgroup = 1;
    char number[RTL_NUMBER_ROOM];
    if (!out)
        return false;
    for (int axis = 0; axis < 3; axis++) {
        grid *= rtl_grid_along(shape, axis);
        workgroup *= rtl_workgroup_along(shape, axis);
    }
    rtl_output_int(out, (int64_t)op->correlation);
    V3_CSV_NUMBERS(out, dispatch);
    put_agent_cell(csv, out, v3_gpu_agent(&csv->numbers, queue->gpu));
    V3_CSV_NUMBERS(out, rtl_known_or_zero(queue->id), rtl_known_or_zero(rtl_op_pid(csv->trace, op)),
                   rtl_known_or_zero(csv->trace->threads.items[op->thread].tid), (int64_t)grid,
                   v3_kernel_id(&csv->numbers, op));
    rtl_output_char(out, ',');
    v3_csv_put_text(csv, out, op->name);
    V3_CSV_NUMBERS(out, (int64_t)workgroup, shape->lds, shape->scratch, shape->vgpr, shape->agpr,
                   shape->sgpr);
    rtl_output_char(out, ',');
    v3_csv_put_text(csv, out, counter->key);
    /* rocprofv3 writes six decimals, which are kept to wherever they lose nothing. */
    double value = 0;
    rtl_counter_value(csv->trace, counter, &value);
    const bool is_exact = snprintf(number, sizeof number, "%.6f", value) < (int)sizeof number &&
                          strtod(number, NULL) == value;
    rtl_output_format(out, ",%s", is_exact ? number : rtl_arg_text(counter, number));
    V3_CSV_NUMBERS(out, op->start_ns, op->end_ns);
    rtl_output_char(out, '\n');
    return true;
}

static bool write_op(void *context, const struct rtl_op *op, struct rtl_error *err)
{
    struct v3_csv *csv = context;
    enum v3_kind kind = v3_kind_of_op(op);
    struct rtl_output *out;
    bool ok = begin_row(csv, kind, &rtl_unexported_op, v3_stats_name(csv->trace, op),
                        op->end_ns - op->start_ns, &out, err);
    if (!out)
        return ok;
    const int64_t dispatch = kind == V3_COPY ? 0 : (int64_t)v3_dispatch_id(&csv->numbers, op);
    if (kind == V3_COPY)
        put_copy(csv, out, op);
    else
        put_kernel(csv, out, op, dispatch);
    rtl_output_char(out, '\n');
    for (size_t i = 0; ok && dispatch && csv->files[V3_COUNTER_FILE].path && i < op->arg_count; i++)
        ok = !rtl_counter_value(csv->trace, &op->args[i], &(double){0}) ||
             write_counter(csv, op, dispatch, &op->args[i], err);
    return ok;
}

static void put_memory(struct v3_csv *csv, struct rtl_output *out, const struct rtl_slice *slice,
                       const struct rtl_memory_event *event)
{
    put_word(out, ",", rtl_memory_operation_names[event->operation]);
    put_agent_cell(csv, out, v3_memory_agent(&csv->numbers, event));
    if (event->operation >= RTL_SCRATCH_ALLOCATE) {
        V3_CSV_NUMBERS(out, event->queue,
                       rtl_known_or_zero(csv->trace->threads.items[slice->thread].tid),
                       event->flags, slice->start_ns, slice->end_ns, event->bytes);
        return;
    }
    rtl_output_format(out, ",%" PRId64 ",\"0x%016" PRIx64 "\"", event->bytes,
                      (uint64_t)event->address);
    V3_CSV_NUMBERS(out, (int64_t)slice->correlation, slice->start_ns, slice->end_ns);
}

static void put_call(struct v3_csv *csv, struct rtl_output *out, const struct rtl_slice *slice,
                     bool has_details)
{
    rtl_output_char(out, ',');
    v3_csv_put_text(csv, out, slice->name);
    V3_CSV_NUMBERS(out, rtl_known_or_zero(rtl_thread_pid(csv->trace, slice->thread)),
                   rtl_known_or_zero(csv->trace->threads.items[slice->thread].tid),
                   (int64_t)slice->correlation, slice->start_ns, slice->end_ns);
    if (!has_details)
        return;
    const struct rtl_arg *details =
        rtl_trace_find_arg(csv->trace, slice->args, slice->arg_count, "args");
    rtl_output_char(out, ',');
    v3_csv_put_text(
        csv, out,
        details && details->type == RTL_ARG_TEXT ? rtl_trace_string(csv->trace, details->text) : 0);
}

static bool write_slice(void *context, const struct rtl_slice *slice, struct rtl_error *err)
{
    struct v3_csv *csv = context;
    const enum v3_kind kind = v3_kind_of_slice(csv->trace, slice);
    struct rtl_memory_event event;
    struct rtl_output *out;
    bool ok = begin_row(csv, kind, &rtl_unexported_slice, slice->name,
                        slice->end_ns - slice->start_ns, &out, err);
    if (!out)
        return ok;
    if (rtl_memory_event_of(csv->trace, slice, &event))
        put_memory(csv, out, slice, &event);
    else
        put_call(csv, out, slice, kind == V3_DRIVER);
    rtl_output_char(out, '\n');
    return ok;
}

static void put_zeros(struct rtl_output *out, int count)
{
    while (count--)
        rtl_output_text(out, ",0");
}

/* A trace knows little of its agents, and 0 stands for the rest. */
static void put_agent(void *context, const struct v3_agent *agent)
{
    enum { BEFORE_COMPUTE_UNITS = 10, BEFORE_NAME = 35 };
    struct v3_csv *csv = context;
    struct rtl_output *out = &csv->files[V3_AGENT_FILE].out;
    for (size_t i = 0; agent->is_gpu && i < csv->agents.hidden_count; i++)
        if (csv->agents.hidden_gpus[i] == agent->index_in_type)
            return;
    rtl_output_int(out, agent->number);
    V3_CSV_NUMBERS(out, logical_number(csv, agent->number));
    put_word(out, ",", agent->is_gpu ? "GPU" : "CPU");
    put_zeros(out, BEFORE_COMPUTE_UNITS);
    V3_CSV_NUMBERS(out, agent->attrs->compute_units);
    put_zeros(out, BEFORE_NAME);
    rtl_output_char(out, ',');
    v3_csv_put_text(csv, out, agent->attrs->architecture);
    rtl_output_text(out, ",\"\",");
    v3_csv_put_text(csv, out, agent->attrs->product);
    rtl_output_text(out, ",\"\"\n");
}

static bool write_stats(struct v3_csv *csv, int file, struct v3_stats *stats, struct rtl_error *err)
{
    if (!stats->tallies.count || !csv->files[file].path)
        return true;
    struct rtl_output *out = v3_csv_output(csv, file, err);
    if (out)
        v3_stats_write(csv, stats, out);
    return out != NULL;
}

static bool write_tables(struct v3_csv *csv, struct rtl_error *err)
{
    if (csv->files[V3_AGENT_FILE].path) {
        if (!v3_csv_output(csv, V3_AGENT_FILE, err))
            return false;
        v3_each_agent(&csv->numbers, put_agent, csv);
    }
    for (int list = 0; list < V3_LISTS; list++)
        if (!write_stats(csv, V3_LISTS + list, &csv->stats[list], err))
            return false;
    return write_stats(csv, V3_DOMAIN_FILE, &csv->domains, err);
}

static bool write_csv(struct rtl_trace *trace, const struct rtl_export_options *options,
                      struct rtl_error *err)
{
    struct v3_csv csv = {.trace = trace,
                         .writer.always_quotes = true,
                         .numbers = v3_numbers_for(trace),
                         .wanted = options->csv_files,
                         .agents = options->agents};
    const struct rtl_visitor events = {&csv, RTL_DETAIL_ALL, write_op, .slice = write_slice};
    /* No file says which index it has, so a reader would take a node's number for another's. */
    if (csv.agents.index == RTL_AGENT_ABSOLUTE)
        csv.agents.hidden_count = 0;
    for (int list = 0; list < V3_LISTS; list++)
        csv.domain_names[list] = rtl_trace_string(trace, v3_lists[list].domain);
    bool ok = v3_csv_name_files(&csv, options->path, err) && rtl_link_launches(trace, err) &&
              v3_load_pc_samples(trace, err) && rtl_trace_scan(trace, &events, err) &&
              v3_csv_write_pc_samples(&csv, err) && write_tables(&csv, err) &&
              v3_leave_out_the_rest(trace, err) && v3_csv_commit(&csv, options, err);
    for (int file = 0; file < V3_FILES; file++)
        rtl_output_discard(&csv.files[file].out);
    for (int list = 0; list < V3_LISTS; list++)
        v3_stats_free(&csv.stats[list]);
    v3_stats_free(&csv.domains);
    v3_numbers_free(&csv.numbers);
    rtl_csv_writer_free(&csv.writer);
    rtl_arena_free(&csv.arena);
    return ok;
}

/* Only the agents' file tells: rocprofv3 knows how many cores a CPU has. */
static enum rtl_existing classify_csv(const struct rtl_found_file *found,
                                      const struct rtl_file_kind *kind)
{
    static const char *const openings[] = {"\"Kind\",\"", "\"Domain\",\"", "\"Name\",\"Calls\"",
                                           "\"Correlation_Id\",\"", "\"Sample_Timestamp\",\""};
    (void)kind;
    if (rtl_span_starts(found->head, "\"Node_Id\",\""))
        return rtl_span_has(found->head, "\n0,0,\"CPU\",0,") ? RTL_OUR_FILE : RTL_SAME_KIND;
    for (size_t i = 0; i < RTL_COUNT(openings); i++)
        if (rtl_span_starts(found->head, openings[i]))
            return RTL_OUR_FILE;
    return RTL_OTHER_FILE;
}

/* With no agents' file, a set is rtl's only as --stats leaves it: rocprofv3 always writes one. */
static enum rtl_existing classify_csv_set(const char *path, char deciding_path[PATH_MAX])
{
    struct rtl_paths files = {0};
    enum rtl_existing worst = rtl_csv_export_files(path, &files) ? RTL_NO_FILE : RTL_OTHER_FILE;
    bool has_agents = false, has_events = false, has_domains = false;
    for (size_t i = 0; i < files.count; i++) {
        char file[PATH_MAX];
        const enum rtl_existing existing = rtl_classify_existing(
            files.items[i], &(struct rtl_file_kind){.classify = classify_csv}, file);
        if (existing > worst) {
            worst = existing;
            memcpy(deciding_path, file, PATH_MAX);
        }
        if (existing != RTL_NO_FILE) {
            has_agents |= strstr(basename(file), "agent_info.csv") != NULL;
            has_domains |= strstr(basename(file), "domain_stats.csv") != NULL;
            has_events |= !strstr(basename(file), "_stats.csv");
        }
        free(files.items[i]);
    }
    free(files.items);
    return worst == RTL_OUR_FILE && !has_agents && (has_events || !has_domains) ? RTL_SAME_KIND
                                                                                : worst;
}

const struct rtl_exporter rtl_exporter_csv = {
    .name = "csv",
    .description = "rocprofv3's set of CSV files, with statistics",
    .extensions = {"_kernel_trace.csv", ".csv"},
    .has_no_arrows = true,
    .kind = {"one of rocprofv3's CSV files", "_kernel_trace.csv", .classify_set = classify_csv_set},
    .write = write_csv,
};
