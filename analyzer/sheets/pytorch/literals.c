/* Cells that hold a value as Python would print it. */
#include "sheets/pytorch/grouping.h"
#include "sheets/pytorch/view.h"

/* A copy with lists for tuples. It recurses no deeper than rtl_value_parse lets a value nest. */
static bool turn_into_lists(struct rtl_arena *arena, struct rtl_value *value)
{
    if (!rtl_value_is_sequence(*value))
        return true;
    struct rtl_value *items =
        (struct rtl_value *)rtl_arena_copy(arena, value->items, value->count * sizeof *items);
    value->kind = RTL_VALUE_LIST;
    value->items = items;
    for (uint32_t i = 0; items && i < value->count; i++)
        if (!turn_into_lists(arena, &items[i]))
            return false;
    return items != NULL;
}

static rtl_str python_spelling(struct rtl_trace *trace, rtl_str json, bool as_lists)
{
    struct rtl_arena arena = {0};
    struct rtl_value value = RTL_NONE;
    bool ok = rtl_value_parse(&arena, rtl_span_of(rtl_trace_text(trace, json)), &value) &&
              (!as_lists || turn_into_lists(&arena, &value));
    const char *text = ok ? rtl_value_literal(&arena, value) : NULL;
    rtl_str spelling = value.kind == RTL_VALUE_NONE ? json : rtl_trace_string(trace, text);
    trace->out_of_memory |= !text;
    rtl_arena_free(&arena);
    return spelling;
}

void rtl_argument_cell(struct rtl_pytorch_view *view, struct rtl_table *table, rtl_str json,
                       bool as_lists)
{
    rtl_literal_cell(view->tree->trace, &view->literals, table, json, as_lists);
}

void rtl_literal_cell(struct rtl_trace *trace, struct rtl_map *literals, struct rtl_table *table,
                      rtl_str json, bool as_lists)
{
    uint64_t *spelling = json ? rtl_map_at(literals, rtl_map_pair(json, as_lists)) : NULL;
    if (!spelling) {
        table->out_of_memory |= json != 0;
        rtl_table_empty(table);
        return;
    }
    if (!*spelling)
        *spelling = python_spelling(trace, json, as_lists);
    rtl_table_text(table, rtl_trace_text(trace, (rtl_str)*spelling));
}

void rtl_row_add_literal(struct rtl_row *row, const char *text)
{
    row->table->out_of_memory |= !text;
    rtl_table_text(row->table, text ? text : "");
}
