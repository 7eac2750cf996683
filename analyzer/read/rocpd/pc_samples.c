/* PC samples, and the text of those of their instructions that have been disassembled. */
#include "read/common/pc_samples.h"
#include "read/common/flaws.h"
#include "read/rocpd/rocpd.h"

enum { CODE = ROCPD_ID + 1, OFFSET, INSTRUCTION, COMMENT };
enum { TIME = OFFSET + 1, DISPATCH, EXEC_MASK, ISSUED, TYPE, REASON, WAVES };

static struct rtl_hot_spot place_in(const struct rocpd_reader *reader, sqlite3_stmt *row)
{
    const uint64_t code = (uint64_t)sqlite3_column_int64(row, CODE);
    return (struct rtl_hot_spot){.code = (int64_t)rtl_correlation_in(reader->part, code),
                                 .address = code ? rtl_row_integer_or(row, OFFSET, RTL_UNKNOWN)
                                                 : RTL_UNKNOWN};
}

static bool read_instruction(struct rocpd_reader *reader, sqlite3_stmt *row,
                             struct rtl_attrs *attrs, struct rtl_error *err)
{
    (void)attrs;
    const struct rtl_hot_spot place = place_in(reader, row);
    rtl_str number;
    return (rtl_strtab_intern(&reader->places, &place, sizeof place, &number) &&
            rtl_map_put(&reader->instructions, number,
                        rtl_map_pair(rtl_row_string(reader->trace, row, INSTRUCTION),
                                     rtl_row_string(reader->trace, row, COMMENT)))) ||
           rtl_fail_memory(err);
}

static rtl_str word_in(struct rtl_trace *trace, sqlite3_stmt *row, int column,
                       const char *const *words, int64_t count)
{
    const int64_t number = rtl_row_integer_or(row, column, -1);
    return number >= 0 && number < count ? rtl_trace_string(trace, words[number]) : 0;
}

static bool read_sample(struct rocpd_reader *reader, sqlite3_stmt *row, struct rtl_attrs *attrs,
                        struct rtl_error *err)
{
    (void)attrs;
    struct rtl_trace *trace = reader->trace;
    struct rtl_hot_spot spot = place_in(reader, row);
    const uint64_t texts =
        rtl_map_get(&reader->instructions, rtl_strtab_find(&reader->places, &spot, sizeof spot));
    if (!texts && spot.code && !reader->lacks_instructions) {
        reader->lacks_instructions = true;
        rtl_trace_warn(trace, "it lacks the text of sampled instructions, so they have only "
                              "addresses; rocprofv3 writes that to its csv and json");
    }
    spot.instruction = (rtl_str)(texts >> 32);
    spot.source = (rtl_str)texts;
    spot.issue = rtl_pc_issue(rtl_row_integer_or(row, ISSUED, RTL_UNKNOWN));
    spot.type = word_in(trace, row, TYPE, rtl_pc_types, RTL_PC_TYPES);
    spot.reason = word_in(trace, row, REASON, rtl_pc_reasons, RTL_PC_REASONS);
    const struct rtl_pc_sample sample = {
        rtl_row_integer_or(row, TIME, RTL_UNKNOWN),
        {(uint64_t)sqlite3_column_int64(row, DISPATCH), RTL_UNKNOWN},
        rtl_pc_exec_mask(rtl_row_text(row, EXEC_MASK)),
        rtl_trace_hot_spot(trace, &spot),
        .waves = (uint16_t)sqlite3_column_int64(row, WAVES)};
    if (sample.time_ns == RTL_UNKNOWN)
        rtl_trace_count_flaw(trace, &rtl_flaw_missing_time, 1);
    else
        rtl_trace_add_pc_sample(trace, &sample);
    return !trace->out_of_memory || rtl_fail_memory(err);
}

#define PLACE                        \
    {.name = "code_object_id"},      \
    {                                \
        .name = "code_object_offset" \
    }

const struct rocpd_table rtl_rocpd_sampling_tables[] = {
    {"disassembly_data", ROCPD_COLUMNS(PLACE, {.name = "instruction"}, {.name = "comment"}),
     read_instruction},
    {"gpu_pc_sample",
     ROCPD_COLUMNS(PLACE, {.name = "timestamp"}, {.name = "dispatch_id"}, {.name = "exec_mask"},
                   {.name = "wave_issued"}, {.name = "inst_type"}, {.name = "stall_reason"},
                   {.name = "wave_count"}),
     read_sample},
    {0},
};
