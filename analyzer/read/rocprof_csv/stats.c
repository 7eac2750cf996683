/* The files of --stats: a total for each name, and no events. */
#include "read/common/flaws.h"
#include "read/rocprof_csv/table.h"
#include "text/letters.h"

#include <math.h>

static const struct {
    const char *words;
    enum rtl_total_kind kind;
} file_kinds[] = {
    {"kernel_stats", RTL_TOTAL_KERNEL},
    {"copy_stats", RTL_TOTAL_COPY},
    {"domain_stats|marker_api_stats|marker_stats|roctx_stats|allocation_stats|memory_stats",
     RTL_TOTAL_OTHER},
    {"api_stats|hip_stats|hsa_stats", RTL_TOTAL_CALL},
};

static enum rtl_total_kind kind_of_row(struct rtl_span name)
{
    if (rtl_span_ends(name, "_API") ||
        rtl_letters_match(name, "KERNEL_DISPATCH|MEMORY_COPY|MEMORY_ALLOCATION|SCRATCH_MEMORY") ||
        rtl_span_starts(name, "MEMORY_ALLOCATION_") || rtl_span_starts(name, "SCRATCH_MEMORY_"))
        return RTL_TOTAL_OTHER;
    enum rtl_op_kind op = rtl_op_kind_of_name(name);
    if (op != RTL_OP_KERNEL)
        return op == RTL_OP_COPY ? RTL_TOTAL_COPY : RTL_TOTAL_OTHER;
    enum rtl_domain domain = rtl_domain_of_name(name);
    bool is_call = (domain == RTL_DOMAIN_HIP || domain == RTL_DOMAIN_HSA) &&
                   !rtl_span_has(name, "(") && !rtl_span_ends(name, ".kd");
    return is_call ? RTL_TOTAL_CALL : RTL_TOTAL_KERNEL;
}

/* The header is the same whatever was counted. The file's name says, or else each row's does. */
static enum rtl_total_kind kind_of(const struct csv_table *table, struct rtl_span name)
{
    const char *slash = strrchr(table->path, '/');
    struct rtl_span file = rtl_span_of(slash ? slash + 1 : table->path);
    for (size_t i = 0; i < RTL_COUNT(file_kinds); i++) {
        if (!rtl_letters_contain(file, file_kinds[i].words))
            continue;
        bool is_fill =
            file_kinds[i].kind == RTL_TOTAL_COPY && rtl_op_kind_of_name(name) == RTL_OP_FILL;
        return is_fill ? RTL_TOTAL_OTHER : file_kinds[i].kind;
    }
    return kind_of_row(name);
}

bool rtl_csv_read_stats(struct csv_table *table, struct rtl_error *err)
{
    struct rtl_csv *csv = &table->csv;
    struct rtl_trace *trace = table->run->trace;
    const int name = rtl_csv_column(csv, "Name"), calls = rtl_csv_column(csv, "Calls"),
              sum = rtl_csv_column(csv, "TotalDurationNs"), least = rtl_csv_column(csv, "MinNs"),
              most = rtl_csv_column(csv, "MaxNs"), deviation = rtl_csv_column(csv, "StdDev");
    bool ok = true;
    csv->text_column = name;
    while (rtl_csv_next_row(table, &ok, err)) {
        struct rtl_span text = rtl_span_trim(rtl_csv_name(csv, name));
        struct rtl_total total = {.name = rtl_trace_intern_span(trace, text),
                                  .kind = kind_of(table, text),
                                  .count = rtl_csv_integer_or(csv, calls, -1),
                                  .total_ns = -1,
                                  .min_ns = rtl_csv_integer_or(csv, least, RTL_UNKNOWN),
                                  .max_ns = rtl_csv_integer_or(csv, most, RTL_UNKNOWN)};
        if (rtl_letters_match(rtl_csv_cell(csv, calls), "Calls") ||
            rtl_csv_drop_summing_row(table, name))
            continue;
        enum rtl_csv_number form = rtl_csv_integer(csv, sum, &total.total_ns);
        if (form == RTL_CSV_ROUNDED || form == RTL_CSV_DIGITS_LOST)
            rtl_trace_warn(trace, "a spreadsheet has rounded the total times, so digits were lost");
        if (!rtl_csv_real(csv, deviation, &total.deviation_ns))
            total.deviation_ns = NAN;
        if (total.kind == RTL_TOTAL_KERNEL)
            total.name = rtl_trace_kernel_name(trace, total.name);
        if (total.count <= 0 || total.total_ns < 0 || !total.name)
            rtl_trace_count_flaw(trace, &rtl_flaw_malformed_record, 1);
        else if (!(table->run->kinds_with_events >> total.kind & 1))
            ok = rtl_trace_add_total(trace, &total, err);
    }
    return ok;
}
