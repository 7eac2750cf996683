/* Bringing a packet's time to one clock: BOOTTIME, which is Perfetto's default and ROCm's. */
#include "read/perfetto/perfetto.h"

#include "syntax/trace_packet.h"

enum { FIRST_PRIVATE_CLOCK = 64, LAST_PRIVATE_CLOCK = 127 };
enum { SNAPSHOT_CLOCK = 1 };
enum { CLOCK_ID = 1, CLOCK_READING, CLOCK_INCREMENTAL, CLOCK_UNIT };

static bool is_private(uint64_t id)
{
    return id >= FIRST_PRIVATE_CLOCK && id <= LAST_PRIVATE_CLOCK;
}

static bool next_clock(struct rtl_proto *snapshot, struct pf_clock *clock)
{
    for (struct rtl_proto_field entry; rtl_proto_next(snapshot, &entry);) {
        if (entry.number != SNAPSHOT_CLOCK)
            continue;
        uint64_t unit_ns = rtl_proto_find(entry.bytes, CLOCK_UNIT).value;
        *clock = (struct pf_clock){
            .id = rtl_proto_find(entry.bytes, CLOCK_ID).value,
            .unit_ns = unit_ns ? unit_ns : 1,
            .latest = rtl_proto_find(entry.bytes, CLOCK_READING).value,
            .incremental = rtl_proto_find(entry.bytes, CLOCK_INCREMENTAL).value != 0,
        };
        return true;
    }
    return false;
}

/* When the snapshot was taken: by BOOTTIME, else by a clock that an earlier snapshot placed, else
 * by its first shared clock, which from then on stands in for BOOTTIME. */
static uint64_t moment_of(struct pf_reader *reader, struct rtl_span bytes)
{
    struct rtl_proto snapshot = rtl_proto_of(bytes);
    uint64_t moment = 0;
    int best = 0;
    for (struct pf_clock clock; next_clock(&snapshot, &clock);) {
        const uint64_t *offset = rtl_map_find(&reader->clock_offsets, clock.id);
        int rank = clock.id == BUILTIN_CLOCK_BOOTTIME ? 4
                   : offset                           ? 3
                   : !is_private(clock.id)            ? 2
                                                      : 1;
        if (rank > best) {
            best = rank;
            moment = clock.latest * clock.unit_ns + (offset ? *offset : 0);
        }
    }
    return moment;
}

static struct pf_clock *private_clock(struct pf_sequence *sequence, uint64_t id)
{
    for (size_t i = 0; i < sequence->clocks.count; i++)
        if (sequence->clocks.items[i].id == id)
            return &sequence->clocks.items[i];
    return NULL;
}

void rtl_pf_take_snapshot(struct pf_reader *reader, struct pf_sequence *sequence,
                          struct rtl_span bytes)
{
    uint64_t moment = moment_of(reader, bytes);
    struct rtl_proto snapshot = rtl_proto_of(bytes);
    for (struct pf_clock clock; next_clock(&snapshot, &clock);) {
        struct pf_clock *known = private_clock(sequence, clock.id);
        clock.offset_ns = moment - clock.latest * clock.unit_ns;
        if (known)
            *known = clock;
        else if (is_private(clock.id))
            reader->trace->out_of_memory |= !RTL_PUSH(&sequence->clocks, clock);
        else
            reader->trace->out_of_memory |=
                !rtl_map_put(&reader->clock_offsets, clock.id, clock.offset_ns);
    }
}

int64_t rtl_pf_time(const struct pf_reader *reader, struct pf_sequence *sequence, uint64_t id,
                    uint64_t reading)
{
    if (id == 0 || id == BUILTIN_CLOCK_BOOTTIME)
        return (int64_t)reading;
    if (!is_private(id))
        return (int64_t)(reading + rtl_map_get(&reader->clock_offsets, id));
    struct pf_clock *clock = private_clock(sequence, id);
    if (!clock)
        return RTL_UNKNOWN;
    if (clock->incremental)
        reading = clock->latest += reading;
    return (int64_t)(reading * clock->unit_ns + clock->offset_ns);
}
