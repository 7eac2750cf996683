/* Each form of a report is known by something that every release has written. */
#include "files/kinds.h"

#include "tables/package.h"
#include "tables/tables.h"

static void note_filter(void *has_filter, const char *name, const char **attributes)
{
    (void)name;
    *(bool *)has_filter |=
        strcmp(rtl_xml_attribute(attributes, "name"), "_xlnm._FilterDatabase") == 0;
}

static void note_version(void *has_version, struct rtl_span text)
{
    *(bool *)has_version |= rtl_span_is(text, "12.0000");
}

static void pass_over(void *context, const char *name, const char **attributes)
{
    (void)context, (void)name, (void)attributes;
}

/* Ours has filters, no shared strings, and libxlsxwriter's version. Saving it again changes that.
 */
static enum rtl_occupant judge_workbook(const struct rtl_found_file *found,
                                        const struct rtl_kind *kind)
{
    struct rtl_package *package = NULL;
    struct rtl_error other;
    bool has_filter = false, has_version = false;
    const struct rtl_xml_visitor names = {&has_filter, .open = note_filter},
                                 properties = {&has_version, pass_over, .text = note_version};
    enum rtl_occupant occupant = RTL_OTHER;
    (void)kind;
    if (rtl_package_open(found->path, &package, &other) &&
        rtl_package_visit(package, "xl/workbook.xml", &names, &other))
        occupant = has_filter && !rtl_package_has(package, "xl/sharedStrings.xml") &&
                           rtl_package_visit(package, "docProps/app.xml", &properties, &other) &&
                           has_version
                       ? RTL_OURS
                       : RTL_ALIKE;
    rtl_package_close(package);
    return occupant;
}

static struct rtl_span take_until(struct rtl_span *rest, char separator)
{
    const char *end = rest->data + rest->size, *stop = memchr(rest->data, separator, rest->size);
    const struct rtl_span part = rtl_span_between(rest->data, stop ? stop : end);
    *rest = rtl_span_between(stop ? stop + 1 : end, end);
    return rtl_span_trim(part);
}

/* Ours has prose only above its first table. Another tool's report is mostly tables. */
static enum rtl_occupant judge_markdown(const struct rtl_found_file *found,
                                        const struct rtl_kind *kind)
{
    size_t rows = 0, prose = 0, sections = 0, tables = 0;
    bool is_annotated = false;
    (void)kind;
    for (struct rtl_span rest = found->head; rest.size;) {
        const struct rtl_span line = take_until(&rest, '\n');
        if (rtl_span_starts(line, "|")) {
            rows++;
            tables += rtl_span_starts(line, "|--");
        } else if (rtl_span_starts(line, "## ")) {
            sections++;
        } else if (line.size && !rtl_span_starts(line, "The first ") &&
                   (rest.size || found->file.input->at_end)) {
            prose++;
            is_annotated |= sections > 0;
        }
    }
    if (!rtl_span_starts(found->head, "# ") || !tables)
        return RTL_OTHER;
    return !is_annotated && sections && (sections == tables || !found->file.input->at_end)
               ? RTL_OURS
           : rows > prose ? RTL_ALIKE
                          : RTL_OTHER;
}

/* `compare` makes RUN::column and column__RUN_diff of a column. */
static struct rtl_span without_run(struct rtl_span name)
{
    if (rtl_span_has(name, "::"))
        return rtl_span_after(name, "::");
    const char *mark = memmem(name.data, name.size, "__", 2);
    return mark ? rtl_span_between(name.data, mark) : name;
}

static bool has_column(const struct rtl_table *table, struct rtl_span name)
{
    for (size_t i = 0; i < table->columns.count; i++)
        if (rtl_span_equal(without_run(rtl_span_of(table->columns.items[i].name)),
                           without_run(name)))
            return true;
    return false;
}

/* Options add columns, so most of the shorter header must be in the other. */
static enum rtl_occupant judge_sheet(const struct rtl_found_file *found,
                                     const struct rtl_kind *kind)
{
    const struct rtl_table *table = kind->detail;
    struct rtl_span rest = found->head;
    size_t columns = 0, shared = 0;
    for (struct rtl_span header = take_until(&rest, '\n'); header.size; columns++)
        shared += has_column(table, take_until(&header, ','));
    const bool is_alike = table->columns.count == 1
                              ? shared == columns
                              : 2 * shared > RTL_MIN(columns, table->columns.count);
    /* pandas writes a table with no columns as one blank line. */
    return (columns && is_alike) || !rtl_span_trim(found->head).size ? RTL_ALIKE : RTL_OTHER;
}

struct rtl_kind rtl_kind_of_sheet(const struct rtl_table *table)
{
    return (struct rtl_kind){"that sheet of a report", .judge = judge_sheet, .detail = table};
}

const struct rtl_kind rtl_kind_workbook = {"a workbook", .judge = judge_workbook};
const struct rtl_kind rtl_kind_markdown = {"a report in Markdown", .judge = judge_markdown};
const struct rtl_kind rtl_kind_page = {"a report's page", .judge = rtl_judge_by_opening,
                                       .detail = RTL_PAGE_OPENING};
const struct rtl_kind rtl_kind_sheets = {"a report in JSON", .judge = rtl_judge_by_opening,
                                         .detail = RTL_SHEETS_OPENING};
