/*
 * What we know of the program's own signals.
 *
 * A kernel that has one is timed in place: the packet is left alone, and the signal's stamps are
 * copied to a timer of ours at a poll, or just before the signal is used again or destroyed.
 * Packets that share a signal overwrite each other's stamps. There the signal can move to a
 * barrier after the kernel, and must then still give the kernel's times.
 */
#ifndef RTL_TRACER_PROGRAM_SIGNALS_H
#define RTL_TRACER_PROGRAM_SIGNALS_H

#include "core/handle_map.h"
#include "core/waits.h"
#include "hsa/table.h"

struct copy;

struct program_signal {
    struct handle_node node;
    /* As it was when its latest packet was submitted. */
    _Atomic uint64_t start_before, end_before;
    _Atomic int64_t value_before;
    _Atomic enum signal_user { USED_BY_NONE, USED_BY_BARRIER, USED_BY_KERNEL } user;
    atomic_bool was_raised; /* since then, as a count of work in flight is */
    atomic_bool is_shared;  /* it has been on two packets in flight */
    atomic_bool has_had_reader;
    amd_signal_t *_Atomic reader; /* the timer that is owed its next stamps */
    /* Our signal on the kernel; or a mark that the times are below; or NULL if its own hold. */
    amd_signal_t *_Atomic stand_in;
    _Atomic uint64_t start, end;
    struct copy *_Atomic copy; /* the unfinished copy that it times; set under the harvest lock */
    struct milestone milestone;
};

void program_signals_install(void);
void program_signals_forget_all(void); /* when the runtime shuts down */

/* NULL if out of memory. */
struct program_signal *program_signal_get(hsa_signal_t signal);

/* What a barrier or a copy that depends on the signal waits for. NULL if that is not known. */
struct milestone *program_signal_milestone(hsa_signal_t signal);

/* To be called before the program's signal is given new work, which will overwrite its stamps. */
void program_signal_reuse(hsa_signal_t signal);

enum signal_sharing {
    SIGNAL_SOLE,   /* it expects one completion, and that is this packet's */
    SIGNAL_UNSURE, /* no earlier packet has it in flight, but a later one may */
    SIGNAL_SHARED,
};

/* The same for a kernel or a barrier, whose stamps the signal will get. */
enum signal_sharing program_signal_submit(struct program_signal *signal, enum signal_user user);

/* The timer gets the stamps of the packet just submitted, and fires as if it had been on it. */
void program_signal_read_into(struct program_signal *signal, amd_signal_t *timer);

/* Under the harvest lock. Fires the timer if that packet has finished; or, with `now`, anyway. */
void program_signal_poll(struct program_signal *signal, amd_signal_t *timer, bool now);

/* Our signal `timer` is about to be armed again. With no `time`, its kernel never finished. */
void program_signal_keep_times(struct program_signal *signal, amd_signal_t *timer,
                               const hsa_amd_profiling_dispatch_time_t *time);

#endif
