/* What the user is told when a file stops short. */
#include "read/common/ending.h"

bool rtl_report_cut_off(struct rtl_trace *trace, struct rtl_error *err)
{
    if (!trace->ops.count && !trace->slices.count && !trace->samples.count &&
        !trace->totals.count && !trace->pc_samples.count)
        return rtl_fail(err, "is cut off before its first event; copy or record it again");
    rtl_trace_warn(trace, "the file is cut off, and was read as far as it goes");
    rtl_trace_set_property(trace, RTL_CUT_SHORT, "its file is cut off");
    return true;
}

bool rtl_end_json(struct rtl_json *json, struct rtl_trace *trace, bool *cut_off)
{
    static const struct rtl_flaw invalid_json = {
        "invalid_json", "values that are not valid JSON: bare quotes, N/A or nothing at all",
        false};
    if (json->repairs)
        rtl_trace_count_flaw(trace, &invalid_json, json->repairs);
    /* A final NUL, or the Ctrl-Z of old DOS editors, is not more text. */
    if (json->state == RTL_JSON_READING && !rtl_json_at_end(json) &&
        (unsigned char)*json->pos >= ' ')
        rtl_trace_warn(trace, "what follows the end of the JSON was not read");
    *cut_off = json->state == RTL_JSON_CUT_OFF || json->input->cut_off;
    rtl_json_finish(json);
    return json->state != RTL_JSON_FAILED;
}
