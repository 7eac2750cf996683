/* The files of PC samples, one for each method. */
#include "export/rocprofv3/csv.h"

#include <inttypes.h>

static void put_name(struct v3_csv *csv, struct rtl_output *out, const char *prefix, rtl_str word)
{
    rtl_output_char(out, ',');
    v3_csv_put_text(csv, out, v3_pc_name(&csv->numbers, prefix, word));
}

bool v3_csv_write_pc_samples(struct v3_csv *csv, struct rtl_error *err)
{
    const struct rtl_trace *trace = csv->trace;
    for (size_t i = 0; csv->files[V3_HOST_TRAP_FILE].path && i < trace->pc_samples.count; i++) {
        const struct rtl_pc_sample *sample = &trace->pc_samples.items[i];
        const struct rtl_hot_spot *spot = &trace->hot_spots.items[sample->spot];
        struct rtl_output *out =
            v3_csv_output(csv, spot->issue ? V3_STOCHASTIC_FILE : V3_HOST_TRAP_FILE, err);
        if (!out)
            return false;
        rtl_output_format(out, "%" PRId64 ",%" PRIu64 ",%" PRIu64 ",", sample->time_ns,
                          sample->exec_mask, v3_renumbered(&csv->numbers, sample->op.dispatch_id));
        v3_csv_put_text(csv, out, spot->instruction);
        rtl_output_char(out, ',');
        v3_csv_put_text(csv, out, spot->source);
        V3_CSV_NUMBERS(out, v3_pc_correlation(&csv->numbers, sample));
        if (spot->issue) {
            V3_CSV_NUMBERS(out, spot->issue == RTL_ISSUED);
            put_name(csv, out, RTL_PC_TYPE_PREFIX, spot->type);
            put_name(csv, out, RTL_PC_REASON_PREFIX, spot->reason);
            V3_CSV_NUMBERS(out, sample->waves);
        }
        rtl_output_char(out, '\n');
    }
    return true;
}
