/* The tables that events refer to. `info_process.environment` is never read. */
#include "read/rocpd/rocpd.h"
#include "syntax/json.h"

enum { FIRST = ROCPD_ID + 1, SECOND };

static rtl_str own_text(struct rocpd_reader *reader, struct rtl_span text)
{
    rtl_str id;
    reader->trace->out_of_memory |= !rtl_strtab_intern(&reader->texts, text.data, text.size, &id);
    return id;
}

void rtl_rocpd_resolve(struct rocpd_reader *reader, struct rtl_attrs *attrs)
{
    static const enum rtl_attr agents[] = {RTL_ATTR_AGENT, RTL_ATTR_FROM_AGENT, RTL_ATTR_TO_AGENT};
    for (enum rtl_attr attr = RTL_ATTR_PID; attr <= RTL_ATTR_TID; attr++) {
        const uint64_t *real = rtl_map_find(attr == RTL_ATTR_PID ? &reader->pids : &reader->tids,
                                            rtl_rocpd_key(reader, rtl_attr_or(attrs, attr, 0)));
        if (real && rtl_attrs_have(attrs, attr))
            attrs->values[attr] = (int64_t)*real;
    }
    for (size_t i = 0; i < RTL_COUNT(agents); i++) {
        int64_t key = (int64_t)rtl_rocpd_key(reader, rtl_attr_or(attrs, agents[i], 0));
        if (rtl_attrs_have(attrs, agents[i]) && rtl_agents_find(&reader->agents, key))
            attrs->values[agents[i]] = key;
    }
}

/* One member of an `extdata` object, as one of the trace's strings. */
static rtl_str extdata_member(struct rtl_trace *trace, struct rtl_span extdata, const char *name)
{
    struct rtl_json json;
    struct rtl_error ignored;
    rtl_str value = 0;
    if (!rtl_span_has(extdata, name))
        return 0;
    rtl_json_init_text(&json, extdata, &ignored);
    if (rtl_json_enter(&json, '{')) {
        for (struct rtl_span key; !value && rtl_json_member(&json, &key);) {
            if (rtl_span_is(key, name))
                value = rtl_trace_intern_span(trace, rtl_json_text(&json));
            else
                rtl_json_skip(&json);
        }
    }
    rtl_json_finish(&json);
    return value;
}

static bool read_string(struct rocpd_reader *reader, sqlite3_stmt *row, struct rtl_attrs *attrs,
                        struct rtl_error *err)
{
    (void)attrs;
    return rtl_rocpd_remember(reader, &reader->strings, row,
                              own_text(reader, rtl_row_text(row, FIRST)), err);
}

/* Before schema 4 a category is one of the strings. */
static bool read_category(struct rocpd_reader *reader, sqlite3_stmt *row, struct rtl_attrs *attrs,
                          struct rtl_error *err)
{
    (void)attrs;
    return rtl_rocpd_remember(reader, &reader->categories, row,
                              own_text(reader, rtl_row_text(row, FIRST)), err);
}

static bool read_node(struct rocpd_reader *reader, sqlite3_stmt *row, struct rtl_attrs *attrs,
                      struct rtl_error *err)
{
    struct rtl_trace *trace = reader->trace;
    const char *known = rtl_trace_property(trace, "hostname");
    const char *name = rtl_trace_text(trace, rtl_row_string(trace, row, FIRST));
    (void)attrs, (void)err;
    if (known && strcmp(known, name) != 0)
        rtl_trace_warn(trace, "it holds several machines, whose clocks differ, and whose GPUs of "
                              "the same index are counted as one");
    else
        rtl_trace_set_property(trace, "hostname", name);
    return true;
}

static bool read_process(struct rocpd_reader *reader, sqlite3_stmt *row, struct rtl_attrs *attrs,
                         struct rtl_error *err)
{
    struct rtl_trace *trace = reader->trace;
    int64_t pid = rtl_attr_or(attrs, RTL_ATTR_PID, sqlite3_column_int64(row, ROCPD_ID));
    const char *command = rtl_trace_text(trace, rtl_row_string(trace, row, FIRST));
    if (*command && !rtl_trace_property(trace, "command"))
        rtl_trace_set_property(trace, "command", command);
    rtl_describe_process(trace, pid, rtl_span_between(command, strchrnul(command, ' ')),
                         rtl_attr_or(attrs, RTL_ATTR_START, 0),
                         rtl_attr_or(attrs, RTL_ATTR_END, 0));
    return rtl_rocpd_remember(reader, &reader->pids, row, (uint64_t)pid, err);
}

static bool read_thread(struct rocpd_reader *reader, sqlite3_stmt *row, struct rtl_attrs *attrs,
                        struct rtl_error *err)
{
    struct rtl_trace *trace = reader->trace;
    int64_t tid = rtl_row_integer_or(row, FIRST, sqlite3_column_int64(row, ROCPD_ID));
    rtl_str name = rtl_row_string(trace, row, SECOND);
    rtl_rocpd_resolve(reader, attrs);
    uint32_t thread =
        name ? rtl_trace_thread(trace, rtl_attr_or(attrs, RTL_ATTR_PID, RTL_UNKNOWN), tid) : 0;
    if (thread)
        trace->threads.items[thread].name = name;
    return rtl_rocpd_remember(reader, &reader->tids, row, (uint64_t)tid, err);
}

static bool read_agent(struct rocpd_reader *reader, sqlite3_stmt *row, struct rtl_attrs *attrs,
                       struct rtl_error *err)
{
    enum { TYPE = FIRST, NAME, PRODUCT, EXTDATA };
    struct rtl_trace *trace = reader->trace;
    rtl_str compute_units = extdata_member(trace, rtl_row_text(row, EXTDATA), "cu_count");
    const struct rtl_agent agent = {
        .key = (int64_t)rtl_rocpd_key(reader, sqlite3_column_int64(row, ROCPD_ID)),
        .is_gpu = rtl_span_is_any_case(rtl_row_text(row, TYPE), "GPU"),
        .gpu = {.id = rtl_attr_or(attrs, RTL_ATTR_DEVICE, RTL_UNKNOWN),
                .agent = rtl_attr_or(attrs, RTL_ATTR_AGENT, RTL_UNKNOWN),
                .handle = RTL_UNKNOWN,
                .architecture = rtl_row_string(trace, row, NAME),
                .product = rtl_row_string(trace, row, PRODUCT),
                .compute_units =
                    (uint32_t)rtl_first_integer(rtl_trace_span(trace, compute_units), 0)},
    };
    return rtl_agents_add(&reader->agents, &agent, err);
}

static bool read_symbol(struct rocpd_reader *reader, sqlite3_stmt *row, struct rtl_attrs *attrs,
                        struct rtl_error *err)
{
    struct rtl_span shown = rtl_row_text(row, FIRST);
    const struct rocpd_symbol symbol = {
        own_text(reader, shown.size ? shown : rtl_row_text(row, SECOND)),
        rtl_attr_or(attrs, RTL_ATTR_VGPR, 0), rtl_attr_or(attrs, RTL_ATTR_AGPR, 0),
        rtl_attr_or(attrs, RTL_ATTR_SGPR, 0)};
    return (RTL_PUSH(&reader->symbols, symbol) || rtl_fail_memory(err)) &&
           rtl_rocpd_remember(reader, &reader->symbol_places, row, reader->symbols.count, err);
}

static bool read_counter(struct rocpd_reader *reader, sqlite3_stmt *row, struct rtl_attrs *attrs,
                         struct rtl_error *err)
{
    rtl_rocpd_resolve(reader, attrs);
    const struct rocpd_counter counter = {own_text(reader, rtl_row_text(row, FIRST)),
                                          own_text(reader, rtl_row_text(row, SECOND)),
                                          rtl_attr_or(attrs, RTL_ATTR_AGENT, RTL_UNKNOWN)};
    return (RTL_PUSH(&reader->counters, counter) || rtl_fail_memory(err)) &&
           rtl_rocpd_remember(reader, &reader->counter_places, row, reader->counters.count, err);
}

static bool read_event(struct rocpd_reader *reader, sqlite3_stmt *row, struct rtl_attrs *attrs,
                       struct rtl_error *err)
{
    enum { CATEGORY = FIRST, PARENT, EXTDATA };
    const rtl_str listed = (rtl_str)rtl_rocpd_find(reader, &reader->categories, row, CATEGORY);
    const struct rocpd_event event = {
        .correlation =
            rtl_correlation_in(reader->part, (uint64_t)rtl_attr_or(attrs, RTL_ATTR_CORRELATION, 0)),
        .parent = sqlite3_column_int64(row, PARENT),
        .category =
            listed ? listed : (rtl_str)rtl_rocpd_find(reader, &reader->strings, row, CATEGORY),
        .message = extdata_member(reader->trace, rtl_row_text(row, EXTDATA), "message"),
    };
    return (RTL_PUSH(&reader->events, event) || rtl_fail_memory(err)) &&
           rtl_rocpd_remember(reader, &reader->event_places, row, reader->events.count, err);
}

const struct rocpd_table rtl_rocpd_info_tables[] = {
    {"string", ROCPD_COLUMNS({.name = "string"}), read_string},
    {"info_category", ROCPD_COLUMNS({.name = "name"}), read_category},
    {"info_node", ROCPD_COLUMNS({.name = "hostname"}), read_node},
    {"info_process",
     ROCPD_COLUMNS({.name = "command"}, {"pid", RTL_ATTR_PID}, {"init|start", RTL_ATTR_START},
                   {"fini|end", RTL_ATTR_END}),
     read_process},
    {"info_thread", ROCPD_COLUMNS({.name = "tid"}, {.name = "name"}, {"pid", RTL_ATTR_PID}),
     read_thread},
    {"info_agent",
     ROCPD_COLUMNS({.name = "type"}, {.name = "name"}, {.name = "product_name"},
                   {.name = "extdata"}, {"type_index", RTL_ATTR_DEVICE},
                   {"logical_index|absolute_index", RTL_ATTR_AGENT}),
     read_agent},
    {"info_kernel_symbol",
     ROCPD_COLUMNS({.name = "display_name"}, {.name = "kernel_name"},
                   {"arch_vgpr_count", RTL_ATTR_VGPR}, {"accum_vgpr_count", RTL_ATTR_AGPR},
                   {"sgpr_count", RTL_ATTR_SGPR}),
     read_symbol},
    {"info_pmc", ROCPD_COLUMNS({.name = "name"}, {.name = "units"}, {"agent_id", RTL_ATTR_AGENT}),
     read_counter},
    /* A call and its kernel share `stack_id`; `correlation_id` is the user's own. */
    {"event",
     ROCPD_COLUMNS({.name = "category_id"}, {.name = "parent_stack_id"}, {.name = "extdata"},
                   {"stack_id", RTL_ATTR_CORRELATION}),
     read_event},
    {0},
};
