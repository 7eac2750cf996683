/* What the scan of rocpd_op shares with the code that fills in an op's details. */
#include "read/rpd/ops.h"

#include "text/number.h"

static const struct op_type {
    const char *prefix;
    uint8_t kind, direction;
} op_types[] = {
    {"Kernel", RTL_OP_KERNEL, 0},
    {"ConcurrentKernel", RTL_OP_KERNEL, 0},
    {"Task", RTL_OP_KERNEL, 0},
    {"CopyHostToDevice", RTL_OP_COPY, RTL_COPY_HOST_TO_DEVICE},
    {"CopyDeviceToHost", RTL_OP_COPY, RTL_COPY_DEVICE_TO_HOST},
    {"CopyDeviceToDevice", RTL_OP_COPY, RTL_COPY_DEVICE_TO_DEVICE},
    {"CopyHostToHost", RTL_OP_COPY, RTL_COPY_HOST_TO_HOST},
    {"MEMORY_COPY_HOST_TO_DEVICE", RTL_OP_COPY, RTL_COPY_HOST_TO_DEVICE},
    {"MEMORY_COPY_DEVICE_TO_HOST", RTL_OP_COPY, RTL_COPY_DEVICE_TO_HOST},
    {"MEMORY_COPY_DEVICE_TO_DEVICE", RTL_OP_COPY, RTL_COPY_DEVICE_TO_DEVICE},
    {"MEMORY_COPY_HOST_TO_HOST", RTL_OP_COPY, RTL_COPY_HOST_TO_HOST},
    {"MEMORY_COPY", RTL_OP_COPY, 0},
    {"Copy", RTL_OP_COPY, 0},
    {"Memcpy", RTL_OP_COPY, 0},
    {"Fill", RTL_OP_FILL, 0},
    {"Memset", RTL_OP_FILL, 0},
    {"UserMarker", RPD_MARKER_KIND, 0},
    {"", RTL_OP_OTHER, 0},
};

struct meaning rpd_work_out_meaning(struct rpd *rpd, int64_t description_id, int64_t type_id)
{
    struct rtl_trace *trace = rpd->trace;
    rtl_str description = rpd_string(rpd, &rpd->names, description_id);
    rtl_str type = rpd_string(rpd, &rpd->names, type_id);
    const struct op_type *row = op_types;
    while (type && !rtl_span_starts(rtl_span_of(rtl_trace_text(trace, type)), row->prefix))
        row++;
    struct rtl_op op = {
        .kind = row->kind, .direction = row->direction, .name = description ? description : type};
    const char *text = rtl_trace_text(trace, op.name), *colon = strchr(text, ':');
    int64_t bytes;
    if (row->kind == RTL_OP_KERNEL) {
        op.spelling = op.name;
        if (rpd->dialect != RPD_OURS || !rtl_trace_property(trace, "kernel_names"))
            op.name = rtl_trace_kernel_name(trace, op.name);
    } else if (row->kind == RTL_OP_COPY && rpd->dialect == RPD_TRACE_LITE && colon &&
               rtl_parse_integer(rtl_span_of(colon + 1), &bytes)) {
        op.name = rtl_trace_intern(trace, text, (size_t)(colon - text));
        op.bytes = (uint64_t)bytes;
        op.flags = RTL_OP_HAS_BYTES;
    }
    return (struct meaning){.type_id = type_id, .op = op};
}

static struct meaning *meaning_of(struct op_scan *scan, const struct rtl_field *row)
{
    int64_t description_id = row[DESCRIPTION].integer;
    int64_t type_id = row[TYPE].integer;
    size_t first = rtl_map_get(&scan->by_description, (uint64_t)description_id);
    for (size_t at = first; at; at = scan->meanings.items[at - 1].other)
        if (scan->meanings.items[at - 1].type_id == type_id)
            return &scan->meanings.items[at - 1];
    struct meaning meaning = rpd_work_out_meaning(scan->rpd, description_id, type_id);
    meaning.other = first;
    if (!RTL_PUSH(&scan->meanings, meaning) ||
        !rtl_map_put(&scan->by_description, (uint64_t)description_id, scan->meanings.count))
        return NULL;
    return &scan->meanings.items[scan->meanings.count - 1];
}

void rpd_count_unstamped(struct rpd *rpd, int64_t kernels)
{
    rtl_trace_add_loss(rpd->trace,
                       &(struct rtl_loss){rtl_trace_string(rpd->trace, "kernel"),
                                          rtl_trace_string(rpd->trace, "bad_stamps"), 0, kernels});
}

static bool take_op(void *context, const struct rtl_field *row, struct rtl_error *err)
{
    struct op_scan *scan = context;
    struct rpd *rpd = scan->rpd;
    if (scan->depth == EVERYTHING) {
        /* An op that is linked to two calls comes twice. */
        int64_t id = rtl_integer_or(row[ID], RTL_UNKNOWN);
        if (id == scan->last_id && id != RTL_UNKNOWN)
            return true;
        scan->last_id = id;
    }
    struct meaning *meaning = meaning_of(scan, row);
    if (!meaning)
        return rtl_fail_memory(err);
    struct rtl_op detailed, *op = &meaning->op;
    if (scan->depth != TIMES)
        op = memcpy(&detailed, op, sizeof *op);
    op->start_ns = row[START].integer;
    op->end_ns = row[END].integer;
    if (op->kind == RTL_OP_KERNEL && rpd_is_unstamped(op->start_ns, op->end_ns)) {
        if (!rpd->ops_checked)
            rpd_count_unstamped(rpd, 1);
        return true;
    }
    if (op->kind == RPD_MARKER_KIND ||
        !rpd_times_possible(rpd, op->start_ns, op->end_ns, !rpd->ops_checked))
        return true;
    if (scan->depth == TIMES)
        op->queue = rpd_any_queue_of(scan, row[GPU].integer);
    else
        rpd_add_details(scan, row, op);
    return scan->visitor->op(scan->visitor->context, op, err);
}

static int join_unless_empty(struct rpd *rpd, struct rtl_query *query, const char *table,
                             const char *key, enum op_column reference)
{
    return rtl_database_find_number(rpd->database, sqlite3_mprintf("SELECT 1 FROM %s", table),
                                    NULL) != SQLITE_DONE
               ? rtl_query_join(query, table, key, reference)
               : RTL_NO_TABLE;
}

static void select_everything(struct op_scan *scan, struct rtl_query *query)
{
    struct rpd *rpd = scan->rpd;
    static const char call_key[] = "api_ptr_id|api_id|id";
    rtl_query_select(query, RTL_MAIN_TABLE, "correlation_id");
    rtl_query_select_text(query, rpd->dialect == RPD_TRACE_LITE ? RTL_MAIN_TABLE : RTL_NO_TABLE,
                          "completionSignal");
    rtl_query_select(query, rpd->is_compact ? RTL_MAIN_TABLE : RTL_NO_TABLE,
                     "rtl_launch_id rtl_submitted");
    if (rpd->is_compact) {
        rtl_query_select(query, RTL_MAIN_TABLE, "rtl_api_id");
    } else {
        /* Our links have their op's id, by which they are found in any order. */
        const char *key = rpd->dialect == RPD_OURS ? "id" : "op_id";
        rtl_query_select(query, join_unless_empty(rpd, query, rpd->tables->links, key, ID),
                         "api_id");
    }
    const int calls = join_unless_empty(rpd, query, rpd->tables->calls, call_key, LINKED_CALL);
    rtl_query_select(query, calls, "id pid tid start");
    bool names_matter =
        rpd->dialect == RPD_ORIGINAL || rtl_trace_property(rpd->trace, "converted_from");
    rtl_query_select(query, names_matter ? calls : RTL_NO_TABLE, "apiName_id");
    const int kernels = rpd->is_compact ? rtl_query_join(query, "rtl_launch", "id", LAUNCH)
                                        : join_unless_empty(rpd, query, rpd->tables->kernels,
                                                            call_key, LINKED_CALL);
    if (rpd->is_compact && kernels != RTL_NO_TABLE)
        query->tables[kernels].known_keys = scan->launches->ids;
    rtl_query_select_text(query, kernels, "stream");
    rtl_query_select(query, kernels,
                     "gridX gridY gridZ workgroupX workgroupY workgroupZ groupSegmentSize "
                     "privateSegmentSize symbol_id");
    rtl_query_select(query, rpd->is_compact ? kernels : RTL_NO_TABLE, "pid tid");
    const int copies = join_unless_empty(rpd, query, "rocpd_copyapi", call_key, LINKED_CALL);
    rtl_query_select_text(query, copies, "stream");
    rtl_query_select(query, copies, "size srcDevice dstDevice");
    if (rpd->is_compact)
        rtl_query_select(query, kernels, "site_id");
    else
        rpd_select_site(rpd, query, calls, LINKED_CALL);
}

static enum depth depth_for(const struct rpd *rpd, unsigned details)
{
    if (!details)
        return TIMES;
    return details & RTL_DETAIL_LAUNCH || rpd->dialect == RPD_ORIGINAL ? EVERYTHING : PLACES;
}

/* With rocprofiler-sdk as its source, RPD names copies as the SDK does and has true grids. */
static bool comes_from_sdk(struct rpd *rpd)
{
    return rpd_find_string(rpd, "MEMORY_COPY_*", NULL) == SQLITE_ROW;
}

/* Ids rise with time, though with gaps, so this is only roughly that far in. */
static int64_t rowid_at(const struct rpd *rpd, double share)
{
    int64_t ends[2];
    rtl_find_rowids(rpd->database, "rocpd_op", ends);
    return (int64_t)(((1 - share) * (double)ends[0] + share * (double)ends[1]) / 2 *
                     (1 - 0x1p-52)) *
           2;
}

static bool run_query(struct op_scan *scan, struct rtl_error *err)
{
    struct rpd *rpd = scan->rpd;
    struct rtl_query query = rtl_query_of(rpd->database, "rocpd_op");
    query.first_rowid = scan->visitor->first_op > 0 ? rowid_at(rpd, scan->visitor->first_op) : 0;
    rtl_query_select(&query, RTL_MAIN_TABLE, "gpuId start end description_id opType_id");
    if (scan->depth >= PLACES) {
        const bool names_ranges =
            rpd->dialect == RPD_OURS && scan->visitor->details & RTL_DETAIL_RANGE;
        rtl_query_select(&query, RTL_MAIN_TABLE, "id queueId roctxId");
        rtl_query_select(&query,
                         names_ranges ? rtl_query_join(&query, rpd->tables->calls, "id", RANGE)
                                      : RTL_NO_TABLE,
                         "args_id");
    }
    if (scan->depth == EVERYTHING)
        select_everything(scan, &query);
    return rpd_run_selected(rpd, &query, true, take_op, scan, err);
}

bool rpd_scan_ops(struct rpd *rpd, const struct rtl_visitor *visitor, struct rtl_error *err)
{
    struct op_scan scan = {.rpd = rpd,
                           .visitor = visitor,
                           .last_id = RTL_UNKNOWN,
                           .depth = depth_for(rpd, visitor->details)};
    scan.grids_in_blocks =
        scan.depth == EVERYTHING && rpd->dialect == RPD_ORIGINAL && !comes_from_sdk(rpd);
    bool lite_ranges = rpd->dialect == RPD_TRACE_LITE && visitor->details & RTL_DETAIL_RANGE;
    bool ok = (!lite_ranges || rpd_lite_read_ranges(rpd, &scan.lite_ranges, err)) &&
              (scan.depth != EVERYTHING ||
               (rpd_load_stacks(rpd, err) && rpd_open_launches(&scan, err))) &&
              run_query(&scan, err);
    rpd->ops_checked = true;
    rpd_lite_ranges_free(&scan.lite_ranges);
    rtl_map_free(&scan.by_description);
    free(scan.meanings.items);
    free(scan.counters.items);
    free(scan.launches);
    rtl_strtab_free(&scan.geometries);
    free(scan.geometry_shapes.items);
    return ok;
}
