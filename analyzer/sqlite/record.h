/* The chosen columns of a row as SQLite stores it, if they are integers, texts or NULL. */
#ifndef RTL_SQLITE_RECORD_H
#define RTL_SQLITE_RECORD_H

#include "sqlite/field.h"

#include <stddef.h>

enum { RTL_RECORD_COLUMNS = 32 };

/* A stored column, and its place in the row of fields. */
struct rtl_record_choice {
    uint8_t stored, field;
    bool is_text;
};

struct rtl_record_decoder;

/* `choices` rise by stored column. No record is over `longest` bytes. NULL when out of memory. */
struct rtl_record_decoder *rtl_record_decoder_create(const struct rtl_record_choice *choices,
                                                     size_t count, size_t longest);
void rtl_record_decoder_destroy(struct rtl_record_decoder *decoder); /* accepts NULL */

/* False if a chosen value is missing or of another type. It may read 16 bytes past `end`. */
bool rtl_record_decode(struct rtl_record_decoder *decoder, const uint8_t *record,
                       const uint8_t *end, struct rtl_field *row);

#endif
