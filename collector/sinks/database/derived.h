/* Works out derived counters from the basic ones in a database. */
#ifndef RTL_COLLECTOR_SINKS_DATABASE_DERIVED_H
#define RTL_COLLECTOR_SINKS_DATABASE_DERIVED_H

#include "base/span.h"
#include "export/rpd/writer.h"

/* For each line NAME=FORMULA, and each kernel that has its inputs and lacks it. */
void derived_add(struct rtl_rpd_writer *writer, struct rtl_span lines);

static inline void derived_add_row(struct rtl_rpd_writer *writer, int64_t op, int64_t name,
                                   double value)
{
    rtl_rpd_run(writer, "INSERT INTO rocpd_counter (value, op_id, name_id) VALUES (?, ?, ?)", "dll",
                value, op, name);
}

#endif
