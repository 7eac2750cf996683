/* The rows of PC sampling. */
#include "export/rpd/pc_samples.h"

#include "export/values.h"

void rtl_rpd_add_pc_sample(struct rtl_rpd_writer *writer, const struct rtl_pc_sample *sample,
                           int64_t gpu, int64_t op_id)
{
    rtl_rpd_run(writer,
                "INSERT INTO rtl_pc_hit VALUES (?, ?, nullif(?, ?), nullif(?, 0), ?, nullif(?, 0))",
                "lllllli", (int64_t)sample->spot + 1, sample->time_ns, gpu, RTL_UNKNOWN, op_id,
                sample->exec_mask, sample->waves);
}

void rtl_rpd_add_hot_spots(struct rtl_rpd_writer *writer, struct rtl_trace *trace,
                           const int64_t *counts)
{
    struct rtl_arena arena = {0};
    for (size_t i = 0; i < trace->hot_spots.count; i++) {
        const struct rtl_hot_spot *spot = &trace->hot_spots.items[i];
        const rtl_str ids[] = {spot->kernel, spot->instruction, spot->source, spot->type,
                               spot->reason};
        const char *texts[RTL_COUNT(ids)];
        if (!counts[i])
            continue;
        for (size_t at = 0; at < RTL_COUNT(ids); at++)
            texts[at] = rtl_export_text(trace, &arena, rtl_trace_text(trace, ids[at]));
        rtl_rpd_run(writer,
                    "INSERT INTO rtl_pc_sample VALUES (?1, ?2, ?3, CASE ?6 WHEN 0 THEN ?5 ELSE '' "
                    "END, ?7, ?8, nullif(?9, 0), nullif(?10, ?11), nullif(?6, -1), nullif(?4, ''), "
                    "nullif(?5, ''))",
                    "tttttilllll", texts[0], texts[1], texts[2], texts[3], texts[4],
                    spot->issue == RTL_ISSUE_UNKNOWN ? -1 : spot->issue == RTL_ISSUED, counts[i],
                    (int64_t)i + 1, spot->code, spot->address, RTL_UNKNOWN);
    }
    rtl_arena_free(&arena);
}
