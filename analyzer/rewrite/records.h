/* Chrome JSON record by record, for copies that must keep what the trace model does not.
 */
#ifndef RTL_REWRITE_RECORDS_H
#define RTL_REWRITE_RECORDS_H

#include "base/error.h"
#include "io/output.h"
#include "syntax/json.h"

/* Spans are the file's own text, and last for the visit. Numbers may be RTL_UNKNOWN. */
struct rtl_record {
    struct rtl_span text, name, category;
    uint32_t order; /* as the trace's events have it */
    char phase;
    int64_t time_ns, pid, tid, id, correlation, external_id;
};

struct rtl_record_visitor {
    void *context;
    void (*record)(void *context, const struct rtl_record *record);
    void (*header)(void *context, struct rtl_span key, struct rtl_span value); /* may be NULL */
};

/* A file that is cut off gives its whole records. Errors name `path`. */
bool rtl_records_walk(const char *path, const struct rtl_record_visitor *visitor,
                      struct rtl_error *err);

#endif
