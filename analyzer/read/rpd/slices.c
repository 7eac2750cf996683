/* Scans a database's calls, markers and samples. */
#include "read/rpd/rpd.h"

#include "model/memory.h"
#include "read/common/describe.h"
#include "read/common/fields.h"
#include "read/common/words.h"
#include "text/number.h"

enum column {
    ID,
    PID,
    TID,
    START,
    END,
    NAME,
    CATEGORY,
    DOMAIN,
    ARGS_ID,
    CORRELATION,
    SITE,
    ARGS_TEXT
};

struct slice_scan {
    struct rpd *rpd;
    const struct rtl_visitor *visitor;
    rtl_str marker, mark, process_range, args;
    struct rtl_map domains; /* by name and category: 1 + the domain */
};

/* Worked out once for each function, since a trace has few. */
static enum rtl_domain domain_of(struct slice_scan *scan, const struct rtl_slice *call)
{
    struct rtl_trace *trace = scan->rpd->trace;
    uint64_t *known = rtl_map_at(&scan->domains, rtl_map_pair(call->name, call->category));
    trace->out_of_memory |= !known;
    if (known && !*known)
        *known = 1 + rtl_domain_of_call(rtl_trace_span(trace, call->name),
                                        rtl_trace_span(trace, call->category));
    return known ? (enum rtl_domain)(*known - 1) : RTL_DOMAIN_OTHER;
}

static void describe_marker(const struct slice_scan *scan, const struct rtl_field *row,
                            struct rtl_slice *slice)
{
    struct rpd *rpd = scan->rpd;
    rtl_str category = rpd_string(rpd, &rpd->names, row[CATEGORY].integer);
    slice->kind = RTL_SLICE_MARKER;
    slice->category = scan->marker;
    if (scan->visitor->details & RTL_DETAIL_RANGE)
        slice->name = rpd_string(rpd, &rpd->arguments, row[ARGS_ID].integer);
    if (category == scan->mark || (!category && slice->start_ns == slice->end_ns))
        slice->flags |= RTL_SLICE_INSTANT;
    if (category == scan->process_range)
        slice->flags |= RTL_SLICE_ASYNC;
    if (rtl_map_get(&rpd->unclosed, (uint64_t)row[ID].integer))
        slice->flags |= RTL_SLICE_UNCLOSED;
}

static void describe_call(struct slice_scan *scan, const struct rtl_field *row,
                          struct rtl_slice *slice, struct rtl_arg *arg)
{
    struct rpd *rpd = scan->rpd;

    slice->category = rpd_string(rpd, &rpd->names, row[DOMAIN].integer);
    const char *category = rtl_trace_text(rpd->trace, slice->category);
    slice->kind = rtl_is_system_category(category) ? RTL_SLICE_OTHER : RTL_SLICE_CALL;
    slice->flags = strcmp(category, RTL_DRIVER_CATEGORY) == 0 ? RTL_SLICE_ASYNC : 0;
    slice->domain = domain_of(scan, slice);
    slice->correlation = (uint64_t)row[rpd->has_correlations ? CORRELATION : ID].integer;
    *arg = (struct rtl_arg){scan->args, RTL_ARG_TEXT, .text = row[ARGS_TEXT].text};
    slice->arg_count = arg->text[0] != '\0';
}

static bool take_slice(void *context, const struct rtl_field *row, struct rtl_error *err)
{
    struct slice_scan *scan = context;
    struct rpd *rpd = scan->rpd;
    struct rtl_arg args[2 + RTL_MOST_DERIVED]; /* with its text and its site */
    struct rtl_slice slice = {
        .args = args,
        .start_ns = row[START].integer,
        .end_ns = row[END].integer,
        .name = rpd_string(rpd, &rpd->names, row[NAME].integer),
        .thread = rtl_trace_thread(rpd->trace, rtl_integer_or(row[PID], RTL_UNKNOWN),
                                   rtl_integer_or(row[TID], RTL_UNKNOWN)),
    };
    if (!rpd_times_possible(rpd, slice.start_ns, slice.end_ns, !rpd->slices_checked))
        return true;
    if (slice.name == scan->marker)
        describe_marker(scan, row, &slice);
    else
        describe_call(scan, row, &slice, args);
    if (scan->visitor->details == RTL_DETAIL_ALL) {
        struct rtl_arg *derived = args + slice.arg_count;
        const uint32_t site = rpd_site_of(rpd, row[ID].integer, row[SITE].integer);
        slice.derived_count = (uint8_t)rtl_derive_fields(rpd->trace, &slice, derived);
        if (site)
            derived[slice.derived_count++] =
                (struct rtl_arg){0, RTL_ARG_INT, RTL_MEANS_SITE, .integer = site};
    }
    return scan->visitor->slice(scan->visitor->context, &slice, err);
}

static bool scan_api_rows(struct rpd *rpd, const struct rtl_visitor *visitor, struct rtl_error *err)
{
    struct rtl_trace *trace = rpd->trace;
    struct slice_scan scan = {rpd,
                              visitor,
                              rtl_trace_string(trace, "UserMarker"),
                              rtl_trace_string(trace, "mark"),
                              rtl_trace_string(trace, "process_range"),
                              rtl_trace_string(trace, "args"),
                              {0}};
    struct rtl_query query = rtl_query_of(rpd->database, rpd->tables->calls);
    rtl_query_select(
        &query, RTL_MAIN_TABLE,
        "id pid tid start end apiName_id category_id domain_id args_id correlation_id");
    rpd_select_site(rpd, &query, visitor->details == RTL_DETAIL_ALL ? RTL_MAIN_TABLE : RTL_NO_TABLE,
                    ID);
    /* Arguments hold addresses, so there may be as many texts as calls: they are not interned. */
    rtl_query_select_text(&query,
                          visitor->details == RTL_DETAIL_ALL
                              ? rtl_query_join(&query, rpd->arguments.table, "id", ARGS_ID)
                              : RTL_NO_TABLE,
                          "string");
    /* A submission is part of its op. */
    int64_t string = 0;
    const int status =
        rpd_find_string(rpd, visitor->only_markers ? "UserMarker" : "submission", &string);
    if (status == SQLITE_ROW)
        rtl_query_filter(&query, visitor->only_markers ? NAME : CATEGORY,
                         visitor->only_markers ? RTL_IS : RTL_IS_NOT, string);
    else if (status != SQLITE_DONE)
        return rtl_database_fail_in(rpd->database, rpd->trace->path, err);
    else if (visitor->only_markers)
        return true;
    const bool ok = (visitor->details != RTL_DETAIL_ALL || rpd_load_stacks(rpd, err)) &&
                    rpd_run_selected(rpd, &query, false, take_slice, &scan, err);
    rtl_map_free(&scan.domains);
    return ok;
}

bool rpd_scan_slices(struct rpd *rpd, const struct rtl_visitor *visitor, struct rtl_error *err)
{
    bool ok = (!rtl_database_has_table(rpd->database, rpd->tables->calls) ||
               scan_api_rows(rpd, visitor, err)) &&
              (rpd->dialect != RPD_TRACE_LITE || rpd_lite_scan_markers(rpd, visitor, err));
    rpd->slices_checked = true;
    return ok;
}

static rtl_str unit_of(struct rtl_trace *trace, const char *type)
{
    static const char *const units[][2] = {{"sclk", "MHz"},        {"mclk", "MHz"},
                                           {"power", "W"},         {"temp", "°C"},
                                           {"busy", "%"},          {"vram", "MiB"},
                                           {"device_power", "W"},  {"device_busy", "%"},
                                           {"device_vram", "MiB"}, {RTL_ALLOCATED_COUNTER, "B"}};
    for (size_t i = 0; i < RTL_COUNT(units); i++)
        if (strcmp(units[i][0], type) == 0)
            return rtl_trace_string(trace, units[i][1]);
    return 0;
}

static bool take_sample(void *context, const struct rtl_field *row, struct rtl_error *err)
{
    enum { DEVICE, TIME, DEVICE_TYPE, TYPE, VALUE };
    const struct slice_scan *scan = context;
    struct rtl_trace *trace = scan->rpd->trace;
    struct rtl_sample sample = {.time_ns = row[TIME].integer};
    if (!rtl_times_possible(sample.time_ns, sample.time_ns) ||
        !rtl_parse_real(rtl_span_of(row[VALUE].text), &sample.value))
        return true;
    const char *type = row[TYPE].text;
    struct rtl_counter counter = {rtl_trace_string(trace, type), unit_of(trace, type), 0, 0};
    if (strcmp(row[DEVICE_TYPE].text, "gpu") == 0)
        counter.gpu = rtl_trace_gpu(trace, row[DEVICE].integer);
    sample.counter = rtl_trace_counter(trace, &counter);
    return scan->visitor->sample(scan->visitor->context, &sample, err);
}

bool rpd_scan_samples(struct rpd *rpd, const struct rtl_visitor *visitor, struct rtl_error *err)
{
    if (!rtl_database_has_table(rpd->database, "rocpd_monitor"))
        return true;
    struct slice_scan scan = {.rpd = rpd, .visitor = visitor};
    struct rtl_query query = rtl_query_of(rpd->database, "rocpd_monitor");
    rtl_query_select(&query, RTL_MAIN_TABLE, "deviceId start");
    rtl_query_select_text(&query, RTL_MAIN_TABLE, "deviceType monitorType value");
    return rtl_query_run(&query, rpd->trace->path, take_sample, &scan, err);
}
