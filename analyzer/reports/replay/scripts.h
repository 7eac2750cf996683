/* Writes PyTorch scripts that run a trace's operators alone, from the report `replay`. */
#ifndef RTL_REPORTS_REPLAY_SCRIPTS_H
#define RTL_REPORTS_REPLAY_SCRIPTS_H

#include "reports/report.h"

extern const struct rtl_report rtl_report_replay;

struct rtl_script_options {
    const char *folder;      /* NULL for one beside the input */
    struct rtl_texts chosen; /* indexes or names */
    bool all, json, force;
};

/* Writes the chosen scripts and replay_ir.json, and adds what it has to say to the report's book.
 */
bool rtl_write_replay_scripts(const struct rtl_script_options *options, struct rtl_book *book,
                              const char *input, struct rtl_error *err);

#endif
