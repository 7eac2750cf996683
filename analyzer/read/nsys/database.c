/* `nsys export --type=sqlite`. A table exists only if it has rows. */
#include "read/common/rows.h"
#include "read/nsys/nsys.h"
#include "read/reader.h"

enum { GLOBAL_ID, NAME_ID, TEXT, TYPE };

static const struct {
    const char *name;
    enum nsys_kind kind;
} tables[] = {
    {"CUPTI_ACTIVITY_KIND_KERNEL", NSYS_KERNEL},
    {"CUPTI_ACTIVITY_KIND_MEMCPY", NSYS_COPY},
    {"CUPTI_ACTIVITY_KIND_MEMSET", NSYS_FILL},
    {"CUPTI_ACTIVITY_KIND_GRAPH_TRACE", NSYS_GRAPH},
    {"CUPTI_ACTIVITY_KIND_RUNTIME", NSYS_CALL},
    {"OSRT_API", NSYS_SYSTEM_CALL},
    {"NVTX_EVENTS", NSYS_NVTX},
    {"ThreadNames", NSYS_THREAD_NAME},
};

static const struct rtl_attr_column host_columns[] = {
    [GLOBAL_ID] = {.name = "globalTid"},
    [NAME_ID] = {.name = "nameId|textId"},
    [TEXT] = {.name = "text"},
    [TYPE] = {.name = "eventType"},
    {"start", RTL_ATTR_START},
    {"end", RTL_ATTR_END},
    {"correlationId", RTL_ATTR_CORRELATION},
    {0},
};

static const struct rtl_attr_column gpu_columns[] = {
    [GLOBAL_ID] = {.name = "globalPid"},
    [NAME_ID] = {.name = "demangledName|mangledName|shortName"},
    [TEXT] = {.name = "text"},
    [TYPE] = {.name = "copyKind"},
    {"start", RTL_ATTR_START},
    {"end", RTL_ATTR_END},
    {"bytes", RTL_ATTR_BYTES},
    NSYS_GPU_ATTRS,
    {0},
};

struct table_scan {
    struct nsys_reader reader;
    enum nsys_kind kind;
};

static bool read_record(void *context, sqlite3_stmt *row, struct rtl_attrs *attrs,
                        struct rtl_error *err)
{
    struct table_scan *scan = context;
    struct nsys_record record = {
        .kind = scan->kind,
        .attrs = *attrs,
        .global_id = rtl_row_integer_or(row, GLOBAL_ID, RTL_UNKNOWN),
        .name_id = rtl_row_integer_or(row, NAME_ID, RTL_UNKNOWN),
        .name = rtl_row_string(scan->reader.trace, row, TEXT),
        .type = sqlite3_column_int64(row, TYPE),
    };
    return rtl_nsys_add_record(&scan->reader, &record, err);
}

static bool read_string(void *context, sqlite3_stmt *row, struct rtl_error *err)
{
    return rtl_nsys_add_string(context, sqlite3_column_int64(row, 0), rtl_row_text(row, 1), err);
}

/* The table lists every process of the machine. */
static bool read_process(void *context, sqlite3_stmt *row, struct rtl_error *err)
{
    struct rtl_trace *trace = context;
    (void)err;
    for (size_t i = 1; i < trace->processes.count; i++)
        if (trace->processes.items[i].pid == rtl_nsys_pid(sqlite3_column_int64(row, 0)))
            trace->processes.items[i].name = rtl_row_string(trace, row, 1);
    return true;
}

static bool read_gpu(void *context, sqlite3_stmt *row, struct rtl_error *err)
{
    struct rtl_trace *trace = context;
    const struct rtl_gpu gpu = {.id = rtl_row_integer_or(row, 0, RTL_UNKNOWN),
                                .product = rtl_row_string(trace, row, 1),
                                .architecture = rtl_row_string(trace, row, 2),
                                .pci = rtl_row_string(trace, row, 3),
                                .uuid = rtl_row_string(trace, row, 4),
                                .compute_units = (uint32_t)sqlite3_column_int(row, 5)};
    (void)err;
    rtl_describe_gpu(trace, &gpu);
    return true;
}

static bool read_database(struct rtl_database **database, struct rtl_trace *trace,
                          struct rtl_error *err)
{
    static const char *const string_columns[] = {"id", "value", NULL};
    static const char *const process_columns[] = {"globalPid", "name", NULL};
    static const char *const device_columns[] = {
        "cuDevice|id", "name", "chipName", "busLocation", "uuid", "smCount", NULL};
    struct table_scan scan = {.reader = {.trace = trace}};
    bool ok =
        rtl_database_scan(*database, "StringIds", string_columns, read_string, &scan.reader, err);
    for (size_t i = 0; ok && i < RTL_COUNT(tables); i++) {
        scan.kind = tables[i].kind;
        ok = rtl_scan_attrs(*database, tables[i].name,
                            scan.kind <= NSYS_GRAPH ? gpu_columns : host_columns, read_record,
                            &scan, err);
    }
    ok = ok && rtl_nsys_finish(&scan.reader, err) &&
         rtl_database_scan(*database, "PROCESSES", process_columns, read_process, trace, err) &&
         rtl_database_scan(*database, "TARGET_INFO_GPU", device_columns, read_gpu, trace, err);
    rtl_nsys_release(&scan.reader);
    return ok;
}

static bool recognise(const struct rtl_database *database)
{
    return rtl_database_has_column(database, "StringIds", "value");
}

const struct rtl_reader rtl_nsys_database_reader = {
    .format = "nsys-sqlite", .recognise_database = recognise, .read_database = read_database};
