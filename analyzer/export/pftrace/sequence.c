/* What the packets of the sequence share: its clocks and its tables of strings. */
#include "export/pftrace/pftrace.h"

enum { SNAPSHOT_CLOCK = 1, CLOCK_ID = 1, CLOCK_READING, CLOCK_INCREMENTAL };
enum { FIRST_STEP_CLOCK = 64 };
enum { INTERNED_ID = 1, INTERNED_TEXT };

static size_t begin_packet(struct pftrace *pf, uint64_t flags)
{
    size_t packet = pf_packet_begin(&pf->file);
    rtl_pb_number(&pf->file.batch, PACKET_SEQUENCE, PF_SEQUENCE);
    rtl_pb_number(&pf->file.batch, PACKET_FLAGS, flags);
    return packet;
}

size_t pf_sequence_packet(struct pftrace *pf)
{
    return begin_packet(pf, FLAG_NEEDS_STATE);
}

static void add_clock(struct rtl_pb *to, uint64_t id)
{
    size_t clock = rtl_pb_begin(to, SNAPSHOT_CLOCK);
    rtl_pb_number(to, CLOCK_ID, id);
    rtl_pb_number(to, CLOCK_READING, 0);
    rtl_pb_number(to, CLOCK_INCREMENTAL, id != BUILTIN_CLOCK_BOOTTIME);
    rtl_pb_end(to, clock);
}

void pf_start_sequence(struct pftrace *pf)
{
    struct rtl_pb *to = &pf->file.batch;
    size_t packet = begin_packet(pf, FLAG_CLEARED), snapshot = rtl_pb_begin(to, PACKET_SNAPSHOT);
    add_clock(to, BUILTIN_CLOCK_BOOTTIME);
    for (int clock = 0; clock < PF_STEP_CLOCKS; clock++)
        add_clock(to, FIRST_STEP_CLOCK + clock);
    rtl_pb_end(to, snapshot);
    rtl_pb_end(to, packet);
    pf->file.head = *to;
    *to = (struct rtl_pb){0};
}

uint64_t pf_intern(struct pftrace *pf, enum pf_table table, rtl_str text)
{
    static const uint32_t fields[PF_TABLES] = {1, 2, 3, 29};
    uint64_t *id = rtl_map_at(&pf->interned[table], (uint64_t)text + 1);
    pf->trace->out_of_memory |= !id;
    if (!id || *id)
        return id ? *id : 0;
    *id = pf->interned[table].count;
    struct rtl_pb *to = &pf->file.batch;
    size_t packet = pf_sequence_packet(pf), data = rtl_pb_begin(to, PACKET_INTERNED);
    size_t entry = rtl_pb_begin(to, fields[table]);
    rtl_pb_number(to, INTERNED_ID, *id);
    rtl_pb_text(to, INTERNED_TEXT,
                rtl_export_text(pf->trace, &pf->arena, rtl_trace_text(pf->trace, text)));
    rtl_pb_end(to, entry);
    rtl_pb_end(to, data);
    pf_packet_end(&pf->file, packet);
    return *id;
}

uint64_t pf_intern_literal(struct pftrace *pf, enum pf_table table, const char *literal)
{
    rtl_str text = (rtl_str)rtl_map_get(&pf->constants, (uintptr_t)literal);
    if (!text) {
        text = rtl_trace_string(pf->trace, literal);
        pf->trace->out_of_memory |= !rtl_map_put(&pf->constants, (uintptr_t)literal, text);
    }
    return pf_intern(pf, table, text);
}

void pf_write_event(struct pftrace *pf, enum pf_type type, uint64_t track, uint32_t clock,
                    int64_t time_ns)
{
    struct rtl_pb *to = &pf->file.batch;
    size_t packet = pf_sequence_packet(pf), event = rtl_pb_begin(to, PACKET_EVENT);
    rtl_pb_number(to, PF_TYPE, type);
    rtl_pb_number(to, PF_TRACK, track);
    rtl_pb_append(to, pf->event.items, pf->event.count);
    rtl_pb_end(to, event);
    if (clock < PF_STEP_CLOCKS && time_ns >= pf->readings[clock]) {
        rtl_pb_number(to, PACKET_CLOCK, FIRST_STEP_CLOCK + clock);
        rtl_pb_number(to, PACKET_TIME, (uint64_t)(time_ns - pf->readings[clock]));
        pf->readings[clock] = time_ns;
    } else {
        rtl_pb_number(to, PACKET_TIME, (uint64_t)time_ns);
    }
    pf->file.time_ns = pf->file.time_ns ? pf->file.time_ns : time_ns;
    pf_packet_end(&pf->file, packet);
    pf->trace->out_of_memory |= pf->event.out_of_memory;
    pf->event.count = 0;
}
