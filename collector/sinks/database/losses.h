/* The counts in rtl_lost, of events that did not reach the database. */
#ifndef RTL_COLLECTOR_SINKS_DATABASE_LOSSES_H
#define RTL_COLLECTOR_SINKS_DATABASE_LOSSES_H

#include "base/map.h"
#include "export/rpd/writer.h"
#include "spool/layout.h"

/* Those that the collector has counted and not yet committed. A zeroed one is empty. */
struct losses {
    struct rtl_map counts;
};

/* Counts in memory. A write adds the counts to the database, and a clear follows its commit. */
void losses_add(struct losses *losses, uint64_t process_id, enum spool_event event,
                enum spool_loss cause, uint64_t more);
void losses_write(const struct losses *losses, struct rtl_rpd_writer *writer);
void losses_clear(struct losses *losses);

/* Those that a process counted itself. They are totals, so writing them again does no harm. */
void losses_write_own(const struct spool_header *spool, struct rtl_rpd_writer *writer);

/* These belong to no process: what a flight recorder let go or a full disk refused, and... */
void losses_write_job(const struct spool_job *job, struct rtl_rpd_writer *writer);
/* ...what was deleted with an unfinished database. */
void losses_write_deleted(const uint64_t counts[SPOOL_EVENT_COUNT], struct rtl_rpd_writer *writer);

#endif
