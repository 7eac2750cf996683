/* Tracks and timestamps. In schema 4 a track says where any event happened, where in schema 3 only
 * a sample has one; and 4.0 keeps all times in a table of their own. */
#include "read/rocpd/rocpd.h"

static const enum rtl_fact track_facts[ROCPD_TRACK_FACTS] = {
    RTL_FACT_PID, RTL_FACT_TID, RTL_FACT_AGENT, RTL_FACT_QUEUE, RTL_FACT_STREAM};

static bool read_track(struct rocpd_reader *reader, sqlite3_stmt *row, struct rtl_facts *facts,
                       struct rtl_error *err)
{
    struct rocpd_track track;
    for (size_t i = 0; i < ROCPD_TRACK_FACTS; i++)
        track.facts[i] = rtl_fact_or(facts, track_facts[i], RTL_UNKNOWN);
    return (RTL_PUSH(&reader->tracks, track) || rtl_fail_memory(err)) &&
           rtl_rocpd_remember(reader, &reader->track_places, row, reader->tracks.count, err);
}

static bool read_timestamp(struct rocpd_reader *reader, sqlite3_stmt *row, struct rtl_facts *facts,
                           struct rtl_error *err)
{
    return !rtl_facts_have(facts, RTL_FACT_START) ||
           rtl_rocpd_remember(reader, &reader->times, row, (uint64_t)facts->values[RTL_FACT_START],
                              err);
}

static void take_time(struct rocpd_reader *reader, sqlite3_stmt *row, int column,
                      enum rtl_fact fact, struct rtl_facts *facts)
{
    if (rtl_facts_have(facts, fact))
        return;
    const int64_t id = rtl_row_integer_or(row, column, RTL_UNKNOWN);
    const uint64_t *time_ns =
        id == RTL_UNKNOWN ? NULL : rtl_map_find(&reader->times, rtl_rocpd_key(reader, id));
    if (time_ns)
        rtl_facts_set(facts, fact, (int64_t)*time_ns);
}

void rtl_rocpd_locate(struct rocpd_reader *reader, sqlite3_stmt *row, bool has_agent,
                      struct rtl_facts *facts)
{
    enum { OF_ANY_EVENT = 2 };
    const size_t place = rtl_rocpd_find(reader, &reader->track_places, row, ROCPD_TRACK);
    for (size_t i = 0; place && i < (has_agent ? ROCPD_TRACK_FACTS : OF_ANY_EVENT); i++)
        rtl_facts_default(facts, track_facts[i], reader->tracks.items[place - 1].facts[i]);
    take_time(reader, row, ROCPD_START, RTL_FACT_START, facts);
    take_time(reader, row, ROCPD_END, RTL_FACT_END, facts);
    rtl_rocpd_resolve(reader, facts);
}

const struct rocpd_table rtl_rocpd_track_tables[] = {
    {"track",
     ROCPD_COLUMNS({"pid", RTL_FACT_PID}, {"tid", RTL_FACT_TID}, {"agent_id", RTL_FACT_AGENT},
                   {"queue_id", RTL_FACT_QUEUE}, {"stream_id", RTL_FACT_STREAM}),
     read_track},
    {"timestamp", ROCPD_COLUMNS({"value", RTL_FACT_START}), read_timestamp},
    {0},
};
