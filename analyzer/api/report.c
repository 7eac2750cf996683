/* The public functions of rtl/report.h. */
#include "rtl/report.h"

#include "api/api.h"
#include "model/cell.h"
#include "reports/report.h"

#include <math.h>

const char *rtl_report_name(size_t index)
{
    for (const struct rtl_report *const *each = rtl_reports; *each; each++)
        if (!index--)
            return (*each)->name;
    return NULL;
}

static bool find_report(const char *name, const struct rtl_report **report, struct rtl_error *err)
{
    char names[512] = "";
    if ((*report = rtl_report_named(name)))
        return true;
    for (const struct rtl_report *const *each = rtl_reports; *each; each++) {
        size_t used = strlen(names);
        snprintf(names + used, sizeof names - used, "%s%s", used ? ", " : "", (*each)->name);
    }
    return rtl_fail(err, "there is no report '%.60s'; choose from %s", name, names);
}

static bool read_arguments(struct rtl_request *request, const char *program,
                           const char *const *words, struct rtl_error *err)
{
    const struct rtl_options options = {program, {{request->report->options, request}}};
    bool ok = true, only_operands = false;
    while (ok && words && *words) {
        if (!only_operands && strcmp(*words, "--") == 0) {
            only_operands = true;
            words++;
        } else if (!only_operands && rtl_is_option(*words)) {
            ok = rtl_options_take(&options, &words, NULL, err);
        } else {
            ok = RTL_PUSH(&request->paths, *words++) || rtl_fail_memory(err);
        }
    }
    return ok;
}

static bool run(const struct rtl_report *report, const char *const *words,
                const struct rtl_report_inputs *inputs, struct rtl_result *result,
                struct rtl_error *err)
{
    char program[64];
    snprintf(program, sizeof program, "rtl %s", report->command ? report->command : report->name);
    struct rtl_request *request;
    bool ok = rtl_request_create(report, &request, err);
    if (ok) {
        request->open[0] = inputs->trace;
        request->open[1] = inputs->against;
        request->operators = inputs->models ? inputs->models->set : NULL;
        ok = read_arguments(request, program, words, err) &&
             rtl_request_check(request, program, err) && rtl_report_run(request, result, err);
        rtl_result_close_inputs(request, result);
    }
    rtl_request_destroy(request);
    return ok;
}

struct rtl_result *rtl_run_report(const char *name, const char *const *arguments,
                                  const struct rtl_report_inputs *given)
{
    struct rtl_report_inputs inputs;
    const struct rtl_report *report = NULL;
    if (!RTL_API_GIVEN(name) || !rtl_api_take(&inputs, sizeof inputs, given) ||
        !find_report(name, &report, rtl_api_error()))
        return NULL;
    struct rtl_result *result = rtl_api_allocate(sizeof *result);
    locale_t previous = rtl_api_enter();
    bool ok = result && run(report, arguments, &inputs, result, rtl_api_error());
    rtl_api_leave(previous);
    if (ok)
        return result;
    rtl_close_result(result);
    return NULL;
}

void rtl_close_result(struct rtl_result *result)
{
    if (result)
        rtl_book_free(&result->book);
    free(result);
}

const char *rtl_result_note(const struct rtl_result *result, size_t index)
{
    if (!result)
        return NULL;
    const struct rtl_lines *const lists[] = {&result->book.remarks, &result->book.warnings,
                                             &result->book.asides};
    for (size_t i = 0; i < RTL_COUNT(lists); index -= lists[i++]->count)
        if (index < lists[i]->count)
            return lists[i]->items[index];
    return NULL;
}

const char *rtl_result_headline(const struct rtl_result *result, size_t index)
{
    return result && index < result->book.headlines.count ? result->book.headlines.items[index]
                                                          : NULL;
}

bool rtl_result_passed(const struct rtl_result *result)
{
    return result && !result->is_over_limit;
}

size_t rtl_table_count(const struct rtl_result *result)
{
    return result ? result->book.tables.count : 0;
}

static const struct rtl_table *table_at(const struct rtl_result *result, size_t index)
{
    return index < rtl_table_count(result) ? result->book.tables.items[index] : NULL;
}

bool rtl_read_table(const struct rtl_result *result, size_t index, struct rtl_table_info *info,
                    size_t size)
{
    const struct rtl_table *table = table_at(result, index);
    if (!RTL_API_GIVEN(result && info) || !RTL_API_EXPECT(table, "there is no such table"))
        return false;
    const struct rtl_table_info known = {table->name, rtl_table_rows(table), table->columns.count};
    rtl_api_give(info, size, &known, sizeof known);
    return true;
}

bool rtl_read_column(const struct rtl_result *result, size_t table_index, size_t column,
                     struct rtl_column_info *info, size_t size)
{
    const struct rtl_table *table = table_at(result, table_index);
    if (!RTL_API_GIVEN(result && info) ||
        !RTL_API_EXPECT(table && column < table->columns.count, "there is no such column"))
        return false;
    const struct rtl_column *kind = &table->columns.items[column];
    const struct rtl_column_info known = {kind->name, kind->description ? kind->description : ""};
    rtl_api_give(info, size, &known, sizeof known);
    return true;
}

/* Text that has to be made goes in `arena`; when out of memory it is NULL. */
static struct rtl_datum datum_of(const struct rtl_table *table, size_t row, size_t column,
                                 struct rtl_arena *arena)
{
    const struct rtl_column *kind = &table->columns.items[column];
    const struct rtl_cell *cell = &rtl_table_row(table, row)[column];
    if (cell->type == RTL_CELL_EMPTY)
        return (struct rtl_datum){RTL_DATUM_EMPTY, 0, NAN, NULL};
    if (rtl_cell_is_number(kind, cell)) {
        const bool whole = rtl_cell_is_whole(kind, cell);
        return (struct rtl_datum){whole ? RTL_DATUM_INTEGER : RTL_DATUM_REAL,
                                  whole ? cell->integer : 0, rtl_cell_number(kind, cell), NULL};
    }
    rtl_cell_buffer buffer;
    const char *text = rtl_cell_exact(table, column, cell, buffer);
    return (struct rtl_datum){RTL_DATUM_TEXT, 0, NAN,
                              text == buffer ? rtl_arena_copy(arena, text, strlen(text)) : text};
}

bool rtl_read_cells(struct rtl_result *result, size_t table_index, size_t column, size_t first,
                    size_t count, struct rtl_datum *cells)
{
    const struct rtl_table *table = table_at(result, table_index);
    if (!RTL_API_GIVEN(result && (cells || !count)) ||
        !RTL_API_EXPECT(table && column < table->columns.count, "there is no such column") ||
        !RTL_API_EXPECT(first <= rtl_table_rows(table) && count <= rtl_table_rows(table) - first,
                        "there are no such rows"))
        return false;
    bool ok = true;
    locale_t previous = rtl_api_enter();
    for (size_t i = 0; i < count; i++) {
        cells[i] = datum_of(table, first + i, column, &result->book.arena);
        ok &= cells[i].kind != RTL_DATUM_TEXT || cells[i].text;
    }
    rtl_api_leave(previous);
    return RTL_API_EXPECT(ok, "out of memory");
}
