/* What one job records and writes, worked out and checked before any program starts. */
#ifndef RTL_CLI_LAUNCH_PLAN_H
#define RTL_CLI_LAUNCH_PLAN_H

#include "collector/collector.h"
#include "launch/destination.h"
#include "launch/dialect.h"
#include "launch/filters.h"
#include "spool/rank.h"

enum trace_format { FORMAT_CSV, FORMAT_JSON, FORMAT_PFTRACE, FORMAT_OTF2, FORMAT_ROCPD, FORMATS };

extern const struct trace_format_terms {
    const char *name, *exporter, *ending;
} trace_formats[FORMATS];

struct plan {
    struct cli_call call; /* the command line's options, with those of its job in a file */
    const struct trace_args *args;
    char pass[32];           /* its folder among several jobs, or empty */
    const char *pass_prefix; /* of the folders of its own passes, if each must have one */

    struct destination destination;
    const char *mode;  /* NULL leaves RTL_MODE */
    unsigned domains;  /* enum spool_domain */
    unsigned withheld; /* those of its bits that take away what the mode adds */
    unsigned formats;  /* a bit for each */
    bool kokkos, has_summary;
    struct spool_filters filters;
    struct job_options job; /* without its command and filters */
    int64_t attach_ns;
    struct rtl_timeline_options timeline;
    struct spool_rank rank;
    bool is_left_out;          /* by --profile-mpi-ranks */
    const char *handed_for;    /* the option that needs the installed rocprofv3, or NULL */
    bool lacks_csv;            /* that writes some of what is asked for to rocpd alone */
    struct counting *counting; /* NULL unless rtl itself collects counters */
    char rocprofv3[PATH_MAX];
    struct dialect dialect;
};

/* Fills in all that follows `pass_prefix`, but for the last three: see native.h and handover.h. */
bool plan_make(struct plan *plan, struct rtl_error *err);

/* Where rocprofv3's summaries go; NULL for a file. */
FILE *plan_summary_stream(const struct plan *plan);

#endif
