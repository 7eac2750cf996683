/* The model's values for formats that have no "not known", or that hold only text. */
#include "export/values.h"

#include "io/output.h"
#include "read/common/fields.h"
#include "text/escape.h"

#include <math.h>

const struct rtl_flaw rtl_unexported_slice = {
    "unexported_slice", "slices other than calls and markers, which this format cannot hold", true};
const struct rtl_flaw rtl_unexported_op = {
    "unexported_op", "waits and annotations on a GPU, which this format cannot hold", true};
const struct rtl_flaw rtl_unexported_sample = {
    "unexported_sample", "counter samples, which this format cannot hold", true};
const struct rtl_flaw rtl_unexported_flow = {
    "unexported_flow", "ends of arrows between slices, which this format cannot hold", true};

const char *rtl_arg_text(const struct rtl_arg *arg, char room[RTL_NUMBER_ROOM])
{
    if (arg->type == RTL_ARG_TEXT || arg->type == RTL_ARG_JSON)
        return arg->text;
    if (arg->type == RTL_ARG_REAL && !isfinite(arg->real))
        return "null";
    *(arg->type == RTL_ARG_INT ? rtl_put_int(room, arg->integer) : rtl_put_real(room, arg->real)) =
        '\0';
    return room;
}

const char *rtl_export_text(struct rtl_trace *trace, struct rtl_arena *arena, const char *text)
{
    const char *valid = text ? rtl_valid_utf8(arena, text) : NULL;
    trace->out_of_memory |= !valid;
    return valid ? valid : "";
}

bool rtl_check_unsigned_time(const struct rtl_trace *trace, int64_t time_ns, struct rtl_error *err)
{
    return time_ns >= 0 ||
           rtl_fail(err, "%s: has times before 0, which this format cannot hold; use -f rpd",
                    trace->path);
}

/* rocprofv3 starts some counters before 0, in traces that are otherwise sound. */
bool rtl_sample_fits_unsigned(struct rtl_trace *trace, const struct rtl_sample *sample)
{
    static const struct rtl_flaw early_sample = {
        "early_sample", "counter samples before time 0, which this format cannot hold", true};
    if (sample->time_ns < 0)
        rtl_trace_count_flaw(trace, &early_sample, 1);
    return sample->time_ns >= 0 && isfinite(sample->value);
}

void rtl_end_chrome_json(struct rtl_output *out, const char *shortfall, const char *counters)
{
    const char *const members[][2] = {{RTL_CUT_SHORT, shortfall},
                                      {RTL_COUNTERS_PROPERTY, counters}};
    rtl_output_text(out, "\n]");
    for (size_t i = 0; i < RTL_COUNT(members); i++) {
        if (!members[i][1])
            continue;
        rtl_output_format(out, ",\"%s\":", members[i][0]);
        rtl_output_json_string(out, members[i][1], strlen(members[i][1]));
    }
    rtl_output_text(out, "}\n");
}
