/* Where PC sampling found the waves, and why they were waiting there. */
#include "model/scan.h"
#include "sheets/sheet.h"

#include <inttypes.h>
#include <stdio.h>

static const struct rtl_column columns[] = {
    {"kernel", RTL_COL_TEXT, "its name, if that is known"},
    {"instruction", RTL_COL_TEXT, "as disassembled; or else its function and offset"},
    {"source", RTL_COL_TEXT, "its file and line, if the code has them"},
    {"samples", RTL_COL_INTEGER, "how often a wave was found at it"},
    {"percent", RTL_COL_PERCENT, "of all samples"},
    {"stalled_samples", RTL_COL_INTEGER, "those that could not issue; from stochastic sampling"},
    {"stall_reason", RTL_COL_TEXT, "their most common reason"},
    {"percent_of_kernel", RTL_COL_PERCENT, "of its kernel's samples"},
    {"address", RTL_COL_TEXT, "in its code object, if that is known"},
};

struct place {
    rtl_str kernel, instruction, source, unused;
    int64_t address;
};

struct row {
    struct place place;
    int64_t samples, stalled, of_reason;
    rtl_str reason;
    size_t arrival;
    bool tells_stalls;
};

struct tally {
    RTL_ARRAY(struct row) rows;
    struct rtl_strtab places;
    struct rtl_map by_kernel, by_reason; /* the second's key is a row and a reason */
    int64_t samples;
};

static bool add_to(struct rtl_map *sums, uint64_t key, int64_t more)
{
    return rtl_map_put(sums, key, (uint64_t)rtl_add_capped((int64_t)rtl_map_get(sums, key), more));
}

static bool add_spot(struct tally *tally, const struct rtl_hot_spot *spot, int64_t samples)
{
    const struct place place = {spot->kernel, spot->instruction, spot->source, 0, spot->address};
    rtl_str number;
    if (!rtl_strtab_intern(&tally->places, &place, sizeof place, &number) ||
        !RTL_EXTEND(&tally->rows, number) || !add_to(&tally->by_kernel, spot->kernel, samples))
        return false;
    struct row *row = &tally->rows.items[number - 1];
    row->place = place;
    row->arrival = number;
    row->samples = rtl_add_capped(row->samples, samples);
    row->tells_stalls |= spot->issue != RTL_ISSUE_UNKNOWN;
    tally->samples = rtl_add_capped(tally->samples, samples);
    if (spot->issue != RTL_STALLED)
        return true;
    const uint64_t key = rtl_map_pair(number, spot->reason);
    const bool ok = add_to(&tally->by_reason, key, samples);
    const int64_t of_reason = (int64_t)rtl_map_get(&tally->by_reason, key);
    row->stalled = rtl_add_capped(row->stalled, samples);
    if (of_reason > row->of_reason) {
        row->of_reason = of_reason;
        row->reason = spot->reason;
    }
    return ok;
}

static int hottest_first(const void *left, const void *right)
{
    const struct row *a = left, *b = right;
    return a->samples != b->samples               ? RTL_ORDER(b->samples, a->samples)
           : a->place.address != b->place.address ? RTL_ORDER(a->place.address, b->place.address)
                                                  : RTL_ORDER(a->arrival, b->arrival);
}

static void put_row(const struct rtl_trace *trace, const struct tally *tally, const struct row *row,
                    struct rtl_table *table)
{
    char address[24] = "";
    if (row->place.address != RTL_UNKNOWN)
        snprintf(address, sizeof address, "0x%" PRIx64, (uint64_t)row->place.address);
    rtl_table_text_or_empty(table, rtl_trace_text(trace, row->place.kernel));
    rtl_table_text_or_empty(table, rtl_trace_text(trace, row->place.instruction));
    rtl_table_text_or_empty(table, rtl_trace_text(trace, row->place.source));
    rtl_table_integer(table, row->samples);
    rtl_table_real(table, 100 * rtl_ratio(row->samples, tally->samples));
    rtl_table_integer(table, row->tells_stalls ? row->stalled : RTL_UNKNOWN);
    rtl_table_text_or_empty(table, rtl_trace_text(trace, row->reason));
    rtl_table_real(table, 100 * rtl_ratio(row->samples, (int64_t)rtl_map_get(&tally->by_kernel,
                                                                             row->place.kernel)));
    rtl_table_text_or_empty(table, address);
}

static bool has_hot_spots(const struct rtl_sheet_input *input)
{
    return !input->options->compat && input->trace->hot_spots.count;
}

static bool fill(struct rtl_sheet_input *input, struct rtl_table *table, struct rtl_error *err)
{
    struct rtl_trace *trace = input->trace;
    struct tally tally = {0};
    if (!rtl_trace_load_pc_samples(trace, err))
        return false;
    int64_t *counts = rtl_count_pc_samples(trace);
    bool ok = counts;
    for (size_t i = 0; ok && i < trace->hot_spots.count; i++)
        ok = !counts[i] || add_spot(&tally, &trace->hot_spots.items[i], counts[i]);
    RTL_SORT(&tally.rows, hottest_first);
    for (size_t i = 0; ok && i < tally.rows.count; i++)
        put_row(trace, &tally, &tally.rows.items[i], table);
    free(counts);
    free(tally.rows.items);
    rtl_strtab_free(&tally.places);
    rtl_map_free(&tally.by_kernel);
    rtl_map_free(&tally.by_reason);
    return ok || rtl_fail_memory(err);
}

const struct rtl_sheet rtl_sheet_instructions = {
    .name = "hot_instructions",
    .need = RTL_NEEDS_NOTHING,
    RTL_COLUMNS(columns),
    .wanted = has_hot_spots,
    .scans = true,
    .fill = fill,
};
