/* One frame of `rtl top`, as text or JSON. */
#include "top/screen.h"

#include "collector/sinks/live/incident.h"
#include "reports/document.h"
#include "tables/tables.h"
#include "text/escape.h"
#include "text/shorten.h"

const char *const screen_orders[SCREEN_ORDERS + 1] = {"time", "calls", "mean", "name", NULL};

enum { FIGURES_WIDTH = 38, WIDTH_WITHOUT_HISTORY = 62, LEAST_HISTORY = 8 };

static double mean_of(const struct activity_kernel *kernel)
{
    return (double)kernel->all_ns / (double)RTL_MAX(kernel->all_calls, 1);
}

static int in_order(const void *left, const void *right, void *order)
{
    const struct activity_kernel *a = left, *b = right;
    const int by[] = {RTL_ORDER(b->all_ns, a->all_ns), RTL_ORDER(b->all_calls, a->all_calls),
                      RTL_ORDER(mean_of(b), mean_of(a)), 0};
    return by[*(const enum screen_order *)order] ? by[*(const enum screen_order *)order]
                                                 : strcmp(a->name, b->name);
}

/* The caller frees them. */
static struct activity_kernel *top_kernels(const struct activity *activity,
                                           const struct screen_style *style, size_t *count)
{
    struct activity_kernel *kernels = calloc(activity->kernels.count + 1, sizeof *kernels);
    *count = 0;
    for (size_t i = 0; kernels && i < activity->kernels.count; i++)
        if (activity->kernels.items[i].all_calls)
            kernels[(*count)++] = activity->kernels.items[i];
    if (kernels)
        qsort_r(kernels, *count, sizeof *kernels, in_order, (void *)&style->order);
    *count = RTL_MIN(*count, style->rows);
    return kernels;
}

static double share_of(const struct activity *activity, const struct activity_kernel *kernel)
{
    return 100 * (double)kernel->all_ns / (double)RTL_MAX(activity->kernel_ns, 1);
}

static size_t live_processes(const struct view *view)
{
    size_t count = 0;
    for (size_t i = 0; i < view->processes.count; i++)
        count += view->processes.items[i].lives;
    return count;
}

static void add_history(struct rtl_table *table, const struct activity_gpu *use,
                        const struct screen_style *style)
{
    static const char *const levels[2][9] = {{" ", ".", ".", ":", "-", "=", "+", "*", "#"},
                                             {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"}};
    const size_t room =
        RTL_MIN(RTL_MAX((style->width - RTL_MIN(style->width, (size_t)WIDTH_WITHOUT_HISTORY)) / 2,
                        (size_t)LEAST_HISTORY),
                (size_t)ACTIVITY_HISTORY);
    char text[4 * ACTIVITY_HISTORY + 1] = "", *end = text;
    for (size_t i = ACTIVITY_HISTORY - room; i < ACTIVITY_HISTORY; i++)
        end =
            stpcpy(end, levels[style->has_blocks]
                              [use->history[i] > 0 ? 1 + (int)(use->history[i] * 7.99 / 100) : 0]);
    rtl_table_text(table, text);
}

static bool print_table(FILE *file, struct rtl_table *table)
{
    fputc('\n', file);
    const bool ok = table && rtl_table_print(table, file);
    rtl_table_destroy(table);
    return ok;
}

static bool print_gpus(FILE *file, const struct activity *activity,
                       const struct screen_style *style)
{
    static const struct rtl_column columns[] = {
        {"GPU", RTL_COL_INTEGER, NULL},          {"Busy", RTL_COL_PERCENT_TEXT, NULL},
        {"History", RTL_COL_TEXT, NULL},         {"Launches/s", RTL_COL_INTEGER, NULL},
        {"In flight", RTL_COL_INTEGER, NULL},    {"Age", RTL_COL_DURATION, NULL},
        {"Oldest in flight", RTL_COL_TEXT, NULL}};
    struct rtl_table *table = rtl_table_create("");
    char process[48];
    if (table)
        rtl_table_add_columns(table, columns, RTL_COUNT(columns));
    for (int gpu = 0; table && gpu < SPOOL_MAX_GPUS; gpu++) {
        const struct activity_gpu *use = &activity->gpus[gpu];
        if (!use->is_used)
            continue;
        rtl_table_integer(table, gpu);
        rtl_table_real(table, use->history[ACTIVITY_HISTORY - 1]);
        add_history(table, use, style);
        rtl_table_integer(table, (int64_t)(use->launches_per_second + 0.5));
        rtl_table_integer(table, (int64_t)use->in_flight);
        rtl_table_integer(table, use->in_flight
                                     ? RTL_MAX(activity->frame_start_ns - use->oldest.since_ns, 0)
                                     : RTL_UNKNOWN);
        if (use->in_flight)
            rtl_table_format(table, "%.80s (%s)",
                             view_kernel_name(use->oldest.view, use->oldest.flights[0].symbol),
                             incident_name_process(use->oldest.process, process));
        else
            rtl_table_empty(table);
    }
    return print_table(file, table);
}

static bool print_kernels(FILE *file, const struct activity *activity,
                          const struct screen_style *style)
{
    static const struct rtl_column columns[] = {{"Calls", RTL_COL_INTEGER, NULL},
                                                {"Total", RTL_COL_DURATION, NULL},
                                                {"Share", RTL_COL_PERCENT_TEXT, NULL},
                                                {"Mean", RTL_COL_DURATION, NULL},
                                                {"Kernel", RTL_COL_TEXT, NULL}};
    struct rtl_arena arena = {0};
    size_t count;
    struct activity_kernel *kernels = top_kernels(activity, style, &count);
    const char **names = calloc(count + 1, sizeof *names);
    for (size_t i = 0; names && i < count; i++)
        names[i] = kernels[i].name;
    struct rtl_table *table =
        names && rtl_shorten_names(&arena, names, count,
                                   style->width - RTL_MIN(style->width, (size_t)FIGURES_WIDTH))
            ? rtl_table_create("")
            : NULL;
    if (table)
        rtl_table_add_columns(table, columns, RTL_COUNT(columns));
    for (size_t i = 0; table && i < count; i++) {
        rtl_table_integer(table, kernels[i].all_calls);
        rtl_table_integer(table, kernels[i].all_ns);
        rtl_table_real(table, share_of(activity, &kernels[i]));
        rtl_table_real(table, mean_of(&kernels[i]));
        rtl_table_text(table, names[i]);
    }
    free(kernels);
    free(names);
    rtl_arena_free(&arena);
    return print_table(file, table);
}

bool screen_print(FILE *file, const struct activity *activity, const struct screen_style *style)
{
    for (size_t i = 0; i < activity->jobs.count; i++) {
        const struct view *view = &activity->jobs.items[i]->view;
        const size_t processes = live_processes(view);
        fprintf(file, "Job %d, %s, %zu process%s: ", view->job->collector_pid,
                view->job->stopped ? "paused" : "recording", processes, processes == 1 ? "" : "es");
        rtl_print_line(file, *view->command ? view->command : view->output);
    }
    if (!activity->jobs.count) {
        fputs("No traced job of yours is running. Start one with: rtl trace COMMAND\n", file);
        return true;
    }
    return print_gpus(file, activity, style) && print_kernels(file, activity, style);
}

static void describe_gpu(cJSON *row, const struct activity *activity, int gpu)
{
    const struct activity_gpu *use = &activity->gpus[gpu];
    rtl_document_add_integer(row, "gpu", gpu);
    rtl_document_add_text(row, "product", use->product);
    rtl_document_add_real(row, "busy_percent", use->history[ACTIVITY_HISTORY - 1]);
    rtl_document_add_real(row, "launches_per_second", use->launches_per_second);
    rtl_document_add_integer(row, "kernels", (int64_t)use->kernels);
    rtl_document_add_integer(row, "busy_ns", (int64_t)use->busy_ns);
    rtl_document_add_integer(row, "in_flight", (int64_t)use->in_flight);
    if (!use->in_flight)
        return;
    cJSON *oldest = rtl_document_add_object(row, "oldest");
    rtl_document_add_text(oldest, "name",
                          view_kernel_name(use->oldest.view, use->oldest.flights[0].symbol));
    rtl_document_add_integer(oldest, "age_ns",
                             RTL_MAX(activity->frame_start_ns - use->oldest.since_ns, 0));
    rtl_document_add_integer(oldest, "pid", use->oldest.process->header->pid);
}

cJSON *screen_describe(const struct activity *activity, const struct screen_style *style)
{
    cJSON *document = rtl_document_create();
    cJSON *jobs = rtl_document_add_array(document, "jobs"),
          *gpus = rtl_document_add_array(document, "gpus"),
          *rows = rtl_document_add_array(document, "top_kernels");
    for (size_t i = 0; i < activity->jobs.count; i++) {
        const struct view *view = &activity->jobs.items[i]->view;
        cJSON *job = rtl_document_add_object(jobs, NULL);
        rtl_document_add_integer(job, "pid", view->job->collector_pid);
        rtl_document_add_text(job, "state", view->job->stopped ? "paused" : "recording");
        rtl_document_add_integer(job, "processes", (int64_t)live_processes(view));
        rtl_document_add_text(job, "command", view->command);
        rtl_document_add_text(job, "output", view->output);
    }
    for (int gpu = 0; gpu < SPOOL_MAX_GPUS; gpu++)
        if (activity->gpus[gpu].is_used)
            describe_gpu(rtl_document_add_object(gpus, NULL), activity, gpu);
    size_t count;
    struct activity_kernel *kernels = top_kernels(activity, style, &count);
    for (size_t i = 0; i < count; i++) {
        cJSON *row = rtl_document_add_object(rows, NULL);
        rtl_document_add_text(row, "name", kernels[i].name);
        rtl_document_add_integer(row, "calls", kernels[i].all_calls);
        rtl_document_add_integer(row, "total_ns", kernels[i].all_ns);
        rtl_document_add_real(row, "percent", share_of(activity, &kernels[i]));
    }
    free(kernels);
    return document;
}
