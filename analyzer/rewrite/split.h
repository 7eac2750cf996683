/* Writes a trace's steps, phases or steady state as traces of their own. */
#ifndef RTL_REWRITE_SPLIT_H
#define RTL_REWRITE_SPLIT_H

#include "export/export.h"
#include "model/table.h"

/* As `rtl split --help` describes them. A number that was not given is RTL_UNKNOWN or NAN. */
struct rtl_split_options {
    const char *folder, *format, *iterations, *dummy, *step_marker;
    bool singly, steady_state, by_phase, json, force;
    int64_t wanted_steps, concurrency;
    double output_length, length_ratio;
};

/* Fails for options that are wrong whatever the trace. */
bool rtl_split_options_check(const struct rtl_split_options *options, struct rtl_error *err);
/* Fails if the list of pieces would replace a file that is no such list. Call it before the work.
 */
bool rtl_split_check_targets(const struct rtl_split_options *options, struct rtl_error *err);

/* Writes the pieces and their list, and adds what it has to say to the caller's book. */
bool rtl_split(struct rtl_trace *trace, const struct rtl_split_options *options,
               const struct rtl_exporter *exporter, struct rtl_book *book, struct rtl_error *err);

#endif
