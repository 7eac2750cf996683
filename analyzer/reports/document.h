/*
 * Builds the JSON object of a command whose --json is more than a list of sheets. A thread builds
 * one at a time. Adding accepts a NULL parent and cannot fail: a lack of memory fails the printing.
 */
#ifndef RTL_REPORTS_DOCUMENT_H
#define RTL_REPORTS_DOCUMENT_H

#include "model/table.h"
#include "model/trace.h"

#include <cjson/cJSON.h>
#include <stdio.h>

/* The caller deletes it. The functions below accept NULL, and note a lack of memory. */
cJSON *rtl_document_create(void);

/* A NULL `key` appends to an array. The parent owns what is added. */
cJSON *rtl_document_add_object(cJSON *parent, const char *key);
cJSON *rtl_document_add_array(cJSON *parent, const char *key);
void rtl_document_add_integer(cJSON *parent, const char *key,
                              int64_t value); /* RTL_UNKNOWN is null */
void rtl_document_add_real(cJSON *parent, const char *key, double value);
void rtl_document_add_bool(cJSON *parent, const char *key, bool value);
void rtl_document_add_text(cJSON *parent, const char *key, const char *text);

/* Adds a row's cells from `first_column` on, each under its column's name. */
void rtl_document_add_cells(cJSON *parent, const struct rtl_table *table, size_t row,
                            size_t first_column);
/* Adds a list of rows under the table's name. */
void rtl_document_add_table(cJSON *parent, const struct rtl_table *table);
/* Adds what the trace lacks: domains that were off, losses, flaws, warnings and notes. */
void rtl_document_add_coverage(cJSON *parent, const struct rtl_trace *trace);

/* Prints the document, and deletes it whatever the outcome. */
bool rtl_document_print(cJSON *document, FILE *file, struct rtl_error *err);

#endif
