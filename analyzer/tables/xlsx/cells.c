/* A workbook's cells and their styles. */
#include "model/cell.h"
#include "tables/xlsx/xlsx.h"
#include "text/escape.h"

enum { LONGEST_TEXT = 32767, LONGEST_ESCAPE = 7, CELL_ROOM = 192 };

/* A workbook spells a control code as _x000D_, so a text that looks so has its "_" spelled too. */
static bool looks_escaped(const char *at)
{
    enum { DIGITS = 4 };
    return at[0] == '_' && at[1] == 'x' && strspn(at + 2, "0123456789abcdefABCDEF") == DIGITS &&
           at[2 + DIGITS] &&
           (at[2 + DIGITS] == '_' || (unsigned char)at[2 + DIGITS] < ' ' ||
            at[2 + DIGITS] == '\xef');
}

/* Writes the character at `*text`, and steps over it. */
static char *put_character(char *to, const char **text)
{
    static const char specials[] = "&<>\"", *const entities[] = {"&amp;", "&lt;", "&gt;", "&quot;"};
    const char *at = (*text)++, *special = strchr(specials, *at);
    if (special)
        return stpcpy(to, entities[special - specials]);
    if (((unsigned char)*at < ' ' && *at != '\t' && *at != '\n') || looks_escaped(at))
        return to + snprintf(to, LONGEST_ESCAPE + 1, "_x%04X_", (unsigned)*at);
    /* XML has no U+FFFE or U+FFFF. */
    if (at[0] == '\xef' && at[1] == '\xbf' && (at[2] == '\xbe' || at[2] == '\xbf')) {
        *text = at + 3;
        return stpcpy(to, at[2] == '\xbe' ? "_xFFFE_" : "_xFFFF_");
    }
    *to = *at;
    return to + 1;
}

struct rtl_span xlsx_escape(struct xlsx *xlsx, const char *text)
{
    text = rtl_valid_utf8(&xlsx->arena, text);
    size_t size = text ? strlen(text) : 0, marks = 0;
    const bool is_cut = size > LONGEST_TEXT;
    for (size = is_cut ? LONGEST_TEXT - strlen("...") : size;
         is_cut && (text[size] & 0xc0) == 0x80;)
        size--;
    for (size_t i = 0; i < size; i++)
        marks += (unsigned char)text[i] < ' ' || strchr("&<>\"_\xef", text[i]);
    char *const escaped =
        text ? rtl_arena_alloc(&xlsx->arena, size + marks * LONGEST_ESCAPE + sizeof "...") : NULL;
    if (!escaped) {
        xlsx->out_of_memory = true;
        return rtl_span_of("");
    }
    char *to = escaped;
    for (const char *const end = text + size; text < end;)
        to = put_character(to, &text);
    return rtl_span_between(escaped, stpcpy(to, is_cut ? "..." : ""));
}

char *xlsx_put_column(char *to, size_t column)
{
    enum { LETTERS = 26 };
    to = column < LETTERS ? to : xlsx_put_column(to, column / LETTERS - 1);
    *to = (char)('A' + column % LETTERS);
    return to + 1;
}

static char *open_cell(struct xlsx *xlsx, size_t row, size_t column, enum xlsx_style style)
{
    char *to = stpcpy(rtl_output_room(&xlsx->out, CELL_ROOM), "<c r=\"");
    to = rtl_put_uint(xlsx_put_column(to, column), row + 1);
    return style ? rtl_put_uint(stpcpy(to, "\" s=\""), style) : to;
}

void xlsx_put_text(struct xlsx *xlsx, size_t row, size_t column, enum xlsx_style style,
                   struct rtl_span escaped)
{
    if (!escaped.size)
        return;
    char *to = stpcpy(open_cell(xlsx, row, column, style), "\" t=\"inlineStr\"><is><t");
    xlsx->out.next =
        stpcpy(to, rtl_span_trim(escaped).size < escaped.size ? " xml:space=\"preserve\">" : ">");
    rtl_output_bytes(&xlsx->out, escaped.data, escaped.size);
    rtl_output_text(&xlsx->out, "</t></is></c>");
}

void xlsx_put_number(struct xlsx *xlsx, size_t row, size_t column, const struct rtl_column *kind,
                     const struct rtl_cell *cell)
{
    static const uint8_t styles[RTL_COL_PERCENT_TEXT + 1] = {
        [RTL_COL_INTEGER] = XLSX_INTEGER,        [RTL_COL_PERCENT] = XLSX_HUNDREDTHS,
        [RTL_COL_FRACTION] = XLSX_FRACTION,      [RTL_COL_NS] = XLSX_GROUPED,
        [RTL_COL_US] = XLSX_GROUPED_THOUSANDTHS, [RTL_COL_MS] = XLSX_GROUPED_THOUSANDTHS,
        [RTL_COL_DURATION] = XLSX_GROUPED,       [RTL_COL_BYTES] = XLSX_GROUPED,
    };
    char *to = stpcpy(open_cell(xlsx, row, column, styles[kind->type]), "\"><v>");
    xlsx->out.next = stpcpy(rtl_cell_put_number(to, kind, cell), "</v></c>");
}

#define FONT(more, size) "<font>" more "<sz val=\"" #size "\"/><name val=\"Calibri\"/></font>"
#define STYLE(number, font, border)                                                      \
    "<xf numFmtId=\"" #number "\" fontId=\"" #font "\" fillId=\"0\" borderId=\"" #border \
    "\" xfId=\"0\""
#define NUMBER_STYLE(number) STYLE(number, 0, 0) " applyNumberFormat=\"1\"/>"
#define TOP_STYLE(font, wraps)                                                             \
    STYLE(0, font, 0)                                                                      \
    " applyFont=\"1\" applyAlignment=\"1\"><alignment vertical=\"top\" wrapText=\"" #wraps \
    "\"/></xf>"

void xlsx_put_styles(struct xlsx *xlsx, const void *unused)
{
    static const char *const lines[] = {
        "<styleSheet" XLSX_NAMESPACE "><numFmts count=\"2\">",
        "<numFmt numFmtId=\"164\" formatCode=\"0.0000\"/>",
        "<numFmt numFmtId=\"165\" formatCode=\"#,##0.000\"/></numFmts><fonts count=\"4\">",
        FONT("", 11),
        FONT("<b/>", 11),
        "<font><u/><sz val=\"11\"/><color rgb=\"FF0550AE\"/><name val=\"Calibri\"/></font>",
        FONT("<b/>", 14),
        "</fonts><fills count=\"2\"><fill><patternFill patternType=\"none\"/></fill>",
        "<fill><patternFill patternType=\"gray125\"/></fill></fills><borders count=\"2\">",
        "<border><left/><right/><top/><bottom/><diagonal/></border>",
        "<border><left/><right/><top/><bottom style=\"thin\"/><diagonal/></border></borders>",
        "<cellStyleXfs count=\"1\"><xf numFmtId=\"0\" fontId=\"0\" fillId=\"0\" borderId=\"0\"/>",
        "</cellStyleXfs><cellXfs count=\"10\">",
        STYLE(0, 0, 0) "/>",
        STYLE(0, 1, 1) " applyFont=\"1\" applyBorder=\"1\"/>",
        NUMBER_STYLE(1),
        NUMBER_STYLE(2),
        NUMBER_STYLE(164),
        NUMBER_STYLE(3),
        NUMBER_STYLE(165),
        TOP_STYLE(0, 1),
        TOP_STYLE(2, 0),
        TOP_STYLE(3, 0),
        "</cellXfs><cellStyles count=\"1\"><cellStyle name=\"Normal\" xfId=\"0\" builtinId=\"0\"/>",
        "</cellStyles></styleSheet>",
    };
    (void)unused;
    for (size_t i = 0; i < RTL_COUNT(lines); i++)
        rtl_output_text(&xlsx->out, lines[i]);
}
