/* Lets the counted kernels of all a job's processes onto a GPU one at a time. */
#include "counters/gate.h"

#include "spool/system.h"

#define OVERDUE_NS SPOOL_SECOND
#define QUIET_NS (50 * SPOOL_MS) /* past this it may be dead, which is worth waiting to learn */
#define SILENT_NS SPOOL_SECOND

union state {
    uint64_t word;
    struct {
        uint64_t is_held : 1, intruders : 31;
        uint64_t era : 32; /* rises when those inside are taken for dead */
    };
};

bool gate_enter(struct spool_gate *gate, int64_t now_ns, struct ticket *ticket)
{
    union state seen = {gate->state}, next = seen;
    if ((seen.is_held || seen.intruders) && now_ns - gate->alive_ns > SILENT_NS)
        next = (union state){.era = seen.era + 1U};
    const bool intrudes = next.is_held || next.intruders;
    if (intrudes && (now_ns - gate->changed_ns < OVERDUE_NS || now_ns - gate->alive_ns > QUIET_NS))
        return false;
    /* Before the state, so that nobody finds a new holder with an old time. */
    gate_stay(gate, now_ns);
    if (intrudes) {
        next.intruders++;
    } else {
        next.is_held = 1;
        gate->changed_ns = now_ns;
    }
    /* A holder that has had company finds this moved. */
    gate->intrusions += intrudes;
    *ticket = (struct ticket){next.era, gate->intrusions, intrudes};
    return atomic_compare_exchange_strong(&gate->state, &seen.word, next.word);
}

enum gate_stay gate_leave(struct spool_gate *gate, int64_t now_ns, struct ticket ticket)
{
    const bool had_company = gate->intrusions != ticket.intrusions;
    union state seen = {gate->state}, next;
    do {
        if (seen.era != ticket.era)
            return GATE_SHARED;
        next = seen;
        next.intruders -= ticket.intrudes;
        next.is_held &= ticket.intrudes;
        if (!ticket.intrudes)
            gate->changed_ns = now_ns;
    } while (!atomic_compare_exchange_weak(&gate->state, &seen.word, next.word));
    return ticket.intrudes ? GATE_SHARED : had_company ? GATE_OVERDUE : GATE_ALONE;
}
