/* The public functions of rtl/columns.h. */
#include "rtl/columns.h"

#include "analysis/dataset/dataset.h"
#include "api/api.h"
#include "text/escape.h"

#include <math.h>

struct rtl_columns {
    struct rtl_trace *trace;
    struct rtl_dataset *dataset;
    enum rtl_relation relation;
    size_t rows;
    RTL_ARRAY(const char *) texts;
};

struct rtl_columns *rtl_open_columns(struct rtl_trace *trace, const char *table)
{
    struct rtl_error *err = rtl_api_error();
    struct rtl_columns *columns =
        RTL_API_GIVEN(trace && table) ? rtl_api_allocate(sizeof *columns) : NULL;
    if (!columns)
        return NULL;
    while (columns->relation < RTL_RELATIONS &&
           strcmp(rtl_relations[columns->relation].name, table) != 0)
        columns->relation++;
    columns->trace = trace;
    locale_t previous = rtl_api_enter();
    const bool ok =
        (columns->relation < RTL_RELATIONS ||
         rtl_fail(err, "there is no table '%.60s'; `rtl query --schema` lists them", table)) &&
        ((columns->dataset = rtl_dataset_create(trace, trace->path)) || rtl_fail_memory(err)) &&
        rtl_dataset_rows(columns->dataset, columns->relation, &columns->rows, err);
    rtl_api_leave(previous);
    if (ok)
        return columns;
    rtl_close_columns(columns);
    return NULL;
}

void rtl_close_columns(struct rtl_columns *columns)
{
    if (!columns)
        return;
    rtl_dataset_destroy(columns->dataset);
    free((void *)columns->texts.items);
    free(columns);
}

size_t rtl_row_count(const struct rtl_columns *columns)
{
    return columns ? columns->rows : 0;
}

size_t rtl_vector_count(const struct rtl_columns *columns)
{
    return columns ? rtl_relations[columns->relation].column_count : 0;
}

bool rtl_describe_vector(const struct rtl_columns *columns, size_t index,
                         struct rtl_vector_info *info, size_t size)
{
    if (!RTL_API_GIVEN(columns && info) ||
        !RTL_API_EXPECT(index < rtl_vector_count(columns), "there is no such column"))
        return false;
    const struct rtl_column *column = rtl_relation_column(columns->relation, index);
    const struct rtl_vector_info known = {column->name, column->description,
                                          rtl_attribute_type(column)};
    rtl_api_give(info, size, &known, sizeof known);
    return true;
}

static bool number_texts(struct rtl_columns *columns, int64_t *values)
{
    struct rtl_trace *trace = columns->trace;
    uint32_t *numbers = calloc(rtl_strtab_limit(&trace->strings), sizeof *numbers);
    bool ok = numbers != NULL;
    for (int64_t *each = values; ok && each < values + columns->rows; each++) {
        if (*each != RTL_UNKNOWN && !numbers[*each]) {
            const char *text = rtl_valid_utf8(&trace->arena, rtl_trace_text(trace, (rtl_str)*each));
            ok = text && RTL_PUSH(&columns->texts, text);
            numbers[*each] = (uint32_t)columns->texts.count;
        }
        *each = *each == RTL_UNKNOWN ? -1 : (int64_t)numbers[*each] - 1;
    }
    free(numbers);
    return ok || rtl_fail_memory(rtl_api_error());
}

bool rtl_read_vector(struct rtl_columns *columns, size_t index, void *values)
{
    if (!RTL_API_GIVEN(columns && (values || !columns->rows)) ||
        !RTL_API_EXPECT(index < rtl_vector_count(columns), "there is no such column"))
        return false;
    const enum rtl_column_type type = rtl_relation_column(columns->relation, index)->type;
    int64_t *numbers = values;
    locale_t previous = rtl_api_enter();
    const bool ok = rtl_dataset_read(columns->dataset, columns->relation, index, 0, columns->rows,
                                     numbers, rtl_api_error());
    rtl_api_leave(previous);
    columns->texts.count = 0;
    for (size_t row = 0; ok && type == RTL_COL_REAL && row < columns->rows; row++)
        if (numbers[row] == RTL_UNKNOWN)
            memcpy(&numbers[row], &(double){NAN}, sizeof(double));
    return ok && (type != RTL_COL_TEXT || number_texts(columns, numbers));
}

const char *rtl_vector_text(const struct rtl_columns *columns, size_t number)
{
    return columns && number < columns->texts.count ? columns->texts.items[number] : NULL;
}
