/* The cells that list a row's kernels, or those that overlap them, with their times. */
#include "sheets/pytorch/grouping.h"
#include "text/escape.h"

enum { BRIEF_NAME_CHARACTERS = 64 };

static const char *brief_name(struct rtl_arena *arena, const char *name)
{
    const char *cut = name, *end = name + strlen(name);
    for (int i = 0; i < BRIEF_NAME_CHARACTERS && cut < end; i++)
        cut += RTL_MAX(rtl_utf8_size(cut, end), (size_t)1);
    return cut == end ? name : rtl_arena_format(arena, "%.*s...", (int)(cut - name), name);
}

static const char *line_literal(struct rtl_row *row, const struct rtl_kernel_line *line,
                                bool in_brief)
{
    struct rtl_arena *arena = &row->arena;
    bool has_stack = row->stacks_in_details && !in_brief && line->node &&
                     !row->members->attribution->is_synthetic;
    const char *name = in_brief ? brief_name(arena, line->name) : line->name;
    const struct rtl_named_value all[] = {
        {"name", rtl_value_text(name)},
        {"stream", line->stream == RTL_UNKNOWN ? RTL_NONE : rtl_value_int(line->stream)},
        {"call_stack", has_stack ? rtl_row_frames_above(row, line->node) : RTL_NONE},
        {"overlap_pct", rtl_value_real(line->overlap_share)},
        {"count", rtl_value_int((int64_t)line->count)},
        {"total_duration_us", rtl_value_real(line->us.sum)},
        {"mean_duration_us", rtl_value_real(line->us.mean)},
        {"median_duration_us", rtl_value_real(line->us.median)},
        {"std_dev_duration_us", rtl_value_real(line->us.deviation)},
        {"min_duration_us", rtl_value_real(line->us.min)},
        {"max_duration_us", rtl_value_real(line->us.max)},
    };
    struct rtl_named_value shown[RTL_COUNT(all)] = {
        all[0], all[1], {"mean_duration_us", rtl_value_real(rint(line->us.mean * 100) / 100)}};
    size_t count = in_brief ? 3 : 2;
    for (size_t i = count; !in_brief && i < RTL_COUNT(all); i++)
        if (all[i].value.kind != RTL_VALUE_NONE)
            shown[count++] = all[i];
    return name ? rtl_dict_literal(arena, shown, count) : NULL;
}

static const char *lines_literal(struct rtl_row *row, const struct rtl_kernel_lines *lines,
                                 bool in_brief)
{
    struct rtl_arena *arena = &row->arena;
    const char **texts = rtl_arena_alloc(arena, lines->list.count * sizeof *texts);
    size_t size = sizeof "[]";
    for (size_t i = 0; texts && i < lines->list.count; i++) {
        if (!(texts[i] = line_literal(row, &lines->list.items[i], in_brief)))
            return NULL;
        size += strlen(texts[i]) + strlen(", ");
    }
    char *list = texts ? rtl_arena_alloc(arena, size) : NULL;
    if (!list)
        return NULL;
    char *to = stpcpy(list, "[");
    for (size_t i = 0; i < lines->list.count; i++)
        to = stpcpy(stpcpy(to, i ? ", " : ""), texts[i]);
    stpcpy(to, "]");
    return list;
}

void rtl_row_add_details(struct rtl_row *row, enum rtl_field field)
{
    bool overlappers = field == RTL_FIELD_OVERLAPPERS || field == RTL_FIELD_OVERLAPPERS_IN_BRIEF;
    bool in_brief = field == RTL_FIELD_KERNELS_IN_BRIEF || field == RTL_FIELD_OVERLAPPERS_IN_BRIEF;
    struct rtl_kernel_lines others = {0};
    const struct rtl_kernel_lines *lines = &others;
    if (field == RTL_FIELD_OTHER_KERNELS)
        row->table->out_of_memory |= !rtl_row_other_kernels(row, &others);
    else
        lines = rtl_row_kernels(row, overlappers);
    if (!lines->list.count && (in_brief || lines == &others))
        rtl_table_empty(row->table);
    else
        rtl_row_add_literal(row, lines_literal(row, lines, in_brief));
    free(others.list.items);
}
