/*
 * Copies the listed leaves to the end of a database, and makes them its empty tables' rows.
 * One write of the file's header makes it count, so it can be done again after a kill.
 */
#ifndef RTL_COLLECTOR_SINKS_DATABASE_GRAFT_H
#define RTL_COLLECTOR_SINKS_DATABASE_GRAFT_H

#include "export/rpd/writer.h"

/* Whether the database lists leaves that are not yet part of it. */
bool graft_is_due(struct rtl_rpd_writer *writer);

/* All must be committed. `has_gaps` is set if some leaves were missing or damaged. */
bool graft_leaves(struct rtl_rpd_writer *writer, int database_fd, int leaves_fd, bool *has_gaps,
                  struct rtl_error *err);

#endif
