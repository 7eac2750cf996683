/* The functions that SQLite lacks: percentiles, regular expressions, and the union of intervals. */
#include "query/internal.h"

#include "analysis/intervals.h"
#include "analysis/statistics.h"
#include "text/pattern.h"

struct sample {
    double *items;
    size_t count, capacity;
    double share;
};

/* The function's own datum is what its second argument is at most. */
static void add_to_sample(sqlite3_context *context, int count, sqlite3_value **values)
{
    struct sample *sample = sqlite3_aggregate_context(context, sizeof *sample);
    const double *most = sqlite3_user_data(context),
                 share = count > 1 ? sqlite3_value_double(values[1]) / *most : 0.5;
    const int type = sqlite3_value_numeric_type(*values);
    if (count > 1 &&
        (sqlite3_value_numeric_type(values[1]) > SQLITE_FLOAT || !(share >= 0 && share <= 1)))
        sqlite3_result_error(context,
                             *most > 1 ? "percentile() takes a number from 0 to 100"
                                       : "percentile_cont() takes a number from 0 to 1",
                             -1);
    else if (type != SQLITE_NULL && type > SQLITE_FLOAT)
        sqlite3_result_error(context, "a percentile needs numbers", -1);
    else if (!sample || (type != SQLITE_NULL && !RTL_PUSH(sample, sqlite3_value_double(*values))))
        sqlite3_result_error_nomem(context);
    else
        sample->share = share;
}

static void give_percentile(sqlite3_context *context)
{
    struct sample *sample = sqlite3_aggregate_context(context, 0);
    if (sample && sample->count)
        sqlite3_result_double(context, rtl_quantile(sample->items, sample->count, sample->share));
    free(sample ? sample->items : NULL);
}

static void add_interval(sqlite3_context *context, int count, sqlite3_value **values)
{
    struct rtl_intervals *set = sqlite3_aggregate_context(context, sizeof *set);
    const int64_t start = sqlite3_value_int64(values[0]), end = sqlite3_value_int64(values[1]);
    (void)count;
    if (sqlite3_value_type(values[0]) == SQLITE_NULL ||
        sqlite3_value_type(values[1]) == SQLITE_NULL || end <= start)
        return;
    if (!rtl_times_possible(start, end))
        sqlite3_result_error(context, "busy() takes times in nanoseconds", -1);
    else if (!set || !rtl_intervals_add(set, start, end))
        sqlite3_result_error_nomem(context);
}

static void give_busy_time(sqlite3_context *context)
{
    struct rtl_intervals *set = sqlite3_aggregate_context(context, 0);
    int64_t length = 0;
    if (!set || rtl_intervals_length(set, &length))
        sqlite3_result_int64(context, length);
    else
        sqlite3_result_error_nomem(context);
    if (set)
        rtl_intervals_free(set);
}

static void destroy_pattern(void *pattern)
{
    rtl_pattern_destroy(pattern);
}

static void search(sqlite3_context *context, int count, sqlite3_value **values)
{
    const char *source = (const char *)sqlite3_value_text(values[0]),
               *text = (const char *)sqlite3_value_text(values[1]);
    struct rtl_pattern *known = sqlite3_get_auxdata(context, 0), *pattern = known;
    struct rtl_error err;
    (void)count;
    if (!source || !text)
        return;
    const bool ok = pattern || rtl_pattern_compile(source, &pattern, &err);
    if (ok)
        sqlite3_result_int(context, rtl_pattern_found(pattern, text));
    if (!ok || !rtl_pattern_check_searches(pattern, &err))
        sqlite3_result_error(context, err.message, -1);
    if (ok && !known)
        sqlite3_set_auxdata(context, 0, pattern, destroy_pattern);
}

int sql_add_functions(sqlite3 *database)
{
    static double hundred = 100, one = 1;
    static const struct {
        const char *name;
        int arguments;
        double *datum;
        void (*scalar)(sqlite3_context *context, int count, sqlite3_value **values);
        void (*step)(sqlite3_context *context, int count, sqlite3_value **values);
        void (*final)(sqlite3_context *context);
    } functions[] = {{"median", 1, &one, NULL, add_to_sample, give_percentile},
                     {"percentile", 2, &hundred, NULL, add_to_sample, give_percentile},
                     {"percentile_cont", 2, &one, NULL, add_to_sample, give_percentile},
                     {"busy", 2, NULL, NULL, add_interval, give_busy_time},
                     {"regexp", 2, NULL, search, NULL, NULL}};
    int status = SQLITE_OK;
    for (size_t i = 0; status == SQLITE_OK && i < RTL_COUNT(functions); i++)
        status = sqlite3_create_function(
            database, functions[i].name, functions[i].arguments, SQLITE_UTF8 | SQLITE_DETERMINISTIC,
            functions[i].datum, functions[i].scalar, functions[i].step, functions[i].final);
    return status;
}
