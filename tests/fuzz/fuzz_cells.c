/* A workbook's one sheet, and after a NUL its shared strings. The zip around them is sound. */
#include "targets.h"

#include "reports/compare/compare.h"
#include "tables/reading.h"

#include <stdlib.h>
#include <zip.h>

static void add_part(zip_t *archive, const char *name, struct rtl_span text)
{
    const zip_int64_t index =
        zip_file_add(archive, name, zip_source_buffer(archive, text.data, text.size, 0), 0);
    if (index < 0 || zip_set_file_compression(archive, (zip_uint64_t)index, ZIP_CM_STORE, 0) != 0)
        abort();
}

void fuzz_cells(struct rtl_span bytes)
{
    const char *path = fuzz_file("report.xlsx", (struct rtl_span){0}),
               *cut = memchr(bytes.data, '\0', bytes.size);
    zip_t *archive = zip_open(path, ZIP_CREATE, NULL);
    if (!archive)
        abort();
    add_part(
        archive, "xl/workbook.xml",
        rtl_span_of(
            "<w><sheet name='kernel_summary' id='a'/><sheet name='ops_unique_args' id='a'/></w>"));
    add_part(archive, "xl/_rels/workbook.xml.rels",
             rtl_span_of("<r><Relationship Id='a' Target='sheet.xml'/></r>"));
    add_part(archive, "xl/sheet.xml", cut ? rtl_span_between(bytes.data, cut) : bytes);
    if (cut)
        add_part(archive, "xl/sharedStrings.xml",
                 rtl_span_between(cut + 1, bytes.data + bytes.size));
    if (zip_close(archive) != 0)
        abort();

    struct rtl_run runs[] = {{.tag = "a"}, {.tag = "b"}};
    struct rtl_book joined = {0};
    struct rtl_error err;
    if (rtl_book_read(path, rtl_compared_sheets, &runs[0].report, &err) &&
        rtl_book_read(path, rtl_compared_sheets, &runs[1].report, &err)) {
        rtl_runs_complete(runs, RTL_COUNT(runs));
        if (runs->timed)
            rtl_digest_runs(runs, RTL_COUNT(runs), &(struct rtl_digest_options){5, 1, 10, 40},
                            &joined);
        for (enum rtl_sheet_group group = 0; group < RTL_SHEET_GROUPS; group++)
            rtl_join_reports(runs, RTL_COUNT(runs), group, &joined);
    }
    rtl_book_free(&joined);
    rtl_run_free(&runs[0]);
    rtl_run_free(&runs[1]);
}
