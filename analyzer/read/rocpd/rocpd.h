/* rocpd, the database of rocprofv3 and rocprof-sys. Each process has its own set of tables, named
 * rocpd_NAME plus a suffix, and a row's id is unique only together with its `guid`. */
#ifndef RTL_READ_ROCPD_ROCPD_H
#define RTL_READ_ROCPD_ROCPD_H

#include "read/common/late_args.h"
#include "read/common/rows.h"

/* Every list of columns starts with these. Only events have the three in the middle. */
enum { ROCPD_GUID, ROCPD_TRACK, ROCPD_START, ROCPD_END, ROCPD_ID };
#define ROCPD_COLUMNS(...)                                               \
    ((const struct rtl_attr_column[]){{.name = "guid"},                  \
                                      {.name = "track_id"},              \
                                      {.name = "start_id|timestamp_id"}, \
                                      {.name = "end_id|timestamp_id"},   \
                                      {.name = "id"},                    \
                                      __VA_ARGS__,                       \
                                      {0}})

struct rocpd_symbol {
    rtl_str name; /* among the reader's texts: most kernels never run */
    int64_t vgpr, agpr, sgpr;
};

struct rocpd_event {
    uint64_t correlation;
    int64_t parent;
    int64_t sample_ns; /* with `sample_pid`, when the event is a sample */
    int64_t sample_pid;
    size_t op, slice; /* 1 + an index, once the event is one of these */
    rtl_str category, message;
    bool is_sample;
};

enum { ROCPD_TRACK_ATTRS = 5 };

struct rocpd_track {
    int64_t attrs[ROCPD_TRACK_ATTRS]; /* as the row has them */
};

struct rocpd_counter {
    rtl_str name, unit;
    int64_t agent;
};

struct rocpd_reader {
    struct rtl_trace *trace;
    struct rtl_strtab guids, texts;
    uint32_t part; /* of the current row: its guid's number, from 0 */

    /* From rtl_rocpd_key() to a value, or to 1 + an index in the list of the same name. */
    struct rtl_map categories, times;
    struct rtl_map strings, pids, tids, symbol_places, event_places, track_places, counter_places;
    RTL_ARRAY(struct rocpd_symbol) symbols;
    RTL_ARRAY(struct rocpd_event) events;
    RTL_ARRAY(struct rocpd_track) tracks;
    RTL_ARRAY(struct rocpd_counter) counters;
    struct rtl_agents agents;
    struct rtl_late_args op_args, slice_args;
    struct rtl_strtab places;    /* of instructions */
    struct rtl_map instructions; /* a place to its text and its comment */
    bool lacks_instructions;
    rtl_str last_category;
    enum rtl_role last_role;
};

struct rocpd_table {
    const char *name; /* NULL ends a list */
    const struct rtl_attr_column *columns;
    bool (*read)(struct rocpd_reader *reader, sqlite3_stmt *row, struct rtl_attrs *attrs,
                 struct rtl_error *err);
};

/* Each in the order in which they must be read, and so are the lists. */
extern const struct rocpd_table rtl_rocpd_info_tables[], rtl_rocpd_track_tables[],
    rtl_rocpd_event_tables[], rtl_rocpd_sampling_tables[];

static inline uint64_t rtl_rocpd_key(const struct rocpd_reader *reader, int64_t id)
{
    return (uint64_t)id + ((uint64_t)reader->part << 48);
}

/* What `map` holds for the id in `column`, or 0. */
static inline uint64_t rtl_rocpd_find(const struct rocpd_reader *reader, const struct rtl_map *map,
                                      sqlite3_stmt *row, int column)
{
    int64_t id = rtl_row_integer_or(row, column, RTL_UNKNOWN);
    return id == RTL_UNKNOWN ? 0 : rtl_map_get(map, rtl_rocpd_key(reader, id));
}

static inline bool rtl_rocpd_remember(struct rocpd_reader *reader, struct rtl_map *map,
                                      sqlite3_stmt *row, uint64_t value, struct rtl_error *err)
{
    return rtl_map_put(map, rtl_rocpd_key(reader, sqlite3_column_int64(row, ROCPD_ID)), value) ||
           rtl_fail_memory(err);
}

/* The trace's id for one of the reader's texts. */
static inline rtl_str rtl_rocpd_text(struct rocpd_reader *reader, rtl_str text)
{
    return rtl_trace_intern(reader->trace, rtl_strtab_text(&reader->texts, text),
                            rtl_strtab_size(&reader->texts, text));
}

/* Turns the row ids among `attrs` into real pids and tids, and into keys of agents. */
void rtl_rocpd_resolve(struct rocpd_reader *reader, struct rtl_attrs *attrs);

/* Likewise for an event, with the place and times that its row only refers to. */
void rtl_rocpd_locate(struct rocpd_reader *reader, sqlite3_stmt *row, bool has_agent,
                      struct rtl_attrs *attrs);

#endif
