/* The results.db of rocprof, the first version. */
#include "read/common/late_args.h"
#include "read/common/launches.h"
#include "read/common/rows.h"
#include "read/reader.h"

enum { NAME, TEXT, INDEX };

struct v1_reader {
    struct rtl_trace *trace;
    const struct v1_table *table;
    bool ops_have_launches; /* OPS exists, and then Index ties it and COPY to HIP */
};

struct v1_table {
    const char *name;
    enum rtl_role role;
    const char *category;
    bool shares_index;
};

static const struct v1_table tables[] = {
    {"HIP", RTL_ROLE_CALL, "hip_api", true},         {"HSA", RTL_ROLE_CALL, "hsa_api", false},
    {"rocTX", RTL_ROLE_MARKER, "marker_api", false}, {"KERN", RTL_ROLE_KERNEL, NULL, false},
    {"OPS", RTL_ROLE_GPU_WORK, NULL, true},          {"COPY", RTL_ROLE_COPY, NULL, true},
};

static const struct rtl_attr_column columns[] = {
    [NAME] = {"KernelName|Name", RTL_ATTR_NONE},
    [TEXT] = {"args|roctx-range", RTL_ATTR_NONE},
    [INDEX] = {"Index", RTL_ATTR_NONE},
    {"BeginNs", RTL_ATTR_START},
    {"EndNs", RTL_ATTR_END},
    {"DispatchNs", RTL_ATTR_LAUNCH},
    {"pid", RTL_ATTR_PID},
    {"tid", RTL_ATTR_TID},
    {"gpu-id|dev-id", RTL_ATTR_DEVICE},
    {"queue-id", RTL_ATTR_QUEUE},
    {"stream-id", RTL_ATTR_STREAM},
    {"grd", RTL_ATTR_GRID},
    {"wgr", RTL_ATTR_WORKGROUP},
    {"lds", RTL_ATTR_LDS},
    {"scr", RTL_ATTR_SCRATCH},
    {"arch_vgpr|vgpr", RTL_ATTR_VGPR},
    {"accum_vgpr", RTL_ATTR_AGPR},
    {"sgpr", RTL_ATTR_SGPR},
    {0},
};

/* KERN keeps the quotes of the CSV that it was made from. */
static rtl_str name_of(struct rtl_trace *trace, sqlite3_stmt *row)
{
    struct rtl_span name = rtl_row_text(row, NAME);
    if (name.size >= 2 && rtl_span_starts(name, "\"") && rtl_span_ends(name, "\""))
        name = (struct rtl_span){name.data + 1, name.size - 2};
    return rtl_trace_intern_span(trace, name);
}

static bool add_op(const struct v1_reader *reader, sqlite3_stmt *row, struct rtl_attrs *attrs,
                   struct rtl_error *err)
{
    struct rtl_trace *trace = reader->trace;
    struct rtl_op op = {.spelling = name_of(trace, row), .range = rtl_row_string(trace, row, TEXT)};
    op.kind = rtl_op_kind_in_role(reader->table->role, rtl_trace_span(trace, op.spelling));
    if (op.range == op.spelling) /* what rocprof writes outside any range */
        op.range = 0;
    if (reader->table->role == RTL_ROLE_KERNEL && !rtl_attrs_have(attrs, RTL_ATTR_START))
        return rtl_fail(err, "the kernels have no times; run rocprof again with --timestamp on");
    rtl_attrs_fill_op(attrs, NULL, trace, &op);
    return rtl_trace_add_op(trace, &op, err);
}

static bool add_row(void *context, sqlite3_stmt *row, struct rtl_attrs *attrs,
                    struct rtl_error *err)
{
    const struct v1_reader *reader = context;
    struct rtl_trace *trace = reader->trace;
    if (reader->table->shares_index && reader->ops_have_launches) {
        /* Each process counts from 1. */
        uint32_t process = rtl_trace_process(trace, rtl_attr_or(attrs, RTL_ATTR_PID, RTL_UNKNOWN));
        uint64_t index = (uint64_t)sqlite3_column_int64(row, INDEX);
        rtl_attrs_set(attrs, RTL_ATTR_CORRELATION,
                      (int64_t)rtl_correlation_in(process ? process - 1 : 0, index));
    }
    if (reader->table->role >= RTL_ROLE_KERNEL)
        return add_op(reader, row, attrs, err);
    struct rtl_slice slice = {.name = rtl_row_string(trace, row, NAME),
                              .category = rtl_trace_string(trace, reader->table->category)};
    struct rtl_span text = rtl_row_text(row, TEXT);
    if (text.size) {
        struct rtl_arg arg =
            rtl_text_arg(trace, rtl_trace_string(trace, "args"), text.data, text.size);
        slice.args = rtl_trace_args(trace, &arg, 1);
        slice.arg_count = slice.args != NULL;
    }
    rtl_attrs_fill_slice(attrs, reader->table->role, trace, &slice);
    return rtl_trace_add_slice(trace, &slice, err);
}

static bool read_database(struct rtl_database **database, struct rtl_trace *trace,
                          struct rtl_error *err)
{
    struct v1_reader reader = {.trace = trace,
                               .ops_have_launches = rtl_database_has_table(*database, "OPS")};
    bool ok = true, has_kernels = false;
    for (size_t i = 0; ok && i < RTL_COUNT(tables); i++) {
        reader.table = &tables[i];
        /* With both --hsa-trace and --hip-trace, OPS repeats the kernels of KERN. */
        if (tables[i].role != RTL_ROLE_GPU_WORK || !has_kernels)
            ok = rtl_scan_attrs(*database, tables[i].name, columns, add_row, &reader, err);
        has_kernels = trace->ops.count > 0;
    }
    return ok && rtl_complete_from_launches(trace, err);
}

static bool recognise(const struct rtl_database *database)
{
    for (size_t i = 0; i < RTL_COUNT(tables); i++)
        if (rtl_database_has_column(database, tables[i].name, "BeginNs|KernelName"))
            return true;
    return false;
}

const struct rtl_reader rtl_rocprof_database_reader = {
    .format = "rocprof-v1-db", .recognise_database = recognise, .read_database = read_database};
