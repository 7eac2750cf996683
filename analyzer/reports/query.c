/* rtl query: SQL over the events and sheets of any traces. */
#include "reports/query.h"

#include "analysis/dataset/schema.h"
#include "base/parallel.h"
#include "inputs/trace.h"
#include "model/coverage.h"
#include "model/scan.h"
#include "query/query.h"

#include <strings.h>

static const struct rtl_option options[] = {
    {.name = "sql",
     .type = RTL_OPTION_TEXT,
     .offset = offsetof(struct rtl_query_request, sql),
     .value = "SQL",
     .help = "the query, in place of the last operand"},
    {.name = "schema",
     .type = RTL_OPTION_FLAG,
     .offset = offsetof(struct rtl_query_request, lists_schema),
     .help = "list the tables, with the meaning of each column"},
    {0},
};

struct session {
    const struct rtl_request *request;
    size_t count, borrowed; /* the first are the caller's */
    struct rtl_trace **traces;
    struct rtl_error *errors;
    struct rtl_sql *sql;
};

static void destroy_session(void *object)
{
    struct session *session = object;
    rtl_sql_close(session->sql);
    for (size_t i = session->borrowed; session->traces && i < session->count; i++)
        rtl_trace_destroy(session->traces[i]);
    free((void *)session->traces);
    free(session->errors);
    free(session);
}

static void open_trace(void *context, size_t index)
{
    struct session *session = context;
    struct rtl_error *err = &session->errors[index];
    struct rtl_trace **trace = &session->traces[index];
    *trace = index < session->borrowed ? session->request->open[index] : NULL;
    if ((*trace || rtl_open_selected(session->request->paths.items[index], 0,
                                     &session->request->selection, trace, err)) &&
        rtl_trace_load(*trace, err))
        *err->message = '\0';
}

static bool has_sheet(const struct rtl_book *book, const char *name)
{
    for (size_t i = 0; i < book->tables.count; i++)
        if (strcasecmp(book->tables.items[i]->name, name) == 0)
            return true;
    return false;
}

/* The quickest reports come first. One that cannot be made of this trace has no such sheet. */
static bool add_sheets(struct rtl_trace *trace, const char *wanted, struct rtl_book *book,
                       struct rtl_error *err)
{
    static const char *const names[] = {"summary", "all", "pytorch", "inference", "jax", "info"};
    bool ok = true;
    for (size_t i = 0; ok && i < RTL_COUNT(names) && !has_sheet(book, wanted); i++) {
        struct rtl_request *request;
        struct rtl_result result = {0};
        rtl_book_free(book);
        if ((ok = rtl_request_create(rtl_report_named(names[i]), &request, err))) {
            void *limit;
            request->open[0] = trace;
            if (rtl_option_named(
                    &(struct rtl_options){.parts = {{request->report->options, request}}}, "limit",
                    strlen("limit"), &limit))
                *(int64_t *)limit = 0;
            if (rtl_request_check(request, "", err) && rtl_report_run(request, &result, err))
                for (size_t at = 0; at < result.book.tables.count; at++)
                    if (strcasecmp(result.book.tables.items[at]->name, wanted) == 0)
                        rtl_book_copy(book, result.book.tables.items[at]);
            ok = rtl_book_check(book, err) && rtl_book_check(&result.book, err) &&
                 (!trace->out_of_memory || rtl_fail_memory(err));
            rtl_result_free(request, &result);
        }
        rtl_request_destroy(request);
    }
    return ok;
}

void rtl_add_schema(struct rtl_book *book)
{
    static const struct rtl_column columns[] = {
        {"table", RTL_COL_TEXT, "its name"},
        {"column", RTL_COL_TEXT, "empty for the table itself"},
        {"type", RTL_COL_TEXT, "text, integer or real"},
        {"meaning", RTL_COL_TEXT, "in words"}};
    struct rtl_table *table = rtl_book_add(book, "schema", columns, RTL_COUNT(columns));
    for (enum rtl_relation each = 0; table && each < RTL_RELATIONS; each++)
        for (size_t i = 0; i <= rtl_relations[each].column_count; i++) {
            const struct rtl_column *column = i ? rtl_relation_column(each, i - 1) : NULL;
            rtl_table_text(table, rtl_relations[each].name);
            rtl_table_text_or_empty(table, column ? column->name : NULL);
            rtl_table_text_or_empty(table, column ? rtl_attribute_type(column) : NULL);
            rtl_table_text(table, column ? column->description : rtl_relations[each].description);
        }
    rtl_book_remark(book,
                    "each sheet of `rtl summary` and `rtl report` is a table too, by its name");
}

static bool pass_on_lacks(struct rtl_trace *trace, struct rtl_book *book, struct rtl_error *err)
{
    struct rtl_coverage coverage = {0};
    int64_t kernels = 0;
    for (size_t i = 0; i < trace->ops.count; i++)
        kernels += trace->ops.items[i].kind == RTL_OP_KERNEL
                       ? rtl_kernels_named(trace, trace->ops.items[i].name)
                       : 0;
    const bool ok = rtl_coverage_of(trace, kernels, &coverage, err);
    rtl_pass_on_warnings(trace, book);
    rtl_pass_on_flaws(trace, book);
    if (coverage.headline)
        rtl_book_remark(book, "%s: %s", trace->path, coverage.headline);
    rtl_coverage_free(&coverage);
    return ok;
}

static bool fill(struct rtl_request *common, struct rtl_result *result, struct rtl_error *err)
{
    const struct rtl_query_request *request = (struct rtl_query_request *)common;
    if (request->lists_schema) {
        rtl_add_schema(&result->book);
        return true;
    }
    const size_t count = common->paths.count;
    struct session *session = result->state =
        rtl_book_allocate(&result->book, sizeof *session, destroy_session);
    if (session)
        *session = (struct session){common, count, (size_t) !!common->open[0] + !!common->open[1],
                                    (struct rtl_trace **)calloc(count + 1, sizeof(void *)),
                                    .errors = calloc(count + 1, sizeof *session->errors)};
    if (!session || !session->traces || !session->errors)
        return rtl_fail_memory(err);
    rtl_parallel_for(count, rtl_processor_count(), open_trace, session);
    for (size_t i = 0; i < count; i++) {
        *err = session->errors[i];
        if (*err->message || !pass_on_lacks(session->traces[i], &result->book, err))
            return false;
    }
    return rtl_sql_open(&(struct rtl_sql_sources){session->traces, count, add_sheets},
                        &session->sql, err) &&
           (!request->sql || rtl_sql_run(session->sql, request->sql, &result->book, err));
}

bool rtl_query_again(const struct rtl_result *result, const char *sql, struct rtl_book *book,
                     struct rtl_error *err)
{
    return rtl_sql_run(((struct session *)result->state)->sql, sql, book, err);
}

static bool check(struct rtl_request *common, struct rtl_error *err)
{
    const struct rtl_query_request *request = (struct rtl_query_request *)common;
    if (request->lists_schema)
        return !request->sql || rtl_fail(err, "--schema takes no query");
    return common->paths.count ||
           rtl_fail(err, "name a trace; usage: rtl query [options] TRACE... SQL");
}

const struct rtl_report rtl_report_query = {
    .name = "query",
    .inputs = RTL_ANY_TRACES,
    .options = RTL_GROUPS({options, 0}, RTL_SELECTION_OPTIONS),
    .request_size = sizeof(struct rtl_query_request),
    .check = check,
    .fill = fill,
    .has_no_charts = true,
};
