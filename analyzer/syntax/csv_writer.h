/*
 * Writes text as CSV cells. An apostrophe goes before text that a spreadsheet would run as a
 * formula, or strip of an apostrophe of its own.
 */
#ifndef RTL_SYNTAX_CSV_WRITER_H
#define RTL_SYNTAX_CSV_WRITER_H

#include "base/span.h"
#include "base/strtab.h"
#include "io/output.h"

/* Zeroed but for `always_quotes`. It writes the texts of one string table. */
struct rtl_csv_writer {
    bool always_quotes; /* as rocprofv3 does */
    bool out_of_memory;
    RTL_ARRAY(struct rtl_span) cells; /* by string, since names repeat */
    struct rtl_arena arena;
};

/* Bytes that are not UTF-8 are spelled out. A lack of memory is noted in the writer. */
void rtl_csv_put_text(struct rtl_csv_writer *writer, struct rtl_output *out, const char *text);
/* The same, and remembered under the string's id. */
void rtl_csv_put_string(struct rtl_csv_writer *writer, struct rtl_output *out, rtl_str id,
                        const char *text);
/* Only remembers it, and gives its cell. For a string that is known, any thread may ask. */
struct rtl_span rtl_csv_learn(struct rtl_csv_writer *writer, rtl_str id, const char *text);
/* Writes the string if it is remembered, so that the caller need not work out its text again. */
bool rtl_csv_put_known(struct rtl_csv_writer *writer, struct rtl_output *out, rtl_str id);
/* A row of names, which `names` separates by spaces. */
void rtl_csv_put_header(struct rtl_csv_writer *writer, struct rtl_output *out, const char *names);
void rtl_csv_writer_free(struct rtl_csv_writer *writer);

/* Each number follows a comma. */
static inline void rtl_csv_put_integers(struct rtl_output *out, const int64_t *values, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        rtl_output_char(out, ',');
        rtl_output_int(out, values[i]);
    }
}

/* For readers: a cell without the apostrophe that this writer would have added. */
struct rtl_span rtl_csv_unguarded(struct rtl_span cell);

#endif
