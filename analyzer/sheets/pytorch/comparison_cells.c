/* The cells that set a row's GPU time against that of the same place in a second trace. */
#include "sheets/pytorch/comparison.h"
#include "sheets/pytorch/grouping.h"
#include "text/digits.h"

#include <math.h>

static int ascending(const void *left, const void *right)
{
    return RTL_ORDER(*(const uint32_t *)left, *(const uint32_t *)right);
}

static void find_meetings(struct rtl_row *row)
{
    const struct rtl_diff *diff = &row->view->comparison->diff;
    struct rtl_row_meetings *met = &row->meetings;
    size_t distinct = 0;
    met->list.count = 0;
    for (size_t i = 0; i < row->count; i++) {
        const struct rtl_attribution *attribution = row->members[i].attribution;
        for (uint32_t at = 0; at < attribution->work_count; at++)
            row->table->out_of_memory |=
                !RTL_PUSH(&met->list, diff->meeting_of[attribution->work[at]]);
    }
    RTL_SORT(&met->list, ascending);
    met->busy_ns[0] = met->busy_ns[1] = met->in_both = 0;
    for (size_t i = 0; i < met->list.count; i++) {
        uint32_t index = met->list.items[i];
        const struct rtl_meeting *meeting = &diff->meetings.items[index];
        if ((distinct && met->list.items[distinct - 1] == index) ||
            !rtl_match_is_pair(&diff->matches.items[meeting->match]))
            continue;
        met->list.items[distinct++] = index;
        met->in_both += meeting->work_count[1] > 0;
        for (int side = 0; side < 2; side++)
            met->busy_ns[side] = rtl_add_capped(met->busy_ns[side], meeting->busy_ns[side]);
    }
    met->list.count = distinct;
    met->known = true;
}

static void add_joined(struct rtl_row *row, bool numbers)
{
    struct rtl_comparison *comparison = row->view->comparison;
    const struct rtl_diff *diff = &comparison->diff;
    RTL_ARRAY(char) text = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < row->meetings.list.count; i++) {
        const struct rtl_meeting *meeting = &diff->meetings.items[row->meetings.list.items[i]];
        char number[RTL_NUMBER_ROOM];
        *rtl_put_int(number, rtl_meeting_number(meeting)) = '\0';
        const rtl_node_id *nodes = diff->matches.items[meeting->match].nodes;
        const char *item =
            numbers ? number
                    : rtl_comparison_text(comparison, rtl_comparison_name(comparison, nodes));
        if ((ok = RTL_RESERVE(&text, text.count + strlen(item) + sizeof "; ")))
            text.count =
                (size_t)(stpcpy(stpcpy(text.items + text.count, i ? "; " : ""), item) - text.items);
    }
    rtl_row_add_literal(row, ok ? text.items : NULL);
    free(text.items);
}

void rtl_row_add_comparison(struct rtl_row *row, enum rtl_field field)
{
    const struct rtl_row_meetings *met = &row->meetings;
    if (!met->known)
        find_meetings(row);
    if (!met->list.count)
        rtl_table_empty(row->table);
    else if (field == RTL_FIELD_SPEEDUP)
        rtl_table_real(row->table,
                       met->busy_ns[0] ? rtl_ratio(met->busy_ns[1], met->busy_ns[0]) : NAN);
    else if (field == RTL_FIELD_DELTA)
        rtl_table_integer(row->table, met->busy_ns[1] - row->busy_ns);
    else if (field == RTL_FIELD_MEETINGS_IN_BOTH)
        rtl_table_integer(row->table, met->in_both);
    else if (field == RTL_FIELD_MEETING_NUMBERS || field == RTL_FIELD_MEETING_NAMES)
        add_joined(row, field == RTL_FIELD_MEETING_NUMBERS);
    else
        rtl_table_integer(row->table, met->busy_ns[field == RTL_FIELD_VARIANT_TIME]);
}
