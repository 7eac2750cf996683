/* Tracks and timestamps. In schema 4 a track says where any event happened, where in schema 3 only
 * a sample has one; and 4.0 keeps all times in a table of their own. */
#include "read/rocpd/rocpd.h"

static const enum rtl_attr track_attrs[ROCPD_TRACK_ATTRS] = {
    RTL_ATTR_PID, RTL_ATTR_TID, RTL_ATTR_AGENT, RTL_ATTR_QUEUE, RTL_ATTR_STREAM};

static bool read_track(struct rocpd_reader *reader, sqlite3_stmt *row, struct rtl_attrs *attrs,
                       struct rtl_error *err)
{
    struct rocpd_track track;
    for (size_t i = 0; i < ROCPD_TRACK_ATTRS; i++)
        track.attrs[i] = rtl_attr_or(attrs, track_attrs[i], RTL_UNKNOWN);
    return (RTL_PUSH(&reader->tracks, track) || rtl_fail_memory(err)) &&
           rtl_rocpd_remember(reader, &reader->track_places, row, reader->tracks.count, err);
}

static bool read_timestamp(struct rocpd_reader *reader, sqlite3_stmt *row, struct rtl_attrs *attrs,
                           struct rtl_error *err)
{
    return !rtl_attrs_have(attrs, RTL_ATTR_START) ||
           rtl_rocpd_remember(reader, &reader->times, row, (uint64_t)attrs->values[RTL_ATTR_START],
                              err);
}

static void take_time(struct rocpd_reader *reader, sqlite3_stmt *row, int column,
                      enum rtl_attr attr, struct rtl_attrs *attrs)
{
    if (rtl_attrs_have(attrs, attr))
        return;
    const int64_t id = rtl_row_integer_or(row, column, RTL_UNKNOWN);
    const uint64_t *time_ns =
        id == RTL_UNKNOWN ? NULL : rtl_map_find(&reader->times, rtl_rocpd_key(reader, id));
    if (time_ns)
        rtl_attrs_set(attrs, attr, (int64_t)*time_ns);
}

void rtl_rocpd_locate(struct rocpd_reader *reader, sqlite3_stmt *row, bool has_agent,
                      struct rtl_attrs *attrs)
{
    enum { OF_ANY_EVENT = 2 };
    const size_t place = rtl_rocpd_find(reader, &reader->track_places, row, ROCPD_TRACK);
    for (size_t i = 0; place && i < (has_agent ? ROCPD_TRACK_ATTRS : OF_ANY_EVENT); i++)
        rtl_attrs_default(attrs, track_attrs[i], reader->tracks.items[place - 1].attrs[i]);
    take_time(reader, row, ROCPD_START, RTL_ATTR_START, attrs);
    take_time(reader, row, ROCPD_END, RTL_ATTR_END, attrs);
    rtl_rocpd_resolve(reader, attrs);
}

const struct rocpd_table rtl_rocpd_track_tables[] = {
    {"track",
     ROCPD_COLUMNS({"pid", RTL_ATTR_PID}, {"tid", RTL_ATTR_TID}, {"agent_id", RTL_ATTR_AGENT},
                   {"queue_id", RTL_ATTR_QUEUE}, {"stream_id", RTL_ATTR_STREAM}),
     read_track},
    {"timestamp", ROCPD_COLUMNS({"value", RTL_ATTR_START}), read_timestamp},
    {0},
};
