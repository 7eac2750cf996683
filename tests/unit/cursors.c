/* The JSON, CSV and protobuf cursors, above all where a record straddles the input's window. */
#include "base/array.h"
#include "syntax/csv_number.h"
#include "syntax/json.h"
#include "syntax/proto.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include <cmocka.h>

enum { WINDOW = 256 << 10 };

static struct rtl_error err;
static char text[4 * WINDOW];

#define assert_span(span, expected) assert_true(rtl_span_is(span, expected))

/* `opening`, then `filler` up to `offset`, then `rest`. */
static struct rtl_input *padded(const char *opening, char filler, size_t offset, const char *rest)
{
    struct rtl_input *input;
    memset(stpcpy(text, opening), filler, offset - strlen(opening));
    const char *end = stpcpy(text + offset, rest);
    assert_true(rtl_input_open_memory(rtl_span_between(text, end), &input, &err));
    return input;
}

static const char record[] =
    "{\"ts\" : 1712195495505582.988,\"id\":\"0x1f\", \"na\\u006de\": \"a\\\"b\\\\\",\n"
    "  \"skipped\": [{\"]\": \"\\\\\\\"}\"}, [[]], \"a string long enough to fill a whole block\"],"
    " \"raw\": {\"a\": [1, 2]}, \"none\": null, \"count\": 1234567890123}]";

static void expect_member(struct rtl_json *json, const char *name)
{
    struct rtl_span key = {0};
    assert_true(rtl_json_member(json, &key));
    assert_span(key, name);
}

static void expect_record(struct rtl_json *json, bool held)
{
    int64_t ns;
    struct rtl_span name, key;
    assert_true(rtl_json_enter(json, '{'));
    expect_member(json, "ts");
    assert_true(rtl_json_microseconds(json, &ns));
    assert_int_equal(ns, 1712195495505582988);
    expect_member(json, "id");
    assert_int_equal(rtl_json_integer(json, 0), 31);
    expect_member(json, "name");
    name = rtl_json_text(json);
    assert_span(name, "a\"b\\");
    expect_member(json, "skipped");
    rtl_json_skip(json);
    expect_member(json, "raw");
    assert_span(rtl_json_raw(json), "{\"a\": [1, 2]}");
    expect_member(json, "none");
    assert_int_equal(rtl_json_integer(json, -7), -7);
    expect_member(json, "count");
    assert_int_equal(rtl_json_integer(json, 0), 1234567890123);
    assert_false(rtl_json_member(json, &key));
    if (held)
        assert_span(name, "a\"b\\");
}

static void json_reads_the_same_wherever_the_window_ends(void **state)
{
    (void)state;
    for (size_t cut = 0; cut < 2 * sizeof record; cut++) {
        struct rtl_input *input = padded("[", ' ', WINDOW - cut / 2, record);
        struct rtl_json json;
        rtl_json_init(&json, input, &err);
        if (cut % 2)
            rtl_json_hold(&json);
        assert_true(rtl_json_enter(&json, '[') && rtl_json_item(&json));
        expect_record(&json, cut % 2);
        assert_false(rtl_json_item(&json));
        assert_true(rtl_json_at_end(&json));
        assert_int_equal(json.state, RTL_JSON_READING);
        rtl_json_finish(&json);
        rtl_input_close(input);
    }
}

static void a_held_span_outlives_the_window(void **state)
{
    struct rtl_input *input = padded("[\"first\", \"", 'x', (size_t)3 * WINDOW, "\"]");
    struct rtl_json json;
    (void)state;
    rtl_json_init(&json, input, &err);
    rtl_json_hold(&json);
    assert_true(rtl_json_enter(&json, '['));
    struct rtl_span first = rtl_json_text(&json);
    assert_int_equal(rtl_json_text(&json).size, 3 * WINDOW - 11);
    assert_span(first, "first");
    rtl_json_finish(&json);
    rtl_input_close(input);
}

static void skipping_does_not_grow_the_window(void **state)
{
    struct rtl_input *input = padded("[[\"", 'x', (size_t)3 * WINDOW, "\"], 5]");
    struct rtl_json json;
    (void)state;
    rtl_json_init(&json, input, &err);
    assert_true(rtl_json_enter(&json, '['));
    rtl_json_skip(&json);
    assert_int_equal(rtl_json_integer(&json, 0), 5);
    assert_int_equal(input->capacity, WINDOW);
    rtl_json_finish(&json);
    rtl_input_close(input);
}

static void json_cut_anywhere_is_cut_off_and_never_malformed(void **state)
{
    (void)state;
    for (size_t size = 1; size < strlen(record) - 1; size++) {
        struct rtl_json json;
        *(char *)mempcpy(text, record, size) = '\0';
        rtl_json_init_text(&json, rtl_span_of(text), &err);
        assert_true(rtl_json_enter(&json, '{'));
        for (struct rtl_span key; rtl_json_member(&json, &key);)
            rtl_json_text(&json);
        assert_int_equal(json.state, RTL_JSON_CUT_OFF);
        rtl_json_finish(&json);
    }
}

static void only_strict_json_is_compacted(void **state)
{
    static const char *const invalid[] = {
        "",   "[1,]", "[1 2]", "{\"a\"}",   "{1:2}",      "[01]",     "[1.]",     "[nan]",
        "[}", "[[]",  "[] []", "[\"\\d\"]", "[\"\xff\"]", "[\"\n\"]", "{\"a\":}",
    };
    (void)state;
    for (size_t i = 0; i < RTL_COUNT(invalid); i++)
        assert_int_equal(rtl_json_compact(rtl_span_of(invalid[i]), text), 0);
    size_t size = rtl_json_compact(
        rtl_span_of("{ \"a b\" : [ -0.5e+3,\n true, {}, [] ], \"\\u00e9\": null }"), text);
    assert_span(((struct rtl_span){text, size}), "{\"a b\":[-0.5e+3,true,{},[]],\"\\u00e9\":null}");
}

static bool has_name_column(const struct rtl_csv *csv)
{
    return rtl_csv_column(csv, "name") == 0 && csv->cell_count == 2;
}

static void csv_reads_the_same_wherever_the_window_ends(void **state)
{
    static const char rows[] = "\r\n\"a;\"\"b\"\"\nc\" ; 12\r\nlast;\"\"";
    (void)state;
    for (size_t cut = 0; cut < sizeof rows; cut++) {
        struct rtl_input *input = padded("title\nName;Value\n", ' ', WINDOW - cut, rows);
        struct rtl_csv csv;
        assert_true(rtl_csv_start(&csv, input, has_name_column, &err));
        assert_int_equal(rtl_csv_next(&csv, &err), RTL_CSV_ROW);
        assert_span(rtl_csv_cell(&csv, 0), "a;\"b\"\nc");
        assert_span(rtl_csv_cell(&csv, 1), "12");
        assert_int_equal(rtl_csv_next(&csv, &err), RTL_CSV_ROW);
        assert_span(rtl_csv_cell(&csv, 0), "last");
        assert_int_equal(csv.line, 6);
        assert_int_equal(rtl_csv_next(&csv, &err), RTL_CSV_END);
        rtl_csv_finish(&csv);
        rtl_input_close(input);
    }
}

static void csv_numbers_of_any_locale(void **state)
{
    static const struct {
        const char *cell;
        int64_t value;
        enum rtl_csv_number form;
        char delimiter;
    } cases[] = {
        {"1,234,567", 1234567, RTL_CSV_EXACT, ','},
        {"1.234.567,00", 1234567, RTL_CSV_EXACT, ';'},
        {"1\u202f234", 1234, RTL_CSV_EXACT, ';'},
        {"1.024", 1024, RTL_CSV_EXACT, ';'},
        {"1.000", 1000, RTL_CSV_EXACT, ';'},
        {"1.000", 0, RTL_CSV_NOT_A_NUMBER, ','},
        {"12,34,567", 1234567, RTL_CSV_EXACT, ','},
        {"=\"1614963487781917\"", 1614963487781917, RTL_CSV_EXACT, ','},
        {"1.614963487781917E+15", 1614963487781917, RTL_CSV_EXACT, ','},
        {"1,61496348778191E+15", 1614963487781910, RTL_CSV_ROUNDED, ';'},
        {"1.7E+15", 1700000000000000, RTL_CSV_DIGITS_LOST, ','},
        {"1.2.3", 0, RTL_CSV_NOT_A_NUMBER, ','},
        {"#####", 0, RTL_CSV_NOT_A_NUMBER, ','},
        {"", 0, RTL_CSV_EMPTY, ','},
    };
    (void)state;
    for (size_t i = 0; i < RTL_COUNT(cases); i++) {
        struct rtl_span cell = rtl_span_of(cases[i].cell);
        struct rtl_csv csv = {.cells = &cell, .cell_count = 1, .delimiter = cases[i].delimiter};
        int64_t value = 0;
        assert_int_equal(rtl_csv_integer(&csv, 0, &value), cases[i].form);
        assert_int_equal(value, cases[i].value);
    }
}

static void protobuf_fields_of_each_wire_type(void **state)
{
    static const char bytes[] =
        "\x08\x96\x01\x11\0\0\0\0\0\0\xf8\x3f\x1a\x02hi\xa5\x01\x01\0\0\0\x22\x05xy";
    const struct rtl_span whole = {bytes, sizeof bytes - 1};
    struct rtl_proto message = rtl_proto_of(whole);
    struct rtl_proto_field field;
    (void)state;
    assert_true(rtl_proto_next(&message, &field) && field.number == 1 && field.value == 150);
    assert_true(rtl_proto_next(&message, &field) && rtl_proto_real(&field) == 1.5);
    assert_true(rtl_proto_next(&message, &field) && rtl_span_is(field.bytes, "hi"));
    assert_true(rtl_proto_next(&message, &field) && field.number == 20 && field.value == 1);
    assert_false(rtl_proto_next(&message, &field));
    assert_true(message.malformed);
    assert_true(rtl_proto_find_cut(whole, &field) && field.number == 4);
    assert_span(field.bytes, "xy");
}

static void a_false_protobuf_length_costs_no_memory(void **state)
{
    struct rtl_input *input = padded("", ' ', 0, "\x0a\xff\xff\xff\x3f rest");
    struct rtl_proto_field field;
    (void)state;
    assert_int_equal(rtl_proto_read(input, RTL_RECORD_LIMIT, &field, &err), RTL_PROTO_CUT_OFF);
    assert_int_equal(input->capacity, WINDOW);
    rtl_input_close(input);
    input = padded("", ' ', 0, "\x0a\xff\xff\xff\xff\x01");
    assert_int_equal(rtl_proto_read(input, RTL_RECORD_LIMIT, &field, &err), RTL_PROTO_FAILED);
    assert_non_null(strstr(err.message, "limit of 256 MB"));
    rtl_input_close(input);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(json_reads_the_same_wherever_the_window_ends),
        cmocka_unit_test(a_held_span_outlives_the_window),
        cmocka_unit_test(skipping_does_not_grow_the_window),
        cmocka_unit_test(json_cut_anywhere_is_cut_off_and_never_malformed),
        cmocka_unit_test(only_strict_json_is_compacted),
        cmocka_unit_test(csv_reads_the_same_wherever_the_window_ends),
        cmocka_unit_test(csv_numbers_of_any_locale),
        cmocka_unit_test(protobuf_fields_of_each_wire_type),
        cmocka_unit_test(a_false_protobuf_length_costs_no_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
