/* What the user is told when a file stops short. */
#ifndef RTL_READ_COMMON_ENDING_H
#define RTL_READ_COMMON_ENDING_H

#include "model/trace.h"
#include "syntax/json.h"

/* Warns that the rest is missing. Fails instead if not one event came before the cut. */
bool rtl_report_cut_off(struct rtl_trace *trace, struct rtl_error *err);

/* Reads the blanks after the last value, so that a gzip checksum is seen, and releases `json`.
 * False if the JSON was malformed. Sets `*cut_off` if it, or its compression, stopped short. */
bool rtl_end_json(struct rtl_json *json, struct rtl_trace *trace, bool *cut_off);

#endif
