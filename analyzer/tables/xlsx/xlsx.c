/* Writes tables as a workbook: its sheets' names, and the parts that list them. */
#include "tables/xlsx/xlsx.h"

#include "text/digits.h"
#include "text/escape.h"

#include <strings.h>
#include <sys/mman.h>
#include <unistd.h>

#define RELATIONS XLSX_SCHEMAS "officeDocument/2006/relationships"
#define OPEN_RELATIONS "<Relationships xmlns=\"" XLSX_SCHEMAS "package/2006/relationships\">"
#define RELATION(id, type, target) \
    "<Relationship Id=\"" id "\" Type=\"" RELATIONS "/" type "\" Target=\"" target "\"/>"
#define OVERRIDE(part, type)                                                        \
    "<Override PartName=\"" part "\" ContentType=\"application/vnd.openxmlformats-" \
    "officedocument." type "+xml\"/>"

enum { NAME_BEFORE_PART = XLSX_LONGEST_NAME - 6 };

static bool is_taken(const struct xlsx *xlsx, const char *name)
{
    for (size_t i = 0; i < xlsx->sheets.count; i++)
        if (strcasecmp(xlsx->sheets.items[i].name, name) == 0)
            return true;
    return !*name;
}

/* Excel allows few characters, and no two names alike in any letter case. */
static void name_sheet(struct xlsx *xlsx, struct xlsx_sheet *sheet)
{
    const char *valid = rtl_valid_utf8(&xlsx->arena, sheet->table->name);
    char *const name = sheet->name;
    xlsx->out_of_memory |= !valid;
    for (size_t number = 1; valid && is_taken(xlsx, name); number++) {
        char ending[RTL_NUMBER_ROOM] = "";
        if (number > 1)
            snprintf(ending, sizeof ending, " (%zu)", number);
        size_t length = strnlen(valid, number > 1 ? RTL_MIN((size_t)NAME_BEFORE_PART,
                                                            XLSX_LONGEST_NAME - strlen(ending))
                                                  : XLSX_LONGEST_NAME);
        while (length && (valid[length] & 0xc0) == 0x80)
            length--;
        for (size_t i = 0; i < length; i++)
            name[i] =
                (char)(strchr("[]:*?/\\'", valid[i]) || (unsigned char)valid[i] < ' ' ? '_'
                                                                                      : valid[i]);
        stpcpy(name + length, ending);
    }
}

/* A table too long for one sheet goes on in "NAME (2)". */
static void list_sheets(struct xlsx *xlsx, const struct rtl_table *table)
{
    const size_t rows = rtl_table_rows(table);
    for (size_t first = 0; !first || first < rows; first += XLSX_ROWS) {
        struct xlsx_sheet sheet = {table, first, RTL_MIN(rows - first, (size_t)XLSX_ROWS), ""};
        name_sheet(xlsx, &sheet);
        xlsx->out_of_memory |= !RTL_PUSH(&xlsx->sheets, sheet);
    }
}

static void put_fixed(struct xlsx *xlsx, const void *text)
{
    rtl_output_text(&xlsx->out, text);
}

static void put_types(struct xlsx *xlsx, const void *unused)
{
    (void)unused;
    rtl_output_text(&xlsx->out,
                    "<Types xmlns=\"" XLSX_SCHEMAS
                    "package/2006/content-types\"><Default Extension=\"rels\" "
                    "ContentType=\"application/vnd.openxmlformats-package.relationships+xml\"/>"
                    "<Default Extension=\"xml\" ContentType=\"application/xml\"/>");
    rtl_output_text(&xlsx->out, OVERRIDE("/docProps/app.xml", "extended-properties"));
    rtl_output_text(&xlsx->out, OVERRIDE("/xl/workbook.xml", "spreadsheetml.sheet.main"));
    rtl_output_text(&xlsx->out, OVERRIDE("/xl/styles.xml", "spreadsheetml.styles"));
    for (size_t i = 1; i <= xlsx->sheets.count; i++)
        rtl_output_format(&xlsx->out,
                          OVERRIDE("/xl/worksheets/sheet%zu.xml", "spreadsheetml.worksheet"), i);
    rtl_output_text(&xlsx->out, "</Types>");
}

static void put_relations(struct xlsx *xlsx, const void *unused)
{
    (void)unused;
    rtl_output_text(&xlsx->out, OPEN_RELATIONS RELATION("styles", "styles", "styles.xml"));
    for (size_t i = 1; i <= xlsx->sheets.count; i++)
        rtl_output_format(&xlsx->out, RELATION("rId%zu", "worksheet", "worksheets/sheet%zu.xml"), i,
                          i);
    rtl_output_text(&xlsx->out, "</Relationships>");
}

static void put_workbook(struct xlsx *xlsx, const void *unused)
{
    struct rtl_output *out = &xlsx->out;
    (void)unused;
    rtl_output_text(out, "<workbook" XLSX_NAMESPACE " xmlns:r=\"" RELATIONS "\"><bookViews>"
                         "<workbookView/></bookViews><sheets>");
    for (size_t i = 1; i <= xlsx->sheets.count; i++)
        rtl_output_format(out, "<sheet name=\"%s\" sheetId=\"%zu\" r:id=\"rId%zu\"/>",
                          xlsx_escape(xlsx, xlsx->sheets.items[i - 1].name).data, i, i);
    rtl_output_text(out, "</sheets><definedNames>");
    for (size_t i = 0; i < xlsx->sheets.count; i++) {
        const struct xlsx_sheet *sheet = &xlsx->sheets.items[i];
        char last[RTL_NUMBER_ROOM];
        *xlsx_put_column(last, RTL_MAX(sheet->table->columns.count, 1) - 1) = '\0';
        if (sheet->table != xlsx->front)
            rtl_output_format(out,
                              "<definedName name=\"_xlnm._FilterDatabase\" localSheetId=\"%zu\" "
                              "hidden=\"1\">'%s'!$A$1:$%s$%zu</definedName>",
                              i, xlsx_escape(xlsx, sheet->name).data, last, sheet->count + 1);
    }
    rtl_output_text(out, "</definedNames></workbook>");
}

static bool add_parts(struct xlsx *xlsx, struct rtl_error *err)
{
    static const struct {
        const char *name;
        void (*put)(struct xlsx *xlsx, const void *context);
        const char *text;
    } parts[] = {
        {"[Content_Types].xml", put_types, NULL},
        {"_rels/.rels", put_fixed,
         (OPEN_RELATIONS RELATION("rId1", "officeDocument", "xl/workbook.xml")
              RELATION("rId2", "extended-properties", "docProps/app.xml") "</Relationships>")},
        {"docProps/app.xml", put_fixed,
         ("<Properties xmlns=\"" XLSX_SCHEMAS "officeDocument/2006/extended-properties\">"
          "<AppVersion>" XLSX_VERSION "</AppVersion></Properties>")},
        {"xl/workbook.xml", put_workbook, NULL},
        {"xl/_rels/workbook.xml.rels", put_relations, NULL},
        {"xl/styles.xml", xlsx_put_styles, NULL},
    };
    bool ok = true;
    for (size_t i = 0; ok && i < RTL_COUNT(parts); i++)
        ok = xlsx_add_part(xlsx, parts[i].name, parts[i].put, parts[i].text, err);
    for (size_t i = 0; ok && i < xlsx->sheets.count; i++) {
        const struct xlsx_sheet *sheet = &xlsx->sheets.items[i];
        char name[sizeof xlsx->parts.items->name];
        snprintf(name, sizeof name, "xl/worksheets/sheet%zu.xml", i + 1);
        ok = xlsx_add_part(
            xlsx, name, sheet->table == xlsx->front ? xlsx_put_front : xlsx_put_sheet, sheet, err);
    }
    return ok;
}

static bool put_book(const struct rtl_book *book, struct rtl_output *file, struct rtl_error *err)
{
    static const struct rtl_table blank = {.name = "Sheet1"}; /* a workbook must have a sheet */
    struct xlsx xlsx = {.front = book->front, .parts_fd = memfd_create("workbook", MFD_CLOEXEC)};
    if (xlsx.parts_fd < 0)
        return rtl_fail_errno(err, "cannot write");
    for (size_t i = 0; i < book->tables.count; i++)
        list_sheets(&xlsx, book->tables.items[i]);
    if (!book->tables.count)
        list_sheets(&xlsx, &blank);
    const bool ok = add_parts(&xlsx, err) && xlsx_write_archive(&xlsx, file, err);
    close(xlsx.parts_fd);
    free(xlsx.sheets.items);
    free(xlsx.parts.items);
    rtl_arena_free(&xlsx.arena);
    return ok;
}

static bool write_xlsx(const struct rtl_book *book, const struct rtl_destination *to,
                       struct rtl_error *err)
{
    struct rtl_output file;
    const bool ok = rtl_output_open(&file, to->path, to->input, err) &&
                    (put_book(book, &file, err) || rtl_error_prefix(err, "%s", to->path)) &&
                    rtl_book_check(book, err) && rtl_output_commit(&file, err);
    rtl_output_discard(&file);
    return ok;
}

const struct rtl_table_format rtl_format_xlsx = {
    .extensions = {".xlsx"},
    .has_front = true,
    .kind = {"a workbook", .classify = rtl_classify_workbook},
    .write = write_xlsx,
};
