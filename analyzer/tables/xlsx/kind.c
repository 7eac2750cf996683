/* Tells a workbook that rtl wrote from one that a person saved. */
#include "tables/package.h"
#include "tables/xlsx/xlsx.h"

static void note_filter(void *has_filter, const char *name, const char **attributes)
{
    (void)name;
    *(bool *)has_filter |=
        strcmp(rtl_xml_attribute(attributes, "name"), "_xlnm._FilterDatabase") == 0;
}

static void note_version(void *has_version, struct rtl_span text)
{
    *(bool *)has_version |= rtl_span_is(text, XLSX_VERSION);
}

static void pass_over(void *context, const char *name, const char **attributes)
{
    (void)context, (void)name, (void)attributes;
}

/* Ours has filters, no shared strings, and an old version. Saving it again changes that. */
enum rtl_existing rtl_classify_workbook(const struct rtl_found_file *found,
                                        const struct rtl_file_kind *kind)
{
    struct rtl_package *package = NULL;
    struct rtl_error other;
    bool has_filter = false, has_version = false;
    const struct rtl_xml_visitor names = {&has_filter, .open = note_filter},
                                 properties = {&has_version, pass_over, .text = note_version};
    enum rtl_existing existing = RTL_OTHER_FILE;
    (void)kind;
    if (rtl_package_open(found->path, &package, &other) &&
        rtl_package_visit(package, "xl/workbook.xml", &names, &other))
        existing = has_filter && !rtl_package_has(package, "xl/sharedStrings.xml") &&
                           rtl_package_visit(package, "docProps/app.xml", &properties, &other) &&
                           has_version
                       ? RTL_OUR_FILE
                       : RTL_SAME_KIND;
    rtl_package_close(package);
    return existing;
}
