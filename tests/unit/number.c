#include "text/number.h"
#include "base/array.h"
#include "text/digits.h"
#include "text/letters.h"

#include <inttypes.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include <cmocka.h>

static void decimals_scale_exactly(void **state)
{
    static const struct {
        const char *text;
        int64_t ns;
    } cases[] = {
        {"1712195495505582.988", 1712195495505582988},
        {"9223372036854775.807", INT64_MAX},
        {" +12. ", 12000},
        {".5", 500},
        {"1.5e3", 1500000},
        {"15E-4", 2},
        {"-0.0015", -2},
        {"0.00049999", 0},
        {"0e999999999999", 0},
        {"7e-999999999999", 0},
    };
    (void)state;
    for (size_t i = 0; i < RTL_COUNT(cases); i++) {
        int64_t ns = -1;
        assert_true(rtl_parse_scaled(rtl_span_of(cases[i].text), 3, &ns));
        assert_int_equal(ns, cases[i].ns);
    }
}

static void what_is_no_number_or_does_not_fit_is_refused(void **state)
{
    static const char *const texts[] = {
        "", ".", "-", "1e", "1 2", "1,5", "nan", "0x10", "1e17", "9223372036854775.8075",
    };
    int64_t ns;
    (void)state;
    for (size_t i = 0; i < RTL_COUNT(texts); i++)
        assert_false(rtl_parse_scaled(rtl_span_of(texts[i]), 3, &ns));
}

static void identifiers_may_be_hex_or_use_all_64_bits(void **state)
{
    int64_t value;
    (void)state;
    assert_true(rtl_parse_integer(rtl_span_of("0xBeef"), &value));
    assert_int_equal(value, 0xbeef);
    assert_true(rtl_parse_integer(rtl_span_of("18446744073709551615"), &value));
    assert_int_equal(value, -1);
    assert_false(rtl_parse_integer(rtl_span_of("18446744073709551616"), &value));
    assert_false(rtl_parse_integer(rtl_span_of("0x10000000000000000"), &value));
    assert_int_equal(rtl_first_integer(rtl_span_of("Agent-42 [7]"), -1), 42);
    assert_int_equal(rtl_first_integer(rtl_span_of("none"), -1), -1);
}

static void digits_are_scanned_at_every_length_and_before_every_byte(void **state)
{
    (void)state;
    for (uint64_t value = 9; value < INT64_MAX / 10; value = value * 10 + value % 7) {
        for (int after = 0; after < 256; after++) {
            char text[40];
            int size = snprintf(text, sizeof text, "%" PRIu64 "%c12345678", value, after);
            uint64_t scanned = 0;
            if (rtl_is_digit((char)after))
                continue;
            assert_ptr_equal(rtl_scan_digits(text, text + size, &scanned), text + size - 9);
            assert_int_equal(scanned, value);
        }
    }
}

static void reals_equal_those_of_strtod(void **state)
{
    static const char *const texts[] = {
        "0.1", "-102.4", "5.300000", "999999999.999999", "862.3157894736842", "1e-7", "3",
    };
    double value;
    (void)state;
    for (size_t i = 0; i < RTL_COUNT(texts); i++) {
        assert_true(rtl_parse_real(rtl_span_of(texts[i]), &value));
        assert_true(value == strtod(texts[i], NULL));
    }
    assert_false(rtl_parse_real(rtl_span_of("1e999"), &value));
}

static void names_compare_by_letters_and_digits(void **state)
{
    (void)state;
    assert_true(rtl_letters_match(rtl_span_of(" QUEUE ID"), "stream|queue_id"));
    assert_false(rtl_letters_match(rtl_span_of("queue"), "queue_id|que"));
    assert_true(rtl_letters_contain(rtl_span_of("MEMORY_COPY_HOST_TO_DEVICE"), "hosttodevice"));
    assert_false(rtl_letters_contain(rtl_span_of("host to"), "hosttodevice"));
}

static void integers_are_written_as_by_printf(void **state)
{
    char text[RTL_NUMBER_ROOM], expected[RTL_NUMBER_ROOM];
    (void)state;
    for (uint64_t power = 1, exponent = 0; exponent < 20; power *= 10, exponent++)
        for (uint64_t value = power - 1, step = 0; step < 5000; value += 1 + power / 617 * step++) {
            *rtl_put_uint(text, value) = '\0';
            snprintf(expected, sizeof expected, "%" PRIu64, value);
            assert_string_equal(text, expected);
            *rtl_put_int(text, (int64_t)~value) = '\0';
            snprintf(expected, sizeof expected, "%" PRId64, (int64_t)~value);
            assert_string_equal(text, expected);
        }
}

static void expect_shortest(double value)
{
    char text[RTL_NUMBER_ROOM], expected[400];
    int digits = 15;
    do
        snprintf(expected, sizeof expected, "%.*g", digits++, value);
    while (strtod(expected, NULL) != value);
    *rtl_put_real(text, value) = '\0';
    assert_string_equal(text, expected);
}

static void reals_are_written_as_by_printf(void **state)
{
    unsigned seed = 1;
    (void)state;
    for (int exponent = -25; exponent <= 25; exponent++) {
        const double power = pow(10, exponent);
        expect_shortest(nextafter(power, 0));
        expect_shortest(power);
        expect_shortest(-nextafter(power, INFINITY));
        expect_shortest(ldexp(1, 2 * exponent));
        for (int i = 0; i < 1000; i++) {
            expect_shortest(power * rand_r(&seed) / (1 + rand_r(&seed) % 100000));
            expect_shortest(power * (rand_r(&seed) % 1000000));
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(decimals_scale_exactly),
        cmocka_unit_test(what_is_no_number_or_does_not_fit_is_refused),
        cmocka_unit_test(identifiers_may_be_hex_or_use_all_64_bits),
        cmocka_unit_test(digits_are_scanned_at_every_length_and_before_every_byte),
        cmocka_unit_test(reals_equal_those_of_strtod),
        cmocka_unit_test(integers_are_written_as_by_printf),
        cmocka_unit_test(reals_are_written_as_by_printf),
        cmocka_unit_test(names_compare_by_letters_and_digits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
