/* Values as Python prints them. */
#include "analysis/operators/value.h"
#include "base/array.h"
#include "text/digits.h"

#include <math.h>
#include <stdio.h>

struct printer {
    RTL_ARRAY(char) text;
    bool out_of_memory;
};

static void put_char(struct printer *printer, char c)
{
    printer->out_of_memory |= !RTL_PUSH(&printer->text, c);
}

static void put(struct printer *printer, const char *text)
{
    while (*text)
        put_char(printer, *text++);
}

static void put_quoted(struct printer *printer, const char *text)
{
    static const char controls[] = "\n\r\t", letters[] = "nrt";
    const char quote = strchr(text, '\'') && !strchr(text, '"') ? '"' : '\'';
    put_char(printer, quote);
    for (; *text; text++) {
        const char *control = strchr(controls, *text);
        char escape[8] = {*text};
        if (control)
            snprintf(escape, sizeof escape, "\\%c", letters[control - controls]);
        else if ((unsigned char)*text < ' ' || *text == 0x7f)
            snprintf(escape, sizeof escape, "\\x%02x", (unsigned char)*text);
        else if (*text == quote || *text == '\\')
            put_char(printer, '\\');
        put(printer, escape);
    }
    put_char(printer, quote);
}

static void put_number(struct printer *printer, struct rtl_value value)
{
    char digits[RTL_NUMBER_ROOM];
    bool real = value.kind == RTL_VALUE_REAL;
    if (real && (value.real != floor(value.real) || fabs(value.real) >= 1e16)) {
        *rtl_put_real(digits, value.real) = '\0';
        put(printer, digits);
        return;
    }
    *rtl_put_int(digits, real ? (int64_t)value.real : value.integer) = '\0';
    put(printer, digits);
    put(printer, real ? ".0" : "");
}

static void put_value(struct printer *printer, struct rtl_value value)
{
    if (rtl_value_is_sequence(value)) {
        bool list = value.kind == RTL_VALUE_LIST;
        put(printer, list ? "[" : "(");
        for (size_t i = 0; i < value.count; i++) {
            put(printer, i ? ", " : "");
            put_value(printer, value.items[i]);
        }
        put(printer, list ? "]" : value.count == 1 ? ",)" : ")");
    } else if (value.kind == RTL_VALUE_TEXT) {
        put_quoted(printer, value.text);
    } else if (value.kind == RTL_VALUE_BOOL) {
        put(printer, value.integer ? "True" : "False");
    } else if (value.kind == RTL_VALUE_NONE) {
        put(printer, "None");
    } else {
        put_number(printer, value);
    }
}

static const char *finish(struct printer *printer, struct rtl_arena *arena)
{
    const char *text = printer->out_of_memory
                           ? NULL
                           : rtl_arena_copy(arena, printer->text.items, printer->text.count);
    free(printer->text.items);
    return text;
}

const char *rtl_value_literal(struct rtl_arena *arena, struct rtl_value value)
{
    struct printer printer = {0};
    put_value(&printer, value);
    return finish(&printer, arena);
}

const char *rtl_dict_literal(struct rtl_arena *arena, const struct rtl_named_value *entries,
                             size_t count)
{
    struct printer printer = {0};
    put(&printer, "{");
    for (size_t i = 0; i < count; i++) {
        put(&printer, i ? ", " : "");
        put_quoted(&printer, entries[i].name);
        put(&printer, ": ");
        put_value(&printer, entries[i].value);
    }
    put(&printer, "}");
    return finish(&printer, arena);
}
