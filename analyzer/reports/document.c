/* Builds the JSON object of a command whose --json is more than a list of sheets. */
#include "reports/document.h"

#include "model/recording.h"
#include "text/digits.h"
#include "text/escape.h"

static _Thread_local bool out_of_memory;

static cJSON *add(cJSON *parent, const char *key, cJSON *item)
{
    struct rtl_arena arena = {0};
    const char *valid_key = key ? rtl_valid_utf8(&arena, key) : NULL;
    bool added = key ? valid_key && cJSON_AddItemToObject(parent, valid_key, item)
                     : cJSON_AddItemToArray(parent, item);
    rtl_arena_free(&arena);
    if (added)
        return item;
    cJSON_Delete(item);
    out_of_memory = true;
    return NULL;
}

cJSON *rtl_document_create(void)
{
    out_of_memory = false;
    return cJSON_CreateObject();
}

cJSON *rtl_document_add_object(cJSON *parent, const char *key)
{
    return add(parent, key, cJSON_CreateObject());
}

cJSON *rtl_document_add_array(cJSON *parent, const char *key)
{
    return add(parent, key, cJSON_CreateArray());
}

/* As digits, since cJSON's numbers are doubles. */
void rtl_document_add_integer(cJSON *parent, const char *key, int64_t value)
{
    char digits[RTL_NUMBER_ROOM];
    *rtl_put_int(digits, value) = '\0';
    add(parent, key, value == RTL_UNKNOWN ? cJSON_CreateNull() : cJSON_CreateRaw(digits));
}

void rtl_document_add_real(cJSON *parent, const char *key, double value)
{
    add(parent, key, cJSON_CreateNumber(value));
}

void rtl_document_add_bool(cJSON *parent, const char *key, bool value)
{
    add(parent, key, cJSON_CreateBool(value));
}

void rtl_document_add_text(cJSON *parent, const char *key, const char *text)
{
    struct rtl_arena arena = {0};
    const char *valid = rtl_valid_utf8(&arena, text);
    add(parent, key, valid ? cJSON_CreateString(valid) : NULL);
    rtl_arena_free(&arena);
}

static void add_lost_by_cause(cJSON *lost, const struct rtl_trace *trace)
{
    const struct rtl_loss *losses = trace->losses.items;
    for (size_t i = 0; i < trace->losses.count; i++) {
        const char *cause = rtl_trace_text(trace, losses[i].cause);
        int64_t count = 0;
        for (size_t j = i; j < trace->losses.count; j++)
            if (losses[j].cause == losses[i].cause &&
                strcmp(rtl_trace_text(trace, losses[j].kind), "kernel") == 0)
                count = rtl_add_capped(count, losses[j].count);
        if (count && !cJSON_GetObjectItemCaseSensitive(lost, cause))
            rtl_document_add_integer(lost, cause, count);
    }
}

static void add_domains(cJSON *list, uint32_t bits)
{
    for (enum rtl_recordable what = 0; what < RTL_RECORDABLES; what++)
        if (bits >> what & 1)
            rtl_document_add_text(list, NULL, rtl_recordables[what].name);
}

void rtl_document_add_coverage(cJSON *parent, const struct rtl_trace *trace)
{
    const struct rtl_unrecorded unrecorded = rtl_trace_unrecorded(trace);
    add_domains(rtl_document_add_array(parent, "not_recorded"), unrecorded.in_all);
    add_domains(rtl_document_add_array(parent, "partly_recorded"),
                unrecorded.in_any & ~unrecorded.in_all);
    add_lost_by_cause(rtl_document_add_object(parent, "lost"), trace);
    cJSON *losses = rtl_document_add_array(parent, "losses");
    for (size_t i = 0; i < trace->losses.count; i++) {
        const struct rtl_loss *loss = &trace->losses.items[i];
        cJSON *entry = rtl_document_add_object(losses, NULL);
        rtl_document_add_text(entry, "kind", rtl_trace_text(trace, loss->kind));
        rtl_document_add_text(entry, "cause", rtl_trace_text(trace, loss->cause));
        rtl_document_add_text(entry, "detail", rtl_trace_text(trace, loss->detail));
        rtl_document_add_integer(entry, "count", loss->count);
    }
    cJSON *dropped = rtl_document_add_object(parent, "dropped"),
          *repaired = rtl_document_add_object(parent, "repaired");
    for (size_t i = 0; i < trace->flaws.count; i++) {
        const struct rtl_flaw_count *each = &trace->flaws.items[i];
        rtl_document_add_integer(each->flaw->dropped ? dropped : repaired, each->flaw->key,
                                 each->count);
    }
    cJSON *warnings = rtl_document_add_array(parent, "warnings"),
          *notes = rtl_document_add_array(parent, "notes");
    for (size_t i = 0; i < trace->warnings.count; i++)
        rtl_document_add_text(warnings, NULL, rtl_trace_text(trace, trace->warnings.items[i]));
    for (size_t i = 0; i < trace->notes.count; i++)
        rtl_document_add_text(notes, NULL, rtl_trace_text(trace, trace->notes.items[i]));
}

void rtl_document_add_cells(cJSON *parent, const struct rtl_table *table, size_t row,
                            size_t first_column)
{
    for (size_t column = first_column; column < table->columns.count; column++) {
        const struct rtl_cell *cell = &rtl_table_row(table, row)[column];
        const char *key = table->columns.items[column].name;
        if (cell->type == RTL_CELL_REAL)
            rtl_document_add_real(parent, key, cell->real);
        else if (cell->type != RTL_CELL_TEXT)
            rtl_document_add_integer(parent, key,
                                     cell->type == RTL_CELL_INTEGER ? cell->integer : RTL_UNKNOWN);
        else if (table->columns.items[column].type == RTL_COL_BOOLEAN)
            rtl_document_add_bool(parent, key, *rtl_cell_text(table, cell) == 'T');
        else
            rtl_document_add_text(parent, key, rtl_cell_text(table, cell));
    }
}

void rtl_document_add_table(cJSON *parent, const struct rtl_table *table)
{
    cJSON *rows = rtl_document_add_array(parent, table->name);
    for (size_t row = 0; row < rtl_table_rows(table); row++)
        rtl_document_add_cells(rtl_document_add_object(rows, NULL), table, row, 0);
}

bool rtl_document_print(cJSON *document, FILE *file, struct rtl_error *err)
{
    char *text = out_of_memory ? NULL : cJSON_Print(document);
    cJSON_Delete(document);
    if (!text)
        return rtl_fail_memory(err);
    /* cJSON leaves DEL and the C1 controls as they are, and terminals obey those too. */
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        const bool is_c1 = at[0] == 0xc2 && at[1] >= 0x80 && at[1] < 0xa0;
        at += is_c1;
        if (is_c1 || *at == 0x7f)
            fprintf(file, "\\u%04x", *at);
        else
            fputc(*at, file);
    }
    fputc('\n', file);
    cJSON_free(text);
    return true;
}
