/* Writes text as CSV cells. */
#include "syntax/csv_writer.h"

#include "text/escape.h"

static bool needs_guard(struct rtl_span text)
{
    const struct rtl_span trimmed = rtl_span_trim(text);
    return (text.size && *text.data && strchr("'\t\r", *text.data)) ||
           (trimmed.size && *trimmed.data && strchr("=+-@", *trimmed.data));
}

struct rtl_span rtl_csv_unguarded(struct rtl_span cell)
{
    if (!rtl_span_starts(cell, "'"))
        return cell;
    const struct rtl_span rest = {cell.data + 1, cell.size - 1};
    return needs_guard(rest) ? rest : cell;
}

/* It lasts as long as the writer. NULL when out of memory. */
static const char *make_cell(struct rtl_csv_writer *writer, const char *text)
{
    text = rtl_valid_utf8(&writer->arena, text);
    char *cell = text ? rtl_arena_alloc(&writer->arena, 2 * strlen(text) + sizeof "\"'\"") : NULL,
         *to = cell;
    if (!cell)
        return NULL;
    const bool is_guarded = needs_guard(rtl_span_of(text)),
               is_quoted = is_guarded || writer->always_quotes || strpbrk(text, ",\"\r\n");
    to = stpcpy(to, is_guarded ? "\"'" : is_quoted ? "\"" : "");
    for (; *text; text++) {
        if (*text == '"')
            *to++ = '"';
        *to++ = *text;
    }
    stpcpy(to, is_quoted ? "\"" : "");
    return cell;
}

void rtl_csv_put_text(struct rtl_csv_writer *writer, struct rtl_output *out, const char *text)
{
    const char *cell = make_cell(writer, text);
    writer->out_of_memory |= !cell;
    rtl_output_text(out, cell ? cell : "");
}

bool rtl_csv_put_known(struct rtl_csv_writer *writer, struct rtl_output *out, rtl_str id)
{
    const bool is_known = id < writer->cells.count && writer->cells.items[id].data;
    if (is_known)
        rtl_output_bytes(out, writer->cells.items[id].data, writer->cells.items[id].size);
    return is_known;
}

struct rtl_span rtl_csv_learn(struct rtl_csv_writer *writer, rtl_str id, const char *text)
{
    if (id < writer->cells.count && writer->cells.items[id].data)
        return writer->cells.items[id];
    const char *cell = make_cell(writer, text);
    if (cell && RTL_EXTEND(&writer->cells, (size_t)id + 1))
        return writer->cells.items[id] = rtl_span_of(cell);
    writer->out_of_memory = true;
    return rtl_span_of("");
}

void rtl_csv_put_string(struct rtl_csv_writer *writer, struct rtl_output *out, rtl_str id,
                        const char *text)
{
    const struct rtl_span cell = rtl_csv_learn(writer, id, text);
    rtl_output_bytes(out, cell.data, cell.size);
}

void rtl_csv_put_header(struct rtl_csv_writer *writer, struct rtl_output *out, const char *names)
{
    const char *quote = writer->always_quotes ? "\"" : "";
    for (struct rtl_span rest = rtl_span_of(names); rest.size;) {
        const struct rtl_span name = rtl_span_take_until(&rest, ' ');
        rtl_output_format(out, "%s%.*s%s%c", quote, (int)name.size, name.data, quote,
                          rest.size ? ',' : '\n');
    }
}

void rtl_csv_writer_free(struct rtl_csv_writer *writer)
{
    free(writer->cells.items);
    rtl_arena_free(&writer->arena);
}
