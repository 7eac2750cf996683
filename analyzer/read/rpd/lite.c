/* What only rocm-trace-lite's databases have. */
#include "read/rpd/rpd.h"

#include "read/common/fields.h"
#include "text/number.h"

enum column { ID, START, END, DESCRIPTION, ROCTX_ID, TYPE };

struct marker_scan {
    struct rpd *rpd;
    const struct rtl_visitor *visitor;
    struct rpd_lite_ranges *ranges;
    rtl_str marker;
};

static bool each_marker(struct marker_scan *scan, rtl_field_visitor *take, struct rtl_error *err)
{
    struct rpd *rpd = scan->rpd;
    int64_t type;
    const int status = rpd_find_string(rpd, "UserMarker", &type);
    if (status != SQLITE_ROW)
        return status == SQLITE_DONE || rtl_database_fail_in(rpd->database, rpd->trace->path, err);
    scan->marker = rtl_trace_string(rpd->trace, "UserMarker");
    struct rtl_query query = rtl_query_of(rpd->database, "rocpd_op");
    rtl_query_select(&query, RTL_MAIN_TABLE, "id start end description_id roctxId opType_id");
    rtl_query_filter(&query, TYPE, RTL_IS, type);
    return rtl_query_run(&query, rpd->trace->path, take, scan, err);
}

static bool take_marker(void *context, const struct rtl_field *row, struct rtl_error *err)
{
    const struct marker_scan *scan = context;
    struct rpd *rpd = scan->rpd;
    struct rtl_slice slice = {
        .start_ns = row[START].integer,
        .end_ns = row[END].integer,
        .name = rpd_string(rpd, &rpd->names, row[DESCRIPTION].integer),
        .category = scan->marker,
        .thread = rtl_trace_thread(rpd->trace, rpd->only_pid, RTL_UNKNOWN),
        .kind = RTL_SLICE_MARKER,
    };
    if (slice.start_ns == slice.end_ns)
        slice.flags = RTL_SLICE_INSTANT;
    struct rtl_arg derived[RTL_MOST_DERIVED];
    slice.derived_count = (uint8_t)rtl_derive_fields(rpd->trace, &slice, derived);
    slice.args = derived;
    return !rpd_times_possible(rpd, slice.start_ns, slice.end_ns, !rpd->slices_checked) ||
           scan->visitor->slice(scan->visitor->context, &slice, err);
}

bool rpd_lite_scan_markers(struct rpd *rpd, const struct rtl_visitor *visitor,
                           struct rtl_error *err)
{
    struct marker_scan scan = {.rpd = rpd, .visitor = visitor};
    return each_marker(&scan, take_marker, err);
}

static bool take_range(void *context, const struct rtl_field *row, struct rtl_error *err)
{
    const struct marker_scan *scan = context;
    struct rpd_lite_ranges *ranges = scan->ranges;
    uint64_t id = (uint64_t)row[ROCTX_ID].integer;
    if (!id || row[START].integer == row[END].integer)
        return true;
    struct rpd_lite_range range = {
        .row = row[ID].integer,
        .start_ns = row[START].integer,
        .name = rpd_string(scan->rpd, &scan->rpd->names, row[DESCRIPTION].integer),
        .previous = rtl_map_get(&ranges->last_with_id, id),
    };
    return (RTL_PUSH(&ranges->all, range) &&
            rtl_map_put(&ranges->last_with_id, id, ranges->all.count)) ||
           rtl_fail_memory(err);
}

bool rpd_lite_read_ranges(struct rpd *rpd, struct rpd_lite_ranges *ranges, struct rtl_error *err)
{
    struct marker_scan scan = {.rpd = rpd, .ranges = ranges};
    return each_marker(&scan, take_range, err);
}

/* Each process of a merge counts its ranges from 1, and has its rows together. */
rtl_str rpd_lite_range_of(const struct rpd_lite_ranges *ranges, int64_t roctx_id, int64_t row,
                          int64_t start_ns)
{
    rtl_str name = 0;
    uint64_t nearest = UINT64_MAX;
    for (size_t at = rtl_map_get(&ranges->last_with_id, (uint64_t)roctx_id); at;) {
        const struct rpd_lite_range *range = &ranges->all.items[at - 1];
        uint64_t distance = (uint64_t)RTL_MAX(range->row, row) - (uint64_t)RTL_MIN(range->row, row);
        if (range->start_ns <= start_ns && distance < nearest) {
            nearest = distance;
            name = range->name;
        }
        at = range->previous;
    }
    return name;
}

void rpd_lite_ranges_free(struct rpd_lite_ranges *ranges)
{
    free(ranges->all.items);
    rtl_map_free(&ranges->last_with_id);
}

static void parse_sizes(const char *text, const char *label, uint64_t sizes[3])
{
    const char *at = strstr(text, label);
    if (!at)
        return;
    at += strlen(label);
    const char *end = at + strlen(at);
    for (int axis = 0; axis < 3; axis++) {
        while (*at == ' ')
            at++;
        sizes[axis] = 0;
        at = rtl_scan_digits(at, end, &sizes[axis]);
        at += *at == ',';
    }
}

void rpd_lite_parse_geometry(const char *text, struct rtl_shape *shape)
{
    uint64_t workgroup[3] = {shape->workgroup[0], shape->workgroup[1], shape->workgroup[2]};
    parse_sizes(text, "grid=", shape->grid);
    parse_sizes(text, "wg=", workgroup);
    for (int axis = 0; axis < 3; axis++)
        shape->workgroup[axis] = (uint32_t)workgroup[axis];
}
